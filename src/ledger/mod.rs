//! The ledger: every change of a score, with its time and its causes.
//!
//! A score is always worked out from today's attempts, problems and roster. The ledger remembers what was published
//! before. An [`Account`] compares the two for one student on one problem, and decides whether the new score applies,
//! needs the teacher's review, or is held back. A [`Basis`] holds a digest of each input of the grader, and the causes of
//! a change are whichever digests differ.
//!
//! Nothing here reads a file or a clock. The judge supplies the facts, and the store keeps the [`Edit`]s.

mod account;
mod basis;
#[cfg(test)]
mod tests;

pub use account::{Absence, Account, Assessment, Edit};
pub use basis::{Basis, Placement};

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::grading::{GroupScore, Score};
use crate::model::Points;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ChangeId(pub i64);

impl ChangeId {
    /// Stands in until a change is stored, and sorts after every stored one.
    pub const UNSTORED: Self = Self(i64::MAX);
}

/// One change of one student's score on one problem.
#[derive(Clone, Debug)]
pub struct ScoreChange {
    pub id: ChangeId,
    /// `None` for a first score.
    pub before: Option<Points>,
    pub after: RecordedScore,
    pub at: Timestamp,
    pub causes: Causes,
    pub status: Status,
    /// Whether the deadline had passed, or the score had been exported, when it changed.
    pub was_settled: bool,
    /// What the score was last worked out from. `None` if that is not known.
    pub basis: Option<Basis>,
}

/// A score with enough of its detail to be shown when the problem cannot be graded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedScore {
    pub score: Score,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupScore>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has happened, and either needed no review or has had one.
    Applied,
    /// It has happened, and the teacher has yet to accept it.
    NeedsReview,
    /// It has not happened, and will not until the teacher accepts it.
    Held,
}

/// What differed since a score was last worked out. Scripts and the database see these names in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The student or their team handed something in, or its run finished.
    Attempt,
    /// The cases, the answers, the points, the limits or the teacher's programs changed, or the problem was removed.
    Problem,
    /// The deadline, the late rule, the limit on attempts, or a table for a student or a section changed.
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
