//! Judges one output file, or one program, on one case. This finds the runs and comparisons that
//! are needed, and turns their results into a verdict.

use super::checkers::Ruling;
use super::facts::Inquiry;
use super::{
    Case, Checker, CheckerProgram, CheckerStyle, CompareSpec, Judged, Need, Task, testlib,
};
use crate::check::Finding;
use crate::model::message::{Insight, Remark, Slip};
use crate::model::{
    Blob, Digest, Ending, FeedbackFile, Hint, Input, MAX_BUILD_MIB, Message, NEXT_PASS, Program,
    Purpose, Run, RunRecord, RunSpec, Trouble, Usage, Verdict,
};
use crate::text::Region;

/// What is needed to judge work on the cases of one problem.
pub(super) struct Trial<'a, 'k> {
    pub task: &'a Task,
    pub region: Region,
    /// Makes the need for a missing run: [`Need::Run`] or [`Need::Recall`].
    pub ask: fn(RunSpec) -> Need,
    pub inquiry: &'a mut Inquiry<'k>,
}

/// One run of the student's program on a case. Most cases have a single pass, but an ICPC checker
/// may ask for another with a new input.
pub(super) struct Pass<'k> {
    pub number: u32,
    pub input: Input,
    /// The files that the checker wrote in the previous pass.
    pub feedback: &'k [FeedbackFile],
}

/// An error: the output has to be checked, but its bytes were too large to keep.
struct OutputNotKept;

