//! One student's report: their own file, and the teacher's live page.

use askama::Template;

use super::drawing::{Bar, Drawing};
use super::{Frame, render};
use crate::check::diff::Row;
use crate::locale::Locale;
use crate::model::{Student, StudentId};
use crate::report::{AttemptView, Audience, StudentView, pages};
use crate::text;

/// What the teacher sees beside a report.
pub struct Inspection<'a> {
    /// Whose view the report is.
    pub audience: Audience,
    pub attempts: &'a [AttemptView],
    /// The student's own, while the portal is on.
    pub link: Option<&'a str>,
}

pub fn student(view: &StudentView, locale: Locale) -> String {
    render(&StudentPage {
        frame: Frame::on_disk(locale),
        view,
        inspection: None,
    })
}

pub fn live_student(frame: Frame, view: &StudentView, inspection: Inspection) -> String {
    render(&StudentPage {
        frame,
        view,
        inspection: Some(inspection),
    })
}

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
    inspection: Option<Inspection<'a>>,
}

#[derive(Template)]
#[template(path = "gone.html", config = "src/report/pages/askama.toml")]
struct GonePage<'a> {
    frame: Frame<'a>,
    id: &'a StudentId,
    successor: Option<&'a Student>,
}
