//! The portal's pages: a student's home page, the pages of problems and attempts, and the error page.

use askama::Template;

use super::drawing::{Bar, Drawing};
use super::{Frame, render, url_encoded};
use crate::check::diff::Row;
use crate::grading::{SearchState, Standing, Terms};
use crate::locale::{Locale, Phrase};
use crate::model::message::Term;
use crate::model::{CaseId, Message, ProblemId, Statement};
use crate::report::sets::{self, SetGroup};
use crate::report::view::ProblemView;
use crate::report::{
    Assignment, AttemptReport, AttemptView, NoResults, StudentView, UploadResult, pages,
};
use crate::{statement, text};

const STYLE: &str = concat!(include_str!("portal.css"), include_str!("statement.css"));
const SCRIPT: &str = concat!(
    include_str!("hand_in.js"),
    include_str!("copy.js"),
    include_str!("outside_links.js")
);
const COUNTDOWN_SCRIPT: &str = include_str!("countdown.js");
/// How many inputs are offered singly. The zip holds all of them.
const MAX_LISTED_INPUTS: usize = 200;
const DAY_IN_MILLISECONDS: i128 = 86_400_000;

pub fn home(frame: Frame, view: &StudentView, assignments: &[Assignment]) -> String {
    render(&HomePage {
        frame,
        view,
        assignments,
    })
}

/// Renders a problem's page. If the page follows a hand-in or a try, `outcome` is what became of it.
pub fn problem(
    frame: Frame,
    view: &StudentView,
    assignment: &Assignment,
    outcome: Option<UploadResult>,
) -> String {
    render(&ProblemPage {
        frame,
        view,
        assignment,
        outcome,
    })
}

/// Renders the page of a timed problem that the student has yet to start.
pub fn start(frame: Frame, problem: &ProblemId, terms: &Terms) -> String {
    render(&StartPage {
        frame,
        problem,
        terms,
    })
}

pub fn attempt(frame: Frame, report: &AttemptReport) -> String {
    render(&AttemptPage {
        frame,
        attempt: &report.attempt,
        results: &report.results,
    })
}

pub fn obstacle(frame: Frame, message: &Message) -> String {
    render(&ObstaclePage { frame, message })
}

#[derive(Template)]
#[template(path = "portal_home.html", config = "src/report/pages/askama.toml")]
struct HomePage<'a> {
    frame: Frame<'a>,
    view: &'a StudentView,
    assignments: &'a [Assignment<'a>],
}

#[derive(Template)]
#[template(path = "portal_problem.html", config = "src/report/pages/askama.toml")]
struct ProblemPage<'a> {
    frame: Frame<'a>,
    view: &'a StudentView,
    assignment: &'a Assignment<'a>,
    outcome: Option<UploadResult<'a>>,
}

#[derive(Template)]
#[template(path = "portal_obstacle.html", config = "src/report/pages/askama.toml")]
struct ObstaclePage<'a> {
    frame: Frame<'a>,
    message: &'a Message,
}

#[derive(Template)]
#[template(path = "portal_start.html", config = "src/report/pages/askama.toml")]
struct StartPage<'a> {
    frame: Frame<'a>,
    problem: &'a ProblemId,
    terms: &'a Terms,
}

#[derive(Template)]
#[template(path = "portal_attempt.html", config = "src/report/pages/askama.toml")]
struct AttemptPage<'a> {
    frame: Frame<'a>,
    attempt: &'a AttemptView,
    results: &'a Result<ProblemView, NoResults>,
}

impl AttemptPage<'_> {
    fn why_none(&self, reason: &NoResults) -> Phrase {
        self.frame.say(match reason {
            _ if self.attempt.standing == Standing::OverLimit => "no-report-over-limit",
            NoResults::NeverJudged => "no-report-not-judged",
            NoResults::InputChanged => "no-report-input-changed",
            NoResults::OtherKind => "no-report-other-kind",
            NoResults::NotGradedNow => "no-report-set-aside",
        })
    }
}

impl StartPage<'_> {
    fn duration(&self) -> String {
        let duration = self.terms.timer.map(|timer| timer.duration);
        let duration = duration.unwrap_or_default();
        self.frame.words(&Term::NotStarted { duration }.into())
    }
}

