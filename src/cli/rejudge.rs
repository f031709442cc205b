//! `dropjudge rejudge`: withdraws the stored runs of students' programs, so that the next pass runs
//! the programs again.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::commands::rejudge::Published;
use crate::config::Config;
use crate::judge::{self, Course, Depth};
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
        let students = match &self.student {
            Some(typed) => vec![course.enrolment.find(typed)?],
            None => course.enrolment.students.values().collect(),
        };
        let programs = judge::rejudge(&course, problem, &students)?;

        let after = grade::with_progress(config, Depth::Verdicts)?;
        output::print(text::rejudged(programs, &before, &after, output::ink()))?;
        Ok(Exit::found_if(output::errors(after.notices())))
    }
}
