//! Where students read problems, hand in, and see their reports. A private link is their only credential, and all that
//! is served under it is made from the student's own view.

mod desk;
pub mod form;
mod inputs;
mod links;
mod routes;
mod upload;
mod visitor;

pub use links::Links;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use tokio::sync::{Semaphore, watch};

use super::port::Port;
use super::server::{Capacity, Server};
use crate::config::{Config, PortalSettings};
use crate::daemon::UploadSender;
use crate::judge::{Course, OwnReport};
use crate::workspace::{allow_open_files, lock};
use desk::Desks;
use inputs::InputZips;

const SITE: &str = "portal";
const MAX_CONNECTIONS: u64 = 4096;
/// Open files that are left for grading and the dashboard.
const RESERVED_FILES: u64 = 512;
/// Its socket, and the file that its upload waits in.
const FILES_PER_CONNECTION: u64 = 2;
/// They mostly wait for the disk to sync.
const THREADS: usize = 8;
/// Each is held in memory while it is taken apart.
const LARGE_UPLOADS_AT_ONCE: usize = 2;

#[derive(Default)]
pub struct Portal {
    serving: Mutex<Option<(Arc<Site>, Server)>>,
}

/// What every request has.
struct Site {
    settings: PortalSettings,
    links: Links,
    upload_sender: UploadSender,
    /// Absent until the class has been read.
    course: watch::Sender<Option<Course>>,
    desks: Desks,
    input_zips: InputZips,
    large_uploads: Semaphore,
}

impl Portal {
    pub fn configure(
        &self,
        config: &Config,
        upload_sender: &UploadSender,
    ) -> Result<Option<String>> {
        let mut serving = lock(&self.serving);
        serving.take_if(|(site, _)| Some(&site.settings) != config.portal.as_ref());
        if let Some(settings) = config.portal.as_ref().filter(|_| serving.is_none()) {
            let listener = Port {
                site: SITE,
                wanted: settings.listen,
                state: &config.paths.state,
            }
            .listen()?;
            let site = Arc::new(Site {
                settings: settings.clone(),
                links: Links::at(settings, listener.local_addr()?),
                upload_sender: upload_sender.clone(),
                course: watch::Sender::default(),
                desks: Desks::default(),
                input_zips: InputZips::default(),
                large_uploads: Semaphore::new(LARGE_UPLOADS_AT_ONCE),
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

    pub fn show(&self, course: &Course, reports: Vec<OwnReport>) {
        let serving = lock(&self.serving);
        let Some((site, _)) = serving.as_ref() else {
            return;
        };
        if course.enrolment.is_complete || !course.enrolment.students.is_empty() {
            site.course.send_replace(Some(course.clone()));
        }
        reports.into_iter().for_each(|report| {
            site.desks
                .of(&report.student)
                .show(report, course.catalog.change_hash)
        });
    }
}
