//! Makes a problem ready with the teacher's own programs: validators pass its inputs, a solution makes or confirms its
//! answers, and examples set its time limit. Like the grader, it only asks for the runs.

use std::collections::HashSet;
use std::sync::Arc;

use super::checkers::quoted;
use super::facts::Inquiry;
use super::trial::{self, Pass, Trial};
use super::{Case, CaseSetup, Checker, Facts, Judged, Need, Problem, ProgramRules, Task, Tool};
use crate::check::{Comparison, TeachersMistake};
use crate::model::{
    Blob, CaseId, Digest, Ending, Language, Purpose, Run, RunRecord, RunSpec, Sources, Trouble,
    Verdict,
};
use crate::puzzle::Puzzle;

/// For an example that is being timed.
const TIMING_LIMIT_MS: u64 = 30_000;

/// The teacher's programs for a problem, but for its checker.
#[derive(Clone)]
pub struct Roles {
    /// What a program is held to here, even if students hand in outputs.
    pub rules: ProgramRules,
    pub solver: Option<&'static dyn Puzzle>,
    /// How a case is compared and run that is in no folder.
    pub comparison: Comparison,
    pub setup: Arc<CaseSetup>,
    pub solution: Option<Tool>,
    pub validators: Vec<Validator>,
    pub generator: Option<Tool>,
    pub mistakes: Vec<WrongProgram>,
    /// Cases whose answers the solution is to make.
    pub unanswered: HashSet<CaseId>,
    pub timing: Option<Timing>,
}

#[derive(Clone)]
pub struct Validator {
    pub tool: Tool,
    /// A package's must end with 42, and the cases stand where it cannot be run, as its makers have run it.
    pub is_a_packages: bool,
}

/// A mistake that the teacher has named.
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
        run.ending == Ending::Exited(42) || run.ending == Ending::Exited(0) && !self.is_a_packages
    }
}

/// How an ICPC package with no time limit gets one.
#[derive(Clone)]
pub struct Timing {
    pub examples: Vec<(Arc<Language>, Sources)>,
    pub multiplier: f64,
    pub resolution_ms: u64,
}

#[derive(Default)]
pub struct Vetting {
    /// For each case, in order.
    pub cases: Vec<Vetted>,
    pub tool_faults: Vec<ToolFault>,
    /// `None` if it is not to be inferred, or no example could be timed.
    pub time_limit_ms: Option<u64>,
    pub mistakes: Vec<TeachersMistake>,
    pub is_waiting: bool,
}

pub enum Vetted {
    Sound {
        made_answer: Option<Blob>,
    },
    Faulty(String),
    /// A tool's fault, or a run still to come, keeps it from being vetted.
    Unknown,
}

#[derive(PartialEq)]
pub struct ToolFault {
    pub tool: String,
    pub cause: String,
    pub is_harmless: bool,
}

