//! Explains why a program fails, by finding a small input that it gets wrong and then experimenting
//! on that input.
//!
//! `case_tester` makes new cases and runs programs on them. `search` uses it to find a failing input
//! and to shrink that input, with help from `text_shrink` if the input's format is unknown. Then
//! `sanitizer` looks for memory errors, and `observe` looks for patterns in the failure.
//!
//! This module reads no file and no clock, and asks a [`Lab`] for every run. The same records
//! always lead to the same next run, so an interrupted search can replay its stored runs and
//! continue from there.

mod case_tester;
mod observe;
mod sanitizer;
mod search;
mod text_shrink;

pub use case_tester::{Budget, CaseTester, Lab, Stop};

use crate::check::{Diagnosis, Findings, JudgedOutput, Suspect};
use crate::grading::{ExplainSpec, Problem, TeacherPrograms};
use crate::model::message::Insight;
use case_tester::TriedCase;
use search::Search;

/// The budget for explaining one program. Runs of the teacher's programs count towards it.
const BUDGET: Budget = Budget {
    runs: 300,
    cpu_ms: 60_000,
};
/// The part of the budget that finding and shrinking a failure must leave for the later steps.
const RESERVE: Budget = Budget {
    runs: 50,
    cpu_ms: 20_000,
};
/// How many inputs to generate for telling a puzzle's known mistakes apart.
const DISTINGUISHING_INPUTS: u64 = 3;

/// Searches for the cause of a program's failure. An `Err` means that the lab could not make a run,
/// and that the search has to be repeated. Using up the budget is not an error.
pub fn explain(
    problem: &Problem,
    roles: &TeacherPrograms,
    spec: &ExplainSpec,
    lab: &mut dyn Lab,
) -> Result<Findings, Stop> {
    let mut search = Search::new(CaseTester::new(problem, roles, lab, BUDGET), spec);
    let mut findings = Findings::default();
    let mut failure = None;
    if problem.explaining.finds_counterexamples && spec.has_wrong_answers_or_crashes() {
        ignore_spent_budget(find_and_shrink_failure(
            &mut search,
            &mut failure,
            &mut findings,
        ))?;
    }
    search.tester.reserve = Budget::default();
    if let Some(found) = &failure {
        let mut is_steady = true;
        ignore_spent_budget(search.is_steady(found, 2).map(|steady| is_steady = steady))?;
        if !is_steady {
            failure = None;
            findings.observations = vec![Insight::Unsteady.into()];
        }
    }
    ignore_spent_budget(
        sanitizer::find_memory_error(&mut search, failure.as_ref())
            .map(|hint| findings.hints.extend(hint)),
    )?;
    if let Some(found) = &failure {
        findings.counterexample = found.as_counterexample();
        // A memory error makes a program's behaviour arbitrary, so look for patterns only if the
        // sanitizer found nothing.
        if findings.hints.is_empty() {
            ignore_spent_budget(
                observe::state_not_reset(&mut search, found)
                    .map(|hint| findings.hints.extend(hint)),
            )?;
            ignore_spent_budget(
                observe::position_dependence(&mut search, found)
                    .map(|seen| findings.observations.extend(seen)),
            )?;
        }
        ignore_spent_budget(search.try_teachers_mistakes(found))?;
    }
    findings.ruled_out = search.ruled_out();
    let evidence: Vec<_> = search
        .distinguishing
        .iter()
        .map(TriedCase::as_evidence)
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

/// Finds an input that the program fails, and shrinks it. `failure` always holds the smallest
/// failing case so far, so the progress is kept if the budget runs out.
fn find_and_shrink_failure(
    search: &mut Search,
    failure: &mut Option<TriedCase>,
    findings: &mut Findings,
) -> Result<(), Stop> {
    search.tester.reserve = RESERVE;
    let Some(first) = search.find_failure()? else {
        return Ok(());
    };
    *failure = Some(first.clone());
    if !search.is_steady(&first, 1)? {
        *failure = None;
        findings.observations.push(Insight::Unsteady.into());
        return Ok(());
    }
    search.try_distinguishing_inputs(DISTINGUISHING_INPUTS)?;
    while let Some(smaller) = search.shrink_once(failure.as_ref().unwrap_or(&first))? {
        *failure = Some(smaller);
    }
    Ok(())
}

/// Treats a used-up budget as the normal end of a step, so that the search goes on to the next
/// step.
fn ignore_spent_budget(step: Result<(), Stop>) -> Result<(), Stop> {
    step.or_else(|stop| {
        if matches!(stop, Stop::Spent) {
            Ok(())
        } else {
            Err(stop)
        }
    })
}
