//! The teacher's downloads: the gradebook, and the programs that count.

use axum::extract::Query;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::viewer::Teacher;
use crate::commands::sources;
use crate::judge;
use crate::lms::Accounts;
use crate::report::pages::url_encoded;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GradebookChoice {
    format: Format,
    by: Columns,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Csv,
    Canvas,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Columns {
    #[default]
    Problem,
    Set,
}

#[derive(Deserialize)]
pub(super) struct ProblemChoice {
    problem: String,
}

/// Like `dropjudge export`, this waits for pending verdicts, and settles the scores.
pub async fn gradebook(
    Teacher(viewer): Teacher,
    Query(choice): Query<GradebookChoice>,
) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let class = viewer.site.engine.catch_up()?;
            let gradebook = match choice.by {
                Columns::Problem => class.gradebook(),
                Columns::Set => class.gradebook().by_set(),
            };
            let (name, bytes) = match choice.format {
                Format::Csv => ("grades.csv", gradebook.csv()),
                Format::Canvas => (
                    "canvas.csv",
                    gradebook.canvas(&Accounts::read(&course.store)?).bytes,
                ),
            };
            judge::mark_exported(course, class.problems.iter().map(|it| &it.id))?;
            Ok(attachment(name, "text/csv; charset=utf-8", bytes))
        })
        .await
}

pub async fn sources(Teacher(viewer): Teacher, Query(choice): Query<ProblemChoice>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let problem = course
                .catalog
                .named(&choice.problem)
                .filter(|it| it.takes_programs());
            let Some(problem) = problem else {
                let advice = "No problem of that name takes programs.\n";
                return Ok((StatusCode::NOT_FOUND, advice).into_response());
            };
            let zip = sources::zip(course, &problem.id)?.bytes;
            Ok(attachment(
                &format!("{}-sources.zip", problem.id),
                "application/zip",
                zip,
            ))
        })
        .await
}

fn attachment(name: &str, kind: &str, bytes: Vec<u8>) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", url_encoded(name));
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    (headers, bytes).into_response()
}
