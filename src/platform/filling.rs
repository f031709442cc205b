//! Fills the outbox from the ledger.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::due::due;
use super::outbox::earliest_send;
use super::student_scores::StudentScores;
use super::{Outbox, guard};
use crate::config::SendGrades;
use crate::intake::Enrolled;
use crate::model::platform::{
    Activity, Column, DatedGrade, Delivery, Grade, OutboxEntry, PastSends,
};
use crate::model::{StudentId, UserId};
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
        let scores = StudentScores::load(self.course, enrolled)?;
        let entries = self.course.store.outbox_of_user(self.stored.id, user)?;
        // Reading the attempts is the costly step, so it is done only if some grade has changed.
        let mut attempts = None;
        for (column, activity) in &self.columns {
            let Some(activity) = activity else {
                continue;
            };
            let counted = scores.of_activity(activity).unwrap_or_default();
            let Some(due) = due(&Vec::from_iter(counted.values().copied()), now) else {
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
            let past = old.map(|old| old.past.clone()).unwrap_or_default();
            let doubt = guard::reason_to_keep_back(&due, &past, &counted, &scores.by_problem);
            let is_released =
                doubt.is_none() && old.is_some_and(|old| old.delivery == Delivery::KeptBack);
            if old.is_some_and(|old| old.wanted.grade == due.grade) && !is_released {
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
            let awaits_teacher = counted
                .values()
                .any(|it| it.is_under_review || it.has_held_change);
            if due.is_for_no_work && handed_in.is_some() && !awaits_teacher {
                // The student's first work is still being judged, as happens in a deadline's rush.
                continue;
            }
            let wanted = DatedGrade {
                grade: due.grade,
                handed_in,
            };
            edits
                .put
                .push(self.new_entry(column, user, wanted, past, doubt));
        }
        Ok(())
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

    /// `doubt` is the reason to keep the grade back, if there is one.
    fn new_entry(
        &self,
        column: &Column,
        user: &UserId,
        wanted: DatedGrade,
        past: PastSends,
        doubt: Option<String>,
    ) -> OutboxEntry {
        let send_grades = self.course.config.platform().map(|it| it.send_grades);
        OutboxEntry {
            column: column.id,
            user: user.clone(),
            wanted,
            delivery: match send_grades {
                _ if doubt.is_some() => Delivery::KeptBack,
                Some(SendGrades::Live) => Delivery::Waiting,
                Some(SendGrades::Manual) | None => Delivery::AwaitsSync,
            },
            next_try: earliest_send(&past),
            failures: 0,
            reason: doubt,
            past,
        }
    }
}
