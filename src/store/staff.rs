//! The assistants, and what they need to know of an attempt's owner.

use anyhow::Result;
use rusqlite::{Row, params};

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::{Assistant, AttemptId, Digest, FolderId, Secret, TeamId};

fn assistant(row: &Row) -> rusqlite::Result<Assistant> {
    Ok(Assistant {
        name: row.get(0)?,
        sections: json(row, 1)?,
    })
}

impl Store {
    pub fn assistants(&self) -> Result<Vec<Assistant>> {
        self.rows(
            "SELECT name, sections FROM staff ORDER BY name",
            [],
            assistant,
        )
    }

    /// The token is looked up by its hash, so the time that this takes reveals nothing about any real
    /// token.
    pub fn assistant_with_token(&self, offered: &str) -> Result<Option<Assistant>> {
        let sql = "SELECT name, sections FROM staff WHERE token_digest = ?";
        Ok(self
            .rows(sql, [Digest::of(offered.as_bytes())], assistant)?
            .pop())
    }

    /// The name of the student who handed in an attempt, and the team that it was for.
    pub fn attempt_owner(
        &self,
        AttemptId(id): AttemptId,
    ) -> Result<Option<(FolderId, Option<TeamId>)>> {
        let sql = "SELECT name, team FROM attempts JOIN students ON students.id = student WHERE attempts.id = ?";
        let owner = |row: &Row| Ok((row.get(0)?, row.get::<_, Option<_>>(1)?.map(TeamId)));
        Ok(self.rows(sql, [id], owner)?.pop())
    }
}

impl Transaction<'_> {
    pub fn add_assistant(&self, assistant: &Assistant, token: &Secret) -> Result<()> {
        let values = params![
            assistant.name,
            serde_json::to_string(&assistant.sections)?,
            Digest::of(token.as_str().as_bytes()),
        ];
        let sql = "INSERT INTO staff (name, sections, token_digest) VALUES (?, ?, ?)";
        self.execute(sql, values).map(drop)
    }

    pub fn remove_assistant(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM staff WHERE name = ?", [name])
            .map(drop)
    }
}
