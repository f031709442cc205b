//! Keeps back a grade that would undo what the platform has, for a reason that the ledger does not
//! record.
//!
//! The ledger follows one student's points on one problem. A grade on the platform also depends on
//! which student an account stands for, on which problems a column has, and on what they are worth.
//! An edit to one of those can lower a grade without any change for the teacher to review.

use std::collections::BTreeMap;

use super::due::Due;
use crate::judge::ReviewedScore;
use crate::model::platform::{Grade, PastSends};
use crate::model::{Points, ProblemId};

type Scores = BTreeMap<ProblemId, ReviewedScore>;

/// Returns the reason to keep `due` back, or `None` if `due` may replace the platform's grade.
/// `counted` are the scores that `due` is made of, and `all` are all of the student's scores.
pub fn reason_to_keep_back(
    due: &Due,
    past: &PastSends,
    counted: &Scores,
    all: &Scores,
) -> Option<String> {
    let Grade::Score { points, worth } = past.taken?.grade else {
        return None;
    };
    let left_out = past
        .problems_in_set
        .iter()
        .filter(|id| !counted.contains_key(id));
    let mut left_out = left_out.filter_map(|id| Some((id, all.get(id)?)));
    if let Some((id, _)) =
        left_out.find(|(_, it)| it.is_frozen || it.score.points > Points::default())
    {
        return Some(format!(
            "{id} is no longer in the set, and still has a score"
        ));
    }
    if points == Points::default()
        || counted
            .values()
            .any(|it| it.is_set_by_grant && it.score.is_excused)
    {
        return None;
    }
    let is_for_nothing = due.grade == Grade::Blank || due.is_for_no_work;
    if is_for_nothing && counted.values().all(|it| it.is_first) {
        return Some("it would take away points that were sent earlier. No work is on record for the student now, so their id or the activity's problem may have changed".into());
    }
    let has_only_new_worth = matches!(due.grade, Grade::Score { points: now, worth: new } if now == points && new != worth);
    (has_only_new_worth && counted.values().all(|it| it.is_frozen))
        .then(|| "the problem is frozen, and its `points` have changed".into())
}
