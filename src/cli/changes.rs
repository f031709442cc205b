//! `dropjudge changes`: lists the changes of scores, and accepts them if asked to.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{self, Course, Depth, Selection};
use crate::ledger::Status;
use crate::report::{json, text};

/// List the changes of scores that need your review, or accept them
///
/// A score is settled once its deadline has passed or you have exported it. If a
/// settled score changes for any reason but the student's own attempt, such as a
/// corrected answer, the change applies and needs your review.
///
/// Some changes, such as those to a frozen problem, are held instead: the old score
/// stays until you accept the change.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Examples:\n  dropjudge changes\n  dropjudge changes --problem boggle --accept\n  \
                        dropjudge changes student-b --all"
)]
pub struct Args {
    /// List only this student's changes
    student: Option<String>,
    /// List only the changes on this problem
    #[arg(long, value_name = "P")]
    problem: Option<String>,
    /// List every change, oldest first, to see why a grade moved
    #[arg(long)]
    all: bool,
    /// Mark the listed changes as reviewed, and apply those that are held
    #[arg(long)]
    accept: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let class = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        let selection = Selection {
            student: self
                .student
                .as_deref()
                .map(|typed| course.find_scored_student(typed))
                .transpose()?,
            problem: self
                .problem
                .as_deref()
                .map(|typed| course.find_scored_problem(typed))
                .transpose()?,
            includes_reviewed: self.all,
        };
        let mut changes = judge::list_changes(&course, &selection)?;
        let mut summary = String::new();
        if self.accept {
            changes = judge::accept_changes(&course, changes)?;
            summary = text::accepted(&changes);
            changes
                .iter_mut()
                .for_each(|change| change.status = Status::Applied);
            grade::with_progress(config, Depth::Verdicts)?;
        } else if changes
            .iter()
            .any(|change| change.status != Status::Applied)
        {
            summary =
                "To accept the changes that need review or are held, run this again with --accept.\n".into();
        }

        if self.json {
            output::print(json::changes(&changes))?;
        } else if changes.is_empty() {
            output::print(if self.all && !self.accept {
                "No score is on record.\n"
            } else {
                "No change needs review.\n"
            })?;
        } else {
            output::print(text::changes(&changes, output::ink()))?;
            output::print(if summary.is_empty() {
                summary
            } else {
                format!("\n{summary}")
            })?;
        }
        if output::errors(class.notices()) {
            output::warn("until these errors are fixed, some changes may be missing from the list");
        }
        Ok(Exit::Fine)
    }
}
