//! All that the daemon prints or logs. A paused terminal or a full pipe loses lines, and never holds up grading.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::report::local_time;
use crate::report::text::Ink;
use crate::text::count;

const LOG_FILE: &str = "daemon.log";
/// Past this the log becomes `daemon.log.1`, replacing the one before.
const MAX_LOG_BYTES: u64 = 4 << 20;
const MAX_QUEUED: usize = 1024;
const DRAIN_PATIENCE: Duration = Duration::from_secs(1);

/// Writing to it makes a log line.
#[derive(Clone)]
pub struct Console {
    queue: mpsc::SyncSender<Item>,
    dropped: Arc<AtomicUsize>,
    log_file: Option<PathBuf>,
    pub ink: Ink,
}

enum Item {
    Result(String),
    Log(String),
    Drained(mpsc::Sender<()>),
}

impl Console {
    /// Results go to standard output, and logs to standard error.
    pub fn in_terminal(ink: Ink) -> Result<Self> {
        Self::start(None, ink)
    }

    pub fn in_log_file(state: &Path) -> Result<Self> {
        Self::start(Some(state.join(LOG_FILE)), Ink::Plain)
    }

    pub fn log_file(&self) -> Option<&Path> {
        self.log_file.as_deref()
    }

    pub fn print(&self, text: String) {
        if !text.is_empty() {
            self.send(Item::Result(text));
        }
    }

    /// Gives what is queued a moment to be written.
    pub fn drain(&self) {
        let (drained, wait) = mpsc::channel();
        self.send(Item::Drained(drained));
        _ = wait.recv_timeout(DRAIN_PATIENCE);
    }

    fn start(log_file: Option<PathBuf>, ink: Ink) -> Result<Self> {
        let (queue, items) = mpsc::sync_channel(MAX_QUEUED);
        let console = Self { queue, dropped: Arc::default(), log_file: log_file.clone(), ink };
        let dropped = console.dropped.clone();
        super::spawn("console", move || {
            for item in items {
                _ = write(item, log_file.as_deref());
                if let lost @ 1.. = dropped.swap(0, Ordering::Relaxed) {
                    let note = format!(
                        "{} not printed, as nothing was reading; the reports are whole\n",
                        count(lost, "message")
                    );
                    _ = write(Item::Log(note), log_file.as_deref());
                }
            }
        })?;
        Ok(console)
    }

    fn send(&self, item: Item) {
        if self.queue.try_send(item).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }
}

impl Write for Console {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.send(Item::Log(String::from_utf8_lossy(line).into_owned()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(item: Item, log_file: Option<&Path>) -> io::Result<()> {
    match (item, log_file) {
        (Item::Drained(drained), _) => drained.send(()).map_err(io::Error::other),
        (Item::Result(text), None) => io::stdout().write_all(text.as_bytes()),
        (Item::Log(line), None) => io::stderr().write_all(line.as_bytes()),
        (Item::Result(text), Some(file)) => {
            append(file, &format!("{}\n{text}", local_time(Timestamp::now())), MAX_LOG_BYTES)
        }
        (Item::Log(line), Some(file)) => append(file, &line, MAX_LOG_BYTES),
    }
}

/// Opened anew each time, so that the file may be removed or rotated from outside.
fn append(file: &Path, text: &str, max_bytes: u64) -> io::Result<()> {
    if file.metadata().is_ok_and(|old| old.len() + text.len() as u64 > max_bytes) {
        fs::rename(file, file.with_added_extension("1"))?;
    }
    File::options().append(true).create(true).mode(0o600).open(file)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_lines_in_two_bounded_files() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(LOG_FILE);
        (10..100).for_each(|number| append(&file, &format!("{number}\n"), 12).unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "98\n99\n");
        assert_eq!(fs::read_to_string(file.with_added_extension("1")).unwrap(), "94\n95\n96\n97\n");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
