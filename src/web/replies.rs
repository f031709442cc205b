//! What the two sites' replies have in common.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::extract::{Query, Request};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::sync::watch;

use super::seats::Held;
use crate::judge::Course;
use crate::model::{Content, Secret};
use crate::report::pages::Extent;
use crate::text;
use crate::workspace::new_secret;

const RECONNECT_DELAY: Duration = Duration::from_secs(1);
/// Well within the minute after which a proxy drops a quiet connection.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// A page connects again by itself, and shows its credential again.
const STREAM_AGE: Duration = Duration::from_secs(500);

/// How much of a page is asked for.
#[derive(Clone)]
pub struct Wanted {
    is_update: bool,
    nonce: Secret,
}

impl Wanted {
    pub fn extent(&self) -> Extent<'_> {
        if self.is_update {
            Extent::Update
        } else {
            Extent::Whole {
                nonce: self.nonce.as_str(),
            }
        }
    }
}

/// Gives each request its [`Wanted`], and each reply the headers that keep its address and its content to itself.
pub async fn protect(mut request: Request, next: Next) -> Response {
    #[derive(Deserialize)]
    struct Asked {
        update: bool,
    }
    let Ok(nonce) = new_secret() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{0}'; script-src 'nonce-{0}'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
        nonce.as_str()
    );
    let is_update = Query::<Asked>::try_from_uri(request.uri()).is_ok_and(|asked| asked.update);
    request.extensions_mut().insert(Wanted { is_update, nonce });
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("x-robots-tag"), "noindex"),
    ] {
        if let Ok(value) = HeaderValue::from_str(value) {
            response.headers_mut().entry(name).or_insert(value);
        }
    }
    response
}

/// Tells an open page when to fetch itself, at most once in `spacing`. The first event comes at once, for whatever
/// changed while the page was not connected.
pub fn events<T: Send + Sync + 'static>(
    mut changes: watch::Receiver<T>,
    spacing: Duration,
    held: Held,
) -> Response {
    changes.mark_changed();
    let ends = Instant::now() + STREAM_AGE;
    let stream = futures_util::stream::unfold(
        (changes, Duration::ZERO, held),
        move |(mut changes, pause, held)| async move {
            tokio::time::sleep(pause).await;
            let (word, pause) = match tokio::time::timeout(HEARTBEAT, changes.changed()).await {
                Ok(changed) => (changed.ok().map(|()| "changed")?, spacing),
                Err(_) => ("alive", Duration::ZERO),
            };
            let event = Ok::<_, Infallible>(Event::default().retry(RECONNECT_DELAY).data(word));
            (Instant::now() < ends).then_some((event, (changes, pause, held)))
        },
    );
    ([("x-accel-buffering", "no")], Sse::new(stream)).into_response()
}

/// As plain text, with whatever is invisible drawn. `history --attempt` gives the exact bytes.
pub fn attempt_text(content: Option<Content>, course: &Course) -> Result<Option<String>> {
    let bytes = content
        .and_then(|content| content.digest())
        .map(|digest| course.store.bytes(digest))
        .transpose()?;
    Ok(bytes
        .map(|bytes| text::visible_lines(&text::decode(&bytes, course.config.region).document())))
}

pub fn too_many_connections() -> Response {
    let advice =
        "Too many of your pages or requests are open at once. Close some, and try again.\n";
    (
        StatusCode::TOO_MANY_REQUESTS,
        [(header::RETRY_AFTER, "5"), (header::CONNECTION, "close")],
        advice,
    )
        .into_response()
}

pub fn json(bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], bytes).into_response()
}
