//! One student's page, and the text of an attempt.

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Response};
use serde::Deserialize;

use super::viewer::Viewer;
use crate::judge;
use crate::model::{AttemptId, CaseId, ProblemId, StudentId};
use crate::report::Audience;
use crate::report::pages::{self, GrantsPanel, TeacherExtras};
use crate::web::{Links, replies};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Parameters {
    /// The student or the attempt to show.
    id: String,
    /// "student" to show a report as its student sees it.
    view: String,
    /// The case whose diff the page is to show, as `problem/case`.
    case: String,
}

pub async fn show(viewer: Viewer, Query(parameters): Query<Parameters>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let id = StudentId::new(&parameters.id);
            let mut frame = viewer.frame();
            let Some(enrolled) = viewer.student(&id) else {
                let successor = course.enrolment.successor(&id).map(|it| &it.student);
                let page =
                    pages::gone_student(frame, &id, successor.filter(|it| viewer.may_see(it)));
                return Ok((StatusCode::NOT_FOUND, Html(page)));
            };
            let audience = if parameters.view == "student" {
                frame.locale = course.config.locale;
                Audience::Student
            } else {
                Audience::Teacher
            };
            let class = viewer.class();
            let chosen_case = (parameters.case.split_once('/'))
                .map(|(problem, case)| (ProblemId::new(problem), CaseId::new(case)));
            let mut history = course.history_of(enrolled, audience, |problem, case| {
                (chosen_case.as_ref())
                    .is_none_or(|chosen| chosen.0 != *problem || chosen.1 == *case)
            })?;
            history.view.notices = class.notices_about(&id, audience);
            let links = Links::of(&course.config)?.filter(|_| viewer.is_teacher());
            let link = links.map(|it| it.for_student(&id, course)).transpose()?;
            let sets = course.config.rules.sets.iter().map(|it| &it.id.value);
            let grants = GrantsPanel {
                frame,
                student: &id,
                grants: judge::list_grants(course, Some(&id))?,
                sets: sets.collect(),
                problems: course.catalog.folders.iter().map(|it| &it.id).collect(),
            };
            let teacher_extras = TeacherExtras {
                audience,
                attempts: &history.attempts,
                link: link.as_deref(),
                class: &class,
                chosen_case: chosen_case.as_ref(),
                grants: (audience == Audience::Teacher).then_some(grants),
            };
            let page = pages::live_student(frame, &history.view, teacher_extras);
            Ok((StatusCode::OK, Html(page)))
        })
        .await
}

pub async fn attempt_text(viewer: Viewer, Query(parameters): Query<Parameters>) -> Response {
    viewer
        .answer(move |viewer| {
            let course = viewer.course();
            let content = match parameters.id.parse().map(AttemptId) {
                Ok(id) if viewer.may_see_attempt(id)? => course.store.attempt_content(id)?,
                _ => None,
            };
            let text = replies::attempt_text(content, course)?;
            Ok(text.ok_or((StatusCode::NOT_FOUND, "There is no such attempt.\n")))
        })
        .await
}
