//! Gives the teams that the second release stored the names that they have in the roster.
//!
//! That release stored a team's personal cases under the team's name without punctuation, so the
//! team `1.0` was stored as `10`. The current release reads `1.0` as the team `1`. Without its real
//! name, the stored team would not be recognised, and its members would get new personal cases.

use anyhow::Result;

use crate::config::Config;
use crate::lms::{MAX_SHEET_BYTES, roster};
use crate::names::{TeamColumn, label_key, name_key};
use crate::store::Transaction;
use crate::workspace::{ReadRules, teacher_file};

pub fn restore_team_names(config: &Config, to: &Transaction) -> Result<()> {
    let paths = &config.paths;
    let Some(path) = &paths.roster else {
        return Ok(());
    };
    let Ok(bytes) = teacher_file::read(path, MAX_SHEET_BYTES, paths, &ReadRules::default()) else {
        return Ok(());
    };
    let column = TeamColumn::new("team");
    for row in roster::read(&paths.shown(path), &bytes, config.region).rows {
        let names = row
            .teams
            .iter()
            .filter(|(own_column, _)| **own_column == column);
        for (_, name) in names.filter(|(_, name)| label_key(name) != label_key(&name_key(name))) {
            to.rename_team(&name_key(name), name)?;
        }
    }
    Ok(())
}
