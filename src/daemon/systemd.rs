//! Makes the systemd unit file, and tells systemd how the running daemon is doing. The `tell_`
//! functions do nothing if systemd did not start the daemon.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use sd_notify::NotifyState;

use crate::config::Paths;
use crate::workspace::User;

/// How much more time to start the daemon asks for, each time that it makes progress in its first
/// pass. A large class could otherwise exceed systemd's start timeout.
const START_EXTENSION_MICROSECONDS: u32 = 120_000_000;

/// Whether what is printed goes into systemd's journal.
pub fn is_journalled() -> bool {
    std::env::var_os("JOURNAL_STREAM").is_some()
        && !std::io::IsTerminal::is_terminal(&std::io::stdout())
}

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

/// How often to call [`tell_alive`], or `None` if systemd's watchdog is off.
pub fn heartbeat() -> Option<Duration> {
    sd_notify::watchdog_enabled().map(|limit| limit / 4)
}

/// The unit file for a workspace. The service runs as the owner of the state folder, or of the
/// workspace if there is no state folder yet, even if this is called under `sudo`.
pub fn unit(binary: &Path, paths: &Paths) -> std::io::Result<String> {
    let owned = paths
        .state
        .metadata()
        .or_else(|_| paths.workspace.metadata())?;
    Ok(unit_for_user(binary, paths, &User(owned.uid()).name()))
}

fn unit_for_user(binary: &Path, paths: &Paths, user: &str) -> String {
    let outside = || {
        paths
            .folders()
            .into_iter()
            .filter(|(_, folder)| !folder.starts_with(&paths.workspace))
    };
    let mut needed = vec![paths.workspace.clone()];
    needed.extend(outside().map(|(_, folder)| folder.to_owned()));
    // The service may write only inside the folders that the unit lists, so it cannot create one of
    // those folders itself. An `ExecStartPre` line creates each missing one, and its `+` exempts
    // the command from the service's restrictions.
    let unmade =
        outside().filter(|(key, folder)| matches!(*key, "results" | "state") && !folder.exists());
    let make = unmade.map(|(_, folder)| {
        format!(
            "ExecStartPre=+/usr/bin/install -d -m 700 -o {user} {}\n",
            quoted("", folder).replace('$', "$$")
        )
    });
    let linked = paths
        .folders()
        .into_iter()
        .filter_map(|(_, folder)| folder.canonicalize().ok());
    needed.extend(linked.collect::<Vec<_>>());
    needed.sort();
    needed.dedup_by(|inner, outer| inner.starts_with(outer));

    let is_temporary = |path: &Path| path.starts_with("/tmp") || path.starts_with("/var/tmp");
    let private_tmp = !needed.iter().any(|folder| is_temporary(folder)) && !is_temporary(binary);
    let list = |prefix| {
        needed
            .iter()
            .map(|folder| quoted(prefix, folder))
            .collect::<Vec<_>>()
            .join(" ")
    };
    format!(
        include_str!("dropjudge.service"),
        mounts = list(""),
        writable = list("-"),
        binary = quoted("", binary),
        config = quoted("", &paths.config).replace('$', "$$"),
        make = make.collect::<String>(),
        user = user,
        private_tmp = private_tmp,
    )
}

/// Quotes a path as one word of a unit file, with `prefix` inside the quotes. `%` is doubled, so
/// that systemd does not expand it as a specifier.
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
        chunk
            .invalid()
            .iter()
            .for_each(|byte| word += &format!("\\x{byte:02x}"));
    }
    word + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_folder_that_is_not_made_yet_opens_nothing_above_it() {
        let workspace = tempfile::tempdir().unwrap();
        let settings = workspace.path().join("config.toml");
        std::fs::write(&settings, "[paths]\nstate = '/var/lib/not-made-yet'").unwrap();
        let unit = unit_for_user(
            Path::new("/bin/dropjudge"),
            &crate::config::Config::load(&settings).unwrap().paths,
            "teacher",
        );
        assert!(
            unit.contains("\"-/var/lib/not-made-yet\"") && !unit.contains("/var/lib\""),
            "{unit}"
        );
        assert!(
            unit.contains(
                "ExecStartPre=+/usr/bin/install -d -m 700 -o teacher \"/var/lib/not-made-yet\"\n"
            ),
            "{unit}"
        );
    }

    #[test]
    fn a_path_stays_one_word_and_one_line() {
        assert_eq!(
            quoted("-", Path::new("/srv/100% \"A\"\n반")),
            r#""-/srv/100%% \"A\"\x0a반""#
        );
    }
}
