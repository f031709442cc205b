use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::commands::worker;
use crate::config::{QueueSettings, QueueUrl, default_workers};

/// Run programs for a daemon elsewhere, through its NATS queue
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge worker --queue nats://judge.example.edu:4222")]
pub struct Args {
    /// The server. Give an address with a password in the environment, where other users cannot see it
    #[arg(
        long,
        value_name = "URL",
        env = "DROPJUDGE_QUEUE",
        hide_env_values = true
    )]
    queue: QueueUrl,
    /// How many programs run at once [default: one for each core, up to 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    /// A NATS .creds file
    #[arg(long, value_name = "FILE")]
    credentials: Option<PathBuf>,
    /// The authority that signed the server's certificate. TLS is then required
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// A folder that a language's `mounts` may name
    #[arg(long, value_name = "FOLDER")]
    mount: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let queue = QueueSettings {
            url: self.queue,
            credentials: self.credentials,
            ca: self.ca,
        };
        worker::work(
            queue,
            self.workers.map_or_else(default_workers, usize::from),
            self.mount,
        )?;
        Ok(Exit::Fine)
    }
}
