//! The problems and their cases as they were last seen, and the renaming of both.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{CaseId, Digest, ProblemId};
use crate::workspace::Identity;

#[derive(Clone, Default, PartialEq)]
pub struct StoredProblem {
    pub identity: Option<Identity>,
    pub is_present: bool,
    /// The cases that the problem had when it was last present, each with the digest of its input
    /// if that could be read.
    pub cases: HashMap<CaseId, Option<Digest>>,
}

/// A name that a problem once had or, unless `is_certain`, may have had.
pub struct FormerName {
    pub name: ProblemId,
    pub problem: ProblemId,
    pub is_certain: bool,
}

impl Store {
    /// The problems whose folders have been seen.
    pub fn problems(&self) -> Result<HashMap<ProblemId, StoredProblem>> {
        let mut problems = HashMap::new();
        self.rows(
            "SELECT name, identity, is_present FROM problems WHERE is_present NOT NULL",
            [],
            |row| {
                let identity = row.get::<_, Option<_>>(1)?.map(Identity);
                let problem = StoredProblem {
                    identity,
                    is_present: row.get(2)?,
                    cases: HashMap::new(),
                };
                Ok(problems.insert(row.get(0)?, problem))
            },
        )?;
        let sql = "SELECT problems.name, cases.name, input FROM cases JOIN problems ON problems.id = problem \
                   WHERE cases.is_present";
        self.rows(sql, [], |row| {
            Ok(problems
                .entry(row.get(0)?)
                .or_default()
                .cases
                .insert(row.get(1)?, row.get(2)?))
        })?;
        Ok(problems)
    }

    pub fn former_names(&self) -> Result<Vec<FormerName>> {
        let sql = "SELECT former_names.name, problems.name, is_certain FROM former_names JOIN problems ON id = problem";
        self.rows(sql, [], |row| {
            Ok(FormerName {
                name: row.get(0)?,
                problem: row.get(1)?,
                is_certain: row.get(2)?,
            })
        })
    }

    pub fn attempted_cases(&self, problem: &ProblemId) -> Result<Vec<CaseId>> {
        let sql = "SELECT DISTINCT cases.name FROM cases JOIN problems ON problems.id = problem \
                   WHERE problems.name = ? AND cases.id IN (SELECT case_id FROM attempts)";
        self.rows(sql, [problem], |row| row.get(0))
    }
}

impl Transaction<'_> {
    pub fn set_problem(&self, name: &ProblemId, problem: &StoredProblem) -> Result<()> {
        let id = self.problem_id(name)?;
        let identity = problem.identity.as_ref().map(|identity| &identity.0);
        let sql = "UPDATE problems SET identity = ?, is_present = ? WHERE id = ?";
        self.execute(sql, params![identity, problem.is_present, id])?;
        self.execute(
            "UPDATE cases SET is_present = 0, input = NULL WHERE problem = ?",
            [id],
        )?;
        for (case, input) in &problem.cases {
            let sql = "UPDATE cases SET is_present = 1, input = ? WHERE id = ?";
            self.execute(sql, params![input, self.case_id(name, case)?])?;
        }
        Ok(())
    }

    /// Records a former name. A certain one replaces all other records of that name.
    pub fn add_former_name(
        &self,
        FormerName {
            name,
            problem,
            is_certain,
        }: &FormerName,
    ) -> Result<()> {
        if *is_certain {
            self.execute("DELETE FROM former_names WHERE name = ?", [name])?;
        }
        let sql = "INSERT OR IGNORE INTO former_names (name, problem, is_certain) VALUES (?, ?, ?)";
        self.execute(sql, params![name, self.problem_id(problem)?, is_certain])
            .map(drop)
    }

    /// Renames problems, given pairs of old and new names. Every id is looked up before any name
    /// changes, so two problems may swap names.
    pub fn rename_problems(&self, renames: &[(ProblemId, ProblemId)]) -> Result<()> {
        let mut new_names = HashMap::new();
        for (from, to) in renames {
            let ids = self.ids_of("SELECT id FROM problems WHERE name = ?", [from])?;
            new_names.extend(ids.into_iter().map(|id| (id, to.as_str())));
        }
        self.rename("problems", "problem", &new_names)
    }

    /// Renames cases, given pairs of old and new names. Every id is looked up before any name
    /// changes, so two cases may swap names.
    pub fn rename_cases(&self, problem: &ProblemId, renames: &[(CaseId, CaseId)]) -> Result<()> {
        let sql = "SELECT cases.id FROM cases JOIN problems ON problems.id = problem \
                   WHERE problems.name = ? AND cases.name = ?";
        let mut new_names = HashMap::new();
        for (from, to) in renames {
            let ids = self.ids_of(sql, params![problem, from])?;
            new_names.extend(ids.into_iter().map(|id| (id, to.as_str())));
        }
        self.rename("cases", "case_id", &new_names)
    }

    /// Gives rows of `table` new names. Students' files still have the old names on disk, so the
    /// files that refer to those rows are marked as moved, which keeps them with the renamed rows.
    fn rename(
        &self,
        table: &str,
        column_in_files: &str,
        new_names: &HashMap<i64, &str>,
    ) -> Result<()> {
        self.forget_ids();
        for (id, name) in new_names {
            self.execute(
                &format!("UPDATE {table} SET name = ? WHERE id = ?"),
                params![name, id],
            )?;
        }
        let ids = serde_json::to_string(&Vec::from_iter(new_names.keys()))?;
        let sql = format!(
            "UPDATE files SET has_moved = 1 WHERE {column_in_files} IN (SELECT value FROM json_each(?))"
        );
        self.execute(&sql, [ids]).map(drop)
    }
}
