//! Messages about the files in a student's folder.

use super::{Names, messages};
use crate::model::{CaseId, ProblemId, ShownPath};

messages! {
    /// Why a file in a student's folder is not graded as the student may expect.
    pub enum FileWarning {
        TooDeep => "file-too-deep",
        Unlistable { cause: String } => "file-unlistable",
        TooManyEntries { limit: usize } => "file-too-many-entries",
        LinkedFolder => "file-linked-folder",
        /// `flat` lists the names that also work without a folder, and may be empty.
        FitsSeveralCases { expected: Names, flat: Names } => |locale| {
            let id = if flat.shown.is_empty() { "file-fits-several" } else { "file-fits-several-or-flat" };
            locale.say(id).with("expected", expected).with("flat", flat)
        },
        BelongsAt { path: ShownPath } => "file-belongs-at",
        NoCasesYet { problem: ProblemId } => "file-no-cases-yet",
        FitsNoCase { problem: ProblemId, expected: Names } => "file-fits-no-case",
        NotSource { problem: ProblemId, endings: Names } => "file-not-source",
        StudentComesFirst { path: ShownPath } => "file-student-comes-first",
        MayBelongAt { path: ShownPath } => "file-may-belong-at",
        NoProblemsYet => "file-no-problems-yet",
        InNoProblem { home: ShownPath, name: String, problems: Names } => "file-in-no-problem",
        /// A newer file is graded instead. `case` is absent if the files are programs.
        Outranked { case: Option<CaseId>, winner: ShownPath } => |locale| match case {
            Some(case) => locale.say("file-not-the-latest").with("case", case).with("winner", winner),
            None => locale.say("file-not-in-program").with("winner", winner),
        },
        BadZip(fault: ZipFault) => "file-bad-zip",
        TooManySources { limit: usize } => "file-too-many-sources",
        HistoryFull => "file-history-full",
        StillOpen => "file-still-open",
        ReadFailed { cause: String } => "file-read-failed",
        Undelivered { cause: String } => "file-undelivered",
        MoreWarnings { count: usize } => "file-more-warnings",
    }

    /// Why a student's zip cannot be used.
    #[derive(Copy)]
    pub enum ZipFault {
        Damaged => "zip-damaged",
        Encrypted => "zip-encrypted",
        UnusualMethod => "zip-unusual-method",
        Link => "zip-link",
        TooLarge { limit_mib: u64 } => "zip-too-large",
        TooManyEntries { limit: usize } => "zip-too-many-entries",
        SourcesTooLarge { limit_mib: u64 } => "zip-sources-too-large",
        NoSources => "zip-no-sources",
    }
}
