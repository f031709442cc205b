use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{Course, Depth};
use crate::model::CaseId;
use crate::names::CaseMatch;
use crate::problems::ProblemFolder;
use crate::report::{Audience, text as report};
use crate::text;

/// Show one student's verdicts, diffs and hints, secret cases too
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge show student-b 1941 sample")]
pub struct Args {
    student: String,
    problem: Option<String>,
    case: Option<String>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let class = grade::with_progress(config.clone(), Depth::Explanations)?;

        let course = Course::read(config)?;
        let enrolled = course.enrolment.find(&self.student)?;
        let problem = self.problem.as_deref().map(|typed| course.catalog.find_opened(typed)).transpose()?;
        if let Some(problem) = problem.filter(|problem| !problem.has_cases()) {
            output::errors(class.notices().into_iter().filter(|it| it.problem.as_ref() == Some(&problem.id)));
            bail!("{} has no valid case, so there is nothing to show", problem.id);
        }
        let case = problem
            .zip(self.case.as_deref())
            .map(|(problem, typed)| find_case(problem, typed))
            .transpose()?;

        let is_wanted = |id: &_, case_id: &_| {
            problem.is_none_or(|it| it.id == *id) && case.is_none_or(|it| it == case_id)
        };
        let mut view = course.history_of(enrolled, Audience::Teacher, is_wanted)?.view;
        view.notices = class.notices_about(&enrolled.student.id, Audience::Teacher);
        view.problems.retain(|shown| problem.is_none_or(|it| it.id == shown.id));
        for shown in &mut view.problems {
            shown.cases.retain(|shown| case.is_none_or(|it| *it == shown.id));
            if case.is_some() {
                shown.search = Default::default();
            }
        }
        output::print(report::student(&view, output::ink().into())).map(|()| Exit::Fine)
    }
}

fn find_case<'a>(problem: &'a ProblemFolder, typed: &str) -> Result<&'a CaseId> {
    let named = problem.index.get(typed).or_else(|| match problem.index.find(&format!("{typed}.out")) {
        CaseMatch::One { case, copy: 0 } => Some(case),
        _ => None,
    });
    let valid = || problem.valid_case_ids();
    named.filter(|named| valid().any(|case| case == *named)).with_context(|| {
        format!(
            "{} has no valid case `{}`; its cases are {}",
            problem.id,
            text::visible(typed),
            text::list(valid(), 20)
        )
    })
}
