//! What is served over HTTP: the teacher's dashboard and the students' portal, each on a port of its own. This is the
//! only async code.

mod dashboard;
mod port;
mod portal;
mod replies;
mod seats;
mod server;

pub use portal::Links;
#[cfg(test)]
pub use portal::form;

use std::sync::Arc;

use crate::config::Config;
use crate::daemon::{Addresses, ClassSnapshot, UploadSender, Viewer};
use crate::judge::{Course, OwnReport};
use crate::model::StudentId;

/// One of the students that `init` makes, whose report has something to show.
const SAMPLE_STUDENT: &str = "student-b";

#[derive(Default)]
pub struct Sites {
    dashboard: dashboard::Dashboard,
    portal: portal::Portal,
}

impl Viewer for Sites {
    fn configure(&self, config: &Config, upload_sender: &UploadSender) -> Addresses {
        Addresses {
            dashboard: self.dashboard.configure(config),
            portal: self.portal.configure(config, upload_sender),
        }
    }

    fn show_class(&self, snapshot: Arc<ClassSnapshot>) {
        self.dashboard.show(snapshot);
    }

    fn show_reports(&self, course: &Course, reports: Vec<OwnReport>) {
        self.portal.show(course, reports);
    }

    fn sample_link(&self, course: &Course) -> Option<String> {
        let student = StudentId::new(SAMPLE_STUDENT);
        let is_sample = course.config.paths.roster.is_none()
            && course.enrolment.students.contains_key(&student);
        is_sample.then(|| {
            Links::of(&course.config)
                .ok()??
                .for_student(&student, course)
                .ok()
        })?
    }
}
