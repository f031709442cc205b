//! The site where students read problems, hand in work and see their reports.
//!
//! A student's only credential is a private link (`links`). Before a handler in `routes` or
//! `upload` runs, `visitor` turns the link into the student that it belongs to. Results are always
//! rendered from the student's view, which holds nothing secret. `form` reads an upload's files,
//! `tries` runs a program without handing it in, and `outcome` replies to both. `start` starts a
//! timed problem, `attempts` serves earlier attempts, `inputs` zips a problem's inputs, `language`
//! is the language switch, and `student_state` holds what is remembered between requests. `lti`
//! leads students from Moodle or Canvas to their links.

mod attempts;
pub mod form;
mod inputs;
mod language;
mod links;
mod lti;
mod outcome;
mod routes;
mod start;
mod student_state;
mod tries;
mod upload;
mod visitor;

pub use links::Links;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Semaphore, watch};

use super::port::Port;
use super::server::{Capacity, Server};
use crate::config::{Config, PortalSettings};
use crate::daemon::EngineHandle;
use crate::judge::{Course, LiveReport};
use crate::workspace::{allow_open_files, lock};
use inputs::InputZips;
use student_state::StudentStates;

const SITE: &str = "portal";
const MAX_CONNECTIONS: u64 = 4096;
/// How much of the process's limit on open files is left for grading and the dashboard.
const RESERVED_FILES: u64 = 512;
/// A connection needs its socket, and a temporary file if it sends a large upload.
const FILES_PER_CONNECTION: u64 = 2;
/// Threads for blocking work. They spend most of their time waiting for the disk to sync.
const THREADS: usize = 8;
/// An upload is held in memory while its files are unpacked, so few large ones are handled at once.
const LARGE_UPLOADS_AT_ONCE: usize = 2;
/// How long a request waits for a daemon that has just started to read the list of students.
const START_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Portal {
    serving: Mutex<Option<(Arc<Site>, Server)>>,
}

/// The state that all requests share.
struct Site {
    settings: PortalSettings,
    links: Links,
    engine: EngineHandle,
    /// `None` until the daemon has read the list of students.
    course: watch::Sender<Option<Course>>,
    student_states: StudentStates,
    input_zips: InputZips,
    large_uploads: Semaphore,
    large_tries: Semaphore,
    lti: lti::LtiState,
}

impl Site {
    /// The latest course. If the daemon has just started, this waits for it to read the class list.
    async fn current_course(&self) -> Option<Course> {
        let mut course = self.course.subscribe();
        let course = tokio::time::timeout(START_TIMEOUT, course.wait_for(Option::is_some)).await;
        course.ok()?.ok()?.clone()
    }
}

impl Portal {
    /// Starts, restarts or stops the portal to match the settings. Returns its base URL if it is
    /// on.
    pub fn configure(&self, config: &Config, engine: &EngineHandle) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|(site, _)| Some(&site.settings) != config.portal.as_ref());
        if let Some(settings) = config.portal.as_ref().filter(|_| serving.is_none()) {
            let listener = Port {
                site: SITE,
                configured: settings.listen,
                state: &config.paths.state,
            }
            .listen()?;
            let site = Arc::new(Site {
                settings: settings.clone(),
                links: Links::at(settings, listener.local_addr()?),
                engine: engine.clone(),
                course: watch::Sender::default(),
                student_states: StudentStates::default(),
                input_zips: InputZips::default(),
                large_uploads: Semaphore::new(LARGE_UPLOADS_AT_ONCE),
                large_tries: Semaphore::new(1),
                lti: lti::LtiState::default(),
            });
            let files = allow_open_files(RESERVED_FILES + FILES_PER_CONNECTION * MAX_CONNECTIONS);
            let connections = (files.saturating_sub(RESERVED_FILES) / FILES_PER_CONNECTION)
                .clamp(64, MAX_CONNECTIONS);
            let capacity = Capacity {
                connections: connections as usize,
                threads: THREADS,
            };
            let server = Server::start(SITE, listener, routes::router(site.clone()), capacity)?;
            *serving = Some((site, server));
        }
        Ok(serving
            .as_ref()
            .map(|(site, _)| site.links.base.to_string()))
    }

    /// Takes the latest course and the reports that have just been made, and tells open pages that
    /// have changed to update.
    pub fn show(&self, course: &Course, reports: Vec<LiveReport>) {
        let serving = lock(&self.serving);
        let Some((site, _)) = serving.as_ref() else {
            return;
        };
        // If the list of students is empty only because it could not be read, do not use it. Every
        // student would be told that their link is unknown.
        if course.enrolment.is_complete || !course.enrolment.students.is_empty() {
            site.course.send_replace(Some(course.clone()));
        }
        reports.into_iter().for_each(|report| {
            site.student_states
                .of(&report.student)
                .show(report, course.catalog.change_hash)
        });
    }
}
