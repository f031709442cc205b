//! The ledger's rows: the changes of scores, which problems are frozen, and which scores have been
//! exported.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};

use super::unreadable::json;
use super::{Store, Transaction, stored_as_words};
use crate::ledger::{ChangeId, Edit, ScoreChange, Status, Unreviewed};
use crate::model::{FolderId, Points, ProblemId, time_from_ns, time_to_ns};

stored_as_words!(Status {
    Applied => "applied",
    NeedsReview => "needs-review",
    Held => "held",
});

/// Builds the query whose rows [`read_change`] reads, given a `WHERE` condition.
macro_rules! select_changes {
    ($condition:literal) => {
        concat!(
            "SELECT changes.id AS row_id, points_before, score_after, at, causes, status, was_settled, basis, \
                 problems.name, is_frozen, \
                 EXISTS (SELECT 1 FROM exported_scores WHERE student = changes.student AND problem = changes.problem) \
             FROM score_changes AS changes \
             JOIN students ON students.id = changes.student \
             LEFT JOIN problems ON problems.id = changes.problem \
             WHERE ",
            $condition
        )
    };
}

/// A change, with what the store knows about the score that it belongs to.
pub struct StoredChange {
    pub problem: ProblemId,
    pub change: ScoreChange,
    pub is_frozen: bool,
    pub is_exported: bool,
}

fn read_change(row: &Row) -> rusqlite::Result<StoredChange> {
    Ok(StoredChange {
        change: ScoreChange {
            id: ChangeId(row.get(0)?),
            before: row.get::<_, Option<i64>>(1)?.map(Points::from_hundredths),
            after: json(row, 2)?,
            at: time_from_ns(row.get(3)?),
            causes: json(row, 4)?,
            status: row.get(5)?,
            was_settled: row.get(6)?,
            basis: json(row, 7)?,
        },
        problem: row.get(8)?,
        is_frozen: row.get(9)?,
        is_exported: row.get(10)?,
    })
}

impl Store {
    /// Whether any exported score for this problem has changed since it became settled.
    pub fn has_changed_exported_score(&self, problem: &ProblemId) -> Result<bool> {
        let sql = "SELECT 1 FROM exported_scores JOIN score_changes USING (student, problem) \
                   WHERE was_settled AND status != 'held' AND problem IN (SELECT id FROM problems WHERE name = ?) LIMIT 1";
        Ok(self.first::<i64>(sql, [problem])?.is_some())
    }

    /// The changes under this name that grading needs: the newest applied change for each problem,
    /// and every change that is held or needs review.
    pub fn current_changes(&self, student: &FolderId) -> Result<Vec<StoredChange>> {
        let sql = select_changes!(
            "students.name = ? AND (status != 'applied' OR NOT EXISTS ( \
                 SELECT 1 FROM score_changes AS later \
                 WHERE later.student = changes.student AND later.problem = changes.problem \
                 AND later.status = 'applied' AND later.id > changes.id))"
        );
        self.records("score_changes", sql, [student], read_change)
    }

    /// Every change that is stored under this name.
    pub fn all_changes(&self, student: &FolderId) -> Result<Vec<StoredChange>> {
        let sql = select_changes!("students.name = ?");
        self.records("score_changes", sql, [student], read_change)
    }

    /// Counts the changes that wait for the teacher, under the names that `is_counted` accepts.
    pub fn unreviewed(&self, is_counted: impl Fn(&FolderId) -> bool) -> Result<Unreviewed> {
        let sql = "SELECT (SELECT name FROM students WHERE id = student), \
                       count(*) FILTER (WHERE status = 'needs-review'), count(*) FILTER (WHERE status = 'held') \
                   FROM score_changes INDEXED BY score_changes_unreviewed WHERE status != 'applied' GROUP BY student";
        let counts: Vec<(FolderId, u32, u32)> =
            self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        let mut total = Unreviewed::default();
        for (_, applied, held) in counts.into_iter().filter(|(name, ..)| is_counted(name)) {
            total.applied += applied as usize;
            total.held += held as usize;
        }
        Ok(total)
    }

