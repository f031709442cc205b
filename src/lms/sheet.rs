//! CSV as spreadsheets save it, and as they can safely open it.

use std::borrow::Cow;

use crate::text;

pub const MAX_SHEET_BYTES: u64 = 16 << 20;

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// The column under the first of `titles` that this header has. Of two with one title it is the last, as Moodle
    /// puts a school's own fields before its own.
    pub fn titled(&self, titles: &[&str]) -> Option<usize> {
        titles.iter().find_map(|title| {
            (1..self.cells.len())
                .rfind(|column| self.cell(*column).to_lowercase() == title.to_lowercase())
        })
    }
}

/// The non-empty rows, read with each separator that spreadsheets use, in turn.
pub fn readings(text: &str) -> impl Iterator<Item = Vec<Row>> {
    [b',', b';', b'\t']
        .into_iter()
        .map(move |separator| rows(text, separator))
}

fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().map(|record| {
        // A record's position is that of the empty lines before it.
        let (line, offset) = record
            .position()
            .map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.as_bytes()[offset..]
            .iter()
            .take_while(|byte| **byte == b'\n')
            .count();
        Row {
            line: line + skipped,
            cells: record.iter().map(str::to_owned).collect(),
        }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.trim().is_empty()))
        .collect()
}

/// A cell that a spreadsheet will not run as a formula, nor a terminal obey.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let cell = if cell.contains(|letter: char| letter.is_control() && letter != '\n') {
        text::visible(cell)
    } else {
        cell.into()
    };
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}").into()
    } else {
        cell
    }
}

/// UTF-8 with a byte-order mark, without which Excel misreads Hangul.
pub fn write(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder
        .flexible(true)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{FEFF}"));
    for row in rows {
        writer.write_record(row).expect("memory takes every write");
    }
    writer.into_inner().expect("memory takes every write")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_stay_text() {
        for (cell, safe) in [
            ("=1+1", "'=1+1"),
            ("+1", "'+1"),
            ("-a", "'-a"),
            (" @a", "' @a"),
            ("\t=1", "‹TAB›=1"),
            ("a-b", "a-b"),
        ] {
            assert_eq!(as_text(cell), safe);
        }
    }
}
