//! `dropjudge rejudge`: withdraws the stored runs of students' programs, so that the next pass runs
//! the programs again.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Exit, grade, output};
use crate::commands::rejudge::Published;
use crate::config::Config;
use crate::judge::{Course, Depth, open_store};
use crate::report::text;

/// Run students' programs again, and print what changed
///
/// Use this after upgrading a compiler, or if a busy machine made programs run out
/// of time. It uses up no attempts. You do not need it after changing a case or an
/// answer, which is graded again automatically.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge rejudge boggle --student student-a"
)]
pub struct Args {
    /// Run only the programs for this problem
    problem: Option<String>,
    /// Run only this student's programs
    #[arg(long, value_name = "S")]
    student: Option<String>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let published = Published::read(&config);
        let caught_up = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        let before = published.results_to_compare(&caught_up, &course);
        let problem = self
            .problem
            .as_deref()
            .map(|typed| course.catalog.find_opened(typed))
            .transpose()?;
        if let Some(problem) = problem {
            ensure!(
                problem.takes_programs(),
                "{} takes output files, which are always judged against the current cases, so there is nothing to run again",
                problem.id
            );
        }
        let students = match &self.student {
            Some(typed) => vec![course.enrolment.find(typed)?],
            None => course.enrolment.students.values().collect(),
        };
        let mut runs = Vec::new();
        let mut programs = 0;
        for enrolled in students {
            if let Some(note) = course.enrolment.dropped_note(&enrolled.student.id) {
                bail!(note);
            }
            let mut student_runs = course.runs_of(enrolled)?;
            student_runs.retain(|(run_problem, _)| {
                problem.is_none_or(|problem| problem.id == *run_problem)
            });
            programs += student_runs.chunk_by(|a, b| a.0 == b.0).count();
            runs.extend(student_runs);
        }
        open_store(&config)?
            .write(|to| runs.iter().try_for_each(|(_, key)| to.withdraw_run(*key)))?;

        let after = grade::with_progress(config, Depth::Verdicts)?;
        output::print(text::rejudged(programs, &before, &after, output::ink()))?;
        Ok(Exit::found_if(output::errors(after.notices())))
    }
}
