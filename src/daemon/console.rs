//! All that the daemon prints or logs. A paused terminal or a full pipe loses lines, and never holds up grading.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use jiff::Timestamp;
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};

use crate::model::local_time;
use crate::report::text::Ink;
use crate::workspace::make_private_folder;

const LOG_FILE: &str = "daemon.log";
/// Past this the log becomes `daemon.log.1`, replacing the one before.
const MAX_LOG_BYTES: usize = 4 << 20;
const MAX_QUEUED: usize = 1024;

#[derive(Clone)]
pub struct Console {
    results: NonBlocking,
    pub log: NonBlocking,
    pub log_file: Option<PathBuf>,
    pub ink: Ink,
}

/// Dropping this gives what is still queued a moment to be written.
pub type Flush = Vec<WorkerGuard>;

impl Console {
    /// Results go to standard output, and logs to standard error.
    pub fn in_terminal(ink: Ink) -> (Self, Flush) {
        let ((results, first), (log, second)) = (queue(io::stdout()), queue(io::stderr()));
        (Self { results, log, log_file: None, ink }, vec![first, second])
    }

    pub fn in_log_file(state: &Path) -> Result<(Self, Flush)> {
        make_private_folder(state)
            .with_context(|| format!("cannot make {}; check its permissions", state.display()))?;
        let file = state.join(LOG_FILE);
        let (log, flush) = queue(rotating(&file, MAX_LOG_BYTES));
        Ok((Self { results: log.clone(), log, log_file: Some(file), ink: Ink::Plain }, vec![flush]))
    }

    pub fn print(&self, text: String) {
        let text = match self.log_file {
            _ if text.is_empty() => return,
            Some(_) => format!("{}\n{text}", local_time(Timestamp::now())),
            None => text,
        };
        _ = self.results.clone().write_all(text.as_bytes());
    }
}

fn queue(to: impl Write + Send + 'static) -> (NonBlocking, WorkerGuard) {
    NonBlockingBuilder::default()
        .lossy(true)
        .buffered_lines_limit(MAX_QUEUED)
        .thread_name("console")
        .finish(to)
}

fn rotating(file: &Path, max_bytes: usize) -> impl Write + use<> {
    let mut private = File::options();
    private.read(true).append(true).create(true).mode(0o600);
    FileRotate::new(
        file,
        AppendCount::new(1),
        ContentLimit::BytesSurpassed(max_bytes),
        Compression::None,
        Some(private),
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_log_keeps_its_newest_lines_in_two_bounded_files() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(LOG_FILE);
        let mut log = rotating(&file, 11);
        (10..100).for_each(|number| log.write_all(format!("{number}\n").as_bytes()).unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "98\n99\n");
        assert_eq!(fs::read_to_string(file.with_added_extension("1")).unwrap(), "94\n95\n96\n97\n");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
