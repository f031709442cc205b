//! Sends the outbox's entries, and decides what each reply means for them.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::outbox::SCORE_SPACING;
use super::{Outbox, after_pause};
use crate::intake::Enrolled;
use crate::lti::{Connection, Failure, ShownGrade};
use crate::model::platform::{Activity, Column, ColumnId, Delivery, Grade, OutboxEntry};
use crate::model::{StudentId, UserId};
use crate::store::Transaction;

/// One round ends after this many entries or this much time, so that newer scores can replace those
/// that still wait.
const ENTRIES_IN_A_ROUND: u32 = 100;
const ROUND_TIME: Duration = Duration::from_secs(2);
const HOUR: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// The limit on the length of an entry's `own_fractions`.
const MAX_OWN_FRACTIONS: usize = 50;

/// A grade that the platform has just taken.
pub struct SentGrade {
    pub student: StudentId,
    pub column_name: String,
    pub grade: Grade,
}

impl std::fmt::Display for SentGrade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let column = crate::text::visible(&self.column_name);
        write!(f, "{} {column} {}", self.student, self.grade)
    }
}

/// What became of one try.
enum Reply {
    Taken,
    ChangedByHand(ShownGrade),
    ColumnIsGone,
    Failed(Failure),
}

impl Outbox<'_> {
    /// When the next entry is due, if any is to be tried. A pause for an outage is not considered.
    pub fn next_try(&self) -> Result<Option<Timestamp>> {
        let first = self.course.store.outbox_to_try(self.stored.id, 1)?.pop();
        Ok(first.map(|entry| entry.next_try))
    }

    /// Tries some of the entries that are due, and stops at the first sign of an outage. For the
    /// users in `overwritten`, a grade is sent even if a teacher has changed the cell by hand.
    pub fn deliver_round(
        &mut self,
        connection: &mut Connection,
        overwritten: &HashSet<UserId>,
    ) -> Result<Vec<SentGrade>> {
        let store = &self.course.store;
        let started = Instant::now();
        let mut sent = Vec::new();
        for mut entry in store.outbox_to_try(self.stored.id, ENTRIES_IN_A_ROUND)? {
            if entry.next_try > Timestamp::now() || started.elapsed() > ROUND_TIME {
                break;
            }
            let found = self
                .columns
                .iter()
                .find(|(column, _)| column.id == entry.column)
                .cloned();
            let (Some((column, Some(activity))), Some(enrolled)) =
                (found, self.student_of(&entry.user))
            else {
                store.write(|to| withdraw(entry, to))?;
                continue;
            };
            let reply = self.try_to_send(&mut entry, &column, connection, overwritten)?;
            self.note_outage(match &reply {
                Reply::Failed(failure) => Some(failure),
                _ => None,
            })?;
            match reply {
                Reply::Taken => {
                    self.record_success(&mut entry, enrolled, &activity)?;
                    sent.push(SentGrade {
                        student: enrolled.student.id.clone(),
                        column_name: column.written_name,
                        grade: entry.wanted.grade,
                    });
                }
                Reply::ChangedByHand(shown) => {
                    mark_changed_by_hand(&mut entry, shown);
                    store.write(|to| to.put_outbox_entry(&entry))?;
                }
                Reply::ColumnIsGone => {
                    self.forget_column(column.id)?;
                    break;
                }
                Reply::Failed(failure) => {
                    self.record_failure(entry, &failure, enrolled, &activity)?;
                    if self.stored.outage.is_some() {
                        break;
                    }
                }
            }
        }
        Ok(sent)
    }

    fn try_to_send(
        &self,
        entry: &mut OutboxEntry,
        column: &Column,
        connection: &mut Connection,
        overwritten: &HashSet<UserId>,
    ) -> Result<Reply> {
        let services = &self.stored.services;
        if !overwritten.contains(&entry.user) {
            match connection.shown_grades(services, &column.url, Some(&entry.user)) {
                Ok(shown) => {
                    let shown = shown.and_then(|mut all| all.remove(&entry.user));
                    if let Some(shown) = shown.filter(|shown| is_changed_by_hand(entry, *shown)) {
                        return Ok(Reply::ChangedByHand(shown));
                    }
                }
                // The platform refuses to show the grade. A change by hand cannot be detected then,
                // and the score is sent.
                Err(Failure::Rejected { status, .. }) if status.is_client_error() => {}
                Err(failure) => return Ok(Reply::Failed(failure)),
            }
        }
        // The send is recorded first. If its reply is lost, the grade that it leaves on the platform
        // must not later be taken for a teacher's.
        let own = &mut entry.past.own_fractions;
        own.extend(entry.wanted.grade.fraction().filter(|it| !own.contains(it)));
        if own.len() > MAX_OWN_FRACTIONS {
            own.remove(1);
        }
        entry.past.last_time = Some(Timestamp::now());
        self.course.store.write(|to| to.put_outbox_entry(entry))?;
        let outcome =
            connection.send_score(&column.url, &entry.user, entry.wanted, entry.past.taken);
        entry.past.last_time = Some(Timestamp::now());
        Ok(match outcome {
            Ok(()) => Reply::Taken,
            Err(failure) if self.is_gone(column, &failure, connection) => Reply::ColumnIsGone,
            Err(failure) => Reply::Failed(failure),
        })
    }

    /// Whether a request failed because its column has been deleted. A 404 alone could have another
    /// cause, so the platform's list of columns must lack the column too.
    pub(super) fn is_gone(
        &self,
        column: &Column,
        failure: &Failure,
        connection: &mut Connection,
    ) -> bool {
        if !matches!(failure, Failure::Rejected { status, .. } if *status == 404) {
            return false;
        }
        let listed = connection.columns(&self.stored.services).ok().flatten();
        listed.is_some_and(|listed| listed.iter().all(|it| it.url != column.url))
    }

    pub(super) fn forget_column(&mut self, id: ColumnId) -> Result<()> {
        for (column, _) in self.columns.extract_if(.., |(column, _)| column.id == id) {
            let name = crate::text::visible(&column.written_name);
            tracing::info!(
                "the platform no longer has a column for {name}, so no more scores are sent to it"
            );
        }
        self.course.store.write(|to| to.remove_column(id))
    }

    /// Marks the entry as sent, and marks its scores as exported, so that the ledger treats them as
    /// settled.
    fn record_success(
        &self,
        entry: &mut OutboxEntry,
        enrolled: &Enrolled,
        activity: &Activity,
    ) -> Result<()> {
        entry.delivery = Delivery::Sent;
        entry.failures = 0;
        entry.reason = None;
        entry.past.taken = Some(entry.wanted);
        entry.past.own_fractions = Vec::from_iter(entry.wanted.grade.fraction());
        if let Activity::Set(set) = activity {
            // A problem whose folder is gone may still count, for as long as the set lists it.
            let problems = &mut entry.past.problems_in_set;
            problems.retain(|id| self.course.set_of(id).as_ref() == Some(set));
            problems.extend(self.course.problems_of(activity).map(|it| it.id.clone()));
            problems.sort();
            problems.dedup();
        } else {
            entry.past.problems_in_set.clear();
        }
        let settled = self
            .course
            .problems_of(activity)
            .filter(|_| entry.wanted.grade != Grade::Blank);
        self.course.store.write(|to| {
            for problem in settled.flat_map(|it| self.course.catalog.aliases.names_of(&it.id)) {
                enrolled
                    .stored_names()
                    .try_for_each(|name| to.mark_one_exported(&name, problem))?;
            }
            to.put_outbox_entry(entry)
        })
    }

    fn record_failure(
        &self,
        mut entry: OutboxEntry,
        failure: &Failure,
        enrolled: &Enrolled,
        activity: &Activity,
    ) -> Result<()> {
        entry.failures += 1;
        if let Failure::Unavailable { .. } = failure {
            // The outage pauses all sending. This entry moves to the back of the queue, so that the
            // others are tried first if only this request keeps failing.
            entry.next_try = Timestamp::now() + SCORE_SPACING;
        } else {
            let reason = format!("{failure}{}", advice(failure));
            if is_temporary(failure) {
                entry.delivery = Delivery::Waiting;
                entry.next_try = after_pause(entry.failures, SCORE_SPACING, HOUR);
            } else {
                entry.delivery = Delivery::Refused;
                entry.next_try = after_pause(entry.failures, HOUR, DAY);
            }
            if entry.reason.as_ref() != Some(&reason) {
                tracing::warn!(
                    "the score of {} for {activity} was not taken, because {reason}",
                    enrolled.student.id
                );
            }
            entry.reason = Some(reason);
        }
        self.course.store.write(|to| to.put_outbox_entry(&entry))
    }
}

