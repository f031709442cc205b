//! Works out one student's terms from a problem's settings: the deadline, the limit on attempts and
//! any adjustment.
//!
//! A favour is an extension or a higher limit on attempts. A favour must never lower a score, so
//! the terms also list the policies that would hold without it, and the grader keeps the best
//! result.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ProblemSettings;
use crate::grading::{DeadlineOf, LateWork, Policy, Terms};
use crate::model::{Clock, Moment, Points};
use crate::names::label_key;

/// One `[students.NAME]` table, which gives a student an extension, a score set on appeal, a
/// comment or the like.
#[derive(Clone, Debug)]
pub struct Adjustment {
    /// The student's name as the teacher typed it.
    pub student: String,
    pub line: usize,
    pub deadline: Option<Moment>,
    pub max_attempts: Option<u32>,
    pub waive_late: bool,
    /// Replaces the student's score.
    pub points: Option<f64>,
    pub comment: Option<Arc<str>>,
}

/// One `[sections.NAME]` table, which gives a section of the class its own deadline.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub line: usize,
    pub deadline: Moment,
}

/// The `[students.NAME]` and `[sections.NAME]` tables that apply to one student.
#[derive(Clone, Copy, Default)]
pub struct StudentTables<'a> {
    pub table: Option<&'a Adjustment>,
    pub section: Option<&'a Section>,
}

impl ProblemSettings {
    /// Returns every setting that affects any student's terms. The ledger hashes the `Debug` output
    /// to detect a change of terms, so line numbers and comments are left out.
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

    /// Works out the terms of the student `own`, whose team is `team`.
    ///
    /// A team shares its attempts, so it gets the most generous deadline and limit of any member. A
    /// `points` adjustment and a comment apply only to the student they name.
    pub fn terms(&self, own: StudentTables, team: &[StudentTables], clock: Clock) -> Terms {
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
            // The first combination is `policy` itself.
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

    /// Returns one student's deadline. A personal deadline is a favour only if it is later than the
    /// deadline that the student would otherwise have.
    fn deadline_for(&self, party: &StudentTables) -> Allowed<Deadline> {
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

    /// Returns one student's limit on attempts. A personal limit is a favour only if it is higher
    /// than the class's.
    fn limit_for(&self, party: &StudentTables) -> Allowed<Limit<u32>> {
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

/// A deadline, and where it comes from. The origin breaks ties in the ordering, so that teammates
/// whose deadlines fall at the same time all get the same `Deadline`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Deadline {
    time: Limit<Moment>,
    of: DeadlineOf,
}

/// One student's deadline or limit, with and without their favour. The two are equal if there is no
/// favour.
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

/// The deadline or limit that holds for a team, and the values that would hold if some favours were
/// taken back.
struct Choices<T> {
    kindest: T,
    /// Sorted with the kindest first.
    unfavoured: Vec<T>,
}

impl<T: Copy + Ord> Choices<T> {
    /// Combines the values of a student and their team.
    ///
    /// For example, if the class may try twice, Ann four times and Bob three times, then their team
    /// may try four times. Without Ann's favour it could try three times, and without either favour
    /// twice.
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

    /// Lists every value, the kindest first.
    fn all(&self) -> impl Iterator<Item = T> {
        std::iter::once(self.kindest).chain(self.unfavoured.iter().copied())
    }
}
