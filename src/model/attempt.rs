//! What a student handed in, and when.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Blob, CaseId, Digest, FolderId, NamedFile, ProblemId, Sources, TeamId, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId(pub i64);

impl AttemptId {
    const FIRST_PROVISIONAL: i64 = 1 << 62;

    /// Stands in until the attempt is stored, and sorts after every stored one.
    pub fn provisional(position: usize) -> Self {
        Self(Self::FIRST_PROVISIONAL + position as i64)
    }

    pub fn is_stored(self) -> bool {
        self.0 < Self::FIRST_PROVISIONAL
    }
}

/// What a student's attempts compete for. One attempt in each slot counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub problem: ProblemId,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An output file answers one case.
    Output(CaseId),
    /// A program answers them all.
    Program,
}

impl Target {
    pub fn case(&self) -> Option<&CaseId> {
        match self {
            Self::Output(case) => Some(case),
            Self::Program => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub id: AttemptId,
    /// The name under which a student handed it in.
    pub folder: FolderId,
    /// The team that owns it. Otherwise the student who handed it in does.
    pub team: Option<TeamId>,
    pub slot: Slot,
    /// Below the folder.
    pub path: String,
    /// For a program, the file with the entry point.
    pub content: Content,
    /// Set for a program of several files, and for a lone Java file whose name says which class to run.
    pub sources: Option<Arc<Sources>>,
    pub arrival: Arrival,
    pub revision: Option<RevisionId>,
    /// The one given at the time.
    pub verdict: Option<Verdict>,
    /// Stands for the answers that gave it, to tell whether they have been corrected since.
    pub judged_by: Option<i64>,
    /// Whether it came while nothing could judge it. It then uses up no attempt.
    pub is_free: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Stored { blob: Blob, is_blank: bool },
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

impl Attempt {
    /// Whether it hands in nothing that the other did not.
    pub fn repeats(&self, other: &Self) -> bool {
        // The ending chooses a program's language.
        let ending = |attempt: &Self| {
            attempt
                .path
                .to_lowercase()
                .trim_end_matches(".txt")
                .rsplit('.')
                .next()
                .map(str::to_owned)
        };
        (self.content, &self.sources) == (other.content, &other.sources)
            && (self.slot.target != Target::Program || ending(self) == ending(other))
    }

    /// Those whose bytes are stored, by their names in the program.
    pub fn files(&self) -> Vec<NamedFile> {
        match (&self.sources, self.content) {
            (Some(sources), _) => sources.files().cloned().collect(),
            (None, Content::Stored { blob, .. }) => {
                vec![NamedFile {
                    name: self.path.rsplit('/').next().unwrap_or(&self.path).into(),
                    blob,
                }]
            }
            (None, _) => Vec::new(),
        }
    }

    /// What its files take.
    pub fn size(&self) -> u64 {
        self.sources
            .as_ref()
            .map_or(self.content.size(), |sources| sources.size())
    }
}

impl Content {
    pub fn digest(&self) -> Option<Digest> {
        match self {
            Self::Stored { blob, .. } => Some(blob.digest),
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Stored {
                blob: Blob { size, .. },
                ..
            }
            | Self::TooLarge { size } => *size,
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
    /// Through the portal. Both of its times are that of the request's last byte.
    Uploaded,
    Imported,
    ImportedLate,
}

impl Origin {
    /// Whether it is late or not by its time. A download says so itself.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Dropped | Self::Uploaded)
    }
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
