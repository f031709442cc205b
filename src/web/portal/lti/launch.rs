//! The login and the launch, which take someone from a click on the platform to their page.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};

use super::{LtiRequest, blocking, in_any_frame, teacher};
use crate::config::Platform;
use crate::judge::Course;
use crate::lti::{self, Launch, LaunchFault, LoginRequest};
use crate::model::StudentId;
use crate::model::message::{LaunchRefusal, Obstacle};
use crate::model::platform::Activity;
use crate::platform::{self, Admission};
use crate::report::pages::url_encoded;
use crate::text;
use crate::workspace::lock;

/// How long a new student's launch waits for the daemon to add them to the class.
const ENROLMENT_TIMEOUT: Duration = Duration::from_secs(20);

pub async fn login(request: LtiRequest) -> Response {
    let login = request
        .platform()
        .and_then(|platform| LoginRequest::read(&request.parameters, platform));
    let started =
        login.map(|login| lock(&request.site.lti.logins).start(&login, &request.site.links.base));
    match started {
        Ok(Ok(address)) => (StatusCode::FOUND, [(header::LOCATION, address)]).into_response(),
        Ok(Err(fault)) => in_any_frame(request.client.fail(&fault)),
        Err(fault) => request.refuse_for(&fault),
    }
}

pub async fn launch(request: LtiRequest) -> Response {
    // A request with no parameters is not a launch, so it is not logged as a refusal. Moodle sends
    // such a request whenever a teacher saves an activity.
    if request.parameters.is_empty() {
        let stale = LaunchRefusal::Stale.into();
        return in_any_frame(
            request
                .client
                .refuse_launch(StatusCode::BAD_REQUEST, &stale),
        );
    }
    let answered = match request.verified_launch().await {
        Ok(launch) => request.admit(Arc::new(launch)).await,
        Err(fault) => fault.downcast().map(|fault| request.refuse_for(&fault)),
    };
    answered.unwrap_or_else(|fault| in_any_frame(request.client.fail(&fault)))
}

impl LtiRequest {
    fn platform(&self) -> Result<&Platform, LaunchFault> {
        self.course.config.platform().ok_or(LaunchFault::NoPlatform)
    }

    /// The error is a [`LaunchFault`], unless the portal itself has failed.
    async fn verified_launch(&self) -> Result<Launch> {
        let platform = self.platform()?;
        let nonce =
            lock(&self.site.lti.logins).finish(self.parameter("state").unwrap_or_default())?;
        if let Some(error) = self
            .parameter("error_description")
            .or(self.parameter("error"))
        {
            return Err(LaunchFault::PlatformError(error.to_owned()).into());
        }
        let token = self
            .parameter("id_token")
            .ok_or(LaunchFault::Lacks("id_token"))?;
        let key_id = lti::key_id(token)?;
        let known =
            lock(&self.site.lti.platform_keys).current(&platform.keys_url, key_id.as_deref());
        let key = match known {
            Some(key) => key,
            None => {
                let site = self.site.clone();
                let url = platform.keys_url.clone();
                // The fetch works on a copy, so that launches with known keys need not wait for it.
                let fetch = move || {
                    let mut keys = lock(&site.lti.platform_keys).clone();
                    let key = keys.get(&url, key_id.as_deref());
                    *lock(&site.lti.platform_keys) = keys;
                    Ok(key?)
                };
                self.call_platform(fetch).await?
            }
        };
        Ok(Launch::verify(token, &key, &nonce, platform)?)
    }

    async fn admit(&self, launch: Arc<Launch>) -> Result<Response> {
        let course = self.course.clone();
        let launched = launch.clone();
        let admitted = blocking(move || platform::admit(&course, &launched)).await?;
        let engine = &self.site.engine;
        engine.note_launch(launch.person.user.clone());
        if admitted.has_changed_member {
            engine.read_class_list();
        }
        if admitted.has_changed_member || !matches!(admitted.admission, Admission::Student(_)) {
            engine.read_platform_lists();
        }
        match admitted.admission {
            Admission::Student(student) => self.open_page(student, admitted.activity).await,
            Admission::Teacher => teacher::page(self, launch, admitted.activity).await,
            Admission::Refused { refusal, why } => Ok(self.refuse(refusal, &why)),
        }
    }

    async fn open_page(&self, student: StudentId, activity: Option<Activity>) -> Result<Response> {
        let has_student = |course: &Option<Course>| {
            course
                .as_ref()
                .is_some_and(|it| it.enrolment.students.contains_key(&student))
        };
        let mut courses = self.site.course.subscribe();
        let course = tokio::time::timeout(ENROLMENT_TIMEOUT, courses.wait_for(has_student)).await;
        let course = course.ok().and_then(|course| course.ok()?.clone());
        let course = course
            .with_context(|| format!("{student} has come in, but is not in the class list yet"))?;
        let site = self.site.clone();
        let link = blocking(move || site.links.for_student(&student, &course)).await?;
        let place = match activity {
            Some(Activity::Problem(id)) => format!("/problems/{}", url_encoded(id.as_str())),
            Some(Activity::Set(id)) => format!("#set-{}", url_encoded(id.as_str())),
            None => String::new(),
        };
        Ok(Redirect::to(&(link + &place)).into_response())
    }

    fn refuse_for(&self, fault: &LaunchFault) -> Response {
        let refusal = match fault {
            LaunchFault::KeysUnavailable(_) => {
                tracing::warn!("a launch could not be checked: {fault}");
                return in_any_frame(self.client.turn_away(None, Obstacle::Unavailable));
            }
            LaunchFault::UnknownState => LaunchRefusal::Stale,
            LaunchFault::OtherCourse {
                deployment_id,
                course,
                ..
            } => LaunchRefusal::OtherCourse {
                course: course.clone(),
                deployment: deployment_id.clone(),
            },
            _ => LaunchRefusal::NotTrusted,
        };
        self.refuse(refusal, &fault.to_string())
    }

    /// Tells the student what to do, and the teacher why.
    fn refuse(&self, refusal: LaunchRefusal, why: &str) -> Response {
        tracing::warn!("a launch was refused: {}", text::visible(why));
        let status = match refusal {
            LaunchRefusal::Stale => StatusCode::BAD_REQUEST,
            _ => StatusCode::FORBIDDEN,
        };
        in_any_frame(self.client.refuse_launch(status, &refusal.into()))
    }
}
