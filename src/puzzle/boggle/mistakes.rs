//! Wrong solvers for BOGGLE. To add one, add an entry to the catalogue.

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
            habit: "uses each cell only once in a word",
            lesson: "In this puzzle the pen may come back to a cell that it has left.",
            caught_by: "a word that must return to a cell",
        },
        solve: |rounds| rounds.answer_by(spells_without_reuse),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/stay-in-place",
            form: None,
            habit: "lets the pen stay on its cell",
            lesson: "The pen must move for every letter, so a doubled letter needs two neighbouring cells.",
            caught_by: "a doubled letter that has no twin beside it",
        },
        solve: |rounds| moving(rounds, |pen| pen | pen.neighbours()),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/no-diagonals",
            form: None,
            habit: "moves only up, down, left and right",
            lesson: "A cell has eight neighbours: the four diagonal ones count too.",
            caught_by: "a word that needs a diagonal move",
        },
        solve: |rounds| moving(rounds, |pen| pen.stepped(EDGES)),
    },
    missing_direction("up", |rounds| without(rounds, (-1, 0))),
    missing_direction("down", |rounds| without(rounds, (1, 0))),
    missing_direction("left", |rounds| without(rounds, (0, -1))),
    missing_direction("right", |rounds| without(rounds, (0, 1))),
    missing_direction("up-left", |rounds| without(rounds, (-1, -1))),
    missing_direction("up-right", |rounds| without(rounds, (-1, 1))),
    missing_direction("down-left", |rounds| without(rounds, (1, -1))),
    missing_direction("down-right", |rounds| without(rounds, (1, 1))),
    WrongSolver {
        mistake: Mistake {
            code: "boggle/row-wrap",
            form: None,
            habit: "lets the pen run off one side of the board and come back on the other",
            lesson: "When cells are numbered 0 to 24, a move also needs a check of the column.",
            caught_by: "a word that could be spelled only across the board's side edge",
        },
        solve: |rounds| moving(rounds, |pen| pen.stepped_wrapping(EDGES_AND_CORNERS)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/one-letter-yes",
            form: None,
            habit: "says YES to every one-letter word",
            lesson: "The letter must still be on the board: compare it before deciding that the word is complete.",
            caught_by: "a one-letter word that is not on the board",
        },
        solve: |rounds| rounds.answer_by(|board, word| word.len() == 1 || board.spells(word)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/one-letter-no",
            form: None,
            habit: "says NO to every one-letter word",
            lesson: "A word of one letter needs no move: it is complete on its first cell.",
            caught_by: "a one-letter word that is on the board",
        },
        solve: |rounds| rounds.answer_by(|board, word| word.len() > 1 && board.spells(word)),
    },
    WrongSolver {
        mistake: Mistake {
            code: "boggle/first-board",
            form: None,
            habit: "keeps using the first board",
            lesson: "Each board replaces the one before, so clear what you stored before reading the next.",
            caught_by: "a file with two different boards",
        },
        solve: |rounds| rounds.answer_by(|_, word| rounds.0[0].board.spells(word)),
    },
];

const fn missing_direction(direction: &'static str, solve: fn(&Rounds) -> String) -> WrongSolver {
    let mistake = Mistake {
        code: "boggle/missing-direction",
        form: Some(direction),
        habit: "never moves in one of the eight directions",
        lesson: "Check your list of moves for one that is missing or written twice.",
        caught_by: "a word that needs a move in that direction",
    };
    WrongSolver { mistake, solve }
}

fn moving(rounds: &Rounds, moves: impl Fn(Cells) -> Cells) -> String {
    rounds.answer_by(|board, word| board.spells_moving(word, &moves))
}

fn without(rounds: &Rounds, missing: Step) -> String {
    moving(rounds, |pen| pen.stepped(EDGES_AND_CORNERS.into_iter().filter(|step| *step != missing)))
}

fn spells_without_reuse(board: &Board, word: &[u8]) -> bool {
    /// The search is exponential. Past this many steps the word is taken as spelled, as it rightly is.
    const MAX_STEPS: u32 = 1_000_000;

    fn search(ways: &[Cells], within_reach: Cells, used: Cells, steps: &mut u32) -> bool {
        let Some((here, rest)) = ways.split_first() else { return true };
        *steps += 1;
        let mut choices = ((*here & within_reach) - used).iter().map(Cells::one);
        *steps > MAX_STEPS || choices.any(|pen| search(rest, pen.neighbours(), used | pen, steps))
    }

    let enough_cells = |letter: &u8| {
        word.iter().filter(|other| *other == letter).count() <= board.cells_of(*letter).len() as usize
    };
    word.iter().all(enough_cells)
        && board.ways_to_finish(word).is_some_and(|ways| search(&ways, Cells::ALL, Cells::NONE, &mut 0))
}
