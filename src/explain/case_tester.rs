//! Makes new cases, which no folder holds, and tries programs on them within a budget of runs. The
//! inputs and answers come from a built-in puzzle, or else from the teacher's generator and
//! solution.

use std::sync::Arc;

use super::tried_case::TriedCase;
use crate::check::diff::Diff;
use crate::check::{AnswerKey, Solved};
use crate::grading::{
    self, Case, CompareSpec, ExplainSpec, FactSource, Facts, Problem, TeacherPrograms, Tool,
};
use crate::model::{Blob, CaseId, Digest, Ending, Input, Program, Purpose, RunRecord, RunSpec};
use crate::text;

/// The limit on a generated input or answer. A larger one would be too long to explain anything.
const MAX_FRESH_BYTES: u64 = 64 << 10;
/// A program may print twice as much as the answer, plus this many bytes of debugging lines.
const SPARE_OUTPUT_BYTES: u64 = 8 << 20;
const MAX_PROBE_CPU_MS: u64 = 10_000;
const FRESH_SEED: u64 = 0x5EA2_C4ED_1941_B066;
/// The sizes to ask the generator for, in order. Most are small, because a small failing input
/// explains the most.
const GENERATOR_SIZES: [u8; 40] = [
    1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 6, 7, 8, 10, 10, 12, 15,
    20, 25, 30, 40, 50, 60, 80, 100, 100, 100,
];

/// Runs programs for an [`CaseTester`], and remembers the runs so that none is made twice.
pub trait Lab {
    /// Returns the record of a run, which is never a fault. `given` holds the bytes of files that
    /// the spec may name and that are stored nowhere, such as a new input.
    fn run(&mut self, spec: &RunSpec, given: &[Arc<[u8]>]) -> Result<RunRecord, Stop>;

    /// Returns what a program printed in one of this lab's runs.
    fn read(&mut self, output: Blob) -> Result<Arc<[u8]>, Stop>;
}

/// Why a search cannot make its next run.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// The budget is used up, or the program has exceeded its limits too often.
    #[error("the limit on runs was reached")]
    Spent,
    #[error("it is no longer wanted")]
    Unwanted,
    #[error("{0}")]
    Fault(String),
}

/// How many runs, and how much CPU time, a search may use.
#[derive(Clone, Copy, Default)]
pub struct Budget {
    pub runs: u64,
    pub cpu_ms: u64,
}

/// Makes new cases for one problem and tries programs on them, until its budget is used up.
pub struct CaseTester<'a> {
    pub problem: &'a Problem,
    pub roles: &'a TeacherPrograms,
    lab: &'a mut dyn Lab,
    left: Budget,
    /// The part of the budget that the present step must leave for later steps.
    pub(super) reserve: Budget,
}

impl<'a> CaseTester<'a> {
    /// Makes a tester for `problem`, which must be a problem that takes programs.
    pub fn new(
        problem: &'a Problem,
        roles: &'a TeacherPrograms,
        lab: &'a mut dyn Lab,
        budget: Budget,
    ) -> Self {
        Self {
            problem,
            roles,
            lab,
            left: budget,
            reserve: Budget::default(),
        }
    }

    /// Returns the input at `position` in a series of generated inputs, which `seed` determines and
    /// which starts with small ones. The outer `None` means that the series has ended. The inner
    /// `None` means that the generator failed to make this input.
    pub fn fresh_input(
        &mut self,
        position: usize,
        seed: u64,
    ) -> Result<Option<Option<Arc<[u8]>>>, Stop> {
        let seed = Self::fresh_seed(seed);
        if let Some(puzzle) = self.roles.solver {
            return Ok(puzzle
                .probes(seed)
                .get(position)
                .map(|input| Some(input.as_bytes().into())));
        }
        let Some(generator) = &self.roles.generator else {
            return Ok(None);
        };
        let Some(size) = GENERATOR_SIZES.get(position) else {
            return Ok(None);
        };
        let spec = RunSpec {
            output_bytes: MAX_FRESH_BYTES,
            ..generator.generating(Digest::of_value(&(seed, position)), *size)
        };
        self.output_of(&spec, &[])
            .map(|input| Some(input.filter(|input| !text::is_blank(input))))
    }

    /// Returns a seed far from any that a teacher would give to `gen`, so that new inputs differ
    /// from the real cases.
    pub(super) fn fresh_seed(number: u64) -> u64 {
        FRESH_SEED.wrapping_add(number)
    }

    /// Turns an input into a case by working out its answer. Returns `None` if the puzzle cannot
    /// read the input, or if the teacher's solution is missing or fails on it.
    pub fn case_for(&mut self, input: &[u8]) -> Result<Option<Case>, Stop> {
        let TeacherPrograms {
            solver,
            solution,
            comparison,
            setup,
            ..
        } = self.roles;
        let region = self.problem.region;
        let key = match (solver, solution) {
            (Some(puzzle), _) => puzzle.read(input).ok().map(|it| {
                AnswerKey::from_solver(Solved::new(*puzzle, it.input), *comparison, region)
            }),
            (None, Some(solution)) => {
                let spec = RunSpec {
                    output_bytes: MAX_FRESH_BYTES,
                    ..spec_with_stdin(solution, Purpose::Making, input)
                };
                let answer = self.output_of(&spec, &[input.into()])?;
                answer.map(|answer| {
                    AnswerKey::from_teacher(
                        input.into(),
                        text::decode(&answer, region).bytes().into(),
                        *comparison,
                        region,
                    )
                })
            }
            (None, None) => None,
        };
        Ok(key.map(|key| Case {
            id: CaseId::new("a fresh input"),
            key: key.into(),
            is_secret: false,
            setup: setup.clone(),
            revisions: Vec::new(),
        }))
    }

