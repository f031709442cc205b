//! A table whose columns line up even with double-width letters, such as Hangul.

use unicode_width::UnicodeWidthStr;

use super::{Ink, Tone};

const GAP: &str = "  ";

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<(Tone, String)>>,
    right_aligned: Vec<usize>,
}

impl Table {
    /// Makes a table in which these columns, counted from 0, are aligned to the right.
    pub fn with_numbers_in(columns: impl IntoIterator<Item = usize>) -> Self {
        Self {
            rows: Vec::new(),
            right_aligned: columns.into_iter().collect(),
        }
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = (Tone, String)>) {
        self.rows.push(row.into_iter().collect());
    }

    /// Returns the table as text. A column whose cells are all empty is left out.
    pub fn render(&self, indent: &str, ink: Ink) -> String {
        let widths = self.column_widths();
        let mut text = String::new();
        for row in &self.rows {
            let mut line = String::new();
            for (column, (tone, cell)) in row
                .iter()
                .enumerate()
                .filter(|(column, _)| widths[*column] > 0)
            {
                let padding = " ".repeat(widths[column] - cell.width());
                let painted = if cell.is_empty() {
                    String::new()
                } else {
                    ink.paint(*tone, cell)
                };
                if self.right_aligned.contains(&column) {
                    line.extend([&padding, &painted, GAP]);
                } else {
                    line.extend([&painted, &padding, GAP]);
                }
            }
            text.extend([indent, line.trim_end(), "\n"]);
        }
        text
    }

    fn column_widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, (_, cell)) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        widths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_and_numbers_line_up_and_an_empty_column_is_left_out() {
        let mut table = Table::with_numbers_in([2]);
        for row in [["학생", "", "5", "late"], ["ann", "", "100", ""]] {
            table.add(row.map(|cell| (Tone::Normal, cell.to_owned())));
        }
        assert_eq!(
            table.render("> ", Ink::Plain),
            "> 학생    5  late\n> ann   100\n"
        );
    }
}
