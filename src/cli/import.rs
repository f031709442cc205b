//! `dropjudge import`: unpacks a download into students' folders, and prints a summary.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, output};
use crate::config::Config;
use crate::intake::Enrolment;
use crate::judge::open_store;
use crate::lms::{self, Destination, Imported, NameContext};
use crate::names::{self, CaseMatch};
use crate::problems::{Catalog, ProblemSource};
use crate::report::text::{Ink, Tone};
use crate::sources;
use crate::text::{clip, count, list, visible};
use crate::workspace::ReadRules;

const MAX_NAME_LETTERS: usize = 300;

/// Unpack a zip of submissions from Canvas or Moodle into students' folders
///
/// A zip from another system works too, if the path of each file holds a student's
/// id from the roster. A file is left out, with the reason, unless its owner is
/// certain. The exit status is 1 if any file is left out.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge import submissions.zip --problem boggle"
)]
pub struct Args {
    /// The zip that you downloaded
    #[arg(value_name = "FILE.zip")]
    file: PathBuf,
    /// The problem that the submissions are for
    #[arg(long, value_name = "P")]
    problem: String,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let catalog = Catalog::read(&config);
        let problem = catalog.find(&self.problem)?;
        let store = open_store(&config)?;
        let enrolment = Enrolment::read(
            &config,
            &store,
            &ReadRules::default(),
            &Enrolment::default(),
        )?;
        let is_graded_name = |path: &str| {
            names::is_zip(path)
                || match problem.unvetted.task.program_rules() {
                    Some(rules) => {
                        names::language_of(path, &rules.languages).is_some()
                            || sources::is_header(path)
                    }
                    None => problem.index.find(path) != CaseMatch::None,
                }
        };
        let destination = Destination {
            name_context: NameContext {
                directory: &enrolment.directory,
                problem: problem.id.as_str(),
                is_graded_name: &is_graded_name,
            },
            problem: &problem.id,
            cases: problem.case_ids().collect(),
            all_problems: catalog.folders.iter().map(|problem| &problem.id).collect(),
        };
        let imported = lms::import(&self.file, &destination, &config, &store)?;
        output::print(summary(&imported, problem, output::ink()))?;
        // The import has recorded whose the new folders are, so the class list is read again.
        let enrolment = Enrolment::read(&config, &store, &ReadRules::default(), &enrolment)?;
        let mut ungraded = imported.folders.clone();
        ungraded.retain(|folder| enrolment.is_of_dropped_student(folder));
        if !ungraded.is_empty() {
            output::print(format!(
                "Filed but not graded, because the roster says that the student has left the class: {}.\n",
                list(&ungraded, 20)
            ))?;
            if problem.settings.teams().is_some() {
                output::print("If that work is a team's, move it to the folder of a teammate.\n")?;
            }
        }
        Ok(Exit::found_if(!imported.left_out.is_empty()))
    }
}

fn summary(imported: &Imported, problem: &ProblemSource, ink: Ink) -> String {
    let Imported {
        folders,
        filed,
        already_there,
        superseded,
        late,
        systems,
        left_out,
    } = imported;
    let mut out = format!(
        "Filed {} from {} for {}.\n",
        count(*filed, "file"),
        count(folders.len(), "student"),
        problem.id
    );
    let lateness = if problem.settings.deadline().is_some() {
        "Marked late"
    } else {
        "Marked late, but on time as there is no deadline"
    };
    for (label, files) in [
        ("Already there", already_there),
        ("Replaced by a later upload", superseded),
        (lateness, late),
    ] {
        if *files > 0 {
            _ = writeln!(out, "{label}: {}.", count(*files, "file"));
        }
    }
    systems
        .iter()
        .filter_map(|system| system.caveat())
        .for_each(|caveat| _ = writeln!(out, "{caveat}"));
    for it in left_out {
        _ = writeln!(
            out,
            "{} {}: {}",
            ink.paint(Tone::Bad, "Left out:"),
            clip(&visible(&it.entry), MAX_NAME_LETTERS),
            visible(&it.reason)
        );
    }
    if left_out.is_empty() {
        out += "Nothing was left out.\n";
    }
    out
}