pub fn vet(problem: &Problem, roles: &Roles, known: &Facts) -> (Vetting, Vec<Need>) {
    let mut vetter = Vetter {
        problem,
        roles,
        inquiry: Inquiry::new(known),
        vetting: Vetting::default(),
    };
    // Students' work is stored and gets JE meanwhile, so nothing waits for this.
    if let Some(checker) = problem.task.checker_program() {
        vetter.is_built(&checker.tool, false);
        vetter.vetting.is_waiting = false;
    }
    let validators = roles.validators.iter().enumerate();
    let validators: Vec<_> = validators
        .map(|(at, it)| (at, it, vetter.is_built(&it.tool, it.is_a_packages)))
        .collect();
    let has_solution = roles
        .solution
        .as_ref()
        .is_none_or(|solution| vetter.is_built(solution, false));
    let can_vet = has_solution
        && validators
            .iter()
            .all(|(_, validator, is_built)| *is_built || validator.is_a_packages);
    let validators: Vec<_> = validators
        .into_iter()
        .filter(|(.., is_built)| *is_built)
        .map(|(at, it, _)| (at, it))
        .collect();
    let cases = problem.cases.iter().map(|case| {
        if can_vet {
            vetter.case(case, &validators)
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

/// Vets one case that is not among the problem's. It is `Unknown` only while a run is awaited.
pub fn vet_case(
    problem: &Problem,
    roles: &Roles,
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
        .filter(|(_, it)| !it.is_a_packages || vetter.is_built(&it.tool, true))
        .collect();
    let vetted = if vetter.vetting.is_waiting {
        Vetted::Unknown
    } else {
        vetter.case(case, &validators)
    };
    (vetted, vetter.inquiry.needs)
}

/// What a generator prints for a seed, or why it prints nothing. `None` while the run is awaited.
pub fn generate(
    generator: &Tool,
    seed: Digest,
    size: u8,
    known: &Facts,
) -> (Option<Result<Blob, String>>, Vec<Need>) {
    let mut inquiry = Inquiry::new(known);
    let made = inquiry
        .run(&generator.generating(seed, size), Need::Run)
        .map(|record| match record {
            RunRecord::Ran(run) if run.ending == Ending::Exited(0) => Ok(run.stdout),
            RunRecord::Ran(run) => Err(format!("the generator fails: {}", generator.failure(run))),
            record => Err(generator.why_unrun(record)),
        });
    (made, inquiry.needs)
}

/// Runs the teacher's wrong programs on the cases that [`vet`] has passed. No verdict waits for this.
pub fn try_mistakes(problem: &Problem, roles: &Roles, known: &Facts) -> (Vetting, Vec<Need>) {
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

struct Vetter<'a> {
    problem: &'a Problem,
    roles: &'a Roles,
    inquiry: Inquiry<'a>,
    vetting: Vetting,
}

impl<'a> Vetter<'a> {
    fn is_built(&mut self, tool: &Tool, may_be_skipped: bool) -> bool {
        match self.run(&tool.spec(Purpose::Building)) {
            None => false,
            Some(RunRecord::Ran(_)) => true,
            Some(record) => {
                let is_harmless = may_be_skipped && record.is_fault();
                self.vetting.tool_faults.push(ToolFault {
                    tool: tool.name.clone(),
                    cause: tool.why_unrun(record),
                    is_harmless,
                });
                false
            }
        }
    }

    fn case(&mut self, case: &Case, validators: &[(usize, &Validator)]) -> Vetted {
        let mut is_valid = true;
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
            let usual = trial::spec_for(
                &Task::Outputs(Checker::Comparison),
                &tool.spec(Purpose::Checking),
                case,
                &Pass::first(case),
            );
            match self.run(&RunSpec { args, ..usual }) {
                None => is_valid = false,
                Some(RunRecord::Ran(run)) if validator.passes(run) => {}
                Some(RunRecord::Ran(run)) => {
                    return Vetted::Faulty(format!(
                        "the validator refuses it: {}",
                        tool.failure(run)
                    ));
                }
                Some(record) => return Vetted::Faulty(tool.why_unrun(record)),
            }
        }
        match &self.roles.solution {
            _ if !is_valid => Vetted::Unknown,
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
        match self.run(&spec) {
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
            Some(record) => Vetted::Faulty(solution.why_unrun(record)),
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
                "its answer file disagrees with {}{said}. Mend the one that is wrong, or delete the answer",
                solution.name
            )),
            verdict => Vetted::Faulty(format!(
                "{} gets {verdict} on it. {}{said}",
                solution.name,
                words(&judged)
            )),
        }
    }

    fn time_limit(&mut self, timing: &Timing) -> Option<u64> {
        let (problem, mut slowest) = (self.problem, None);
        for (language, sources) in &timing.examples {
            let Ok(mut usual) =
                self.roles
                    .rules
                    .submission(language, sources.clone(), problem.region)
            else {
                continue;
            };
            usual.limits.cpu_ms = TIMING_LIMIT_MS;
            for case in &problem.cases {
                let cpu_ms = if problem
                    .task
                    .checker_program()
                    .is_some_and(|checker| checker.passes > 1)
                {
                    let judged = self.judge(
                        &RunSpec {
                            purpose: Purpose::Making,
                            ..usual.clone()
                        },
                        case,
                    );
                    judged
                        .finding
                        .usage
                        .filter(|_| judged.finding.verdict == Verdict::Accepted)
                        .map(|usage| usage.cpu_ms)
                } else {
                    match self.run(&trial::spec_for(
                        &problem.task,
                        &usual,
                        case,
                        &Pass::first(case),
                    )) {
                        Some(RunRecord::Ran(run) | RunRecord::Talked { program: run, .. }) => {
                            (run.ending == Ending::Exited(0)).then_some(run.usage.cpu_ms)
                        }
                        Some(_) => break,
                        None => None,
                    }
                };
                slowest = slowest.max(cpu_ms);
            }
        }
        let steps = (slowest? as f64 * timing.multiplier / timing.resolution_ms as f64)
            .ceil()
            .max(1.0);
        Some(steps as u64 * timing.resolution_ms)
    }

    fn judge(&mut self, usual: &RunSpec, case: &Case) -> Judged {
        let judged = Trial {
            task: &self.problem.task,
            region: self.problem.region,
            ask: Need::Run,
            inquiry: &mut self.inquiry,
        }
        .program(usual, case);
        self.vetting.is_waiting |= judged.finding.verdict == Verdict::Pending;
        judged
    }

    fn run(&mut self, spec: &RunSpec) -> Option<&'a RunRecord> {
        let record = self.inquiry.run(spec, Need::Run);
        self.vetting.is_waiting |= record.is_none();
        record
    }
}

fn words(judged: &Judged) -> String {
    judged
        .finding
        .remark
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default()
}
