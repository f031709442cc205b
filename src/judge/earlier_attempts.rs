//! Finds the earlier attempts that are worth more than the attempts that replaced them, so that a
//! student can be offered to hand them in again.

use std::collections::HashMap;

use anyhow::Result;

use super::Course;
use crate::intake::Enrolled;
use crate::model::{Points, Slot, Target, Verdict};
use crate::report::{AttemptView, Audience};

/// How many of the latest attempts in a slot are compared with the one that counts. The last right
/// attempt is compared too, however old it is.
const RIVALS: usize = 3;
/// The most slots of one problem in which a better attempt is looked for.
const MAX_SLOTS: usize = 10;

/// An attempt's points on time, and whether it is a right output. The second breaks a tie, because
/// one output earns nothing by itself in an all-or-nothing group.
type Worth = (Points, bool);

impl Course {
    /// Returns, for each slot, the best earlier attempt that is worth more than the one that counts.
    /// `attempts` are the student's attempts at one problem, oldest first.
    pub fn better_earlier_attempts<'a>(
        &self,
        enrolled: &Enrolled,
        attempts: &[&'a AttemptView],
    ) -> Result<Vec<&'a AttemptView>> {
        let mut earlier: HashMap<&Slot, Vec<&AttemptView>> = HashMap::new();
        let mut contests = Vec::new();
        for view in attempts {
            let in_slot = earlier.entry(&view.attempt.slot).or_default();
            if view.is_counted && !is_right(view) {
                contests.push((*view, rivals(in_slot)));
            }
            in_slot.push(view);
        }
        contests.retain(|(_, rivals)| !rivals.is_empty());
        let mut better = Vec::new();
        for (counted, rivals) in contests.into_iter().take(MAX_SLOTS) {
            let Some(mut most) = self.worth(enrolled, counted)? else {
                continue;
            };
            let mut best = None;
            for rival in rivals {
                if let Some(worth) = self.worth(enrolled, rival)?.filter(|worth| *worth > most) {
                    most = worth;
                    best = Some(rival);
                }
            }
            better.extend(best);
        }
        Ok(better)
    }

    /// Returns `None` if the attempt's worth is not known yet, or is not for the student to know.
    fn worth(&self, enrolled: &Enrolled, view: &AttemptView) -> Result<Option<Worth>> {
        let Ok(results) = self.results_of_attempt(enrolled, view, Audience::Student)? else {
            return Ok(None);
        };
        let verdicts = || results.cases.iter().map(|case| case.verdict);
        let is_known = !verdicts().any(|it| matches!(it, Verdict::Pending | Verdict::JudgeError));
        let is_right_output = view.attempt.slot.target != Target::Program
            && verdicts().all(|it| it == Verdict::Accepted);
        Ok(is_known.then_some((results.score.points, is_right_output)))
    }
}

fn is_right(view: &AttemptView) -> bool {
    view.attempt.verdict == Some(Verdict::Accepted)
}

/// Picks, newest first, the earlier attempts of a slot that may be worth more than a later one.
fn rivals<'a>(earlier: &[&'a AttemptView]) -> Vec<&'a AttemptView> {
    // A program that failed may still have passed some cases, but a wrong output earns nothing.
    let may_earn = |it: &&AttemptView| it.attempt.slot.target == Target::Program || is_right(it);
    let newest_first = || earlier.iter().rev().copied();
    let latest = newest_first().take(RIVALS).filter(may_earn);
    let older = newest_first().skip(RIVALS).find(|it| is_right(it));
    latest.chain(older).collect()
}
