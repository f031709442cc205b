//! Fills in Moodle's offline grading worksheet. Its headers are in the teacher's language, so the teacher's
//! own copy is filled in, and all else in it is kept.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::sheet::{self, Row, as_text};
use super::{Export, Gradebook};
use crate::text;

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
    pub fn moodle(&self, worksheet: &str, grade_header: Option<&str>) -> Result<Export> {
        // A decimal comma splits a row too, but only the real separator splits the header.
        let tables = sheet::readings(worksheet).filter_map(from_the_header);
        let mut rows = tables.max_by_key(|rows| rows[0].cells.len()).context(
            "found no rows that start like `Participant 41`; use the assignment's \"Download grading worksheet\"",
        )?;
        let (header, participants) = rows.split_first_mut().context("the worksheet has no header")?;
        let column = grade_column(header, participants, grade_header).with_context(|| {
            format!(
                "cannot tell which column holds the grade; name one with --grade-column: {}",
                text::list(&header.cells, 30)
            )
        })?;

        let by_id: HashMap<&str, usize> = self
            .rows
            .iter()
            .enumerate()
            .flat_map(|(at, row)| row.moodle_ids.iter().map(move |id| (id.as_str(), at)))
            .collect();
        let mut is_placed = vec![false; self.rows.len()];
        let (mut absent, mut above_maximum) = (Vec::new(), Vec::new());
        for row in participants {
            let Some(&at) = participant(row).and_then(|id| by_id.get(id)) else {
                absent.push(row.cell(0).to_owned());
                continue;
            };
            let total = self.rows[at].total();
            if number(row.cell(column + 1)).is_some_and(|maximum| total > maximum) {
                above_maximum.push(row.cell(0).to_owned());
            }
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            (row.cells[column], is_placed[at]) = (total.to_string(), true);
        }

        let unplaced = self.rows.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed);
        let warnings = [
            (absent, "handed nothing in, so the grade is as it was"),
            (
                above_maximum,
                "scored above the worksheet's maximum; pick one problem with --problem, or change `points`",
            ),
            (unplaced.map(|(row, _)| row.student.to_string()).collect(), "not in the worksheet"),
        ];
        let warnings = warnings.iter().filter(|(who, _)| !who.is_empty());
        // A lone dash is Moodle's own word for "never", and no formula.
        let safe = |cell: &String| if cell == "-" { cell.clone() } else { as_text(cell).into() };
        Ok(Export {
            bytes: sheet::write(rows.iter().map(|row| row.cells.iter().map(safe).collect())),
            warnings: warnings.map(|(who, what)| format!("{}: {what}", text::list(who, 10))).collect(),
        })
    }
}

/// The header, and then the rows from the first participant on.
fn from_the_header(mut rows: Vec<Row>) -> Option<Vec<Row>> {
    let first = rows.iter().position(|row| participant(row).is_some())?;
    let header = rows[..first].iter().rposition(|row| !row.cell(0).is_empty())?;
    rows.drain(header + 1..first);
    Some(rows.split_off(header))
}

/// The number in a first cell such as `Participant 41` or `Teilnehmer/in41`.
fn participant(row: &Row) -> Option<&str> {
    let cell = row.cell(0);
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (row.cells.len() > 1 && !row.cell(1).is_empty() && word.len() < cell.len()).then(|| &cell[word.len()..])
}

fn grade_column(header: &Row, participants: &[Row], chosen: Option<&str>) -> Option<usize> {
    let columns = 1..header.cells.len();
    let titled = |title: &str| {
        columns.clone().find(|column| header.cell(*column).to_lowercase() == title.to_lowercase())
    };
    if let Some(chosen) = chosen {
        return titled(chosen);
    }
    // In any language, the grade is followed by the maximum: the same decimal number in every row.
    let is_maximum = |column: usize| {
        let first = participants[0].cell(column);
        first.contains(['.', ','])
            && number(first).is_some()
            && participants.iter().all(|row| row.cell(column) == first)
    };
    let holds_grades = |column: usize| {
        participants.iter().all(|row| row.cell(column).is_empty() || number(row.cell(column)).is_some())
    };
    let before_maximum = || columns.clone().rfind(|column| is_maximum(column + 1) && holds_grades(*column));
    GRADE_HEADERS.into_iter().find_map(titled).or_else(before_maximum)
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lms::GradebookRow;
    use crate::model::StudentId;

    #[test]
    fn the_grade_finds_its_cell_however_the_sheet_was_saved() {
        let moodle_ids = vec!["41".into()];
        let row = GradebookRow {
            student: StudentId::new("a"),
            name: None,
            canvas_id: None,
            moodle_ids,
            points: vec![7.5],
        };
        let gradebook = Gradebook { problems: Vec::new(), rows: vec![row], has_roster: false };
        for (saved, filled) in [
            (
                "ID;Name;Bewertung;Bestwertung;Datum\nTeilnehmer/in41;A;;100,00;-",
                "ID,Name,Bewertung,Bestwertung,Datum|Teilnehmer/in41,A,7.5,\"100,00\",-",
            ),
            ("Week 1\nId,Name,Grade\n,,points\nParticipant 41,A,", "Id,Name,Grade|Participant 41,A,7.5"),
            (
                "Id\tNimi\tArvosana\tMax\nOsallistuja 41\tA\t\t10.00",
                "Id,Nimi,Arvosana,Max|Osallistuja 41,A,7.5,10.00",
            ),
        ] {
            let bytes = gradebook.moodle(saved, None).unwrap().bytes;
            assert_eq!(
                text::decode(&bytes, Default::default()).document().trim_end().replace('\n', "|"),
                filled
            );
        }
    }
}
