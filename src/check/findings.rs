//! What further runs of a failing program have shown. None of it bears on a verdict, or tells of a secret case.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diff::Diff;
use crate::model::{Hint, Message, Verdict};
use crate::puzzle::Evidence;

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Findings {
    pub counterexample: Option<Counterexample>,
    /// What the runs prove about the program, with no code of its own.
    pub observations: Vec<Message>,
    pub hints: Vec<Hint>,
    /// Known mistakes that fresh inputs point to, for when no open case does.
    pub diagnosis: Vec<Hint>,
    /// The names of the known mistakes that some run contradicts.
    pub ruled_out: Vec<String>,
}

/// A small valid input that the program fails.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    pub expected: String,
    pub given: String,
    pub verdict: Verdict,
    pub remarks: Vec<Message>,
    pub diff: Option<Diff>,
    pub pictures: Vec<Evidence>,
    pub log: Option<Arc<str>>,
    /// What the checker said to the student.
    pub checker: Option<Arc<str>>,
}

impl Counterexample {
    /// Whether the difference would be hard to see with the two outputs side by side.
    pub fn needs_diff(&self) -> bool {
        self.expected.lines().count() > 3 || self.expected.len() > 60 || !self.given.is_ascii()
    }
}
