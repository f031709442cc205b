//! The `[programs]` table, which says whether programs are run on this machine or through a queue.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use async_nats::ServerAddr;
use serde::Deserialize;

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
    /// The certificate of the authority that signed the server's certificate.
    pub ca: Option<PathBuf>,
}

/// The address of a NATS server. `Display` leaves out any user name and password in it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct QueueUrl(pub ServerAddr);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [programs] table")]
pub(super) struct RawPrograms {
    workers: Option<WholeNumber<0, 256>>,
    queue: Option<QueueUrl>,
    queue_credentials: Option<PathBuf>,
    queue_ca: Option<PathBuf>,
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
            }),
        })
    }
}

impl FromStr for QueueUrl {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let address = url
            .trim()
            .parse()
            .ok()
            .filter(|it: &ServerAddr| matches!(it.scheme(), "nats" | "tls"));
        address
            .map(Self)
            .ok_or("expected a NATS server's address, such as nats://host:4222 or tls://host:4222")
    }
}

impl TryFrom<String> for QueueUrl {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        url.parse()
    }
}

impl fmt::Display for QueueUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}://{}:{}",
            self.0.scheme(),
            self.0.host(),
            self.0.port()
        )
    }
}
