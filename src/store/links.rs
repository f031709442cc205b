//! Students' private links.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{Digest, Secret, StudentId};

impl Store {
    /// Every link with the name that it was made for, oldest first. Aliases may make several of
    /// these names one student.
    pub fn links(&self) -> Result<Vec<(StudentId, Secret)>> {
        self.rows(
            "SELECT name, secret FROM links JOIN students ON id = student ORDER BY links.rowid",
            [],
            |row| Ok((row.get(0)?, Secret::from(row.get::<_, String>(1)?))),
        )
    }

    /// The student whose link has the secret `offered`. The secret is looked up by its hash, so the
    /// time that the lookup takes reveals nothing about any real link.
    pub fn owner_of_link(&self, offered: &str) -> Result<Option<StudentId>> {
        let sql = "SELECT name FROM links JOIN students ON id = student WHERE digest = ?";
        self.first(sql, [Digest::of(offered.as_bytes())])
    }
}

impl Transaction<'_> {
    pub fn add_link(&self, student: &StudentId, secret: &Secret) -> Result<()> {
        let sql = "INSERT INTO links (digest, secret, student) VALUES (?, ?, ?)";
        let student = self.student_id(&student.into())?;
        self.execute(
            sql,
            params![
                Digest::of(secret.as_str().as_bytes()),
                secret.as_str(),
                student
            ],
        )
        .map(drop)
    }

    pub fn end_link(&self, secret: &Secret) -> Result<()> {
        self.execute(
            "DELETE FROM links WHERE digest = ?",
            [Digest::of(secret.as_str().as_bytes())],
        )
        .map(drop)
    }
}
