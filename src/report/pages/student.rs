//! One student's report as HTML, both as the file for the student and as a page of the dashboard.

use askama::Template;

use super::actions::{ACTIONS_SCRIPT, ACTIONS_STYLE, GrantsPanel};
use super::drawing::{Bar, Drawing};
use super::{Frame, render};
use crate::check::diff::Row;
use crate::locale::Locale;
use crate::model::{Student, StudentId};
use crate::report::{AttemptView, Audience, StudentView, pages};
use crate::text;

const STYLE: &str = include_str!("student.css");

/// What the dashboard shows the teacher in addition to the report itself.
pub struct TeacherExtras<'a> {
    /// Whether the report is shown as the teacher sees it, or as the student does.
    pub audience: Audience,
    pub attempts: &'a [AttemptView],
    /// The student's private link, if the portal is on.
    pub link: Option<&'a str>,
    /// Absent when the report is shown as the student sees it.
    pub grants: Option<GrantsPanel<'a>>,
}

pub fn student(view: &StudentView, locale: Locale) -> String {
    render(&StudentPage {
        frame: Frame::on_disk(locale),
        view,
        teacher_extras: None,
    })
}

pub fn live_student(frame: Frame, view: &StudentView, teacher_extras: TeacherExtras) -> String {
    render(&StudentPage {
        frame,
        view,
        teacher_extras: Some(teacher_extras),
    })
}

/// Renders the page for an id that is not in the class. `successor` is the student whose work it
/// has become, after a rename or an alias.
pub fn gone_student(frame: Frame, id: &StudentId, successor: Option<&Student>) -> String {
    render(&GonePage {
        frame,
        id,
        successor,
    })
}

#[derive(Template)]
#[template(path = "student.html", config = "src/report/pages/askama.toml")]
struct StudentPage<'a> {
    frame: Frame<'a>,
    view: &'a StudentView,
    teacher_extras: Option<TeacherExtras<'a>>,
}

#[derive(Template)]
#[template(path = "gone.html", config = "src/report/pages/askama.toml")]
struct GonePage<'a> {
    frame: Frame<'a>,
    id: &'a StudentId,
    successor: Option<&'a Student>,
}
