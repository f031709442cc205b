//! Works out one student's terms on a problem, from its settings, their section, their grants and
//! their start. This reads no file and no clock, and both the pages and the grader use its result.
//!
//! A favour is more time or more attempts, whether from a grant or a `[students.NAME]` table. A
//! favour must never lower a score, so the terms also list the policies that would hold without it,
//! and the grader keeps the best result.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::ProblemSettings;
use super::layers::{Section, value};
use crate::grading::{DeadlineOf, LateWork, Policy, Terms, Timer};
use crate::model::{Clock, Effects, Grant, Moment, Period, Points, Scope};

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

/// What applies to one student on one problem.
#[derive(Clone, Default)]
pub struct Party<'a> {
    pub table: Option<&'a Adjustment>,
    pub section: Option<&'a Section>,
    /// The grants that cover the problem and have not been revoked, oldest first.
    pub grants: Vec<&'a Grant>,
}

/// Everything besides a problem's settings that a student's terms depend on.
#[derive(Clone, Default)]
pub struct Circumstances<'a> {
    pub own: Party<'a>,
    /// Every member of the student's team. It is empty if the student works alone.
    pub team: Vec<Party<'a>>,
    /// When the student, or their team, started a timed problem.
    pub started: Option<Timestamp>,
    pub clock: Clock,
    pub zone: Option<&'a TimeZone>,
}

impl<'a> Circumstances<'a> {
    pub fn everyone(&self) -> impl Iterator<Item = &Party<'a>> {
        self.team.iter().chain([&self.own])
    }

    /// The circumstances as they would be with only the grants that are wanted.
    pub fn with_grants(&self, is_wanted: impl Fn(&Grant) -> bool) -> Self {
        let mut fewer = self.clone();
        for party in fewer.team.iter_mut().chain([&mut fewer.own]) {
            party.grants.retain(|grant| is_wanted(grant));
        }
        fewer
    }
}

