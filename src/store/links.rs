//! Students' private links.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{Digest, Secret, StudentId};

impl Store {
    /// Oldest first, each with the name that its student had then.
    pub fn links(&self) -> Result<Vec<(StudentId, Secret)>> {
        self.rows("SELECT student, secret FROM links ORDER BY rowid", [], |row| {
            Ok((row.get(0)?, Secret::from(row.get::<_, String>(1)?)))
        })
    }

    /// It is looked up by its hash, so the time that this takes says nothing of any real link.
    pub fn owner_of_link(&self, offered: &str) -> Result<Option<StudentId>> {
        self.first("SELECT student FROM links WHERE digest = ?", [Digest::of(offered.as_bytes())])
    }
}

impl Transaction<'_> {
    pub fn add_link(&self, student: &StudentId, secret: &Secret) -> Result<()> {
        let sql = "INSERT INTO links (digest, secret, student) VALUES (?, ?, ?)";
        self.execute(sql, params![Digest::of(secret.as_str().as_bytes()), secret.as_str(), student]).map(drop)
    }

    pub fn end_link(&self, secret: &Secret) -> Result<()> {
        self.execute("DELETE FROM links WHERE digest = ?", [Digest::of(secret.as_str().as_bytes())]).map(drop)
    }
}
