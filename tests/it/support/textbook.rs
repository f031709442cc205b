//! Simple solvers, as a student would write them. They share no code with the reference solvers,
//! which are tested and timed against them.

pub type Grid = [u8; 25];

/// Returns the cells next to `cell`: up to four, or up to eight if `with_corners` is set.
fn neighbours(cell: usize, with_corners: bool) -> impl Iterator<Item = usize> {
    const MOVES: [(isize, isize); 8] = [
        (0, 1),
        (1, 0),
        (0, -1),
        (-1, 0),
        (1, 1),
        (1, -1),
        (-1, 1),
        (-1, -1),
    ];
    MOVES[..if with_corners { 8 } else { 4 }]
        .iter()
        .filter_map(move |(down, right)| {
            let row = (cell / 5).checked_add_signed(*down)?;
            let column = (cell % 5).checked_add_signed(*right)?;
            (row < 5 && column < 5).then_some(row * 5 + column)
        })
}

/// Returns whether a BOGGLE board spells `word`. The search is recursive, and remembers each pair
/// of a cell and a position in the word that has failed.
pub fn spells(board: &Grid, word: &[u8]) -> bool {
    fn from(board: &Grid, word: &[u8], cell: usize, failed: &mut [[bool; 25]]) -> bool {
        if board[cell] != word[0] || failed[0][cell] {
            return false;
        }
        let is_spelled = word.len() == 1
            || neighbours(cell, true).any(|next| from(board, &word[1..], next, &mut failed[1..]));
        failed[0][cell] = !is_spelled;
        is_spelled
    }
    let mut failed = vec![[false; 25]; word.len()];
    (0..25).any(|cell| from(board, word, cell, &mut failed))
}

/// Solves 1941 by trying every choice of seven cells. A choice is abandoned at its fourth Y, and a
/// flood fill checks that a complete choice is connected.
pub fn count_groups(grid: &Grid) -> u32 {
    fn pick(
        grid: &Grid,
        picked: &mut [bool; 25],
        first_free: usize,
        left: usize,
        y_count: usize,
    ) -> u32 {
        if left == 0 {
            return u32::from(flood(&mut picked.clone(), first_free - 1) == 7);
        }
        let mut found = 0;
        for cell in first_free..=25 - left {
            let y_count = y_count + usize::from(grid[cell] == b'Y');
            if y_count < 4 {
                picked[cell] = true;
                found += pick(grid, picked, cell + 1, left - 1, y_count);
                picked[cell] = false;
            }
        }
        found
    }
    fn flood(unvisited: &mut [bool; 25], cell: usize) -> usize {
        unvisited[cell] = false;
        1 + neighbours(cell, false)
            .map(|next| {
                if unvisited[next] {
                    flood(unvisited, next)
                } else {
                    0
                }
            })
            .sum::<usize>()
    }
    pick(grid, &mut [false; 25], 0, 7, 0)
}
