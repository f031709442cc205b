//! The terms that a problem's settings give one student.

use std::collections::BTreeSet;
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
    /// Every setting that some student's terms follow from, in a form whose `Debug` output changes only when they do.
    pub fn written_terms(&self) -> impl std::fmt::Debug {
        let tables = self.adjustments.iter().map(|table| Adjustment {
            line: 0,
            comment: None,
            ..table.clone()
        });
        let sections = self
            .sections
            .iter()
            .map(|section| (&section.name, section.deadline));
        let for_all = (
            self.deadline,
            self.late_work,
            self.max_attempts,
            self.free_compile_errors,
            &self.teams,
        );
        (for_all, Vec::from_iter(tables), Vec::from_iter(sections))
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections
            .iter()
            .find(|section| label_key(&section.name) == label_key(name))
    }

    /// The deadline that a student in `section` has, unless they are given their own.
    pub fn usual_deadline(&self, section: Option<&Section>) -> Option<Moment> {
        section.map(|section| section.deadline).or(self.deadline)
    }

    /// A team shares its attempts, and so has the kindest deadline and limit of any member. `points` stay one student's.
    pub fn terms(&self, own: Party, team: &[Party], clock: Clock) -> Terms {
        let everyone = || team.iter().chain([&own]);
        let tables = || everyone().filter_map(|party| party.table);
        let late_work = if tables().any(|table| table.waive_late) {
            LateWork::Waived
        } else {
            self.late_work
        };
        let deadlines = Choices::for_team(
            self.deadline_for(&own),
            team.iter().map(|party| self.deadline_for(party)),
        );
        let limits = Choices::for_team(
            self.limit_for(&own),
            team.iter().map(|party| self.limit_for(party)),
        );
        let policy_with = |deadline: Deadline, limit: Limit<u32>| Policy {
            deadline: deadline.time.value(),
            deadline_of: deadline.of,
            late_work,
            max_attempts: limit.value(),
            clock,
            free_compile_errors: self.free_compile_errors,
        };
        let every_policy = deadlines
            .all()
            .flat_map(|deadline| limits.all().map(move |limit| policy_with(deadline, limit)));
        Terms {
            policy: policy_with(deadlines.kindest, limits.kindest),
            unfavoured: every_policy.skip(1).collect(),
            has_own_limit: tables().any(|table| table.max_attempts.is_some()),
            is_shared: !team.is_empty(),
            points: own
                .table
                .and_then(|table| table.points)
                .map(Points::rounded),
            comment: own.table.and_then(|table| table.comment.clone()),
        }
    }

    fn deadline_for(&self, party: &Party) -> Allowed<Deadline> {
        let usual = Deadline {
            time: self.usual_deadline(party.section).into(),
            of: if party.section.is_some() {
                DeadlineOf::Section
            } else {
                DeadlineOf::Class
            },
        };
        let Some(own) = party.table.and_then(|table| table.deadline) else {
            return Allowed::without_favour(usual);
        };
        let time = Limit::At(own);
        if usual.time.value().is_some_and(|usual| own.at > usual.at) {
            Allowed {
                given: Deadline {
                    time,
                    of: DeadlineOf::Extension,
                },
                unfavoured: usual,
            }
        } else {
            Allowed::without_favour(Deadline {
                time,
                of: DeadlineOf::Student,
            })
        }
    }

    fn limit_for(&self, party: &Party) -> Allowed<Limit<u32>> {
        let usual = Limit::from(self.max_attempts);
        let given = party
            .table
            .and_then(|table| table.max_attempts)
            .map_or(usual, Limit::At);
        Allowed {
            given,
            unfavoured: given.min(usual),
        }
    }
}

/// A deadline, or a limit on attempts. A greater one is kinder, and having none is the kindest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Limit<T> {
    At(T),
    Unlimited,
}

impl<T> From<Option<T>> for Limit<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unlimited, Self::At)
    }
}

impl<T> Limit<T> {
    fn value(self) -> Option<T> {
        match self {
            Self::At(value) => Some(value),
            Self::Unlimited => None,
        }
    }
}

/// The origin takes part in the order, so that teammates whose deadlines fall at the same time all get the same one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Deadline {
    time: Limit<Moment>,
    of: DeadlineOf,
}

/// One student's deadline or limit, with and without their favour. The two are equal if there is no favour.
struct Allowed<T> {
    given: T,
    unfavoured: T,
}

impl<T: Copy> Allowed<T> {
    fn without_favour(given: T) -> Self {
        Self {
            given,
            unfavoured: given,
        }
    }
}

/// The deadline or the limit that holds for a team, and each one that would hold if some favours were taken back.
struct Choices<T> {
    kindest: T,
    /// The kindest of these comes first.
    unfavoured: Vec<T>,
}

impl<T: Copy + Ord> Choices<T> {
    /// For example, if the class may try twice, Ann four times and Bob three times, then their team may try four
    /// times. Without Ann's favour it could try three times, and without either favour twice.
    fn for_team(own: Allowed<T>, team: impl Iterator<Item = Allowed<T>>) -> Self {
        let mut without_any_favour = own.unfavoured;
        let mut values = BTreeSet::from([own.given]);
        for member in team {
            without_any_favour = without_any_favour.max(member.unfavoured);
            values.insert(member.given);
        }
        values.insert(without_any_favour);
        let mut possible = values
            .into_iter()
            .rev()
            .take_while(|value| *value >= without_any_favour);
        Self {
            kindest: possible.next().unwrap_or(without_any_favour),
            unfavoured: possible.collect(),
        }
    }

    /// The kindest comes first.
    fn all(&self) -> impl Iterator<Item = T> {
        std::iter::once(self.kindest).chain(self.unfavoured.iter().copied())
    }
}
