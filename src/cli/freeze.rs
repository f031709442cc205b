use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{self, Course, Depth};

/// Hold every later change to a problem's scores until you accept it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge freeze boggle")]
pub struct Args {
    problem: String,
    /// Let the scores move again. Changes that the freeze has held then happen
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        // Whatever has been handed in so far belongs in the scores that are frozen.
        grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        let problem = course.find_scored_problem(&self.problem)?;
        judge::freeze(&course, &problem, !self.undo)?;
        let class = grade::with_progress(config, Depth::Verdicts)?;
        output::print(if self.undo {
            format!("{problem} is no longer frozen.\n")
        } else {
            format!(
                "{problem} is frozen. Later changes to its scores are held, and `dropjudge changes` lists them.\n"
            )
        })?;
        output::errors(
            class
                .notices()
                .into_iter()
                .filter(|notice| notice.problem.as_ref() == Some(&problem)),
        );
        class
            .review_warning
            .iter()
            .for_each(|warning| output::warn(&warning.message.to_string()));
        Ok(Exit::Fine)
    }
}
