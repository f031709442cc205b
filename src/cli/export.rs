//! `dropjudge export`: writes the gradebook or a zip of programs, and warns of anything that may
//! make the grades wrong.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::operands::{name_of, read_worksheet};
use super::{Exit, grade, output};
use crate::commands::sources;
use crate::config::Config;
use crate::intake::Enrolment;
use crate::judge::{self, Course, Depth};
use crate::lms::{Accounts, Comments, Export, FillOptions, People};
use crate::names;
use crate::text::count;
use crate::workspace::ReadRules;

/// Export the grades for a spreadsheet, Canvas or Moodle, or zip the programs
///
/// Grades any new work first. Exported scores count as settled: if one changes
/// later for any reason but the student's own attempt, `dropjudge changes` lists it
/// for your review.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge export --format moodle --worksheet Grades.csv --problem 1941 > upload.csv"
)]
pub struct Args {
    /// What to export
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
    /// What each column is for
    #[arg(long, value_enum, default_value_t = Columns::Problem)]
    by: Columns,
    /// Export only this set's problems
    #[arg(long, value_name = "S", conflicts_with = "problem")]
    set: Option<String>,
    /// Export only this problem. Required with --format sources
    #[arg(long, value_name = "P", required_if_eq("format", "sources"))]
    problem: Option<String>,
    /// Write to this file instead of standard output. Required with --format sources
    #[arg(long, value_name = "FILE", required_if_eq("format", "sources"))]
    output: Option<PathBuf>,
    /// For Moodle: the assignment's offline grading worksheet. A filled-in copy is exported
    #[arg(long, value_name = "FILE", required_if_eq("format", "moodle"))]
    worksheet: Option<PathBuf>,
    /// For Moodle: the header of the column for grades, if dropjudge cannot find that column
    #[arg(long, value_name = "HEADER", requires = "worksheet")]
    grade_column: Option<String>,
    /// For Moodle: leave out the column of feedback comments, so that Moodle keeps their links and formatting
    #[arg(long, requires = "worksheet")]
    without_comments: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A table of points, for a spreadsheet
    Csv,
    /// A file to import into Canvas's gradebook
    Canvas,
    /// Moodle's grading worksheet, with the grades filled in
    Moodle,
    /// A zip of the programs that count, for a similarity checker such as JPlag
    Sources,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Columns {
    /// One column for each problem
    Problem,
    /// One column for each set, and one for each problem that is in no set
    Set,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        ensure!(
            self.worksheet.is_none() || self.format == Format::Moodle,
            "--worksheet is for Moodle; add --format moodle"
        );
        let worksheet = (self.worksheet.as_deref())
            .map(|file| read_worksheet(file, self.grade_column.as_deref(), config.region))
            .transpose()?;
        // The worksheet's ID numbers may identify the owners of some folders. Grading needs those
        // owners, so they are recorded first.
        if let Some(worksheet) = &worksheet {
            let store = judge::open_store(&config)?;
            let rules = ReadRules::default();
            let enrolment = Enrolment::read(&config, &store, &rules, &Enrolment::default())?;
            let identified = worksheet.identify_folders(&enrolment.directory, &store)?;
            identified
                .summary()
                .iter()
                .for_each(|it| output::remark(it));
            identified.warnings.iter().for_each(|it| output::warn(it));
        }
        let mut class = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let course = Course::read(config.clone())?;
        // Look among the gradebook's columns first, because a frozen problem keeps its column even
        // if its folder is gone.
        let find =
            |typed: &str| match names::find_by_name(&class.problems, typed, |it| it.id.as_str()) {
                Some(column) => Ok(column.id.clone()),
                None => course
                    .catalog
                    .find_opened(typed)
                    .map(|problem| problem.id.clone()),
            };
        let chosen = self.problem.as_deref().map(find).transpose()?;
        let set = self
            .set
            .as_deref()
            .map(|typed| course.find_set(typed))
            .transpose()?;
        let is_exported = |problem: &_| {
            chosen.as_ref().is_none_or(|chosen| chosen == problem)
                && (set.is_none() || course.set_of(problem) == set)
        };

        let review_warning = class.review_warning.take();
        class.problems.retain(|problem| is_exported(&problem.id));
        let notices = class
            .notices()
            .into_iter()
            .filter(|notice| notice.problem.as_ref().is_none_or(is_exported));
        let (errors, warnings): (Vec<_>, Vec<_>) = notices.partition(|notice| notice.is_error());
        let mut gradebook = class.gradebook();
        let mut set_warning = None;
        if self.by == Columns::Set && worksheet.is_none() {
            set_warning = gradebook.warning_about_partly_excused_sets();
            gradebook = gradebook.by_set();
        }
        let accounts = Accounts::read(&course.store)?;
        let export = match worksheet {
            Some(worksheet) => {
                let dropped = course.enrolment.dropped.values().map(|it| &it.student);
                let people = People {
                    accounts: &accounts,
                    directory: &course.enrolment.directory,
                    dropped: &Vec::from_iter(dropped),
                };
                let mut options = FillOptions::default();
                if self.without_comments {
                    options.comments = Comments::LeaveOut;
                }
                for problem in &class.problems {
                    options.is_regrade |= course.store.has_changed_exported_score(&problem.id)?;
                }
                worksheet.fill(&gradebook, people, options)
            }
            None if self.format == Format::Canvas => gradebook.canvas(&accounts),
            None => match chosen.as_ref().filter(|_| self.format == Format::Sources) {
                Some(problem) => sources::zip(&course, problem)?,
                None => Export {
                    bytes: gradebook.csv(),
                    warnings: Vec::new(),
                },
            },
        };
        if self.format != Format::Sources {
            judge::mark_exported(&course, class.problems.iter().map(|problem| &problem.id))?;
        }
        match &self.output {
            Some(file) => std::fs::write(file, export.bytes)
                .with_context(|| format!("cannot write {}", name_of(file)))?,
            None => output::print(export.bytes)?,
        }
        export
            .warnings
            .iter()
            .chain(&set_warning)
            .for_each(|warning| output::warn(warning));
        review_warning
            .iter()
            .for_each(|warning| output::warn(&warning.message.to_string()));
        if !warnings.is_empty() {
            output::warn(&format!(
                "`dropjudge grade` lists {} that may affect these grades",
                count(warnings.len(), "warning")
            ));
        }
        let has_errors = output::errors(errors);
        if has_errors {
            output::warn(
                "these grades may be wrong; fix the errors above before you upload the grades",
            );
        }
        Ok(Exit::found_if(has_errors))
    }
}
