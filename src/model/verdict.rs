//! What a student is told of a case.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    PresentationError,
    CompileError,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    OutputLimit,
    Invalid,
    JudgeError,
    Pending,
    Missing,
    Skipped,
}

impl Verdict {
    const NAMES: [(Self, &str, &str); 13] = [
        (Self::Accepted, "AC", "Right"),
        (Self::WrongAnswer, "WA", "Wrong answer"),
        (Self::PresentationError, "PE", "The output is laid out wrongly"),
        (Self::CompileError, "CE", "Compile error"),
        (Self::TimeLimit, "TLE", "Time limit exceeded"),
        (Self::MemoryLimit, "MLE", "Memory limit exceeded"),
        (Self::RuntimeError, "RTE", "Run-time error"),
        (Self::OutputLimit, "OLE", "Larger than the size limit"),
        (Self::Invalid, "INVALID", "Not a readable plain file"),
        (Self::JudgeError, "JE", "The judge's own fault; it will be tried again"),
        (Self::Pending, "PENDING", "Waiting to be run"),
        (Self::Missing, "MISSING", "Nothing submitted"),
        (Self::Skipped, "SKIPPED", "Not run, as an earlier case has lost its group"),
    ];

    /// The stable name that users, scripts and the database see.
    pub fn code(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn meaning(self) -> &'static str {
        Self::NAMES[self as usize].2
    }

    pub fn codes() -> impl Iterator<Item = &'static str> {
        Self::NAMES.iter().map(|names| names.1)
    }

    pub fn from_code(code: &str) -> Option<Self> {
        Self::NAMES.iter().find(|names| names.1 == code).map(|names| names.0)
    }

    /// Whether it is a failure that a small input can show as well as a large one.
    pub fn is_wrong_or_crashed(self) -> bool {
        matches!(self, Self::WrongAnswer | Self::PresentationError | Self::RuntimeError)
    }

    /// Whether the student handed something in, and it was at fault.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::JudgeError | Self::Pending | Self::Missing | Self::Skipped)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verdict_has_its_own_names() {
        for (verdict, code, _) in Verdict::NAMES {
            assert_eq!((verdict.code(), Verdict::from_code(code)), (code, Some(verdict)));
        }
    }
}
