//! The route `/compare?problem=…&first=…&second=…`, which shows two students' work side by side.

use axum::extract::{Extension, Query, State};
use axum::http::StatusCode;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::routes::{Parameters, Site};
use crate::commands::copies::side_by_side;
use crate::model::StudentId;
use crate::report::pages;
use crate::web::replies::PageOptions;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pair {
    problem: String,
    /// The ids of the two students.
    first: String,
    second: String,
}

pub(super) async fn compare(
    State(site): State<Site>,
    Query(pair): Query<Pair>,
    Extension(parameters): Extension<Parameters>,
    Extension(page_options): Extension<PageOptions>,
) -> Response {
    let copy_search = site.copy_search.clone();
    site.render(move |snapshot| {
        let course = &snapshot.course;
        let frame = parameters.frame(&page_options);
        let student = |id| course.enrolment.students.get(&StudentId::new(id));
        let (Some(folder), Some(first), Some(second)) = (
            course.catalog.for_folder(&pair.problem),
            student(&pair.first),
            student(&pair.second),
        ) else {
            return Ok((StatusCode::NOT_FOUND, Html(pages::compare(frame, None))));
        };
        let similar = copy_search.similar_programs(snapshot);
        let comparison = side_by_side(course, &similar, folder, [first, second])?;
        let page = pages::compare(frame, Some(&comparison));
        Ok((StatusCode::OK, Html(page)))
    })
    .await
}
