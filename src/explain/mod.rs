//! Explains why a program fails, by finding a small input that it gets wrong and then experimenting
//! on that input.
//!
//! `case_tester` makes new cases and runs programs on them. `search` uses it to find a failing input
//! and to shrink that input, with help from `text_shrink` if the input's format is unknown. Then
//! `sanitizer` looks for memory errors, and `observe` looks for patterns in the failure.
//! `tried_case` holds the result of one run, and turns it into a counterexample.
//!
//! This module reads no file and no clock, and asks a [`Lab`] for every run. The same records
//! always lead to the same next run, so an interrupted search can replay its stored runs and
//! continue from there.

mod case_tester;
mod observe;
mod sanitizer;
mod search;
mod text_shrink;
mod tried_case;

pub use case_tester::{Budget, CaseTester, Lab, Stop};

use crate::check::{Diagnosis, Findings, JudgedOutput, Suspect};
use crate::grading::{ExplainSpec, Problem, TeacherPrograms};
use crate::model::message::Insight;
use crate::model::{Hint, Verdict};
use search::{Search, Target};
use tried_case::{Outcome, TriedCase};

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
        unless_spent(find_and_shrink_failure(
            &mut search,
            &mut failure,
            &mut findings,
        ))?;
    }
    search.tester.reserve = Budget::default();
    if let Some(found) = &failure
        && unless_spent(search.is_steady(found, 2))? == Some(false)
    {
        failure = None;
        findings.observations = vec![Insight::Unsteady.into()];
    }

    let mut memory_error = None;
    if let Some(found) = &failure {
        let run = sanitizer::find_memory_error(&mut search, &found.case, found.verdict());
        memory_error = unless_spent(run)?.flatten();
    }
    // A memory error makes a program's behaviour arbitrary, so look for patterns only in a failure
    // that has none.
    let may_have_pattern = memory_error.is_none();
    if memory_error.is_none() {
        let runs = sanitizer::find_memory_error_on_failed_cases(&mut search);
        memory_error = unless_spent(runs)?.flatten();
    }
    let mut left_over_state = None;
    if let Some(found) = failure.as_ref().filter(|_| may_have_pattern) {
        left_over_state = unless_spent(observe::state_not_reset(&mut search, found))?.flatten();
        let place = unless_spent(observe::position_dependence(&mut search, found))?;
        findings.observations.extend(place.flatten());
    }

    let has_crashed = failure
        .as_ref()
        .is_some_and(|it| it.outcome() == Outcome::Crashed);
    if failure.is_some() {
        unless_spent(search.replace_unanswered_inputs(DISTINGUISHING_INPUTS as usize))?;
    }
    if has_crashed
        && left_over_state.is_none()
        && let Some((wrong, hint)) = unless_spent(find_state_behind_crash(&mut search))?.flatten()
    {
        failure = Some(wrong);
        left_over_state = Some(hint);
        // The observations were about the crash, whose input is no longer shown.
        findings.observations.clear();
    }

    let extra_text = observe::extra_text(&search);
    if let Some(found) = &failure {
        findings.counterexample = found.as_counterexample(extra_text.is_some());
        unless_spent(search.try_teachers_mistakes(found))?;
    }
    findings.hints = [memory_error, left_over_state, extra_text]
        .into_iter()
        .flatten()
        .collect();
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
    let mut target = Target::WrongOrCrashed;
    let mut first = unless_spent(search.find_failure(target))?.flatten();
    if first.is_none() && search.may_extra_text_be_the_bug() {
        target = Target::Rejected;
        first = search.find_failure(target)?;
    }
    let Some(first) = first else {
        return Ok(());
    };
    *failure = Some(first.clone());
    if !search.is_steady(&first, 1)? {
        *failure = None;
        findings.observations.push(Insight::Unsteady.into());
        return Ok(());
    }
    search.try_distinguishing_inputs(DISTINGUISHING_INPUTS)?;
    while let Some(smaller) = search.shrink_once(failure.as_ref().unwrap_or(&first), target)? {
        *failure = Some(smaller);
    }
    Ok(())
}

/// Checks whether a program that crashes also has a second bug: state that is left over from one
/// item of a puzzle's input to the next. Returns a small case that shows it, with the hint.
fn find_state_behind_crash(search: &mut Search) -> Result<Option<(TriedCase, Hint)>, Stop> {
    let failures = &search.spec.failures;
    let is_also_wrong = failures
        .iter()
        .any(|(_, verdict)| *verdict == Verdict::WrongAnswer);
    if !is_also_wrong || search.tester.roles.solver.is_none() {
        return Ok(None);
    }
    let Some(mut wrong) = search.find_failure(Target::Wrong)? else {
        return Ok(None);
    };
    while let Some(smaller) = search.shrink_once(&wrong, Target::Wrong)? {
        wrong = smaller;
    }
    let Some(hint) = observe::state_not_reset(search, &wrong)? else {
        return Ok(None);
    };
    let is_sound = search.is_steady(&wrong, 2)?
        && sanitizer::find_memory_error(search, &wrong.case, wrong.verdict())?.is_none();
    Ok(is_sound.then_some((wrong, hint)))
}

/// Returns a step's result, or `None` if the budget ran out. That is a normal end for a step, and
/// the search goes on to the next one.
fn unless_spent<T>(step: Result<T, Stop>) -> Result<Option<T>, Stop> {
    match step {
        Err(Stop::Spent) => Ok(None),
        step => step.map(Some),
    }
}