/// Whether the platform shows a grade that is neither ours nor the one that we are about to send.
pub(super) fn is_changed_by_hand(entry: &OutboxEntry, shown: ShownGrade) -> bool {
    let mut own = entry
        .past
        .own_fractions
        .iter()
        .copied()
        .chain(entry.wanted.grade.fraction());
    !own.any(|fraction| shown.comes_from(fraction))
}

/// The entry is looked at again later, since the teacher may take the change back.
pub(super) fn mark_changed_by_hand(entry: &mut OutboxEntry, shown: ShownGrade) {
    entry.delivery = Delivery::ChangedByHand;
    entry.failures += 1;
    entry.next_try = after_pause(entry.failures, HOUR, DAY);
    entry.reason = Some(format!("{shown} there, {} here", entry.wanted.grade));
}

/// Takes back an entry whose student or problem is no longer there. If the student or the problem
/// comes back, the next filling makes the entry again.
pub(super) fn withdraw(mut entry: OutboxEntry, to: &Transaction) -> Result<()> {
    let Some(taken) = entry.past.taken else {
        return to.remove_outbox_entry(&entry);
    };
    entry.wanted = taken;
    entry.delivery = Delivery::Sent;
    entry.reason = None;
    to.put_outbox_entry(&entry)
}

/// Whether a rejected score is likely to be taken on a later try. A timestamp that is not new
/// enough gets 409 from Moodle, and 400 from Canvas.
fn is_temporary(failure: &Failure) -> bool {
    matches!(failure, Failure::Rejected { status, quote }
        if *status == 409 || status.is_server_error() || quote.contains("timestamp"))
}

/// Moodle gives no reason for a refusal, so its usual reasons are named here.
fn advice(failure: &Failure) -> &'static str {
    let Failure::Rejected { status, .. } = failure else {
        return "";
    };
    match status.as_u16() {
        400 => {
            ". The person may not be a student there; Moodle lists a non-editing teacher as one until they open an activity"
        }
        401 | 403 => ". Check that the tool may send grades",
        404 => ". The activity may have been deleted",
        409 => ". The platform's clock may be ahead of this machine's",
        422 => ". Check that the assignment is published, and allows enough attempts",
        500 => ". In Moodle, that happens if the grade is locked",
        _ => "",
    }
}
