//! Judges the program of a try, to which no deadline, limit on attempts or score applies.

use super::facts::Inquiry;
use super::{Case, CaseRecord, Facts, Judged, Need, Problem, ProblemRecord, Tally, Terms, judging};
use crate::model::{Attempt, Verdict};

/// Returns the program's result on each of `cases`. `attempt` is never stored.
pub fn judge(
    problem: &Problem,
    cases: &[Case],
    attempt: &Attempt,
    known: &Facts,
) -> (Vec<Judged>, Vec<Need>) {
    let mut inquiry = Inquiry::new(known);
    let judged = judging::judge_attempt(problem, cases, attempt, Need::Run, &mut inquiry);
    (judged, inquiry.needs)
}

/// Makes a record of these results. Its score counts the right cases, and gives no points.
pub fn record(problem: &Problem, cases: &[Case], judged: Vec<Judged>) -> ProblemRecord {
    let mut record = ProblemRecord::blank(problem, &Terms::default());
    for (case, judged) in cases.iter().zip(judged) {
        record.score.total += 1;
        record.score.passed += usize::from(judged.finding.verdict == Verdict::Accepted);
        record.cases.push(CaseRecord {
            id: case.id.clone(),
            key: case.key.clone(),
            is_secret: case.is_secret,
            is_scored: true,
            is_new: false,
            is_first_verdict: false,
            tally: Tally::default(),
            judged,
        });
    }
    record
}
