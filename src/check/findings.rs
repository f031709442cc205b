//! The result of searching for why a program fails, which `explain` does by running it on more
//! inputs. Nothing here affects a verdict or reveals a secret case.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::diff::Diff;
use crate::model::{Hint, Message, Verdict};
use crate::puzzle::Evidence;

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Findings {
    pub counterexample: Option<Counterexample>,
    /// What the runs show about the program, such as that it fails only in the last row. Unlike a
    /// hint, an observation has no code for scripts.
    pub observations: Vec<Message>,
    /// Causes that the runs point to, such as a memory error.
    pub hints: Vec<Hint>,
    /// The known mistakes that fit the program's outputs on generated inputs. They are shown when
    /// the open cases point to no mistake.
    pub diagnosis: Vec<Hint>,
    /// The names of the known mistakes that some run contradicts.
    pub ruled_out: Vec<String>,
}

/// A small valid input on which the program fails.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    pub expected: String,
    /// What the program printed. If that is mostly extra text, its middle is left out.
    pub given: String,
    /// The program's answer alone, if it also printed extra text and the two can be told apart.
    #[serde(default)]
    pub given_answer: Option<String>,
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
        let given = self.given_answer.as_ref().unwrap_or(&self.given);
        self.expected.lines().count() > 3 || self.expected.len() > 60 || !given.is_ascii()
    }
}
