//! The records of runs. Unlike comparisons they are not a cache that could be rebuilt, since a
//! second run of a program could come out differently.

use anyhow::Result;
use rusqlite::params;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::{Digest, RunRecord};

/// Whether a new record of a run replaces an earlier record with the same key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replace {
    /// Keeps the earlier record, unless that was withdrawn or is a fault of the judge. Two students
    /// may hand in the same program, and the second run must not overturn the first run's verdict.
    Nothing,
    /// Replaces the earlier record, whatever it says.
    Anything,
}

impl Store {
    pub fn run(&self, key: Digest) -> Result<Option<RunRecord>> {
        let sql = "SELECT record, rowid AS row_id FROM runs WHERE key = ?";
        Ok(self
            .records("runs", sql, [key], |row| json(row, 0))?
            .pop()
            .flatten())
    }
}

impl Transaction<'_> {
    /// Withdraws a run's record, so that the next pass runs the program again.
    pub fn withdraw_run(&self, key: Digest) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO runs (key, record) VALUES (?, 'null')",
            [key],
        )
        .map(drop)
    }

    pub(super) fn add_run(&self, key: Digest, record: &RunRecord, replace: Replace) -> Result<()> {
        let sql = "INSERT INTO runs (key, record) VALUES (?, ?) \
                   ON CONFLICT DO UPDATE SET record = excluded.record WHERE ? OR record = 'null' OR record ->> 'Fault' IS NOT NULL";
        self.execute(
            sql,
            params![
                key,
                serde_json::to_string(record)?,
                replace == Replace::Anything
            ],
        )
        .map(drop)
    }
}
