//! A score explained in words: the rules that held, which attempt counted, and why.

use super::Tally;
use crate::config::Adjustment;
use crate::model::message::Term;
use crate::model::{Message, Points, local_time};
use crate::scoring::{LateWork, Policy};
use crate::text::count;

/// The rules for one student on one problem.
pub struct Terms {
    pub policy: Policy,
    pub adjustment: Option<Adjustment>,
    /// What the cases earned, which an adjustment may have replaced.
    pub earned: Points,
}

impl Terms {
    pub(super) fn sentences(&self) -> Vec<Message> {
        let own = self.adjustment.as_ref();
        let deadline = self
            .policy
            .deadline
            .map(|at| Term::Deadline { at, is_extension: own.is_some_and(|own| own.deadline.is_some()) });
        let late_work = self.policy.deadline.map(|_| match self.policy.late_work {
            LateWork::EarnsNothing => Term::LateEarnsNothing,
            LateWork::Penalty(lost) => Term::LateLoses { percent: Points::rounded(lost * 100.0) },
            LateWork::Waived => Term::LateWaived,
        });
        let is_personal = own.is_some_and(|own| own.max_attempts.is_some());
        let limit = self.policy.max_attempts.map(|attempts| Term::AttemptLimit { attempts, is_personal });
        let replaced = own
            .and_then(|own| own.points)
            .map(|points| Term::ScoreReplaced { points: Points::rounded(points), earned: self.earned });
        [deadline, late_work, limit, replaced].into_iter().flatten().map(Message::from).collect()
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
