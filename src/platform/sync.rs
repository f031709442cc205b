//! `lti sync`: reads the platform's lists, and sends every score that its gradebook lacks.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::delivery::{SentGrade, is_changed_by_hand, mark_changed_by_hand, withdraw};
use super::outbox::earliest_send;
use super::{Outbox, read_lists, time_until};
use crate::config::Config;
use crate::judge::{self, Course, OutboxReport};
use crate::lti::{Connection, Failure, ToolKey};
use crate::model::platform::{Delivery, Grade, OutboxCounts};
use crate::model::{Notice, UserId, local_time};
use crate::report::Class;
use crate::store::PlatformCourse;
use crate::text;

/// The command waits for a retry only if the retry is due within this time. Later retries are left
/// to the daemon.
const LONGEST_WAIT_FOR_RETRY: SignedDuration = SignedDuration::from_secs(3);
/// If the platform asks for a pause, the command waits up to this long, and at most
/// [`MAX_REQUESTED_PAUSES`] times.
const LONGEST_REQUESTED_PAUSE: SignedDuration = SignedDuration::from_secs(30);
const MAX_REQUESTED_PAUSES: u32 = 3;

/// Whose grades are sent even if they are kept back, or were changed by hand on the platform.
pub enum Overwrite {
    Everyone,
    /// These students, as the teacher typed them. There may be none.
    Only(Vec<String>),
}

impl Overwrite {
    fn users(&self, course: &Course) -> Result<HashSet<UserId>> {
        let mut users = course.enrolment.platform_users.clone();
        if let Self::Only(typed) = self {
            let students = typed
                .iter()
                .map(|name| Ok(&course.enrolment.find(name)?.student.id));
            let students: HashSet<_> = students.collect::<Result<_>>()?;
            users.retain(|_, student| students.contains(student));
        }
        Ok(users.into_keys().collect())
    }
}

pub struct SyncReport {
    /// How many of the class's students have an account in the platform's course.
    pub matched_students: usize,
    pub students: usize,
    pub columns: usize,
    pub sent: Vec<SentGrade>,
    pub counts: OutboxCounts,
    /// What went wrong, and who was left out.
    pub warnings: Vec<String>,
    /// The errors of the grading pass, which may make the scores wrong.
    pub errors: Vec<Notice>,
    /// Whether the members or the columns could not be read, or any score is refused or still waiting.
    pub is_incomplete: bool,
}

/// `grade` brings the results up to date, through the daemon if one runs.
pub fn sync(
    config: Config,
    overwrite: Overwrite,
    grade: impl FnOnce(Config) -> Result<Class>,
) -> Result<SyncReport> {
    let platform = config
        .platform()
        .context("config.toml names no platform under [lti]; start with `dropjudge lti setup`")?;
    let key = platform.course_key().context(
        "[lti] has no `course`. Open one of the tool's activities on the platform, and the page will tell you the course's id",
    )?;
    let stored = judge::open_store(&config)?.platform_course(&key)?.context(
        "no launch has come from the course yet, so its addresses are not known. Open one of the tool's activities once",
    )?;
    wait_for_requested_pause(&stored)?;
    let mut connection = Connection::new(platform.clone(), ToolKey::load(&config.paths.state)?);
    // The lists come first, because they may add students, who must then be graded too.
    let lists = read_lists(&Course::read(config.clone())?, &stored, &mut connection)?;
    let class = grade(config.clone())?;
    let course = Course::read(config)?;
    let overwritten = overwrite.users(&course)?;

    let mut outbox = Outbox::open(&course)?.context(
        "no score is sent while the roster or a set has an error; `dropjudge grade` shows it",
    )?;
    wait_for_requested_pause(&outbox.stored)?;
    let unfilled = outbox.fill(course.enrolment.platform_users.keys())?;
    outbox.release()?;
    release_kept_back(&outbox, &overwritten)?;
    let unread = match lists.failure {
        // The platform has just failed to answer, so reading its gradebook would only add another
        // wait.
        Some(Failure::Unavailable { .. }) => Vec::new(),
        _ => compare_with_gradebook(&mut outbox, &mut connection)?,
    };
    outbox.hasten(None)?;
    let sent = deliver_all(&mut outbox, &mut connection, &overwritten)?;
    if !overwritten.is_empty() && !sent.is_empty() {
        // Moodle takes a score for an overridden grade, but goes on showing the override.
        compare_with_gradebook(&mut outbox, &mut connection)?;
    }

    let report = OutboxReport::read(&course.config, &course.store)?.unwrap_or_default();
    let is_incomplete =
        lists.failure.is_some() || report.counts.waiting + report.counts.refused > 0;
    let mut warnings = report.warnings(&course);
    warnings.extend(unread);
    warnings.extend(unfilled.ungraded.iter().map(|(column, students)| {
        format!(
            "{column}: nothing new is sent for {}, because a problem is not graded for them, or has a judge error",
            text::list(students, 10)
        )
    }));
    warnings.extend(course.enrolment.member_warnings.iter().cloned());
    warnings.extend(
        class
            .review_warning
            .iter()
            .map(|it| format!("{}. A change is sent only after you accept it", it.message)),
    );
    let mut matched: Vec<_> = course.enrolment.platform_users.values().collect();
    matched.sort();
    matched.dedup();
    Ok(SyncReport {
        matched_students: matched.len(),
        students: course.enrolment.students.len(),
        columns: outbox.columns.len(),
        sent,
        counts: report.counts,
        warnings,
        errors: class
            .notices()
            .into_iter()
            .filter(|it| it.is_error())
            .cloned()
            .collect(),
        is_incomplete,
    })
}

