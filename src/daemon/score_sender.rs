//! Sends scores to Moodle or Canvas on a thread of its own, so that a slow or dead platform never
//! delays grading. The thread starts only once `[lti]` names a course.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::inbox::{Inbox, Task};
use crate::config::{Platform, SendGrades};
use crate::intake::Enrolment;
use crate::judge::Course;
use crate::lti::{Connection, ToolKey};
use crate::model::platform::{Activity, Column, OutboxCounts, Services};
use crate::model::{StudentId, UserId};
use crate::platform::{self, Outbox};
use crate::runner::catch_panic;
use crate::store::PlatformCourse;
use crate::text;
use crate::workspace::lock;

/// The longest time between two rounds. Another process may have changed the outbox meanwhile.
const POLL: Duration = Duration::from_secs(10);
/// The pause after each round. It gathers the news of a busy engine, and lets `lti sync` take the
/// outbox's lock.
const REST: Duration = Duration::from_millis(50);
/// How often the platform's lists are read, and how soon again if a launch suggests a change.
const LIST_INTERVAL: SignedDuration = SignedDuration::from_hours(1);
const SHORTEST_LIST_INTERVAL: SignedDuration = SignedDuration::from_mins(1);
const FIRST_LIST_RETRY: SignedDuration = SignedDuration::from_secs(2);

/// The engine's handle on the thread.
#[derive(Default)]
pub struct ScoreSender {
    news: Arc<Mutex<News>>,
    wake: Option<mpsc::SyncSender<()>>,
}

/// What the engine has told the thread since its last round.
#[derive(Default)]
struct News {
    course: Option<Course>,
    graded: HashSet<StudentId>,
    /// The users who have just come in. A score of theirs that was refused may be taken now.
    launched: HashSet<UserId>,
    suspects_lists: bool,
}

impl ScoreSender {
    pub fn note_graded(&self, students: impl Iterator<Item = StudentId>) {
        if self.wake.is_some() {
            lock(&self.news).graded.extend(students);
        }
    }

    pub fn note_tasks(&self, tasks: &HashSet<Task>) {
        for task in tasks {
            match task {
                Task::Launched(user) => _ = lock(&self.news).launched.insert(user.clone()),
                Task::PlatformLists => lock(&self.news).suspects_lists = true,
                _ => {}
            }
        }
    }

    /// Hands the thread the latest course, and wakes it. Call this only once everyone has been
    /// graded, since the ledger may be out of date before then.
    pub fn show(&mut self, course: &Course, inbox: &Arc<Inbox>) -> Result<()> {
        if self.wake.is_none() && course.config.platform_course().is_some() {
            let (wake, woken) = mpsc::sync_channel(1);
            let news = self.news.clone();
            let inbox = inbox.clone();
            super::spawn("scores", move || run(&news, &woken, &inbox))?;
            self.wake = Some(wake);
        }
        if let Some(wake) = &self.wake {
            lock(&self.news).course = Some(course.clone());
            _ = wake.try_send(());
        }
        Ok(())
    }
}

fn run(shared: &Mutex<News>, woken: &mpsc::Receiver<()>, inbox: &Inbox) {
    let mut session = None;
    let mut last_fault = None;
    let mut sleep = POLL;
    while woken.recv_timeout(sleep) != Err(mpsc::RecvTimeoutError::Disconnected) {
        let news = {
            let mut shared = lock(shared);
            let news = std::mem::take(&mut *shared);
            shared.course = news.course.clone();
            news
        };
        let outcome = catch_panic(|| take_turn(&mut session, &news, inbox)).flatten();
        let fault = outcome.as_ref().err().map(|fault| format!("{fault:#}"));
        if let Some(fault) = fault.as_ref().filter(|_| fault != last_fault) {
            tracing::error!("scores cannot be sent to the platform: {fault}");
        }
        last_fault = fault;
        std::thread::sleep(REST);
        sleep = outcome
            .ok()
            .flatten()
            .map_or(POLL, |time| POLL.min(platform::time_until(time)));
    }
}

/// Does one round, and returns when the next one is needed. New settings start a new session.
fn take_turn(
    session: &mut Option<Session>,
    news: &News,
    inbox: &Inbox,
) -> Result<Option<Timestamp>> {
    let Some(course) = &news.course else {
        return Ok(None);
    };
    session.take_if(|it| Some(it.connection.platform()) != course.config.platform());
    let (Some(platform), Some(key)) = (course.config.platform(), course.config.platform_course())
    else {
        return Ok(None);
    };
    let Some(stored) = course.store.platform_course(&key)? else {
        return Ok(None);
    };
    let session = match session {
        Some(session) => session,
        None => session.insert(Session::new(
            platform,
            ToolKey::load(&course.config.paths.state)?,
        )),
    };
    // If this round fails half way, the next one must not rely on what was filled before.
    let filled = session.filled.take();
    let next_reading = session.read_lists_if_due(course, &stored, news, inbox)?;
    let next_sending = session.fill_and_send(course, news, filled, inbox)?;
    Ok(next_sending.into_iter().chain([next_reading]).min())
}

/// What the thread remembers for as long as `[lti]` stays the same.
struct Session {
    connection: Connection,
    lists: Option<ListReading>,
    filled: Option<Filled>,
    /// Until the first try, the pause that an earlier session chose is ignored. The teacher may
    /// have restarted the daemon or changed the settings in order to end the outage.
    has_tried_to_send: bool,
    /// The counts that the dashboard was last updated for.
    counts: OutboxCounts,
}

