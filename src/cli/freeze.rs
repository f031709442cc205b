//! `dropjudge freeze`: freezes or unfreezes the scores of one problem.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{self, Course, Depth};

/// Keep a problem's scores as they are until you accept each change
///
/// Grades any new work first. From then on, every change to the problem's scores is
/// held, and `dropjudge changes` lists it. Use this once the grades are final.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge freeze boggle"
)]
pub struct Args {
    /// The problem to freeze
    problem: String,
    /// Unfreeze the problem, and apply the changes that the freeze has held
    #[arg(long)]
    undo: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        // Grade first, so that the frozen scores include everything handed in so far.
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
