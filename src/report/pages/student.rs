//! One student's report as HTML, both as the file for the student and as a page of the dashboard.

use askama::Template;

use super::actions::{ACTIONS_SCRIPT, ACTIONS_STYLE, GrantsPanel};
use super::drawing::{Bar, Drawing};
use super::{Frame, render};
use crate::check::diff::Row;
use crate::locale::Locale;
use crate::model::message::FileWarning;
use crate::model::{CaseId, Message, ProblemId, Student, StudentId};
use crate::report::{AttemptView, Audience, Class, StudentView, pages};
use crate::{names, text};

const STYLE: &str = include_str!("student.css");
const STAFF_SCRIPT: &str = include_str!("student_staff.js");

/// What the dashboard shows the teacher in addition to the report itself.
pub struct TeacherExtras<'a> {
    /// Whether the report is shown as the teacher sees it, or as the student does.
    pub audience: Audience,
    pub attempts: &'a [AttemptView],
    /// The student's private link, if the portal is on.
    pub link: Option<&'a str>,
    /// Absent when the report is shown as the student sees it.
    pub grants: Option<GrantsPanel<'a>>,
    /// The students whom the reader may see, and the notices about them.
    pub class: &'a Class,
    /// The case that the class page was filtered by. No other case of its problem has a diff.
    pub chosen_case: Option<&'a (ProblemId, CaseId)>,
}

impl TeacherExtras<'_> {
    /// Returns the student who is `step` rows after this one on the class page.
    fn neighbour(&self, student: &Student, step: isize) -> Option<&StudentId> {
        let students = &self.class.students;
        let at = students.iter().position(|it| it.student.id == student.id)?;
        Some(&students.get(at.checked_add_signed(step)?)?.student.id)
    }

    fn chosen_case_of(&self, problem: &ProblemId) -> Option<&CaseId> {
        let (chosen, case) = self.chosen_case?;
        (chosen == problem).then_some(case)
    }
}

/// Whether a notice says that the student handed in source code for this problem, which takes
/// output files.
fn has_unwanted_source(view: &StudentView, id: &ProblemId) -> bool {
    view.notices.iter().any(|notice| {
        matches!(&*notice.message, Message::File(FileWarning::FitsNoCase { problem, .. }) if problem == id)
            && names::is_source_code(notice.path.as_str())
    })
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

impl StudentPage<'_> {
    /// Returns the extras, unless the report is to look as it does to the student.
    fn staff_view(&self) -> Option<&TeacherExtras<'_>> {
        let extras = self.teacher_extras.as_ref();
        extras.filter(|it| it.audience == Audience::Teacher)
    }
}

#[derive(Template)]
#[template(path = "gone.html", config = "src/report/pages/askama.toml")]
struct GonePage<'a> {
    frame: Frame<'a>,
    id: &'a StudentId,
    successor: Option<&'a Student>,
}
