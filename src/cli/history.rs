//! `dropjudge history`: lists a student's stored attempts, or prints the contents of one.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Exit, output};
use crate::config::Config;
use crate::judge::Course;
use crate::model::AttemptId;
use crate::report::{Audience, json, text as report};
use crate::{sources, text};

/// List a student's attempts, oldest first, or print one of them
///
/// Every version of a file that was handed in is kept, even if the student has
/// since changed or deleted the file. Use this to see what was handed in, and when.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge history student-b --attempt 7 > appeal.out"
)]
pub struct Args {
    /// The student's id or name
    student: String,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "attempt")]
    json: bool,
    /// Print the file that was handed in as this attempt. A file or a pipe gets the exact bytes; in
    /// a terminal, control characters are shown by name
    #[arg(long, value_name = "ID")]
    attempt: Option<i64>,
    /// If the attempt has several files, print this file instead of the main one
    #[arg(long, value_name = "NAME", requires = "attempt")]
    file: Option<String>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let course = Course::read(Config::load(config)?)?;
        let enrolled = course.enrolment.find(&self.student)?;
        let student = &enrolled.student.id;
        if let Some(note) = course.enrolment.dropped_note(student) {
            output::warn(&note);
        }
        let attempts = course
            .history_of(enrolled, Audience::Teacher, |_, _| false)?
            .attempts;
        match self.attempt {
            Some(id) => {
                let found = attempts
                    .iter()
                    .find(|view| view.attempt.id == AttemptId(id));
                let found = found.with_context(|| {
                    format!("{student} has no attempt {id}; leave out --attempt to list them")
                })?;
                let files = || {
                    found
                        .attempt
                        .sources
                        .iter()
                        .flat_map(|sources| sources.files())
                };
                // A file can be named by its whole path, or by its last part if no other file of
                // the attempt shares that.
                let named = self.file.map(|name| {
                    let names = text::list(files().map(|file| &file.name), 200);
                    let mut namesakes =
                        files().filter(|file| sources::file_name(&file.name) == name);
                    let only_namesake = namesakes.next().filter(|_| namesakes.next().is_none());
                    files()
                        .find(|file| file.name == name)
                        .or(only_namesake)
                        .with_context(|| format!("attempt {id} has no such file; it has [{names}]"))
                });
                let digest = named
                    .transpose()?
                    .map(|file| file.blob.digest)
                    .or(found.attempt.content.digest());
                let digest = digest.with_context(|| {
                    format!("attempt {id} has no bytes stored: the file was too large, or was not a readable plain file")
                })?;
                print_safely(&course.store.bytes(digest)?, course.config.region)
            }
            None if self.json => output::print(json::history(&attempts)),
            None if attempts.is_empty() => {
                output::print(format!("No attempt is stored for {student}.\n"))
            }
            None => output::print(report::history(&attempts, output::ink())),
        }?;
        Ok(Exit::Fine)
    }
}

/// Prints the exact bytes, except to a terminal, which would obey any escape sequences that a
/// student put in the file.
fn print_safely(bytes: &[u8], region: text::Region) -> Result<()> {
    if std::io::stdout().is_terminal() {
        output::print(text::visible_lines(&text::decode(bytes, region).document()) + "\n")
    } else {
        output::print(bytes)
    }
}
