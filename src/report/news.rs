//! Finds which of a student's verdicts are new, for the daemon's console and the dashboard's feed.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{CaseView, ProblemView, StudentView};
use crate::grading::{SearchState, StudentRecord};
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
    /// The cases in which an attempt has just had its first verdict. The other cases were only
    /// graded again, for example because the teacher corrected an answer.
    first_judged: HashSet<CaseId>,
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
            (!cases.is_empty() || explained.is_some()).then(|| Self {
                explained,
                time: Timestamp::now(),
                student: now.student.id.clone(),
                problem: problem.id.clone(),
                cases,
                first_judged: record
                    .cases
                    .iter()
                    .filter(|case| case.is_first_verdict)
                    .map(|case| case.id.clone())
                    .collect(),
            })
        });
        news.collect()
    }

    /// Keeps only the verdicts on new attempts. Returns `None` if there are none.
    pub fn on_new_attempts(&self) -> Option<Self> {
        let cases: Vec<_> = self
            .cases
            .iter()
            .filter(|case| self.first_judged.contains(&case.id))
            .cloned()
            .collect();
        (!cases.is_empty()).then(|| Self {
            cases,
            explained: None,
            ..self.clone()
        })
    }
}

/// Whether the case's verdict, number of attempts or explanation differs from `earlier`. The case
/// is usually at the same index `at` there, which saves a search.
fn has_changed(case: &CaseView, at: usize, earlier: &ProblemView) -> bool {
    let is_it = |old: &&CaseView| old.id == case.id;
    let old = earlier
        .cases
        .get(at)
        .filter(is_it)
        .or_else(|| earlier.cases.iter().find(is_it));
    old.is_none_or(|old| {
        (old.verdict, old.tally.stored, old.revision)
            != (case.verdict, case.tally.stored, case.revision)
    })
}
