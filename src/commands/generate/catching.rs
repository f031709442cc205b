//! Makes sure that new cases catch the mistakes that the teacher has named.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::NewInput;
use crate::check::Suspect;
use crate::explain::{Budget, CaseTester, Stop};
use crate::grading::{Case, Problem, WrongProgram};
use crate::judge::ToolRunner;
use crate::problems::{Library, VettedProblem};

const BUDGET: Budget = Budget {
    runs: 10_000,
    cpu_ms: 600_000,
};
/// How many series of fresh inputs are tried for one mistake. A series has about forty inputs, from
/// small to large.
const MAX_ROUNDS: u64 = 4;

/// Finds an input for each mistake that the problem's cases miss, and swaps it for the weakest of
/// `inputs`. If there are more such mistakes than inputs, `inputs` grows. Returns the codes of the
/// mistakes for which no input was found.
pub fn catch_mistakes(
    tool_runner: &mut ToolRunner,
    library: &Arc<Library>,
    folder: &VettedProblem,
    seed: u64,
    inputs: &mut Vec<NewInput>,
) -> Result<Vec<Arc<str>>> {
    let problem = Problem {
        task: folder.problem.task.for_programs(folder.roles.rules.clone()),
        ..folder.problem.clone()
    };
    let count = inputs.len();
    let mut catching: Vec<NewInput> = Vec::new();
    let mut uncaught = Vec::new();
    for mistake in &folder.roles.mistakes {
        let known = problem
            .mistakes
            .iter()
            .find(|known| known.code == mistake.code);
        let known = known.with_context(|| {
            format!(
                "{} cannot be run; `dropjudge grade` says why. No case was added",
                mistake.tool.name
            )
        })?;
        if problem
            .cases
            .iter()
            .any(|case| Suspect::Teachers(known).is_caught_by(&case.key))
        {
            continue;
        }
        let found = tool_runner.in_lab(library, |lab| {
            let mut tester = CaseTester::new(&problem, &folder.roles, lab, BUDGET);
            find_catching_input(&mut tester, mistake, seed, catching.iter().chain(&*inputs))
        })?;
        match found {
            Ok(Some(bytes)) if catching.iter().all(|other| other.bytes != bytes) => {
                inputs.retain(|other| other.bytes != bytes);
                catching.push(NewInput {
                    bytes,
                    purpose: format!("catches {}", mistake.code),
                });
            }
            Ok(Some(_)) => {}
            Ok(None) | Err(Stop::Spent) => uncaught.push(mistake.code.clone()),
            Err(stop) => return Err(stop.into()),
        }
    }
    // Make room for the catching inputs by dropping the weakest others. A built-in puzzle gives its
    // strongest inputs first, so its last inputs are dropped. A generator gives its smallest inputs
    // first, so its first inputs are dropped.
    let surplus = (inputs.len() + catching.len() - count).min(inputs.len());
    let dropped = if folder.roles.solver.is_some() {
        inputs.len() - surplus..inputs.len()
    } else {
        0..surplus
    };
    inputs.splice(dropped, catching);
    Ok(uncaught)
}

/// Looks for a valid input on which the mistake's program fails. The inputs in `at_hand` are tried
/// first, and then newly generated ones.
fn find_catching_input<'a>(
    tester: &mut CaseTester,
    mistake: &WrongProgram,
    seed: u64,
    at_hand: impl Iterator<Item = &'a NewInput>,
) -> Result<Option<Vec<u8>>, Stop> {
    let catches = |tester: &mut CaseTester, input: &[u8]| {
        let Some(case): Option<Case> = tester.case_for(input)? else {
            return Ok(false);
        };
        Ok::<_, Stop>(
            tester
                .try_on(&mistake.spec(), &case)?
                .verdict()
                .is_failure()
                && tester.is_valid(input)?,
        )
    };
    for input in at_hand {
        if catches(tester, &input.bytes)? {
            return Ok(Some(input.bytes.clone()));
        }
    }
    for round in 1..=MAX_ROUNDS {
        for position in 0.. {
            match tester.fresh_input(position, seed.wrapping_mul(MAX_ROUNDS).wrapping_add(round))? {
                Some(Some(input)) if catches(tester, &input)? => return Ok(Some(input.to_vec())),
                Some(_) => {}
                None => break,
            }
        }
    }
    Ok(None)
}
