//! What of one student's work could show that it is a classmate's.

use serde::{Deserialize, Serialize};

/// A text, by a hash that is enough to compare it within a class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Print(pub i64);

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Traces {
    /// Whose attempts these are, if not the student's alone.
    pub team: Option<String>,
    /// The program that counts, less space and comments. Absent if so little of it is its author's that a match could be chance.
    pub source: Option<Print>,
    /// The right answers to the student's personal cases.
    pub answers: Vec<Answer>,
    /// What they handed in for those, where it is wrong.
    pub wrong_outputs: Vec<Print>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Answer {
    pub print: Print,
    /// How unlikely anyone is to hit on it by chance, at least.
    pub bits: u8,
}
