//! The words that every layer shares.

mod digest;
mod ids;
mod measures;
mod notice;
mod verdict;

pub use digest::Digest;
pub use ids::{CaseId, FolderId, ProblemId, ShownPath, StudentId};
pub use measures::{RunLimits, Usage, time_from_ns, time_to_ns};
pub use notice::{Level, Notice};
pub use verdict::{Hint, Verdict};
