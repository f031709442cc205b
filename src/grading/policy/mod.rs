//! Decides which of a slot's attempts counts, and how much a late one loses.
//!
//! The decision depends only on the attempts and on today's settings. Lateness is never stored, so
//! a changed deadline or limit applies to earlier attempts as well.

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
    /// Whether an attempt that does not compile is left out of the count for `max_attempts`.
    pub free_compile_errors: bool,
}

/// Where a deadline comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeadlineOf {
    #[default]
    Class,
    Section,
    /// The student's own deadline, which is no later than their section's or the class's.
    Student,
    /// The student's own deadline, which gives them more time.
    Extension,
}

/// What happens to an attempt that arrives after the deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum LateWork {
    #[default]
    EarnsNothing,
    /// The attempt loses this fraction of its points.
    Penalty(f64),
    /// The attempt loses nothing.
    Waived,
}

/// The parts of an attempt that the policy looks at.
#[derive(Clone, Copy, Debug)]
pub struct AttemptSummary {
    pub arrival: Arrival,
    pub cost: Cost,
    /// The input that the case had when the attempt arrived. The count of attempts starts again
    /// when the input changes.
    pub revision: Option<RevisionId>,
}

/// Whether an attempt counts towards `max_attempts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Free,
    OneAttempt,
}

/// Where an attempt stands with respect to the deadline and the limit on attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standing {
    OnTime,
    Late,
    /// The attempt is beyond `max_attempts`. It is stored, but never judged.
    OverLimit,
}

impl Policy {
    pub fn is_late(&self, arrival: &Arrival) -> bool {
        self.deadline.is_some_and(|deadline| match arrival.origin {
            Origin::Dropped | Origin::Uploaded => arrival.time(self.clock) > deadline.at,
            Origin::Imported => false,
            // The LMS marked the file late by the class's deadline. Under any other deadline, the
            // file is known to be on time only if it was imported before that deadline.
            Origin::ImportedLate => {
                self.deadline_of == DeadlineOf::Class || arrival.ctime > deadline.at
            }
        })
    }

    /// The standing of each attempt, oldest first.
    pub fn standings(&self, attempts: impl IntoIterator<Item = AttemptSummary>) -> Vec<Standing> {
        let mut used = 0;
        let mut revision = None;
        let standings = attempts.into_iter().map(|attempt| {
            if attempt.revision != revision {
                used = 0;
                revision = attempt.revision;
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

    /// How many more attempts would be judged, now that the case's input is `revision`. `None` if
    /// there is no limit.
    pub fn attempts_left(
        &self,
        attempts: impl DoubleEndedIterator<Item = AttemptSummary>,
        revision: Option<RevisionId>,
    ) -> Option<u32> {
        let most = self.max_attempts?;
        let used = attempts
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

    /// The position of the attempt that counts.
    ///
    /// Normally this is the last attempt that is on time, or else the last late one. If late work
    /// can earn points, the last on-time attempt competes with every late one, and whichever earns
    /// the most counts. `worth` gives what an attempt would earn on time. It is called only for
    /// that contest, since calling it may mean running a program.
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
            // Rounded so that floating-point error cannot break a tie, as between 10 right cases at
            // 70% credit and 7 right cases on time.
            let earned = (worth(at) * self.credit(standings[at]) * 1e6).round();
            // In a tie the newer attempt wins, since the student wants to see their latest work.
            // But a late attempt does not displace an on-time one, unless lateness is waived.
            let wins_ties = |over: usize| {
                at > over && (Some(over) != on_time || self.late_work == LateWork::Waived)
            };
            if best.is_none_or(|(held, most)| earned > most || earned == most && wins_ties(held)) {
                best = Some((at, earned));
            }
        }
        best.map(|(at, _)| at)
    }

    /// Whether a case's current input appeared too late for the student to answer it on time.
    /// `history` is oldest first, and ends with the current input.
    pub fn came_too_late(&self, history: &[Revision]) -> bool {
        let (Some(deadline), Some(current)) = (self.deadline, history.last()) else {
            return false;
        };
        // Find the input that students had at the deadline. An input that was added before there
        // were any attempts counts too, as when a teacher sets up a problem after its deadline.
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
    /// When the judge first saw this input.
    pub since: Timestamp,
    /// Whether the problem already had attempts at that time.
    pub followed_attempts: bool,
}

#[cfg(test)]
mod tests;
