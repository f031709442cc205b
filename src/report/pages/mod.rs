//! The web pages. Each is one self-contained file, and the templates escape whatever they are given.

mod class;
mod drawing;
mod edition;
mod frame;
pub mod portal;
mod statement;
mod student;

pub use class::{class, live_class};
pub use edition::Edition;
pub use frame::{Extent, Frame, Site};
pub use student::{Inspection, gone_student, live_student, student};

use askama::Template;
use askama::filters::{Html, Safe, escape};

use super::cases::excerpt;
use super::{CaseView, ProblemView};
use crate::locale::{Locale, Phrase};
use crate::model::{ProblemId, Verdict, local_time};

const STYLE: &str = include_str!("style.css");
const LISTS_SCRIPT: &str = include_str!("lists.js");
const LIVE_SCRIPT: &str = concat!(include_str!("lists.js"), include_str!("live.js"));
const STUDENT_SCRIPT: &str = include_str!("student.js");
const MAX_ATTEMPTS: usize = 500;

pub fn url_encoded(text: &str) -> String {
    askama::filters::urlencode_strict(text)
        .map(|encoded| encoded.to_string())
        .unwrap_or_default()
}

fn render(page: &impl Template) -> String {
    page.render().expect("memory takes every write")
}

fn now() -> String {
    local_time(jiff::Timestamp::now())
}

/// An element's id, which also serves in a link.
fn anchor(problem: &ProblemId, case: Option<&CaseView>) -> String {
    let case = case
        .map(|case| format!("/{}", url_encoded(case.id.as_str())))
        .unwrap_or_default();
    format!("p-{}{case}", url_encoded(problem.as_str()))
}

/// The style sheet gives each of these its own sign, as well as its colour.
fn mood(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "good",
        Verdict::Missing | Verdict::Pending | Verdict::Skipped => "none",
        Verdict::PresentationError | Verdict::JudgeError => "odd",
        _ => "bad",
    }
}

/// Whether a list of names is enough for the problem's cases, with nothing to say beside any of them.
fn has_notes(problem: &ProblemView) -> bool {
    problem.is_limited_by_case()
        || problem
            .cases
            .iter()
            .any(|case| !problem.notes(case, Locale::ENGLISH).is_empty())
}

/// For a message whose id ends in `-html`.
fn markup(phrase: Phrase) -> Safe<Phrase> {
    Safe(phrase.escaping(|text| {
        escape(text, Html)
            .map(|escaped| escaped.to_string())
            .unwrap_or_default()
    }))
}
