//! The built-in puzzles. For each of them the judge can read an input, solve it correctly, solve it
//! with each known mistake, and generate new inputs.
//!
//! A puzzle is a folder, such as `boggle/`, that implements [`Puzzle`] for the puzzle as a whole
//! and [`Input`] for one parsed input. The puzzles share `reader` for parsing, `grid` for sets of
//! cells, `random` for seeded generation, and `evidence` for pictures that explain a wrong answer.

pub mod boggle;
mod evidence;
mod grid;
pub mod princesses;
mod random;
mod reader;

pub use evidence::{Evidence, Shape};
pub use grid::{Cells, SIDE};
pub use reader::{InputError, Remark, Untidiness};

use crate::model::message::{Insight, Slip};
use crate::model::{Message, RunLimits};

/// Every built-in puzzle. To add one, put its folder beside this file and list it here.
pub static PUZZLES: &[&dyn Puzzle] = &[&boggle::Boggle, &princesses::Princesses];

/// The puzzle of that name, in any letter case.
pub fn named(name: &str) -> Option<&'static dyn Puzzle> {
    PUZZLES
        .iter()
        .copied()
        .find(|puzzle| puzzle.name().eq_ignore_ascii_case(name))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PUZZLES.iter().map(|puzzle| puzzle.name())
}

/// A problem that the judge knows how to solve, so that the teacher need supply only inputs.
pub trait Puzzle: Sync {
    fn name(&self) -> &'static str;

    /// The time and memory limits on the site that published the puzzle.
    fn limits(&self) -> RunLimits;

    /// Parses an input. `text` must already be decoded.
    fn read(&self, text: &[u8]) -> Result<Reading, InputError>;

    /// Whether a line of a program's output has the form of a line of an answer, right or wrong.
    fn line_kind(&self, line: &str) -> LineKind;

    /// The puzzle's known mistakes. Each id is the mistake's position in this list.
    fn mistakes(&self) -> Vec<(MistakeId, &'static Mistake)>;

    /// An endless series of inputs, the most revealing first. Together, the first ten tell all of
    /// the known mistakes apart.
    fn generate(&self, seed: u64) -> Box<dyn Iterator<Item = Generated>>;

    /// An input for one student alone. All such inputs are of about the same size and tell all of
    /// the known mistakes apart, so no student gets an easier one.
    fn personal(&self, seed: u64) -> String;

    /// Inputs on which to look for a failure of a wrong program, the smallest first. None of them
    /// is meant to test speed.
    fn probes(&self, seed: u64) -> Vec<String>;
}

/// One valid input of a puzzle.
pub trait Input: Send + Sync {
    /// The input in the official format.
    fn clean_text(&self) -> String;

    fn answer(&self) -> String;

    /// What a program with that mistake prints for this input.
    fn mistaken_answer(&self, mistake: MistakeId) -> String;

    /// A heading for the part of the input that a line of the answer belongs to, such as its board.
    /// Lines count from 1.
    fn section(&self, _line: usize) -> Option<Message> {
        None
    }

    /// A picture of why the student's line `given` is wrong for that line of the answer.
    /// `diagnosis` is the mistake that the student is thought to have made.
    fn evidence(&self, line: usize, given: &str, diagnosis: Option<MistakeId>) -> Option<Evidence>;

    /// How much work it is to check the answer by hand, such as the number of words.
    fn size(&self) -> usize;

    /// Smaller inputs on which a program may fail too, with the largest cuts first. On this input
    /// the program printed `given`, and first went wrong at `wrong_line`.
    fn smaller(&self, wrong_line: usize, given: &str) -> Vec<String>;

    /// Splits a small input into one input for each item, such as each word. Also returns what to
    /// tell the student if the program is right on every item alone, which suggests that it carries
    /// state from one item to the next.
    fn apart(&self, _wrong_line: usize) -> Option<(Vec<String>, Insight)> {
        None
    }

    /// Copies of a small input with its shape moved to each place on the grid. They show whether a
    /// program fails only in one place, such as the last row. Empty if the input has no such shape.
    fn placements(&self) -> Vec<Placement>;

    /// A mistake that is specific to this puzzle and can be recognised from the wrong output alone.
    fn slip(&self, _given: &str) -> Option<Slip> {
        None
    }

    /// Whether a recursive search without memoisation would take minutes on this input.
    fn defeats_plain_recursion(&self) -> bool {
        false
    }
}

/// What a line of a program's output looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Answer,
    /// Only a piece of an answer's line, such as `YES` without its word. A bug can print that as
    /// easily as debugging code can.
    PartOfAnswer,
    /// Anything else, such as a prompt, a timing or a debugging line.
    Other,
}

/// An input whose shape has been moved to one place on the grid.
pub struct Placement {
    /// The cells that the shape covers there.
    pub cells: Cells,
    pub input: String,
}

/// A parsed input, with what the teacher should be warned about.
pub struct Reading {
    pub input: Box<dyn Input>,
    /// The first place where the input exceeds the puzzle's official limits.
    pub over_limit: Option<Remark>,
    /// The ways in which the text departs from the official format.
    pub untidy: Vec<Untidiness>,
}

/// A mistake that learners often make. Its description is in the message files, under its code.
#[derive(Debug)]
pub struct Mistake {
    /// The stable name, such as `boggle/missing-direction`. All forms of a mistake share one code.
    pub code: &'static str,
    /// Which form this is, if the mistake has several, such as the direction that is left out.
    pub form: Option<&'static str>,
    /// Describes the kind of case that catches the mistake.
    pub caught_by: &'static str,
}

/// A mistake's position in its puzzle's catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MistakeId(pub usize);

/// A generated input, with a few words on what it is meant to test.
pub struct Generated {
    pub purpose: &'static str,
    pub text: String,
}

/// Copies of `items` with one chunk removed: each half in turn, then each quarter, and so on down
/// to single items. `[a, b, c, d]` gives `[c, d]`, `[a, b]`, `[b, c, d]`, `[a, c, d]` and so on.
pub fn without_chunks<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let sizes = std::iter::successors(Some(items.len().div_ceil(2)), |size| {
        (*size > 1).then(|| size.div_ceil(2))
    });
    sizes.filter(|size| *size > 0).flat_map(move |size| {
        (0..items.len())
            .step_by(size)
            .map(move |from| [&items[..from], &items[items.len().min(from + size)..]].concat())
    })
}

/// Whether the right solver and each of the wrong ones all give different answers.
fn tells_all_apart(input: &dyn Input, mistakes: usize) -> bool {
    let wrong = (0..mistakes).map(|index| input.mistaken_answer(MistakeId(index)));
    wrong
        .chain([input.answer()])
        .collect::<std::collections::HashSet<_>>()
        .len()
        == mistakes + 1
}
