//! Columns that line up, for Hangul too.

use super::{Ink, Tone};
use crate::text;

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<(Tone, String)>>,
    right_aligned: Vec<usize>,
}

impl Table {
    pub fn with_numbers_in(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { rows: Vec::new(), right_aligned: columns.into_iter().collect() }
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = (Tone, String)>) {
        self.rows.push(row.into_iter().collect());
    }

    /// A column with nothing in it takes no room.
    pub fn render(&self, indent: &str, ink: Ink) -> String {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            widths.iter_mut().zip(row).for_each(|(width, (_, cell))| *width = text::width(cell).max(*width));
        }
        let mut out = String::new();
        for row in &self.rows {
            out += indent;
            for (column, (tone, cell)) in row.iter().enumerate().filter(|(column, _)| widths[*column] > 0) {
                let padding = widths[column] - text::width(cell);
                let before = if self.right_aligned.contains(&column) { padding } else { 0 };
                out.extend(std::iter::repeat_n(' ', before));
                if !cell.is_empty() {
                    out += &ink.paint(*tone, cell);
                }
                out.extend(std::iter::repeat_n(' ', padding - before + 2));
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        out
    }
}
