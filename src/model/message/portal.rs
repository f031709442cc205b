//! The portal's replies to a student's uploads and requests.

use super::{FileWarning, Names, ZipFault, messages};
use crate::model::CaseId;

messages! {
    /// What became of some of the files of an upload.
    pub enum Receipt {
        Stored(files: Names) => "receipt-stored",
        Late(files: Names) => "receipt-late",
        OverLimit(files: Names) => "receipt-over-limit",
        /// The files are the same as the student's last attempts, so no new attempt was stored.
        Repeated(files: Names) => "receipt-repeated",
        LeftOut(files: Names) => "receipt-left-out",
    }

    /// Why an upload was refused. None of its files is then stored.
    pub enum UploadRefusal {
        NoFile => "upload-no-file",
        BadForm => "upload-bad-form",
        BadName { name: String } => "upload-bad-name",
        BadZip { name: String, fault: ZipFault } => "upload-bad-zip",
        /// The file would not be graded, for the reason given.
        Stray { name: String, why: Box<FileWarning> } => |locale| {
            let id = if name.is_empty() { "upload-nameless" } else { "upload-stray" };
            locale.say(id).with("name", name).with("why", &**why)
        },
        SameName { name: String } => "upload-same-name",
        SameCase { names: [String; 2], case: CaseId } => |locale| {
            locale.say("upload-same-case").with("first", &names[0]).with("second", &names[1]).with("case", case)
        },
        NotInProgram => "upload-not-in-program",
        FileTooLarge { name: String, bytes: u64, limit_mib: u64 } => |locale| {
            locale.say("upload-file-too-large").with("name", name).with("size", mebibytes(*bytes)).with("limit_mib", limit_mib)
        },
        /// `bytes` is the size that had been counted when the limit was passed.
        TooLarge { bytes: u64, limit_mib: u64 } => |locale| {
            locale.say("upload-too-large").with("size", mebibytes(*bytes)).with("limit_mib", limit_mib)
        },
        SourceTooLarge { limit_kib: u64 } => |locale| {
            locale.say("upload-source-too-large").with("limit", super::size_in_words(*limit_kib))
        },
        TooManyFiles { limit: usize } => "upload-too-many-files",
        HistoryFull => "upload-history-full",
        TooOften { per_minute: usize, wait_seconds: u64 } => "upload-too-often",
        TooSlow => "upload-too-slow",
        /// The problem or the student was changed between the start of the upload and its end.
        CourseChanged => "upload-course-changed",
        Unstored => "upload-unstored",
        /// A try found no spare time, or was abandoned.
        TryNotRun => "upload-try-not-run",
    }

    /// Why a click in Moodle or Canvas opened no student's page, and what to do about it.
    pub enum LaunchRefusal {
        /// The launch was old or had been used, so a new click will probably work.
        Stale => "launch-stale",
        /// The platform and `[lti]` do not agree, or the launch was forged.
        NotTrusted => "launch-not-trusted",
        OtherCourse { course: String, deployment: String } => "launch-other-course",
        NotOnRoster => "launch-not-on-roster",
        IdInUse => "launch-id-in-use",
        Dropped => "launch-dropped",
        NotAStudent => "launch-not-a-student",
        NotATeacher => "launch-not-a-teacher",
    }

    /// Why the portal shows no page.
    #[derive(Copy)]
    pub enum Obstacle {
        UnknownLink => "obstacle-unknown-link",
        NoSuchPage => "obstacle-no-such-page",
        TooManyAtOnce => "obstacle-too-many",
        Unavailable => "obstacle-unavailable",
    }
}

/// A size in MiB, rounded up so that a file just past a limit does not seem to be within it.
fn mebibytes(bytes: u64) -> String {
    format!(
        "{:.1}",
        (bytes as f64 / f64::from(1 << 20) * 10.0).ceil() / 10.0
    )
}
