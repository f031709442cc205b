//! Explains a score in words: which rules applied, and which attempt counted.

use crate::grading::{Counts, DeadlineOf, LateWork, ProblemRecord, Score, Tally, Terms};
use crate::locale::{Locale, Phrase};
use crate::model::message::{LateCost, Term};
use crate::model::{Message, Points};
use crate::text;

/// Returns a sentence for each rule that affects the student's score on a problem.
pub(super) fn sentences(record: &ProblemRecord) -> Vec<Message> {
    let terms = &record.terms;
    let general = [
        late_sum(record),
        record.score.is_excused.then_some(Term::Excused),
        terms.is_shared.then_some(Term::SharedWithTeam),
        (record.is_all_or_nothing && !terms.awaits_start()).then_some(Term::AllOrNothing),
    ];
    let by_hand = [
        terms
            .points
            .filter(|_| !terms.is_excused)
            .map(|points| Term::ScoreReplaced {
                points,
                earned: record.earned,
            }),
        terms.comment.as_deref().map(|it| Term::Comment(it.into())),
    ];
    general
        .into_iter()
        .chain(about_time(terms))
        .chain(about_slip_days(record))
        .chain(about_attempts(terms))
        .chain(about_favours(record))
        .chain(by_hand)
        .flatten()
        .chain(record.ledger_notes.iter().cloned())
        .map(Message::from)
        .collect()
}

/// The sum for late work, as in "80 earned, 2 days late, 1 slip day spent, 10% off: 72". If only
/// some files were late, the percentage is what they cost the whole problem.
fn late_sum(record: &ProblemRecord) -> Option<Term> {
    let lateness = record.lateness.filter(|_| !record.is_pending())?;
    let earned = lateness.points_if_on_time;
    let kept = record.earned.as_f64() / earned.as_f64();
    (earned > Points::default()).then(|| Term::LateSum {
        earned,
        cost: LateCost {
            days: lateness.days,
            slip_days: record.terms.policy.slip_days,
            // One decimal hides the error from rounding the points.
            percent_off: Points::rounded((1000.0 * (1.0 - kept)).round() / 10.0),
            takes_days_from: None,
        },
        points: record.earned,
    })
}

fn about_time(terms: &Terms) -> [Option<Term>; 5] {
    let policy = &terms.policy;
    let timer = terms.timer.map(|timer| match timer.started {
        None => Term::NotStarted {
            duration: timer.duration,
        },
        Some(started) => Term::Started {
            time: policy.shown(started),
            duration: timer.duration,
        },
    });
    let deadline = policy.deadline.map(|at| Term::Deadline {
        at,
        is_extension: policy.deadline_of == DeadlineOf::Extension,
    });
    let has_grace = policy.grace.nominal_seconds() > 0 && policy.late_work != LateWork::Waived;
    let grace = policy.deadline.filter(|_| has_grace).map(|_| Term::Grace {
        period: policy.grace,
    });
    let percent = |lost: f64| Points::rounded(lost * 100.0);
    let late_work = policy.deadline.map(|_| match policy.late_work {
        LateWork::EarnsNothing => Term::LateEarnsNothing,
        LateWork::Penalty(lost) => Term::LateLoses {
            percent: percent(lost),
        },
        LateWork::PerDay(lost) => Term::LateLosesPerDay {
            percent: percent(lost),
        },
        LateWork::Waived => Term::LateWaived,
    });
    let cutoff = policy.cutoff_time().map(|time| Term::Cutoff { time });
    [timer, deadline, grace, late_work, cutoff]
}

fn about_slip_days(record: &ProblemRecord) -> [Option<Term>; 2] {
    let balance = record
        .slip_balance
        .filter(|_| record.terms.policy.deadline.is_some());
    [
        balance.map(|it| Term::SlipDaysLeft {
            left: it.left,
            budget: it.budget,
        }),
        balance
            .and(record.terms.max_slip_days)
            .map(|days| Term::MostSlipDays { days }),
    ]
}

fn about_attempts(terms: &Terms) -> [Option<Term>; 3] {
    let policy = &terms.policy;
    let limit = policy.max_attempts.map(|attempts| Term::AttemptLimit {
        attempts,
        is_personal: terms.has_own_limit,
    });
    let free = (limit.is_some() && policy.free_compile_errors).then_some(Term::FreeCompileErrors);
    let best = (policy.counts == Counts::Best).then_some(Term::BestCounts);
    [limit, free, best]
}

/// Says so if the work earns more without an extension or extra attempts.
fn about_favours(record: &ProblemRecord) -> [Option<Term>; 2] {
    let own = &record.terms.policy;
    let scored_by = record.scored_without_favour.as_ref().unwrap_or(own);
    let deadline = scored_by
        .deadline
        .filter(|_| scored_by.deadline != own.deadline);
    let limit = scored_by
        .max_attempts
        .filter(|_| scored_by.max_attempts != own.max_attempts);
    [
        deadline.map(|time| Term::ScoredByEarlierDeadline { time }),
        limit.map(|attempts| Term::ScoredByLowerLimit { attempts }),
    ]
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
