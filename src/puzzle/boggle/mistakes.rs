//! Wrong solvers for BOGGLE. To add one, add an entry to the catalogue, and its words to the
//! message files.

use super::Board;
use super::input::Rounds;
use crate::puzzle::Mistake;
use crate::puzzle::grid::{Cells, EDGES, EDGES_AND_CORNERS, Step};

pub struct WrongSolver {
    pub mistake: Mistake,
    pub solve: fn(&Rounds) -> String,
}

pub static CATALOGUE: &[WrongSolver] = &[
    WrongSolver {
        mistake: Mistake {
            code: "boggle/no-reuse",
            form: None,
            caught_by: "a word that must return to a cell",
        },
        solve: |rounds| rounds.answer_by(spells_without_reuse),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/stay-in-place",
            form: None,
            caught_by: "a doubled letter that has no twin beside it",
        },
        solve: |rounds| answer_with_moves(rounds, |pen| pen | pen.neighbours()),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/no-diagonals",
            form: None,
            caught_by: "a word that needs a diagonal move",
        },
        solve: |rounds| answer_with_moves(rounds, |pen| pen.stepped(EDGES)),
    },
    missing_direction("up", |rounds| answer_without_step(rounds, (-1, 0))),
    missing_direction("down", |rounds| answer_without_step(rounds, (1, 0))),
    missing_direction("left", |rounds| answer_without_step(rounds, (0, -1))),
    missing_direction("right", |rounds| answer_without_step(rounds, (0, 1))),
    missing_direction("up-left", |rounds| answer_without_step(rounds, (-1, -1))),
    missing_direction("up-right", |rounds| answer_without_step(rounds, (-1, 1))),
    missing_direction("down-left", |rounds| answer_without_step(rounds, (1, -1))),
    missing_direction("down-right", |rounds| answer_without_step(rounds, (1, 1))),
    WrongSolver {
        mistake: Mistake {
            code: "boggle/row-wrap",
            form: None,
            caught_by: "a word that could be spelled only across the board's side edge",
        },
        solve: |rounds| answer_with_moves(rounds, |pen| pen.stepped_wrapping(EDGES_AND_CORNERS)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/one-letter-yes",
            form: None,
            caught_by: "a one-letter word that is not on the board",
        },
        solve: |rounds| rounds.answer_by(|board, word| word.len() == 1 || board.spells(word)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/one-letter-no",
            form: None,
            caught_by: "a one-letter word that is on the board",
        },
        solve: |rounds| rounds.answer_by(|board, word| word.len() > 1 && board.spells(word)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/first-board",
            form: None,
            caught_by: "a file with two different boards",
        },
        solve: |rounds| rounds.answer_by(|_, word| rounds.0[0].board.spells(word)),
    },
];

const fn missing_direction(direction: &'static str, solve: fn(&Rounds) -> String) -> WrongSolver {
    let mistake = Mistake {
        code: "boggle/missing-direction",
        form: Some(direction),
        caught_by: "a word that needs a move in that direction",
    };
    WrongSolver { mistake, solve }
}

/// The output of a solver whose pen can go from a set of cells to `moves` of that set.
fn answer_with_moves(rounds: &Rounds, moves: impl Fn(Cells) -> Cells) -> String {
    rounds.answer_by(|board, word| board.spells_moving(word, &moves))
}

/// The output of a solver that never moves in the direction `missing`.
fn answer_without_step(rounds: &Rounds, missing: Step) -> String {
    answer_with_moves(rounds, |pen| {
        pen.stepped(
            EDGES_AND_CORNERS
                .into_iter()
                .filter(|step| *step != missing),
        )
    })
}

fn spells_without_reuse(board: &Board, word: &[u8]) -> bool {
    /// The search is exponential, so it gives up after this many steps and answers YES. That is the
    /// right answer, since only words that can be spelled with reuse are searched.
    const MAX_STEPS: u32 = 1_000_000;

    fn search(ways: &[Cells], within_reach: Cells, used: Cells, steps: &mut u32) -> bool {
        let Some((here, rest)) = ways.split_first() else {
            return true;
        };
        *steps += 1;
        let mut choices = ((*here & within_reach) - used).iter().map(Cells::one);
        *steps > MAX_STEPS || choices.any(|pen| search(rest, pen.neighbours(), used | pen, steps))
    }

    let enough_cells = |letter: &u8| {
        word.iter().filter(|other| *other == letter).count()
            <= board.cells_of(*letter).len() as usize
    };
    word.iter().all(enough_cells)
        && board
            .ways_to_finish(word)
            .is_some_and(|ways| search(&ways, Cells::ALL, Cells::NONE, &mut 0))
}
