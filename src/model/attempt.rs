//! What a student handed in, and when.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CaseId, Digest, FolderId, ProblemId, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId(pub i64);

/// What a student's attempts compete for: one case, or a whole problem that takes programs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub problem: ProblemId,
    pub case: Option<CaseId>,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub id: AttemptId,
    pub folder: FolderId,
    pub slot: Slot,
    /// Below the folder.
    pub path: String,
    pub content: Content,
    pub arrival: Arrival,
    pub revision: Option<RevisionId>,
    /// The one given at the time.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Stored { digest: Digest, size: u64, is_blank: bool },
    TooLarge { size: u64 },
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Refusal {
    Link,
    HardLink,
    Special,
    Unreadable,
}

impl Content {
    pub fn digest(&self) -> Option<Digest> {
        match self {
            Self::Stored { digest, .. } => Some(*digest),
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Stored { size, .. } | Self::TooLarge { size } => *size,
            Self::Refused(_) => 0,
        }
    }
}

/// Which of a file's times says when it arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Clock {
    /// The ctime, which a student cannot set.
    #[default]
    Changed,
    Modified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arrival {
    pub ctime: Timestamp,
    pub mtime: Timestamp,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Dropped,
    Imported,
    ImportedLate,
}

impl Arrival {
    pub fn time(&self, clock: Clock) -> Timestamp {
        match clock {
            Clock::Changed => self.ctime,
            Clock::Modified => self.mtime,
        }
    }
}

/// Names one of the inputs that a case has had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RevisionId(pub i64);
