//! The records of runs. They are no cache: a second run could come out differently.

use anyhow::Result;
use rusqlite::params;
use serde::Deserialize;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::check::Finding;
use crate::check::diff::Diff;
use crate::model::{Digest, RunRecord};

/// Which earlier record a new one takes the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replace {
    /// Two students may hand in one program, and a second run must not overturn the first one's verdict.
    Nothing,
    Anything,
}

/// The first release kept a run's judgement, and not its output.
pub struct FirstReleaseRun {
    pub finding: Finding,
    pub detail: FirstReleaseDetail,
}

#[derive(Deserialize)]
pub struct FirstReleaseDetail {
    pub diff: Option<Diff>,
    pub log: Option<String>,
}

impl Store {
    pub fn run(&self, key: Digest) -> Result<Option<RunRecord>> {
        let sql = "SELECT record, rowid AS row_id FROM runs WHERE key = ?";
        Ok(self.records("runs", sql, [key], |row| json(row, 0))?.pop().flatten())
    }

    pub fn is_run_withdrawn(&self, key: Digest) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM runs WHERE key = ? AND record = 'null'", [key])?.is_some())
    }

    pub fn has_first_release_runs(&self) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM judgements LIMIT 1", [])?.is_some())
    }

    pub fn first_release_run(&self, key: Digest) -> Result<Option<FirstReleaseRun>> {
        let finding = self.json("SELECT finding FROM judgements WHERE key = ?", key)?;
        let detail = self.json("SELECT detail FROM judgements WHERE key = ?", key)?;
        Ok(finding.zip(detail).map(|(finding, detail)| FirstReleaseRun { finding, detail }))
    }
}

impl Transaction<'_> {
    /// The row stays, so that the first release's record does not come back in its place.
    pub fn withdraw_run(&self, key: Digest) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO runs (key, record) VALUES (?, 'null')", [key]).map(drop)
    }

    pub(super) fn add_run(&self, key: Digest, record: &RunRecord, replace: Replace) -> Result<()> {
        let sql = "INSERT INTO runs (key, record) VALUES (?, ?) \
                   ON CONFLICT DO UPDATE SET record = excluded.record WHERE ? OR record = 'null' OR record ->> 'Fault' IS NOT NULL";
        self.execute(sql, params![key, serde_json::to_string(record)?, replace == Replace::Anything])
            .map(drop)
    }
}
