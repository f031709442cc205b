//! Vets a problem by running the teacher's own programs. Validators check the inputs, a solution
//! makes or confirms the answers, and example programs set the time limit.
//!
//! Like the grader, these functions run nothing themselves. They return the runs that they need,
//! and are called again when those are done.

use std::collections::HashSet;
use std::sync::Arc;

use super::checkers::quoted;
use super::examples::Expectation;
use super::facts::Inquiry;
use super::trial::{self, Pass, Trial};
use super::{Case, CaseSetup, Checker, Facts, Judged, Need, Problem, ProgramRules, Task, Tool};
use crate::check::{Comparison, TeachersMistake};
use crate::model::{
    Blob, CaseId, Digest, Ending, Language, Purpose, Run, RunRecord, RunSpec, Sources, Trouble,
    Verdict,
};
use crate::puzzle::Puzzle;

/// The CPU limit for an example program while it is being timed.
pub const TIMING_LIMIT_MS: u64 = 30_000;

/// The teacher's programs for a problem, other than its checker, and the settings for running them.
#[derive(Clone)]
pub struct TeacherPrograms {
    /// The limits and languages for programs on this problem. They are set even if students hand in
    /// output files.
    pub rules: ProgramRules,
    /// The built-in puzzle that solves this problem, if there is one.
    pub solver: Option<&'static dyn Puzzle>,
    /// The comparison for a case that has no files in the problem's folder, such as a generated
    /// one.
    pub comparison: Comparison,
    /// The arguments and files for such a case.
    pub setup: Arc<CaseSetup>,
    pub solution: Option<Tool>,
    pub validators: Vec<Validator>,
    pub generator: Option<Tool>,
    pub mistakes: Vec<WrongProgram>,
    /// The cases that have no answer file. The solution makes their answers.
    pub unanswered: HashSet<CaseId>,
    pub timing: Option<Timing>,
}

/// A program that checks whether an input is valid.
#[derive(Clone)]
pub struct Validator {
    pub tool: Tool,
    /// Whether the validator comes from an ICPC package. Such a validator accepts only with exit
    /// status 42. If it cannot be run here, the cases are still used, since the package's authors
    /// have already validated them.
    pub is_from_package: bool,
}

/// A wrong program that the teacher supplied, with the hint for students whose outputs match its
/// own.
#[derive(Clone)]
pub struct WrongProgram {
    pub code: Arc<str>,
    pub hint: String,
    pub tool: Tool,
}

impl WrongProgram {
    pub fn spec(&self) -> RunSpec {
        self.tool.spec(Purpose::Making)
    }
}

impl Validator {
    pub fn passes(&self, run: &Run) -> bool {
        run.ending == Ending::Exited(42) || run.ending == Ending::Exited(0) && !self.is_from_package
    }
}

/// How to infer a time limit for an ICPC package that states none. The slowest example's time is
/// multiplied by `multiplier`, and rounded up to a multiple of `resolution_ms`.
#[derive(Clone)]
pub struct Timing {
    pub examples: Vec<TimedExample>,
    pub multiplier: f64,
    pub resolution_ms: u64,
}

/// An example program that the time limit must leave room for.
#[derive(Clone)]
pub struct TimedExample {
    /// The path below `submissions/`.
    pub name: String,
    pub program: (Arc<Language>, Sources),
    /// The example is timed on each case that any of these covers.
    pub bounds: Vec<Expectation>,
    /// The example is not timed on a case that any of these covers.
    pub exemptions: Vec<Expectation>,
    /// Whether the example is meant to give a wrong answer or to crash. Such examples can raise the
    /// limit, but they say too little to set one on their own.
    pub is_wrong: bool,
}

impl TimedExample {
    fn is_timed_on(&self, case: &CaseId) -> bool {
        let covers = |rules: &[Expectation]| rules.iter().any(|rule| rule.covers(case));
        covers(&self.bounds) && !covers(&self.exemptions)
    }
}

/// The result of [`vet`] or of [`try_mistakes`].
#[derive(Default)]
pub struct Vetting {
    /// One result for each of the problem's cases, in order.
    pub cases: Vec<Vetted>,
    pub tool_faults: Vec<ToolFault>,
    /// The inferred time limit. `None` if the limit need not be inferred, or no example could be
    /// timed.
    pub time_limit_ms: Option<u64>,
    /// The names of the examples that were stopped while they were being timed.
    pub too_slow_to_time: Vec<String>,
    pub mistakes: Vec<TeachersMistake>,
    /// Whether a run has yet to finish, so that this result is incomplete.
    pub is_waiting: bool,
}

