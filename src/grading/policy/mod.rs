//! Decides which of a slot's attempts counts, and how much a late one loses.
//!
//! The decision depends only on the attempts and on today's settings. Lateness is never stored, so
//! a changed deadline or limit applies to earlier attempts as well.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::model::{Arrival, Clock, Digest, Moment, Origin, Period, RevisionId};

/// When attempts are due, and how many are allowed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub deadline: Option<Moment>,
    pub deadline_of: DeadlineOf,
    pub late_work: LateWork,
    /// Work that is at most this late is on time.
    pub grace: Period,
    /// Work that comes more than this long after `deadline` earns nothing, whatever slip days are
    /// spent.
    pub cutoff: Option<Period>,
    /// How many slip days are spent. Each moves the deadline by a day.
    pub slip_days: u32,
    pub counts: Counts,
    pub max_attempts: Option<u32>,
    pub clock: Clock,
    /// The zone on whose clock days end. Without one, a day is 24 hours.
    pub zone: Option<TimeZone>,
    /// Whether an attempt that does not compile is left out of the count for `max_attempts`.
    pub free_compile_errors: bool,
}

/// Which attempt counts, among those within the deadline and the limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Counts {
    #[default]
    Last,
    Best,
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
    /// The attempt loses this fraction of its points for each day that it is late, or part of a day.
    PerDay(f64),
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
    /// Whether an attempt is late even with the slip days that are spent.
    pub fn is_late(&self, arrival: &Arrival) -> bool {
        let Some(due) = self.days_after_deadline(self.slip_days) else {
            return false;
        };
        let last_moment = self.grace.after(due, self.zone.as_ref()).at;
        let is_past = |time| time > last_moment || self.is_past_cutoff(time);
        match arrival.origin {
            Origin::Dropped | Origin::Uploaded => is_past(arrival.time(self.clock)),
            Origin::Imported => false,
            // The LMS marked the file late by the class's deadline, and did not say by how much. It
            // is taken to be one day late. Under any other deadline, the file is also on time if it
            // was imported before that deadline.
            Origin::ImportedLate => {
                self.slip_days == 0
                    && (self.deadline_of == DeadlineOf::Class || is_past(arrival.ctime))
            }
        }
    }

    /// How many days after the deadline an attempt came, counting each day that has begun. Slip
    /// days and grace are not taken off.
    pub fn days_after(&self, arrival: &Arrival) -> u32 {
        let (Some(deadline), true) = (self.deadline, arrival.origin.is_timed()) else {
            return 1;
        };
        let time = arrival.time(self.clock);
        // A change of the clocks can shift a day's end, so start a day short and count up.
        let whole_days = time.duration_since(deadline.at).as_hours() / 24;
        let has_ended_before = |days| {
            self.days_after_deadline(days)
                .is_some_and(|it| it.at < time)
        };
        let mut days = (whole_days - 1).max(0) as u32;
        while has_ended_before(days) {
            days += 1;
        }
        days
    }

    /// The deadline, moved by this many days.
    pub fn days_after_deadline(&self, days: u32) -> Option<Moment> {
        let deadline = self.deadline?;
        Some(match days {
            0 => deadline,
            _ => Period::days(days).after(deadline, self.zone.as_ref()),
        })
    }

    /// The moment after which work earns nothing. Extra time can make the grace longer than the
    /// cutoff, and the grace then wins.
    pub fn cutoff_time(&self) -> Option<Moment> {
        let period = self.cutoff?.max(self.grace);
        Some(period.after(self.deadline?, self.zone.as_ref()))
    }

    fn is_past_cutoff(&self, time: Timestamp) -> bool {
        self.cutoff_time().is_some_and(|cutoff| time > cutoff.at)
    }

    /// A time with the offset that the student reads the deadline in.
    pub fn shown(&self, time: Timestamp) -> Moment {
        let moment = self.deadline.map(|deadline| deadline.in_same_zone(time));
        moment
            .unwrap_or_else(|| Moment::in_system_zone(time))
            .shown_in(self.zone.as_ref())
    }

    pub fn with_slip_days(&self, slip_days: u32) -> Self {
        Self {
            slip_days,
            ..self.clone()
        }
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
    pub fn credit(&self, standing: Standing, arrival: &Arrival) -> f64 {
        let is_cut_off =
            || arrival.origin.is_timed() && self.is_past_cutoff(arrival.time(self.clock));
        match (standing, self.late_work) {
            (Standing::OnTime, _) | (Standing::Late, LateWork::Waived) => 1.0,
            (Standing::Late, LateWork::EarnsNothing) | (Standing::OverLimit, _) => 0.0,
            (Standing::Late, _) if is_cut_off() => 0.0,
            (Standing::Late, LateWork::Penalty(lost)) => 1.0 - lost,
            (Standing::Late, LateWork::PerDay(lost)) => {
                let days = self.days_after(arrival).saturating_sub(self.slip_days);
                (1.0 - lost * f64::from(days)).max(0.0)
            }
        }
    }

    /// The fraction of its points that an attempt within the limit on attempts keeps.
    pub fn credit_at(&self, arrival: &Arrival) -> f64 {
        match self.is_late(arrival) {
            true => self.credit(Standing::Late, arrival),
            false => 1.0,
        }
    }

    /// The position of the attempt that counts.
    ///
    /// The last attempt that is on time competes with every late one that can earn points, and
    /// whichever earns the most counts. With [`Counts::Best`], the earlier attempts compete too. If
    /// none can earn anything, the last late attempt counts.
    ///
    /// `credit` gives [`Self::credit`] for an attempt, and `worth` what it would earn on time. `worth`
    /// is called only if there is a contest, since calling it may mean running a program.
    pub fn counted(
        &self,
        standings: &[Standing],
        credit: impl Fn(usize) -> f64,
        mut worth: impl FnMut(usize) -> f64,
    ) -> Option<usize> {
        let newest_first = |wanted| {
            (0..standings.len())
                .rev()
                .filter(move |at| standings[*at] == wanted)
        };
        let on_time = newest_first(Standing::OnTime).take(match self.counts {
            Counts::Last => 1,
            Counts::Best => usize::MAX,
        });
        // In a tie the newer attempt wins, since the student wants to see their latest work. But a
        // late attempt does not displace an on-time one, unless lateness is waived.
        let late = newest_first(Standing::Late).filter(|at| credit(*at) > 0.0);
        let mut rivals: Vec<_> = on_time.chain(late).collect();
        if self.late_work == LateWork::Waived {
            rivals.sort_by_key(|at| std::cmp::Reverse(*at));
        }
        match rivals[..] {
            [] => newest_first(Standing::Late).next(),
            [only] => Some(only),
            // Rounded so that floating-point error cannot break a tie, as between 10 right cases at
            // 70% credit and 7 right cases on time.
            _ => rivals
                .into_iter()
                .min_by_key(|at| -(worth(*at) * credit(*at) * 1e6).round() as i64),
        }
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
