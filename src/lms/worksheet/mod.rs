//! Reads and fills in Moodle's offline grading worksheet.
//!
//! The worksheet's headers are in the teacher's language, so we cannot make one from scratch.
//! Instead, the grades are written into a copy that the teacher downloaded, and every other cell is
//! kept as it is.
//!
//! This file reads the worksheet, once [`columns`] has found what each column holds.
//! [`participants`] matches its rows to students, [`filling`] writes their grades, and [`warnings`]
//! words what the teacher should check before uploading. [`id_numbers`] uses the worksheet to tell
//! whose an imported folder is.

mod columns;
mod filling;
mod id_numbers;
mod participants;
#[cfg(test)]
mod tests;
mod warnings;

pub use filling::{Comments, FillOptions};
pub use id_numbers::Identified;
pub use participants::People;

use anyhow::{Context, Result};

use super::moodle::Label;
use super::sheet::{self, Row};
use crate::text;
use columns::Columns;
use participants::Participants;

/// Moodle writes a status as several phrases, such as `Submitted for grading - 3 secs late`. These
/// lists hold a part of one phrase in each language that we know.
const LATE_WORDS: [&str; 7] = [" late", "overdue", "늦", "지각", "spät", "retard", "tarde"];
const DRAFT_WORDS: [&str; 6] = ["draft", "초안", "임시", "entwurf", "brouillon", "borrador"];
const NO_SUBMISSION_WORDS: [&str; 4] =
    ["no submission", "제출이 없", "keine abgabe", "sin entrega"];
const NO_WORDS: [&str; 5] = ["no", "아니오", "아니요", "nein", "non"];
/// What Moodle writes in place of a date.
const NO_DATE: &str = "-";

pub struct Worksheet {
    header: Row,
    rows: Vec<Row>,
    columns: Columns,
}

/// One participant's row.
#[derive(Clone, Copy)]
struct Participant<'a> {
    row: &'a Row,
    columns: &'a Columns,
}

impl Worksheet {
    /// `grade_header` names the column for grades, for when it cannot be found automatically.
    pub fn parse(text: &str, grade_header: Option<&str>) -> Result<Self> {
        // Use the separator that splits the header into the most cells. Other rows could mislead,
        // because a decimal comma, as in `100,00`, splits them too.
        let tables = sheet::readings(text).filter_map(header_and_participants);
        let (header, rows) = tables.max_by_key(|(header, _)| header.cells.len()).context(
            "found no rows that start like `Participant 41`; use the assignment's \"Download grading worksheet\"",
        )?;
        let columns = Columns::find(&header, &rows, grade_header)?;
        Ok(Self {
            header,
            rows,
            columns,
        })
    }

    /// Returns a test of whether the worksheet says that the participant or the group with a label
    /// has no submission. The test is false for a label that is not in the worksheet.
    pub(super) fn has_no_submission_from(&self) -> impl Fn(Label) -> bool {
        let participants = Participants::new(self);
        move |label| {
            let rows = participants.rows_for_label(label);
            let mut rows = rows.iter().map(|at| self.participant(*at)).peekable();
            rows.peek().is_some() && rows.all(Participant::has_no_submission)
        }
    }

    fn participant(&self, position: usize) -> Participant<'_> {
        Participant {
            row: &self.rows[position],
            columns: &self.columns,
        }
    }

    fn participants(&self) -> impl Iterator<Item = Participant<'_>> {
        (0..self.rows.len()).map(|position| self.participant(position))
    }
}

impl<'a> Participant<'a> {
    /// The first cell, such as `Participant 41`.
    fn identifier(self) -> &'a str {
        self.row.cell(0)
    }

    /// The participant's name. It is empty under blind marking.
    fn name(self) -> &'a str {
        self.cell(self.columns.name)
    }

    fn group(self) -> &'a str {
        self.cell(self.columns.group)
    }

    /// The ID number and the username, if the site shows them.
    fn ids(self) -> impl Iterator<Item = &'a str> {
        let cells = self.columns.ids.iter().map(|at| self.row.cell(*at));
        cells.filter(|id| !id.is_empty())
    }

    /// The grade that Moodle has now.
    fn grade(self) -> Option<f64> {
        number(self.row.cell(self.columns.grade))
    }

    fn maximum(self) -> Option<f64> {
        number(self.row.cell(self.columns.grade + 1))
    }

    /// Whether Moodle has a record of grading this participant. A comment alone makes such a record.
    fn was_graded(self) -> bool {
        self.grade().is_some() || !["", NO_DATE].contains(&self.cell(self.columns.graded_at))
    }

    fn has_comment(self) -> bool {
        !self.cell(self.columns.comments).is_empty()
    }

    /// Whether the grade is locked or overridden in Moodle's gradebook.
    fn is_locked(self) -> bool {
        NO_WORDS.contains(&self.cell(self.columns.can_change).to_lowercase().as_str())
    }

    fn has_no_submission(self) -> bool {
        // The date works in any language. But one member of a group may lack it although the group
        // has handed in.
        self.status_has(&NO_SUBMISSION_WORDS)
            || self.columns.group.is_none() && self.cell(self.columns.submitted_at) == NO_DATE
    }

    fn is_late(self) -> bool {
        // Moodle also says "overdue" of a participant who has handed in nothing there.
        self.status_has(&LATE_WORDS) && !self.has_no_submission()
    }

    fn is_draft(self) -> bool {
        self.status_has(&DRAFT_WORDS)
    }

    fn status_has(self, words: &[&str]) -> bool {
        let status = self.cell(self.columns.status).to_lowercase();
        words.iter().any(|word| status.contains(word))
    }

    /// The row's cell in a column that the worksheet may lack.
    fn cell(self, column: Option<usize>) -> &'a str {
        column.map_or("", |column| self.row.cell(column))
    }

    /// How a message names the participant. The identifier is added only if the name is not enough.
    fn title(self, is_name_shared: bool) -> String {
        let name = text::clip(self.name(), 80);
        let identifier = text::clip(self.identifier(), 40);
        match (name.is_empty(), is_name_shared) {
            (true, _) => identifier,
            (false, true) => format!("{name} ({identifier})"),
            (false, false) => name,
        }
    }
}

/// Returns the header, and the rows from the first participant on. Any rows above or between them
/// are dropped. Returns `None` if there is no participant or no header.
fn header_and_participants(mut rows: Vec<Row>) -> Option<(Row, Vec<Row>)> {
    let first = rows.iter().position(|row| number_of(row).is_some())?;
    let participants = rows.split_off(first);
    let header = rows.into_iter().rfind(|row| !row.cell(0).is_empty())?;
    Some((header, participants))
}

/// The number in a first cell such as `Participant 41` or `Teilnehmer/in41`.
fn number_of(row: &Row) -> Option<&str> {
    let cell = row.cell(0);
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (!row.cell(1).is_empty() && word.len() < cell.len()).then(|| &cell[word.len()..])
}

/// Parses a number that has a decimal point or a decimal comma.
fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}
