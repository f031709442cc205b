//! What a student handed in, and when.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Blob, CaseId, Digest, FolderId, NamedFile, ProblemId, Sources, TeamId, Verdict};

/// An attempt's id in the database, or a provisional id until the attempt is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId(pub i64);

impl AttemptId {
    const FIRST_PROVISIONAL: i64 = 1 << 62;

    /// An id for an attempt that is not stored yet. It sorts after the id of every stored attempt.
    pub fn provisional(position: usize) -> Self {
        Self(Self::FIRST_PROVISIONAL + position as i64)
    }

    pub fn is_stored(self) -> bool {
        self.0 < Self::FIRST_PROVISIONAL
    }
}

/// One case's output, or one problem's program. A student may make many attempts in a slot, and
/// only one of them counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub problem: ProblemId,
    pub target: Target,
}

/// The part of a problem that an attempt answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An output file answers one case.
    Output(CaseId),
    /// A program answers every case of the problem.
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

/// One version of an output file or a program that a student handed in.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub id: AttemptId,
    /// The name of the student's folder at the time when the attempt was handed in.
    pub folder: FolderId,
    /// The team that owns the attempt. If `None`, the student who handed it in owns it.
    pub team: Option<TeamId>,
    pub slot: Slot,
    /// The file's path, relative to the student's folder.
    pub path: String,
    /// The file's content. For a program, this is the file with the entry point.
    pub content: Content,
    /// All of the program's files. Set for a program of several files, and for a single Java file
    /// whose name says which class to run.
    pub sources: Option<Arc<Sources>>,
    pub arrival: Arrival,
    /// For an output file, the input that its case had when the attempt arrived.
    pub revision: Option<RevisionId>,
    /// The verdict that the attempt was first given. It is kept for the history, so it may differ
    /// from the verdict that today's answers would give.
    pub verdict: Option<Verdict>,
    /// A short hash of the answer keys and the checker that gave `verdict`. If today's hash
    /// differs, the teacher has changed them since.
    pub judged_by: Option<i64>,
    /// Whether the attempt arrived while it could not be judged, as when its case was broken. Such
    /// an attempt does not count towards `max_attempts`.
    pub is_free: bool,
    /// Whether a later download from an LMS showed that the student had deleted the file. Such an
    /// attempt never counts. This is worked out when a student's history is loaded.
    pub is_withdrawn: bool,
}

/// What was found when a student's file was read. Only `Stored` has bytes to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Stored { blob: Blob, is_blank: bool },
    TooLarge { size: u64 },
    Refused(Refusal),
}

/// Why a student's file was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Refusal {
    /// A symbolic link.
    Link,
    /// A hard link to a file that is not the student's.
    HardLink,
    /// A folder, a pipe, a socket or a device.
    Special,
    /// The judge has no permission to read the file.
    Unreadable,
}

impl Attempt {
    /// Whether this attempt hands in exactly the same work as `other`.
    pub fn repeats(&self, other: &Self) -> bool {
        // The extension chooses a program's language, so the same bytes under another extension are
        // a different program.
        let extension = |attempt: &Self| {
            attempt
                .path
                .to_lowercase()
                .trim_end_matches(".txt")
                .rsplit('.')
                .next()
                .map(str::to_owned)
        };
        self.content == other.content
            && self.sources == other.sources
            && (self.slot.target != Target::Program || extension(self) == extension(other))
    }

    /// The attempt's files, each under its name in the program. Empty if no bytes were stored.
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

    /// The total size of the attempt's files, in bytes.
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

/// Which of a file's timestamps is taken as its arrival time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Clock {
    /// The ctime, which a student cannot set.
    #[default]
    Changed,
    /// The mtime.
    Modified,
}

/// When and how an attempt arrived. Both timestamps are kept, so that a change of [`Clock`] also
/// applies to earlier attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arrival {
    pub ctime: Timestamp,
    pub mtime: Timestamp,
    pub origin: Origin,
}

/// How an attempt reached the judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The file was saved in the student's folder.
    Dropped,
    /// The file came through the portal. Its ctime and its mtime are both the time of the request's
    /// last byte.
    Uploaded,
    /// The file was imported from a download of an LMS, such as Canvas.
    Imported,
    /// The file was imported from a download that marked it as late.
    ImportedLate,
}

impl Origin {
    /// Whether the arrival time decides if the attempt is late. An imported file arrives at the
    /// time of the import, so the download's own mark of lateness is used instead.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Dropped | Self::Uploaded)
    }
}

impl Arrival {
    pub fn of_upload(arrived: Timestamp) -> Self {
        Self {
            ctime: arrived,
            mtime: arrived,
            origin: Origin::Uploaded,
        }
    }

    pub fn time(&self, clock: Clock) -> Timestamp {
        match clock {
            Clock::Changed => self.ctime,
            Clock::Modified => self.mtime,
        }
    }
}

/// Identifies one version of a case's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RevisionId(pub i64);
