//! Everything that the daemon prints or logs goes through here. If the terminal is paused or a pipe
//! is full, lines are dropped, so that printing never holds up grading.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::log_file::LogFile;
use super::write_queue::{FlushOnDrop, WriteQueue};
use crate::model::local_time;
use crate::report::text::Ink;
use crate::workspace::make_private_folder;

const LOG_FILE: &str = "daemon.log";
const MAX_LOG_BYTES: u64 = 4 << 20;

#[derive(Clone)]
pub struct Console {
    results: WriteQueue,
    pub log: WriteQueue,
    pub log_file: Option<PathBuf>,
    pub ink: Ink,
}

impl Console {
    /// Makes a console that prints results to standard output, and logs to standard error.
    pub fn in_terminal(ink: Ink) -> Result<(Self, Vec<FlushOnDrop>)> {
        let (results, flush_results) = WriteQueue::start(io::stdout())?;
        let (log, flush_log) = WriteQueue::start(io::stderr())?;
        Ok((
            Self {
                results,
                log,
                log_file: None,
                ink,
            },
            vec![flush_results, flush_log],
        ))
    }

    /// Makes a console that writes both results and logs to a file in the state folder.
    pub fn in_log_file(state: &Path) -> Result<(Self, Vec<FlushOnDrop>)> {
        make_private_folder(state)
            .with_context(|| format!("cannot make {}; check its permissions", state.display()))?;
        let file = state.join(LOG_FILE);
        let (log, flush) = WriteQueue::start(LogFile {
            path: file.clone(),
            max_bytes: MAX_LOG_BYTES,
        })?;
        Ok((
            Self {
                results: log.clone(),
                log,
                log_file: Some(file),
                ink: Ink::Plain,
            },
            vec![flush],
        ))
    }

    /// Prints results, such as new verdicts. In a log file, the time is written before them.
    pub fn print(&self, text: String) {
        let text = match self.log_file {
            _ if text.is_empty() => return,
            Some(_) => format!("{}\n{text}", local_time(Timestamp::now())),
            None => text,
        };
        _ = self.results.clone().write_all(text.as_bytes());
    }
}
