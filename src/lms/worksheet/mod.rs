//! Fills in Moodle's offline grading worksheet.
//!
//! The worksheet's headers are in the teacher's language, so we cannot make one from scratch.
//! Instead, the grades are written into a copy that the teacher downloaded, and every other cell is
//! kept as it is.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::participants::{Participants, number_of};
use super::sheet::{self, Row};
use super::{Accounts, Export, Gradebook, GradebookRow};
use crate::model::Student;
use crate::text;

const SCALE_HEADERS: [&str; 6] = ["scale", "척도", "skala", "barème", "escala", "scala"];
const STATUS_HEADERS: [&str; 5] = ["status", "상태", "statut", "estado", "stato"];
const LATE_WORDS: [&str; 7] = [" late", "overdue", "늦", "지각", "spät", "retard", "tarde"];
const DRAFT_WORDS: [&str; 6] = ["draft", "초안", "임시", "entwurf", "brouillon", "borrador"];
const GRADE_HEADERS: [&str; 12] = [
    "grade",
    "성적",
    "점수",
    "bewertung",
    "note",
    "calificación",
    "nota",
    "valutazione",
    "cijfer",
    "оценка",
    "評点",
    "成绩",
];

impl Gradebook {
    /// Writes each student's total into the worksheet. `grade_header` names the column for grades,
    /// for when it cannot be found automatically. The rows of the `dropped` students are left as
    /// they are, even if their group has a grade.
    pub fn moodle(
        &self,
        worksheet: &str,
        grade_header: Option<&str>,
        accounts: &Accounts,
        dropped: &[&Student],
    ) -> Result<Export> {
        // Use the separator that splits the header into the most cells. Other rows could mislead,
        // because a decimal comma, as in `100,00`, splits them too.
        let tables = sheet::readings(worksheet).filter_map(from_the_header);
        let mut rows = tables.max_by_key(|rows| rows[0].cells.len()).context(
            "found no rows that start like `Participant 41`; use the assignment's \"Download grading worksheet\"",
        )?;
        let (header, participants) = rows
            .split_first_mut()
            .context("the worksheet has no header")?;
        let column = grade_column(header, participants, grade_header).with_context(|| {
            format!(
                "cannot tell which column holds the grade; name one with --grade-column: {}",
                text::list(&header.cells, 30)
            )
        })?;

        // If the assignment uses a scale, the column after the grade lists the scale's steps, one
        // on each line, and is the same in every row.
        let is_scale = |row: &Row| {
            row.cell(column + 1).lines().count() > 1
                && row.cell(column + 1) == participants[0].cell(column + 1)
        };
        ensure!(
            header.find_column(&SCALE_HEADERS) != Some(column + 1)
                && !(participants.len() > 1 && participants.iter().all(is_scale)),
            "this assignment is graded on a scale, which takes no points; set its grade type to Point, and download it again"
        );

        let index = Participants::new(header, participants, column);
        let claims = index.claims(self, accounts);
        let dropped_rows: HashSet<_> = dropped
            .iter()
            .filter_map(|student| index.row_of_dropped(student, self, accounts))
            .collect();
        let status = header.find_column(&STATUS_HEADERS);
        let mut is_placed = vec![false; self.rows.len()];
        let mut absent = Vec::new();
        let mut contested = Vec::new();
        let mut excused = Vec::new();
        let mut partly_excused = Vec::new();
        let mut above_maximum = Vec::new();
        let mut late = Vec::new();
        let mut draft = Vec::new();
        for (at, (row, claims)) in participants.iter_mut().zip(claims).enumerate() {
            if dropped_rows.contains(&at) {
                continue;
            }
            let who = text::visible(row.cell(0)).into_owned();
            claims.iter().for_each(|at| is_placed[*at] = true);
            let mut totals = claims.iter().map(|at| self.rows[*at].total());
            let Some(total) = totals.next() else {
                absent.push(who);
                continue;
            };
            let students = || claims.iter().map(|at| &self.rows[*at]);
            if students().all(GradebookRow::is_excused) {
                excused.push(who);
                continue;
            }
            if students().any(|student| student.points.contains(&None)) {
                partly_excused.push(who.clone());
            }
            if totals.any(|other| other != total) {
                contested.push(format!(
                    "{who} ({})",
                    text::list(claims.iter().map(|at| &self.rows[*at].student.id), 3)
                ));
                continue;
            }
            let status = status.map_or(String::new(), |status| row.cell(status).to_lowercase());
            for (words, list) in [(&LATE_WORDS[..], &mut late), (&DRAFT_WORDS, &mut draft)] {
                list.extend(
                    words
                        .iter()
                        .any(|word| status.contains(word))
                        .then(|| who.clone()),
                );
            }
            above_maximum.extend(
                number(row.cell(column + 1))
                    .is_some_and(|maximum| total > maximum)
                    .then_some(who),
            );
            row.cells
                .resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = total.to_string();
        }

        let unplaced = self
            .rows
            .iter()
            .zip(is_placed)
            .filter(|(_, is_placed)| !is_placed);
        let warnings = [
            (absent, "handed nothing in, so the grade was left unchanged"),
            (
                excused,
                "excused, so the grade was left unchanged; exclude it in Moodle's gradebook",
            ),
            (
                partly_excused,
                "excused from some of the problems, so the grade is out of fewer points; scale it by hand",
            ),
            (
                contested,
                "these folders all match the row but have different scores, so the grade was left unchanged; join the folders with an alias, or enter the grade by hand",
            ),
            (
                above_maximum,
                "scored above the worksheet's maximum; pick one problem with --problem, or change `points`",
            ),
            (
                late,
                "late according to the worksheet, but graded as on time. For a penalty, set `points` under [students.NAME]",
            ),
            (
                draft,
                "only a draft according to the worksheet, but graded anyway",
            ),
            (
                unplaced
                    .map(|(row, _)| row.student.id.to_string())
                    .collect(),
                "not in the worksheet: no row has the same number and name, or a group of that name",
            ),
        ];
        let warnings = warnings.iter().filter(|(who, _)| !who.is_empty());
        Ok(Export {
            // The cells do not go through `sheet::as_text`. If that changed a comment, Moodle would
            // save the changed comment and notify the student.
            bytes: sheet::write(rows.into_iter().map(|row| row.cells)),
            warnings: warnings
                .map(|(who, what)| format!("{}: {what}", text::list(who, 10)))
                .collect(),
        })
    }
}

