//! The terms that a problem's settings give one student.

use std::sync::Arc;

use super::ProblemSettings;
use crate::grading::{DeadlineOf, LateWork, Policy, Terms};
use crate::model::{Clock, Moment, Points};
use crate::names::label_key;

/// An extension, an appeal or a comment.
#[derive(Clone, Debug)]
pub struct Adjustment {
    /// As the teacher typed it.
    pub student: String,
    pub line: usize,
    pub deadline: Option<Moment>,
    pub max_attempts: Option<u32>,
    pub waive_late: bool,
    pub points: Option<f64>,
    pub comment: Option<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub line: usize,
    pub deadline: Moment,
}

/// The tables that apply to one student.
#[derive(Clone, Copy, Default)]
pub struct Party<'a> {
    pub table: Option<&'a Adjustment>,
    pub section: Option<&'a Section>,
}

impl ProblemSettings {
    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.iter().find(|section| label_key(&section.name) == label_key(name))
    }

    /// A team shares its attempts, and so has the kindest deadline and limit of any member. `points` stay one student's.
    pub fn terms(&self, own: Party, team: &[Party], clock: Clock) -> Terms {
        let everyone = || team.iter().chain([&own]);
        let deadlines =
            everyone().map(|party| match (party.table.and_then(|table| table.deadline), party.section) {
                (Some(own), _) => (Some(own), DeadlineOf::Student),
                (None, Some(section)) => (Some(section.deadline), DeadlineOf::Section),
                (None, None) => (self.deadline, DeadlineOf::Class),
            });
        let (deadline, deadline_of) =
            deadlines.max_by_key(|(it, _)| (it.is_none(), it.map(|it| it.at))).unwrap_or_default();
        let limits =
            everyone().map(|party| party.table.and_then(|table| table.max_attempts).or(self.max_attempts));
        let max_attempts = limits.max_by_key(|most| (most.is_none(), *most)).flatten();
        let tables = || everyone().filter_map(|party| party.table);
        let late_work =
            if tables().any(|table| table.waive_late) { LateWork::Waived } else { self.late_work };
        Terms {
            policy: Policy {
                deadline,
                deadline_of,
                late_work,
                max_attempts,
                clock,
                free_compile_errors: self.free_compile_errors,
            },
            has_own_limit: tables().any(|table| table.max_attempts.is_some()),
            is_shared: !team.is_empty(),
            points: own.table.and_then(|table| table.points).map(Points::rounded),
            comment: own.table.and_then(|table| table.comment.clone()),
        }
    }
}
