//! The findings of searches for why a program fails, and the probes of unfinished searches. A probe
//! is one run of the student's program on an input that the search chose.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::check::Findings;
use crate::model::{Digest, RunRecord};

impl Store {
    pub fn findings(&self, search: Digest) -> Result<Option<Findings>> {
        self.json("SELECT findings FROM searches WHERE key = ?", search)
    }

    /// The record of one of a search's probes, together with what the program printed.
    pub fn probe(&self, search: Digest, run: Digest) -> Result<Option<(RunRecord, Vec<u8>)>> {
        let sql = "SELECT record, output FROM probes WHERE search = ? AND run = ?";
        let row = self
            .rows(sql, [search, run], |row| {
                Ok((row.get::<_, String>(0)?, row.get(1)?))
            })?
            .pop();
        Ok(row.and_then(|(record, output)| {
            Some((serde_json::from_slice(record.as_bytes()).ok()?, output))
        }))
    }
}

impl Transaction<'_> {
    pub fn add_findings(&self, search: Digest, findings: &Findings) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO searches (key, findings) VALUES (?, ?)";
        self.execute(sql, params![search, serde_json::to_string(findings)?])
            .map(drop)
    }

    pub fn add_probe(
        &self,
        search: Digest,
        run: Digest,
        record: &RunRecord,
        output: &[u8],
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO probes (search, run, record, output) VALUES (?, ?, ?, ?)";
        self.execute(
            sql,
            params![search, run, serde_json::to_string(record)?, output],
        )
        .map(drop)
    }

    pub fn forget_probes(&self, search: Digest) -> Result<()> {
        self.execute("DELETE FROM probes WHERE search = ?", [search])
            .map(drop)
    }
}
