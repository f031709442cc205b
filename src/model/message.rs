//! What a person is told, as values. They are put into words last, by `wording.rs`.
//!
//! Some are stored with a comparison. One that can no longer be read back is only worked out again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, CrashSite, Ending, Moment, Points, ProblemId, Refusal, ShownPath, Trouble};
use crate::text::Guess;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    File(FileWarning),
    Remark(Remark),
    Slip(Slip),
    Diagnosis(Diagnosis),
    Insight(Insight),
    Diff(DiffNote),
    Caption(Caption),
    Term(Term),
    Upload(UploadRefusal),
    Receipt(Receipt),
    Obstacle(Obstacle),
    /// Words that are not ours to choose, or that only the teacher reads.
    #[serde(untagged)]
    Verbatim(Arc<str>),
}

/// The first few of what may be thousands of names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Names {
    pub shown: Vec<String>,
    pub more: usize,
}

/// Why a file in a student's folder is not graded as they may expect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FileWarning {
    TooDeep,
    Unlistable {
        cause: String,
    },
    TooManyEntries {
        limit: usize,
    },
    LinkedFolder,
    FitsSeveralCases {
        expected: Names,
        flat: Names,
    },
    BelongsAt {
        path: ShownPath,
    },
    NoCasesYet {
        problem: ProblemId,
    },
    FitsNoCase {
        problem: ProblemId,
        expected: Names,
    },
    NotSource {
        problem: ProblemId,
        endings: Names,
    },
    StudentComesFirst {
        path: ShownPath,
    },
    MayBelongAt {
        path: ShownPath,
    },
    NoProblemsYet,
    InNoProblem {
        home: ShownPath,
        name: String,
        problems: Names,
    },
    /// `case` is absent for a program.
    Outranked {
        case: Option<CaseId>,
        winner: ShownPath,
    },
    BadZip(ZipFault),
    TooManySources {
        limit: usize,
    },
    HistoryFull,
    StillOpen,
    ReadFailed {
        cause: String,
    },
    Undelivered {
        cause: String,
    },
    MoreWarnings {
        count: usize,
    },
}

/// Why a student's zip is of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ZipFault {
    Damaged,
    Encrypted,
    UnusualMethod,
    Link,
    TooLarge { limit_mib: u64 },
    TooManyEntries { limit: usize },
    SourcesTooLarge { limit_mib: u64 },
    NoSources,
}

/// What became of some files of an upload.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Receipt {
    Stored(Names),
    Late(Names),
    OverLimit(Names),
    /// They hold what the last attempts did.
    Repeated(Names),
}

/// Why the portal shows no page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Obstacle {
    UnknownLink,
    NoSuchPage,
    TooManyAtOnce,
    Unavailable,
}

/// Why nothing of an upload was stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UploadRefusal {
    NoFile,
    BadForm,
    BadName { name: String },
    BadZip { name: String, fault: ZipFault },
    Stray { name: String, why: Box<FileWarning> },
    SameName { name: String },
    SameCase { names: [String; 2], case: CaseId },
    NotInProgram,
    FileTooLarge { name: String, limit_mib: u64 },
    TooLarge { limit_mib: u64 },
    TooManyFiles { limit: usize },
    HistoryFull,
    TooOften { per_minute: usize, wait_seconds: u64 },
    TooSlow,
    Unstored,
}

/// What happened, where the verdict does not say it all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Remark {
    FileTooLarge {
        bytes: u64,
        limit_mib: u64,
    },
    Refused(Refusal),
    SourceTooLarge {
        limit_kib: u64,
    },
    /// The limits are those that the run was held to.
    RunEnded {
        ending: Ending,
        cpu_ms: u64,
        memory_mib: u64,
        output_mib: u64,
    },
    BuildEnded {
        ending: Ending,
        limit_mib: u64,
    },
    ReadAs(Guess),
    LanguageNotAllowed {
        allowed: Names,
    },
    MayNotFlush,
    Trouble(Trouble),
    Crashed(CrashSite),
}

