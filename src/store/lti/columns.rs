//! The columns of a platform's gradebook.

use anyhow::Result;
use rusqlite::params;

use super::PlatformCourseId;
use crate::model::platform::{Activity, Column, ColumnId};
use crate::store::{Store, Transaction};

impl Store {
    pub fn columns(&self, course: PlatformCourseId) -> Result<Vec<Column>> {
        let sql = "SELECT lti_columns.id, url, written_name, problems.name, problem_set FROM lti_columns \
                   LEFT JOIN problems ON problems.id = problem WHERE course = ? ORDER BY lti_columns.id";
        self.rows(sql, [course.0], |row| {
            let problem = row.get::<_, Option<_>>(3)?.map(Activity::Problem);
            Ok(Column {
                id: ColumnId(row.get(0)?),
                url: row.get(1)?,
                written_name: row.get(2)?,
                activity: problem.or(row.get::<_, Option<_>>(4)?.map(Activity::Set)),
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
        activity: Option<&Activity>,
    ) -> Result<()> {
        let (problem, set) = match activity {
            Some(Activity::Problem(name)) => (Some(self.problem_id(name)?), None),
            Some(Activity::Set(name)) => (None, Some(name)),
            None => (None, None),
        };
        let sql = "INSERT INTO lti_columns (course, url, written_name, problem, problem_set) VALUES (?1, ?2, ?3, ?4, ?5) \
                   ON CONFLICT DO UPDATE SET written_name = ?3, problem = ?4, problem_set = ?5";
        self.execute(sql, params![course.0, url, written_name, problem, set])
            .map(drop)
    }

    /// Forgets a column, together with its entries in the outbox.
    pub fn remove_column(&self, ColumnId(id): ColumnId) -> Result<()> {
        self.execute("DELETE FROM lti_outbox WHERE column_id = ?", [id])?;
        self.execute("DELETE FROM lti_columns WHERE id = ?", [id])
            .map(drop)
    }
}
