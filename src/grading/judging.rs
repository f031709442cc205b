//! What one attempt comes to on each case.

use std::sync::Arc;

use super::facts::Inquiry;
use super::{Case, Checker, CompareSpec, Need, Problem, ProgramRules, Task};
use crate::check::Finding;
use crate::model::message::Remark;
use crate::model::{
    Attempt, Blob, Content, Ending, Input, MAX_BUILD_MIB, Message, Program, Purpose, Run, RunRecord, RunSpec,
    Sources, Trouble, Verdict,
};
use crate::names;

const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// A verdict, and where to find what explains it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub finding: Finding,
    /// Set if a comparison has a diff to show.
    pub diff: Option<CompareSpec>,
    /// What the compiler or the program wrote to standard error.
    pub log: Option<Arc<str>>,
    /// What likely led to the failure.
    pub cause: Option<Message>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Full,
    NoNewRuns,
}

impl From<Finding> for Judged {
    fn from(finding: Finding) -> Self {
        Self { finding, diff: None, log: None, cause: None }
    }
}

/// One for each of the cases.
pub(super) fn attempt(
    problem: &Problem,
    cases: &[Case],
    attempt: &Attempt,
    effort: Effort,
    inquiry: &mut Inquiry,
) -> Vec<Judged> {
    let throughout = |finding: Finding| vec![finding.into(); cases.len()];
    let file = match attempt.content {
        Content::Stored { blob, .. } => blob,
        Content::TooLarge { size } => {
            let remark = Remark::FileTooLarge { bytes: size, limit_mib: problem.max_file_bytes >> 20 };
            return throughout(Finding::remarking(Verdict::OutputLimit, remark));
        }
        Content::Refused(refusal) => {
            return throughout(Finding::remarking(Verdict::Invalid, Remark::Refused(refusal)));
        }
    };
    match &problem.task {
        Task::Outputs(checker) => {
            cases.iter().map(|case| output_file(checker, case, file, inquiry)).collect()
        }
        Task::Programs(rules, checker) => match program(rules, attempt, file) {
            Ok(program) => {
                let usual = RunSpec::new(
                    &program,
                    Purpose::Submission(Default::default()),
                    rules.limits_for(&program.language),
                    problem.max_file_bytes,
                );
                let spec =
                    |case: &Case| RunSpec { stdin: Some(Input::Exact(case.key.input_blob)), ..usual.clone() };
                cases.iter().map(|case| run(checker, case, &spec(case), effort, inquiry)).collect()
            }
            Err(finding) => throughout(*finding),
        },
    }
}

/// The verdict of the whole attempt, once that is known.
pub(super) fn overall(judged: &[Judged]) -> Option<Verdict> {
    let mut verdicts = judged.iter().map(|it| it.finding.verdict);
    if verdicts.clone().any(|verdict| verdict == Verdict::JudgeError) {
        Some(Verdict::JudgeError)
    } else if verdicts.clone().any(|verdict| verdict == Verdict::Pending) {
        None
    } else {
        Some(verdicts.find(|verdict| verdict.is_failure()).unwrap_or(Verdict::Accepted))
    }
}

fn program(rules: &ProgramRules, attempt: &Attempt, source: Blob) -> Result<Arc<Program>, Box<Finding>> {
    let sources = attempt.sources.as_deref().cloned().unwrap_or_else(|| Sources::single(source));
    if sources.size() > MAX_SOURCE_BYTES {
        let remark = Remark::SourceTooLarge { limit_kib: MAX_SOURCE_BYTES >> 10 };
        return Err(Finding::remarking(Verdict::CompileError, remark).into());
    }
    let language = names::language_of(&attempt.path, &rules.languages).ok_or_else(|| {
        let remark =
            "a stored program's language is no longer set up. Restore it under [languages] in config.toml";
        Finding::remarking(Verdict::JudgeError, remark)
    })?;
    Ok(Program::new(language.clone(), sources, rules.region))
}

fn output_file(checker: &Checker, case: &Case, file: Blob, inquiry: &mut Inquiry) -> Judged {
    check(checker, case, file, inquiry).unwrap_or_else(|| {
        Finding::remarking(
            Verdict::JudgeError,
            "the database lacks an attempt's bytes. Restore it from a backup",
        )
        .into()
    })
}