/// What vetting found out about one case.
pub enum Vetted {
    /// The case can be used. `made_answer` is set if the solution made its answer.
    Sound { made_answer: Option<Blob> },
    /// The case cannot be used. The text tells the teacher why.
    Faulty(String),
    /// The case could not be vetted, because a tool is broken or a run has yet to finish.
    Unknown,
}

/// One of the teacher's programs does not compile or cannot be run.
#[derive(PartialEq)]
pub struct ToolFault {
    pub tool: String,
    pub cause: String,
    /// Whether the fault deserves only a warning, because the tool is a package's validator that
    /// the judge cannot run.
    pub is_harmless: bool,
}

/// Builds the teacher's programs, vets each case, and infers the time limit if that is called for.
pub fn vet(problem: &Problem, roles: &TeacherPrograms, known: &Facts) -> (Vetting, Vec<Need>) {
    let mut vetter = Vetter {
        problem,
        roles,
        inquiry: Inquiry::new(known),
        vetting: Vetting::default(),
    };
    // The checker is built only to report a fault in it early. Vetting does not wait for the build,
    // because students' work is stored either way, and gets JE while the checker is broken.
    if let Some(checker) = problem.task.checker_program() {
        vetter.is_built(&checker.tool, false);
        vetter.vetting.is_waiting = false;
    }
    let validators = roles.validators.iter().enumerate();
    let validators: Vec<_> = validators
        .map(|(at, it)| (at, it, vetter.is_built(&it.tool, it.is_from_package)))
        .collect();
    let is_solution_ready = roles
        .solution
        .as_ref()
        .is_none_or(|solution| vetter.is_built(solution, false));
    let can_vet = is_solution_ready
        && validators
            .iter()
            .all(|(_, validator, is_built)| *is_built || validator.is_from_package);
    let validators: Vec<_> = validators
        .into_iter()
        .filter(|(.., is_built)| *is_built)
        .map(|(at, it, _)| (at, it))
        .collect();
    let cases = problem.cases.iter().map(|case| {
        if can_vet {
            vetter.vet_case(case, &validators)
        } else {
            Vetted::Unknown
        }
    });
    vetter.vetting.cases = cases.collect();
    vetter.vetting.time_limit_ms = roles
        .timing
        .as_ref()
        .filter(|_| problem.task.program_rules().is_some())
        .and_then(|timing| vetter.time_limit(timing));
    (vetter.vetting, vetter.inquiry.needs)
}

/// Vets one case that is not among the problem's own, such as a personal case. The result is
/// `Unknown` only while a run has yet to finish.
pub fn vet_case(
    problem: &Problem,
    roles: &TeacherPrograms,
    case: &Case,
    known: &Facts,
) -> (Vetted, Vec<Need>) {
    let mut vetter = Vetter {
        problem,
        roles,
        inquiry: Inquiry::new(known),
        vetting: Vetting::default(),
    };
    let validators = roles.validators.iter().enumerate();
    let validators: Vec<_> = validators
        .filter(|(_, it)| !it.is_from_package || vetter.is_built(&it.tool, true))
        .collect();
    let vetted = if vetter.vetting.is_waiting {
        Vetted::Unknown
    } else {
        vetter.vet_case(case, &validators)
    };
    (vetted, vetter.inquiry.needs)
}

/// The input that a generator prints for a seed, or the reason why the generator failed. `None`
/// until the run has finished.
pub fn generate(
    generator: &Tool,
    seed: Digest,
    size: u8,
    known: &Facts,
) -> (Option<Result<Blob, String>>, Vec<Need>) {
    let mut inquiry = Inquiry::new(known);
    let spec = generator.generating(seed, size);
    let (_, record) = inquiry.run_with_second_try(spec, Need::Run, has_exited_badly);
    let made = record.map(|record| match record {
        RunRecord::Ran(run) if run.ending == Ending::Exited(0) => Ok(run.stdout),
        RunRecord::Ran(run) => Err(format!("the generator fails: {}", generator.failure(run))),
        record => Err(generator.why_not_run(record)),
    });
    (made, inquiry.needs)
}

