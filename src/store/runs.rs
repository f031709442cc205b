//! The records of runs. They are no cache: a second run could come out differently.

use anyhow::Result;
use rusqlite::params;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::{Digest, RunRecord};

/// Which earlier record a new one takes the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replace {
    /// Two students may hand in one program, and a second run must not overturn the first one's verdict.
    Nothing,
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
    /// Makes the next pass run the program again.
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
