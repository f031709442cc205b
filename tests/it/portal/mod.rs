//! The portal's server, without a browser.

mod limits;
mod links;
mod meanwhile;
mod problems;
mod uploads;

use serde_json::Value;

use crate::support::portal::PORTAL;
use crate::support::{Course, GRID_2, GRID_3546};

/// ann and bob are on the roster, and have no folders yet.
pub fn class(settings: &str) -> Course {
    let course = Course::with(&[
        ("roster.csv", "id,name\nann,Ann Lee\nbob,=Bob\n"),
        ("problems/1941/open.in", GRID_2),
        ("problems/1941/secret/hidden.in", GRID_3546),
    ]);
    course.configure(&format!(
        "[class]\nroster = 'roster.csv'\n{PORTAL}{settings}"
    ));
    course
}

pub fn attempts(course: &Course, student: &str) -> Vec<Value> {
    course.json(&format!("history {student}"))["attempts"]
        .as_array()
        .unwrap()
        .clone()
}
