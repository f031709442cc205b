//! Personal cases: the inputs that were generated for just one student or one team.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Row, params};

use super::{Store, Transaction, damaged};
use crate::model::{CaseId, Digest, FolderId, ProblemId, TeamId, time_from_ns, time_to_ns};

/// Builds the query whose rows [`read_case`] reads, given a `WHERE` condition.
macro_rules! select_cases {
    ($condition:literal) => {
        concat!(
            "SELECT team, students.name, problems.name, cases.name, personal_cases.input, since, followed_attempts, \
                 personal_cases.rowid AS row_id \
             FROM personal_cases \
             LEFT JOIN students ON students.id = student \
             CROSS JOIN cases ON cases.id = case_id \
             CROSS JOIN problems ON problems.id = cases.problem \
             WHERE ",
            $condition
        )
    };
}

/// The student or team that a personal case was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseHolder {
    /// A student, by the name that their folder has, or would have if they had a folder.
    Student(FolderId),
    Team(TeamId),
}

#[derive(Clone)]
pub struct PersonalCase {
    pub holder: CaseHolder,
    pub problem: ProblemId,
    pub id: CaseId,
    pub input: Digest,
    /// When the case was made.
    pub since: Timestamp,
    /// Whether the holder already had attempts at the problem when the case was made.
    pub followed_attempts: bool,
}

fn read_case(row: &Row) -> rusqlite::Result<PersonalCase> {
    Ok(PersonalCase {
        holder: match row.get(0)? {
            Some(team) => CaseHolder::Team(team),
            None => CaseHolder::Student(row.get(1)?),
        },
        problem: row.get(2)?,
        id: row.get(3)?,
        input: row.get(4)?,
        since: time_from_ns(row.get(5)?),
        followed_attempts: row.get(6)?,
    })
}

impl Store {
    /// The workspace's secret, which goes into the seed of every personal case so that students
    /// cannot work out each other's inputs.
    pub fn personal_secret(&self) -> Result<Digest> {
        self.first("SELECT bytes FROM personal_secret", [])?
            .with_context(|| damaged(&self.path, "its secret for personal cases is missing"))
    }

    pub fn personal_cases(
        &self,
        holder: &CaseHolder,
        problem: &ProblemId,
    ) -> Result<Vec<PersonalCase>> {
        let (sql, values) = match holder {
            CaseHolder::Student(name) => (
                select_cases!(
                    "student IN (SELECT id FROM students WHERE name = ?) AND problems.name = ?"
                ),
                params![*name, problem],
            ),
            CaseHolder::Team(team) => (
                select_cases!("team = ? AND problems.name = ?"),
                params![*team, problem],
            ),
        };
        self.records("personal_cases", sql, values, read_case)
    }

    pub(super) fn personal_cases_of_student(&self, name: &FolderId) -> Result<Vec<PersonalCase>> {
        let sql = select_cases!("student IN (SELECT id FROM students WHERE name = ?)");
        self.records("personal_cases", sql, [name], read_case)
    }

    /// Whether another personal case of the same problem has this case's input.
    pub fn is_input_of_another_case(&self, case: &PersonalCase) -> Result<bool> {
        let sql = select_cases!("personal_cases.input = ? AND problems.name = ?");
        let alike = self.records(
            "personal_cases",
            sql,
            params![case.input, case.problem],
            read_case,
        )?;
        Ok(alike
            .iter()
            .any(|other| other.holder != case.holder || other.id != case.id))
    }
}

impl Transaction<'_> {
    pub(super) fn add_personal_case(&self, case: &PersonalCase) -> Result<()> {
        let (student, team) = match &case.holder {
            CaseHolder::Student(name) => (Some(self.student_id(name)?), None),
            CaseHolder::Team(team) => (None, Some(team)),
        };
        let sql = "INSERT OR IGNORE INTO personal_cases (student, team, case_id, input, since, followed_attempts) \
                   VALUES (?, ?, ?, ?, ?, ?)";
        let case_id = self.case_id(&case.problem, &case.id)?;
        let values = params![
            student,
            team,
            case_id,
            case.input,
            time_to_ns(case.since),
            case.followed_attempts
        ];
        self.execute(sql, values).map(drop)
    }
}
