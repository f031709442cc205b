//! Which attempt counts, and what it earns. Attempts and today's settings go in; nothing else bears on a
//! score, so changing a setting applies to the past as well.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::{Arrival, Clock, Digest, Moment, Origin, RevisionId};

/// When attempts are due, and how many are allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Policy {
    pub deadline: Option<Moment>,
    pub deadline_of: DeadlineOf,
    pub late_work: LateWork,
    pub max_attempts: Option<u32>,
    pub clock: Clock,
    pub free_compile_errors: bool,
}

/// Where a deadline comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeadlineOf {
    #[default]
    Class,
    Section,
    /// The student's own, which gives them no more time than their section's or the class's would.
    Student,
    /// The student's own, which gives them more time.
    Extension,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LateWork {
    #[default]
    EarnsNothing,
    /// Loses this fraction.
    Penalty(f64),
    Waived,
}

/// What scoring needs to know of an attempt.
#[derive(Clone, Copy, Debug)]
pub struct Try {
    pub arrival: Arrival,
    pub cost: Cost,
    /// The case's input when it arrived. The count of attempts starts again when this changes.
    pub revision: Option<RevisionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Free,
    OneAttempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standing {
    OnTime,
    Late,
    /// Beyond `max_attempts`: stored, and never judged.
    OverLimit,
}

impl Policy {
    pub fn is_late(&self, arrival: &Arrival) -> bool {
        self.deadline.is_some_and(|deadline| match arrival.origin {
            Origin::Dropped | Origin::Uploaded => arrival.time(self.clock) > deadline.at,
            Origin::Imported => false,
            // It was marked by the class's deadline, and was handed in before it was imported.
            Origin::ImportedLate => {
                self.deadline_of == DeadlineOf::Class || arrival.ctime > deadline.at
            }
        })
    }

    /// The standing of each attempt, oldest first.
    pub fn standings(&self, tries: impl IntoIterator<Item = Try>) -> Vec<Standing> {
        let (mut used, mut revision) = (0, None);
        let standings = tries.into_iter().map(|attempt| {
            if attempt.revision != revision {
                (used, revision) = (0, attempt.revision);
            }
            if self.max_attempts.is_some_and(|most| used >= most) {
                return Standing::OverLimit;
            }
            used += u32::from(attempt.cost == Cost::OneAttempt);
            if self.is_late(&attempt.arrival) {
                Standing::Late
            } else {
                Standing::OnTime
            }
        });
        standings.collect()
    }

    /// How many more attempts would be judged, now that the case's input is `revision`.
    pub fn attempts_left(
        &self,
        tries: impl DoubleEndedIterator<Item = Try>,
        revision: Option<RevisionId>,
    ) -> Option<u32> {
        let most = self.max_attempts?;
        let used = tries
            .rev()
            .take_while(|it| it.revision == revision)
            .filter(|it| it.cost == Cost::OneAttempt);
        Some(most.saturating_sub(used.count() as u32))
    }

    /// The fraction of its points that an attempt keeps.
    pub fn credit(&self, standing: Standing) -> f64 {
        match (standing, self.late_work) {
            (Standing::OnTime, _) | (Standing::Late, LateWork::Waived) => 1.0,
            (Standing::Late, LateWork::Penalty(lost)) => 1.0 - lost,
            (Standing::Late, LateWork::EarnsNothing) | (Standing::OverLimit, _) => 0.0,
        }
    }

    /// The position of the attempt that counts. `worth` gives what an attempt would earn on time, and is asked
    /// only where the choice depends on it, since asking may mean running a program.
    pub fn counted(
        &self,
        standings: &[Standing],
        mut worth: impl FnMut(usize) -> f64,
    ) -> Option<usize> {
        let on_time = standings
            .iter()
            .rposition(|standing| *standing == Standing::OnTime);
        let mut late = (0..standings.len())
            .filter(|at| standings[*at] == Standing::Late)
            .peekable();
        if late.peek().is_none() || self.credit(Standing::Late) == 0.0 {
            return on_time.or(late.next_back());
        }
        let mut best: Option<(usize, f64)> = None;
        for at in on_time.into_iter().chain(late) {
            // Rounded, so that 10 cases at 70% tie with 7 on time.
            let earned = (worth(at) * self.credit(standings[at]) * 1e6).round();
            // Among equals the newest is the one that the student wants to see, but on-time work is kept.
            let wins_ties = |over: usize| {
                at > over && (Some(over) != on_time || self.late_work == LateWork::Waived)
            };
            if best.is_none_or(|(held, most)| earned > most || earned == most && wins_ties(held)) {
                best = Some((at, earned));
            }
        }
        best.map(|(at, _)| at)
    }

    /// Whether a case's input is one that the student could not have answered in time. `history` is oldest
    /// first, and ends with today's input.
    pub fn came_too_late(&self, history: &[Revision]) -> bool {
        let (Some(deadline), Some(current)) = (self.deadline, history.last()) else {
            return false;
        };
        let offered = history
            .iter()
            .rfind(|revision| revision.since <= deadline.at || !revision.followed_attempts);
        offered.is_none_or(|offered| offered.input != current.input)
    }
}

/// One input that a case has had.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Revision {
    pub id: RevisionId,
    pub input: Digest,
    pub since: Timestamp,
    /// Whether the problem had attempts by then.
    pub followed_attempts: bool,
}

#[cfg(test)]
mod tests;
