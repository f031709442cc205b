//! The route `/work?id=…&attempt=…`, which shows the results and the files of one student's attempt.

use anyhow::Result;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::viewer::Viewer;
use crate::judge::Course;
use crate::model::{Attempt, AttemptId, StudentId};
use crate::report::Audience;
use crate::report::pages::{self, Listing, WorkFile, WorkPage};

/// Once a page lists this many lines, it only links to the attempt's remaining files.
const MAX_PAGE_LINES: usize = 10_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Wanted {
    id: StudentId,
    attempt: i64,
    /// The position of the first file to list.
    from: usize,
}

pub(super) async fn work(viewer: Viewer, Query(wanted): Query<Wanted>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let class = &*viewer.class();
            let frame = viewer.frame();
            let not_found = |why| Ok((StatusCode::NOT_FOUND, Html(pages::not_found(frame, why))));
            let Some(enrolled) = viewer.student(&wanted.id) else {
                return not_found("None of your students has this id.");
            };
            let id = AttemptId(wanted.attempt);
            let Some(report) = course.report_of_attempt(enrolled, id, Audience::Teacher)? else {
                return not_found("This student has no such attempt.");
            };
            let page = WorkPage {
                frame,
                errors: class.count_errors(),
                student: &enrolled.student,
                files: files(course, &report.attempt.attempt, wanted.from)?,
                report: &report,
            };
            Ok((StatusCode::OK, Html(page.html())))
        })
        .await
}

/// Returns all of the attempt's files. Those from position `from` on have their text, until the
/// page is full.
fn files(course: &Course, attempt: &Attempt, from: usize) -> Result<Vec<WorkFile>> {
    let mut lines = 0;
    let files = attempt.files().into_iter().enumerate().map(|(at, file)| {
        let mut listing = None;
        if at >= from && lines < MAX_PAGE_LINES {
            let bytes = course.store.bytes(file.blob.digest)?;
            lines += (listing.insert(Listing::of(&bytes, course.config.region))).count_lines();
        }
        Ok(WorkFile {
            name: file.name.to_string(),
            listing,
        })
    });
    files.collect()
}