/// An everyday fault that an output shows by itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slip {
    Empty,
    OnlySpaces,
    NotText(FileFormat),
    NulBytes,
    InputSubmitted,
    LetterCase,
    CutShort,
    ExtraOutput,
    OtherCase(CaseId),
    OutOfStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FileFormat {
    Zip,
    Word,
    Excel,
    Pdf,
    Rtf,
    OldOffice,
    Png,
    Jpeg,
    Gzip,
    Executable,
}

/// A known mistake that fits a student's outputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnosis {
    pub code: String,
    /// Those that fit, if it has several.
    pub forms: Vec<String>,
    pub support: Support,
    /// How many mistakes fit, this one included.
    pub candidates: usize,
}

/// What is known of a program as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Insight {
    TooSlow {
        cpu_ms: u64,
        may_be_plain_recursion: bool,
    },
    Waited {
        cpu_ms: u64,
    },
    Trouble(Trouble),
    /// `after` is the word before it, or absent if that is on another board.
    RightAlone {
        word: String,
        after: Option<String>,
    },
    /// It fails just where it touches the place, or else is right just there.
    OnlyAt {
        place: Place,
        fails_there: bool,
        tried: usize,
    },
    Unsteady,
    TeachersMistake {
        hint: String,
        is_sure: bool,
    },
    Searching,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemoryFault {
    OutOfBounds,
    EmptyContainer,
    NoLongerThere,
    EndlessRecursion,
    Overflow,
    Shift,
    DivisionByZero,
    NoReturn,
    Uninitialised,
    BadPointer,
}

/// A part of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    FirstRow,
    LastRow,
    FirstColumn,
    LastColumn,
    FirstCell,
    LastCell,
    Edge,
}

/// How much a diagnosis rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Support {
    OneNumber,
    Outputs(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DiffNote {
    Summary {
        lines: usize,
        changed: usize,
        missing: usize,
        extra: usize,
    },
    Board {
        number: usize,
        rows: String,
    },
    /// Two characters that may be drawn alike.
    LookAlike {
        expected: Character,
        found: Character,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Character {
    Letter(char),
    NotUtf8(u8),
    EndOfLine,
}

/// What a picture of a board shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Caption {
    WordFound { word: String, board: usize },
    FirstLetterAbsent { word: String, board: usize, letter: char },
    DeadEnd { word: String, board: usize, spelled: usize, last: char, next: char, is_next_on_board: bool },
    SetMissed { s_cells: u32 },
    Grid { sets: u32 },
    SetNotConnected,
    SetShortOfS { s_cells: u32 },
    SetRepeated { times: u64 },
}

/// A rule that held for one student on one problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Deadline {
        at: Moment,
        is_extension: bool,
    },
    LateEarnsNothing,
    LateLoses {
        percent: Points,
    },
    LateWaived,
    AttemptLimit {
        attempts: u32,
        is_personal: bool,
    },
    /// `command` is empty where nothing is compiled.
    Program {
        entry: String,
        others: Names,
        command: String,
    },
    FreeCompileErrors,
    AllOrNothing,
    SharedWithTeam,
    Comment(String),
    ScoreReplaced {
        points: Points,
        earned: Points,
    },
}

impl Names {
    const MOST_SHOWN: usize = 6;

    pub fn of<T: ToString>(names: impl IntoIterator<Item = T>) -> Self {
        let mut names = names.into_iter();
        let shown = names.by_ref().take(Self::MOST_SHOWN).map(|name| name.to_string()).collect();
        Self { shown, more: names.count() }
    }
}

macro_rules! into_message {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Message {
            fn from(value: $kind) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

into_message!(
    FileWarning => File, Remark => Remark, Slip => Slip, Diagnosis => Diagnosis, DiffNote => Diff, Caption => Caption,
    Term => Term, Insight => Insight, UploadRefusal => Upload,
    Receipt => Receipt, Obstacle => Obstacle, String => Verbatim, &str => Verbatim
);
