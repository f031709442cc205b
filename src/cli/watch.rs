use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Exit, logging, output};
use crate::config::Config;
use crate::daemon::{self, Console};
use crate::web::Sites;

/// Grade what is there, then what arrives, until stopped (the default)
#[derive(clap::Args, Default)]
#[command(after_help = "Example:\n  RUST_LOG=debug dropjudge watch")]
pub struct Args {
    #[arg(long = daemon::BACKGROUND_FLAG, hide = true)]
    background: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let (console, _flush) = if self.background {
            _ = rustix::process::setsid();
            Console::in_log_file(&config.paths.state)?
        } else {
            Console::in_terminal(output::ink())?
        };
        logging::to_console(&console);
        let outcome = daemon::run(config, &console, Arc::new(Sites::default()));
        if let Some(fault) = outcome.as_ref().err().filter(|_| self.background) {
            tracing::error!("{fault:#}");
        }
        outcome.map(|()| Exit::Fine)
    }
}
