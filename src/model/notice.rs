//! Errors and warnings about a file, for a teacher or a student to read.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Digest, Message, ProblemId, ShownPath, WarningId};
use crate::locale::{Locale, Phrase};

/// How serious a notice is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    /// The teacher must act. A student's mistake is only ever a warning.
    Error,
    Warning,
}

impl Level {
    /// The stable name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }

    /// The level's name in the reader's language.
    pub fn label(self, locale: Locale) -> Phrase {
        locale.say(match self {
            Self::Error => "level-error",
            Self::Warning => "level-warning",
        })
    }
}

/// Something about a file that a person should know, with the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Notice {
    pub level: Level,
    pub path: ShownPath,
    pub line: Option<usize>,
    pub message: Box<Message>,
    /// The problem whose grades the notice affects, if it affects only one problem.
    pub problem: Option<ProblemId>,
}

impl Notice {
    pub fn error(path: ShownPath, message: impl Into<Message>) -> Self {
        Self {
            level: Level::Error,
            path,
            line: None,
            message: Box::new(message.into()),
            problem: None,
        }
    }

    pub fn warning(path: ShownPath, message: impl Into<Message>) -> Self {
        Self {
            level: Level::Warning,
            ..Self::error(path, message)
        }
    }

    pub fn at_line(self, line: impl Into<Option<usize>>) -> Self {
        Self {
            line: line.into(),
            ..self
        }
    }

    pub fn about(self, problem: &ProblemId) -> Self {
        Self {
            problem: Some(problem.clone()),
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// The code by which a warning is dismissed. The line is left out, so that editing the lines
    /// above does not bring the warning back. An error has no code, since it cannot be dismissed.
    pub fn warning_id(&self) -> Option<WarningId> {
        let digest = Digest::of_value(&(&self.path, self.message.to_string()));
        (!self.is_error()).then(|| WarningId::new(&String::from(digest)[..10]))
    }

    /// The file and line as `path:line`, which editors and terminals turn into a link.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.to_string(),
        }
    }
}

/// Sorts errors before warnings, and then by path and line.
impl Ord for Notice {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_place =
            (self.level, &self.path, self.line).cmp(&(other.level, &other.path, other.line));
        let words = |notice: &Self| (notice.message.to_string(), notice.problem.clone());
        by_place.then_with(|| words(self).cmp(&words(other)))
    }
}

impl PartialOrd for Notice {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.message)
    }
}

impl std::error::Error for Notice {}
