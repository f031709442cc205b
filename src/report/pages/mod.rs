//! The HTML pages. Each carries its own styles and scripts, so it also works as a file on disk.
//!
//! `class`, `student` and `portal` fill in the Askama templates in this folder, which escape every
//! value unless it is marked `safe`. Every page is given a [`Frame`], which says where its links
//! lead and which language it is in. A page that is served keeps itself up to date with `live.js`,
//! and `edition` keeps those updates small.

mod actions;
mod case;
mod class;
mod compare;
mod drawing;
mod edition;
mod figures;
mod frame;
mod listing;
pub mod lti;
mod not_found;
mod plot;
pub mod portal;
mod staff_links;
mod student;
mod work;

pub use actions::{GrantsPanel, ManagePage, ManagedProblem};
pub use case::{CaseFiles, CasePage};
pub use class::{class, live_class};
pub use compare::compare;
pub use edition::Edition;
pub use figures::{FiguresOf, figures};
pub use frame::{Extent, Frame, Site};
pub use listing::Listing;
pub use not_found::not_found;
pub use student::{TeacherExtras, gone_student, live_student, student};
pub use work::{WorkFile, WorkPage};

use askama::Template;
use askama::filters::{Html, Safe, escape};

use super::cases::excerpt;
use super::{CaseView, ProblemView};
use crate::locale::{Locale, Phrase};
use crate::model::{ProblemId, Verdict, local_time};

const STYLE: &str = include_str!("style.css");
const STAFF_STYLE: &str = include_str!("staff.css");
const LISTS_SCRIPT: &str = include_str!("lists.js");
const LIVE_SCRIPT: &str = concat!(include_str!("lists.js"), include_str!("live.js"));
const STUDENT_SCRIPT: &str = include_str!("student.js");
/// How many of a student's attempts a page lists.
const MAX_ATTEMPTS: usize = 500;

pub fn url_encoded(text: &str) -> String {
    askama::filters::urlencode_strict(text)
        .map(|encoded| encoded.to_string())
        .unwrap_or_default()
}

fn render(page: &impl Template) -> String {
    page.render().expect("writing to memory cannot fail")
}

fn now() -> String {
    local_time(jiff::Timestamp::now())
}

/// Returns the HTML id of a problem or a case. It is URL-encoded, so it can follow `#` in a link.
fn anchor(problem: &ProblemId, case: Option<&CaseView>) -> String {
    let case = case
        .map(|case| format!("/{}", url_encoded(case.id.as_str())))
        .unwrap_or_default();
    format!("p-{}{case}", url_encoded(problem.as_str()))
}

/// Returns a verdict's CSS class. Each class has its own symbol as well as its own colour, so that
/// a reader need not tell colours apart.
fn verdict_class(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "good",
        Verdict::Missing | Verdict::Pending | Verdict::Skipped => "none",
        Verdict::PresentationError | Verdict::JudgeError => "odd",
        _ => "bad",
    }
}

/// Whether any case has a note beside its verdict. If none has, the cases are laid out compactly in
/// several columns.
fn has_notes(problem: &ProblemView) -> bool {
    problem.is_limited_by_case()
        || problem
            .cases
            .iter()
            .any(|case| !problem.notes(case, Locale::ENGLISH).is_empty())
}

/// Lets a message whose id ends in `-html` keep its own tags, and escapes only its arguments.
fn markup(phrase: Phrase) -> Safe<Phrase> {
    Safe(phrase.escaping(|text| {
        escape(text, Html)
            .map(|escaped| escaped.to_string())
            .unwrap_or_default()
    }))
}
