//! The dashboard's pages. Every request passes the guard first, whatever its path.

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
use super::guard::Guard;
use crate::daemon::ClassSnapshot;
use crate::locale::Locale;
use crate::model::{AttemptId, StudentId};
use crate::report::Audience;
use crate::report::pages::{self, Edition, Frame, Inspection, Site as ServedBy};
use crate::web::Links;
use crate::web::replies::{self, Wanted};
use crate::web::seats::Seat;
use crate::workspace::lock;

/// An open page fetches what has changed on each event, so events are kept apart.
const EVENT_SPACING: Duration = Duration::from_millis(250);
/// Together they stay below the server's connections, so one address cannot take them all.
const MAX_STREAMS_PER_ADDRESS: usize = 48;
const MAX_REQUESTS_PER_ADDRESS: usize = 48;
/// A page that is further behind is sent whole.
const EDITIONS_KEPT: usize = 32;

#[derive(Clone)]
struct Site {
    guard: Arc<Guard>,
    latest: watch::Receiver<Option<Latest>>,
    /// Those of the class's page that were last sent, newest last.
    editions: Arc<Mutex<VecDeque<Arc<Edition>>>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Asked {
    token: String,
    id: String,
    /// The edition that the page has now.
    since: String,
    /// "student" for a report as its student sees it.
    view: String,
}

pub fn router(guard: Guard, latest: watch::Receiver<Option<Latest>>) -> Router {
    let site = Site {
        guard: Arc::new(guard),
        latest,
        editions: Arc::default(),
    };
    Router::new()
        .route("/", get(class))
        .route("/student", get(student))
        .route("/attempt", get(attempt))
        .fallback(StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(site.clone(), admit))
        .layer(middleware::from_fn(replies::protect))
        .with_state(site)
}

async fn admit(
    State(site): State<Site>,
    Extension(seat): Extension<Arc<Seat>>,
    Extension(address): Extension<IpAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let asked = Query::<Asked>::try_from_uri(request.uri())
        .map(|asked| asked.0)
        .unwrap_or_default();
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    if !site.guard.accepts_host(host) || !site.guard.token.matches(&asked.token) {
        let advice = "Open the address that `dropjudge status` prints, with its token.\n";
        return (
            StatusCode::FORBIDDEN,
            [(header::CONNECTION, "close")],
            advice,
        )
            .into_response();
    }
    // A stream keeps its seat after this returns.
    let is_stream = request.uri().path() == "/events";
    let most = if is_stream {
        MAX_STREAMS_PER_ADDRESS
    } else {
        MAX_REQUESTS_PER_ADDRESS
    };
    match seat.hold((address, is_stream), most) {
        None => replies::too_many_connections(),
        Some(held) if is_stream => replies::events(site.latest, EVENT_SPACING, held),
        Some(_held) => {
            request.extensions_mut().insert(asked);
            next.run(request).await
        }
    }
}

async fn class(
    State(site): State<Site>,
    Extension(asked): Extension<Asked>,
    Extension(wanted): Extension<Wanted>,
) -> Response {
    let editions = site.editions.clone();
    site.render(move |snapshot| {
        let before = lock(&editions)
            .iter()
            .find(|edition| edition.id() == asked.since)
            .cloned();
        let (page, edition) = pages::live_class(
            asked.frame(&wanted),
            &snapshot.class,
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
    Extension(asked): Extension<Asked>,
    Extension(wanted): Extension<Wanted>,
) -> Response {
    site.render(move |ClassSnapshot { course, class, .. }| {
        let (id, frame) = (StudentId::new(&asked.id), asked.frame(&wanted));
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
        let audience = if asked.view == "student" {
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
        let inspection = Inspection {
            audience,
            attempts: &history.attempts,
            link: link.as_deref(),
        };
        Ok((
            StatusCode::OK,
            Html(pages::live_student(frame, &history.view, inspection)),
        ))
    })
    .await
}

async fn attempt(State(site): State<Site>, Extension(asked): Extension<Asked>) -> Response {
    site.render(move |ClassSnapshot { course, .. }| {
        let content = asked
            .id
            .parse()
            .map_or(Ok(None), |id| course.store.attempt_content(AttemptId(id)))?;
        Ok(replies::attempt_text(content, course)?
            .ok_or((StatusCode::NOT_FOUND, "There is no such attempt.\n")))
    })
    .await
}

impl Site {
    /// Waits for the first pass.
    async fn render<Page: IntoResponse>(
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

impl Asked {
    fn frame<'a>(&'a self, wanted: &'a Wanted) -> Frame<'a> {
        Frame {
            site: ServedBy::Dashboard { token: &self.token },
            extent: wanted.extent(),
            locale: Locale::ENGLISH,
        }
    }
}
