//! Wrong solvers for 1941. Each is a list of sets and a test of their letters; to add one, add an entry to
//! the catalogue.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::sets::{CONNECTED, Tally, edge_neighbours, grown, once_each, picked, walked};
use crate::puzzle::Mistake;
use crate::puzzle::grid::{Cells, EDGES};

/// How many S a set must hold.
pub const ENOUGH_S: RangeInclusive<u32> = 4..=7;

pub struct WrongSolver {
    pub mistake: Mistake,
    pub sets: LazyLock<Tally>,
    pub s_wanted: RangeInclusive<u32>,
}

impl WrongSolver {
    pub fn count(&self, s_cells: Cells) -> u32 {
        self.counted(s_cells).map(|(_, times)| times).sum()
    }

    pub fn counted(&self, s_cells: Cells) -> impl Iterator<Item = (Cells, u32)> {
        self.sets.iter().copied().filter(move |(set, _)| self.s_wanted.contains(&(*set & s_cells).len()))
    }
}

pub static CATALOGUE: [WrongSolver; 13] = [
    wrong_sets(
        "1941/paths-only",
        "finds only the sets that one walk can cover",
        "A set may branch, like a T or a +, so grow it from any of its cells, not only from the last one.",
        "a grid where a T or + shape holds four S",
        || once_each(walked(edge_neighbours)),
    ),
    wrong_sets(
        "1941/paths-repeated",
        "counts walks rather than sets",
        "The same seven cells are one set however you walk them, and a branching set has no walk at all.",
        "a grid with many S",
        || walked(edge_neighbours),
    ),
    wrong_sets(
        "1941/right-down",
        "walks only right and down",
        "A set may turn back up or left, and it may branch.",
        "a grid with many S",
        || walked(|cells| cells.stepped([(0, 1), (1, 0)])),
    ),
    wrong_sets(
        "1941/last-set-skipped",
        "leaves out the very last pick, cells 18 to 24",
        "Check where your search stops: a pick that is completed by the last cell must still be counted.",
        "a grid with four S among its last seven cells",
        || CONNECTED.iter().copied().filter(|(set, _)| *set != (18..=24).collect()).collect(),
    ),
    wrong_sets(
        "1941/growth-orders",
        "counts a set once for each order of growing it",
        "The same seven cells are one set: remember the sets already seen, or pick cells in a fixed order.",
        "any grid whose answer is above 0",
        || grown(edge_neighbours),
    ),
    wrong_sets(
        "1941/diagonals",
        "lets cells connect through their corners",
        "Only cells that share an edge are neighbours in this puzzle.",
        "a grid with many S",
        || once_each(grown(Cells::neighbours)),
    ),
    wrong_sets(
        "1941/row-wrap",
        "joins the end of one row to the start of the next",
        "When cells are numbered 0 to 24, a step of one also needs a check that the row stays the same.",
        "a grid with S in its first and last columns",
        || once_each(grown(|cells| cells.stepped_wrapping(EDGES))),
    ),
    wrong_sets(
        "1941/neighbour-only",
        "only checks that each cell has a neighbour in the set",
        "Two separate islands pass that test. Every cell must be reachable from every other.",
        "a grid with many S",
        || picked(|set| (set - edge_neighbours(set)).is_empty()),
    ),
    wrong_sets(
        "1941/unconnected",
        "never checks that the seven cells are connected",
        "Every cell of a set must be reachable from the others through shared edges.",
        "any grid with four S",
        || picked(|_| true),
    ),
    wrong_letters("1941/at-least-3", "accepts a set with three S", "a grid with both letters mixed", 3..=7),
    wrong_letters("1941/at-least-5", "demands five S", "a grid with both letters mixed", 5..=7),
    wrong_letters("1941/exactly-4", "demands exactly four S", "a grid with five S close together", 4..=4),
    wrong_letters("1941/letters-swapped", "counts the sets with four Y", "almost any grid", 0..=3),
];

const fn wrong_sets(
    code: &'static str,
    habit: &'static str,
    lesson: &'static str,
    caught_by: &'static str,
    sets: fn() -> Tally,
) -> WrongSolver {
    let mistake = Mistake { code, form: None, habit, lesson, caught_by };
    WrongSolver { mistake, sets: LazyLock::new(sets), s_wanted: ENOUGH_S }
}

const fn wrong_letters(
    code: &'static str,
    habit: &'static str,
    caught_by: &'static str,
    s_wanted: RangeInclusive<u32>,
) -> WrongSolver {
    let lesson = "A set needs four or more S, which is the same as three or fewer Y.";
    let mistake = Mistake { code, form: None, habit, lesson, caught_by };
    WrongSolver { mistake, sets: LazyLock::new(|| CONNECTED.clone()), s_wanted }
}
