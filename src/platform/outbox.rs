//! Opens the outbox. `filling` and `delivery` add the methods that do its work.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::intake::Enrolled;
use crate::judge::Course;
use crate::model::UserId;
use crate::model::platform::{Activity, Column, PastSends};
use crate::store::PlatformCourse;
use crate::workspace::OutboxLock;

/// The shortest time between two scores for one cell. Moodle keeps whole seconds, and refuses a
/// score that is not newer than its last.
pub(super) const SCORE_SPACING: SignedDuration = SignedDuration::from_millis(1100);

/// The outbox of the course that `[lti]` names. Only one process has it open at a time.
pub struct Outbox<'a> {
    pub(super) course: &'a Course,
    pub stored: PlatformCourse,
    /// Each column, with its problem or set if that exists.
    pub columns: Vec<(Column, Option<Activity>)>,
    _lock: OutboxLock,
}

impl<'a> Outbox<'a> {
    /// Waits for the outbox's lock. Returns `None` if no launch has come from the course yet, or if
    /// a fault in the roster or in the sets leaves it unclear whose score is whose.
    pub fn open(course: &'a Course) -> Result<Option<Self>> {
        let Some(key) = course
            .config
            .platform_course()
            .filter(|_| course.can_send_scores())
        else {
            return Ok(None);
        };
        let lock = OutboxLock::wait_for(&course.config.paths.state)?;
        let Some(stored) = course.store.platform_course(&key)? else {
            return Ok(None);
        };
        let columns = course.store.columns(stored.id)?.into_iter().map(|column| {
            let activity = course.activity_of(&column);
            (column, activity)
        });
        Ok(Some(Self {
            course,
            columns: columns.collect(),
            stored,
            _lock: lock,
        }))
    }

    /// Lets the entries that await `lti sync` be sent.
    pub fn release(&self) -> Result<()> {
        self.course
            .store
            .write(|to| to.release_outbox(self.stored.id))
    }

    /// Makes the entries that have failed due at once, for one user or for all.
    pub fn hasten(&self, user: Option<&UserId>) -> Result<()> {
        self.course
            .store
            .write(|to| to.hasten_outbox(self.stored.id, user, Timestamp::now()))
    }

    pub(super) fn student_of(&self, user: &UserId) -> Option<&'a Enrolled> {
        let enrolment = &self.course.enrolment;
        enrolment.students.get(enrolment.platform_users.get(user)?)
    }
}

/// The earliest time at which another score may be sent to a cell.
pub(super) fn earliest_send(past: &PastSends) -> Timestamp {
    let now = Timestamp::now();
    // The last send may seem to be in the future, if the clock has been put back since.
    let after_last = past.last_time.map(|last| last.min(now) + SCORE_SPACING);
    after_last.map_or(now, |time| time.max(now))
}
