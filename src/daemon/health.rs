//! The daemon's status. It has its own lock, apart from the engine, so that `dropjudge status` gets
//! an answer even while the engine is busy.

use std::path::Path;
use std::sync::Mutex;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::workspace::lock;

/// What the daemon reports about itself over the control socket.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub pid: u32,
    pub started: Timestamp,
    /// Whether the first pass is over.
    pub is_ready: bool,
    pub students: usize,
    pub problems: usize,
    pub cases: usize,
    pub errors: usize,
    pub warnings: usize,
    pub queued_students: usize,
    pub queued_runs: usize,
    pub mode: WatchMode,
    pub scan_seconds: u64,
    pub dashboard: Option<String>,
    pub portal: Option<String>,
    pub log_file: Option<String>,
    pub last_error: Option<LastError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WatchMode {
    /// File events report changes, and occasional scans catch anything missed.
    Events,
    /// Events are turned on, but some changes raise none, so scans are more frequent.
    Degraded,
    /// Events are turned off, and only scans find changes.
    #[default]
    Scans,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastError {
    pub time: Timestamp,
    pub message: String,
    /// Whether a full scan has succeeded since the error.
    pub is_over: bool,
}

impl Status {
    /// The message of the last error, unless the daemon has recovered from it.
    pub fn current_fault(&self) -> Option<&str> {
        self.last_error
            .as_ref()
            .filter(|error| !error.is_over)
            .map(|error| error.message.as_str())
    }
}

/// The status, shared between the daemon's threads.
pub struct Health(Mutex<Status>);

impl Health {
    pub fn new(log_file: Option<&Path>) -> Self {
        let log_file = log_file.map(|file| file.display().to_string());
        Self(Mutex::new(Status {
            pid: std::process::id(),
            started: Timestamp::now(),
            log_file,
            ..Status::default()
        }))
    }

    pub fn status(&self) -> Status {
        lock(&self.0).clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        change(&mut lock(&self.0));
    }

    /// Records a fault. It is logged unless it repeats the current fault, so that a lasting fault
    /// does not fill the log.
    pub fn record_fault(&self, message: String) {
        if self.fault().as_ref() != Some(&message) {
            tracing::error!("{message}");
        }
        lock(&self.0).last_error = Some(LastError {
            time: Timestamp::now(),
            message,
            is_over: false,
        });
    }

    /// Marks the current fault, if there is one, as over.
    pub fn record_recovery(&self) {
        if let Some(error) = lock(&self.0)
            .last_error
            .as_mut()
            .filter(|error| !error.is_over)
        {
            error.is_over = true;
            tracing::info!("working again; the results are up to date");
        }
    }

    pub fn fault(&self) -> Option<String> {
        lock(&self.0).current_fault().map(str::to_owned)
    }
}
