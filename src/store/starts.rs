//! When students started timed problems.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{FolderId, ProblemId, time_from_ns, time_to_ns};

impl Store {
    pub fn starts(&self, student: &FolderId) -> Result<Vec<(ProblemId, Timestamp)>> {
        let sql = "SELECT problems.name, at FROM starts JOIN students ON students.id = student \
                   JOIN problems ON problems.id = problem WHERE students.name = ?";
        self.records("starts", sql, [student], |row| {
            Ok((row.get(0)?, time_from_ns(row.get(1)?)))
        })
    }
}

impl Transaction<'_> {
    /// Does nothing if the student has already started the problem.
    pub fn add_start(&self, student: &FolderId, problem: &ProblemId, at: Timestamp) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO starts (student, problem, at) VALUES (?, ?, ?)";
        let values = params![
            self.student_id(student)?,
            self.problem_id(problem)?,
            time_to_ns(at)
        ];
        self.execute(sql, values).map(drop)
    }
}
