//! `dropjudge init`: makes a workspace from the example or from an old course, and says what to do
//! next.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, output};
use crate::commands::init::{self, next_term};
use crate::model::Period;
use crate::text::{count, joined, visible};

/// Make a new workspace, with sample problems or from last term's course
///
/// A workspace is the folder for one course. It holds config.toml, problems/ and
/// submissions/. No existing file is overwritten.
///
/// With --from, the problems and the settings are copied from an old course.
/// Everything about its people is left out, and the old course is not changed.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Examples:\n  dropjudge init course\n  dropjudge init spring-2028 --from spring-2027 --shift 52w"
)]
pub struct Args {
    /// Where to make the workspace [default: the folder of --config, normally the current one]
    dir: Option<PathBuf>,
    /// Copy the problems and the settings from the workspace in this folder
    #[arg(long, value_name = "OLD")]
    from: Option<PathBuf>,
    /// Move every opening time and deadline later by this much, such as 52w or 182d
    #[arg(long, value_name = "DURATION", requires = "from")]
    shift: Option<Period>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let settings = self
            .dir
            .map_or(config.to_owned(), |dir| dir.join("config.toml"));
        if let Some(old) = &self.from {
            let made = next_term::copy_course(old, &settings, self.shift.unwrap_or_default())?;
            output::print(summary(&made, self.shift))?;
            made.warnings
                .iter()
                .for_each(|warning| output::warn(warning));
            return Ok(Exit::Fine);
        }
        let workspace = init::write_example(&settings)?;

        let kept = match workspace.files_kept {
            0 => String::new(),
            kept => format!(", and kept {kept} already there"),
        };
        output::print(format!(
            "Made {} in {}{kept}.\nRun `dropjudge` there to grade the sample class and keep watching.\n",
            count(workspace.files_made, "file"),
            visible(&workspace.folder.to_string_lossy())
        ))?;
        Ok(Exit::Fine)
    }
}

fn summary(made: &next_term::NextTerm, shift: Option<Period>) -> String {
    let mut lines = vec![format!(
        "Copied the settings and {} ({}) to {}.",
        count(made.problems, "problem"),
        count(made.problem_files, "file"),
        visible(&made.folder.to_string_lossy())
    )];
    if made.links_followed > 0 {
        lines.push(format!(
            "Replaced {} with copies, so that the new course does not depend on the old one.",
            count(made.links_followed, "link")
        ));
    }
    match shift {
        Some(shift) => lines.push(format!(
            "Moved {} later by {shift}.",
            count(made.dates, "date")
        )),
        None if made.dates > 0 => {
            lines.push("Moved no date, because --shift was not given.".into())
        }
        None => {}
    }
    if !made.reset_paths.is_empty() {
        lines.push(format!(
            "Changed these settings to paths within the new workspace: {}.",
            joined(&made.reset_paths, ", ")
        ));
    }
    lines.push("Left out the students, with their aliases, [students] tables, submissions, results and database.".into());
    if made.had_lti {
        lines.push("Left out the [lti] table, which belongs to the old course.".into());
    }
    if made.has_ports {
        lines.push("The ports are the same as before. To run both courses at once, change `listen` in one of them.".into());
    }
    lines.push(match &made.roster {
        Some(roster) => format!(
            "Add the new students to {}, and then run `dropjudge` in the new workspace.",
            visible(&roster.to_string_lossy())
        ),
        None => "Run `dropjudge` in the new workspace to start grading.".into(),
    });
    lines.join("\n") + "\n"
}
