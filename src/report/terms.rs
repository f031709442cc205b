//! A score explained in words: the rules that held, which attempt counted, and why.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Points, Tally};
use crate::config::Adjustment;
use crate::scoring::{LateWork, Policy, rounded};
use crate::text::count;

/// The rules for one student on one problem.
pub struct Terms {
    pub policy: Policy,
    pub adjustment: Option<Adjustment>,
    /// What the cases earned, which an adjustment may have replaced.
    pub earned: Points,
}

impl Terms {
    pub(super) fn sentences(&self) -> Vec<String> {
        let own = self.adjustment.as_ref();
        let set_by_teacher = |is_own: bool| if is_own { ", as the teacher set for this student" } else { "" };
        let deadline = self.policy.deadline.map(|deadline| {
            let late_work = match self.policy.late_work {
                LateWork::EarnsNothing => "Late work earns nothing.".to_owned(),
                LateWork::Penalty(lost) => format!("Late work loses {}%.", rounded(lost * 100.0)),
                LateWork::Waived => "The teacher has waived the late penalty.".to_owned(),
            };
            let extension =
                if own.is_some_and(|own| own.deadline.is_some()) { " (an extension)" } else { "" };
            format!("The deadline is {}{extension}. {late_work}", local_time(deadline))
        });
        let limit = self.policy.max_attempts.map(|most| {
            let whose = set_by_teacher(own.is_some_and(|own| own.max_attempts.is_some()));
            format!("The limit is {}{whose}.", count(most as usize, "attempt"))
        });
        let replaced = own.and_then(|own| own.points).map(|points| {
            format!("The teacher has adjusted the score to {points}; the cases earned {}.", self.earned)
        });
        [deadline, limit, replaced].into_iter().flatten().collect()
    }
}

impl Tally {
    /// Nothing for a single attempt with no deadline, where there is nothing to explain.
    pub fn explanation(&self) -> Option<String> {
        let counted =
            self.counted.filter(|counted| self.stored > 1 || counted.is_late || counted.arrived.is_some())?;
        let mut words = format!("attempt {} of {} counts", counted.number, self.stored);
        let when = counted.arrived.map(|time| format!(", {}", local_time(time))).unwrap_or_default();
        words += &match (counted.is_late, counted.arrived) {
            (true, _) => format!(" (late{when})"),
            (false, Some(_)) => format!(" (on time{when})"),
            (false, None) if counted.number == self.stored => " (the last)".to_owned(),
            (false, None) => String::new(),
        };
        if self.late_since > 0 {
            words +=
                &format!("; {} after it earned no more", count(self.late_since as usize, "late attempt"));
        }
        if self.over_limit > 0 {
            words += &format!("; {} over the limit, not judged", count(self.over_limit as usize, "attempt"));
        }
        Some(words)
    }
}

/// In this machine's time zone, with the offset.
pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S %:z").to_string()
}
