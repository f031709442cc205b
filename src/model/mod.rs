//! The plain data types that every layer shares.
//!
//! `ids` names students, problems and cases, and `digest` names a file by its content. `attempt` is
//! what a student hands in. `run` describes a program's run and its result, with the help of
//! `language` and `measures`. `verdict`, `points` and `hint` are what grading concludes. Whatever a
//! person is told is a [`Message`], and a [`Notice`] ties a message to a file.

mod attempt;
mod digest;
mod grant;
mod handout;
mod hint;
mod ids;
mod language;
mod measures;
pub mod message;
mod notice;
mod period;
pub(crate) mod platform;
mod points;
mod run;
mod secret;
mod staff;
mod student;
mod traces;
mod verdict;

pub use attempt::{
    Arrival, Attempt, AttemptId, Clock, Content, Origin, Refusal, RevisionId, Slot, Target,
};
pub use digest::{Blob, Digest};
pub use grant::{Effects, Grant, GrantId, Revocation, Scope};
pub use handout::{Handout, HandoutFile, Statement};
pub use hint::Hint;
pub use ids::{
    CaseId, FolderId, ProblemId, SetId, ShownPath, StudentId, TeamId, UserId, WarningId,
};
pub use language::Language;
pub use measures::{
    Ending, Moment, RunLimits, Usage, local_time, seconds, time_from_ns, time_to_ns,
};
pub use message::{Message, Trouble};
pub use notice::{Level, Notice};
pub use period::Period;
pub use points::Points;
pub use run::{
    CRASH_STATUS, Confinement, CrashSite, FEEDBACK_FOLDER, FeedbackFile, Input, MAX_BUILD_MIB,
    NEXT_PASS, NamedFile, OnException, Program, Purpose, Run, RunRecord, RunSpec,
    SUBMISSION_FOLDER, SourceLine, Sources,
};
pub use secret::Secret;
pub use staff::Assistant;
pub use student::Student;
pub use traces::{Answer, Print, Traces};
pub use verdict::Verdict;
