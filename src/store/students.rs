//! The names that students go by.

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::FolderId;

impl Store {
    /// Every name that anything is stored under.
    pub fn student_names(&self) -> Result<Vec<FolderId>> {
        self.rows("SELECT DISTINCT name FROM students", [], |row| row.get(0))
    }

    /// The names that have attempts, personal cases or imported files, whether or not their folders
    /// still exist.
    pub fn folders(&self) -> Result<Vec<FolderId>> {
        let sql = "SELECT DISTINCT name FROM students WHERE source NOT NULL \
                   OR EXISTS (SELECT 1 FROM attempts WHERE student = students.id) \
                   OR EXISTS (SELECT 1 FROM personal_cases WHERE student = students.id)";
        self.rows(sql, [], |row| row.get(0))
    }
}

impl Transaction<'_> {
    /// Renames a student. Attempts, scores and all other rows follow, since they refer to the
    /// student by id.
    pub fn rename_student(&self, from: &FolderId, to: &FolderId) -> Result<()> {
        self.forget_ids();
        // The teacher cannot rename a folder and edit the roster at the same instant, so a pass in
        // between may have treated the new name as a new student. The first scores that this
        // phantom student got must not become part of the real student's record.
        let sql = "DELETE FROM score_changes AS interim \
                   WHERE student IN (SELECT id FROM students WHERE name = ?2) AND points_before IS NULL \
                   AND EXISTS (SELECT 1 FROM students JOIN score_changes ON student = students.id \
                               WHERE name = ?1 AND problem = interim.problem)";
        if from != to {
            self.execute(sql, params![from, to])?;
        }
        self.execute(
            "UPDATE students SET name = ?2 WHERE name = ?1",
            params![from, to],
        )
        .map(drop)
    }
}
