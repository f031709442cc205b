//! Works out who sent a request, and which students they may see.
//!
//! Every handler takes a [`Viewer`], and reaches students only through it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::{FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::routes::Site;
use crate::daemon::ClassSnapshot;
use crate::intake::Enrolled;
use crate::judge::Course;
use crate::locale::Locale;
use crate::model::{Assistant, AttemptId, Notice, Secret, Student, StudentId};
use crate::names::label_key;
use crate::report::pages::{Frame, Site as ServedBy};
use crate::report::{Class, News};
use crate::web::replies::PageOptions;
use crate::workspace::User;

/// How long a request waits for a daemon that has just started to grade the class.
const START_TIMEOUT: Duration = Duration::from_secs(600);

/// The teacher or an assistant, with the class as it was when their request came.
#[derive(Clone)]
pub(super) struct Viewer {
    pub site: Site,
    role: Role,
    token: String,
    page_options: PageOptions,
    snapshot: Arc<ClassSnapshot>,
}

#[derive(Clone)]
enum Role {
    Teacher,
    Assistant(Assistant),
}

/// A [`Viewer`] who is the teacher. For anyone else, a route that takes this does not exist.
pub(super) struct Teacher(pub Viewer);

#[derive(Deserialize)]
struct Credential {
    token: String,
}

impl Viewer {
    /// Returns `None` if the request has no valid token.
    pub async fn identify(mut site: Site, request: &Parts) -> Option<Self> {
        let token = Query::<Credential>::try_from_uri(&request.uri)
            .ok()?
            .0
            .token;
        Secret::parse(&token)?;
        let latest = tokio::time::timeout(START_TIMEOUT, site.latest.wait_for(Option::is_some));
        let snapshot = latest.await.ok()?.ok()?.as_ref()?.snapshot.clone();
        Some(Self {
            role: role_of(&token, &site, &snapshot.course)?,
            page_options: request.extensions.get::<PageOptions>()?.clone(),
            site,
            token,
            snapshot,
        })
    }

    /// The same person with the latest class, or `None` if their address has stopped working.
    pub fn refreshed(&self) -> Option<Self> {
        let snapshot = self.site.latest.borrow().as_ref()?.snapshot.clone();
        Some(Self {
            role: role_of(&self.token, &self.site, &snapshot.course)?,
            snapshot,
            ..self.clone()
        })
    }

    pub fn is_teacher(&self) -> bool {
        matches!(self.role, Role::Teacher)
    }

    /// The name that this person's grants are recorded under.
    pub fn name(&self) -> String {
        match &self.role {
            Role::Teacher => User::current().name(),
            Role::Assistant(assistant) => assistant.name.clone(),
        }
    }

    /// The sections that this person is limited to, or `None` if they may see everyone.
    pub fn sections(&self) -> Option<&[String]> {
        match &self.role {
            Role::Assistant(Assistant { sections, .. }) if !sections.is_empty() => Some(sections),
            Role::Assistant(_) | Role::Teacher => None,
        }
    }

    pub fn may_see(&self, student: &Student) -> bool {
        let own = student.section.as_deref().map(label_key);
        let is_own = |section: &String| own.as_deref() == Some(&*label_key(section));
        self.sections()
            .is_none_or(|sections| sections.iter().any(is_own))
    }

    /// Finds a student of the class, if this person may see them.
    pub fn student(&self, id: &StudentId) -> Option<&Enrolled> {
        let enrolled = self.course().enrolment.students.get(id);
        enrolled.filter(|it| self.may_see(&it.student))
    }

    /// Whether an attempt was handed in by a student whom this person may see, or for such a student's
    /// team.
    pub fn may_see_attempt(&self, id: AttemptId) -> Result<bool> {
        let enrolment = &self.course().enrolment;
        let Some((folder, team)) = self.course().store.attempt_owner(id)? else {
            return Ok(false);
        };
        let teams = enrolment.teams.iter().filter(|it| Some(it.id) == team);
        Ok(self.sections().is_none()
            || self
                .student(&enrolment.directory.student(folder.as_str()))
                .is_some()
            || teams.flat_map(|it| &it.members).any(|it| self.may_see(it)))
    }

    /// The class, with only the students whom this person may see. The notices about the course as a
    /// whole may name anyone, so someone who is limited to sections is told only which problems have an
    /// error.
    pub fn class(&self) -> Cow<'_, Class> {
        let class = &self.snapshot.class;
        if self.sections().is_none() {
            return Cow::Borrowed(class);
        }
        let errors = class.own_notices.iter().filter(|it| it.is_error());
        let without_words = |error: &Notice| {
            let problem = error.problem.as_ref()?;
            let path = self
                .course()
                .config
                .paths
                .shown(&self.course().config.paths.problems);
            let words = "this problem has an error, which the teacher must fix";
            Some(Notice::error(path.join(problem.as_str()), words).about(problem))
        };
        let mut own = Class {
            own_notices: errors.filter_map(without_words).collect(),
            review_warning: None,
            outbox: None,
            ..class.clone()
        };
        own.students.retain(|view| self.may_see(&view.student));
        Cow::Owned(own)
    }

    /// The latest verdicts of the students whom this person may see, oldest first.
    pub fn feed(&self) -> Vec<&News> {
        let feed = self.snapshot.feed.iter();
        feed.filter(|news| self.student(&news.student).is_some())
            .collect()
    }

    /// The course, which knows every student. Look students up with [`Self::student`] instead.
    pub fn course(&self) -> &Course {
        &self.snapshot.course
    }

    /// The whole class, whoever is asking. Whatever is made from it must be filtered before it is
    /// shown.
    pub fn unfiltered_snapshot(&self) -> &ClassSnapshot {
        &self.snapshot
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame {
            site: ServedBy::Dashboard {
                token: &self.token,
                is_teacher: self.is_teacher(),
            },
            extent: self.page_options.extent(),
            locale: Locale::ENGLISH,
        }
    }

    /// Calls `reply` on a thread where it may block, for example to read the store.
    pub async fn answer<Reply: IntoResponse>(
        self,
        reply: impl FnOnce(&Self) -> Result<Reply> + Send + 'static,
    ) -> Response {
        let answered = tokio::task::spawn_blocking(move || {
            reply(&self)
                .map_err(|fault| (StatusCode::INTERNAL_SERVER_ERROR, format!("{fault:#}\n")))
                .into_response()
        });
        answered
            .await
            .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

/// An assistant's token is looked up for each request, so that removing them takes effect at once.
fn role_of(token: &str, site: &Site, course: &Course) -> Option<Role> {
    if site.guard.token.matches(token) {
        return Some(Role::Teacher);
    }
    let found = course.store.assistant_with_token(token);
    let found = found.inspect_err(|fault| tracing::error!("cannot read the staff: {fault:#}"));
    found.ok()?.map(Role::Assistant)
}

impl FromRequestParts<Site> for Viewer {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, _: &Site) -> Result<Self, StatusCode> {
        request.extensions.remove().ok_or(StatusCode::FORBIDDEN)
    }
}

impl FromRequestParts<Site> for Teacher {
    type Rejection = StatusCode;

    async fn from_request_parts(request: &mut Parts, site: &Site) -> Result<Self, StatusCode> {
        let viewer = Viewer::from_request_parts(request, site).await?;
        viewer
            .is_teacher()
            .then(|| Self(viewer))
            .ok_or(StatusCode::NOT_FOUND)
    }
}