impl<'k> Trial<'_, 'k> {
    pub fn output_file(&mut self, checker: &Checker, case: &Case, file: Input) -> Judged {
        match self.check(checker, case, &Pass::first(case), file, None) {
            Ok(Ruling::Final(judged)) => *judged,
            Ok(Ruling::NextPass(_)) => Judged::fault(
                "the checker asks for another pass, but students hand in output files, so there is no program to run again",
            ),
            Err(OutputNotKept) => {
                Judged::fault("the database lacks an attempt's bytes. Restore it from a backup")
            }
        }
    }

    /// Judges a program on the case, through all of its passes. `base_spec` says how the program is
    /// run, and does not yet name a case's input. The usage that is reported is the highest of any
    /// pass.
    pub fn program(&mut self, base_spec: &RunSpec, case: &Case) -> Judged {
        let mut pass = Pass::first(case);
        let mut peak_usage = Usage::default();
        loop {
            let (run, ruling) = match self.pass(base_spec, case, &pass) {
                Ok(outcome) => outcome,
                Err(judged) => return *judged,
            };
            peak_usage = Usage {
                cpu_ms: peak_usage.cpu_ms.max(run.usage.cpu_ms),
                memory_kib: peak_usage.memory_kib.max(run.usage.memory_kib),
            };
            match ruling {
                Ruling::NextPass(checker) => pass = pass.next(checker),
                Ruling::Final(judged) => return with_run_details(run, peak_usage, *judged),
            }
        }
    }

    /// Judges one pass, and returns the program's run with the ruling on it. An `Err` is the case's
    /// result when there is no run to report, as when the run is pending or the program did not
    /// compile.
    fn pass(
        &mut self,
        base_spec: &RunSpec,
        case: &Case,
        pass: &Pass,
    ) -> Result<(&'k Run, Ruling<'k>), Box<Judged>> {
        let spec = spec_for(self.task, base_spec, case, pass);
        let task = self.task;
        let is_teachers = spec.purpose == Purpose::Making;
        let has_tool_failed = |record: &RunRecord| match (record, task) {
            (RunRecord::Ran(run), _) => is_teachers && run.ending != Ending::Exited(0),
            (RunRecord::Talked { partner, .. }, Task::Interactive(_, interactor)) => {
                interactor.has_failed(partner) && blame(record, interactor) == Blame::Interactor
            }
            _ => false,
        };
        let (spec, record) = self
            .inquiry
            .run_with_second_try(spec, self.ask, has_tool_failed);
        let run = match (record, task) {
            (None, _) => return Err(Judged::pending().into()),
            (Some(RunRecord::Fault(fault)), _) => return Err(Judged::fault(fault.as_str()).into()),
            (Some(RunRecord::NotBuilt(compiler)), _) => {
                return Err(judge_failed_build(compiler).into());
            }
            (Some(record @ RunRecord::PartnerNotBuilt(_)), Task::Interactive(_, interactor)) => {
                return Err(Judged::fault(interactor.tool.why_not_run(record)).into());
            }
            (
                Some(
                    record @ RunRecord::Talked {
                        program, partner, ..
                    },
                ),
                Task::Interactive(_, interactor),
            ) => {
                let ruling = match blame(record, interactor) {
                    Blame::Interactor => interactor.ruling(partner, case, pass),
                    Blame::Flood => {
                        Judged::from(Finding::remarking(Verdict::OutputLimit, Remark::Flooded))
                            .into()
                    }
                    Blame::Program => {
                        judge_failed_dialogue(&spec, program, partner, interactor).into()
                    }
                };
                if has_tool_failed(record) {
                    self.inquiry.retry_later(spec, self.ask);
                }
                return Ok((program, ruling));
            }
            (Some(RunRecord::Ran(run)), _) => run,
            (Some(_), _) => return Err(Judged::fault("a stored run is of the wrong kind").into()),
        };
        match self.task {
            Task::Outputs(checker) | Task::Programs(_, checker)
                if run.ending == Ending::Exited(0) =>
            {
                let ruling = self.check(
                    checker,
                    case,
                    pass,
                    Input::Decoded(run.stdout, self.region),
                    Some(&spec.program),
                );
                // If the output was not kept, the program has to be run again to get it back.
                ruling.map(|ruling| (run, ruling)).map_err(|OutputNotKept| {
                    self.inquiry.needs.push((self.ask)(spec));
                    Judged::pending().into()
                })
            }
            _ => Ok((run, judge_failed_run(run, &spec).into())),
        }
    }

    /// Checks an output, by comparison or with the teacher's checker.
    fn check(
        &mut self,
        checker: &Checker,
        case: &Case,
        pass: &Pass,
        output: Input,
        program: Option<&Program>,
    ) -> Result<Ruling<'k>, OutputNotKept> {
        let blob = output.blob();
        let known = self.inquiry.known;
        let is_dropped = known.dropped.contains(&blob.digest);
        match checker {
            Checker::Comparison if blob == case.key.answer_blob => {
                Ok(Judged::from(case.key.accepted()).into())
            }
            Checker::Comparison => {
                let spec = CompareSpec {
                    key: case.key.digest,
                    output: blob,
                };
                match self.inquiry.comparison(spec) {
                    Some(finding) => Ok(Judged {
                        diff: finding.verdict.is_failure().then_some(spec),
                        ..finding.clone().into()
                    }
                    .into()),
                    None if is_dropped => Err(OutputNotKept),
                    None => Ok(Judged::pending().into()),
                }
            }
            Checker::Program(checker) => {
                let spec = checker.with_sources(checker.spec(case, pass, Some(output)), program);
                let mut ruling = match self.run_checker(checker, spec, blob)? {
                    None => return Ok(Judged::pending().into()),
                    Some(RunRecord::Ran(run)) => checker.ruling(run, case, pass),
                    Some(other) => Judged::fault(checker.tool.why_not_run(other)).into(),
                };
                if let Ruling::Final(judged) = &mut ruling
                    && pass.number == 1
                {
                    judged.finding.fingerprint =
                        self.fingerprint(judged.finding.verdict, case, blob);
                    if judged.finding.verdict == Verdict::WrongAnswer {
                        judged.finding.slip = self.byte_order_mark(case, blob);
                    }
                }
                Ok(ruling)
            }
        }
    }

    /// The record of the checker's run that counts, or `None` while that run is awaited.
    fn run_checker(
        &mut self,
        checker: &CheckerProgram,
        mut spec: RunSpec,
        output: Blob,
    ) -> Result<Option<&'k RunRecord>, OutputNotKept> {
        let needs_before = self.inquiry.needs.len();
        if checker.style == CheckerStyle::Testlib {
            spec = testlib::deciding_run(spec, self.ask, self.inquiry);
        }
        let has_failed =
            |record: &RunRecord| matches!(record, RunRecord::Ran(run) if checker.has_failed(run));
        let (spec, record) = self.inquiry.run_with_second_try(spec, self.ask, has_failed);
        if record.is_some_and(has_failed) {
            self.inquiry.retry_later(spec, self.ask);
        }
        let known = self.inquiry.known;
        let must_run = self.inquiry.needs.len() > needs_before;
        if must_run && known.dropped.contains(&output.digest) {
            self.inquiry.needs.truncate(needs_before);
            return Err(OutputNotKept);
        }
        Ok(record)
    }

    /// The hint for an output that starts with a byte order mark, if the checker was given that
    /// mark. Other slips assume that there is one right answer, so they do not apply to a checker.
    fn byte_order_mark(&mut self, case: &Case, output: Blob) -> Option<Hint> {
        let key = case.key.digest;
        let finding = self.inquiry.comparison(CompareSpec { key, output })?;
        let slip = finding.slip.clone();
        slip.filter(|hint| matches!(*hint.message, Message::Slip(Slip::ByteOrderMark)))
    }

    /// The fingerprint of an output that a checker has ruled on, so that it can be matched with
    /// known mistakes and with classmates' outputs. Every accepted output gets the answer's
    /// fingerprint.
    fn fingerprint(&mut self, verdict: Verdict, case: &Case, output: Blob) -> Option<Digest> {
        match verdict {
            Verdict::Accepted => Some(case.key.answer_fingerprint),
            Verdict::WrongAnswer => {
                self.inquiry
                    .comparison(CompareSpec {
                        key: case.key.digest,
                        output,
                    })?
                    .fingerprint
            }
            _ => None,
        }
    }
}

