//! `show`: finds one student's results for the teacher, narrowed to a problem or a case.

use anyhow::{Context, Result};

use crate::config::Config;
use crate::judge::{Course, Depth};
use crate::model::{CaseId, Notice, ProblemId};
use crate::names::CaseMatch;
use crate::problems::ProblemFolder;
use crate::report::{Audience, Class, StudentView};
use crate::text;

/// What to show, with the names as the teacher typed them.
pub struct Request<'a> {
    pub student: &'a str,
    pub problem: Option<&'a str>,
    pub case: Option<&'a str>,
}

pub enum Found {
    Results {
        view: Box<StudentView>,
        /// Set if the student has dropped the class.
        dropped_note: Option<String>,
    },
    /// The problem that was asked for has no valid case. Its notices say why.
    SetAside {
        problem: ProblemId,
        notices: Vec<Notice>,
    },
}

/// Grades, and returns the part of the student's results that was asked for. `grade` brings the
/// results up to date, through the daemon if one runs.
pub fn find_results(
    config: Config,
    request: &Request,
    grade: impl FnOnce(Config, Depth) -> Result<Class>,
) -> Result<Found> {
    let class = grade(config.clone(), Depth::Explanations)?;
    let course = Course::read(config)?;
    let enrolled = course.enrolment.find(request.student)?;
    let problem = request
        .problem
        .map(|typed| course.catalog.find_opened(typed))
        .transpose()?;
    if let Some(problem) = problem.filter(|problem| !problem.has_cases()) {
        let notices = class
            .notices()
            .into_iter()
            .filter(|it| it.problem.as_ref() == Some(&problem.id));
        return Ok(Found::SetAside {
            problem: problem.id.clone(),
            notices: notices.cloned().collect(),
        });
    }
    let case = problem
        .zip(request.case)
        .map(|(problem, typed)| find_case(problem, typed))
        .transpose()?;

    let is_wanted_problem = |id: &ProblemId| problem.is_none_or(|wanted| wanted.id == *id);
    let is_wanted_case = |id: &CaseId| case.is_none_or(|wanted| wanted == id);
    let is_wanted =
        |problem: &ProblemId, case: &CaseId| is_wanted_problem(problem) && is_wanted_case(case);
    let mut view = course
        .history_of(enrolled, Audience::Teacher, is_wanted)?
        .view;
    view.notices = class.notices_about(&enrolled.student.id, Audience::Teacher);
    view.problems.retain(|shown| is_wanted_problem(&shown.id));
    for shown in &mut view.problems {
        shown.cases.retain(|shown| is_wanted_case(&shown.id));
        if case.is_some() {
            shown.search = Default::default();
        }
    }
    Ok(Found::Results {
        view: Box::new(view),
        dropped_note: course.enrolment.dropped_note(&enrolled.student.id),
    })
}

/// Finds a case by its id, or by any name that a student's output for it could have.
fn find_case<'a>(problem: &'a ProblemFolder, typed: &str) -> Result<&'a CaseId> {
    let named =
        problem
            .index
            .get(typed)
            .or_else(|| match problem.index.find(&format!("{typed}.out")) {
                CaseMatch::One { case, copy: 0 } => Some(case),
                _ => None,
            });
    named
        .filter(|named| problem.valid_case_ids().any(|case| case == *named))
        .with_context(|| {
            format!(
                "{} has no valid case `{}`; its cases are {}",
                problem.id,
                text::visible(typed),
                text::list(problem.valid_case_ids(), 20)
            )
        })
}
