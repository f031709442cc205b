//! The words that every layer shares: names, verdicts, hints and notices.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text;

/// A name from disk. It sorts as people count (2 before 10), and displays with nothing invisible in it.
macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn new(name: impl AsRef<str>) -> Self {
                Self(name.as_ref().into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&text::visible(&self.0))
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                alphanumeric_sort::compare_str(&*self.0, &*other.0).then_with(|| self.0.cmp(&other.0))
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
    };
}

name!(StudentId);
name!(ProblemId);
name!(
    /// A path under the problem, less the extension: `secret/07`.
    CaseId
);
name!(
    /// A folder under `submissions/`. History belongs to folders; aliases and the roster map them to students.
    FolderId
);
name!(
    /// A path as users are shown it, relative to the workspace.
    ShownPath
);

impl CaseId {
    pub fn last_part(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_in_secret_folder(&self) -> bool {
        self.0.rsplit('/').skip(1).any(|folder| folder.eq_ignore_ascii_case("secret"))
    }
}

impl ShownPath {
    pub fn join(&self, below: &str) -> Self {
        Self::new(format!("{}/{below}", self.0))
    }
}

/// Times are stored as nanoseconds since 1970, which reach to the year 2262.
pub fn time_from_ns(nanoseconds: i64) -> Timestamp {
    Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or_default()
}

pub fn time_to_ns(time: Timestamp) -> i64 {
    time.as_nanosecond().try_into().unwrap_or(i64::MAX)
}

/// The BLAKE3 hash of some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// One digest for several parts; where each ends is hashed too.
    pub fn of_parts(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self(hasher.finalize().into())
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        blake3::Hash::from(digest.0).to_hex().to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = blake3::HexError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        blake3::Hash::from_hex(hex).map(|hash| Self(hash.into()))
    }
}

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
}

impl Verdict {
    const NAMES: [(Self, &str, &str); 12] = [
        (Self::Accepted, "AC", "Right"),
        (Self::WrongAnswer, "WA", "Wrong answer"),
        (Self::PresentationError, "PE", "The right tokens, broken into lines differently"),
        (Self::CompileError, "CE", "Compile error"),
        (Self::TimeLimit, "TLE", "Time limit exceeded"),
        (Self::MemoryLimit, "MLE", "Memory limit exceeded"),
        (Self::RuntimeError, "RTE", "Run-time error"),
        (Self::OutputLimit, "OLE", "Larger than the size limit"),
        (Self::Invalid, "INVALID", "Not a readable plain file"),
        (Self::JudgeError, "JE", "The judge's own fault; it will be tried again"),
        (Self::Pending, "PENDING", "Waiting to be run"),
        (Self::Missing, "MISSING", "Nothing submitted"),
    ];

    /// The stable name that users, scripts and the database see.
    pub fn code(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn meaning(self) -> &'static str {
        Self::NAMES[self as usize].2
    }

    pub fn from_code(code: &str) -> Option<Self> {
        Self::NAMES.iter().find(|names| names.1 == code).map(|names| names.0)
    }

    /// Whether the student handed something in, and it was at fault.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::JudgeError | Self::Pending | Self::Missing)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}

/// Why an answer may be wrong. It never changes a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hint {
    pub code: Arc<str>,
    pub message: Arc<str>,
}

impl Hint {
    pub const TOO_SLOW: &str = "too-slow";

    pub fn new(code: &str, message: impl AsRef<str>) -> Self {
        Self { code: code.into(), message: message.as_ref().into() }
    }

    /// Whether it names a puzzle's mistake or its slow method, rather than a slip in one file.
    pub fn is_about_the_program(&self) -> bool {
        self.code.contains('/') || &*self.code == Self::TOO_SLOW
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Level {
    /// The teacher must act. A student's mistake is never one.
    Error,
    Warning,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Something about a file that a person should know, with the remedy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Notice {
    pub level: Level,
    pub path: ShownPath,
    pub line: Option<usize>,
    pub message: String,
    /// The one problem whose grades it bears on, if it is only one.
    pub problem: Option<ProblemId>,
}

impl Notice {
    pub fn error(path: ShownPath, message: impl AsRef<str>) -> Self {
        let message = text::visible(message.as_ref()).into_owned();
        Self { level: Level::Error, path, line: None, message, problem: None }
    }

    pub fn warning(path: ShownPath, message: impl AsRef<str>) -> Self {
        Self { level: Level::Warning, ..Self::error(path, message) }
    }

    pub fn at_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into(), ..self }
    }

    pub fn about(self, problem: &ProblemId) -> Self {
        Self { problem: Some(problem.clone()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// `path:line`, as editors and terminals link it.
    pub fn place(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.to_string(),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.message)
    }
}

impl std::error::Error for Notice {}

/// What a program may use on one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunLimits {
    pub cpu_ms: u64,
    pub memory_mib: u64,
}

/// What a program did use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Usage {
    pub cpu_ms: u64,
    pub memory_kib: u64,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s, {:.1} MiB", self.cpu_ms as f64 / 1000.0, self.memory_kib as f64 / 1024.0)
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

    #[test]
    fn names_sort_as_people_count() {
        let mut cases = ["10", "secret/1", "2"].map(CaseId::new);
        cases.sort();
        assert_eq!(cases, ["2", "10", "secret/1"].map(CaseId::new));
    }

    #[test]
    fn only_a_folder_makes_a_case_secret() {
        let secret = |id| CaseId::new(id).is_in_secret_folder();
        assert!(secret("secret/1") && secret("week2/Secret/big/1"));
        assert!(!secret("secret") && !secret("secrets/1"));
    }
}
