//! Measures how alike two programs are, in a way that new names, new literals and a new order of
//! functions do not change.
//!
//! `symbols` reduces a source file to the tokens that are hard to disguise, with the help of the
//! word lists in `vocabulary`. `fingerprints` hashes each short run of those symbols, and leaves
//! out the runs that `starter` finds in the teacher's code. `weights` makes a run count for less as
//! more of the class has it. `overlap` measures the weight that two programs share, and `pairs`
//! finds the authors who share the most. `marks` lines up two programs, to show which parts match.

mod fingerprints;
mod marks;
mod overlap;
mod pairs;
mod starter;
mod symbols;
#[cfg(test)]
mod tests;
mod vocabulary;
mod weights;

pub use fingerprints::Fingerprints;
pub use marks::{Mark, MarkKind, marks};
pub use pairs::{Author, MinSimilarity, closest_programs, similar_pairs};
pub use starter::{StarterCode, StarterText};
pub use weights::{MIN_STUDENTS_FOR_COMMON_WORK, Weights};

use crate::sources::Family;

/// The source files of one program.
pub struct ProgramText {
    pub family: Family,
    pub files: Vec<String>,
}

/// How many tokens two programs must share, beyond the starter code, before a match is reported.
/// This is about one and a half times the length of a program that reads two numbers and prints
/// their sum.
pub fn least_own_tokens(family: Family) -> usize {
    match family {
        Family::Python => 40,
        Family::Java | Family::Rust => 100,
        _ => 60,
    }
}
