//! Decides how much a student whose program fails may be told.

use super::ProblemSource;
use crate::config::Feedback;
use crate::grading::{Explaining, Problem, Task, TeacherPrograms};
use crate::model::Digest;

/// Works out which explanations the problem allows. The search for a counterexample needs a way to
/// make new cases: either a built-in solver, or both a generator and a solution.
pub fn explaining(source: &ProblemSource, problem: &Problem) -> Explaining {
    let ProblemSource {
        settings, roles, ..
    } = source;
    let has_full_feedback = settings.feedback() == Feedback::Full;
    let can_make_cases =
        settings.solver.is_some() || roles.solution.is_some() && roles.generator.is_some();
    let finds_counterexamples = has_full_feedback
        && settings.counterexamples
        && can_make_cases
        && runs_all_cases_alike(problem, roles);

    let tools = (roles.solution.iter().chain(&roles.generator))
        .chain(roles.validators.iter().map(|validator| &validator.tool))
        .chain(roles.mistakes.iter().map(|mistake| &mistake.tool))
        .chain(problem.task.checker_program().map(|checker| &checker.tool));
    let tools: Vec<_> = tools.map(|tool| tool.program.digest).collect();
    let mistakes: Vec<_> = roles.mistakes.iter().map(|mistake| &mistake.code).collect();
    let cases: Vec<_> = problem
        .cases
        .iter()
        .map(|case| (case.key.digest, case.is_secret))
        .collect();
    Explaining {
        hints_at_secret_cases: has_full_feedback,
        finds_counterexamples,
        digest: Digest::of_value(&(finds_counterexamples, tools, mistakes, cases)),
    }
}

/// Whether the cases differ in nothing but their inputs and answers, and each takes one plain run.
/// Only then is it clear how to run and check a newly generated input.
fn runs_all_cases_alike(problem: &Problem, roles: &TeacherPrograms) -> bool {
    matches!(problem.task, Task::Programs(..))
        && problem
            .task
            .checker_program()
            .is_none_or(|checker| checker.passes == 1)
        && problem.cases.iter().all(|case| {
            case.setup.args.is_empty()
                && case.setup.files.is_empty()
                && case.setup.checker_args == roles.setup.checker_args
                && case.key.comparison.identity() == roles.comparison.identity()
        })
}
