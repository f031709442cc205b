//! Runs a problem's example programs, and finds those whose verdicts are not what their folders,
//! such as `accepted/`, say they should be.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use crate::grading::examples::{ExampleTrial, try_example};
use crate::judge::ToolRunner;
use crate::model::{CaseId, Verdict};
use crate::problems::{Library, VettedProblem};

pub struct ExampleAudit<'a> {
    pub results: Vec<ExampleResult<'a>>,
    /// The names of the examples whose languages are not set up on this machine.
    pub skipped: Vec<&'a str>,
    /// The slowest run among the examples that were expected to pass every case, and did.
    pub slowest_right_run: Option<TimedRun<'a>>,
}

pub struct ExampleResult<'a> {
    pub name: &'a str,
    /// How the example's results differ from what was expected, if they do.
    pub surprise: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct TimedRun<'a> {
    pub cpu_ms: u64,
    pub example: &'a str,
    pub case: &'a CaseId,
}

impl<'a> ExampleAudit<'a> {
    pub(super) fn of(
        vetted: &'a VettedProblem,
        library: &Arc<Library>,
        runner: &mut ToolRunner,
    ) -> Result<Option<Self>> {
        let problem = &vetted.problem;
        if vetted.examples.all.is_empty() || problem.cases.is_empty() {
            return Ok(None);
        }
        let mut is_installed = HashMap::new();
        for (language, _) in vetted
            .examples
            .all
            .iter()
            .filter_map(|example| example.program.as_ref())
        {
            if !is_installed.contains_key(&language.name) {
                is_installed.insert(&language.name, runner.is_installed(language)?);
            }
        }
        let mut runnable = Vec::new();
        let mut skipped = Vec::new();
        for example in &vetted.examples.all {
            match example
                .program
                .as_ref()
                .filter(|(language, _)| is_installed[&language.name])
            {
                Some(program) => runnable.push((example, program)),
                None => skipped.push(example.name.as_str()),
            }
        }
        let outcomes = runner.settle(&vetted.id, library, |known| {
            let (outcomes, needs): (Vec<_>, Vec<_>) = runnable
                .iter()
                .map(|(example, program)| {
                    try_example(problem, program, &example.expectations, known)
                })
                .unzip();
            (outcomes, needs.concat())
        })?;

        let mut results = Vec::new();
        let mut right_runs = Vec::new();
        for ((example, _), outcome) in runnable.into_iter().zip(outcomes) {
            if is_right_as_expected(&outcome) {
                right_runs.extend(outcome.judged.iter().zip(&problem.cases).filter_map(
                    |(judged, case)| {
                        Some(TimedRun {
                            cpu_ms: judged.finding.usage?.cpu_ms,
                            example: &example.name,
                            case: &case.id,
                        })
                    },
                ));
            }
            results.push(ExampleResult {
                name: &example.name,
                surprise: outcome.surprise,
            });
        }
        Ok(Some(Self {
            results,
            skipped,
            slowest_right_run: right_runs.into_iter().max(),
        }))
    }

    /// How many of the examples that were run got what was expected.
    pub fn agreeing(&self) -> usize {
        self.results
            .iter()
            .filter(|result| result.surprise.is_none())
            .count()
    }
}

fn is_right_as_expected(outcome: &ExampleTrial) -> bool {
    outcome.surprise.is_none()
        && outcome
            .judged
            .iter()
            .all(|case| case.finding.verdict == Verdict::Accepted)
}
