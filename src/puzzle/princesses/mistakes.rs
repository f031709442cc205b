//! Wrong solvers for 1941. Each is a list of the sets that it visits, and the number of S that it
//! wants in a set. To add one, add an entry to the catalogue, and its words to the message files.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::sets::{CONNECTED, Tally, edge_neighbours, grown, once_each, picked, walked};
use crate::puzzle::Mistake;
use crate::puzzle::grid::{Cells, EDGES};

/// How many S a set must hold.
pub const ENOUGH_S: RangeInclusive<u32> = 4..=7;

pub struct WrongSolver {
    pub mistake: Mistake,
    /// The sets that the solver visits, each with the number of visits.
    pub sets: LazyLock<Tally>,
    /// The solver counts a set if its number of S is in this range.
    pub s_wanted: RangeInclusive<u32>,
}

impl WrongSolver {
    pub fn count(&self, s_cells: Cells) -> u32 {
        self.counted(s_cells).map(|(_, times)| times).sum()
    }

    /// The sets that the solver counts on this grid, each with the number of times that it is
    /// counted.
    pub fn counted(&self, s_cells: Cells) -> impl Iterator<Item = (Cells, u32)> {
        self.sets
            .iter()
            .copied()
            .filter(move |(set, _)| self.s_wanted.contains(&(*set & s_cells).len()))
    }
}

pub static CATALOGUE: [WrongSolver; 13] = [
    wrong_sets(
        "1941/paths-only",
        "a grid where a T or + shape holds four S",
        || once_each(walked(edge_neighbours)),
    ),
    wrong_sets("1941/paths-repeated", "a grid with many S", || {
        walked(edge_neighbours)
    }),
    wrong_sets("1941/right-down", "a grid with many S", || {
        walked(|cells| cells.stepped([(0, 1), (1, 0)]))
    }),
    wrong_sets(
        "1941/last-set-skipped",
        "a grid with four S among its last seven cells",
        || {
            CONNECTED
                .iter()
                .copied()
                .filter(|(set, _)| *set != (18..=24).collect())
                .collect()
        },
    ),
    wrong_sets(
        "1941/growth-orders",
        "any grid whose answer is above 0",
        || grown(edge_neighbours),
    ),
    wrong_sets("1941/diagonals", "a grid with many S", || {
        once_each(grown(Cells::neighbours))
    }),
    wrong_sets(
        "1941/row-wrap",
        "a grid with S in its first and last columns",
        || once_each(grown(|cells| cells.stepped_wrapping(EDGES))),
    ),
    wrong_sets("1941/neighbour-only", "a grid with many S", || {
        picked(|set| (set - edge_neighbours(set)).is_empty())
    }),
    wrong_sets("1941/unconnected", "any grid with four S", || {
        picked(|_| true)
    }),
    wrong_letters("1941/at-least-3", "a grid with both letters mixed", 3..=7),
    wrong_letters("1941/at-least-5", "a grid with both letters mixed", 5..=7),
    wrong_letters("1941/exactly-4", "a grid with five S close together", 4..=4),
    wrong_letters("1941/letters-swapped", "almost any grid", 0..=3),
];

/// A solver that visits the wrong sets, but tests their letters correctly.
const fn wrong_sets(
    code: &'static str,
    caught_by: &'static str,
    sets: fn() -> Tally,
) -> WrongSolver {
    let mistake = Mistake {
        code,
        form: None,
        caught_by,
    };
    WrongSolver {
        mistake,
        sets: LazyLock::new(sets),
        s_wanted: ENOUGH_S,
    }
}

/// A solver that visits the right sets, but wants the wrong number of S.
const fn wrong_letters(
    code: &'static str,
    caught_by: &'static str,
    s_wanted: RangeInclusive<u32>,
) -> WrongSolver {
    let mistake = Mistake {
        code,
        form: None,
        caught_by,
    };
    WrongSolver {
        mistake,
        sets: LazyLock::new(|| CONNECTED.clone()),
        s_wanted,
    }
}
