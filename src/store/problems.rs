//! The problems as they were last seen, and the renaming of their history.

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
    /// Those that it had when it was last present, with their inputs.
    pub cases: HashMap<CaseId, Option<Digest>>,
}

pub struct FormerName {
    pub name: ProblemId,
    pub problem: ProblemId,
    pub is_certain: bool,
}

impl Store {
    pub fn problems(&self) -> Result<HashMap<ProblemId, StoredProblem>> {
        let problems = self.rows("SELECT name, identity, is_present FROM problems", [], |row| {
            let identity = row.get::<_, Option<_>>(1)?.map(Identity);
            Ok((row.get(0)?, StoredProblem { identity, is_present: row.get(2)?, cases: HashMap::new() }))
        });
        let mut problems: HashMap<ProblemId, StoredProblem> = problems?.into_iter().collect();
        self.rows("SELECT problem, case_id, input FROM present_cases", [], |row| {
            Ok(problems.entry(row.get(0)?).or_default().cases.insert(row.get(1)?, row.get(2)?))
        })?;
        Ok(problems)
    }

    pub fn former_names(&self) -> Result<Vec<FormerName>> {
        self.rows("SELECT name, problem, is_certain FROM former_names", [], |row| {
            Ok(FormerName { name: row.get(0)?, problem: row.get(1)?, is_certain: row.get(2)? })
        })
    }

    pub fn attempted_cases(&self, problem: &ProblemId) -> Result<Vec<CaseId>> {
        self.rows(
            "SELECT DISTINCT case_id FROM attempts WHERE problem = ? AND case_id IS NOT NULL",
            [problem],
            |row| row.get(0),
        )
    }
}

impl Transaction<'_> {
    pub fn set_problem(&self, name: &ProblemId, problem: &StoredProblem) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO problems (name, identity, is_present) VALUES (?, ?, ?)";
        self.execute(sql, params![name, problem.identity.as_ref().map(|it| &it.0), problem.is_present])?;
        self.execute("DELETE FROM present_cases WHERE problem = ?", [name])?;
        let sql = "INSERT INTO present_cases (problem, case_id, input) VALUES (?, ?, ?)";
        problem
            .cases
            .iter()
            .try_for_each(|(case, input)| self.execute(sql, params![name, case, input]).map(drop))
    }

    pub fn add_former_name(&self, FormerName { name, problem, is_certain }: &FormerName) -> Result<()> {
        if *is_certain {
            self.execute("DELETE FROM former_names WHERE name = ?", [name])?;
        }
        let sql = "INSERT OR IGNORE INTO former_names (name, problem, is_certain) VALUES (?, ?, ?)";
        self.execute(sql, params![name, problem, is_certain]).map(drop)
    }

    /// All at once, so that names may be swapped.
    pub fn rename_problems(&self, renames: &[(ProblemId, ProblemId)]) -> Result<()> {
        let columns = ["attempts", "revisions", "downloads", "present_cases", "former_names"]
            .map(|table| (table, "problem"));
        let rename = |from: &str, to: &str| {
            for (table, column) in columns.into_iter().chain([("problems", "name")]) {
                self.execute(
                    &format!("UPDATE OR REPLACE {table} SET {column} = ?2 WHERE {column} = ?1"),
                    [from, to],
                )?;
            }
            self.execute("UPDATE files SET problem = ?2, has_moved = 1 WHERE problem = ?1", [from, to])
                .map(drop)
        };
        // By way of names that no folder can have.
        renames.iter().try_for_each(|(from, to)| rename(from.as_str(), &format!("/{}", to.as_str())))?;
        renames.iter().try_for_each(|(_, to)| rename(&format!("/{}", to.as_str()), to.as_str()))
    }

    /// All at once, so that names may be swapped.
    pub fn rename_cases(&self, problem: &ProblemId, renames: &[(CaseId, CaseId)]) -> Result<()> {
        let renames = serde_json::to_string(renames)?;
        // One pass over each table, however many cases have moved.
        let new_names = "FROM (SELECT value ->> 0 AS old, value ->> 1 AS new FROM json_each(?2)) WHERE problem = ?1 AND case_id = old";
        for (table, more) in [("attempts", ""), ("revisions", ""), ("files", ", has_moved = 1")] {
            self.execute(
                &format!("UPDATE {table} SET case_id = new{more} {new_names}"),
                params![problem, renames],
            )?;
        }
        // This table's names are unique, so they go by way of names that no case can have.
        self.execute(
            &format!("UPDATE present_cases SET case_id = '/' || new {new_names}"),
            params![problem, renames],
        )?;
        let sql = "UPDATE OR REPLACE present_cases SET case_id = substr(case_id, 2) WHERE problem = ? AND case_id LIKE '/%'";
        self.execute(sql, [problem]).map(drop)
    }
}
