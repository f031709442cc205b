//! The portal's routes: the pages and files under a student's link.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Query;
use axum::http::{HeaderMap, Uri, header};
use axum::middleware;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use jiff::Timestamp;
use serde::Deserialize;

use super::links::ROUTE;
use super::outcome::Outcome;
use super::visitor::{Client, Visitor};
use super::{Site, attempts, language, lti, start, tries, upload};
use crate::grading::Terms;
use crate::judge::StudentHistory;
use crate::model::message::{Obstacle, Term};
use crate::names;
use crate::problems::{Access, ProblemFolder};
use crate::report::pages::{self, url_encoded};
use crate::report::{Assignment, Sample, json, sets};
use crate::web::replies;

/// The shortest time between two "changed" events. Each one makes an open page fetch an update.
const EVENT_SPACING: Duration = Duration::from_millis(50);
const INPUTS: &str = "inputs.zip";

/// If the portal's `url` has a path such as `/judge`, a reverse proxy may either pass that prefix
/// on or strip it. Every route is therefore served both with and without the prefix.
pub fn router(site: Arc<Site>) -> Router {
    let prefixes = std::collections::BTreeSet::from(["", site.links.base.path.as_str()]);
    let router = prefixes.into_iter().fold(Router::new(), |router, prefix| {
        let at = |path: &str| format!("{prefix}{ROUTE}/{{secret}}{path}");
        lti::add_routes(router, prefix)
            .route(&at(""), get(home))
            .route(&at("/"), get(home))
            .route(&at("/events"), get(events))
            .route(&at("/report.json"), get(report))
            .route(&at("/attempts/{attempt}"), get(attempts::text))
            .route(&at("/attempts/{attempt}/report"), get(attempts::report))
            .route(
                &at("/problems/{problem}/again/{attempt}"),
                post(upload::repeat),
            )
            .route(
                &at("/problems/{problem}"),
                get(problem).post(upload::receive),
            )
            .route(
                &at("/problems/{problem}/{*file}"),
                get(file).post(post_to_file),
            )
    });
    router
        .fallback(async |client: Client| client.turn_away(None, Obstacle::UnknownLink))
        .layer(middleware::from_fn(language::remember_choice))
        .layer(middleware::from_fn_with_state(
            site.clone(),
            lti::allow_platform_frames,
        ))
        .layer(middleware::from_fn(replies::add_security_headers))
        .with_state(site)
}

