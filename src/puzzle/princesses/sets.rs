//! Lists of seven-cell sets. The sets that a solver visits do not depend on the grid's letters, so
//! each list is made only once.

use std::sync::LazyLock;

use crate::puzzle::grid::{Cells, EDGES};

const SIZE: usize = 7;

/// Sets in ascending order, each with the number of times that it is counted.
pub type Tally = Vec<(Cells, u32)>;

/// The 3,546 sets that are connected through edges.
pub static CONNECTED: LazyLock<Tally> = LazyLock::new(|| once_each(grown(edge_neighbours)));

pub fn edge_neighbours(cells: Cells) -> Cells {
    cells.stepped(EDGES)
}

/// The sets that are made by starting from one cell and adding one neighbour at a time. A set is
/// counted once for each order in which its cells can be added.
pub fn grown(neighbours: impl Fn(Cells) -> Cells) -> Tally {
    (1..SIZE).fold(
        Cells::ALL
            .iter()
            .map(|cell| (Cells::one(cell), 1))
            .collect(),
        |smaller: Tally, _| {
            let larger = smaller.iter().flat_map(|&(set, orders)| {
                (neighbours(set) - set)
                    .iter()
                    .map(move |cell| (set | Cells::one(cell), orders))
            });
            merged(larger.collect())
        },
    )
}

/// The sets that a path of seven different cells covers. A set is counted once for each such path.
/// A shape that branches, such as a T, has no such path.
pub fn walked(moves: impl Fn(Cells) -> Cells) -> Tally {
    let starts: Vec<_> = Cells::ALL
        .iter()
        .map(Cells::one)
        .map(|start| (start, start))
        .collect();
    let walks = (1..SIZE).fold(starts, |shorter, _| {
        let longer = shorter.iter().flat_map(|&(head, set)| {
            (moves(head) - set)
                .iter()
                .map(Cells::one)
                .map(move |next| (next, set | next))
        });
        longer.collect()
    });
    merged(walks.into_iter().map(|(_, set)| (set, 1)).collect())
}

/// The ways to pick seven cells, connected or not, that pass `keep`.
pub fn picked(keep: impl Fn(Cells) -> bool) -> Tally {
    // Gosper's hack: each step gives the next larger number that has the same number of bits set.
    let picks = std::iter::successors(Some((1u32 << SIZE) - 1), |pick| {
        let carried = pick + (pick & pick.wrapping_neg());
        Some(carried | (pick ^ carried) >> (pick.trailing_zeros() + 2))
    });
    picks
        .map(Cells)
        .take_while(|pick| *pick <= Cells::ALL)
        .filter(|pick| keep(*pick))
        .map(|pick| (pick, 1))
        .collect()
}

pub fn once_each(tally: Tally) -> Tally {
    tally.into_iter().map(|(set, _)| (set, 1)).collect()
}

pub fn contains_set(tally: &Tally, set: Cells) -> bool {
    tally.binary_search_by_key(&set, |entry| entry.0).is_ok()
}

/// Sorts the entries, and adds up the counts of equal sets.
fn merged(mut tally: Tally) -> Tally {
    tally.sort_unstable_by_key(|entry| entry.0);
    tally
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|entry| entry.1).sum()))
        .collect()
}