impl<'k> Pass<'k> {
    pub fn first(case: &Case) -> Self {
        Self {
            number: 1,
            input: Input::Exact(case.key.input_blob),
            feedback: &[],
        }
    }

    fn next(self, checker: &'k Run) -> Self {
        let input = checker
            .feedback(NEXT_PASS)
            .map_or(self.input, |file| Input::Exact(file.blob));
        Self {
            number: self.number + 1,
            input,
            feedback: &checker.feedback,
        }
    }
}

/// Completes `base_spec` for one pass of a case, with the case's arguments and files, and with
/// either its input or the interactor.
pub(super) fn spec_for(task: &Task, base_spec: &RunSpec, case: &Case, pass: &Pass) -> RunSpec {
    let files = case
        .setup
        .files
        .iter()
        .map(|file| (file.name.clone(), Input::Exact(file.blob)))
        .collect();
    let spec = RunSpec {
        args: case.setup.args.clone(),
        files,
        ..base_spec.clone()
    };
    match task {
        Task::Interactive(_, interactor) => RunSpec {
            partner: Some(
                interactor
                    .with_sources(interactor.spec(case, pass, None), Some(&base_spec.program))
                    .into(),
            ),
            ..spec
        },
        Task::Outputs(_) | Task::Programs(..) => RunSpec {
            stdin: Some(pass.input),
            ..spec
        },
    }
}

/// Whose ending decides the verdict of an interactive run.
#[derive(PartialEq)]
enum Blame {
    /// The interactor's ruling stands, or else its failure is a judge error.
    Interactor,
    Program,
    /// The program printed faster than the interactor could read.
    Flood,
}

