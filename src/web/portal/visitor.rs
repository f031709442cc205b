//! Works out who sent a request, and in which format and language to answer.
//!
//! Every handler under a student's link takes a [`Visitor`], so no handler runs unless the link is
//! valid.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

use super::student_state::StudentState;
use super::{Site, language};
use crate::grading::Terms;
use crate::intake::Enrolled;
use crate::judge::{Course, StudentHistory};
use crate::locale::Locale;
use crate::model::message::Obstacle;
use crate::model::{Message, ProblemId};
use crate::problems::{Access, ProblemFolder};
use crate::report::pages::{self, Frame, Site as ServedBy};
use crate::report::{AttemptView, Audience, json};
use crate::web::connection_limits::{Connection, RequestPermit};
use crate::web::replies::{self, PageOptions};

const MAX_STREAMS_PER_STUDENT: usize = 8;
const MAX_REQUESTS_PER_STUDENT: usize = 32;

/// A request from a student whose link is valid.
pub struct Visitor {
    pub site: Arc<Site>,
    pub course: Course,
    pub enrolled: Enrolled,
    pub state: Arc<StudentState>,
    pub client: Client,
    /// The path of the student's link, which is also the path of their home page.
    home: String,
    /// The values of the route's placeholders, such as `{problem}`.
    path_parameters: HashMap<String, String>,
    pub permit: RequestPermit,
}

/// How to answer a request. Unlike a [`Visitor`], this exists even if the link is not valid.
#[derive(Clone)]
pub struct Client {
    pub format: Format,
    /// The language that the student chose or their browser prefers, or else the class's language.
    pub locale: Locale,
    /// Whether `Accept` names HTML. A script that accepts anything gets pages too, but no redirect.
    asks_for_html: bool,
    page_options: PageOptions,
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
        let path_parameters =
            Path::<HashMap<String, String>>::from_request_parts(request, site).await;
        let path_parameters = path_parameters
            .map(|path_parameters| path_parameters.0)
            .unwrap_or_default();
        let course = site.current_course().await;
        let client = Client::from_request_parts(request, site)
            .await
            .map_err(IntoResponse::into_response)?;
        let course = course.ok_or_else(|| client.turn_away(None, Obstacle::Unavailable))?;

        // The link is looked up right here, though that blocks, because it is one indexed read. On
        // a blocking thread the lookup could queue behind other students' pages. An upload's body
        // would lie unread meanwhile, and its arrival time would be later than it should be.
        let secret = path_parameters.get("secret").map_or("", String::as_str);
        let enrolled = course
            .enrolment
            .student_with_link(secret, &course.store)
            .map_err(|fault| client.fail(&fault))?;
        let enrolled = enrolled
            .cloned()
            .ok_or_else(|| client.turn_away(None, Obstacle::UnknownLink))?;
        let is_stream = request
            .uri
            .path()
            .strip_suffix("/events")
            .is_some_and(|link| link.ends_with(secret));
        let limit = if is_stream {
            MAX_STREAMS_PER_STUDENT
        } else {
            MAX_REQUESTS_PER_STUDENT
        };
        let permit = request
            .extensions
            .get::<Arc<Connection>>()
            .and_then(|connection| {
                connection.begin_request((&enrolled.student.id, is_stream), limit)
            });
        let permit = permit.ok_or_else(|| client.turn_away(None, Obstacle::TooManyAtOnce))?;
        let state = site.student_states.of(&enrolled.student.id);
        let home = site.links.path(secret);
        Ok(Self {
            site: site.clone(),
            course,
            enrolled,
            state,
            client,
            home,
            path_parameters,
            permit,
        })
    }
}

impl Visitor {
    pub fn path_parameter(&self, name: &str) -> &str {
        self.path_parameters.get(name).map_or("", String::as_str)
    }

    /// Returns the problem that the path names, if the student may see all of it.
    pub fn problem(&self) -> Option<&ProblemFolder> {
        let (problem, access) = self.problem_and_access()?;
        (access == Access::Open).then_some(problem)
    }

    /// Returns the problem that the path names, and how much of it the student may see. If that
    /// cannot be worked out, they see nothing.
    pub fn problem_and_access(&self) -> Option<(&ProblemFolder, Access)> {
        let named = self
            .course
            .catalog
            .for_folder(self.path_parameter("problem"));
        let problem = named.filter(|problem| problem.is_offered())?;
        if problem.is_public() {
            return Some((problem, Access::Open));
        }
        let terms = self.terms(problem);
        let terms =
            terms.inspect_err(|fault| tracing::error!("the portal could not answer: {fault:#}"));
        Some((problem, problem.access(&terms.ok()?)))
    }

