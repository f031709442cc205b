//! Looks for patterns in a failure that has been shrunk. A pattern is reported only if further runs
//! confirm it.

use super::case_tester::Stop;
use super::search::Search;
use super::tried_case::{Outcome, TriedCase};
use crate::model::message::{Insight, Place};
use crate::model::{Hint, Message, Verdict};
use crate::puzzle::{Cells, SIDE};
use crate::text;

/// The fewest placements on the grid that are worth trying. With fewer, a pattern could be chance.
const MIN_PLACEMENTS: usize = 3;
const MAX_QUOTED_LETTERS: usize = 60;

/// Returns the hint for a program that has been seen to print more than its answer.
pub fn extra_text(search: &Search) -> Option<Hint> {
    let extra = search.with_extra_text.as_ref()?.extra.as_ref()?;
    let line = extra
        .first_line
        .as_ref()
        .map(|line| text::clip(line, MAX_QUOTED_LETTERS));
    Some(Hint::about_the_program(
        "extra-lines",
        Insight::PrintsExtra { line },
    ))
}

/// Checks whether the program forgets to reset its state between the items of one input. The sign
/// is that it crashes or gets a later item wrong, although it gets each item right when that item
/// is alone.
pub fn state_not_reset(search: &mut Search, failure: &TriedCase) -> Result<Option<Hint>, Stop> {
    let is_later = match failure.verdict() {
        Verdict::WrongAnswer => failure.wrong_line() > 1,
        verdict => verdict == Verdict::RuntimeError,
    };
    let apart = failure
        .case
        .key
        .puzzle_input()
        .filter(|_| is_later)
        .and_then(|input| input.apart(failure.wrong_line()));
    let Some((inputs, insight)) = apart else {
        return Ok(None);
    };
    for input in inputs {
        if search
            .try_input(input.as_bytes())?
            .is_none_or(|alone| alone.outcome() != Outcome::Right)
        {
            return Ok(None);
        }
    }
    Ok(Some(Hint::about_the_program("state-not-reset", insight)))
}

/// Moves the failing input around the grid, and checks whether the failure depends on the position,
/// as when a program is wrong only in the last row.
pub fn position_dependence(
    search: &mut Search,
    failure: &TriedCase,
) -> Result<Option<Message>, Stop> {
    let placements = failure
        .case
        .key
        .puzzle_input()
        .map(|input| input.placements())
        .unwrap_or_default();
    let mut outcomes = Vec::new();
    for placement in placements
        .iter()
        .filter(|_| placements.len() >= MIN_PLACEMENTS)
    {
        match search
            .try_input(placement.input.as_bytes())?
            .map(|tried| tried.outcome())
        {
            None | Some(Outcome::Unknown) => return Ok(None),
            Some(outcome) => outcomes.push((placement.cells, outcome != Outcome::Right)),
        }
    }
    Ok(pattern(&outcomes).map(Message::from))
}

/// Finds the part of the grid that explains the failures. `outcomes` holds the cells of each
/// placement, and whether the program failed on it. Returns `None` unless exactly one explanation
/// fits.
fn pattern(outcomes: &[(Cells, bool)]) -> Option<Insight> {
    let last = SIDE - 1;
    let cells = |is_in: &dyn Fn(usize, usize) -> bool| {
        Cells::ALL
            .iter()
            .filter(|cell| is_in(cell / SIDE, cell % SIDE))
            .collect::<Cells>()
    };
    let places = [
        (Place::FirstRow, cells(&|row, _| row == 0)),
        (Place::LastRow, cells(&|row, _| row == last)),
        (Place::FirstColumn, cells(&|_, column| column == 0)),
        (Place::LastColumn, cells(&|_, column| column == last)),
        (Place::FirstCell, Cells::one(0)),
        (Place::LastCell, Cells::one(SIDE * SIDE - 1)),
        (
            Place::Edge,
            cells(&|row, column| [row, column].iter().any(|it| *it == 0 || *it == last)),
        ),
    ];
    let failures = outcomes
        .iter()
        .filter(|(_, has_failed)| *has_failed)
        .count();
    let mut fits = [true, false].into_iter().flat_map(|fails_there| {
        let is_exact = move |(_, region): &(Place, Cells)| {
            outcomes.iter().all(|(cells, has_failed)| {
                *has_failed == ((*cells & *region).is_empty() != fails_there)
            })
        };
        places
            .into_iter()
            .filter(is_exact)
            .map(move |(place, _)| Insight::OnlyAt {
                place,
                fails_there,
                tried: outcomes.len(),
            })
    });
    fits.next()
        .filter(|_| fits.next().is_none() && (1..outcomes.len()).contains(&failures))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_named_only_if_it_alone_fits() {
        let found = |fails: fn(usize) -> bool| {
            pattern(
                &(0..25)
                    .map(|cell| (Cells::one(cell), fails(cell)))
                    .collect::<Vec<_>>(),
            )
        };
        assert_eq!(
            found(|cell| cell >= 20),
            Some(Insight::OnlyAt {
                place: Place::LastRow,
                fails_there: true,
                tried: 25
            })
        );
        assert_eq!(
            found(|cell| cell != 24),
            Some(Insight::OnlyAt {
                place: Place::LastCell,
                fails_there: false,
                tried: 25
            })
        );
        assert_eq!([found(|cell| cell >= 19), found(|_| true)], [None, None]);
        // Several explanations fit, such as "wrong only in the last row" and "right only in the
        // first row", so none is given.
        assert_eq!(
            pattern(&[
                (Cells::one(1), false),
                (Cells::one(2), false),
                (Cells::one(21), true)
            ]),
            None
        );
    }
}
