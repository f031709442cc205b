//! The route `/figures?problem=…&section=…`. Either parameter may be left out, to mean all.

use std::time::Duration;

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::viewer::Viewer;
use crate::report::pages::{self, Extent, FiguresOf};

/// The page reads every attempt of the class, so each update is held back for this long. An open
/// page asks for one update at a time, and so cannot keep the server's threads from the class page.
const UPDATE_DELAY: Duration = Duration::from_secs(3);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Choice {
    problem: Option<String>,
    section: Option<String>,
}

pub(super) async fn figures(viewer: Viewer, Query(choice): Query<Choice>) -> Response {
    if matches!(viewer.frame().extent, Extent::Update) {
        tokio::time::sleep(UPDATE_DELAY).await;
    }
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let class = &*viewer.class();
            let frame = viewer.frame();
            let problem = choice.problem.as_deref();
            let chosen = FiguresOf {
                problem: (class.problems.iter()).find(|it| Some(it.id.as_str()) == problem),
                section: choice.section.as_deref(),
            };
            if problem.is_some() && chosen.problem.is_none() {
                let page = pages::not_found(frame, "No problem of this name is being graded.");
                return Ok((StatusCode::NOT_FOUND, Html(page)));
            }
            if chosen.section.is_some() && chosen.students(class).next().is_none() {
                let page = pages::not_found(frame, "None of your students is in this section.");
                return Ok((StatusCode::NOT_FOUND, Html(page)));
            }
            let students = (chosen.students(class)).filter_map(|it| viewer.student(&it.student.id));
            let hand_ins = course.hand_ins(students, chosen.problem_id())?;
            let zone = course.config.rules.zone.clone();
            let zone = zone.unwrap_or_else(TimeZone::system);
            let page = pages::figures(frame, class, chosen, &hand_ins, &zone);
            Ok((StatusCode::OK, Html(page)))
        })
        .await
}
