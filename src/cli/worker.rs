use std::path::PathBuf;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Exit;
use crate::config::{QueueSettings, QueueUrl, default_workers};
use crate::runner::queue::Station;

/// Run programs for a daemon elsewhere, through its NATS queue
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge worker --queue nats://judge.example.edu:4222")]
pub struct Args {
    /// The server. Give an address with a password in the environment, where other users cannot see it
    #[arg(long, value_name = "URL", env = "DROPJUDGE_QUEUE", hide_env_values = true)]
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
        let scratch = tempfile::Builder::new().prefix("dropjudge-worker-").tempdir();
        let scratch = scratch.context("cannot make a temporary folder; check TMPDIR")?;
        let (mut signals, folder) = (Signals::new([SIGTERM, SIGINT])?, scratch.path().to_owned());
        let workers = self.workers.map_or_else(default_workers, usize::from);
        let station = Station::new(std::slice::from_ref(&folder), folder.join("files"), workers, self.mount);
        // Its jobs go to other workers, so it need not finish them.
        std::thread::spawn(move || {
            signals.forever().next();
            _ = std::fs::remove_dir_all(folder);
            std::process::exit(0);
        });
        station
            .work(QueueSettings { url: self.queue, credentials: self.credentials, ca: self.ca })
            .map(|()| Exit::Fine)
    }
}
