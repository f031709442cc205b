//! The inputs that each case has had, and since when.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::grading::Revision;
use crate::model::{CaseId, ProblemId, RevisionId, time_from_ns, time_to_ns};

/// Each case's revisions, oldest first. Cases that have been removed are included.
pub type Revisions = HashMap<ProblemId, HashMap<CaseId, Vec<Revision>>>;

impl Store {
    pub fn revisions(&self) -> Result<Revisions> {
        let mut all = Revisions::new();
        self.rows(
            "SELECT problems.name, cases.name, revisions.id, revisions.input, since, followed_attempts FROM revisions \
             JOIN cases ON cases.id = case_id JOIN problems ON problems.id = problem ORDER BY revisions.id",
            [],
            |row| {
let id = RevisionId(row.get(2)?);
let since = time_from_ns(row.get(4)?);
                let revision = Revision { id, input: row.get(3)?, since, followed_attempts: row.get(5)? };
                all.entry(row.get(0)?).or_default().entry(row.get(1)?).or_default().push(revision);
                Ok(())
            },
        )?;
        Ok(all)
    }
}

impl Transaction<'_> {
    /// Stores a revision and returns its new id. `revision.id` is ignored.
    pub fn add_revision(
        &self,
        problem: &ProblemId,
        case: &CaseId,
        revision: &Revision,
    ) -> Result<RevisionId> {
        let sql =
            "INSERT INTO revisions (case_id, input, since, followed_attempts) VALUES (?, ?, ?, ?)";
        let since = time_to_ns(revision.since);
        self.execute(
            sql,
            params![
                self.case_id(problem, case)?,
                revision.input,
                since,
                revision.followed_attempts
            ],
        )
        .map(RevisionId)
    }
}
