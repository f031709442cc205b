//! Shows on the board why a YES or a NO is wrong.

use super::Board;
use crate::puzzle::grid::Cells;
use crate::puzzle::{Evidence, Shape};

/// A picture of a longer word would be all numbers.
const MAX_DRAWN_LETTERS: usize = 20;

pub fn against(given: &str, number: usize, board: &Board, word: &[u8]) -> Option<Evidence> {
    let name = str::from_utf8(word).ok().filter(|name| name.len() <= MAX_DRAWN_LETTERS)?;
    let (caption, shape) = match (given.strip_prefix(name)?, board.ways_to_finish(word)) {
        (" NO", Some(ways)) => {
            (format!("{name} is on board {number}: follow the numbers."), Shape::Path(path(&ways)))
        }
        (" YES", None) => {
            let (reason, shape) = dead_end(board, name);
            (format!("{name} is not on board {number}: {reason}."), shape)
        }
        _ => return None,
    };
    Some(Evidence { caption, letters: *board.letters(), shape })
}

/// One way through, on fresh cells where there is a choice, since that is easier to follow.
fn path(ways: &[Cells]) -> Vec<usize> {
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

fn dead_end(board: &Board, word: &str) -> (String, Shape) {
    let trail = board.trail(word.as_bytes());
    let (spelled, rest) = word.split_at(trail.len());
    let (next, wanted) = (&rest[..1], board.cells_of(rest.as_bytes()[0]));
    let Some(ends) = trail.last() else {
        return (format!("the board has no {next}"), Shape::dead_end(Cells::NONE, Cells::NONE));
    };
    let last = &spelled[spelled.len() - 1..];
    let why = if wanted.is_empty() {
        format!("the board has no {next}")
    } else if next == last {
        format!("no other {next} is beside it, and the pen may not stay in place")
    } else {
        format!("no {next} is beside it")
    };
    (
        format!("every path ends at letter {}, the marked {last}, because {why}", spelled.len()),
        Shape::dead_end(*ends, wanted),
    )
}