impl Party<'_> {
    fn effects(&self) -> impl DoubleEndedIterator<Item = &Effects> {
        self.grants.iter().map(|grant| &grant.effects)
    }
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
        // These belong to the problem rather than to its terms.
        let mut terms = self.written.clone();
        terms.points = None;
        terms.feedback = None;
        terms.accepts = None;
        (&self.set, terms, Vec::from_iter(tables))
    }

    /// Works out a student's terms. No slip day has been spent yet.
    ///
    /// A team shares its attempts, so it gets the most generous times and limit of any member.
    /// Points, a comment and an excuse apply only to the student who was given them.
    pub fn terms(&self, circumstances: &Circumstances) -> Terms {
        let Circumstances {
            own, team, zone, ..
        } = circumstances;
        let written = &self.written;
        let everyone = || circumstances.everyone();
        let tables = || everyone().filter_map(|party| party.table);
        let effects = || everyone().flat_map(Party::effects);
        let is_waived = tables().any(|it| it.waive_late) || effects().any(|it| it.waive_late);
        let deadlines =
            Choices::for_team(everyone().map(|party| self.deadlines(party, circumstances)));
        let limits = Choices::for_team(everyone().map(|party| self.limits(party)));
        let policy_with = |deadline: Deadline, limit: Limit<u32>| Policy {
            deadline: deadline.time.value().map(|time| time.shown_in(*zone)),
            deadline_of: deadline.of,
            late_work: match is_waived {
                true => LateWork::Waived,
                false => value(&written.late_work).unwrap_or_default(),
            },
            grace: deadline.grace,
            cutoff: value(&written.cutoff).filter(|_| !is_waived),
            slip_days: 0,
            counts: value(&written.counts).unwrap_or_default(),
            max_attempts: limit.value(),
            clock: circumstances.clock,
            zone: zone.cloned(),
            free_compile_errors: value(&written.free_compile_errors).unwrap_or(false),
        };
        let every_policy = deadlines
            .all()
            .flat_map(|deadline| limits.all().map(move |limit| policy_with(deadline, limit)));
        let granted_points = own.effects().rev().find_map(|it| it.points);
        let granted_comment = own.effects().rev().find_map(|it| it.comment.as_deref());
        let openings = everyone().map(|party| Some(written.opens_for(party.section)?.value));
        Terms {
            policy: policy_with(deadlines.kindest, limits.kindest),
            // The first combination is `policy` itself.
            unfavoured: every_policy.skip(1).collect(),
            set: self.set.clone(),
            opens: openings.min().flatten().map(|time| time.shown_in(*zone)),
            timer: value(&written.duration).map(|duration| Timer {
                duration: duration.times(time_factor(effects())),
                started: circumstances.started,
            }),
            max_slip_days: value(&written.max_slip_days),
            has_own_limit: tables().any(|table| table.max_attempts.is_some())
                || effects().any(|it| it.attempts.is_some()),
            is_shared: !team.is_empty(),
            points: granted_points.or(own.table.and_then(|it| it.points.map(Points::rounded))),
            are_points_granted: granted_points.is_some(),
            is_excused: own.effects().any(|it| it.excuse),
            comment: granted_comment
                .map(Arc::from)
                .or(own.table.and_then(|table| table.comment.clone())),
        }
    }

    /// One student's deadline with no favour, and then after each favour in turn. A deadline in
    /// their own table is a favour only if it is later than the one that they would otherwise have.
    fn deadlines(&self, party: &Party, circumstances: &Circumstances) -> Vec<Deadline> {
        let usual = self.written.deadline_for(party.section).map(|it| it.value);
        let usual_of = match party.section {
            Some(section) if section.deadline.is_some() => DeadlineOf::Section,
            _ => DeadlineOf::Class,
        };
        let own = party.table.and_then(|table| table.deadline);
        let is_extension = own.zip(usual).is_some_and(|(own, usual)| own.at > usual.at);
        let plain = match own {
            Some(_) if !is_extension => {
                self.deadline_after(own, DeadlineOf::Student, &[], circumstances)
            }
            _ => self.deadline_after(usual, usual_of, &[], circumstances),
        };
        let mut steps = vec![plain];
        for count in usize::from(!is_extension)..=party.grants.len() {
            let grants = &party.grants[..count];
            let step = self.deadline_after(own.or(usual), plain.of, grants, circumstances);
            let of = if step.time > plain.time {
                DeadlineOf::Extension
            } else {
                plain.of
            };
            steps.push(Deadline { of, ..step });
        }
        steps
    }

    /// The deadline that results from a written one and some grants.
    ///
    /// On a timed problem, the written deadline only ends the window in which the student may work.
    /// More time normally moves that end, and leaves the duration alone, so that an extension for the
    /// whole term does not lengthen an exam. But a grant for this very problem or set that is made
    /// after the start, as after a power cut, adds to the student's running time.
    fn deadline_after(
        &self,
        written: Option<Moment>,
        of: DeadlineOf,
        grants: &[&Grant],
        circumstances: &Circumstances,
    ) -> Deadline {
        let Circumstances { started, zone, .. } = *circumstances;
        let grace = value(&self.written.grace).unwrap_or_default();
        let extended = |time: Moment, grant: &&Grant| {
            let Effects {
                extend, deadline, ..
            } = grant.effects;
            let time = extend.map_or(time, |period| period.after(time, zone));
            deadline.filter(|later| later.at > time.at).unwrap_or(time)
        };
        let window_end = written.map(|time| grants.iter().fold(time, extended));
        let Some(duration) = value(&self.written.duration) else {
            return Deadline {
                time: window_end.into(),
                grace,
                of,
            };
        };
        let factor = time_factor(grants.iter().map(|grant| &grant.effects));
        let own_duration = duration.times(factor);
        let gained = Period::seconds(own_duration.nominal_seconds() - duration.nominal_seconds());
        let window_end = window_end.map(|time| gained.after(time, zone));
        let timer_end = started.map(|started| {
            let start = written.map_or(Moment::in_system_zone(started), |it| {
                it.in_same_zone(started)
            });
            let adds_running_time = |it: &&&Grant| it.at >= started && it.scope != Scope::WholeTerm;
            let grants = grants.iter().filter(adds_running_time);
            grants.fold(own_duration.after(start, zone), extended)
        });
        Deadline {
            time: Limit::from(window_end).min(timer_end.into()),
            grace: grace.times(factor),
            of,
        }
    }

    /// One student's limit on attempts with no favour, and then after each favour in turn. A limit
    /// in their own table is a favour only if it is higher than the class's.
    fn limits(&self, party: &Party) -> Vec<Limit<u32>> {
        let usual = value(&self.written.max_attempts);
        let mut own = party.table.and_then(|table| table.max_attempts).or(usual);
        let mut steps = vec![Limit::from(own).min(usual.into()), own.into()];
        for more in party.effects().filter_map(|it| it.attempts) {
            own = own.map(|limit| limit.saturating_add(more));
            steps.push(own.into());
        }
        steps
    }
}

/// Factors are not multiplied together, since each states all of the time that the student is due.
fn time_factor<'a>(effects: impl Iterator<Item = &'a Effects>) -> f64 {
    effects.filter_map(|it| it.time_factor).fold(1.0, f64::max)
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
    grace: Period,
    of: DeadlineOf,
}

/// The deadline or limit that holds for a team, and the values that would hold if some favours were
/// taken back.
struct Choices<T> {
    kindest: T,
    /// Sorted with the kindest first.
    unfavoured: Vec<T>,
}

impl<T: Copy + Ord> Choices<T> {
    /// Combines the members' values. Each member's list starts with their value without favours.
    ///
    /// For example, if the class may try twice, Ann four times and Bob three times, then their team
    /// may try four times. Without Ann's favour it could try three times, and without either favour
    /// twice.
    fn for_team(members: impl Iterator<Item = Vec<T>>) -> Self {
        let mut without_any_favour = None;
        let mut values = BTreeSet::new();
        for steps in members {
            without_any_favour = without_any_favour.max(steps.first().copied());
            values.extend(steps);
        }
        let mut possible = values
            .into_iter()
            .rev()
            .take_while(|value| Some(*value) >= without_any_favour);
        Self {
            kindest: possible.next().expect("a team has a member"),
            unfavoured: possible.collect(),
        }
    }

    /// Lists every value, the kindest first.
    fn all(&self) -> impl Iterator<Item = T> {
        std::iter::once(self.kindest).chain(self.unfavoured.iter().copied())
    }
}
