//! The interface between the daemon and the web server. `web` implements [`WebFrontend`], so that the
//! daemon does not depend on `web`.

use std::sync::{Arc, mpsc};

use anyhow::Result;

use super::inbox::{CatchUpRequest, Inbox, QueuedUpload, Task};
use crate::config::Config;
use crate::intake::CheckedUpload;
use crate::judge::{Course, Depth, LiveReport, StoredUpload, Try, TryRequester};
use crate::model::message::UploadRefusal;
use crate::model::{StudentId, UserId};
use crate::report::{Class, News};

/// The class at one moment.
pub struct ClassSnapshot {
    pub course: Course,
    pub class: Class,
    /// The latest verdicts on new attempts, oldest first.
    pub feed: Vec<News>,
}

/// The address of each site. It is `Ok(None)` if the site is turned off, and an `Err` if the site
/// could not start.
pub struct Addresses {
    pub dashboard: Result<Option<String>>,
    pub portal: Result<Option<String>>,
}

/// Shows results on the dashboard and the portal. No method may wait for a web client, since that
/// would hold up grading.
pub trait WebFrontend: Send + Sync {
    /// Starts, moves or stops the sites to fit the settings.
    fn configure(&self, config: &Config, engine: &EngineHandle) -> Addresses;

    /// Updates the teacher's dashboard. This is called when the class files are written, which is
    /// up to two seconds after a change.
    fn show_class(&self, snapshot: Arc<ClassSnapshot>);

    /// Updates the students' portal, straight after grading. `reports` holds only the reports that
    /// have just been made.
    fn show_reports(&self, course: &Course, reports: Vec<LiveReport>);

    /// A student's link for a new user to try, if the class is still the one that `init` made.
    fn sample_link(&self, course: &Course) -> Option<String>;
}

/// The engine's answer to an upload.
pub type Receipt = Result<StoredUpload, UploadRefusal>;

/// Lets the web sites send uploads and other requests to the engine.
#[derive(Clone)]
pub struct EngineHandle(pub(super) Arc<Inbox>);

impl EngineHandle {
    /// Queues an upload. The engine calls `reply` with the receipt. If the daemon stops first,
    /// `reply` is never called.
    pub fn hand_in(&self, upload: CheckedUpload, reply: impl FnOnce(Receipt) + Send + 'static) {
        self.0.post_upload(QueuedUpload {
            upload,
            reply: Box::new(reply),
        });
    }

    /// Queues a try, which is run when no attempt is waiting for a worker.
    pub fn start_try(&self, tried: Try, requester: TryRequester) {
        self.0.post_try(tried, requester);
    }

    /// Waits until everything that has been handed in has its verdict, and returns the class.
    pub fn catch_up(&self) -> Result<Class> {
        let (reply, replied) = mpsc::channel();
        let depth = Depth::Verdicts;
        self.0.post_catch_up(CatchUpRequest { depth, reply });
        replied.recv()?.map_err(anyhow::Error::msg)
    }

    /// Has the whole class graded again.
    pub fn regrade_everyone(&self) {
        self.0.post_now(Task::Scan);
    }

    pub fn read_class_list(&self) {
        self.0.post_now(Task::ClassList);
    }

    pub fn read_platform_lists(&self) {
        self.0.post_now(Task::PlatformLists);
    }

    /// Tells the daemon of a launch, which may have brought a new column for scores.
    pub fn note_launch(&self, user: UserId) {
        self.0.post_now(Task::Launched(user));
    }

    /// Has a student graded again, because their terms have changed.
    pub fn regrade(&self, student: StudentId) {
        self.0.post_now(Task::Student(student));
    }
}
