//! Simpler grids on which a program may fail in the same way. Grids with fewer S come first, and
//! then grids with fewer valid sets.

use std::sync::LazyLock;

use super::count_groups;
use super::input::Classroom;
use super::sets::CONNECTED;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Input, Placement, without_chunks};

/// Limits the candidates of each kind, since each candidate costs a run.
const MAX_TRIED: usize = 14;
/// Grids with fewer sets are tried only once a grid is down to this many S.
const FEW_S: u32 = 6;

/// Pairs of a connected set and four of its cells. With S on just those four cells, the set is the
/// only valid one on the grid. Sets that have no such four cells are left out.
static LONE_SETS: LazyLock<Vec<(Cells, Cells)>> = LazyLock::new(|| {
    let lone = CONNECTED.iter().filter_map(|&(set, _)| {
        let mut picks = (0u32..1 << 7)
            .filter(|pick| pick.count_ones() == 4)
            .map(|pick| {
                set.iter()
                    .enumerate()
                    .filter(|(at, _)| pick >> at & 1 == 1)
                    .map(|(_, cell)| cell)
                    .collect::<Cells>()
            });
        Some((set, picks.find(|s_cells| count_groups(*s_cells) == 1)?))
    });
    lone.collect()
});

/// The S cells of `count` grids whose answer is 1, with their sets spread over the whole grid.
pub fn lone_grids(count: usize) -> Vec<Cells> {
    spread(
        LONE_SETS.iter().map(|(_, s_cells)| *s_cells).collect(),
        count,
    )
}

impl Classroom {
    /// The valid sets: those that are connected and hold at least four S.
    pub(super) fn sets(&self) -> impl Iterator<Item = Cells> {
        CONNECTED
            .iter()
            .map(|(set, _)| *set)
            .filter(|set| (*set & self.s_cells).len() >= 4)
    }

    /// Simpler grids to try next. `given` is the count that the program printed, if it printed one.
    pub(super) fn smaller(&self, given: Option<i64>) -> Vec<Self> {
        let s_cells = self.s_cells;
        let sets = count_groups(self.s_cells);
        let cells: Vec<_> = s_cells.iter().collect();
        let mut smaller: Vec<Cells> = without_chunks(&cells)
            .map(|kept| kept.into_iter().collect())
            .collect();
        if sets > 1 && s_cells.len() <= FEW_S {
            let lone = LONE_SETS
                .iter()
                .filter(|(set, _)| (*set & s_cells).len() >= 4)
                .map(|(_, s_cells)| *s_cells);
            smaller.extend(spread(lone.collect(), MAX_TRIED));
            // A program that counts too few is missing a set, so it can only fail on a grid that
            // still has one.
            let fewest = u32::from(given.is_some_and(|given| given < i64::from(sets)));
            // Try moving one S to another cell.
            let moves = s_cells.iter().flat_map(|from| {
                (Cells::ALL - s_cells)
                    .iter()
                    .map(move |to| (s_cells - Cells::one(from)) | Cells::one(to))
            });
            let mut moves: Vec<_> = moves
                .filter(|moved| (fewest..sets).contains(&count_groups(*moved)))
                .collect();
            moves.sort_by_key(|moved| count_groups(*moved));
            smaller.extend(spread(moves, 2 * MAX_TRIED));
        }
        smaller
            .into_iter()
            .map(|s_cells| Self { s_cells })
            .collect()
    }

    /// The grid's only valid set, moved to each position. Empty unless there is exactly one valid
    /// set, and every S is inside it.
    pub(super) fn placements(&self) -> Vec<Placement> {
        let [set] = self.sets().take(2).collect::<Vec<_>>()[..] else {
            return Vec::new();
        };
        if !(self.s_cells - set).is_empty() {
            return Vec::new();
        }
        let placements = set.translations().map(|(cells, offset)| {
            let s_cells = self
                .s_cells
                .iter()
                .map(|cell| cell.wrapping_add_signed(offset))
                .collect();
            Placement {
                cells,
                input: Self { s_cells }.clean_text(),
            }
        });
        placements.collect()
    }
}

/// Picks at most `count` items, evenly spaced from the first to the last.
fn spread(all: Vec<Cells>, count: usize) -> Vec<Cells> {
    if all.len() <= count {
        all
    } else {
        (0..count)
            .map(|at| all[at * (all.len() - 1) / (count - 1)])
            .collect()
    }
}
