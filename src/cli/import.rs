//! `dropjudge import`: unpacks a download into students' folders, and prints a summary.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::operands::read_worksheet;
use super::{Exit, output};
use crate::config::Config;
use crate::intake::Enrolment;
use crate::judge::open_store;
use crate::lms::{
    self, Destination, ImportOptions, Imported, MissingFiles, NameContext, Order, System,
    WITHDRAWN_FOLDER,
};
use crate::model::Target;
use crate::names::{self, CaseMatch};
use crate::problems::{Catalog, ProblemSource};
use crate::report::text::{Ink, Tone};
use crate::sources;
use crate::text::{clip, count, list, visible};
use crate::workspace::ReadRules;

const MAX_NAME_LETTERS: usize = 300;
const MAX_LISTED: usize = 20;

/// Unpack a zip of submissions from Canvas or Moodle into students' folders
///
/// A zip from another system works too, if the path of each file holds a student's
/// id from the roster. A file is left out, with the reason, unless its owner is
/// certain. The exit status is 1 if any file is left out.
///
/// A download from Canvas or Moodle replaces the work of each student who is in it.
/// If a file from an earlier download is missing, that file no longer counts.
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
    /// For Moodle: the assignment's grading worksheet, which shows who has removed their
    /// submission. If it has ID numbers, it also tells apart students who share a name
    #[arg(long, value_name = "FILE")]
    worksheet: Option<PathBuf>,
    /// The header of the worksheet's column for grades, if dropjudge cannot find that column
    #[arg(long, value_name = "HEADER", requires = "worksheet")]
    grade_column: Option<String>,
    /// Treat this download as the newest, although it has been imported before
    #[arg(long)]
    latest: bool,
    /// Add to the students' earlier files, and withdraw none that this download lacks
    #[arg(long)]
    keep_missing: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let catalog = Catalog::read(&config);
        let problem = catalog.find(&self.problem)?;
        let worksheet = (self.worksheet.as_deref())
            .map(|file| read_worksheet(file, self.grade_column.as_deref(), config.region))
            .transpose()?;
        let store = open_store(&config)?;
        let enrolment = Enrolment::read(
            &config,
            &store,
            &ReadRules::default(),
            &Enrolment::default(),
        )?;
        let is_source = |path: &str| {
            let rules = problem.unvetted.task.program_rules()?;
            Some(names::language_of(path, &rules.languages).is_some() || sources::is_header(path))
        };
        let is_graded_name = |path: &str| {
            names::is_zip(path)
                || is_source(path).unwrap_or_else(|| problem.index.find(path) != CaseMatch::None)
        };
        let target_of = |path: &str| match (is_source(path), problem.index.find(path)) {
            (Some(true), _) => Some(Target::Program),
            (None, CaseMatch::One { case, .. }) => Some(Target::Output(case.clone())),
            _ => None,
        };
        // A former name that another problem has taken since now stands for that problem.
        let mut former_names = problem.former_names(&store)?;
        former_names.retain(|name| catalog.folders.iter().all(|other| other.id != *name));
        let destination = Destination {
            name_context: NameContext {
                directory: &enrolment.directory,
                problem: problem.id.as_str(),
                is_graded_name: &is_graded_name,
            },
            problem: &problem.id,
            former_names,
            target_of: &target_of,
            cases: problem.case_ids().collect(),
            all_problems: catalog.folders.iter().map(|problem| &problem.id).collect(),
        };
        let options = ImportOptions {
            worksheet: worksheet.as_ref(),
            order: if self.latest {
                Order::Latest
            } else {
                Order::ByFirstImport
            },
            missing_files: if self.keep_missing {
                MissingFiles::Keep
            } else {
                MissingFiles::Withdraw
            },
        };
        let imported = lms::import(&self.file, &destination, options, &config, &store)?;
        output::print(summary(&imported, problem, output::ink()))?;
        warnings(&imported).iter().for_each(|it| output::warn(it));
        // The import has recorded whose the new folders are, so the class list is read again.
        let enrolment = Enrolment::read(&config, &store, &ReadRules::default(), &enrolment)?;
        let mut ungraded = imported.folders.clone();
        ungraded.retain(|folder| enrolment.is_of_dropped_student(folder));
        if !ungraded.is_empty() {
            output::print(format!(
                "Filed but not graded, because the roster says that the student has left the class: {}.\n",
                list(&ungraded, MAX_LISTED)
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
        outdated,
        missing,
        identified,
        ..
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
    if *outdated > 0 {
        _ = writeln!(
            out,
            "Skipped, because a newer download has been imported since: {}. If this download is the newest, import it \
             with --latest.",
            count(*outdated, "file")
        );
    }
    for (label, files) in [
        (
            "Removed, because the student's submission no longer has it",
            &missing.removed,
        ),
        (
            "Kept, because it has been changed here since it was imported",
            &missing.kept_as_changed,
        ),
        (
            "Kept, because it was on time and the submission that lacks it is late",
            &missing.kept_as_on_time,
        ),
    ] {
        for file in files {
            _ = writeln!(out, "{label}: {}", clip(&visible(file), MAX_NAME_LETTERS));
        }
    }
    if !missing.removed.is_empty() {
        _ = writeln!(
            out,
            "Each removed file was moved to {WITHDRAWN_FOLDER}/ in its student's folder."
        );
    }
    out.extend(identified.summary());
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

/// The warnings about folders whose owner is in doubt, and about earlier work that still counts
/// although the download does not have it.
fn warnings(imported: &Imported) -> Vec<String> {
    let mut warnings = imported.identified.warnings.clone();
    if !imported.incomplete.is_empty() {
        warnings.push(format!(
            "{}: their earlier files still count, because some of their new files were left out. Once those can be \
             imported, import this download again with --latest",
            list(&imported.incomplete, MAX_LISTED)
        ));
    }
    if !imported.absent.is_empty() {
        let remedy = if imported.systems.contains(&System::Moodle) {
            "If they have removed their submission, download a fresh grading worksheet, and import the newest download \
             again with --worksheet FILE --latest"
        } else {
            "If it should not, use `dropjudge grant STUDENT PROBLEM --points 0`"
        };
        warnings.push(format!(
            "{}: not in this download, but their work from an earlier one still counts. {remedy}",
            list(&imported.absent, MAX_LISTED)
        ));
    }
    warnings
}
