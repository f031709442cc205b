//! A score explained in words: the rules that held, which attempt counted, and why.

use crate::grading::{DeadlineOf, LateWork, ProblemRecord, Tally, Terms};
use crate::model::message::Term;
use crate::model::{Message, Points};
use crate::text::count;

pub(super) fn sentences(record: &ProblemRecord) -> Vec<Message> {
    let Terms { policy, has_own_limit, points, is_shared, .. } = record.terms;
    let deadline = policy
        .deadline
        .map(|at| Term::Deadline { at, is_extension: policy.deadline_of == DeadlineOf::Student });
    let late_work = policy.deadline.map(|_| match policy.late_work {
        LateWork::EarnsNothing => Term::LateEarnsNothing,
        LateWork::Penalty(lost) => Term::LateLoses { percent: Points::rounded(lost * 100.0) },
        LateWork::Waived => Term::LateWaived,
    });
    let limit =
        policy.max_attempts.map(|attempts| Term::AttemptLimit { attempts, is_personal: has_own_limit });
    let replaced = points.map(|points| Term::ScoreReplaced { points, earned: record.earned });
    let free = (limit.is_some() && policy.free_compile_errors).then_some(Term::FreeCompileErrors);
    let comment = record.terms.comment.as_deref().map(|comment| Term::Comment(comment.into()));
    [
        is_shared.then_some(Term::SharedWithTeam),
        record.is_all_or_nothing.then_some(Term::AllOrNothing),
        deadline,
        late_work,
        limit,
        free,
        replaced,
        comment,
    ]
    .into_iter()
    .flatten()
    .map(Message::from)
    .collect()
}

impl Tally {
    /// Nothing for a single attempt with no deadline, where there is nothing to explain.
    pub fn explanation(&self) -> Option<String> {
        let counted =
            self.counted.filter(|counted| self.stored > 1 || counted.is_late || counted.arrived.is_some())?;
        let mut words = format!("attempt {} of {} counts", counted.number, self.stored);
        let when = counted.arrived.map(|time| format!(", {time}")).unwrap_or_default();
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
