use std::path::Path;

use anyhow::{Result, ensure};

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{Course, Depth, open_store};
use crate::report::text;

/// Run students' programs again, and print what changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge rejudge boggle --student student-a")]
pub struct Args {
    /// Only this problem
    problem: Option<String>,
    /// Only this student
    #[arg(long, value_name = "S")]
    student: Option<String>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let before = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        let problem = self
            .problem
            .as_deref()
            .map(|typed| course.catalog.find_opened(typed))
            .transpose()?;
        if let Some(problem) = problem {
            ensure!(
                problem.takes_programs(),
                "{} takes output files, which are always judged against today's cases",
                problem.id
            );
        }
        let students = match &self.student {
            Some(typed) => vec![course.enrolment.find(typed)?],
            None => course.enrolment.students.values().collect(),
        };
        let (mut runs, mut programs) = (Vec::new(), 0);
        for enrolled in students {
            let mut own = course.runs_of(enrolled)?;
            own.retain(|(of, _)| problem.is_none_or(|problem| problem.id == *of));
            programs += own.chunk_by(|a, b| a.0 == b.0).count();
            runs.extend(own);
        }
        open_store(&config)?
            .write(|to| runs.iter().try_for_each(|(_, key)| to.withdraw_run(*key)))?;

        let after = grade::with_progress(config, Depth::Verdicts)?;
        output::print(text::rejudged(programs, &before, &after, output::ink()))?;
        Ok(Exit::found_if(output::errors(after.notices())))
    }
}
