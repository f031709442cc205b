//! The unit file, and what a running daemon tells systemd. Without systemd the telling does nothing.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use sd_notify::NotifyState;

use crate::config::Paths;

/// Each sign of life during the first pass buys this much more time to start.
const START_EXTENSION_MICROSECONDS: u32 = 120_000_000;

pub fn tell_ready() {
    _ = sd_notify::notify(&[NotifyState::Ready]);
}

pub fn tell_starting() {
    _ = sd_notify::notify(&[NotifyState::ExtendTimeoutUsec(START_EXTENSION_MICROSECONDS)]);
}

pub fn tell_alive() {
    _ = sd_notify::notify(&[NotifyState::Watchdog]);
}

pub fn tell_stopping() {
    _ = sd_notify::notify(&[NotifyState::Stopping]);
}

/// How often [`tell_alive`] is wanted, if it is.
pub fn heartbeat() -> Option<Duration> {
    sd_notify::watchdog_enabled().map(|limit| limit / 4)
}

pub fn unit(binary: &Path, paths: &Paths, user: &str) -> String {
    // A folder is replaced, or made again, through its parent.
    let outside = paths.folders().into_iter().filter(|(_, folder)| !folder.starts_with(&paths.workspace));
    let mut needed = vec![paths.workspace.clone()];
    needed.extend(outside.map(|(key, folder)| match folder.parent() {
        Some(parent) if matches!(key, "results" | "state") && !folder.exists() => parent.to_owned(),
        _ => folder.to_owned(),
    }));
    let linked = paths.folders().into_iter().filter_map(|(_, folder)| folder.canonicalize().ok());
    needed.extend(linked.collect::<Vec<_>>());
    needed.sort();
    needed.dedup_by(|inner, outer| inner.starts_with(outer));

    let is_temporary = |path: &Path| path.starts_with("/tmp") || path.starts_with("/var/tmp");
    let private_tmp = !needed.iter().any(|folder| is_temporary(folder)) && !is_temporary(binary);
    let list = |prefix| needed.iter().map(|folder| quoted(prefix, folder)).collect::<Vec<_>>().join(" ");
    format!(
        include_str!("dropjudge.service"),
        mounts = list(""),
        writable = list("-"),
        binary = quoted("", binary),
        config = quoted("", &paths.config).replace('$', "$$"),
        user = user,
        private_tmp = private_tmp,
    )
}

/// One word, in which systemd expands no specifier.
fn quoted(prefix: &str, path: &Path) -> String {
    let mut word = format!("\"{prefix}");
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '%' => word.push_str("%%"),
                '"' | '\\' => word.extend(['\\', letter]),
                _ if letter.is_ascii_control() => word += &format!("\\x{:02x}", letter as u8),
                _ => word.push(letter),
            }
        }
        chunk.invalid().iter().for_each(|byte| word += &format!("\\x{byte:02x}"));
    }
    word + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_and_one_line() {
        assert_eq!(quoted("-", Path::new("/srv/100% \"A\"\n반")), r#""-/srv/100%% \"A\"\x0a반""#);
    }
}
