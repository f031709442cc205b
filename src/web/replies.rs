//! The headers, event streams and simple replies that the dashboard and the portal both send.

use std::borrow::Borrow;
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

use super::connection_limits::RequestPermit;
use crate::judge::Course;
use crate::model::{Content, Secret};
use crate::report::pages::Extent;
use crate::text;
use crate::workspace::new_secret;

/// How long a browser is told to wait before it opens a closed event stream again.
const RECONNECT_DELAY: Duration = Duration::from_secs(1);
/// How often a quiet event stream sends "alive". Proxies commonly drop a connection that has been
/// silent for a minute.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// An event stream is ended after this long. The page then reconnects, so its token or link is
/// checked again.
const STREAM_AGE: Duration = Duration::from_secs(500);

/// How to render the page for one request: whole, or as an update to a page that is already open.
#[derive(Clone)]
pub struct PageOptions {
    is_update: bool,
    /// The random value in this reply's content security policy. Only styles and scripts that carry
    /// it are allowed to run.
    nonce: Secret,
}

impl PageOptions {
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

/// Which sites may show a page in a frame, and where its forms may post to, as sources of a content
/// security policy. A handler attaches this to its reply, to allow more than the default.
#[derive(Clone)]
pub struct Embedding {
    pub frame_ancestors: String,
    pub form_action: String,
}

impl Default for Embedding {
    fn default() -> Self {
        Self {
            frame_ancestors: "'none'".into(),
            form_action: "'self'".into(),
        }
    }
}

/// Middleware that attaches [`PageOptions`] to the request, and adds security headers to the reply.
///
/// A page's address contains a credential, so the headers stop the page from being cached, indexed,
/// framed or named as a referrer. A header that the handler has already set is kept.
pub async fn add_security_headers(mut request: Request, next: Next) -> Response {
    #[derive(Deserialize)]
    struct Parameters {
        update: bool,
    }
    let Ok(nonce) = new_secret() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let is_update =
        Query::<Parameters>::try_from_uri(request.uri()).is_ok_and(|parameters| parameters.update);
    request.extensions_mut().insert(PageOptions {
        is_update,
        nonce: nonce.clone(),
    });
    let mut response = next.run(request).await;
    let Embedding {
        frame_ancestors,
        form_action,
    } = response.extensions_mut().remove().unwrap_or_default();
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{0}'; script-src 'nonce-{0}'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action {form_action}; frame-ancestors {frame_ancestors}",
        nonce.as_str()
    );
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

/// Returns a stream of server-sent events that tells an open page when to fetch its content again.
///
/// "changed" is sent at most once every `spacing`. The first one is sent at once, in case something
/// changed while the page was not connected. `permit` is kept until the stream ends.
pub fn events<T: Send + Sync + 'static>(
    mut changes: watch::Receiver<T>,
    spacing: Duration,
    permit: impl Borrow<RequestPermit> + Send + 'static,
) -> Response {
    changes.mark_changed();
    let ends = Instant::now() + STREAM_AGE;
    let stream = futures_util::stream::unfold(
        (changes, Duration::ZERO, permit),
        move |(mut changes, pause, permit)| async move {
            tokio::time::sleep(pause).await;
            let (word, pause) = match tokio::time::timeout(HEARTBEAT, changes.changed()).await {
                Ok(changed) => (changed.ok().map(|()| "changed")?, spacing),
                Err(_) => ("alive", Duration::ZERO),
            };
            let event = Ok::<_, Infallible>(Event::default().retry(RECONNECT_DELAY).data(word));
            (Instant::now() < ends).then_some((event, (changes, pause, permit)))
        },
    );
    ([("x-accel-buffering", "no")], Sse::new(stream)).into_response()
}

/// Returns an attempt's file as plain text, with invisible characters made visible, or `None` if no
/// bytes were stored. For the exact bytes there is `dropjudge history --attempt`.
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
