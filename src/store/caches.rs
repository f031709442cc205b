//! Work that need not be done twice. An entry that cannot be read counts as absent, and is made again.

use anyhow::Result;
use rusqlite::params;
use serde::de::DeserializeOwned;

use super::Store;
use crate::check::{Detail, Finding, Judgement};
use crate::model::{Digest, Verdict};
use crate::workspace::Rendered;

impl Store {
    pub fn finding(&self, key: Digest) -> Result<Option<Finding>> {
        self.json("SELECT finding FROM judgements WHERE key = ?", key)
    }

    pub fn detail(&self, key: Digest) -> Result<Option<Detail>> {
        self.json("SELECT detail FROM judgements WHERE key = ?", key)
    }

    pub fn save_judgement(&self, key: Digest, judgement: &Judgement) -> Result<()> {
        let (finding, detail) =
            (serde_json::to_string(&judgement.finding)?, serde_json::to_string(&judgement.detail)?);
        let sql = "INSERT OR REPLACE INTO judgements (key, finding, detail) VALUES (?, ?, ?)";
        self.write(sql, params![key, finding, detail]).map(drop)
    }

    /// Two students may hand in one program, and a second run must not overturn the first one's verdict.
    pub fn save_run(&self, key: Digest, judgement: &Judgement) -> Result<()> {
        match self.finding(key)? {
            Some(first) if first.verdict != Verdict::JudgeError => Ok(()),
            _ => self.save_judgement(key, judgement),
        }
    }

    pub fn render_cache(&self) -> Result<Vec<Rendered>> {
        self.rows("SELECT files, state FROM published", [], |row| {
            Ok(Rendered { files: row.get::<_, i64>(0)? as u64, state: row.get::<_, i64>(1)? as u64 })
        })
    }

    pub fn save_render_cache(&self, entries: &[Rendered]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO published (files, state) VALUES (?, ?)";
        entries
            .iter()
            .try_for_each(|entry| self.write(sql, [entry.files as i64, entry.state as i64]).map(drop))
    }

    fn json<T: DeserializeOwned>(&self, sql: &str, key: Digest) -> Result<Option<T>> {
        Ok(self.first::<String>(sql, [key])?.and_then(|json| serde_json::from_str(&json).ok()))
    }
}
