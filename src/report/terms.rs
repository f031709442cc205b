//! Explains a score in words: which rules applied, and which attempt counted.

use crate::grading::{DeadlineOf, LateWork, ProblemRecord, Score, Tally, Terms};
use crate::locale::{Locale, Phrase};
use crate::model::message::Term;
use crate::model::{Message, Points};
use crate::text;

/// Returns a sentence for each rule that affects the student's score on a problem.
pub(super) fn sentences(record: &ProblemRecord) -> Vec<Message> {
    let Terms {
        policy,
        has_own_limit,
        points,
        is_shared,
        ..
    } = record.terms;
    let deadline = policy.deadline.map(|at| Term::Deadline {
        at,
        is_extension: policy.deadline_of == DeadlineOf::Extension,
    });
    let late_work = policy.deadline.map(|_| match policy.late_work {
        LateWork::EarnsNothing => Term::LateEarnsNothing,
        LateWork::Penalty(lost) => Term::LateLoses {
            percent: Points::rounded(lost * 100.0),
        },
        LateWork::Waived => Term::LateWaived,
    });
    let limit = policy.max_attempts.map(|attempts| Term::AttemptLimit {
        attempts,
        is_personal: has_own_limit,
    });
    let replaced = points.map(|points| Term::ScoreReplaced {
        points,
        earned: record.earned,
    });
    let free = (limit.is_some() && policy.free_compile_errors).then_some(Term::FreeCompileErrors);
    let comment = record
        .terms
        .comment
        .as_deref()
        .map(|comment| Term::Comment(comment.into()));
    let scored_by = record.scored_without_favour.unwrap_or(policy);
    let earlier_deadline = scored_by
        .deadline
        .filter(|_| scored_by.deadline != policy.deadline);
    let lower_limit = scored_by
        .max_attempts
        .filter(|_| scored_by.max_attempts != policy.max_attempts);
    [
        is_shared.then_some(Term::SharedWithTeam),
        record.is_all_or_nothing.then_some(Term::AllOrNothing),
        deadline,
        late_work,
        limit,
        free,
        earlier_deadline.map(|time| Term::ScoredByEarlierDeadline { time }),
        lower_limit.map(|attempts| Term::ScoredByLowerLimit { attempts }),
        replaced,
        comment,
    ]
    .into_iter()
    .flatten()
    .chain(record.ledger_notes.iter().cloned())
    .map(Message::from)
    .collect()
}

impl Score {
    pub fn say_points(&self, locale: Locale) -> Phrase {
        locale
            .say("points")
            .with("points", self.points)
            .with("worth", self.worth)
    }

    pub fn say_right(&self, locale: Locale) -> Phrase {
        locale
            .say("right")
            .with("passed", self.passed)
            .with("total", self.total)
    }
}

impl Tally {
    /// Says which attempt counts, as in "attempt 2 of 3 counts (late)". Returns `None` if no
    /// attempt counts, or if there is a single attempt with no deadline and so nothing to explain.
    pub fn explanation(&self, locale: Locale) -> Option<String> {
        let say = |id| locale.say(id);
        let counted = self
            .counted
            .filter(|counted| self.stored > 1 || counted.is_late || counted.arrived.is_some())?;
        let which = match (counted.is_late, counted.arrived) {
            (true, Some(time)) => say("note-counted-late-at").with("time", time),
            (true, None) => say("note-counted-late"),
            (false, Some(time)) => say("note-counted-on-time").with("time", time),
            (false, None) if counted.number == self.stored => say("note-counted-last"),
            (false, None) => say("note-counted"),
        };
        let parts = [
            Some(
                which
                    .with("number", counted.number)
                    .with("stored", self.stored),
            ),
            (self.late_since > 0).then(|| say("note-late-since").with("count", self.late_since)),
            (self.over_limit > 0).then(|| say("note-over-limit").with("count", self.over_limit)),
        ];
        Some(text::joined(parts.into_iter().flatten(), "; "))
    }
}