/// The last reading of the platform's lists.
struct ListReading {
    services: Services,
    ended: Timestamp,
    failures: u32,
    next: Timestamp,
}

/// What the outbox was last filled for.
struct Filled {
    enrolment: Arc<Enrolment>,
    columns: Vec<(Column, Option<Activity>)>,
    next_deadline: Option<Timestamp>,
}

impl Session {
    fn new(platform: &Platform, key: ToolKey) -> Self {
        Self {
            connection: Connection::new(platform.clone(), key),
            lists: None,
            filled: None,
            has_tried_to_send: false,
            counts: OutboxCounts::default(),
        }
    }

    /// Returns when the lists are next due.
    fn read_lists_if_due(
        &mut self,
        course: &Course,
        stored: &PlatformCourse,
        news: &News,
        inbox: &Inbox,
    ) -> Result<Timestamp> {
        self.lists.take_if(|last| last.services != stored.services);
        if let Some(last) = self.lists.as_mut().filter(|_| news.suspects_lists) {
            last.next = last.next.min(last.ended + SHORTEST_LIST_INTERVAL);
        }
        let requested_pause = stored.outage.as_ref().and_then(|it| it.requested_pause);
        let due = self
            .lists
            .as_ref()
            .map(|last| last.next)
            .max(requested_pause);
        if let Some(due) = due.filter(|due| *due > Timestamp::now()) {
            return Ok(due);
        }
        let read = platform::read_lists(course, stored, &mut self.connection)?;
        inbox.post_now(if read.has_changed_members {
            Task::ClassList
        } else {
            Task::Announce
        });
        let ended = Timestamp::now();
        let (failures, next) = if read.failure.is_some() {
            let failures = self.lists.as_ref().map_or(1, |last| last.failures + 1);
            (
                failures,
                platform::after_pause(failures, FIRST_LIST_RETRY, LIST_INTERVAL),
            )
        } else {
            (0, ended + LIST_INTERVAL)
        };
        self.lists = Some(ListReading {
            services: stored.services.clone(),
            ended,
            failures,
            next,
        });
        Ok(next)
    }

    /// Returns when something is next to be filled in or sent.
    fn fill_and_send(
        &mut self,
        course: &Course,
        news: &News,
        filled: Option<Filled>,
        inbox: &Inbox,
    ) -> Result<Option<Timestamp>> {
        let Some(mut outbox) = Outbox::open(course)? else {
            return Ok(None);
        };
        let filled = self.fill(&outbox, course, news, filled)?;
        news.launched
            .iter()
            .try_for_each(|user| outbox.hasten(Some(user)))?;
        let is_due = self
            .next_try(&outbox)?
            .is_some_and(|time| time <= Timestamp::now());
        if is_due {
            self.has_tried_to_send = true;
            let sent = outbox.deliver_round(&mut self.connection, &HashSet::new())?;
            if !sent.is_empty() {
                tracing::info!("sent to the platform: {}", text::list(sent, 10));
            }
        }
        let counts = course.store.outbox_counts(outbox.stored.id)?;
        if std::mem::replace(&mut self.counts, counts) != counts || is_due {
            inbox.post_now(Task::Announce);
        }
        let next = self
            .next_try(&outbox)?
            .into_iter()
            .chain(filled.next_deadline)
            .min();
        self.filled = Some(filled);
        Ok(next)
    }

    /// Fills in the entries that may have changed since the outbox was last filled.
    fn fill(
        &self,
        outbox: &Outbox,
        course: &Course,
        news: &News,
        before: Option<Filled>,
    ) -> Result<Filled> {
        if before.is_none() {
            // A restart or a change of settings may have mended what made some scores fail.
            outbox.hasten(None)?;
            if self.connection.platform().send_grades == SendGrades::Live {
                outbox.release()?;
            }
        }
        let before = before.filter(|it| {
            it.columns == outbox.columns && it.next_deadline.is_none_or(|it| it >= Timestamp::now())
        });
        let is_stale = |(user, student): &(&UserId, &StudentId)| {
            before.as_ref().is_none_or(|before| {
                let is_new = !Arc::ptr_eq(&before.enrolment, &course.enrolment)
                    && before.enrolment.platform_users.get(user) != Some(student);
                is_new || news.graded.contains(student)
            })
        };
        let stale = course.enrolment.platform_users.iter().filter(is_stale);
        let next_deadline = outbox.fill(stale.map(|(user, _)| user))?.next_deadline;
        Ok(Filled {
            enrolment: course.enrolment.clone(),
            columns: outbox.columns.clone(),
            next_deadline: next_deadline
                .into_iter()
                .chain(before.and_then(|it| it.next_deadline))
                .min(),
        })
    }

    /// When the first entry may be tried, given any outage.
    fn next_try(&self, outbox: &Outbox) -> Result<Option<Timestamp>> {
        let pause = outbox.stored.outage.as_ref().and_then(|outage| {
            if self.has_tried_to_send {
                Some(outage.next_try)
            } else {
                outage.requested_pause
            }
        });
        Ok(outbox
            .next_try()?
            .map(|time| pause.map_or(time, |pause| pause.max(time))))
    }
}
