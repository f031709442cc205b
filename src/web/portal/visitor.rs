//! The student behind a request. No handler runs without one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

use super::Site;
use super::desk::Desk;
use crate::intake::Enrolled;
use crate::judge::{Course, StudentHistory};
use crate::locale::Locale;
use crate::model::message::Obstacle;
use crate::model::{Message, ProblemId};
use crate::problems::ProblemFolder;
use crate::report::pages::{self, Frame, Site as ServedBy};
use crate::report::{Audience, json};
use crate::web::replies::{self, Wanted};
use crate::web::seats::{Held, Seat};

const MAX_STREAMS_PER_STUDENT: usize = 8;
const MAX_REQUESTS_PER_STUDENT: usize = 32;
/// For a daemon that has just started to read the class.
const START_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Visitor {
    pub site: Arc<Site>,
    pub course: Course,
    pub enrolled: Enrolled,
    pub desk: Arc<Desk>,
    pub client: Client,
    /// Their link's path.
    home: String,
    /// The named parts of the request's path.
    parts: HashMap<String, String>,
    pub held: Held,
}

/// Whoever is to be answered, known or not.
#[derive(Clone)]
pub struct Client {
    pub format: Format,
    /// The browser's, or else the class's.
    pub locale: Locale,
    wanted: Wanted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Page,
    Json,
    /// For `curl` in a terminal.
    Text,
}

impl FromRequestParts<Arc<Site>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Response> {
        let parts = Path::<HashMap<String, String>>::from_request_parts(request, site).await;
        let parts = parts.map(|parts| parts.0).unwrap_or_default();
        let mut course = site.course.subscribe();
        let course = tokio::time::timeout(START_TIMEOUT, course.wait_for(Option::is_some)).await;
        let course = course.ok().and_then(|course| course.ok()?.clone());
        let client = Client::from_request_parts(request, site)
            .await
            .map_err(IntoResponse::into_response)?;
        let course = course.ok_or_else(|| client.turn_away(None, Obstacle::Unavailable))?;

        // One indexed read. On a thread it could queue behind others' pages, and an upload's bytes would wait unread.
        let secret = parts.get("secret").map_or("", String::as_str);
        let enrolled = course
            .enrolment
            .opened_by(secret, &course.store)
            .map_err(|fault| client.fail(&fault))?;
        let enrolled = enrolled
            .cloned()
            .ok_or_else(|| client.turn_away(None, Obstacle::UnknownLink))?;
        let is_stream = request
            .uri
            .path()
            .strip_suffix("/events")
            .is_some_and(|link| link.ends_with(secret));
        let most = if is_stream {
            MAX_STREAMS_PER_STUDENT
        } else {
            MAX_REQUESTS_PER_STUDENT
        };
        let held = request
            .extensions
            .get::<Arc<Seat>>()
            .and_then(|seat| seat.hold((&enrolled.student.id, is_stream), most));
        let held = held.ok_or_else(|| client.turn_away(None, Obstacle::TooManyAtOnce))?;
        let (desk, home) = (site.desks.of(&enrolled.student.id), site.links.path(secret));
        Ok(Self {
            site: site.clone(),
            course,
            enrolled,
            desk,
            client,
            home,
            parts,
            held,
        })
    }
}

impl Visitor {
    pub fn part(&self, name: &str) -> &str {
        self.parts.get(name).map_or("", String::as_str)
    }

    /// The one that the path names, if students may see it.
    pub fn problem(&self) -> Option<&ProblemFolder> {
        self.course
            .catalog
            .for_folder(self.part("problem"))
            .filter(|problem| problem.is_offered())
    }

    /// With the diffs and pictures of one problem at most.
    pub fn history(&self, explained: Option<&ProblemId>) -> Result<StudentHistory> {
        let mut history =
            self.course
                .history_of(&self.enrolled, Audience::Student, |problem, _| {
                    Some(problem) == explained
                })?;
        history.view.notices = self.desk.notices();
        Ok(history)
    }

    pub fn frame(&self) -> Frame<'_> {
        self.client.frame(ServedBy::Portal { home: &self.home })
    }

    pub fn not_found(&self) -> Response {
        self.client
            .turn_away(Some(&self.home), Obstacle::NoSuchPage)
    }

    /// Goes by the problems and the class as they are now, after a wait.
    pub fn refresh(&mut self) {
        self.course = self
            .site
            .course
            .borrow()
            .clone()
            .unwrap_or_else(|| self.course.clone());
        if let Some(enrolled) = self.course.enrolment.successor(&self.enrolled.student.id) {
            self.enrolled = enrolled.clone();
        }
    }

    /// `reply` may read the store. It gives `None` where there is no such page.
    pub async fn answer(
        mut self,
        reply: impl FnOnce(&Self) -> Result<Option<Response>> + Send + 'static,
    ) -> Response {
        let turn = self.desk.page_turn.clone().lock_owned().await;
        self.refresh();
        let answered = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            reply(&self).map_or_else(
                |fault| self.client.fail(&fault),
                |reply| reply.unwrap_or_else(|| self.not_found()),
            )
        });
        answered
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

impl FromRequestParts<Arc<Site>> for Client {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, StatusCode> {
        let wanted = request
            .extensions
            .get::<Wanted>()
            .cloned()
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        let accepted = request
            .headers
            .get(header::ACCEPT_LANGUAGE)
            .and_then(|it| Locale::accepted(it.to_str().ok()?));
        let locale = accepted
            .or_else(|| Some(site.course.borrow().as_ref()?.config.locale))
            .unwrap_or_default();
        Ok(Self {
            format: Format::of(&request.headers),
            locale,
            wanted,
        })
    }
}

impl Client {
    fn frame<'a>(&'a self, site: ServedBy<'a>) -> Frame<'a> {
        Frame {
            site,
            extent: self.wanted.extent(),
            locale: self.locale,
        }
    }

    pub fn turn_away(&self, home: Option<&str>, obstacle: Obstacle) -> Response {
        let status = match obstacle {
            Obstacle::UnknownLink | Obstacle::NoSuchPage => StatusCode::NOT_FOUND,
            Obstacle::TooManyAtOnce => StatusCode::TOO_MANY_REQUESTS,
            Obstacle::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        let (site, message) = (
            home.map_or(ServedBy::Nobody, |home| ServedBy::Portal { home }),
            obstacle.into(),
        );
        let page = || Html(pages::portal::obstacle(self.frame(site), &message)).into_response();
        (status, self.in_brief(&message).unwrap_or_else(page)).into_response()
    }

    /// A refusal for a client that wants no page.
    pub fn in_brief(&self, message: &Message) -> Option<Response> {
        match self.format {
            Format::Page => None,
            Format::Json => Some(replies::json(json::refusal(message, self.locale))),
            Format::Text => Some((message.words(self.locale) + "\n").into_response()),
        }
    }

    /// The cause may name the teacher's paths, so it goes to the log alone.
    fn fail(&self, fault: &anyhow::Error) -> Response {
        tracing::error!("the portal could not answer: {fault:#}");
        self.turn_away(None, Obstacle::Unavailable)
    }
}

impl Format {
    fn of(headers: &HeaderMap) -> Self {
        let text = |name| {
            headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .unwrap_or_default()
        };
        match text(header::ACCEPT) {
            accepted if accepted.contains("application/json") => Self::Json,
            accepted
                if !accepted.contains("text/html")
                    && text(header::USER_AGENT).starts_with("curl/") =>
            {
                Self::Text
            }
            _ => Self::Page,
        }
    }
}