/// Runs the teacher's wrong programs on the cases that [`vet`] has passed, and records what they
/// print. The results are used only for hints, so no verdict waits for them.
pub fn try_mistakes(
    problem: &Problem,
    roles: &TeacherPrograms,
    known: &Facts,
) -> (Vetting, Vec<Need>) {
    let mut vetter = Vetter {
        problem,
        roles,
        inquiry: Inquiry::new(known),
        vetting: Vetting::default(),
    };
    for mistake in &roles.mistakes {
        if !vetter.is_built(&mistake.tool, false) {
            continue;
        }
        let outputs = problem.cases.iter().filter_map(|case| {
            Some((
                case.key.digest,
                vetter.judge(&mistake.spec(), case).finding.fingerprint?,
            ))
        });
        let fingerprints = outputs.collect();
        vetter.vetting.mistakes.push(TeachersMistake {
            code: mistake.code.clone(),
            hint: mistake.hint.clone(),
            fingerprints,
        });
    }
    (vetter.vetting, vetter.inquiry.needs)
}

/// How an example did on one case while it was being timed. A number is its CPU time in
/// milliseconds.
enum Timed {
    Finished(u64),
    /// The example ended by itself, but not well. A crash is one such ending.
    Failed(u64),
    /// The example reached [`TIMING_LIMIT_MS`].
    Stopped,
    Unknown,
    CannotRun,
}

struct Vetter<'a> {
    problem: &'a Problem,
    roles: &'a TeacherPrograms,
    inquiry: Inquiry<'a>,
    vetting: Vetting,
}

impl<'a> Vetter<'a> {
    /// Whether the tool has compiled. Returns false while the build is awaited, and also if it
    /// failed, in which case a fault is recorded.
    fn is_built(&mut self, tool: &Tool, may_be_skipped: bool) -> bool {
        match self.run(&tool.spec(Purpose::Building)) {
            None => false,
            Some(RunRecord::Ran(_)) => true,
            Some(record) => {
                let is_harmless = may_be_skipped && record.is_fault();
                self.vetting.tool_faults.push(ToolFault {
                    tool: tool.name.clone(),
                    cause: tool.why_not_run(record),
                    is_harmless,
                });
                false
            }
        }
    }

    /// Validates the case's input, and then makes or confirms its answer. Each validator comes with
    /// its position in [`TeacherPrograms::validators`], which selects its arguments.
    fn vet_case(&mut self, case: &Case, validators: &[(usize, &Validator)]) -> Vetted {
        let mut is_validated = true;
        for (at, validator @ Validator { tool, .. }) in validators {
            let args = case
                .setup
                .validator_args
                .get(*at)
                .into_iter()
                .flatten()
                .chain(&case.setup.args)
                .cloned()
                .collect();
            let base_spec = trial::spec_for(
                &Task::Outputs(Checker::Comparison),
                &tool.spec(Purpose::Checking),
                case,
                &Pass::first(case),
            );
            let has_failed = |record: &RunRecord| matches!(record, RunRecord::Ran(run) if !validator.passes(run));
            match self.run_with_second_try(RunSpec { args, ..base_spec }, has_failed) {
                None => is_validated = false,
                Some(RunRecord::Ran(run)) if validator.passes(run) => {}
                Some(RunRecord::Ran(run)) => {
                    return Vetted::Faulty(format!(
                        "the validator refuses it: {}",
                        tool.failure(run)
                    ));
                }
                Some(record) => return Vetted::Faulty(tool.why_not_run(record)),
            }
        }
        match &self.roles.solution {
            _ if !is_validated => Vetted::Unknown,
            None => Vetted::Sound { made_answer: None },
            Some(solution) if self.roles.unanswered.contains(&case.id) => {
                self.make_answer(solution, case)
            }
            Some(solution) => self.confirm_answer(solution, case),
        }
    }

    fn make_answer(&mut self, solution: &Tool, case: &Case) -> Vetted {
        let spec = trial::spec_for(
            &self.problem.task,
            &solution.spec(Purpose::Making),
            case,
            &Pass::first(case),
        );
        match self.run_with_second_try(spec, has_exited_badly) {
            None => Vetted::Unknown,
            Some(RunRecord::Ran(run))
                if run.ending == Ending::Exited(0)
                    && run.trouble != Some(Trouble::ThreadCrashed) =>
            {
                Vetted::Sound {
                    made_answer: Some(run.stdout),
                }
            }
            Some(RunRecord::Ran(run)) => Vetted::Faulty(format!(
                "the solution fails on it: {}",
                solution.failure(run)
            )),
            Some(record) => Vetted::Faulty(solution.why_not_run(record)),
        }
    }

