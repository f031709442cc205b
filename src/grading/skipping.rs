//! Runs one program on a problem's cases, and skips the secret cases that can no longer earn
//! anything. That happens in an all-or-nothing group, once one of its cases has failed.

use std::collections::HashMap;

use super::trial::{Pass, Trial, spec_for};
use super::{Case, Judged, Need, Scoring};
use crate::check::Finding;
use crate::model::{RunSpec, Verdict};

/// Returns one result for each of `cases`, in the same order.
pub(super) fn judge(
    trial: &mut Trial,
    base_spec: &RunSpec,
    cases: &[Case],
    scoring: &Scoring,
) -> Vec<Judged> {
    let positions: HashMap<_, _> = cases
        .iter()
        .enumerate()
        .map(|(at, case)| (&case.id, at))
        .collect();
    let mut all: Vec<Option<Judged>> = vec![None; cases.len()];
    for group in scoring.all_or_nothing() {
        // Asking for every run at once would waste those after a failure. Asking for one at a time
        // would have the student graded again after each. So a secret case is run only while fewer
        // runs are awaited than cases have passed, or none is awaited.
        let mut passed = 0;
        let mut awaited = 0;
        let mut failure: Option<Judged> = None;
        for at in group
            .into_iter()
            .filter_map(|case| positions.get(case).copied())
        {
            let case = &cases[at];
            let judged = match &failure {
                Some(failure) if failure.finding.verdict == Verdict::CompileError => {
                    failure.clone()
                }
                Some(_) if case.is_secret => {
                    trial.without_running(base_spec, case, Verdict::Skipped)
                }
                None if case.is_secret && awaited >= passed.max(1) => {
                    trial.without_running(base_spec, case, Verdict::Pending)
                }
                _ => trial.program(base_spec, case),
            };
            match judged.finding.verdict {
                Verdict::Pending => awaited += 1,
                verdict if verdict.is_failure() => {
                    _ = failure.get_or_insert_with(|| judged.clone())
                }
                _ => passed += 1,
            }
            all[at] = Some(judged);
        }
    }
    all.into_iter()
        .zip(cases)
        .map(|(judged, case)| judged.unwrap_or_else(|| trial.program(base_spec, case)))
        .collect()
}

impl Trial<'_, '_> {
    /// Gives the case `verdict` without running it. A stored run is still looked up, so that it is
    /// at hand if the case matters later, and so that `rejudge` finds it.
    fn without_running(&mut self, base_spec: &RunSpec, case: &Case, verdict: Verdict) -> Judged {
        self.inquiry.run(
            &spec_for(self.task, base_spec, case, &Pass::first(case)),
            Need::Recall,
        );
        Finding::bare(verdict).into()
    }
}
