//! Runs a problem's example programs, and names each that does not get what its folder says.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;

use crate::grading::examples::try_example;
use crate::judge::ToolRunner;
use crate::model::Verdict;
use crate::model::seconds;
use crate::problems::{Example, VettedCatalog, VettedProblem};
use crate::report::text::{Ink, Tone};
use crate::text::{count, list, visible};

/// With whether any is amiss. `lists_all` adds those that agree.
pub fn section(
    tool_runner: &mut ToolRunner,
    catalog: &VettedCatalog,
    folder: &VettedProblem,
    lists_all: bool,
    ink: Ink,
) -> Result<(String, bool)> {
    let (problem, mut installed) = (&folder.problem, HashMap::new());
    let (mut runnable, mut skipped) = (Vec::new(), Vec::new());
    for example @ Example { name, program, .. } in &folder.examples.all {
        if let Some((language, _)) =
            program.as_ref().filter(|(language, _)| !installed.contains_key(&language.name))
        {
            installed.insert(&language.name, tool_runner.is_installed(language)?);
        }
        match program.as_ref().filter(|(language, _)| installed[&language.name]) {
            Some(program) => runnable.push((example, program)),
            None => skipped.push(visible(name)),
        }
    }
    let outcomes = tool_runner.settle(&folder.id, &catalog.library, |known| {
        let (outcomes, needs): (Vec<_>, Vec<_>) = runnable
            .iter()
            .map(|(example, program)| try_example(problem, program, &example.expectations, known))
            .unzip();
        (outcomes, needs.concat())
    })?;

    let agreeing = outcomes.iter().filter(|outcome| outcome.surprise.is_none()).count();
    let (examples, cases) = (count(outcomes.len(), "example"), count(problem.cases.len(), "case"));
    let mut out = ink
        .paint(Tone::Strong, format!("{}: {agreeing} of {examples} as expected, on {cases}", folder.id))
        + "\n";
    let mut slowest = None;
    for ((example, _), outcome) in runnable.iter().zip(&outcomes) {
        let name = visible(&example.name);
        match &outcome.surprise {
            Some(surprise) => {
                _ = writeln!(out, "  {}  {name}: {}", ink.paint(Tone::Bad, "differs"), visible(surprise))
            }
            None if lists_all => _ = writeln!(out, "  {}  {name}", ink.paint(Tone::Good, "agrees ")),
            None => {}
        }
        if outcome.surprise.is_none()
            && outcome.judged.iter().all(|it| it.finding.verdict == Verdict::Accepted)
        {
            let times = outcome
                .judged
                .iter()
                .zip(&problem.cases)
                .filter_map(|(it, case)| Some((it.finding.usage?.cpu_ms, name.clone(), &case.id)));
            slowest = slowest.into_iter().chain(times).max();
        }
    }
    if !skipped.is_empty() {
        _ = writeln!(out, "  Not run, as their languages are not set up here: {}", list(skipped, 20));
    }
    if let Some(((cpu_ms, name, case), rules)) = slowest.zip(problem.task.program_rules()) {
        let origin = if folder.roles.timing.is_some() { ", worked out from the right examples" } else { "" };
        let [slowest, limit] = [cpu_ms, rules.limits.cpu_ms].map(seconds);
        _ = writeln!(
            out,
            "  The slowest right time is {slowest:.2} s ({name} on {case}). The limit is {limit} s{origin}."
        );
    }
    Ok((out, agreeing < outcomes.len()))
}
