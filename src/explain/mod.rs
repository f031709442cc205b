//! Asks a failing program why: finds a small input that it fails, and says what further runs prove.
//!
//! It reads no file and no clock. Runs are asked of a [`Lab`], and the same records always lead to the same next run,
//! so a search that is cut off goes on where it was.

mod examiner;
mod observe;
mod sanitizer;
mod search;
mod text_shrink;

pub use examiner::{Budget, Examiner, Lab, Stop};

use crate::check::{Diagnosis, Findings, JudgedOutput, Suspect};
use crate::grading::{ExplainSpec, Problem, Roles};
use crate::model::message::Insight;
use examiner::Tried;
use search::Search;

/// For one program, the teacher's own programs' runs included.
const BUDGET: Budget = Budget {
    runs: 300,
    cpu_ms: 60_000,
};
/// Kept back from shrinking, for what is asked afterwards.
const RESERVE: Budget = Budget {
    runs: 50,
    cpu_ms: 20_000,
};
/// Fresh inputs that tell all of a puzzle's known mistakes apart.
const TELLING_INPUTS: u64 = 3;

/// An `Err` means that the lab gave up, and that the search is to be made again.
pub fn explain(
    problem: &Problem,
    roles: &Roles,
    spec: &ExplainSpec,
    lab: &mut dyn Lab,
) -> Result<Findings, Stop> {
    let mut search = Search::new(Examiner::new(problem, roles, lab, BUDGET), spec);
    let mut findings = Findings::default();
    let mut failure = None;
    if problem.explaining.finds_counterexamples && spec.has_wrong_answers_or_crashes() {
        until_spent(investigate(&mut search, &mut failure, &mut findings))?;
    }
    search.examiner.reserve = Budget::default();
    if let Some(found) = &failure {
        let mut is_steady = true;
        until_spent(search.is_steady(found, 2).map(|steady| is_steady = steady))?;
        if !is_steady {
            failure = None;
            findings.observations = vec![Insight::Unsteady.into()];
        }
    }
    until_spent(
        sanitizer::look(&mut search, failure.as_ref()).map(|hint| findings.hints.extend(hint)),
    )?;
    if let Some(found) = &failure {
        findings.counterexample = found.as_counterexample();
        // After a memory error, any pattern is an accident.
        if findings.hints.is_empty() {
            until_spent(observe::leak(&mut search, found).map(|hint| findings.hints.extend(hint)))?;
            until_spent(
                observe::place(&mut search, found).map(|seen| findings.observations.extend(seen)),
            )?;
        }
        until_spent(search.try_teachers_mistakes(found))?;
    }
    findings.ruled_out = search.ruled_out();
    let evidence: Vec<_> = search
        .telling
        .iter()
        .map(Tried::as_evidence)
        .collect::<Vec<JudgedOutput>>();
    let diagnosis = Diagnosis::of(
        &evidence,
        &Suspect::all(roles.solver, &[], &findings.ruled_out),
        false,
    );
    findings.diagnosis = if diagnosis.is_firm {
        diagnosis.hints
    } else {
        Vec::new()
    };
    Ok(findings)
}

/// `failure` is the smallest so far, whenever this ends.
fn investigate(
    search: &mut Search,
    failure: &mut Option<Tried>,
    findings: &mut Findings,
) -> Result<(), Stop> {
    search.examiner.reserve = RESERVE;
    let Some(first) = search.find_failure()? else {
        return Ok(());
    };
    *failure = Some(first.clone());
    if !search.is_steady(&first, 1)? {
        *failure = None;
        findings.observations.push(Insight::Unsteady.into());
        return Ok(());
    }
    search.try_telling_inputs(TELLING_INPUTS)?;
    while let Some(smaller) = search.shrink_once(failure.as_ref().unwrap_or(&first))? {
        *failure = Some(smaller);
    }
    Ok(())
}

/// Running out of budget only ends one step.
fn until_spent(step: Result<(), Stop>) -> Result<(), Stop> {
    step.or_else(|stop| {
        if matches!(stop, Stop::Spent) {
            Ok(())
        } else {
            Err(stop)
        }
    })
}
