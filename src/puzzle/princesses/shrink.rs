//! Smaller grids that may break a program in the same way: fewer S first, and then fewer sets.

use std::sync::LazyLock;

use super::count_groups;
use super::input::Classroom;
use super::sets::CONNECTED;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Input, Placement, without_chunks};

/// Of each kind of candidate, as each costs a run.
const MAX_TRIED: usize = 14;
const FEW_S: u32 = 6;

/// Each set that four S can make the only one, with those four.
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

/// Grids with one set each, from all over the room.
pub fn lone_grids(count: usize) -> Vec<Cells> {
    spread(
        LONE_SETS.iter().map(|(_, s_cells)| *s_cells).collect(),
        count,
    )
}

impl Classroom {
    pub(super) fn sets(&self) -> impl Iterator<Item = Cells> {
        CONNECTED
            .iter()
            .map(|(set, _)| *set)
            .filter(|set| (*set & self.s_cells).len() >= 4)
    }

    /// `given` is the count that the program printed, if it printed one.
    pub(super) fn smaller(&self, given: Option<i64>) -> Vec<Self> {
        let (s_cells, sets) = (self.s_cells, count_groups(self.s_cells));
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
            // A set that is missed needs a grid that has one.
            let fewest = u32::from(given.is_some_and(|given| given < i64::from(sets)));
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

    /// The only set, moved to each place in the room.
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

/// At most `count`, from the first to the last at even steps.
fn spread(all: Vec<Cells>, count: usize) -> Vec<Cells> {
    if all.len() <= count {
        all
    } else {
        (0..count)
            .map(|at| all[at * (all.len() - 1) / (count - 1)])
            .collect()
    }
}