async fn home(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let history = visitor.history(None)?;
            let now = Timestamp::now();
            let Visitor {
                course, enrolled, ..
            } = visitor;
            let allowances = course.allowances(enrolled)?;
            let offered = course.catalog.folders.iter().filter(|it| it.is_offered());
            let mut problems: Vec<_> = offered
                .map(|problem| (problem, course.terms(problem, enrolled, &allowances)))
                .filter(|(problem, terms)| problem.access(terms) != Access::Closed)
                .collect();
            problems.sort_by_key(|(problem, _)| sets::date_order(problem.date()));
            let assignments: Vec<_> = problems
                .into_iter()
                .map(|(problem, terms)| assignment(visitor, problem, terms, &history, now))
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

async fn post_to_file(visitor: Visitor, headers: HeaderMap, body: Body) -> Response {
    match visitor.path_parameter("file") {
        "try" => tries::receive(visitor, headers, body).await,
        "start" => start::receive(visitor).await,
        _ => visitor.not_found(),
    }
}

async fn problem(visitor: Visitor, uri: Uri) -> Response {
    #[derive(Deserialize)]
    struct Parameters {
        receipt: u64,
    }
    let parameters = Query::<Parameters>::try_from_uri(&uri).ok();
    visitor
        .answer(|visitor| match visitor.problem_and_access() {
            Some((problem, Access::Open)) => {
                let outcome =
                    parameters.and_then(|it| visitor.state.outcome(it.receipt, &problem.id));
                problem_page(visitor, problem, outcome.as_ref()).map(Some)
            }
            Some((problem, Access::NotStarted)) => {
                let page =
                    pages::portal::start(visitor.frame(), &problem.id, &visitor.terms(problem)?);
                Ok(Some(Html(page).into_response()))
            }
            Some((_, Access::Closed)) | None => Ok(None),
        })
        .await
}

/// Renders a problem's page. If the page follows a hand-in or a try, `outcome` is what became of it.
pub fn problem_page(
    visitor: &Visitor,
    problem: &ProblemFolder,
    outcome: Option<&Outcome>,
) -> Result<Response> {
    let Visitor {
        course, enrolled, ..
    } = visitor;
    let history = visitor.history(Some(&problem.id))?;
    let now = Timestamp::now();
    let late_cost = course.late_cost(problem, enrolled, now)?;
    let brief = assignment(visitor, problem, visitor.terms(problem)?, &history, now);
    let samples = problem.samples().take(Sample::MAX_SHOWN);
    let assignment = Assignment {
        late_cost: late_cost.map(|cost| Term::CostOfHandingIn(cost).into()),
        samples: samples.map(Sample::of).collect(),
        better_attempts: course.better_earlier_attempts(enrolled, &brief.attempts)?,
        ..brief
    };
    let outcome = outcome.map(|outcome| outcome.shown(&history.attempts));
    let page = pages::portal::problem(visitor.frame(), &history.view, &assignment, outcome);
    Ok(Html(page).into_response())
}

async fn events(visitor: Visitor) -> Response {
    replies::events(
        visitor.state.changes.subscribe(),
        EVENT_SPACING,
        visitor.permit,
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

/// Serves a problem's inputs, singly or as a zip, or a file that is handed out with its statement.
async fn file(visitor: Visitor) -> Response {
    visitor
        .answer(|visitor| {
            let Some(problem) = visitor.problem() else {
                return Ok(None);
            };
            let name = visitor.path_parameter("file");
            if name == INPUTS {
                let personal = visitor.course.personal_inputs(problem, &visitor.enrolled)?;
                let zip = visitor.site.input_zips.with(problem, &personal)?;
                return Ok(Some(download(
                    visitor,
                    &format!("{}-{INPUTS}", problem.id),
                    zip,
                )));
            }
            if let Some(case) = name
                .strip_prefix("inputs/")
                .and_then(|it| it.strip_suffix(".in"))
                && let Some(input) = input(visitor, problem, case)?
            {
                return Ok(Some(download(visitor, name, input)));
            }
            Ok(problem
                .handout
                .files
                .get(name)
                .map(|file| download(visitor, name, Bytes::from_owner(file.bytes.clone()))))
        })
        .await
}

/// Returns a case's input, if it is one of those in the student's `inputs.zip`.
fn input(visitor: &Visitor, problem: &ProblemFolder, name: &str) -> Result<Option<Bytes>> {
    let mut shared = problem.problem.cases.iter();
    if let Some(case) = shared.find(|case| case.id.as_str() == name && problem.hands_out(case)) {
        return Ok(Some(Bytes::from_owner(case.key.input.clone())));
    }
    let personal = visitor.course.personal_inputs(problem, &visitor.enrolled)?;
    let found = personal.into_iter().find(|(case, _)| case.as_str() == name);
    Ok(found.map(|(_, input)| input.into()))
}

/// Gathers what both the home page and the problem's page show.
fn assignment<'a>(
    visitor: &Visitor,
    problem: &'a ProblemFolder,
    terms: Terms,
    history: &'a StudentHistory,
    now: Timestamp,
) -> Assignment<'a> {
    let shared_inputs = problem
        .problem
        .cases
        .iter()
        .filter(|case| problem.hands_out(case))
        .map(|case| &case.id);
    let personal_inputs = history
        .view
        .problem(&problem.id)
        .map_or(&[][..], |_| &problem.settings.personal);
    Assignment {
        id: &problem.id,
        handout: &problem.handout,
        terms,
        late_cost: None,
        rules: problem.problem.task.program_rules(),
        cases: problem.case_ids().collect(),
        inputs: shared_inputs.chain(personal_inputs).collect(),
        samples: Vec::new(),
        allows_tries: problem.allows_tries(),
        better_attempts: Vec::new(),
        max_upload_mib: visitor.course.config.max_hand_in_bytes() >> 20,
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

/// Returns a reply that holds a file. Pictures and PDFs are shown in the browser, and everything
/// else is downloaded. The content security policy stops scripts in an SVG picture from running.
fn download(visitor: &Visitor, name: &str, bytes: Bytes) -> Response {
    let inert = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    let framing = format!(
        "frame-ancestors {}",
        lti::platform_frames(&visitor.course.config).frame_ancestors
    );
    let (kind, how, policy) = match names::extension(name).as_deref() {
        // A browser's built-in PDF viewer does not start under the stricter policy.
        Some("pdf") => ("application/pdf".into(), "inline", framing.as_str()),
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
