//! What a teacher does with the ledger: list changes, accept them, freeze a problem, have
//! programs run again, and settle scores by exporting.
//!
//! These write to the database directly, so they work whether or not a daemon runs. The caller then
//! asks for a pass, which publishes the result.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use super::Course;
use crate::intake::Enrolled;
use crate::ledger::Status;
use crate::model::{ProblemId, StudentId};
use crate::names;
use crate::problems::ProblemFolder;
use crate::report::ChangeView;
use crate::store::Transaction;
use crate::text;

/// Which changes the teacher has asked about.
pub struct Selection {
    pub student: Option<StudentId>,
    pub problem: Option<ProblemId>,
    /// If false, only the changes that need review or are held are selected.
    pub includes_reviewed: bool,
}

impl Selection {
    /// Every change that needs review or is held.
    pub const UNREVIEWED: Self = Self {
        student: None,
        problem: None,
        includes_reviewed: false,
    };
}

impl Course {
    /// Finds a student by a name that the teacher typed, even a student who has left the class and
    /// has only scores on record.
    pub fn find_scored_student(&self, typed: &str) -> Result<StudentId> {
        self.enrolment
            .find(typed)
            .map(|enrolled| enrolled.student.id.clone())
            .or_else(|unknown| {
                let stored = self.store.student_names()?;
                let name =
                    names::find_by_name(&stored, typed, |name| name.as_str()).ok_or(unknown)?;
                Ok(self.enrolment.directory.student(name.as_str()))
            })
    }

    /// Finds a problem by a name that the teacher typed, even a problem whose folder is gone and
    /// that has only scores on record.
    pub fn find_scored_problem(&self, typed: &str) -> Result<ProblemId> {
        self.catalog
            .find(typed)
            .map(|folder| folder.id.clone())
            .or_else(|unknown| {
                let stored = self.store.scored_problems()?;
                match names::find_by_name(&stored, typed.trim_end_matches('/'), ProblemId::as_str) {
                    Some(name) => Ok(self.current_name(name)),
                    None if self.catalog.folders.is_empty() && !stored.is_empty() => bail!(
                        "there is no problem `{}`; the ledger has scores for {}",
                        text::visible(typed),
                        text::list(&stored, 20)
                    ),
                    None => Err(unknown),
                }
            })
    }

    pub(super) fn current_name(&self, stored: &ProblemId) -> ProblemId {
        self.catalog
            .aliases
            .problem(stored)
            .unwrap_or(stored)
            .clone()
    }
}

/// Returns the selected changes, oldest first. When all students are selected, a student whose rows
/// cannot be read is left out, since the grading pass has already reported that error.
pub fn list_changes(course: &Course, selection: &Selection) -> Result<Vec<ChangeView>> {
    let mut listed = Vec::new();
    for name in course.store.student_names()? {
        let student = course.enrolment.directory.student(name.as_str());
        let is_selected = match &selection.student {
            Some(wanted) => *wanted == student,
            // A dropped student's changes wait for review until the student returns.
            None => selection.includes_reviewed || !course.enrolment.dropped.contains_key(&student),
        };
        if !is_selected {
            continue;
        }
        let store = &course.store;
        let rows = if selection.includes_reviewed {
            store.all_changes(&name)
        } else {
            store.current_changes(&name)
        };
        let rows = match rows {
            Err(fault)
                if fault.is::<crate::store::UnreadableRow>() && selection.student.is_none() =>
            {
                continue;
            }
            rows => rows?,
        };
        for row in rows {
            let problem = course.current_name(&row.problem);
            let is_wanted = selection
                .problem
                .as_ref()
                .is_none_or(|wanted| *wanted == problem)
                && (selection.includes_reviewed || row.change.status != Status::Applied);
            if is_wanted {
                listed.push(ChangeView::of(student.clone(), problem, row.change));
            }
        }
    }
    listed.sort_by_key(|change| change.id);
    Ok(listed)
}

/// Marks these changes as reviewed, and applies those that are held. Returns the changes that were
/// accepted, each with its earlier status. A held change that has been replaced since it was listed
/// is not accepted, so that the teacher looks at its replacement first.
pub fn accept_changes(course: &Course, changes: Vec<ChangeView>) -> Result<Vec<ChangeView>> {
    let now = Timestamp::now();
    course.store.write(|to| {
        let mut accepted = Vec::new();
        for change in changes
            .into_iter()
            .filter(|change| change.status != Status::Applied)
        {
            if to.accept_change(change.id, now)? {
                accepted.push(change);
            }
        }
        Ok(accepted)
    })
}

/// Freezes or unfreezes a problem, under all of its names. Changes to a frozen problem's scores are
/// held.
pub fn freeze(course: &Course, problem: &ProblemId, is_frozen: bool) -> Result<()> {
    let mut names = course.catalog.aliases.names_of(problem);
    course
        .store
        .write(|to| names.try_for_each(|name| to.set_frozen(name, is_frozen)))
}

/// Withdraws the stored runs of these students' programs, for one problem or for all, so that the next
/// pass runs them again. Returns the number of programs.
pub fn rejudge(
    course: &Course,
    problem: Option<&ProblemFolder>,
    students: &[&Enrolled],
) -> Result<usize> {
    if let Some(problem) = problem {
        ensure!(
            problem.takes_programs(),
            "{} takes output files, which are always judged against the current cases, so there is nothing to run again",
            problem.id
        );
    }
    let mut runs = Vec::new();
    let mut programs = 0;
    for enrolled in students {
        if let Some(note) = course.enrolment.dropped_note(&enrolled.student.id) {
            bail!(note);
        }
        let mut own = course.runs_of(enrolled)?;
        own.retain(|(id, _)| problem.is_none_or(|problem| problem.id == *id));
        programs += own.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len();
        runs.extend(own);
    }
    let withdraw_all =
        |to: &Transaction| runs.iter().try_for_each(|(_, key)| to.withdraw_run(*key));
    course.store.write(withdraw_all).map(|()| programs)
}

/// Marks the scores of these problems as exported, which settles them. Call this before writing the
/// gradebook, so that a crash cannot leave an exported score unsettled.
pub fn mark_exported<'a>(
    course: &'a Course,
    problems: impl Iterator<Item = &'a ProblemId>,
) -> Result<()> {
    let mut names = problems.flat_map(|problem| course.catalog.aliases.names_of(problem));
    course
        .store
        .write(|to| names.try_for_each(|name| to.mark_exported(name)))
}