/// When one side fails, the other finds its input cut off and usually fails too. So the side that
/// failed first is taken to be at fault.
fn blame(record: &RunRecord, interactor: &CheckerProgram) -> Blame {
    let RunRecord::Talked {
        program,
        partner,
        has_partner_ended_first,
        is_flooded,
    } = record
    else {
        return Blame::Program;
    };
    let has_objected = *has_partner_ended_first && !interactor.has_accepted(partner);
    if *is_flooded {
        Blame::Flood
    } else if program.ending == Ending::Exited(0) || record.has_tool_hung() || has_objected {
        Blame::Interactor
    } else {
        Blame::Program
    }
}

/// The result for a program that failed in a dialogue. If the program ran out of time while the
/// interactor was busy for most of it, the program was only waiting.
fn judge_failed_dialogue(
    spec: &RunSpec,
    program: &Run,
    partner: &Run,
    interactor: &CheckerProgram,
) -> Judged {
    let was_kept_waiting = program.ending == Ending::ClockLimit
        && partner.usage.cpu_ms > 2 * spec.limits.cpu_ms + 1000;
    if was_kept_waiting {
        Judged::fault(format!(
            "{} took so long to answer that the program's time ran out. Make the interactor faster",
            interactor.tool.name
        ))
    } else {
        judge_failed_run(program, spec)
    }
}

/// Adds what the program's run shows to the result: its usage, and for a failure the likely cause
/// and the line of a crash.
fn with_run_details(run: &Run, usage: Usage, judged: Judged) -> Judged {
    let has_failed = judged.finding.verdict.is_failure();
    let judged = match run.trouble.clone().filter(|_| has_failed) {
        None => judged,
        Some(trouble @ (Trouble::ThreadCrashed | Trouble::TooManyThreads { .. })) => Judged {
            log: run.log.clone(),
            ..Finding::remarking(Verdict::RuntimeError, Remark::Trouble(trouble)).into()
        },
        Some(trouble @ Trouble::LocalFile { .. }) => {
            with_hint("local-file", Insight::Trouble(trouble), judged)
        }
        Some(trouble @ Trouble::MemoryError { .. }) => {
            with_hint("memory-error", Insight::Trouble(trouble), judged)
        }
        Some(trouble) => Judged {
            cause: Some(Box::new(Remark::Trouble(trouble).into())),
            ..judged
        },
    };
    let read_as = run
        .read_as
        .clone()
        .filter(|_| has_failed)
        .or(judged.finding.read_as);
    let crash_site = run.crash_site.clone().filter(|_| has_failed);
    Judged {
        finding: Finding {
            usage: Some(usage),
            read_as,
            ..judged.finding
        },
        crash_site,
        ..judged
    }
}

fn with_hint(code: &str, insight: Insight, judged: Judged) -> Judged {
    Judged {
        finding: Finding {
            slip: Some(Hint::about_the_program(code, insight)),
            ..judged.finding
        },
        ..judged
    }
}

fn judge_failed_build(compiler: &Run) -> Judged {
    // A compiler that exited by itself has given its reason in the log. The remark is needed only
    // for a compiler that crashed or was stopped.
    let remark = Remark::BuildEnded {
        ending: compiler.ending,
        limit_mib: MAX_BUILD_MIB,
    };
    let remark = (!matches!(compiler.ending, Ending::Exited(_))).then(|| remark.into());
    let finding = Finding {
        remark,
        read_as: compiler.read_as.clone(),
        ..Finding::bare(Verdict::CompileError)
    };
    Judged {
        log: compiler.log.clone(),
        ..finding.into()
    }
}

/// The result for a run that crashed, exited with an error, or went over a limit.
fn judge_failed_run(run: &Run, spec: &RunSpec) -> Judged {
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
    let cause = (spec.partner.is_some() && run.ending == Ending::ClockLimit)
        .then(|| Box::new(Remark::MayNotFlush.into()));
    Judged {
        log: run.log.clone().filter(|_| verdict == Verdict::RuntimeError),
        cause,
        ..Finding::remarking(verdict, remark).into()
    }
}