    pub fn terms(&self, problem: &ProblemFolder) -> Result<Terms> {
        let allowances = self.course.allowances(&self.enrolled)?;
        Ok(self.course.terms(problem, &self.enrolled, &allowances))
    }

    /// Grades the student's stored attempts, and returns what the student may see. Diffs and
    /// pictures take work to make, so only the problem `explained` gets them.
    pub fn history(&self, explained: Option<&ProblemId>) -> Result<StudentHistory> {
        let mut history =
            self.course
                .history_of(&self.enrolled, Audience::Student, |problem, _| {
                    Some(problem) == explained
                })?;
        history.view.notices = self.state.notices();
        Ok(history)
    }

    /// Returns the attempt that the path names. It is looked up in the student's view of their own
    /// history, so neither a classmate's attempt nor one at a hidden problem is found.
    pub fn attempt(&self) -> Result<Option<AttemptView>> {
        let id = self.path_parameter("attempt");
        let mut own = self.history(None)?.attempts.into_iter();
        Ok(own.find(|it| it.attempt.id.0.to_string() == id))
    }

    pub fn frame(&self) -> Frame<'_> {
        self.client.frame(ServedBy::Portal { home: &self.home })
    }

    pub fn not_found(&self) -> Response {
        self.client
            .turn_away(Some(&self.home), Obstacle::NoSuchPage)
    }

    /// Switches to the latest course. Call this after waiting, since the problems may have changed
    /// or the student may have been renamed in the meantime.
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

    /// Calls `reply` on a thread where it may block, for example to read the store. If `reply`
    /// returns `None`, the student is told that there is no such page.
    pub async fn answer(
        mut self,
        reply: impl FnOnce(&Self) -> Result<Option<Response>> + Send + 'static,
    ) -> Response {
        let turn = self.state.page_lock.clone().lock_owned().await;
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
        let page_options = request
            .extensions
            .get::<PageOptions>()
            .cloned()
            .ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        let locale = language::wanted(&request.uri, &request.headers)
            .or_else(|| Some(site.course.borrow().as_ref()?.config.locale))
            .unwrap_or_default();
        Ok(Self {
            format: Format::of(&request.headers),
            locale,
            asks_for_html: (request.headers.get(header::ACCEPT))
                .is_some_and(|it| it.to_str().is_ok_and(|it| it.contains("text/html"))),
            page_options,
        })
    }
}

impl Client {
    /// Whether a `POST` comes from a browser that will show the reply as its next page.
    pub fn is_browser_form(&self) -> bool {
        self.format == Format::Page && self.asks_for_html
    }

    fn frame<'a>(&'a self, site: ServedBy<'a>) -> Frame<'a> {
        Frame {
            site,
            extent: self.page_options.extent(),
            locale: self.locale,
        }
    }

    /// Returns an error reply in the client's format. If `home` is given, the error page links to
    /// it.
    pub fn turn_away(&self, home: Option<&str>, obstacle: Obstacle) -> Response {
        let status = match obstacle {
            Obstacle::UnknownLink | Obstacle::NoSuchPage => StatusCode::NOT_FOUND,
            Obstacle::TooManyAtOnce => StatusCode::TOO_MANY_REQUESTS,
            Obstacle::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        let site = home.map_or(ServedBy::PortalWithoutLink, |home| ServedBy::Portal {
            home,
        });
        self.error_reply(status, site, &obstacle.into())
    }

    pub fn launch_frame(&self) -> Frame<'_> {
        self.frame(ServedBy::Launch)
    }

    pub fn refuse_launch(&self, status: StatusCode, message: &Message) -> Response {
        self.error_reply(status, ServedBy::Launch, message)
    }

    fn error_reply(&self, status: StatusCode, site: ServedBy, message: &Message) -> Response {
        let page = || Html(pages::portal::obstacle(self.frame(site), message)).into_response();
        (
            status,
            self.refusal_without_page(message).unwrap_or_else(page),
        )
            .into_response()
    }

    /// Returns `message` as JSON or plain text, or `None` if the client wants an HTML page.
    pub fn refusal_without_page(&self, message: &Message) -> Option<Response> {
        match self.format {
            Format::Page => None,
            Format::Json => Some(replies::json(json::refusal(message, self.locale))),
            Format::Text => Some((message.words(self.locale) + "\n").into_response()),
        }
    }

    /// Logs an internal error, and tells the client only that the judge is unavailable. The error
    /// may name the teacher's paths, which a student must not see.
    pub fn fail(&self, fault: &anyhow::Error) -> Response {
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
