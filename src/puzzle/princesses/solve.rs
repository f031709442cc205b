//! The reference solver.
//!
//! The connected sets are the same for every grid, so they are listed once, and solving only counts
//! the sets that hold enough S. For each cell, a bit mask says which sets contain it. One operation
//! on a `u64` then handles 64 sets.

use std::sync::LazyLock;

use super::sets::CONNECTED;
use crate::puzzle::grid::{AREA, Cells};

const SETS: usize = 3546;
const WORDS: usize = SETS.div_ceil(64);
/// How many `u64` words form a block. With so few, the four counters stay in vector registers.
const LANES: usize = 4;

/// For each block of sets and each cell, a bit mask of the block's sets that contain the cell.
static MEMBERSHIP: LazyLock<[[[u64; LANES]; AREA]; WORDS.div_ceil(LANES)]> = LazyLock::new(|| {
    let mut blocks = [[[0; LANES]; AREA]; WORDS.div_ceil(LANES)];
    for (index, (set, _)) in CONNECTED.iter().enumerate() {
        for cell in set.iter() {
            blocks[index / 64 / LANES][cell][index / 64 % LANES] |= 1 << (index % 64);
        }
    }
    blocks
});

/// The answer for a grid with S on these cells.
pub fn count_groups(s_cells: Cells) -> u32 {
    // Seven cells hold either at least four S or at least four Y, and never both. So it is enough
    // to count with the rarer letter, which has fewer cells to loop over.
    if s_cells.len() as usize <= AREA / 2 {
        sets_with_four_of(s_cells)
    } else {
        SETS as u32 - sets_with_four_of(Cells::ALL - s_cells)
    }
}

/// The number of connected sets that contain at least four of `cells`.
fn sets_with_four_of(cells: Cells) -> u32 {
    let in_block = |block: &[[u64; LANES]; AREA]| -> u32 {
        // A set's bit is on in `three`, for example, once the set is known to contain at least
        // three of the cells.
        let [mut one, mut two, mut three, mut four] = [[0; LANES]; 4];
        for holding in cells.iter().map(|cell| &block[cell]) {
            for lane in 0..LANES {
                four[lane] |= three[lane] & holding[lane];
                three[lane] |= two[lane] & holding[lane];
                two[lane] |= one[lane] & holding[lane];
                one[lane] |= holding[lane];
            }
        }
        four.iter().map(|sets: &u64| sets.count_ones()).sum()
    };
    MEMBERSHIP.iter().map(in_block).sum()
}
