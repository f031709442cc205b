//! The parts of the dashboard that have forms: a student's grants, and the teacher's page of actions.

use askama::Template;

use super::{Frame, Site};
use crate::ledger::Status;
use crate::model::{Assistant, Grant, Moment, ProblemId, SetId, StudentId};
use crate::report::{ChangeView, Class, ClassProblem, pages};
use crate::text;

pub(super) const ACTIONS_STYLE: &str = include_str!("actions.css");
pub(super) const ACTIONS_SCRIPT: &str = include_str!("actions.js");
/// How many changes, and how many warnings, the page lists.
const MAX_ROWS: usize = 1000;

/// A student's grants, and the form for a new one.
#[derive(Template)]
#[template(path = "grants.html", config = "src/report/pages/askama.toml")]
pub struct GrantsPanel<'a> {
    pub frame: Frame<'a>,
    pub student: &'a StudentId,
    pub grants: Vec<(StudentId, Grant)>,
    pub sets: Vec<&'a SetId>,
    pub problems: Vec<&'a ProblemId>,
}

#[derive(Template)]
#[template(path = "manage.html", config = "src/report/pages/askama.toml")]
pub struct ManagePage<'a> {
    pub frame: Frame<'a>,
    pub class: &'a Class,
    /// The changes that need review or are held, oldest first.
    pub changes: Vec<ChangeView>,
    pub problems: Vec<ManagedProblem<'a>>,
    pub canvas_warnings: Vec<String>,
    pub set_warning: Option<String>,
    pub assistants: Vec<Assistant>,
}

pub struct ManagedProblem<'a> {
    pub problem: &'a ClassProblem,
    pub is_frozen: bool,
    pub takes_programs: bool,
}

impl Frame<'_> {
    pub(super) fn is_teachers_dashboard(&self) -> bool {
        matches!(
            self.site,
            Site::Dashboard {
                is_teacher: true,
                ..
            }
        )
    }

    /// Returns the address of one of the dashboard's routes, to which more parameters can be added.
    pub(super) fn route(&self, name: &str) -> String {
        format!("{name}?token={}", self.token().unwrap_or_default())
    }
}

impl ManagePage<'_> {
    fn listed_changes(&self) -> &[ChangeView] {
        &self.changes[..self.changes.len().min(MAX_ROWS)]
    }

    fn ids_of_listed_changes(&self) -> String {
        text::joined(self.listed_changes().iter().map(|it| it.id.0), " ")
    }

    fn errors(&self) -> usize {
        self.class
            .notices()
            .iter()
            .filter(|it| it.is_error())
            .count()
    }

    fn has_sets(&self) -> bool {
        self.problems.iter().any(|it| it.problem.set.is_some())
    }
}

fn causes(change: &ChangeView) -> String {
    text::joined(change.causes.iter().map(|cause| cause.name()), ", ")
}
