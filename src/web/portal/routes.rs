//! The pages and files under a student's link.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::middleware;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use jiff::Timestamp;

use super::links::ROUTE;
use super::visitor::{Client, Visitor};
use super::{Site, upload};
use crate::judge::StudentHistory;
use crate::model::message::Obstacle;
use crate::names;
use crate::problems::ProblemFolder;
use crate::report::pages::{self, url_encoded};
use crate::report::{Assignment, UploadResult, json};
use crate::web::replies;

const EVENT_SPACING: Duration = Duration::from_millis(50);
const INPUTS: &str = "inputs.zip";

/// A proxy may pass the path's prefix on, or strip it.
pub fn router(site: Arc<Site>) -> Router {
    let prefixes = std::collections::BTreeSet::from(["", site.links.base.path.as_str()]);
    let router = prefixes.into_iter().fold(Router::new(), |router, prefix| {
        let at = |path: &str| format!("{prefix}{ROUTE}/{{secret}}{path}");
        router
            .route(&at(""), get(home))
            .route(&at("/"), get(home))
            .route(&at("/events"), get(events))
            .route(&at("/report.json"), get(report))
            .route(&at("/attempts/{attempt}"), get(attempt))
            .route(
                &at("/problems/{problem}"),
                get(problem).post(upload::receive),
            )
            .route(&at("/problems/{problem}/{*file}"), get(file))
    });
    router
        .fallback(async |client: Client| client.turn_away(None, Obstacle::UnknownLink))
        .layer(middleware::from_fn(replies::protect))
        .with_state(site)
}

async fn home(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let (history, now) = (visitor.history(None)?, Timestamp::now());
            let mut problems: Vec<_> = visitor
                .course
                .catalog
                .open()
                .filter(|problem| problem.is_offered())
                .collect();
            problems.sort_by_key(|problem| problem.date().unwrap_or(Timestamp::MAX));
            let assignments: Vec<_> = problems
                .into_iter()
                .map(|problem| assignment(visitor, problem, &history, now))
                .collect();
            Ok(Some(
                Html(pages::portal::home(
                    visitor.frame(),
                    &history.view,
                    &assignments,
                ))
                .into_response(),
            ))
        })
        .await
}

async fn problem(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let Some(problem) = visitor.problem() else {
                return Ok(None);
            };
            Ok(Some(problem_page(
                visitor,
                problem,
                &visitor.history(Some(&problem.id))?,
                None,
            )))
        })
        .await
}

/// `outcome` is that of the upload that it answers.
pub fn problem_page(
    visitor: &Visitor,
    problem: &ProblemFolder,
    history: &StudentHistory,
    outcome: Option<UploadResult>,
) -> Response {
    let assignment = assignment(visitor, problem, history, Timestamp::now());
    Html(pages::portal::problem(
        visitor.frame(),
        &history.view,
        &assignment,
        outcome,
    ))
    .into_response()
}

async fn events(visitor: Visitor) -> Response {
    replies::events(
        visitor.desk.changes.subscribe(),
        EVENT_SPACING,
        visitor.held,
    )
}

async fn report(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            Ok(Some(replies::json(json::student(
                &visitor.history(None)?.view,
                visitor.client.locale,
            ))))
        })
        .await
}

async fn attempt(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let own = visitor
                .history(None)?
                .attempts
                .into_iter()
                .find(|it| it.attempt.id.0.to_string() == visitor.part("attempt"));
            Ok(
                replies::attempt_text(own.map(|it| it.attempt.content), &visitor.course)?
                    .map(IntoResponse::into_response),
            )
        })
        .await
}

async fn file(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let (Some(problem), name) = (visitor.problem(), visitor.part("file")) else {
                return Ok(None);
            };
            if name == INPUTS {
                return Ok(Some(download(
                    &format!("{}-{INPUTS}", problem.id),
                    visitor.site.input_zips.with(
                        problem,
                        &visitor.course.personal_inputs(problem, &visitor.enrolled)?,
                    )?,
                )));
            }
            Ok(problem
                .handout
                .files
                .get(name)
                .map(|file| download(name, Bytes::from_owner(file.bytes.clone()))))
        })
        .await
}

fn assignment<'a>(
    visitor: &Visitor,
    problem: &'a ProblemFolder,
    history: &'a StudentHistory,
    now: Timestamp,
) -> Assignment<'a> {
    Assignment {
        id: &problem.id,
        handout: &problem.handout,
        terms: visitor.course.terms(problem, &visitor.enrolled),
        rules: problem.problem.task.program_rules(),
        cases: problem.case_ids().collect(),
        inputs: problem
            .problem
            .cases
            .iter()
            .filter(|case| problem.hands_out(case))
            .count()
            + history
                .view
                .problem(&problem.id)
                .map_or(0, |_| problem.settings.personal.len()),
        max_file_mib: visitor.course.config.max_file_bytes >> 20,
        results: history.view.problem(&problem.id),
        attempts: history
            .attempts
            .iter()
            .filter(|it| it.attempt.slot.problem == problem.id)
            .collect(),
        now,
    }
}

/// Only a picture or a PDF is shown in the browser, and nothing in a picture may run.
fn download(name: &str, bytes: Bytes) -> Response {
    let inert = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    let (kind, how, policy) = match names::extension(name).as_deref() {
        // A browser's own reader does not start under a stricter policy.
        Some("pdf") => ("application/pdf".into(), "inline", "frame-ancestors 'none'"),
        Some("svg") => ("image/svg+xml".into(), "inline", inert),
        Some("jpg") => ("image/jpeg".into(), "inline", inert),
        Some(ending @ ("png" | "jpeg" | "gif" | "webp")) => {
            (format!("image/{ending}"), "inline", inert)
        }
        Some("zip") => ("application/zip".into(), "attachment", inert),
        _ => ("application/octet-stream".into(), "attachment", inert),
    };
    let disposition = format!(
        "{how}; filename*=UTF-8''{}",
        url_encoded(name.rsplit('/').next().unwrap_or(name))
    );
    (
        [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_DISPOSITION, disposition),
            (header::CONTENT_SECURITY_POLICY, policy.into()),
        ],
        bytes,
    )
        .into_response()
}
