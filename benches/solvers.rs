//! Times the reference solvers against the textbook solvers. Neither time includes reading the
//! input.

#[path = "../tests/it/support/textbook.rs"]
mod textbook;

use divan::{Bencher, black_box};
use dropjudge::puzzle::Cells;
use dropjudge::puzzle::boggle::Board;
use dropjudge::puzzle::princesses::count_groups;

fn main() {
    divan::main();
}

/// The reference solver counts by the rarer letter, so a grid of all S is its best case, and an
/// even mix is its worst.
#[divan::bench_group]
mod princesses {
    use super::*;

    const GRIDS: [&str; 2] = ["all S", "13 S"];

    fn grid(name: &str) -> textbook::Grid {
        std::array::from_fn(|cell| {
            if name == "all S" || cell % 2 == 0 {
                b'S'
            } else {
                b'Y'
            }
        })
    }

    #[divan::bench(args = GRIDS)]
    fn reference(bencher: Bencher, name: &str) {
        let grid = grid(name);
        let solve = || {
            count_groups(
                (0..25)
                    .filter(|cell| black_box(&grid)[*cell] == b'S')
                    .collect::<Cells>(),
            )
        };
        assert_eq!(solve(), textbook::count_groups(&grid));
        bencher.bench(solve);
    }

    #[divan::bench(args = GRIDS)]
    fn choose_seven(bencher: Bencher, name: &str) {
        let grid = grid(name);
        bencher.bench(|| textbook::count_groups(black_box(&grid)));
    }
}

/// The input is fifty boards full of A. Each has ten copies of a word that fails only at its last
/// letter.
#[divan::bench_group]
mod boggle {
    use super::*;

    const BOARDS: [textbook::Grid; 50] = [[b'A'; 25]; 50];
    const WORDS: [&[u8]; 10] = [b"AAAAAAAAAH"; 10];

    #[divan::bench]
    fn reference() -> usize {
        let boards = black_box(&BOARDS)
            .iter()
            .map(|letters| Board::new(*letters));
        boards
            .map(|board| {
                black_box(&WORDS)
                    .iter()
                    .filter(|word| board.spells(word))
                    .count()
            })
            .sum()
    }

    #[divan::bench]
    fn memoised_recursion() -> usize {
        let boards = black_box(&BOARDS).iter();
        boards
            .map(|board| {
                black_box(&WORDS)
                    .iter()
                    .filter(|word| textbook::spells(board, word))
                    .count()
            })
            .sum()
    }
}
