//! Grants: favours to one student, each on record with who gave it, when and why.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{FolderId, Moment, Period, Points, ProblemId, SetId};
use crate::text;

/// Grants are numbered in the order in which they were made, and apply in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct GrantId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    pub id: GrantId,
    /// The name that the student is stored under. An alias may lead from it to another name.
    pub student: FolderId,
    pub scope: Scope,
    pub effects: Effects,
    pub by: String,
    pub at: Timestamp,
    /// For the staff alone. It must never be shown to a student.
    pub reason: String,
    pub revoked: Option<Revocation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Revocation {
    pub by: String,
    pub at: Timestamp,
}

/// The problems that a grant is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every problem, including those that are added later.
    WholeTerm,
    Set(SetId),
    Problem(ProblemId),
}

/// What a grant gives. It is stored as JSON, so any new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    pub extend: Option<Period>,
    /// A new deadline, which holds only if it is later than the student's.
    pub deadline: Option<Moment>,
    pub time_factor: Option<f64>,
    /// How many attempts are added to the limit.
    pub attempts: Option<u32>,
    /// How many slip days are added to the student's budget for the term.
    pub slip_days: Option<u32>,
    pub waive_late: bool,
    pub points: Option<Points>,
    pub comment: Option<String>,
    pub excuse: bool,
}

impl Scope {
    /// Whether the scope includes a problem, which is in `set`.
    pub fn covers(&self, problem: &ProblemId, set: Option<&SetId>) -> bool {
        match self {
            Self::WholeTerm => true,
            Self::Set(own) => set == Some(own),
            Self::Problem(own) => own == problem,
        }
    }

    /// The name of the set or the problem, or `None` for the whole term.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::WholeTerm => None,
            Self::Set(set) => Some(set.as_str()),
            Self::Problem(problem) => Some(problem.as_str()),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::visible(self.name().unwrap_or("the whole term")))
    }
}

impl fmt::Display for GrantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Lists the effects for the teacher, as in "2d more time, 1 more attempt".
impl fmt::Display for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = |count: u32, noun: &str| text::count(count as usize, &format!("more {noun}"));
        let quoted = |comment: &String| format!("the comment \"{}\"", text::visible(comment));
        let parts = [
            self.extend.map(|period| format!("{period} more time")),
            self.deadline.map(|time| format!("the deadline {time}")),
            self.time_factor.map(|it| format!("{it} times the time")),
            self.attempts.map(|count| more(count, "attempt")),
            self.slip_days.map(|count| more(count, "slip day")),
            self.waive_late.then(|| "no late penalty".into()),
            self.points.map(|points| format!("a score of {points}")),
            self.excuse.then(|| "an excuse".into()),
            self.comment.as_ref().map(quoted),
        ];
        f.write_str(&text::joined(parts.into_iter().flatten(), ", "))
    }
}
