//! The names of all problems and cases, kept in memory.
//!
//! A pass reads two rows for every file in the class, and each row names a case by its id. Looking
//! the names up here is much faster than joining each row to its case in SQL.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, Row};

use super::Store;
use crate::model::{CaseId, ProblemId, Target};
use crate::workspace::lock;

#[derive(Default)]
pub struct SlotNames {
    problems: HashMap<i64, ProblemId>,
    cases: HashMap<i64, CaseId>,
}

impl SlotNames {
    pub fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let mut problems = connection.prepare_cached("SELECT id, name FROM problems")?;
        let mut cases = connection.prepare_cached("SELECT id, name FROM cases")?;
        Ok(Self {
            problems: problems
                .query_map([], |row| row.try_into())?
                .collect::<Result<_, _>>()?,
            cases: cases
                .query_map([], |row| row.try_into())?
                .collect::<Result<_, _>>()?,
        })
    }

    /// Reads a column that holds a problem's id.
    pub fn problem(&self, row: &Row, column: usize) -> rusqlite::Result<ProblemId> {
        name_of(&self.problems, row.get(column)?, "problem")
    }

    /// Reads a column that holds a case's id, or null for a program.
    pub fn target(&self, row: &Row, column: usize) -> rusqlite::Result<Target> {
        match row.get(column)? {
            None => Ok(Target::Program),
            Some(id) => name_of(&self.cases, id, "case").map(Target::Output),
        }
    }
}

fn name_of<Name: Clone>(names: &HashMap<i64, Name>, id: i64, kind: &str) -> rusqlite::Result<Name> {
    let missing =
        || FromSqlError::Other(format!("there is no {kind} with the id {id}").into()).into();
    names.get(&id).cloned().ok_or_else(missing)
}

impl Store {
    /// Calls `read` with the cached names. A failure may only mean that a row refers to a problem
    /// or case that is newer than the cache, so the names are then reloaded and `read` is called
    /// once more.
    pub(super) fn with_slot_names<T>(&self, read: impl Fn(&SlotNames) -> Result<T>) -> Result<T> {
        let known = lock(&self.slot_names).clone();
        read(&known).or_else(|_| {
            // The lock is held while the names are read, so that names from before a rename cannot
            // replace newer ones.
            let mut names = lock(&self.slot_names);
            *names = Arc::new(self.with_reader(SlotNames::read)?);
            let fresh = names.clone();
            drop(names);
            read(&fresh)
        })
    }
}
