//! The scores that may leave for another gradebook: those of the ledger, without the changes that
//! the teacher has yet to accept.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::scorekeeping::load_accounts;
use crate::grading::Score;
use crate::intake::Enrolled;
use crate::ledger::Account;
use crate::model::ProblemId;
use crate::store::Store;

/// One student's last reviewed score on one problem.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReviewedScore {
    pub score: Score,
    /// Whether the student or their team had handed anything in.
    pub has_work: bool,
    pub is_set_by_grant: bool,
    /// The student's own deadline.
    pub deadline: Option<Timestamp>,
    /// Whether the student's report shows a newer score, which needs review.
    pub is_under_review: bool,
    /// Whether a newer score is being held.
    pub has_held_change: bool,
    pub is_frozen: bool,
    /// Whether the score is still the first that the ledger recorded.
    pub is_first: bool,
    /// Whether some case ended in a fault of the judge, so that the score may be too low.
    pub has_judge_error: bool,
}

impl Course {
    /// False while a fault in the roster or in the sets leaves it unclear whose score is whose.
    pub fn can_send_scores(&self) -> bool {
        !self.enrolment.is_roster_unreadable && !self.catalog.sets.is_faulty
    }

    pub fn reviewed_scores(
        &self,
        enrolled: &Enrolled,
    ) -> Result<BTreeMap<ProblemId, ReviewedScore>> {
        let mut accounts = load_accounts(self, enrolled, Store::current_changes)?;
        if accounts
            .values()
            .any(|account| account.first_unreviewed().is_some())
        {
            accounts = load_accounts(self, enrolled, Store::all_changes)?;
        }
        let scores = accounts
            .into_iter()
            .filter_map(|(id, account)| Some((id, reviewed_score(&account)?)));
        Ok(scores.collect())
    }
}

fn reviewed_score(account: &Account) -> Option<ReviewedScore> {
    let change = account.last_reviewed()?;
    let basis = change.basis.as_ref()?;
    Some(ReviewedScore {
        score: change.after.score,
        has_work: basis.attempt_count > 0,
        is_set_by_grant: basis.is_set_by_grant,
        deadline: basis.placement.deadline,
        is_under_review: account.first_unreviewed().is_some(),
        has_held_change: account.held().is_some(),
        is_frozen: account.is_frozen,
        is_first: change.before.is_none(),
        has_judge_error: basis.has_judge_error && !basis.is_set_by_grant,
    })
}
