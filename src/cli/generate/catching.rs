//! Makes sure that new cases catch the mistakes that the teacher has named.

use anyhow::{Context, Result};

use super::output;
use crate::check::Suspect;
use crate::explain::{Budget, Examiner, Stop};
use crate::grading::{Case, Problem, WrongProgram};
use crate::judge::ToolRunner;
use crate::problems::{VettedCatalog, VettedProblem};

const BUDGET: Budget = Budget { runs: 10_000, cpu_ms: 600_000 };
/// Each is some forty inputs, from small to large.
const MAX_ROUNDS: u64 = 4;

/// An input, and a word on what it is for.
pub type Made = (Vec<u8>, String);

/// Swaps some of `inputs` for ones that catch what no case would, or adds to them if there are too few.
pub fn catch_mistakes(
    tool_runner: &mut ToolRunner,
    catalog: &VettedCatalog,
    folder: &VettedProblem,
    seed: u64,
    inputs: &mut Vec<Made>,
) -> Result<()> {
    let problem = Problem {
        task: folder.problem.task.for_programs(folder.roles.rules.clone()),
        ..folder.problem.clone()
    };
    let (mut catching, count) = (Vec::new(), inputs.len());
    for mistake in &folder.roles.mistakes {
        let known = problem.mistakes.iter().find(|known| known.code == mistake.code);
        let known = known.with_context(|| {
            format!("{} cannot be run; `dropjudge grade` says why. No case was added", mistake.tool.name)
        })?;
        if problem.cases.iter().any(|case| Suspect::Teachers(known).is_caught_by(&case.key)) {
            continue;
        }
        let found = tool_runner.in_lab(&catalog.library, |lab| {
            find(
                &mut Examiner::new(&problem, &folder.roles, lab, BUDGET),
                mistake,
                seed,
                catching.iter().chain(&*inputs),
            )
        })?;
        match found {
            Ok(Some(input)) if catching.iter().all(|(other, _)| *other != input) => {
                inputs.retain(|(other, _)| *other != input);
                catching.push((input, format!("catches {}", mistake.code)));
            }
            Ok(Some(_)) => {}
            Ok(None) | Err(Stop::Spent) => {
                output::warn(&format!("no input was found that catches {}; write one by hand", mistake.code))
            }
            Err(stop) => return Err(stop.into()),
        }
    }
    // A puzzle's inputs come strongest first, and a generator's smallest first.
    let surplus = (inputs.len() + catching.len() - count).min(inputs.len());
    let dropped =
        if folder.roles.solver.is_some() { inputs.len() - surplus..inputs.len() } else { 0..surplus };
    inputs.splice(dropped, catching);
    Ok(())
}

fn find<'a>(
    examiner: &mut Examiner,
    mistake: &WrongProgram,
    seed: u64,
    at_hand: impl Iterator<Item = &'a Made>,
) -> Result<Option<Vec<u8>>, Stop> {
    let catches = |examiner: &mut Examiner, input: &[u8]| {
        let Some(case): Option<Case> = examiner.case_for(input)? else { return Ok(false) };
        Ok::<_, Stop>(
            examiner.try_on(&mistake.spec(), &case)?.verdict().is_failure() && examiner.is_valid(input)?,
        )
    };
    for (input, _) in at_hand {
        if catches(examiner, input)? {
            return Ok(Some(input.clone()));
        }
    }
    for round in 1..=MAX_ROUNDS {
        for position in 0.. {
            match examiner.fresh_input(position, seed.wrapping_mul(MAX_ROUNDS).wrapping_add(round))? {
                Some(Some(input)) if catches(examiner, &input)? => return Ok(Some(input.to_vec())),
                Some(_) => {}
                None => break,
            }
        }
    }
    Ok(None)
}
