//! `dropjudge grade`, and the progress bar that other commands show when they grade first.

use std::cell::Cell;
use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Exit, output};
use crate::config::Config;
use crate::daemon;
use crate::judge::{Depth, Progress};
use crate::report::{Class, json, text};
use crate::text::count;

/// Progress is shown only after this long, so that a quick pass prints nothing extra.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
/// The time between log lines about progress, which replace the bar if there is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Grade everything once, and print a summary of the class
///
/// The summary comes first, then each student's scores, and the errors last.
/// Also brings the reports in the results folder up to date. If a daemon is
/// running, this waits for the daemon to do the grading. The exit status is 1 if
/// there is an error that you need to fix.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge grade --json > class.json"
)]
pub struct Args {
    /// Print every verdict, score and notice as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let class = with_progress(Config::load(config)?, Depth::Explanations)?;
        if self.json {
            output::print_with(|to| json::class(&class, to))?;
        } else {
            output::print(text::class(&class, output::ink()))?;
        }
        let exit = Exit::found_if(class.notices().iter().any(|notice| notice.is_error()));
        // The process is about to end, and freeing a large class piece by piece takes a while.
        std::mem::forget(class);
        Ok(exit)
    }
}

/// Brings the results up to date, through the daemon if one runs, and shows the progress on
/// standard error.
pub fn with_progress(config: Config, depth: Depth) -> Result<Class> {
    let started = Instant::now();
    let last_logged = Cell::new(Instant::now());
    let style = ProgressStyle::with_template("{bar:30} {msg}")?.progress_chars("=> ");
    let bar = ProgressBar::no_length().with_style(style);
    let class = daemon::grade(config, depth, |progress| {
        let (done, total, message) = match progress {
            _ if started.elapsed() < PROGRESS_DELAY => return,
            Progress::WaitingForDaemon => (0, 1, "waiting for the daemon to catch up".to_owned()),
            Progress::WaitingForPass => (
                0,
                1,
                "waiting for another command to finish grading".to_owned(),
            ),
            Progress::LargeFiles => (0, 1, "reading large files".to_owned()),
            Progress::Explaining { students } => (
                0,
                1,
                format!(
                    "looking for why the programs of {} fail",
                    count(students, "student")
                ),
            ),
            Progress::Students { done, total } => (
                done,
                total,
                format!("graded {done} of {}", count(total, "student")),
            ),
            Progress::Runs { done, total } => (
                done,
                total,
                format!("finished {done} of {}", count(total, "run")),
            ),
        };
        if std::io::stderr().is_terminal() {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(message);
        } else if last_logged.get().elapsed() >= LOG_INTERVAL {
            tracing::info!("{message}");
            last_logged.set(Instant::now());
        }
    });
    bar.finish_and_clear();
    tracing::debug!(
        seconds = started.elapsed().as_secs_f64(),
        "the pass is over"
    );
    class
}
