//! `dropjudge worker`: runs programs from a queue, on behalf of a daemon on another machine.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::Exit;
use crate::commands::worker;
use crate::config::{QueueSettings, default_workers};

/// Run students' programs on this machine for a daemon on another
///
/// Use workers when one machine is too slow for the class. A worker takes jobs from
/// the NATS server that `queue` names in the daemon's config.toml, until you stop
/// it. It needs bubblewrap and the compilers, but no workspace.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge worker --queue nats://judge.example.edu:4222"
)]
pub struct Args {
    /// The address of the NATS server. If it holds a password, set the environment variable
    /// instead, because other users can see a command line
    #[arg(
        long,
        value_name = "URL",
        env = "DROPJUDGE_QUEUE",
        hide_env_values = true
    )]
    // This is parsed later, because clap's error would quote the address with its password.
    queue: String,
    /// How many programs to run at once [default: one for each core, up to 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    /// A NATS .creds file to log in with
    #[arg(long, value_name = "FILE")]
    credentials: Option<PathBuf>,
    /// The server's self-signed certificate, or that of the authority that signed the server's.
    /// With this option, the connection must use TLS
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Allow a language's `mounts` setting to name this folder. May be given several times
    #[arg(long, value_name = "FOLDER")]
    mount: Vec<PathBuf>,
    /// Stray words are caught here so that clap does not quote them. They may be the rest of a
    /// password that holds a space.
    #[arg(hide = true)]
    stray: Vec<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        ensure!(
            self.stray.is_empty(),
            "`worker` takes only options. Give the address after --queue, in quotes if it holds a space"
        );
        let url = self.queue.parse();
        let queue = QueueSettings {
            url: url.map_err(|fault| anyhow!("in --queue or DROPJUDGE_QUEUE: {fault}"))?,
            replicas: None,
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
