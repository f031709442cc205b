//! Keeps the class in step with a course on Moodle or Canvas. `lti` supplies the messages and the
//! requests, and this module decides what they mean for students and their grades.
//!
//! `invitations` guards the tool's registration, and `admission` decides whose page a launch opens.
//! `lists` reads the platform's members and columns.
//!
//! Scores leave through an [`Outbox`] in the database, which has one entry for each student and
//! column. `student_scores` and `due` work out from the ledger what each entry should hold, `guard`
//! keeps back a doubtful grade, `filling` stores the result, `delivery` sends it, and `outages`
//! pauses sending. Filling compares the ledger with the outbox, and does not depend on events. So
//! after a kill, the next filling finds the same differences again. The daemon repeats these steps
//! on a thread of its own, and `sync` does them all once.

mod admission;
mod delivery;
mod due;
mod filling;
mod guard;
pub mod invitations;
mod lists;
mod outages;
mod outbox;
mod student_scores;
mod sync;

pub use admission::{Admission, admit, unlink};
pub use lists::read_lists;
pub use outbox::Outbox;
pub use sync::{Overwrite, SyncReport, sync};

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

/// The time of the next try after `failures` failures in a row. The pause starts at `first`, and
/// doubles up to `longest`.
pub fn after_pause(failures: u32, first: SignedDuration, longest: SignedDuration) -> Timestamp {
    let doublings = failures.saturating_sub(1).min(20);
    Timestamp::now() + (first * (1 << doublings)).min(longest)
}

/// How long it is until `time`, or zero if `time` has passed.
pub fn time_until(time: Timestamp) -> Duration {
    Duration::try_from(time.duration_since(Timestamp::now())).unwrap_or_default()
}