    pub fn frozen_problems(&self) -> Result<Vec<ProblemId>> {
        self.rows("SELECT name FROM problems WHERE is_frozen", [], |row| {
            row.get(0)
        })
    }

    /// The problems that have scores on record, whether or not their folders still exist.
    pub fn scored_problems(&self) -> Result<Vec<ProblemId>> {
        let sql = "SELECT DISTINCT name FROM problems WHERE is_frozen OR id IN (SELECT problem FROM score_changes)";
        self.rows(sql, [], |row| row.get(0))
    }
}

impl Transaction<'_> {
    /// Writes one edit to the ledger.
    ///
    /// The edit may have been decided just before another process accepted a change. So none of
    /// these statements undoes an acceptance, and the next pass corrects whatever else is out of
    /// date.
    pub fn edit_ledger(&self, student: &FolderId, problem: &ProblemId, edit: &Edit) -> Result<()> {
        let basis =
            |change: &ScoreChange| change.basis.as_ref().map(serde_json::to_string).transpose();
        match edit {
            Edit::Add(change) => self.execute(
                "INSERT INTO score_changes (student, problem, status, at, points_before, score_after, causes, \
                     was_settled, basis) \
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    self.student_id(student)?,
                    self.problem_id(problem)?,
                    change.status,
                    time_to_ns(change.at),
                    change.before.map(Points::hundredths),
                    serde_json::to_string(&change.after)?,
                    serde_json::to_string(&change.causes)?,
                    change.was_settled,
                    basis(change)?,
                ],
            ),
            Edit::Refresh(change) => self.execute(
                "UPDATE score_changes SET score_after = ?, basis = ? WHERE id = ?",
                params![serde_json::to_string(&change.after)?, basis(change)?, change.id.0],
            ),
            Edit::Withdraw(id) => self.execute("DELETE FROM score_changes WHERE id = ? AND status = 'held'", [id.0]),
            Edit::Close(id) => self.execute("UPDATE score_changes SET status = 'applied' WHERE id = ?", [id.0]),
        }
        .map(drop)
    }

    /// Marks a change as reviewed. A held change takes effect, and is dated `now`. Returns false if
    /// the change has been withdrawn in the meantime.
    pub fn accept_change(&self, id: ChangeId, now: Timestamp) -> Result<bool> {
        let sql = "UPDATE score_changes SET at = iif(status = 'held', ?, at), status = 'applied' WHERE id = ? \
                   RETURNING id";
        Ok(!self.ids_of(sql, [time_to_ns(now), id.0])?.is_empty())
    }

    pub fn set_frozen(&self, problem: &ProblemId, is_frozen: bool) -> Result<()> {
        // Makes sure that the problem has a row to update.
        self.problem_id(problem)?;
        self.execute(
            "UPDATE problems SET is_frozen = ? WHERE name = ?",
            params![is_frozen, problem],
        )
        .map(drop)
    }

    /// Marks every score that is on record for this problem as exported. An exported score is
    /// settled: a later change to it may need the teacher's review.
    pub fn mark_exported(&self, problem: &ProblemId) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO exported_scores SELECT DISTINCT student, problem FROM score_changes \
                   WHERE problem IN (SELECT id FROM problems WHERE name = ?)";
        self.execute(sql, [problem]).map(drop)
    }

    /// Like [`Self::mark_exported`], but for the score that is stored under one student's name.
    pub fn mark_one_exported(&self, student: &FolderId, problem: &ProblemId) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO exported_scores SELECT DISTINCT student, problem FROM score_changes \
                   WHERE student IN (SELECT id FROM students WHERE name = ?) \
                   AND problem IN (SELECT id FROM problems WHERE name = ?)";
        self.execute(sql, params![student, problem]).map(drop)
    }
}
