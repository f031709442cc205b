//! The dashboard's pages. Every request passes the guard first, whatever its path.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::{Extension, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use tokio::sync::watch;

use super::Edition;
use super::guard::{Guard, random_word};
use crate::daemon::ClassSnapshot;
use crate::model::{AttemptId, StudentId};
use crate::report::pages::{self, Extent, Live};
use crate::text;

/// An open page fetches itself on each event, so events are kept apart.
const EVENT_SPACING: Duration = Duration::from_millis(250);
const RECONNECT_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Site {
    guard: Arc<Guard>,
    latest: watch::Receiver<Option<Edition>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Asked {
    token: String,
    id: String,
    update: bool,
    #[serde(skip)]
    nonce: String,
}

pub fn router(guard: Guard, latest: watch::Receiver<Option<Edition>>) -> Router {
    let site = Site { guard: Arc::new(guard), latest };
    Router::new()
        .route("/", get(class))
        .route("/student", get(student))
        .route("/attempt", get(attempt))
        .route("/events", get(events))
        .fallback(StatusCode::NOT_FOUND)
        .layer(middleware::from_fn_with_state(site.clone(), admit))
        .with_state(site)
}

async fn admit(State(site): State<Site>, mut request: Request, next: Next) -> Response {
    let Ok(nonce) = random_word() else { return StatusCode::INTERNAL_SERVER_ERROR.into_response() };
    let asked = Query::<Asked>::try_from_uri(request.uri()).map(|asked| asked.0).unwrap_or_default();
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'"
    );
    let mut response = if site.guard.accepts_host(host) && site.guard.accepts_token(&asked.token) {
        request.extensions_mut().insert(Asked { nonce, ..asked });
        next.run(request).await
    } else {
        let advice = "Open the address that `dropjudge status` prints, with its token.\n";
        (StatusCode::FORBIDDEN, [(header::CONNECTION, "close")], advice).into_response()
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(
        headers.into_iter().filter_map(|(name, value)| Some((name, HeaderValue::from_str(value).ok()?))),
    );
    response
}

async fn class(State(site): State<Site>, Extension(asked): Extension<Asked>) -> Response {
    site.render(move |snapshot| {
        Ok(Some(Html(pages::live_class(asked.live(), &snapshot.class, &snapshot.feed))))
    })
    .await
}

async fn student(State(site): State<Site>, Extension(asked): Extension<Asked>) -> Response {
    site.render(move |ClassSnapshot { course, class, .. }| {
        let id = StudentId::new(&asked.id);
        let Some(enrolled) = course.enrolment.students.get(&id) else { return Ok(None) };
        let mut history = course.history_of(enrolled, |_, _| true)?;
        history.view.notices = class.notices_about(&id);
        Ok(Some(Html(pages::live_student(asked.live(), &history.view, &history.attempts))))
    })
    .await
}

/// As plain text, with whatever is invisible drawn. `history --attempt` gives the exact bytes.
async fn attempt(State(site): State<Site>, Extension(asked): Extension<Asked>) -> Response {
    site.render(move |snapshot| {
        let store = &snapshot.course.store;
        let content = asked.id.parse().map_or(Ok(None), |id| store.attempt_content(AttemptId(id)))?;
        let bytes =
            content.and_then(|content| content.digest()).map(|digest| store.bytes(digest)).transpose()?;
        Ok(bytes.map(|bytes| {
            text::visible_lines(&text::decode(&bytes, snapshot.course.config.region).document())
        }))
    })
    .await
}

/// The first event comes at once, for whatever changed while the page was not connected.
async fn events(State(mut site): State<Site>) -> Response {
    site.latest.mark_changed();
    let stream = futures_util::stream::unfold((site.latest, Duration::ZERO), async |(mut latest, pause)| {
        tokio::time::sleep(pause).await;
        latest.changed().await.ok()?;
        Some((
            Ok::<_, Infallible>(Event::default().retry(RECONNECT_DELAY).data("changed")),
            (latest, EVENT_SPACING),
        ))
    });
    Sse::new(stream).into_response()
}

impl Site {
    /// Waits for the first pass.
    async fn render<Page: IntoResponse>(
        mut self,
        page: impl FnOnce(&ClassSnapshot) -> Result<Option<Page>> + Send + 'static,
    ) -> Response {
        let edition = self.latest.wait_for(Option::is_some).await.ok().and_then(|edition| edition.clone());
        let Some(edition) = edition else { return StatusCode::SERVICE_UNAVAILABLE.into_response() };
        let rendered = tokio::task::spawn_blocking(move || match page(&edition.snapshot) {
            Ok(Some(page)) => page.into_response(),
            Ok(None) => (StatusCode::NOT_FOUND, "There is no such student or attempt.\n").into_response(),
            Err(fault) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{fault:#}\n")).into_response(),
        });
        rendered.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

impl Asked {
    fn live(&self) -> Live<'_> {
        Live {
            token: &self.token,
            extent: if self.update { Extent::Update } else { Extent::Whole { nonce: &self.nonce } },
        }
    }
}
