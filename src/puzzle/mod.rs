//! The built-in puzzles: how to read an input, solve it rightly and wrongly, and make new ones.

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

/// The registry. A new puzzle is a folder beside this file and an entry here.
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

pub trait Puzzle: Sync {
    fn name(&self) -> &'static str;

    /// The limits of the judge that published it.
    fn limits(&self) -> RunLimits;

    /// Reads decoded text.
    fn read(&self, text: &[u8]) -> Result<Reading, InputError>;

    fn mistakes(&self) -> Vec<(MistakeId, &'static Mistake)>;

    /// Inputs without end, the strongest first. The first ten tell all of the mistakes apart.
    fn generate(&self, seed: u64) -> Box<dyn Iterator<Item = Generated>>;

    /// An input for one student alone. Each is of one size and tells all of the mistakes apart, so none is easier.
    fn personal(&self, seed: u64) -> String;

    /// Inputs to find a wrong program out with, small ones first. None is meant to be slow.
    fn probes(&self, seed: u64) -> Vec<String>;
}

/// One valid input of a puzzle.
pub trait Input: Send + Sync {
    /// The input in the official format.
    fn clean_text(&self) -> String;

    fn answer(&self) -> String;

    fn mistaken_answer(&self, mistake: MistakeId) -> String;

    /// The part of the input that a line of the answer belongs to. Lines count from 1.
    fn section(&self, _line: usize) -> Option<Message> {
        None
    }

    /// A picture of why `given` is wrong for that line of the answer.
    fn evidence(&self, line: usize, given: &str, diagnosis: Option<MistakeId>) -> Option<Evidence>;

    /// How much there is to follow by hand.
    fn size(&self) -> usize;

    /// Inputs to try next, the boldest cuts first, for a program that printed `given` and went wrong at that line.
    fn smaller(&self, wrong_line: usize, given: &str) -> Vec<String>;

    /// Each of its few items as an input of its own, and what it shows if a program is right on every one.
    fn apart(&self, _wrong_line: usize) -> Option<(Vec<String>, Insight)> {
        None
    }

    /// The same small input, at each place on the grid.
    fn placements(&self) -> Vec<Placement>;

    /// What a wrong output shows by itself, in this puzzle's terms.
    fn slip(&self, _given: &str) -> Option<Slip> {
        None
    }

    /// Whether a search that remembers nothing would take minutes over it.
    fn defeats_plain_recursion(&self) -> bool {
        false
    }
}

pub struct Placement {
    /// Those that matter to it.
    pub cells: Cells,
    pub input: String,
}

pub struct Reading {
    pub input: Box<dyn Input>,
    /// The first place where it passes the official limits.
    pub over_limit: Option<Remark>,
    /// Forms that a student's program would read differently.
    pub untidy: Vec<Untidiness>,
}

/// A wrong rule that learners follow. The message files say what it is, under its code.
#[derive(Debug)]
pub struct Mistake {
    /// Stable. Several forms of one mistake share it.
    pub code: &'static str,
    pub form: Option<&'static str>,
    /// The kind of case that catches it.
    pub caught_by: &'static str,
}

/// A position in one puzzle's catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MistakeId(pub usize);

pub struct Generated {
    pub purpose: &'static str,
    pub text: String,
}

/// The items less each half in turn, then less each quarter, and so on down to single items.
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
