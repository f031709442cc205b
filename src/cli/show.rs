//! `dropjudge show`: prints the teacher's view of one student's results.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Exit, grade, output};
use crate::commands::show::{self, Found, Request};
use crate::config::Config;
use crate::report::text;

/// Show one student's verdicts, with the differences and hints that explain them
///
/// Grades any new work first. This is the teacher's view, so it includes the secret
/// cases. To share results with the student, use their report in results/students/.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge show student-b 1941 sample"
)]
pub struct Args {
    /// The student's id or name
    student: String,
    /// Show only this problem
    problem: Option<String>,
    /// Show only this case of the problem
    case: Option<String>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let request = Request {
            student: &self.student,
            problem: self.problem.as_deref(),
            case: self.case.as_deref(),
        };
        match show::find_results(Config::load(config)?, &request, grade::with_progress)? {
            Found::Results { view, dropped_note } => {
                dropped_note.iter().for_each(|note| output::warn(note));
                output::print(text::student_for_teacher(&view, output::ink().into()))?
            }
            Found::SetAside { problem, notices } => {
                output::errors(&notices);
                bail!("{problem} has no valid case, so there is nothing to show");
            }
        }
        Ok(Exit::Fine)
    }
}
