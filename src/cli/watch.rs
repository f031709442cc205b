//! `dropjudge watch`: runs the daemon in this process. `dropjudge start` runs this command too,
//! with a hidden flag.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Exit, logging, output};
use crate::config::Config;
use crate::daemon::{self, Console};
use crate::web::Sites;

/// Grade everything, then keep grading new files as they arrive (the default)
///
/// This runs the daemon in your terminal until you press Ctrl-C. The daemon also
/// serves the dashboard and the portal, if config.toml turns them on. To run it in
/// the background, use `dropjudge start`.
#[derive(clap::Args, Default)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  RUST_LOG=debug dropjudge watch"
)]
pub struct Args {
    /// Detach from the terminal, and write to the log file. Only `dropjudge start` passes this
    #[arg(long = daemon::BACKGROUND_FLAG, hide = true)]
    background: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        // By default the allocator keeps freed memory for a second. That speeds up a short command,
        // but would raise the daemon's peak memory by a fifth.
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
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
