//! Shows on the board why a YES or a NO is wrong.

use super::Board;
use crate::model::message::Caption;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

/// Longer words get no picture, since the step numbers would crowd out the board.
const MAX_DRAWN_LETTERS: usize = 20;

/// A picture that refutes the student's line `given`: the word's path for a wrong NO, or the dead
/// end for a wrong YES. `number` is the board's number in the input.
pub fn of_wrong_line(given: &str, number: usize, board: &Board, word: &[u8]) -> Option<Evidence> {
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

/// Picks one path from the result of [`Board::ways_to_finish`]. It prefers cells that the path has
/// not used yet, since such a path is easier to follow.
pub(super) fn path(ways: &[Cells]) -> Vec<usize> {
    let mut within_reach = Cells::ALL;
    let mut used = Cells::NONE;
    let steps = ways.iter().filter_map(|way| {
        let choices = *way & within_reach;
        let cell = (choices - used).iter().chain(choices.iter()).next()?;
        within_reach = Cells::one(cell).neighbours();
        used = used | Cells::one(cell);
        Some(cell)
    });
    steps.collect()
}

/// Shows how far the pen gets with a word that cannot be spelled.
fn dead_end(number: usize, board: &Board, word: &str) -> (Caption, Shape) {
    let letters = word.as_bytes();
    let trail = board.trail(word.as_bytes());
    let word = word.to_owned();
    let spelled = trail.len();
    let next = char::from(letters[spelled]);
    let wanted = board.cells_of(letters[spelled]);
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
    let last = char::from(letters[spelled - 1]);
    let is_next_on_board = !wanted.is_empty();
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
