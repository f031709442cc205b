//! The verdict on one case, such as `AC` or `WA`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::locale::{Locale, Phrase};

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
    /// The file was refused without being read, for example because it is a link.
    Invalid,
    /// The judge or one of the teacher's programs failed. The student is not at fault.
    JudgeError,
    /// A run or a comparison has yet to finish.
    Pending,
    /// The student has no attempt for the case.
    Missing,
    /// The secret case was not run, because an earlier failure had already lost its group.
    Skipped,
}

impl Verdict {
    /// Must be in the order of the variants, since [`Self::code`] finds an entry by position.
    const NAMES: [(Self, &str); 13] = [
        (Self::Accepted, "AC"),
        (Self::WrongAnswer, "WA"),
        (Self::PresentationError, "PE"),
        (Self::CompileError, "CE"),
        (Self::TimeLimit, "TLE"),
        (Self::MemoryLimit, "MLE"),
        (Self::RuntimeError, "RTE"),
        (Self::OutputLimit, "OLE"),
        (Self::Invalid, "INVALID"),
        (Self::JudgeError, "JE"),
        (Self::Pending, "PENDING"),
        (Self::Missing, "MISSING"),
        (Self::Skipped, "SKIPPED"),
    ];

    /// The stable name that users, scripts and the database see.
    pub fn code(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// The short name for a page. A code that is an English word is translated, and an abbreviation
    /// such as `WA` is not.
    pub fn label(self, locale: Locale) -> String {
        let id = match self {
            Self::Invalid => "label-invalid",
            Self::Pending => "label-pending",
            Self::Missing => "label-missing",
            Self::Skipped => "label-skipped",
            _ => return self.code().into(),
        };
        locale.say(id).to_string()
    }

    pub fn meaning(self, locale: Locale) -> Phrase {
        locale.say(format!("verdict.{self}"))
    }

    pub fn codes() -> impl Iterator<Item = &'static str> {
        Self::NAMES.iter().map(|names| names.1)
    }

    pub fn from_code(code: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|names| names.1 == code)
            .map(|names| names.0)
    }

    /// Whether the output was wrong or the program crashed. Unlike going over a limit, such a
    /// failure can usually be reproduced on a small input.
    pub fn is_wrong_or_crashed(self) -> bool {
        matches!(
            self,
            Self::WrongAnswer | Self::PresentationError | Self::RuntimeError
        )
    }

    /// Whether the student handed in work, and that work was at fault.
    pub fn is_failure(self) -> bool {
        !matches!(
            self,
            Self::Accepted | Self::JudgeError | Self::Pending | Self::Missing | Self::Skipped
        )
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
        for (verdict, code) in Verdict::NAMES {
            assert_eq!(verdict.code(), code);
            assert_eq!(Verdict::from_code(code), Some(verdict));
        }
    }
}
