//! One program on all of a problem's cases, less the secret ones that can no longer earn anything.

use std::collections::HashMap;

use super::trial::{Pass, Trial, spec_for};
use super::{Case, Judged, Need, Scoring};
use crate::check::Finding;
use crate::model::{RunSpec, Verdict};

/// One for each of the cases.
pub(super) fn judge(
    trial: &mut Trial,
    usual: &RunSpec,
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
        // Asking for one run at a time would have the student graded again for each. So each case that is passed lets
        // one more be run ahead.
        let (mut passed, mut awaited, mut failure) = (0, 0, None::<Judged>);
        for at in group
            .into_iter()
            .filter_map(|case| positions.get(case).copied())
        {
            let case = &cases[at];
            let judged = match &failure {
                Some(failure) if failure.finding.verdict == Verdict::CompileError => {
                    failure.clone()
                }
                Some(_) if case.is_secret => trial.hold_back(usual, case, Verdict::Skipped),
                None if case.is_secret && awaited >= passed.max(1) => {
                    trial.hold_back(usual, case, Verdict::Pending)
                }
                _ => trial.program(usual, case),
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
        .map(|(judged, case)| judged.unwrap_or_else(|| trial.program(usual, case)))
        .collect()
}

impl Trial<'_, '_> {
    /// A record that there may be is only looked up, to be at hand when it matters and to be found by `rejudge`.
    fn hold_back(&mut self, usual: &RunSpec, case: &Case, verdict: Verdict) -> Judged {
        self.inquiry.run(
            &spec_for(self.task, usual, case, &Pass::first(case)),
            Need::Recall,
        );
        Finding::bare(verdict).into()
    }
}
