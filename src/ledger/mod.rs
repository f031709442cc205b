//! The ledger: every change of a score, with its time and its causes.
//!
//! A score is always worked out afresh from the current attempts, problems and roster. The ledger
//! remembers what was published before. An [`Account`] compares the two for one student on one
//! problem, and decides whether the new score applies, needs the teacher's review, or is held back.
//! A [`Basis`] holds a digest of each input of the grader, and the causes of a change are the
//! inputs whose digests differ.
//!
//! A score is *settled* once its deadline has passed or it has been exported. A change to a settled
//! score needs review, unless only attempts or grants caused it. A change is *held* if the problem
//! is frozen, or if the student changed team or section after the deadline.
//!
//! Nothing here reads a file or a clock. The judge supplies the facts, and the store writes the
//! [`Edit`]s.

mod account;
mod basis;
#[cfg(test)]
mod tests;

pub use account::{Absence, Account, Assessment, Edit};
pub use basis::{Basis, Placement, SlipBasis};

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::grading::{GroupScore, Score};
use crate::model::Points;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChangeId(pub i64);

impl ChangeId {
    /// The id of a change that has not been stored yet. It sorts after every stored id.
    pub const UNSTORED: Self = Self(i64::MAX);
}

/// One change of one student's score on one problem.
#[derive(Clone, Debug)]
pub struct ScoreChange {
    pub id: ChangeId,
    /// The points before the change, or `None` for a first score.
    pub before: Option<Points>,
    pub after: RecordedScore,
    pub at: Timestamp,
    pub causes: Causes,
    pub status: Status,
    /// Whether the deadline had passed, or the score had been exported, at the time of the change.
    pub was_settled: bool,
    /// The inputs that the score was last worked out from. `None` if they are not known, as for a
    /// score that an upgrade took from a report.
    pub basis: Option<Basis>,
}

/// A score, with enough detail for a report to show it even when the problem cannot be graded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedScore {
    pub score: Score,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
}

/// Whether a change has taken effect, and whether the teacher still has to look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The change has taken effect, and either needed no review or has been reviewed.
    Applied,
    /// The change has taken effect, but the teacher has yet to accept it.
    NeedsReview,
    /// The change has not taken effect, and will not until the teacher accepts it.
    Held,
}

/// A reason why a score changed. The database and the JSON for scripts use these names in lower
/// case, so they must not be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The student or their team handed something in, or the run of an attempt finished.
    Attempt,
    /// The cases, the answers, the points, the limits or the teacher's programs changed, or the
    /// problem was removed.
    Problem,
    /// The deadline, the late rule, the limit on attempts, or a table for a student or a section
    /// changed.
    Terms,
    /// The student's section, team or aliases changed.
    Roster,
    /// A grant was made or revoked.
    Grant,
    /// Programs were run again, or a language's settings or dropjudge itself changed.
    Judge,
}

pub type Causes = BTreeSet<Cause>;

/// How many changes are waiting for the teacher.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unreviewed {
    /// Changes that have taken effect and need review.
    pub applied: usize,
    pub held: usize,
}

impl RecordedScore {
    pub fn points(&self) -> Points {
        self.score.points
    }
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Attempt => "attempt",
            Self::Problem => "problem",
            Self::Terms => "terms",
            Self::Roster => "roster",
            Self::Grant => "grant",
            Self::Judge => "judge",
        }
    }
}