    /// Whether every one of the teacher's validators accepts the input.
    pub fn is_valid(&mut self, input: &[u8]) -> Result<bool, Stop> {
        for (at, validator) in self.roles.validators.iter().enumerate() {
            let args = self
                .roles
                .setup
                .validator_args
                .get(at)
                .cloned()
                .unwrap_or_default();
            let record = self.run(
                &RunSpec {
                    args,
                    ..spec_with_stdin(&validator.tool, Purpose::Checking, input)
                },
                &[input.into()],
            )?;
            if !matches!(record, RunRecord::Ran(run) if validator.passes(&run)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs a program on `case` and judges it. `usual` says how the program is run on the teacher's
    /// own cases.
    pub fn try_on(&mut self, usual: &RunSpec, case: &Case) -> Result<TriedCase, Stop> {
        let mut spec = usual.clone();
        if let Purpose::Submission(confinement) = usual.purpose {
            spec.purpose = Purpose::Probing(confinement);
        }
        spec.output_bytes = usual
            .output_bytes
            .min(2 * case.key.answer_blob.size + SPARE_OUTPUT_BYTES);
        spec.limits.cpu_ms = usual.limits.cpu_ms.min(MAX_PROBE_CPU_MS);
        let problem = self.problem;
        let mut trial = CaseTrial {
            tester: self,
            case,
            program: &spec.program,
            output: Arc::from([]),
            diff: None,
        };
        let (judged, _) = Facts::default().gather(&mut trial, |known| {
            grading::try_case(problem, &spec, case, known)
        })?;
        Ok(TriedCase::new(
            case.clone(),
            judged,
            trial.output,
            trial.diff,
        ))
    }

    /// Runs a spec and returns what it printed, or `None` if it failed.
    fn output_of(
        &mut self,
        spec: &RunSpec,
        given: &[Arc<[u8]>],
    ) -> Result<Option<Arc<[u8]>>, Stop> {
        match self.run(spec, given)? {
            RunRecord::Ran(run) if run.ending == Ending::Exited(0) => {
                self.lab.read(run.stdout).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Runs a spec, and charges the run to the budget.
    fn run(&mut self, spec: &RunSpec, given: &[Arc<[u8]>]) -> Result<RunRecord, Stop> {
        if self.left.runs <= self.reserve.runs || self.left.cpu_ms <= self.reserve.cpu_ms {
            return Err(Stop::Spent);
        }
        let record = self.lab.run(spec, given)?;
        self.left.runs -= 1;
        if let RunRecord::Ran(run) | RunRecord::Talked { program: run, .. } = &record {
            self.left.cpu_ms = self.left.cpu_ms.saturating_sub(run.usage.cpu_ms);
        }
        Ok(record)
    }
}

/// Supplies the facts that are needed to judge one program on one case. It makes each run at once,
/// so the verdict is never pending.
struct CaseTrial<'t, 'a> {
    tester: &'t mut CaseTester<'a>,
    case: &'t Case,
    program: &'t Program,
    /// What the program printed in its latest run.
    output: Arc<[u8]>,
    /// The diff from the latest comparison.
    diff: Option<Diff>,
}

impl FactSource for CaseTrial<'_, '_> {
    type Error = Stop;

    fn supply_comparison(&mut self, spec: CompareSpec, facts: &mut Facts) -> Result<(), Stop> {
        let judgement = self.case.key.judge(&self.tester.lab.read(spec.output)?);
        self.diff = judgement.diff;
        facts.comparisons.insert(spec, judgement.finding);
        Ok(())
    }

    fn supply_run(&mut self, spec: &RunSpec, facts: &mut Facts) -> Result<(), Stop> {
        let key = &self.case.key;
        let record = self
            .tester
            .run(spec, &[key.input.clone(), key.answer.clone()])?;
        if let RunRecord::Ran(run) = &record
            && *spec.program == *self.program
            && let Ok(output) = self.tester.lab.read(run.stdout)
        {
            self.output = output;
        }
        facts.runs.insert(spec.key(), record);
        Ok(())
    }

    fn supply_findings(&mut self, _: &ExplainSpec, _: &mut Facts) -> Result<(), Stop> {
        Err(Stop::Fault("one case cannot ask for an explanation".into()))
    }
}

/// Returns the spec that runs `tool` with `input` on its standard input.
fn spec_with_stdin(tool: &Tool, purpose: Purpose, input: &[u8]) -> RunSpec {
    RunSpec {
        stdin: Some(Input::Exact(Blob::of(input))),
        ..tool.spec(purpose)
    }
}
