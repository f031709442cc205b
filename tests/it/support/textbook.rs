//! The solvers that a student would write. They share no code with the reference ones, which are tested and
//! timed against them.

pub type Grid = [u8; 25];

fn around(cell: usize, with_corners: bool) -> impl Iterator<Item = usize> {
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
            let (row, column) = (
                (cell / 5).checked_add_signed(*down)?,
                (cell % 5).checked_add_signed(*right)?,
            );
            (row < 5 && column < 5).then_some(row * 5 + column)
        })
}

/// BOGGLE by recursion, remembering each (cell, position) that has failed.
pub fn spells(board: &Grid, word: &[u8]) -> bool {
    fn from(board: &Grid, word: &[u8], cell: usize, failed: &mut [[bool; 25]]) -> bool {
        if board[cell] != word[0] || failed[0][cell] {
            return false;
        }
        let is_spelled = word.len() == 1
            || around(cell, true).any(|next| from(board, &word[1..], next, &mut failed[1..]));
        failed[0][cell] = !is_spelled;
        is_spelled
    }
    let mut failed = vec![[false; 25]; word.len()];
    (0..25).any(|cell| from(board, word, cell, &mut failed))
}

/// 1941 by picking seven cells, giving up at the fourth Y, and flood-filling each pick.
pub fn count_groups(grid: &Grid) -> u32 {
    fn pick(
        grid: &Grid,
        picked: &mut [bool; 25],
        first_free: usize,
        left: usize,
        ys: usize,
    ) -> u32 {
        if left == 0 {
            return u32::from(flood(&mut picked.clone(), first_free - 1) == 7);
        }
        let mut found = 0;
        for cell in first_free..=25 - left {
            let ys = ys + usize::from(grid[cell] == b'Y');
            if ys < 4 {
                picked[cell] = true;
                found += pick(grid, picked, cell + 1, left - 1, ys);
                picked[cell] = false;
            }
        }
        found
    }
    fn flood(dry: &mut [bool; 25], cell: usize) -> usize {
        dry[cell] = false;
        1 + around(cell, false)
            .map(|next| if dry[next] { flood(dry, next) } else { 0 })
            .sum::<usize>()
    }
    pick(grid, &mut [false; 25], 0, 7, 0)
}
