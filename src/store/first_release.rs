//! Reads the table `judgements`, in which the first release kept its runs. Only the upgrade uses
//! it.
//!
//! A row that cannot be read is skipped, and its program is then simply run again.

use anyhow::Result;
use serde::Deserialize;

use super::Transaction;
use super::attempts::{read_attempt, select_attempts};
use super::slot_names::SlotNames;
use super::unreadable::json;
use crate::check::Finding;
use crate::check::diff::Diff;
use crate::model::{Attempt, Digest};

/// A run as the first release stored it: the judgement of the output, without the output itself.
pub struct FirstReleaseRun {
    pub finding: Finding,
    pub detail: FirstReleaseDetail,
}

#[derive(Deserialize)]
pub struct FirstReleaseDetail {
    pub diff: Option<Diff>,
    pub log: Option<String>,
}

impl Transaction<'_> {
    /// The programs that the first release may have run.
    pub fn programs_of_first_release(&self) -> Result<Vec<Attempt>> {
        let sql = select_attempts!(
            ", students.name",
            "case_id IS NULL AND EXISTS (SELECT 1 FROM judgements)"
        );
        let names = SlotNames::read(self.connection)?;
        let attempts = self.rows(sql, [], |row| {
            Ok(read_attempt(row, row.get(16)?, &names).ok())
        })?;
        Ok(attempts.into_iter().flatten().collect())
    }

    pub fn first_release_run(&self, key: Digest) -> Result<Option<FirstReleaseRun>> {
        let sql = "SELECT finding, detail FROM judgements WHERE key = ?";
        let mut rows = self.rows(sql, [key], |row| {
            Ok(json(row, 0).ok().flatten().zip(json(row, 1).ok().flatten()))
        })?;
        Ok(rows
            .pop()
            .flatten()
            .map(|(finding, detail)| FirstReleaseRun { finding, detail }))
    }

    /// Whether the table `runs` has a row for this key, even one that marks the run as withdrawn.
    pub fn has_row_for_run(&self, key: Digest) -> Result<bool> {
        Ok(!self
            .ids_of("SELECT rowid FROM runs WHERE key = ?", [key])?
            .is_empty())
    }
}
