//! Shows on the board why a YES or a NO is wrong.

use super::Board;
use crate::model::message::Caption;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

/// A picture of a longer word would be all numbers.
const MAX_DRAWN_LETTERS: usize = 20;

pub fn against(given: &str, number: usize, board: &Board, word: &[u8]) -> Option<Evidence> {
    let name = str::from_utf8(word)
        .ok()
        .filter(|name| name.len() <= MAX_DRAWN_LETTERS)?;
    let (caption, shape) = match (given.strip_prefix(name)?, board.ways_to_finish(word)) {
        (" NO", Some(ways)) => (
            Caption::WordFound {
                word: name.into(),
                board: number,
            },
            Shape::Path(path(&ways)),
        ),
        (" YES", None) => dead_end(number, board, name),
        _ => return None,
    };
    Some(Evidence {
        caption: caption.into(),
        letters: *board.letters(),
        shape,
    })
}

/// One way through, on fresh cells where there is a choice, since that is easier to follow.
pub(super) fn path(ways: &[Cells]) -> Vec<usize> {
    let (mut within_reach, mut used) = (Cells::ALL, Cells::NONE);
    let steps = ways.iter().filter_map(|way| {
        let choices = *way & within_reach;
        let cell = (choices - used).iter().chain(choices.iter()).next()?;
        within_reach = Cells::one(cell).neighbours();
        used = used | Cells::one(cell);
        Some(cell)
    });
    steps.collect()
}

fn dead_end(number: usize, board: &Board, word: &str) -> (Caption, Shape) {
    let (letters, trail) = (word.as_bytes(), board.trail(word.as_bytes()));
    let (word, spelled) = (word.to_owned(), trail.len());
    let (next, wanted) = (
        char::from(letters[spelled]),
        board.cells_of(letters[spelled]),
    );
    let Some(ends) = trail.last() else {
        return (
            Caption::FirstLetterAbsent {
                word,
                board: number,
                letter: next,
            },
            Shape::dead_end(Cells::NONE, Cells::NONE),
        );
    };
    let (last, is_next_on_board) = (char::from(letters[spelled - 1]), !wanted.is_empty());
    (
        Caption::DeadEnd {
            word,
            board: number,
            spelled,
            last,
            next,
            is_next_on_board,
        },
        Shape::dead_end(*ends, wanted),
    )
}
