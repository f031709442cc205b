//! Makes inputs by running the teacher's generator, which is given a seed and a size from 1 to 100.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::{NewInput, SeenInputs};
use crate::grading::{Need, Tool};
use crate::judge::ToolRunner;
use crate::model::{Digest, Ending, ProblemId, RunRecord, RunSpec};
use crate::problems::{Library, ToolRuns};
use crate::text;

const MAX_SIZE: usize = 100;
/// How many times the generator is asked for one input, if it keeps repeating inputs that the
/// problem has.
const MAX_ROUNDS: usize = 20;

pub struct Generator<'a, 'c> {
    pub runner: &'a mut ToolRunner<'c>,
    pub problem: &'a ProblemId,
    pub library: &'a Arc<Library>,
    pub tool: &'a Tool,
}

impl Generator<'_, '_> {
    /// Makes `count` new inputs, smallest first. Their sizes rise evenly to the largest.
    pub fn make_inputs(
        mut self,
        seed: u64,
        count: usize,
        mut seen: SeenInputs,
    ) -> Result<Vec<NewInput>> {
        let mut inputs = Vec::new();
        let mut sizes: Vec<_> = (0..count)
            .map(|at| {
                if count == 1 {
                    MAX_SIZE
                } else {
                    1 + at * (MAX_SIZE - 1) / (count - 1)
                }
            })
            .collect();
        for round in 0..MAX_ROUNDS {
            let specs: Vec<_> = (sizes.iter().enumerate())
                .map(|(at, size)| {
                    self.tool
                        .generating(Digest::of_value(&(seed, round, at)), *size as u8)
                })
                .collect();
            let mut next_sizes = Vec::new();
            for (input, size) in self.run_all(&specs)?.into_iter().zip(sizes) {
                if seen.add(&input.bytes) {
                    inputs.push((size, input));
                } else {
                    // A small size may allow only a few different inputs, so the next try is a
                    // little larger.
                    next_sizes.push((size + MAX_SIZE / MAX_ROUNDS).min(MAX_SIZE));
                }
            }
            if next_sizes.is_empty() {
                inputs.sort_by_key(|(size, _)| *size);
                return Ok(inputs.into_iter().map(|(_, input)| input).collect());
            }
            sizes = next_sizes;
        }
        bail!(
            "{} gave only {} of {count} new inputs, so none was added. Does it use its first argument as its seed?",
            self.tool.name,
            inputs.len()
        )
    }

    /// Runs the generator once for each spec. All of the runs are requested together, so that they
    /// run in parallel.
    fn run_all(&mut self, specs: &[RunSpec]) -> Result<Vec<NewInput>> {
        let records = self.runner.settle(self.problem, self.library, |known| {
            let records: Vec<_> = specs
                .iter()
                .map(|spec| known.runs.get(&spec.key()).cloned())
                .collect();
            let needs = (specs.iter().zip(&records))
                .filter(|(_, record)| record.as_ref().is_none_or(RunRecord::is_fault))
                .map(|(spec, _)| Need::Run(spec.clone()))
                .collect();
            (records, needs)
        })?;
        specs
            .iter()
            .zip(records)
            .map(|(spec, record)| self.printed_input(spec, record))
            .collect()
    }

    /// Returns the input that one run of the generator printed, or an error that says why there is
    /// none.
    fn printed_input(&mut self, spec: &RunSpec, record: Option<RunRecord>) -> Result<NewInput> {
        let tool = self.tool;
        let arguments = spec.args.join(" ");
        let bytes = match record.context("the generator was not run")? {
            RunRecord::Ran(run) if run.ending == Ending::Exited(0) => {
                self.runner.read(run.stdout)?
            }
            RunRecord::Ran(run) => bail!(
                "{}, given `{arguments}`. No case was added",
                tool.failure(&run)
            ),
            other => bail!(tool.why_not_run(&other)),
        };
        ensure!(
            !text::is_blank(&bytes),
            "{} printed nothing, given `{arguments}`. It must print one input",
            tool.name
        );
        Ok(NewInput {
            bytes,
            purpose: format!("{} {arguments}", tool.name),
        })
    }
}