fn run(checker: &Checker, case: &Case, spec: &RunSpec, effort: Effort, inquiry: &mut Inquiry) -> Judged {
    let ask = if effort == Effort::Full { Need::Run } else { Need::Recall };
    let (run, judged) = match inquiry.run(spec, ask) {
        None => return pending(),
        Some(RunRecord::Fault(fault)) => {
            return Finding::remarking(Verdict::JudgeError, fault.as_str()).into();
        }
        Some(RunRecord::NotBuilt(compiler)) => return not_built(compiler),
        Some(RunRecord::PartnerNotBuilt(_) | RunRecord::Talked { .. }) => {
            return Finding::bare(Verdict::JudgeError).into();
        }
        Some(RunRecord::Ran(run)) if run.ending != Ending::Exited(0) => (run, failed(run, spec)),
        Some(RunRecord::Ran(run)) => match check(checker, case, run.stdout, inquiry) {
            Some(judged) => (run, judged),
            None => {
                inquiry.needs.push(ask(spec.clone()));
                return pending();
            }
        },
    };
    let judged = with_trouble(run, judged);
    let read_as =
        run.read_as.clone().filter(|_| judged.finding.verdict.is_failure()).or(judged.finding.read_as);
    Judged { finding: Finding { usage: Some(run.usage), read_as, ..judged.finding }, ..judged }
}

/// `None` if the output's bytes are needed, and were not kept.
fn check(checker: &Checker, case: &Case, output: Blob, inquiry: &mut Inquiry) -> Option<Judged> {
    let judged = match checker {
        Checker::Comparison if output == case.key.answer_blob => Some(case.key.accepted().into()),
        Checker::Comparison => {
            let spec = CompareSpec { key: case.key.digest, output };
            let finding = inquiry.comparison(spec).cloned();
            finding.map(|finding| Judged {
                diff: finding.verdict.is_failure().then_some(spec),
                ..finding.into()
            })
        }
    };
    judged.or_else(|| (!inquiry.known.dropped.contains(&output.digest)).then(pending))
}

/// Gives a failure the cause that the run points to.
fn with_trouble(run: &Run, judged: Judged) -> Judged {
    let Some(trouble) = run.trouble.clone().filter(|_| judged.finding.verdict.is_failure()) else {
        return judged;
    };
    match trouble {
        Trouble::ThreadCrashed | Trouble::TooManyThreads { .. } => Judged {
            log: run.log.clone(),
            ..Finding::remarking(Verdict::RuntimeError, Remark::Trouble(trouble)).into()
        },
        Trouble::HugeGlobals { .. } | Trouble::ShortCharArray { .. } => {
            Judged { cause: Some(Remark::Trouble(trouble).into()), ..judged }
        }
    }
}

fn pending() -> Judged {
    Finding::bare(Verdict::Pending).into()
}

fn not_built(compiler: &Run) -> Judged {
    // A compiler that ended by itself has said why.
    let remark = (!matches!(compiler.ending, Ending::Exited(_)))
        .then(|| Remark::BuildEnded { ending: compiler.ending, limit_mib: MAX_BUILD_MIB }.into());
    let finding =
        Finding { remark, read_as: compiler.read_as.clone(), ..Finding::bare(Verdict::CompileError) };
    Judged { log: compiler.log.clone(), ..finding.into() }
}

fn failed(run: &Run, spec: &RunSpec) -> Judged {
    let verdict = match run.ending {
        Ending::Exited(_) | Ending::Signalled(_) => Verdict::RuntimeError,
        Ending::CpuLimit | Ending::ClockLimit => Verdict::TimeLimit,
        Ending::MemoryLimit => Verdict::MemoryLimit,
        Ending::OutputLimit => Verdict::OutputLimit,
    };
    let remark = Remark::RunEnded {
        ending: run.ending,
        cpu_ms: spec.limits.cpu_ms + spec.program.language.extra_ms,
        memory_mib: spec.limits.memory_mib,
        output_mib: spec.output_bytes >> 20,
    };
    let log = run.log.clone().filter(|_| verdict == Verdict::RuntimeError);
    Judged { log, ..Finding::remarking(verdict, remark).into() }
}