/// Queues the kept-back grades of the users in `overwritten`, and withdraws the kept-back grades of
/// people who are no longer students.
fn release_kept_back(outbox: &Outbox, overwritten: &HashSet<UserId>) -> Result<()> {
    let store = &outbox.course.store;
    let entries = store.outbox_entries(outbox.stored.id, Delivery::KeptBack)?;
    store.write(|to| {
        for mut entry in entries {
            if outbox.student_of(&entry.user).is_none() {
                withdraw(entry, to)?;
            } else if overwritten.contains(&entry.user) {
                entry.delivery = Delivery::Waiting;
                entry.reason = None;
                to.put_outbox_entry(&entry)?;
            }
        }
        Ok(())
    })
}

/// Reads each column from the platform. A score that was sent and is missing there is queued again,
/// and one that differs is marked as changed by hand. Returns a warning for each unread column.
fn compare_with_gradebook(outbox: &mut Outbox, connection: &mut Connection) -> Result<Vec<String>> {
    let store = &outbox.course.store;
    let mut sent = store.outbox_entries(outbox.stored.id, Delivery::Sent)?;
    sent.retain(|entry| outbox.student_of(&entry.user).is_some());
    let mut unread = Vec::new();
    for (column, _) in outbox.columns.clone() {
        let shown = match connection.shown_grades(&outbox.stored.services, &column.url, None) {
            Ok(Some(shown)) => shown,
            Ok(None) => break,
            Err(failure) if outbox.is_gone(&column, &failure, connection) => {
                outbox.forget_column(column.id)?;
                continue;
            }
            Err(failure) => {
                unread.push(format!(
                    "{}: the platform's grades could not be read, because {failure}",
                    column.written_name
                ));
                if let Failure::Unavailable { .. } = failure {
                    outbox.note_requested_pause(&failure)?;
                    break;
                }
                continue;
            }
        };
        store.write(|to| {
            for mut entry in sent.extract_if(.., |entry| entry.column == column.id) {
                match shown.get(&entry.user) {
                    Some(shown) if is_changed_by_hand(&entry, *shown) => {
                        mark_changed_by_hand(&mut entry, *shown)
                    }
                    None if entry.wanted.grade != Grade::Blank => {
                        entry.delivery = Delivery::Waiting;
                        entry.next_try = earliest_send(&entry.past);
                    }
                    _ => continue,
                }
                to.put_outbox_entry(&entry)?;
            }
            Ok(())
        })?;
    }
    Ok(unread)
}

/// Sends until nothing is left that could be sent soon.
fn deliver_all(
    outbox: &mut Outbox,
    connection: &mut Connection,
    overwritten: &HashSet<UserId>,
) -> Result<Vec<SentGrade>> {
    let mut sent = Vec::new();
    let mut pauses = 0;
    while let Some(next) = outbox
        .next_try()?
        .filter(|next| *next < Timestamp::now() + LONGEST_WAIT_FOR_RETRY)
    {
        if wait_for_requested_pause(&outbox.stored).is_err() {
            break;
        }
        std::thread::sleep(time_until(next));
        sent.extend(outbox.deliver_round(connection, overwritten)?);
        if let Some(outage) = &outbox.stored.outage {
            pauses += 1;
            if outage.requested_pause.is_none() || pauses > MAX_REQUESTED_PAUSES {
                break;
            }
        }
    }
    Ok(sent)
}

fn wait_for_requested_pause(stored: &PlatformCourse) -> Result<()> {
    if let Some(end) = stored
        .outage
        .as_ref()
        .and_then(|outage| outage.requested_pause)
    {
        ensure!(
            end < Timestamp::now() + LONGEST_REQUESTED_PAUSE,
            "the platform has asked for a pause until {}. Try again then",
            local_time(end)
        );
        std::thread::sleep(time_until(end));
    }
    Ok(())
}
