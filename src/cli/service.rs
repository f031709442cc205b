//! `dropjudge start`, `stop` and `service`: the commands for running the daemon without a terminal.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Exit, output, status};
use crate::config::Config;
use crate::daemon;

pub(super) fn start(config: &Path) -> Result<Exit> {
    let status = daemon::start(&own_binary()?, &Config::load(config)?.paths)?;
    output::print(status::in_words(&status, None, None, output::ink())).map(|()| Exit::Fine)
}

pub(super) fn stop(config: &Path) -> Result<Exit> {
    let stopped = daemon::stop(&Config::locate_state(config)?)?;
    let said = stopped.map_or("No daemon runs here.\n".into(), |pid| {
        format!("Stopped pid {}.\n", pid.as_raw_nonzero())
    });
    output::print(said).map(|()| Exit::Fine)
}

pub(super) fn unit(config: &Path) -> Result<Exit> {
    output::print(daemon::unit(&own_binary()?, &Config::load(config)?.paths)?).map(|()| Exit::Fine)
}

fn own_binary() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program's own file")
}
