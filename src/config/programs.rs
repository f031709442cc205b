//! The `[programs]` table, which says whether programs are run on this machine or through a queue.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::QueueUrl;
use super::parse::Document;
use super::values::WholeNumber;
use crate::model::Notice;

const MAX_DEFAULT_WORKERS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct ProgramSettings {
    /// How many programs may run at once on this machine.
    pub workers: usize,
    pub queue: Option<QueueSettings>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QueueSettings {
    pub url: QueueUrl,
    /// A NATS `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The server's self-signed certificate, or that of the authority that signed the server's.
    pub ca: Option<PathBuf>,
    /// How many servers of a cluster keep a copy of the queue. With `None`, new streams get one
    /// copy, and existing streams are left as they are.
    pub replicas: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [programs] table")]
pub(super) struct RawPrograms {
    workers: Option<WholeNumber<0, 256>>,
    queue: Option<QueueUrl>,
    queue_credentials: Option<PathBuf>,
    queue_ca: Option<PathBuf>,
    queue_replicas: Option<WholeNumber<1, 5>>,
}

/// Returns one worker for each core, up to a maximum.
pub fn default_workers() -> usize {
    std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MAX_DEFAULT_WORKERS)
}

impl RawPrograms {
    pub(super) fn settings(
        self,
        workspace: &Path,
        document: &Document,
    ) -> Result<ProgramSettings, Notice> {
        let workers = self
            .workers
            .map_or_else(default_workers, |workers| workers.get() as usize);
        if workers == 0 && self.queue.is_none() {
            let message = "with no `workers` and no `queue`, no program would run; set one of them";
            return Err(document
                .error(message)
                .at_line(document.line_of(&["programs", "workers"])));
        }
        let [credentials, ca] = [self.queue_credentials, self.queue_ca]
            .map(|file| file.map(|file| workspace.join(file)));
        Ok(ProgramSettings {
            workers,
            queue: self.queue.map(|url| QueueSettings {
                url,
                credentials,
                ca,
                replicas: self.queue_replicas.map(|copies| copies.get() as usize),
            }),
        })
    }
}
