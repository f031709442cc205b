//! What the daemon knows of whoever serves its pages.

use std::sync::Arc;

use anyhow::Result;

use super::inbox::{HandIn, Inbox};
use crate::config::Config;
use crate::intake::CheckedUpload;
use crate::judge::{Course, OwnReport, StoredUpload};
use crate::model::message::UploadRefusal;
use crate::report::{Class, News};

/// The class at one moment.
pub struct ClassSnapshot {
    pub course: Course,
    pub class: Class,
    /// The latest verdicts on new attempts, oldest first.
    pub feed: Vec<News>,
}

/// Where each site is served. `None` if it is off, and an `Err` if it could not start.
pub struct Addresses {
    pub dashboard: Result<Option<String>>,
    pub portal: Result<Option<String>>,
}

/// No call may wait on a client.
pub trait Viewer: Send + Sync {
    /// Starts, moves or stops the sites to fit the settings.
    fn configure(&self, config: &Config, upload_sender: &UploadSender) -> Addresses;

    /// For the teacher. It comes with the class files, and so up to two seconds after a change.
    fn show_class(&self, snapshot: Arc<ClassSnapshot>);

    /// For the students, at once. `reports` are those that have just been made.
    fn show_reports(&self, course: &Course, reports: Vec<OwnReport>);

    /// A link to try, if this is still the example's class.
    fn sample_link(&self, course: &Course) -> Option<String>;
}

/// The engine's answer to an upload.
pub type Receipt = Result<StoredUpload, UploadRefusal>;

/// Takes uploads to the engine.
#[derive(Clone)]
pub struct UploadSender(pub(super) Arc<Inbox>);

impl UploadSender {
    /// `reply` is dropped uncalled if the daemon stops first.
    pub fn hand_in(&self, upload: CheckedUpload, reply: impl FnOnce(Receipt) + Send + 'static) {
        self.0.post_hand_in(HandIn {
            upload,
            reply: Box::new(reply),
        });
    }
}
