//! Turns names into the ids that rows refer to.
//!
//! The rest of the program knows students, problems and cases by their current names. Only the
//! store knows their ids, which never change. A name that has no row yet gets one when something is
//! first written about it.

use std::cell::RefCell;
use std::hash::Hash;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Params, params};

use super::Transaction;
use crate::model::{AttemptId, CaseId, FolderId, ProblemId, Target};

/// The ids that one transaction has looked up so far.
#[derive(Default)]
pub struct KnownIds {
    students: RefCell<HashMap<FolderId, i64>>,
    problems: RefCell<HashMap<ProblemId, i64>>,
    cases: RefCell<HashMap<(i64, CaseId), i64>>,
    /// The name and id of the student folder that was last looked up. One entry is enough, since a
    /// pass stores all of one folder's files together.
    last_student_folder: RefCell<Option<(Vec<u8>, i64)>>,
}

impl Transaction<'_> {
    pub(super) fn student_id(&self, name: &FolderId) -> Result<i64> {
        remembered(&self.ids.students, name, || {
            let find = "SELECT id FROM students WHERE name = ? ORDER BY id";
            self.find_or_add(find, "INSERT INTO students (name) VALUES (?)", [name])
        })
    }

    pub(super) fn problem_id(&self, name: &ProblemId) -> Result<i64> {
        remembered(&self.ids.problems, name, || {
            let find = "SELECT id FROM problems WHERE name = ? ORDER BY is_present IS NULL, id";
            self.find_or_add(find, "INSERT INTO problems (name) VALUES (?)", [name])
        })
    }

    pub(super) fn case_id(&self, problem: &ProblemId, name: &CaseId) -> Result<i64> {
        let problem = self.problem_id(problem)?;
        remembered(&self.ids.cases, &(problem, name.clone()), || {
            let find = "SELECT id FROM cases WHERE problem = ? AND name = ? ORDER BY id";
            self.find_or_add(
                find,
                "INSERT INTO cases (problem, name) VALUES (?, ?)",
                params![problem, name],
            )
        })
    }

    /// The id of the case that an output answers, or `None` for a program.
    pub(super) fn target_id(&self, problem: &ProblemId, target: &Target) -> Result<Option<i64>> {
        target
            .case()
            .map(|case| self.case_id(problem, case))
            .transpose()
    }

    /// The id of the folder under `submissions/` that has this name on disk, if it has been
    /// recorded.
    pub(super) fn student_folder_id(&self, name: &[u8]) -> Result<Option<i64>> {
        let mut last = self.ids.last_student_folder.borrow_mut();
        if last.as_ref().is_none_or(|(last_name, _)| last_name != name) {
            let id = self
                .ids_of("SELECT id FROM homes WHERE raw = ?", [name])?
                .pop();
            *last = id.map(|id| (name.to_owned(), id));
        }
        Ok(last.as_ref().map(|(_, id)| *id))
    }

    /// Drops the cached ids, and has the store drop its cached names and histories after the
    /// commit. Whatever renames a student, a problem or a case must call this.
    pub(super) fn forget_ids(&self) {
        let KnownIds {
            students,
            problems,
            cases,
            last_student_folder,
        } = &self.ids;
        students.take();
        problems.take();
        cases.take();
        last_student_folder.take();
        self.has_renamed.set(true);
        self.note_edit(AttemptId(i64::MIN));
    }

    fn find_or_add(&self, find: &str, add: &str, key: impl Params + Copy) -> Result<i64> {
        self.ids_of(find, key)?
            .first()
            .map_or_else(|| self.execute(add, key), |id| Ok(*id))
    }
}

/// Returns the cached id for `name`, or else looks the id up and caches it.
fn remembered<Name: Clone + Eq + Hash>(
    known: &RefCell<HashMap<Name, i64>>,
    name: &Name,
    look_up: impl FnOnce() -> Result<i64>,
) -> Result<i64> {
    if let Some(id) = known.borrow().get(name) {
        return Ok(*id);
    }
    let id = look_up()?;
    known.borrow_mut().insert(name.clone(), id);
    Ok(id)
}
