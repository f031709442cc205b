//! Grants. Revoking a grant only marks it, so that it stays on record.

use anyhow::Result;
use rusqlite::params;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::{FolderId, Grant, GrantId, Revocation, Scope, time_from_ns, time_to_ns};

impl Store {
    /// The grants that are stored under a student's name, oldest first, including revoked ones.
    pub fn grants(&self, student: &FolderId) -> Result<Vec<Grant>> {
        let sql = "SELECT grants.id AS row_id, problems.name, problem_set, effects, given_by, given_at, \
                   reason, revoked_by, revoked_at \
                   FROM grants JOIN students ON students.id = student \
                   LEFT JOIN problems ON problems.id = problem \
                   WHERE students.name = ? ORDER BY grants.id";
        self.records("grants", sql, [student], |row| {
            let scope = match (row.get(1)?, row.get(2)?) {
                (Some(problem), _) => Scope::Problem(problem),
                (None, Some(set)) => Scope::Set(set),
                (None, None) => Scope::WholeTerm,
            };
            let revoked = row.get::<_, Option<_>>(7)?.zip(row.get(8)?);
            Ok(Grant {
                id: GrantId(row.get(0)?),
                student: student.clone(),
                scope,
                effects: json(row, 3)?,
                by: row.get(4)?,
                at: time_from_ns(row.get(5)?),
                reason: row.get(6)?,
                revoked: revoked.map(|(by, at)| Revocation {
                    by,
                    at: time_from_ns(at),
                }),
            })
        })
    }

    /// The names that grants are stored under.
    pub fn students_with_grants(&self) -> Result<Vec<FolderId>> {
        let sql = "SELECT DISTINCT name FROM grants JOIN students ON students.id = student";
        self.rows(sql, [], |row| row.get(0))
    }
}

impl Transaction<'_> {
    /// Stores a new grant, and returns its id. The id in `grant` is ignored.
    pub fn add_grant(&self, grant: &Grant) -> Result<GrantId> {
        let (problem, set) = match &grant.scope {
            Scope::WholeTerm => (None, None),
            Scope::Set(set) => (None, Some(set)),
            Scope::Problem(problem) => (Some(self.problem_id(problem)?), None),
        };
        let sql = "INSERT INTO grants (student, problem, problem_set, effects, given_by, given_at, reason) \
                   VALUES (?, ?, ?, ?, ?, ?, ?)";
        let values = params![
            self.student_id(&grant.student)?,
            problem,
            set,
            serde_json::to_string(&grant.effects)?,
            grant.by,
            time_to_ns(grant.at),
            grant.reason,
        ];
        self.execute(sql, values).map(GrantId)
    }

    pub fn revoke_grant(&self, id: GrantId, revocation: &Revocation) -> Result<()> {
        let sql =
            "UPDATE grants SET revoked_by = ?, revoked_at = ? WHERE id = ? AND revoked_at IS NULL";
        self.execute(sql, params![revocation.by, time_to_ns(revocation.at), id.0])
            .map(drop)
    }
}
