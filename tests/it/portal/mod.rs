//! Tests of the portal's server through plain HTTP. `browser::portal` tests its pages in a browser.
//!
//! `links` checks who may see what, and `problems` checks which files students are given. `uploads`
//! and `during_upload` cover handing in, and `limits` covers clients that ask for too much.
//! `pages` covers what the pages show and offer, and `tries` covers running without handing in.

mod during_upload;
mod limits;
mod links;
mod pages;
mod problems;
mod tries;
mod uploads;

use serde_json::Value;

use crate::support::portal::PORTAL;
use crate::support::{Course, GRID_2, GRID_3546};

/// Returns a class with the portal turned on. ann and bob are on the roster, and have no folders
/// yet. The problem 1941 has the case `open`, whose answer is 2, and the secret case `hidden`,
/// whose answer is 3546. `settings` continues the `[portal]` table.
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

/// Returns a student's attempts, as `dropjudge history` lists them.
pub fn attempts(course: &Course, student: &str) -> Vec<Value> {
    course.json(&format!("history {student}"))["attempts"]
        .as_array()
        .unwrap()
        .clone()
}
