//! The reference solver. The connected sets are the same for every grid, so it lists them once and only
//! counts. The list is stored sideways, one bit for each set, so that a word counts for 64 sets at a time.

use std::sync::LazyLock;

use super::sets::CONNECTED;
use crate::puzzle::grid::{AREA, Cells};

const SETS: usize = 3546;
const WORDS: usize = SETS.div_ceil(64);
/// Words handled together: few enough for the four counters to stay in vector registers.
const LANES: usize = 4;

/// For each block of sets and each cell, which of those sets hold the cell.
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
    // Seven cells hold four S or four Y, never both, so the rarer letter settles it.
    if s_cells.len() as usize <= AREA / 2 {
        sets_with_four_of(s_cells)
    } else {
        SETS as u32 - sets_with_four_of(Cells::ALL - s_cells)
    }
}

fn sets_with_four_of(cells: Cells) -> u32 {
    let in_block = |block: &[[u64; LANES]; AREA]| -> u32 {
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
