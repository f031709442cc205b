//! Hashes of one student's work, which are compared across the class to find copies.

use serde::{Deserialize, Serialize};

use super::TeamId;

/// The fingerprint of a text: a hash that is short, but long enough for comparisons within a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Print(pub i64);

/// The fingerprints of one student's work on one problem.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Traces {
    /// The name of the team that shares the attempts, if there is one.
    pub team: Option<String>,
    /// The student's team, and any earlier teams that they handed in for on this problem.
    #[serde(default)]
    pub teams: Vec<TeamId>,
    /// Changes whenever the student has a new program, whether or not that program counts.
    #[serde(default)]
    pub programs: Print,
    /// The program that counts, without its whitespace and comments. `None` if the student wrote so
    /// little code of their own that a match could be chance.
    pub source: Option<Print>,
    /// The right answers to the student's personal cases.
    pub answers: Vec<Answer>,
    /// The wrong outputs that the student handed in for those personal cases.
    pub wrong_outputs: Vec<Print>,
}

/// The right answer to one personal case.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Answer {
    pub print: Print,
    /// A low estimate of how hard the answer is to guess, in bits.
    pub bits: u8,
}
