//! Columns that line up, for Hangul too.

use comfy_table::{CellAlignment, presets};

use super::{Ink, Tone};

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
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        let paint = |(tone, cell): &(Tone, String)| {
            if cell.is_empty() { String::new() } else { ink.paint(*tone, cell) }
        };
        table.add_rows(self.rows.iter().map(|row| row.iter().map(paint).collect::<Vec<_>>()));
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
            if self.right_aligned.contains(&column.index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
            if self.rows.iter().filter_map(|row| row.get(column.index)).all(|(_, cell)| cell.is_empty()) {
                column.set_constraint(comfy_table::ColumnConstraint::Hidden);
            }
        }
        table.lines().map(|line| format!("{indent}{}\n", line.trim_end())).collect()
    }
}