    fn confirm_answer(&mut self, solution: &Tool, case: &Case) -> Vetted {
        let judged = self.judge(&solution.spec(Purpose::Making), case);
        let said = quoted(
            judged
                .log
                .as_deref()
                .or(judged.for_teacher.as_deref())
                .or(judged.for_student.as_deref()),
        );
        match judged.finding.verdict {
            Verdict::Accepted => Vetted::Sound { made_answer: None },
            Verdict::Pending => Vetted::Unknown,
            Verdict::WrongAnswer | Verdict::PresentationError => Vetted::Faulty(format!(
                "its answer file disagrees with {}{said}. Correct whichever is wrong, or delete the answer file",
                solution.name
            )),
            verdict => Vetted::Faulty(format!(
                "{} gets {verdict} on it. {}{said}",
                solution.name,
                remark_text(&judged)
            )),
        }
    }

    /// Times the examples, and derives the limit from the slowest run. `None` if no example that is
    /// meant to be right ran to its end.
    fn time_limit(&mut self, timing: &Timing) -> Option<u64> {
        let problem = self.problem;
        let mut slowest_ms = 0;
        let mut has_right_run = false;
        for example in &timing.examples {
            let (language, sources) = &example.program;
            let Ok(mut base_spec) =
                self.roles
                    .rules
                    .submission(language, sources.clone(), problem.region)
            else {
                continue;
            };
            base_spec.limits.cpu_ms = TIMING_LIMIT_MS;
            let mut is_too_slow = false;
            for case in problem
                .cases
                .iter()
                .filter(|case| example.is_timed_on(&case.id))
            {
                match self.time(&base_spec, case) {
                    Timed::Finished(cpu_ms) => {
                        slowest_ms = slowest_ms.max(cpu_ms);
                        has_right_run |= !example.is_wrong;
                    }
                    Timed::Failed(cpu_ms) => slowest_ms = slowest_ms.max(cpu_ms),
                    Timed::Stopped => is_too_slow = true,
                    Timed::Unknown => {}
                    Timed::CannotRun => break,
                }
            }
            self.vetting
                .too_slow_to_time
                .extend(is_too_slow.then(|| example.name.clone()));
        }
        let steps = (slowest_ms as f64 * timing.multiplier / timing.resolution_ms as f64)
            .ceil()
            .max(1.0);
        has_right_run.then_some(steps as u64 * timing.resolution_ms)
    }

    fn time(&mut self, base_spec: &RunSpec, case: &Case) -> Timed {
        let task = &self.problem.task;
        // A case of several passes has to be judged in full, since the checker makes the input of
        // each later pass.
        if task
            .checker_program()
            .is_some_and(|checker| checker.passes > 1)
        {
            let spec = RunSpec {
                purpose: Purpose::Making,
                ..base_spec.clone()
            };
            let finding = self.judge(&spec, case).finding;
            return match (finding.verdict, finding.usage) {
                (Verdict::TimeLimit, _) => Timed::Stopped,
                (Verdict::Pending, _) | (_, None) => Timed::Unknown,
                (Verdict::Accepted, Some(usage)) => Timed::Finished(usage.cpu_ms),
                (_, Some(usage)) => Timed::Failed(usage.cpu_ms),
            };
        }
        match self.run(&trial::spec_for(task, base_spec, case, &Pass::first(case))) {
            Some(RunRecord::Ran(run) | RunRecord::Talked { program: run, .. }) => {
                match run.ending {
                    Ending::Exited(0) => Timed::Finished(run.usage.cpu_ms),
                    Ending::CpuLimit | Ending::ClockLimit => Timed::Stopped,
                    _ => Timed::Failed(run.usage.cpu_ms),
                }
            }
            Some(_) => Timed::CannotRun,
            None => Timed::Unknown,
        }
    }

    fn judge(&mut self, base_spec: &RunSpec, case: &Case) -> Judged {
        let judged = Trial {
            task: &self.problem.task,
            region: self.problem.region,
            ask: Need::Run,
            inquiry: &mut self.inquiry,
        }
        .program(base_spec, case);
        self.vetting.is_waiting |= judged.finding.verdict == Verdict::Pending;
        judged
    }

    fn run(&mut self, spec: &RunSpec) -> Option<&'a RunRecord> {
        let record = self.inquiry.run(spec, Need::Run);
        self.vetting.is_waiting |= record.is_none();
        record
    }

    fn run_with_second_try(
        &mut self,
        spec: RunSpec,
        has_failed: impl Fn(&RunRecord) -> bool,
    ) -> Option<&'a RunRecord> {
        let (_, record) = self
            .inquiry
            .run_with_second_try(spec, Need::Run, has_failed);
        self.vetting.is_waiting |= record.is_none();
        record
    }
}

fn has_exited_badly(record: &RunRecord) -> bool {
    matches!(record, RunRecord::Ran(run) if run.ending != Ending::Exited(0))
}

fn remark_text(judged: &Judged) -> String {
    judged
        .finding
        .remark
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default()
}
