//! Finds which of a student's verdicts are new, for the daemon's console and the dashboard's feed.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{CaseView, ProblemView, StudentView};
use crate::grading::{PassedOver, SearchState, Standing, StudentRecord};
use crate::model::{CaseId, ProblemId, StudentId, Verdict};

/// New verdicts for one student on one problem.
#[derive(Clone, Debug)]
pub struct News {
    pub time: Timestamp,
    pub student: StudentId,
    pub problem: ProblemId,
    pub cases: Vec<CaseView>,
    /// The problem's results, if the search for why the program fails has just ended.
    pub explained: Option<Box<ProblemView>>,
    /// The cases that have a new attempt. The other cases were only graded again, for example
    /// because the teacher corrected an answer.
    with_new_attempt: HashSet<CaseId>,
}

impl News {
    /// Returns what has changed from `before` to `now`, which must be a view of `record`. Without
    /// an earlier view, only the cases whose last attempt has just arrived are new. A problem is
    /// left out while any of its cases is pending, so a program's verdicts are reported together.
    pub fn between(
        before: Option<&StudentView>,
        now: &StudentView,
        record: &StudentRecord,
    ) -> Vec<Self> {
        let finished = now
            .problems
            .iter()
            .zip(&record.problems)
            .filter(|(problem, _)| !problem.is_pending());
        let news = finished.filter_map(|(problem, record)| {
            let earlier =
                before.map(|before| before.problems.iter().find(|it| it.id == problem.id));
            let was_pending = earlier.flatten().is_some_and(ProblemView::is_pending);
            let is_new = |at: usize, case: &CaseView| match earlier {
                None => record.cases[at].is_new,
                Some(earlier) => {
                    earlier.is_none_or(|earlier| was_pending || has_changed(case, at, earlier))
                }
            };
            let cases = problem
                .cases
                .iter()
                .enumerate()
                .filter(|(at, case)| case.verdict != Verdict::Missing && is_new(*at, case));
            let cases: Vec<_> = cases.map(|(_, case)| case.clone()).collect();
            let was_searching = earlier
                .flatten()
                .is_some_and(|earlier| matches!(earlier.search, SearchState::Pending));
            let explained = (was_searching && problem.search.findings().is_some())
                .then(|| Box::new(problem.clone()));
            let with_new_attempt = record.cases.iter().enumerate().filter(|(at, case)| {
                let has_arrived = || match earlier.flatten() {
                    Some(earlier) => same_case(&case.id, *at, earlier)
                        .is_some_and(|old| old.tally.stored < case.tally.stored),
                    None => case.is_new,
                };
                // An attempt that will never be judged is news as soon as it arrives.
                let stays_unjudged = case
                    .tally
                    .passed_over
                    .is_some_and(|it| it.verdict.is_none());
                case.is_first_verdict || stays_unjudged && has_arrived()
            });
            (!cases.is_empty() || explained.is_some()).then(|| Self {
                explained,
                time: Timestamp::now(),
                student: now.student.id.clone(),
                problem: problem.id.clone(),
                cases,
                with_new_attempt: with_new_attempt.map(|(_, case)| case.id.clone()).collect(),
            })
        });
        news.collect()
    }

    /// Keeps only the verdicts on new attempts. Returns `None` if there are none.
    pub fn on_new_attempts(&self) -> Option<Self> {
        let cases: Vec<_> = self
            .cases
            .iter()
            .filter(|case| self.with_new_attempt.contains(&case.id))
            .cloned()
            .collect();
        (!cases.is_empty()).then(|| Self {
            cases,
            explained: None,
            ..self.clone()
        })
    }

    /// Returns the new attempt at `case`, if an earlier attempt counts instead of it.
    pub fn passed_over(&self, case: &CaseView) -> Option<PassedOver> {
        let is_new = self.with_new_attempt.contains(&case.id);
        case.tally.passed_over.filter(|_| is_new)
    }

    /// Returns the verdict to announce for `case`. That is the new attempt's own verdict, even if
    /// an earlier attempt counts. `None` if the new attempt is not judged.
    pub fn verdict(&self, case: &CaseView) -> Option<Verdict> {
        self.passed_over(case)
            .map_or(Some(case.verdict), |it| it.verdict)
    }

    /// Says so if the new attempt at `case` is late, or does not count.
    pub fn caveat(&self, case: &CaseView) -> Option<&'static str> {
        match self.passed_over(case).map(|it| it.standing) {
            Some(Standing::Late) => Some("late, does not count"),
            Some(Standing::OverLimit) => Some("over the limit"),
            Some(Standing::OnTime) => Some("an earlier attempt counts"),
            None => case.tally.is_late().then_some("late"),
        }
    }
}

/// Whether the case's verdicts, number of attempts or explanation differ from `earlier`.
fn has_changed(case: &CaseView, at: usize, earlier: &ProblemView) -> bool {
    let state = |it: &CaseView| {
        let passed_over = it.tally.passed_over.map(|newest| newest.verdict);
        (it.verdict, passed_over, it.tally.stored, it.revision)
    };
    same_case(&case.id, at, earlier).is_none_or(|old| state(old) != state(case))
}

/// Finds a case in an earlier view. It is usually at the same index `at`, which saves a search.
fn same_case<'a>(id: &CaseId, at: usize, earlier: &'a ProblemView) -> Option<&'a CaseView> {
    let is_it = |old: &&CaseView| old.id == *id;
    let in_place = earlier.cases.get(at).filter(is_it);
    in_place.or_else(|| earlier.cases.iter().find(is_it))
}
