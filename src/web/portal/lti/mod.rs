//! The portal's routes for LTI, which are the only ones that need no student's link.
//!
//! `launch` has the login and the launch, and `setup` has the public key and the registration.
//! `teacher` makes the pages that a teacher's launch shows. While a workspace does not use LTI, every
//! one of these routes answers as an unknown address does.

mod launch;
mod setup;
mod teacher;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::{FromRequest, FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use jiff::Timestamp;
use tokio::sync::OnceCell;

use super::Site;
use super::visitor::Client;
use crate::config::{Config, Lti};
use crate::judge::Course;
use crate::lti::{Logins, PlatformKeys, Route, ToolKey};
use crate::model::message::Obstacle;
use crate::text;
use crate::web::replies::Embedding;

/// The largest form that is read. A launch's token is a few kilobytes.
const MAX_FORM_BYTES: usize = 256 << 10;
const FORM_TIMEOUT: Duration = Duration::from_secs(20);

/// What the routes remember between requests.
#[derive(Default)]
pub struct LtiState {
    logins: Mutex<Logins>,
    platform_keys: Mutex<PlatformKeys>,
    /// Held during a request to the platform. At most one of the portal's threads then waits for
    /// the platform, and the others go on serving students.
    outgoing_request: Arc<tokio::sync::Mutex<()>>,
    tool_key: OnceCell<Arc<ToolKey>>,
}

/// A request to one of the routes, in a workspace that uses LTI.
struct LtiRequest {
    site: Arc<Site>,
    course: Course,
    client: Client,
    /// The fields of the query and of the form together, since a login may come as either.
    parameters: HashMap<String, String>,
}

pub fn add_routes(router: Router<Arc<Site>>, prefix: &str) -> Router<Arc<Site>> {
    let at = |route: Route| format!("{prefix}{}", route.path());
    router
        .route(&at(Route::Login), any(launch::login))
        .route(&at(Route::Launch), any(launch::launch))
        .route(&at(Route::Keys), any(setup::keys))
        .route(&at(Route::Register), any(setup::register))
}

/// Middleware that lets the platform show students' pages in a frame.
pub async fn allow_platform_frames(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = next.run(request).await;
    if let Some(course) = &*site.course.borrow() {
        response
            .extensions_mut()
            .get_or_insert_with(|| platform_frames(&course.config));
    }
    response
}

pub fn platform_frames(config: &Config) -> Embedding {
    let origins = config
        .platform()
        .map(|platform| text::joined(platform.origins(), " "));
    origins.map_or_else(Embedding::default, |frame_ancestors| Embedding {
        frame_ancestors,
        ..Embedding::default()
    })
}

/// Lets any site show a page in a frame. Refusals and the teacher's pages need this. They explain
/// what is wrong with `[lti]`, so they must show even if `[lti]` lacks the platform's origin.
fn in_any_frame(mut response: Response) -> Response {
    let embedding = response
        .extensions_mut()
        .get_or_insert_default::<Embedding>();
    embedding.frame_ancestors = "*".into();
    response
}

impl FromRequest<Arc<Site>> for LtiRequest {
    type Rejection = Response;

    async fn from_request(request: Request, site: &Arc<Site>) -> Result<Self, Response> {
        let (mut head, body) = request.into_parts();
        let course = site.current_course().await;
        let client = Client::from_request_parts(&mut head, site)
            .await
            .map_err(IntoResponse::into_response)?;
        let course = course.ok_or_else(|| client.turn_away(None, Obstacle::Unavailable))?;
        // A platform registers the tool before there is anything to write under [lti].
        let is_for_setup = [Route::Keys, Route::Register]
            .iter()
            .any(|it| head.uri.path().ends_with(it.path()));
        let is_invited = || {
            course
                .store
                .has_invitation(Timestamp::now())
                .unwrap_or(false)
        };
        if course.config.lti == Lti::Off && !(is_for_setup && is_invited()) {
            return Err(client.turn_away(None, Obstacle::UnknownLink));
        }
        let form =
            match tokio::time::timeout(FORM_TIMEOUT, axum::body::to_bytes(body, MAX_FORM_BYTES))
                .await
            {
                Ok(Ok(form)) => form,
                Ok(Err(_)) => return Err(StatusCode::PAYLOAD_TOO_LARGE.into_response()),
                Err(_) => return Err(StatusCode::REQUEST_TIMEOUT.into_response()),
            };
        let query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
        Ok(Self {
            site: site.clone(),
            course,
            client,
            parameters: query
                .into_owned()
                .chain(form_urlencoded::parse(&form).into_owned())
                .collect(),
        })
    }
}

impl LtiRequest {
    fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }

    async fn tool_key(&self) -> Result<Arc<ToolKey>> {
        let state = self.course.config.paths.state.clone();
        let load = || blocking(move || ToolKey::load(&state).map(Arc::new));
        self.site.lti.tool_key.get_or_try_init(load).await.cloned()
    }

    /// Runs `work`, which sends requests to the platform, once no other such work is running.
    async fn call_platform<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.site.lti.outgoing_request.clone().lock_owned().await;
        blocking(move || {
            let _turn = turn;
            work()
        })
        .await
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
