//! The route `/compare?problem=…&first=…&second=…`, which shows two students' work side by side.

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::viewer::Viewer;
use crate::commands::copies::side_by_side;
use crate::model::StudentId;
use crate::report::pages;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pair {
    problem: String,
    /// The ids of the two students.
    first: String,
    second: String,
}

pub(super) async fn compare(viewer: Viewer, Query(pair): Query<Pair>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let frame = viewer.frame();
            let student = |id| viewer.student(&StudentId::new(id));
            let (Some(folder), Some(first), Some(second)) = (
                course.catalog.for_folder(&pair.problem),
                student(&pair.first),
                student(&pair.second),
            ) else {
                return Ok((StatusCode::NOT_FOUND, Html(pages::compare(frame, None))));
            };
            let similar = viewer
                .site
                .copy_search
                .similar_programs(viewer.unfiltered_snapshot());
            let comparison = side_by_side(course, &similar, folder, [first, second])?;
            let page = pages::compare(frame, Some(&comparison));
            Ok((StatusCode::OK, Html(page)))
        })
        .await
}
