//! Fills the outbox from the ledger.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::Outbox;
use super::due::due;
use super::outbox::SCORE_SPACING;
use crate::config::SendGrades;
use crate::grading::Score;
use crate::intake::Enrolled;
use crate::judge::ReviewedScore;
use crate::model::platform::{
    Activity, Column, DatedGrade, Delivery, Grade, OutboxEntry, PastSends,
};
use crate::model::{Points, ProblemId, StudentId, UserId};
use crate::problems::{Access, ProblemFolder};
use crate::report::{AttemptView, Audience};
use crate::store::UnreadableRow;

/// The grades that could not be put into the outbox yet.
#[derive(Default)]
pub struct Unfilled {
    /// The next deadline at which someone will get a zero for having handed nothing in.
    pub next_deadline: Option<Timestamp>,
    /// By the name of each column, the students for whom a problem is not graded, or has a judge
    /// error.
    pub ungraded: BTreeMap<String, Vec<StudentId>>,
}

/// The writes that bring the outbox up to date.
#[derive(Default)]
struct Edits {
    put: Vec<OutboxEntry>,
    removed: Vec<OutboxEntry>,
    unfilled: Unfilled,
}

impl Outbox<'_> {
    /// Brings these users' entries up to date with the ledger.
    pub fn fill<'u>(&self, users: impl IntoIterator<Item = &'u UserId>) -> Result<Unfilled> {
        let mut edits = Edits::default();
        for user in users {
            let Some(enrolled) = self.student_of(user) else {
                continue;
            };
            match self.compare(user, enrolled, &mut edits) {
                // The grading pass reports a damaged row, which must not stop other students' scores.
                Err(fault) if fault.is::<UnreadableRow>() => {}
                outcome => outcome?,
            }
        }
        if !edits.put.is_empty() || !edits.removed.is_empty() {
            self.course.store.write(|to| {
                edits
                    .put
                    .iter()
                    .try_for_each(|entry| to.put_outbox_entry(entry))?;
                edits
                    .removed
                    .iter()
                    .try_for_each(|entry| to.remove_outbox_entry(entry))
            })?;
        }
        Ok(edits.unfilled)
    }

    /// Compares one student's entries with the ledger, and adds the differences to `edits`.
    fn compare(&self, user: &UserId, enrolled: &Enrolled, edits: &mut Edits) -> Result<()> {
        let now = Timestamp::now();
        let scores = self.course.reviewed_scores(enrolled)?;
        let entries = self.course.store.outbox_of_user(self.stored.id, user)?;
        // Reading the attempts is the costly step, so it is done only if some grade has changed.
        let mut attempts = None;
        for (column, activity) in &self.columns {
            let Some(activity) = activity else {
                continue;
            };
            let Some(due) = due(&self.scores_in(activity, enrolled, &scores)?, now) else {
                let students = edits.unfilled.ungraded.entry(column.written_name.clone());
                students.or_default().push(enrolled.student.id.clone());
                continue;
            };
            let next_deadline = &mut edits.unfilled.next_deadline;
            *next_deadline = next_deadline.iter().copied().chain(due.zero_at).min();
            let old = entries.iter().find(|entry| entry.column == column.id);
            let was_never_sent = old.is_none_or(|old| old.past.last_time.is_none());
            if was_never_sent && (due.grade == Grade::Blank || due.is_under_review) {
                edits.removed.extend(old.cloned());
                continue;
            }
            if old.is_some_and(|old| old.wanted.grade == due.grade) {
                continue;
            }
            let attempts = match &mut attempts {
                Some(attempts) => attempts,
                None => attempts.insert(
                    self.course
                        .history_of(enrolled, Audience::Teacher, |_, _| false)?
                        .attempts,
                ),
            };
            let handed_in = self.time_of_work(activity, attempts);
            if due.is_for_no_work && handed_in.is_some() && !due.is_under_review {
                // The student's first work is still being judged, as happens in a deadline's rush.
                continue;
            }
            let wanted = DatedGrade {
                grade: due.grade,
                handed_in,
            };
            let past = old.map(|old| old.past.clone()).unwrap_or_default();
            edits.put.push(self.new_entry(column, user, wanted, past));
        }
        Ok(())
    }

    /// The student's score on each of the activity's problems. The list is empty if one of them has
    /// yet to be graded, since a sum without it would be too low.
    fn scores_in(
        &self,
        activity: &Activity,
        enrolled: &Enrolled,
        scores: &BTreeMap<ProblemId, ReviewedScore>,
    ) -> Result<Vec<ReviewedScore>> {
        let mut found = Vec::new();
        for problem in self.course.problems_of(activity) {
            found.push(match scores.get(&problem.id) {
                Some(score) => *score,
                None => {
                    let terms =
                        self.course
                            .terms(problem, enrolled, &self.course.allowances(enrolled)?);
                    if problem.access(&terms) != Access::Closed || self.has_broken_settings(problem)
                    {
                        return Ok(Vec::new());
                    }
                    let worth = Points::rounded(problem.problem.points);
                    ReviewedScore {
                        score: Score {
                            worth,
                            ..Score::default()
                        },
                        ..ReviewedScore::default()
                    }
                }
            });
        }
        // A problem whose folder or cases are gone keeps its score in its set, for as long as the
        // ledger keeps that score.
        let is_kept_in_set = |id: &ProblemId| {
            let is_in_set = self
                .course
                .set_of(id)
                .is_some_and(|set| Activity::Set(set) == *activity);
            is_in_set && self.course.problems_of(activity).all(|it| it.id != *id)
        };
        let kept = scores.iter().filter(|(id, _)| is_kept_in_set(id));
        found.extend(kept.map(|(_, score)| *score));
        Ok(found)
    }

    /// If so, it is not known what the problem is worth.
    fn has_broken_settings(&self, problem: &ProblemFolder) -> bool {
        let mut notices = self.course.catalog.notices.iter();
        notices.any(|it| it.is_error() && it.path == problem.settings_path)
    }

    /// When the last attempt that counts was handed in, or else the last attempt of all.
    fn time_of_work(&self, activity: &Activity, attempts: &[AttemptView]) -> Option<Timestamp> {
        let problems: Vec<_> = self.course.problems_of(activity).map(|it| &it.id).collect();
        let own = attempts
            .iter()
            .filter(|it| !it.is_for_former_team && problems.contains(&&it.attempt.slot.problem));
        own.map(|it| (it.is_counted, it.arrived))
            .max()
            .map(|(_, arrived)| arrived)
    }

    fn new_entry(
        &self,
        column: &Column,
        user: &UserId,
        wanted: DatedGrade,
        past: PastSends,
    ) -> OutboxEntry {
        let now = Timestamp::now();
        let is_manual = self
            .course
            .config
            .platform()
            .is_some_and(|it| it.send_grades == SendGrades::Manual);
        OutboxEntry {
            column: column.id,
            user: user.clone(),
            wanted,
            delivery: if is_manual {
                Delivery::AwaitsSync
            } else {
                Delivery::Waiting
            },
            next_try: past
                .last_time
                .map_or(now, |last| (last.min(now) + SCORE_SPACING).max(now)),
            failures: 0,
            reason: None,
            past,
        }
    }
}
