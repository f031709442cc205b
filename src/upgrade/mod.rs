//! Converts what earlier releases left in a workspace, once. No module above the store, other than
//! this one, knows that there were earlier releases.
//!
//! The store's migrations change the tables. The steps here also need the workspace's files, and
//! run in the same transaction: `runs.rs` converts the first release's runs, `teams.rs` restores
//! the names of teams, and `scores.rs` starts the ledger from the published reports.

mod runs;
mod scores;
mod teams;

use anyhow::Result;

use crate::config::Config;
use crate::store::{Store, Transaction};
use crate::workspace::WriterLock;

/// Upgrades the database if it is from an earlier release, and otherwise does nothing.
pub fn upgrade_database(config: &Config, writer: &WriterLock) -> Result<()> {
    let state = &config.paths.state;
    if !Store::is_outdated(state)? {
        return Ok(());
    }
    Store::upgrade(state, writer, |to| {
        convert(config, to)?;
        scores::record_published_scores(&config.paths, to)
    })
}

/// Opens the database without changing it. If it is from an earlier release, an upgraded copy is
/// read instead.
pub fn open_to_read(config: &Config) -> Result<Store> {
    Store::open_to_read(&config.paths.state, |to| convert(config, to))
}

/// The part of the migration that SQL cannot do, because it needs the workspace's files.
fn convert(config: &Config, to: &Transaction) -> Result<()> {
    runs::convert_first_release_runs(config, to)?;
    teams::restore_team_names(config, to)
}
