//! The web pages. Each is one self-contained file, and the templates escape whatever they are given.

mod drawing;

use askama::Template;

use super::{AttemptView, CaseView, Class, News, ProblemView, StudentView};
use crate::check::diff::Row;
use crate::model::{StudentId, Verdict, local_time};
use crate::text;
use drawing::{Bar, Drawing};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("page.js");
const MAX_NOTICES: usize = 200;
const MAX_ATTEMPTS: usize = 500;

/// What a page needs when the dashboard serves it.
pub struct Live<'a> {
    pub token: &'a str,
    pub extent: Extent<'a>,
}

pub enum Extent<'a> {
    /// The nonce lets the page's own style and script past the content security policy.
    Whole { nonce: &'a str },
    /// Only the content, for an open page to swap in.
    Update,
}

/// A student's own report.
pub fn student(view: &StudentView) -> String {
    render(&StudentPage { frame: Frame(None), view, attempts: &[] })
}

pub fn class(class: &Class) -> String {
    render(&ClassPage { frame: Frame(None), class, feed: &[] })
}

pub fn live_student(live: Live, view: &StudentView, attempts: &[AttemptView]) -> String {
    render(&StudentPage { frame: Frame(Some(live)), view, attempts })
}

/// `feed` is oldest first.
pub fn live_class(live: Live, class: &Class, feed: &[News]) -> String {
    render(&ClassPage { frame: Frame(Some(live)), class, feed })
}

fn render(page: &impl Template) -> String {
    page.render().expect("memory takes every write")
}

#[derive(Template)]
#[template(path = "student.html", config = "src/report/pages/askama.toml")]
struct StudentPage<'a> {
    frame: Frame<'a>,
    view: &'a StudentView,
    attempts: &'a [AttemptView],
}

#[derive(Template)]
#[template(path = "class.html", config = "src/report/pages/askama.toml")]
struct ClassPage<'a> {
    frame: Frame<'a>,
    class: &'a Class,
    feed: &'a [News],
}

struct Frame<'a>(Option<Live<'a>>);

impl Frame<'_> {
    fn token(&self) -> Option<&str> {
        self.0.as_ref().map(|live| live.token)
    }

    fn is_whole(&self) -> bool {
        !matches!(self.0, Some(Live { extent: Extent::Update, .. }))
    }

    fn nonce(&self) -> &str {
        match self.0 {
            Some(Live { extent: Extent::Whole { nonce }, .. }) => nonce,
            _ => "",
        }
    }

    fn link(&self, student: &StudentId) -> String {
        let name = url_encoded(student.as_str());
        match self.token() {
            Some(token) => format!("student?id={name}&token={token}"),
            None => format!("students/{name}/report.html"),
        }
    }
}

impl ClassPage<'_> {
    fn mean_points(&self) -> f64 {
        let total: f64 = self.class.students.iter().map(|student| student.points().as_f64()).sum();
        (total / self.class.students.len().max(1) as f64 * 10.0).round() / 10.0
    }

    fn worth(&self) -> crate::model::Points {
        self.class.problems.iter().map(|problem| problem.worth).sum()
    }
}

fn url_encoded(text: &str) -> String {
    askama::filters::urlencode_strict(text).map(|encoded| encoded.to_string()).unwrap_or_default()
}

/// An element's id, which also serves in a link.
fn anchor(problem: &crate::model::ProblemId, case: Option<&CaseView>) -> String {
    let case = case.map(|case| format!("/{}", url_encoded(case.id.as_str()))).unwrap_or_default();
    format!("p-{}{case}", url_encoded(problem.as_str()))
}

/// The style sheet gives each of these its own sign, as well as its colour.
fn mood(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "good",
        Verdict::Missing | Verdict::Pending => "none",
        Verdict::PresentationError | Verdict::JudgeError => "odd",
        _ => "bad",
    }
}

/// Whether a list of names is enough for the problem's cases, with nothing to say beside any of them.
fn has_notes(problem: &ProblemView) -> bool {
    problem.cases.iter().any(|case| !problem.notes(case).is_empty())
}

/// The case that a line of the feed stands for: the first that went wrong.
fn headline(news: &News) -> Option<&CaseView> {
    news.cases.iter().find(|case| case.verdict.is_failure()).or(news.cases.first())
}

fn news_anchor(news: &News) -> String {
    anchor(&news.problem, headline(news).filter(|case| case.verdict.is_failure()))
}

fn clock_time(news: &News) -> String {
    local_time(news.time).split(' ').nth(1).unwrap_or_default().to_owned()
}