impl ProblemPage<'_> {
    fn link(&self) -> String {
        self.frame.problem_link(self.assignment.id)
    }

    /// The statement's title, or else the problem's name.
    fn title(&self) -> String {
        let title = self.assignment.title(self.frame.locale);
        title.map_or_else(|| self.assignment.id.to_string(), str::to_owned)
    }

    fn input_link(&self, case: &CaseId) -> String {
        let name = url_encoded(case.as_str()).replace("%2F", "/");
        format!("{}/inputs/{name}.in", self.link())
    }

    /// Words a refusal for the page's script, which fills in the gaps `{name}` and `{size}`.
    fn refusal_of_size(&self, id: &'static str, limit_mib: &u64) -> Phrase {
        let why = (self.frame.say(id))
            .with("name", "{name}")
            .with("size", "{size}")
            .with("limit_mib", limit_mib);
        self.frame.say("upload-refused").with("why", why)
    }

    /// The time limit of the languages that get more time than the others, with their names.
    fn longer_time_limit(&self) -> Option<Phrase> {
        let rules = self.assignment.rules?;
        let cpu_ms = |language| rules.limits_for(language).cpu_ms;
        let is_allowed = |name| rules.allowed.as_ref().is_none_or(|all| all.contains(name));
        let slow: Vec<_> = (rules.languages.iter())
            .filter(|it| is_allowed(&it.name) && cpu_ms(it) > rules.limits.cpu_ms)
            .collect();
        let seconds = crate::model::seconds(cpu_ms(slow.first()?));
        let names = text::joined(slow.iter().map(|it| &it.name), ", ");
        let phrase = self.frame.say("run-limits-longer");
        Some(phrase.with("languages", names).with("seconds", seconds))
    }

    /// Whether a page without a script should reload itself. A reload would lose a try's results.
    fn should_reload(&self) -> bool {
        self.is_pending() && !matches!(self.outcome, Some(UploadResult::Tried(_)))
    }

    fn statement_html(&self, statement: &Statement) -> String {
        let handout = self.assignment.handout;
        let page = statement::Page {
            link: &self.link(),
            files: &handout.files,
            title: handout.title(self.frame.locale),
        };
        statement::to_html(statement, page)
    }

    /// Returns the name and the link of each file that is offered for download.
    fn downloads(&self) -> Vec<(&str, String)> {
        let listed = self
            .assignment
            .handout
            .files
            .iter()
            .filter(|(_, file)| file.is_listed);
        let link =
            |name: &str| format!("{}/{}", self.link(), url_encoded(name).replace("%2F", "/"));
        listed
            .map(|(name, _)| (name.rsplit('/').next().unwrap_or(name), link(name)))
            .collect()
    }

    /// Returns the sentences on the problem's rules, except the deadline. The page shows the
    /// deadline separately, where a script can convert it to the reader's time zone.
    fn terms(&self) -> impl Iterator<Item = &Message> {
        let terms = self
            .assignment
            .results
            .iter()
            .flat_map(|results| &results.terms);
        terms.filter(|term| !matches!(term, Message::Term(Term::Deadline { .. })))
    }

    fn late_rule(&self) -> Option<&Message> {
        self.terms().find(|term| {
            matches!(
                term,
                Message::Term(
                    Term::LateEarnsNothing | Term::LateLoses { .. } | Term::LateLosesPerDay { .. }
                )
            )
        })
    }

    /// Returns the file name to suggest for a case's output. The case `secret/07` gives `07.out`,
    /// or `secret-07.out` if another case is also called `07`.
    fn output_name(&self, case: &CaseId) -> String {
        let is_shared = self
            .assignment
            .cases
            .iter()
            .any(|other| *other != case && other.last_part() == case.last_part());
        format!(
            "{}.out",
            text::visible(&if is_shared {
                case.flat()
            } else {
                case.last_part().into()
            })
        )
    }

    fn is_pending(&self) -> bool {
        self.assignment.results.is_some_and(|results| {
            results.is_pending() || matches!(results.search, SearchState::Pending)
        })
    }
}

/// Returns the time until the deadline, if it is still to come. An open page updates itself at that
/// moment, to show that the deadline has passed.
fn milliseconds_left(assignment: &Assignment) -> Option<i128> {
    let deadline = assignment.deadline()?.at;
    let left = deadline.duration_since(assignment.now).as_millis();
    (left >= 0).then_some(left)
}

/// Returns the whole days that are left, and the milliseconds until that number changes. Returns
/// `None` in the last two days, when the page counts down instead.
fn days_left(milliseconds: i128) -> Option<(u64, i128)> {
    let days = milliseconds / DAY_IN_MILLISECONDS;
    (days >= 2).then_some((days as u64, milliseconds % DAY_IN_MILLISECONDS))
}

/// Formats a time that is left, as in `1:29:58`.
fn clock_face(milliseconds: i128) -> String {
    let seconds = milliseconds / 1000;
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// Says in HTML how many attempts are left, or returns `None` if there is no limit.
fn attempts_left(assignment: &Assignment, locale: Locale) -> Option<String> {
    let (fewest, most) = assignment.attempts_left()?;
    let range = if fewest < most {
        locale
            .say("range")
            .with("fewest", fewest)
            .with("most", most)
            .to_string()
    } else {
        most.to_string()
    };
    let is_by_case = assignment.rules.is_none() && assignment.cases.len() > 1;
    let id = if is_by_case {
        "attempts-left-by-case-html"
    } else {
        "attempts-left-html"
    };
    Some(
        pages::markup(locale.say(id).with("range", range).with("most", most))
            .0
            .to_string(),
    )
}

impl HomePage<'_> {
    fn groups(&self) -> Vec<SetGroup<&Assignment<'_>>> {
        sets::by_set(self.assignments, |it| it.terms.set.as_ref())
    }

    fn slip_days_left(&self) -> Option<&Message> {
        let mut terms = self.view.problems.iter().flat_map(|it| &it.terms);
        terms.find(|term| matches!(term, Message::Term(Term::SlipDaysLeft { .. })))
    }

    /// Returns the problems that are no longer offered, but whose scores still count in the
    /// student's total.
    fn removed_problems(&self) -> Vec<&ProblemView> {
        let is_offered =
            |problem: &ProblemView| self.assignments.iter().any(|it| *it.id == problem.id);
        self.view
            .problems
            .iter()
            .filter(|problem| !is_offered(problem))
            .collect()
    }
}
