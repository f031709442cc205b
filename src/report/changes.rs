//! Changes of scores from the ledger, as the teacher sees them.

use jiff::Timestamp;

use crate::ledger::{Causes, ChangeId, ScoreChange, Status, Unreviewed};
use crate::model::{Points, ProblemId, StudentId};
use crate::text::count;

/// One change of a score. The student and the problem have their current names, even if they were
/// renamed after the change.
pub struct ChangeView {
    pub id: ChangeId,
    pub student: StudentId,
    pub problem: ProblemId,
    /// `None` for a first score.
    pub before: Option<Points>,
    pub after: Points,
    pub at: Timestamp,
    pub causes: Causes,
    pub status: Status,
}

impl ChangeView {
    pub fn of(student: StudentId, problem: ProblemId, change: ScoreChange) -> Self {
        let ScoreChange {
            id,
            before,
            after,
            at,
            causes,
            status,
            ..
        } = change;
        Self {
            id,
            student,
            problem,
            before,
            after: after.points(),
            at,
            causes,
            status,
        }
    }
}

/// Returns the single warning that the teacher gets while any change is waiting for review.
pub fn review_warning(unreviewed: Unreviewed) -> Option<String> {
    let changes = |number| count(number, "change");
    let is = |number| if number == 1 { "is" } else { "are" };
    let waiting = match unreviewed {
        Unreviewed {
            applied: 0,
            held: 0,
        } => return None,
        Unreviewed { applied: 0, held } => {
            format!("{} of a score {} held", changes(held), is(held))
        }
        Unreviewed { applied, held: 0 } => {
            format!(
                "{} of a settled score {} waiting",
                changes(applied),
                is(applied)
            )
        }
        Unreviewed { applied, held } => {
            format!(
                "{} of a score, {held} of them held, are waiting",
                changes(applied + held)
            )
        }
    };
    Some(format!(
        "{waiting} for your review; see `dropjudge changes`"
    ))
}