/// Keeps the header and the rows from the first participant on, and drops any rows above or between
/// them. Returns `None` if there is no participant or no header.
fn from_the_header(mut rows: Vec<Row>) -> Option<Vec<Row>> {
    let first = rows.iter().position(|row| number_of(row).is_some())?;
    let header = rows[..first]
        .iter()
        .rposition(|row| !row.cell(0).is_empty())?;
    rows.drain(header + 1..first);
    Some(rows.split_off(header))
}

/// Finds the column for grades: by the header that the teacher chose, or else by a known header, or
/// else by its position.
fn grade_column(header: &Row, participants: &[Row], chosen: Option<&str>) -> Option<usize> {
    let columns = 1..header.cells.len();
    if let Some(chosen) = chosen {
        return header.find_column(&[chosen]);
    }
    // In every language, the grade's column is followed by the maximum grade, which is the same
    // decimal number in every row.
    let is_maximum = |column: usize| {
        let first = participants[0].cell(column);
        first.contains(['.', ','])
            && number(first).is_some()
            && participants.iter().all(|row| row.cell(column) == first)
    };
    let holds_grades = |column: usize| {
        participants
            .iter()
            .all(|row| row.cell(column).is_empty() || number(row.cell(column)).is_some())
    };
    let before_maximum = || {
        columns
            .clone()
            .rfind(|column| is_maximum(column + 1) && holds_grades(*column))
    };
    header.find_column(&GRADE_HEADERS).or_else(before_maximum)
}

/// Parses a number that has a decimal point or a decimal comma.
fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

#[cfg(test)]
mod tests;
