//! The inputs that students have to themselves.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;

use super::{Store, Transaction, damaged};
use crate::model::{CaseId, Digest, FolderId, ProblemId, time_from_ns, time_to_ns};

/// Whom a personal case was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// By a name that their folder has, or would have.
    Student(FolderId),
    Team(String),
}

#[derive(Clone)]
pub struct PersonalCase {
    pub holder: Holder,
    pub problem: ProblemId,
    pub id: CaseId,
    pub input: Digest,
    pub since: Timestamp,
    /// Whether the holder had attempts at the problem by then.
    pub followed_attempts: bool,
}

impl Holder {
    pub fn stored_name(&self) -> String {
        match self {
            Self::Student(name) => name.as_str().to_owned(),
            Self::Team(name) => format!("team/{name}"),
        }
    }
}

impl Store {
    pub fn personal_secret(&self) -> Result<Digest> {
        self.first("SELECT bytes FROM personal_secret", [])?
            .with_context(|| damaged(&self.path, "its secret is gone"))
    }

    pub fn personal_cases(&self, holder: &Holder, problem: &ProblemId) -> Result<Vec<PersonalCase>> {
        let sql = "SELECT case_id, input, since, followed_attempts FROM personal_cases WHERE holder = ? AND problem = ?";
        self.rows(sql, params![holder.stored_name(), problem], |row| {
            Ok(PersonalCase {
                holder: holder.clone(),
                problem: problem.clone(),
                id: row.get(0)?,
                input: row.get(1)?,
                since: time_from_ns(row.get(2)?),
                followed_attempts: row.get(3)?,
            })
        })
    }

    /// Whether it is any case but this one.
    pub fn is_anothers_input(&self, case: &PersonalCase) -> Result<bool> {
        let sql = "SELECT 1 FROM personal_cases INDEXED BY personal_cases_by_input \
                   WHERE input = ? AND problem = ? AND (holder != ? OR case_id != ?)";
        Ok(self
            .first::<i64>(sql, params![case.input, case.problem, case.holder.stored_name(), case.id])?
            .is_some())
    }
}

impl Transaction<'_> {
    pub(super) fn add_personal_case(&self, case: &PersonalCase) -> Result<()> {
        // As history, they follow the student through a rename or an alias.
        if let Holder::Student(name) = &case.holder {
            self.add_folder(name)?;
        }
        let sql = "INSERT OR IGNORE INTO personal_cases (holder, problem, case_id, input, since, followed_attempts) VALUES (?, ?, ?, ?, ?, ?)";
        let (holder, since) = (case.holder.stored_name(), time_to_ns(case.since));
        self.execute(sql, params![holder, case.problem, case.id, case.input, since, case.followed_attempts])
            .map(drop)
    }
}
