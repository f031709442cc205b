//! Reads CSV in the forms that spreadsheets save, and writes CSV that is safe to open in one.

use std::borrow::Cow;

use crate::text;

pub const MAX_SHEET_BYTES: u64 = 16 << 20;

pub struct Row {
    /// The line of the file that the row starts on, counted from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    /// The trimmed text of a cell, which is empty if the row is too short to have that column.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// Treats this row as a header, and finds the column with the first of `titles` that it has.
    /// The first column is never chosen.
    ///
    /// If two columns have that title, the later one is chosen, because Moodle puts a school's
    /// custom fields before its standard ones.
    pub fn find_column(&self, titles: &[&str]) -> Option<usize> {
        titles.iter().find_map(|title| {
            (1..self.cells.len())
                .rfind(|column| self.cell(*column).to_lowercase() == title.to_lowercase())
        })
    }
}

/// Parses the text three times: with commas, semicolons and tabs as the separator. Each result
/// holds the rows that are not empty, and the caller picks the result that makes sense.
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
        // The csv crate gives the position of any empty lines before a record, so skip those to get
        // the record's own line.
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

/// Makes a cell safe to open. Control characters are made visible, so that a terminal does not obey
/// them, and a cell that a spreadsheet would run as a formula gets a leading `'`.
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

/// Writes the rows as UTF-8 with a byte-order mark. Without the mark, Excel misreads text such as
/// Hangul.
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
