//! The dashboard's routes. Every request is checked by the guard first, whatever its path.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::{Extension, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use tokio::sync::watch;

use super::Latest;
use super::compare::compare;
use super::copy_search::CopySearch;
use super::guard::Guard;
use crate::daemon::ClassSnapshot;
use crate::locale::Locale;
use crate::model::{AttemptId, StudentId};
use crate::report::Audience;
use crate::report::pages::{self, Edition, Frame, Site as ServedBy, TeacherExtras};
use crate::web::Links;
use crate::web::connection_limits::Connection;
use crate::web::replies::{self, PageOptions};
use crate::workspace::lock;

/// The shortest time between two "changed" events. Each one makes an open page fetch an update.
const EVENT_SPACING: Duration = Duration::from_millis(250);
/// This limit and the next add up to less than the server's limit on connections, so one IP address
/// cannot use every connection.
const MAX_STREAMS_PER_ADDRESS: usize = 48;
const MAX_REQUESTS_PER_ADDRESS: usize = 48;
/// How many editions of the class page are remembered. An open page with an older edition is sent
/// its lists in full.
const EDITIONS_KEPT: usize = 32;

/// The state that all requests share.
#[derive(Clone)]
pub(super) struct Site {
    guard: Arc<Guard>,
    latest: watch::Receiver<Option<Latest>>,
    /// The editions of the class page that were sent most recently, newest last.
    editions: Arc<Mutex<VecDeque<Arc<Edition>>>>,
    pub copy_search: Arc<CopySearch>,
}

/// The query parameters of a request. Those that are left out are empty.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Parameters {
    token: String,
    /// The student or the attempt to show.
    id: String,
    /// The id of the edition that the open page already has.
    since: String,
    /// "student" to show a report as its student sees it.
    view: String,
}

pub fn router(guard: Guard, latest: &watch::Sender<Option<Latest>>) -> Router {
    let site = Site {
        guard: Arc::new(guard),
        latest: latest.subscribe(),
        editions: Arc::default(),
        copy_search: Arc::new(CopySearch::new(latest.clone())),
    };
    Router::new()
        .route("/", get(class))
        .route("/student", get(student))
        .route("/attempt", get(attempt))
        .route("/compare", get(compare))
        .fallback(StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(site.clone(), admit))
        .layer(middleware::from_fn(replies::add_security_headers))
        .with_state(site)
}

/// Middleware that checks the request's host and token, and applies the limits per address.
async fn admit(
    State(site): State<Site>,
    Extension(connection): Extension<Arc<Connection>>,
    Extension(address): Extension<IpAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let parameters = Query::<Parameters>::try_from_uri(request.uri())
        .map(|parameters| parameters.0)
        .unwrap_or_default();
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    if !site.guard.accepts_host(host) || !site.guard.token.matches(&parameters.token) {
        let advice = "Open the address that `dropjudge status` prints, with its token.\n";
        return (
            StatusCode::FORBIDDEN,
            [(header::CONNECTION, "close")],
            advice,
        )
            .into_response();
    }
    // The event stream is answered here and has no route, because it must keep its permit after
    // this function returns.
    let is_stream = request.uri().path() == "/events";
    let limit = if is_stream {
        MAX_STREAMS_PER_ADDRESS
    } else {
        MAX_REQUESTS_PER_ADDRESS
    };
    match connection.begin_request((address, is_stream), limit) {
        None => replies::too_many_connections(),
        Some(permit) if is_stream => replies::events(site.latest, EVENT_SPACING, permit),
        Some(_permit) => {
            request.extensions_mut().insert(parameters);
            next.run(request).await
        }
    }
}

async fn class(
    State(site): State<Site>,
    Extension(parameters): Extension<Parameters>,
    Extension(page_options): Extension<PageOptions>,
) -> Response {
    let editions = site.editions.clone();
    let copy_search = site.copy_search.clone();
    site.render(move |snapshot| {
        let before = lock(&editions)
            .iter()
            .find(|edition| edition.id() == parameters.since)
            .cloned();
        let (page, edition) = pages::live_class(
            parameters.frame(&page_options),
            &snapshot.class,
            &copy_search.copies(snapshot),
            &snapshot.feed,
            before.as_deref(),
        );
        let mut editions = lock(&editions);
        editions.retain(|old| old.id() != edition.id());
        if editions.len() == EDITIONS_KEPT {
            editions.pop_front();
        }
        editions.push_back(Arc::new(edition));
        Ok(Html(page))
    })
    .await
}

async fn student(
    State(site): State<Site>,
    Extension(parameters): Extension<Parameters>,
    Extension(page_options): Extension<PageOptions>,
) -> Response {
    site.render(move |ClassSnapshot { course, class, .. }| {
        let id = StudentId::new(&parameters.id);
        let frame = parameters.frame(&page_options);
        let Some(enrolled) = course.enrolment.students.get(&id) else {
            let successor = course
                .enrolment
                .successor(&id)
                .map(|enrolled| &enrolled.student);
            return Ok((
                StatusCode::NOT_FOUND,
                Html(pages::gone_student(frame, &id, successor)),
            ));
        };
        let audience = if parameters.view == "student" {
            Audience::Student
        } else {
            Audience::Teacher
        };
        let frame = if audience == Audience::Student {
            Frame {
                locale: course.config.locale,
                ..frame
            }
        } else {
            frame
        };
        let mut history = course.history_of(enrolled, audience, |_, _| true)?;
        history.view.notices = class.notices_about(&id, audience);
        let link = Links::of(&course.config)?
            .map(|links| links.for_student(&id, course))
            .transpose()?;
        let teacher_extras = TeacherExtras {
            audience,
            attempts: &history.attempts,
            link: link.as_deref(),
        };
        Ok((
            StatusCode::OK,
            Html(pages::live_student(frame, &history.view, teacher_extras)),
        ))
    })
    .await
}

async fn attempt(
    State(site): State<Site>,
    Extension(parameters): Extension<Parameters>,
) -> Response {
    site.render(move |ClassSnapshot { course, .. }| {
        let content = parameters
            .id
            .parse()
            .map_or(Ok(None), |id| course.store.attempt_content(AttemptId(id)))?;
        Ok(replies::attempt_text(content, course)?
            .ok_or((StatusCode::NOT_FOUND, "There is no such attempt.\n")))
    })
    .await
}

impl Site {
    /// Calls `page` with the latest snapshot, on a thread where it may block. If the daemon has
    /// only just started, this waits for the first snapshot.
    pub(super) async fn render<Page: IntoResponse>(
        mut self,
        page: impl FnOnce(&ClassSnapshot) -> Result<Page> + Send + 'static,
    ) -> Response {
        let latest = self
            .latest
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|latest| latest.clone());
        let Some(latest) = latest else {
            return StatusCode::SERVICE_UNAVAILABLE.into_response();
        };
        let rendered = tokio::task::spawn_blocking(move || {
            page(&latest.snapshot)
                .map_err(|fault| (StatusCode::INTERNAL_SERVER_ERROR, format!("{fault:#}\n")))
                .into_response()
        });
        rendered
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

impl Parameters {
    pub(super) fn frame<'a>(&'a self, page_options: &'a PageOptions) -> Frame<'a> {
        Frame {
            site: ServedBy::Dashboard { token: &self.token },
            extent: page_options.extent(),
            locale: Locale::ENGLISH,
        }
    }
}
