//! The columns of a platform's gradebook.

use anyhow::Result;
use rusqlite::params;

use super::PlatformCourseId;
use crate::model::ProblemId;
use crate::model::platform::{Column, ColumnId};
use crate::store::{Store, Transaction};

impl Store {
    pub fn columns(&self, course: PlatformCourseId) -> Result<Vec<Column>> {
        let sql = "SELECT lti_columns.id, url, written_name, problems.name FROM lti_columns \
                   LEFT JOIN problems ON problems.id = problem WHERE course = ? ORDER BY lti_columns.id";
        self.rows(sql, [course.0], |row| {
            Ok(Column {
                id: ColumnId(row.get(0)?),
                url: row.get(1)?,
                written_name: row.get(2)?,
                problem: row.get(3)?,
            })
        })
    }
}

impl Transaction<'_> {
    /// Adds the column at `url`, or changes what it is for.
    pub fn put_column(
        &self,
        course: PlatformCourseId,
        url: &str,
        written_name: &str,
        problem: Option<&ProblemId>,
    ) -> Result<()> {
        let problem = problem.map(|name| self.problem_id(name)).transpose()?;
        let sql = "INSERT INTO lti_columns (course, url, written_name, problem) VALUES (?, ?, ?, ?) \
                   ON CONFLICT DO UPDATE SET written_name = excluded.written_name, problem = excluded.problem";
        self.execute(sql, params![course.0, url, written_name, problem])
            .map(drop)
    }

    /// Forgets a column, together with its entries in the outbox.
    pub fn remove_column(&self, ColumnId(id): ColumnId) -> Result<()> {
        self.execute("DELETE FROM lti_outbox WHERE column_id = ?", [id])?;
        self.execute("DELETE FROM lti_columns WHERE id = ?", [id])
            .map(drop)
    }
}
