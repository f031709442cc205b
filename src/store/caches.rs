//! Caches of comparisons and of rendered reports. A comparison that cannot be parsed counts as
//! absent, and is simply made again.

use anyhow::Result;
use rusqlite::params;
use serde::de::DeserializeOwned;

use super::{Store, Transaction};
use crate::check::diff::Diff;
use crate::check::{Finding, Judgement};
use crate::model::Digest;
use crate::workspace::Rendered;

impl Store {
    pub fn finding(&self, key: Digest) -> Result<Option<Finding>> {
        self.json("SELECT finding FROM comparisons WHERE key = ?", key)
    }

    pub fn diff(&self, key: Digest) -> Result<Option<Diff>> {
        self.json("SELECT diff FROM comparisons WHERE key = ?", key)
    }

    pub fn render_cache(&self) -> Result<Vec<Rendered>> {
        self.rows("SELECT files, state FROM published", [], |row| {
            Ok(Rendered {
                files: row.get::<_, i64>(0)? as u64,
                state: row.get::<_, i64>(1)? as u64,
            })
        })
    }

    /// Runs a query for one column of JSON. Returns `None` if there is no row, or if the JSON
    /// cannot be parsed.
    pub(super) fn json<T: DeserializeOwned>(&self, sql: &str, key: Digest) -> Result<Option<T>> {
        Ok(self
            .first::<String>(sql, [key])?
            .and_then(|json| serde_json::from_slice(json.as_bytes()).ok()))
    }
}

impl Transaction<'_> {
    pub(super) fn add_comparison(&self, key: Digest, judgement: &Judgement) -> Result<()> {
        let finding = serde_json::to_string(&judgement.finding)?;
        let diff = serde_json::to_string(&judgement.diff)?;
        let sql = "INSERT OR REPLACE INTO comparisons (key, finding, diff) VALUES (?, ?, ?)";
        self.execute(sql, params![key, finding, diff]).map(drop)
    }

    pub fn save_render_cache(&self, entries: &[Rendered]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO published (files, state) VALUES (?, ?)";
        entries.iter().try_for_each(|entry| {
            self.execute(sql, [entry.files as i64, entry.state as i64])
                .map(drop)
        })
    }
}
