//! A small picture of a grid that shows why an answer is wrong. It is kept as data, so that both
//! the text reports and the HTML pages can draw it.

use serde::{Deserialize, Serialize};

use super::grid::{Cells, Letters};
use crate::model::Message;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Evidence {
    pub caption: Message,
    pub letters: Letters,
    pub shape: Shape,
}

/// The cells that a picture highlights. Cells are numbered row by row from 0.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// The cells that spell a word, in order.
    Path(Vec<usize>),
    /// A word that cannot be spelled. `ends` are the cells where the longest paths stop, and
    /// `wanted` are the other cells that hold the next letter.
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

    /// Whether the cell holds the letter that a dead end could not reach.
    pub fn wants(&self, cell: usize) -> bool {
        matches!(self, Self::DeadEnd { wanted, .. } if wanted.contains(&cell))
    }

    /// The steps at which a path is on the cell, such as "2,4". Empty if the cell is not on the
    /// path, or the shape is not a path.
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
