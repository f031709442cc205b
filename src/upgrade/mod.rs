//! Converts what earlier releases left in a workspace, once. No other module knows that there were earlier releases.

mod scores;

use anyhow::Result;

use crate::config::Config;
use crate::store::Store;
use crate::workspace::WriterLock;

/// Does nothing unless the database is from an earlier release.
pub fn upgrade_database(config: &Config, writer: &WriterLock) -> Result<()> {
    let state = &config.paths.state;
    if !Store::is_outdated(state)? {
        return Ok(());
    }
    Store::upgrade(state, writer, |to| scores::record_published_scores(&config.paths, to))
}
