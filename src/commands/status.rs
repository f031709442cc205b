//! `status`: asks the daemon and the queue how they are doing. The queue is asked directly, and the
//! outbox of scores is read from the database, so neither needs a daemon.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::config::Config;
use crate::daemon::{self, Status};
use crate::intake::Enrolment;
use crate::judge::OutboxReport;
use crate::model::platform::OutboxCounts;
use crate::runner::queue;
use crate::text::{count, list, visible};
use crate::workspace::ReadRules;

pub struct WorkspaceStatus {
    /// `None` if no daemon runs.
    pub daemon: Option<Status>,
    /// `None` if the settings name no queue, or cannot be read.
    pub queue: Option<QueueStatus>,
    /// `None` if the settings name no course on a platform, or cannot be read.
    pub outbox: Option<OutboxStatus>,
}

/// How sending scores to Moodle or Canvas is going. It is part of `status --json`, so fields may be
/// added, but never renamed or removed.
#[derive(Serialize)]
pub struct OutboxStatus {
    #[serde(flatten)]
    pub counts: OutboxCounts,
    /// Which scores have not arrived and why, in words.
    pub faults: Vec<String>,
}

impl OutboxStatus {
    fn of(config: &Config) -> Option<Self> {
        config.platform_course()?;
        let read = || -> Result<_> {
            let store = crate::upgrade::open_to_read(config)?;
            let enrolment =
                Enrolment::read(config, &store, &ReadRules::default(), &Enrolment::default())?;
            let report = OutboxReport::read(config, &store)?.unwrap_or_default();
            Ok((report.counts, report.faults(&enrolment)))
        };
        let (counts, faults) =
            read().unwrap_or_else(|fault| (OutboxCounts::default(), vec![format!("{fault:#}")]));
        Some(Self { counts, faults })
    }
}

/// Gets the status of the daemon and the queue. This works even while `config.toml` has a fault,
/// because a running daemon keeps its last good settings and can still be asked.
pub fn status(config_file: &Path) -> Result<WorkspaceStatus> {
    let config = Config::load(config_file).ok();
    Ok(WorkspaceStatus {
        daemon: daemon::status(&Config::locate_state(config_file)?)?,
        queue: config.as_ref().and_then(QueueStatus::of),
        outbox: config.as_ref().and_then(OutboxStatus::of),
    })
}

/// The state of the NATS queue. It is part of `status --json`, so fields may be added, but never
/// renamed or removed.
#[derive(Serialize)]
pub struct QueueStatus {
    pub url: String,
    pub workers: Vec<WorkerStatus>,
    /// Why the queue cannot run some or all programs, if it cannot.
    pub fault: Option<String>,
}

#[derive(Serialize)]
pub struct WorkerStatus {
    machine: String,
    workers: usize,
    compatible: bool,
}

impl QueueStatus {
    /// Asks the queue's server about its workers. Returns `None` if the settings name no queue.
    pub fn of(config: &Config) -> Option<Self> {
        let settings = config.programs.queue.as_ref()?;
        let url = settings.url.to_string();
        let overview = match queue::overview(settings) {
            Ok(overview) => overview,
            Err(fault) => {
                return Some(Self {
                    url,
                    workers: Vec::new(),
                    fault: Some(format!("{fault:#}")),
                });
            }
        };
        let workers = overview.workers.iter();
        let workers = workers.map(|it| WorkerStatus {
            machine: it.machine.clone(),
            workers: it.workers,
            compatible: it.is_compatible(),
        });
        let workers: Vec<_> = workers.collect();
        let fault = if config.programs.workers == 0
            && !workers.iter().any(|worker| worker.compatible)
        {
            Some(format!(
                "no worker of this version is running; start one with `dropjudge worker --queue {url}`"
            ))
        } else {
            let tools = list(overview.unserved.iter().map(|tool| visible(tool)), 10);
            (!tools.is_empty()).then(|| format!("no free worker has {tools}"))
        };
        Some(Self {
            url,
            workers,
            fault,
        })
    }

    pub fn workers_in_words(&self) -> String {
        let each = self.workers.iter().map(|it| {
            let what = if it.compatible {
                count(it.workers, "worker")
            } else {
                "another version".into()
            };
            format!("{} ({what})", visible(&it.machine))
        });
        if self.workers.is_empty() {
            "none".into()
        } else {
            list(each, 100)
        }
    }
}
