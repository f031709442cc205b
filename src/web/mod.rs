//! The two web sites: the teacher's dashboard and the students' portal.
//!
//! Each site has its own port (`port`) and its own HTTP server on a separate thread (`server`),
//! which limits its connections (`connection_limits`). `replies` holds the kinds of reply that both
//! sites send. The daemon reaches the sites only through [`Sites`]. This module routes requests and
//! checks who is asking, while `report::pages` renders the HTML.

mod connection_limits;
mod dashboard;
mod port;
mod portal;
mod replies;
mod server;

pub use dashboard::{DashboardAddress, methods_and_paths as dashboard_routes};
pub use portal::Links;
#[cfg(test)]
pub use portal::form;

use std::sync::Arc;

use crate::config::Config;
use crate::daemon::{Addresses, ClassSnapshot, EngineHandle, WebFrontend};
use crate::judge::{Course, LiveReport};
use crate::model::StudentId;

/// A student in the example workspace that `init` makes. The daemon offers this student's link as
/// one to try, because their report has something to show.
const SAMPLE_STUDENT: &str = "student-b";

/// Both sites. Each one is off until the settings turn it on.
#[derive(Default)]
pub struct Sites {
    dashboard: dashboard::Dashboard,
    portal: portal::Portal,
}

impl WebFrontend for Sites {
    fn configure(&self, config: &Config, engine: &EngineHandle) -> Addresses {
        Addresses {
            dashboard: self.dashboard.configure(config, engine),
            portal: self.portal.configure(config, engine),
        }
    }

    fn show_class(&self, snapshot: Arc<ClassSnapshot>) {
        self.dashboard.show(snapshot);
    }

    fn show_reports(&self, course: &Course, reports: Vec<LiveReport>) {
        self.portal.show(course, reports);
    }

    fn sample_link(&self, course: &Course) -> Option<String> {
        let student = StudentId::new(SAMPLE_STUDENT);
        let is_sample = course.config.paths.roster.is_none()
            && course.enrolment.students.contains_key(&student);
        if !is_sample {
            return None;
        }
        let links = Links::of(&course.config).ok()??;
        links.for_student(&student, course).ok()
    }
}
