//! `worker`: runs programs for a daemon on another machine, until a signal ends the process.

use std::path::PathBuf;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::config::QueueSettings;
use crate::runner::queue::Worker;

/// Runs up to `workers` programs at once. A language's `mounts` may name only the folders in
/// `allowed_mounts`.
pub fn work(queue: QueueSettings, workers: usize, allowed_mounts: Vec<PathBuf>) -> Result<()> {
    let scratch = tempfile::Builder::new()
        .prefix("dropjudge-worker-")
        .tempdir();
    let scratch = scratch.context("cannot make a temporary folder; check TMPDIR")?;
    let folder = scratch.path().to_owned();
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    let station = Worker::new(
        std::slice::from_ref(&folder),
        folder.join("files"),
        workers,
        allowed_mounts,
    );
    // The queue gives unfinished jobs to other workers, so a signal can end this one at once.
    std::thread::spawn(move || {
        signals.forever().next();
        _ = std::fs::remove_dir_all(folder);
        std::process::exit(0);
    });
    station.work(queue)
}
