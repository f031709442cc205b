//! The forms that change something. Each calls the function that the command line calls, and then has
//! the daemon grade the students who are affected.
//!
//! The reply is one or more sentences of plain text, which the page shows beside the form.

use std::collections::HashSet;
use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::viewer::{Teacher, Viewer};
use crate::commands::grants;
use crate::config::Time;
use crate::intake::Enrolled;
use crate::judge::{self, GrantRequest, Selection};
use crate::model::{Effects, GrantId, WarningId};
use crate::report::text::accepted;
use crate::text::{self, count};

const GRANT_FIELDS: [&str; 12] = [
    "student",
    "scope",
    "reason",
    "extend",
    "deadline",
    "time_factor",
    "attempts",
    "slip_days",
    "waive_late",
    "points",
    "comment",
    "excuse",
];

/// The fields of a form that are not blank. A field may be written `time-factor` or `time_factor`.
struct Form(Vec<(String, String)>);

/// Why an action was not taken.
enum Refusal {
    /// The student or the grant does not exist, or is not this person's to see.
    NotFound,
    /// The text gives the cause and the remedy.
    Refused(anyhow::Error),
}

pub async fn grant(viewer: Viewer, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let course = viewer.course();
        let id = course
            .enrolment
            .meant_by(form.text("student").unwrap_or_default());
        let student = viewer.student(&id).ok_or(Refusal::NotFound)?;
        if let Some((name, _)) = form
            .0
            .iter()
            .find(|(name, _)| !GRANT_FIELDS.contains(&&**name))
        {
            return Err(anyhow!("a grant has no field `{}`", text::visible(name)).into());
        }
        let effects = Effects {
            extend: form.parsed("extend")?,
            deadline: form.parsed::<Time>("deadline")?.map(|time| time.0),
            time_factor: form.parsed("time_factor")?,
            attempts: form.parsed("attempts")?,
            slip_days: form.parsed("slip_days")?,
            waive_late: form.is_ticked("waive_late"),
            points: form.parsed("points")?,
            comment: form.text("comment").map(str::to_owned),
            excuse: form.is_ticked("excuse"),
        };
        let request = GrantRequest {
            student,
            scope: form.text("scope"),
            effects,
            by: &viewer.name(),
            reason: form.text("reason").unwrap_or_default(),
        };
        let grant = judge::grant(course, request)?;
        regrade_with_teammates(viewer, student);
        let warnings = grants::parts_without_effect(course, student, &grant)?;
        let warnings = warnings
            .iter()
            .map(|it| format!("{}.\n", text::capitalised(it)));
        Ok(grants::confirmation(course, student, &grant)? + &warnings.collect::<String>())
    })
    .await
}

pub async fn revoke(viewer: Viewer, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let id = GrantId(form.parsed("id")?.ok_or(Refusal::NotFound)?);
        let (owner, grant) =
            judge::find_grant(viewer.course(), id).map_err(|_| Refusal::NotFound)?;
        let student = viewer.student(&owner).ok_or(Refusal::NotFound)?;
        judge::revoke(viewer.course(), &grant, &viewer.name())?;
        regrade_with_teammates(viewer, student);
        Ok(format!("Revoked grant {id}.\n"))
    })
    .await
}

/// Accepts only the changes that the page listed, and not any that have come since.
pub async fn accept(Teacher(viewer): Teacher, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let listed: HashSet<_> = form.text("ids").unwrap_or_default().split(' ').collect();
        let mut changes = judge::list_changes(viewer.course(), &Selection::UNREVIEWED)?;
        changes.retain(|change| listed.contains(&*change.id.0.to_string()));
        let changes = judge::accept_changes(viewer.course(), changes)?;
        viewer.site.engine.regrade_everyone();
        Ok(accepted(&changes))
    })
    .await
}

pub async fn freeze(Teacher(viewer): Teacher, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let problem = viewer
            .course()
            .find_scored_problem(form.text("problem").unwrap_or_default())?;
        let is_frozen = !form.is_ticked("undo");
        judge::freeze(viewer.course(), &problem, is_frozen)?;
        viewer.site.engine.regrade_everyone();
        Ok(format!(
            "{problem} is {}.\n",
            if is_frozen {
                "frozen"
            } else {
                "no longer frozen"
            }
        ))
    })
    .await
}

pub async fn rejudge(Teacher(viewer): Teacher, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let course = viewer.course();
        let problem = form
            .text("problem")
            .map(|typed| course.catalog.find_opened(typed));
        let students = match form.text("student") {
            Some(typed) => vec![course.enrolment.find(typed)?],
            None => course.enrolment.students.values().collect(),
        };
        let programs = judge::rejudge(course, problem.transpose()?, &students)?;
        viewer.site.engine.regrade_everyone();
        Ok(format!("Running {} again.\n", count(programs, "program")))
    })
    .await
}

pub async fn dismiss(Teacher(viewer): Teacher, body: Bytes) -> Response {
    act(viewer, body, |viewer, form| {
        let id = WarningId::new(form.text("id").unwrap_or_default());
        if !viewer
            .class()
            .dismissible_warnings()
            .iter()
            .any(|(known, _)| *known == id)
        {
            return Err(Refusal::NotFound);
        }
        let is_undone = form.is_ticked("undo");
        viewer.course().store.write(|to| match is_undone {
            true => to.restore_warning(&id),
            false => to.dismiss_warning(&id),
        })?;
        viewer.site.engine.regrade_everyone();
        Ok(format!(
            "The warning is {}.\n",
            if is_undone {
                "shown again"
            } else {
                "dismissed"
            }
        ))
    })
    .await
}

fn regrade_with_teammates(viewer: &Viewer, student: &Enrolled) {
    let teammates = student.teams.iter().flat_map(|team| &team.members);
    for person in teammates.chain([&student.student]) {
        viewer.site.engine.regrade(person.id.clone());
    }
}

async fn act(
    viewer: Viewer,
    body: Bytes,
    action: fn(&Viewer, Form) -> Result<String, Refusal>,
) -> Response {
    viewer
        .answer(move |viewer| Ok(action(viewer, Form::parse(&body))))
        .await
}

impl Form {
    fn parse(body: &[u8]) -> Self {
        let fields = form_urlencoded::parse(body).filter(|(_, value)| !value.trim().is_empty());
        Self(
            fields
                .map(|(name, value)| (name.replace('-', "_"), value.trim().into()))
                .collect(),
        )
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|field| field.0 == name)
            .map(|field| &*field.1)
    }

    fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.text(name).map(str::parse).transpose();
        parsed.map_err(|cause| anyhow!("cannot read `{name}`: {cause}"))
    }

    fn is_ticked(&self, name: &str) -> bool {
        self.text(name)
            .is_some_and(|value| !matches!(value, "false" | "0" | "off" | "no"))
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(cause: anyhow::Error) -> Self {
        Self::Refused(cause)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, words) = match self {
            Self::NotFound => (
                StatusCode::NOT_FOUND,
                "it was not found, so reload the page".into(),
            ),
            Self::Refused(cause) => (StatusCode::BAD_REQUEST, format!("{cause:#}")),
        };
        (status, format!("Not done: {words}\n")).into_response()
    }
}
