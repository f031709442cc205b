//! A small picture that shows why an answer is wrong, kept as data so that text and pages can both draw it.

use serde::{Deserialize, Serialize};

use super::grid::{Cells, Letters};
use crate::model::Message;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Evidence {
    pub caption: Message,
    pub letters: Letters,
    pub shape: Shape,
}

/// Cells are numbered row by row from 0.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// The cells that spell a word, in order.
    Path(Vec<usize>),
    /// Where every path stops, and where the letter that it needs stands.
    DeadEnd {
        ends: Vec<usize>,
        wanted: Vec<usize>,
    },
    /// One set of cells.
    Group(Vec<usize>),
}

impl Shape {
    pub(super) fn dead_end(ends: Cells, wanted: Cells) -> Self {
        Self::DeadEnd {
            ends: ends.iter().collect(),
            wanted: (wanted - ends).iter().collect(),
        }
    }

    pub fn marks(&self, cell: usize) -> bool {
        let (Self::Path(cells) | Self::DeadEnd { ends: cells, .. } | Self::Group(cells)) = self;
        cells.contains(&cell)
    }

    pub fn wants(&self, cell: usize) -> bool {
        matches!(self, Self::DeadEnd { wanted, .. } if wanted.contains(&cell))
    }

    /// When a path visits the cell, such as "2,4". Empty for other cells and shapes.
    pub fn visits(&self, cell: usize) -> String {
        let Self::Path(path) = self else {
            return String::new();
        };
        let steps = (1..).zip(path).filter(|(_, visited)| **visited == cell);
        steps
            .map(|(step, _): (usize, _)| step.to_string())
            .collect::<Vec<_>>()
            .join(",")
    }
}
