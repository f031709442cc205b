//! A run's spec in, its record out.

mod autopsy;
mod builds;
mod head_starts;
mod leftovers;
mod pool;
pub mod queue;
mod recipe;
pub mod sandbox;
mod search_paths;
mod traces;

pub use builds::BuildHandle;
pub use pool::{Finished, Job, Lane, Limits, OWN_FAULT, Owner, Pool, Task, Turn, catch_panic};

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{
    Blob, Ending, FeedbackFile, Input, Language, NEXT_PASS, Program, Purpose, Run, RunLimits,
    RunRecord, RunSpec,
};
use crate::text;
use autopsy::Traits;
use builds::{Builds, Built};
use head_starts::HeadStarts;
use recipe::{Files, Recipe};
use sandbox::{Command, Compiled, Execution, Fault, Invocation, Sandbox};

/// With which an interactor accepts. Any other ending settles the run.
const ACCEPTED: Ending = Ending::Exited(42);
const MORE_TRIES: usize = 2;
const MAX_FEEDBACK_FILES: usize = 64;
/// Kept of a log, at each end.
const LOG_LINES: usize = 15;
const LOG_LINE_LETTERS: usize = 200;

/// Gives the bytes that a spec names.
pub type ReadBlob<'a> = &'a dyn Fn(Blob) -> anyhow::Result<Arc<[u8]>>;

/// A run's record, and the bytes of the outputs that it names.
pub struct Ran {
    pub record: RunRecord,
    pub outputs: Vec<Output>,
}

pub struct Output {
    pub bytes: Vec<u8>,
    /// Otherwise it is needed only until it has been checked.
    pub must_be_kept: bool,
}

impl Ran {
    pub fn fault(cause: String) -> Self {
        Self {
            record: RunRecord::Fault(cause),
            outputs: Vec::new(),
        }
    }
}

pub struct Runner {
    sandbox: Sandbox,
    builds: Builds,
    head_starts: HeadStarts,
    machine: Arc<str>,
}

impl Runner {
    /// Compiled programs are kept in `builds`.
    pub fn new(private: &[PathBuf], builds: PathBuf) -> Self {
        Self {
            sandbox: Sandbox::new(private, builds),
            builds: Builds::default(),
            head_starts: HeadStarts::default(),
            machine: machine().into(),
        }
    }

    /// Its programs are compiled at most once while these are held.
    pub fn reserve(&self, spec: &RunSpec) -> Vec<BuildHandle> {
        spec.and_partner()
            .map(|spec| self.builds.handle(&spec.program))
            .collect()
    }

    pub fn run(&self, spec: &RunSpec, read: ReadBlob) -> Ran {
        let once = || {
            let mut outputs = Vec::new();
            let mut record = self
                .try_run(spec, read, &mut outputs)
                .unwrap_or_else(|fault| RunRecord::Fault(fault.0));
            record
                .run_mut()
                .into_iter()
                .for_each(|run| run.machine = Some(self.machine.clone()));
            Ran { record, outputs }
        };
        best_of_a_near_miss(cpu_limit_ms(spec) + grace_ms(spec), once)
    }

    fn try_run(
        &self,
        spec: &RunSpec,
        read: ReadBlob,
        outputs: &mut Vec<Output>,
    ) -> Result<RunRecord, Fault> {
        let handles = self.reserve(spec);
        let built = self.build(&handles[0], &spec.program, read)?;
        let ours = match invocation(spec, built, read)? {
            Ok(_) if spec.purpose == Purpose::Building => return Ok(RunRecord::Ran(nothing())),
            Ok(invocation) => invocation,
            Err(compiler) => return Ok(RunRecord::NotBuilt(*compiler)),
        };
        let Some(partner) = &spec.partner else {
            return Ok(RunRecord::Ran(record(
                self.sandbox.run(&ours)?,
                spec,
                built,
                &ours,
                outputs,
            )));
        };
        let partner_built = self.build(&handles[1], &partner.program, read)?;
        let theirs = match invocation(partner, partner_built, read)? {
            Ok(invocation) => invocation,
            Err(compiler) => return Ok(RunRecord::PartnerNotBuilt(*compiler)),
        };
        let (execution, reply) = self
            .sandbox
            .talk(&ours, &theirs, |interactor| interactor.ending != ACCEPTED)?;
        Ok(RunRecord::Talked {
            has_partner_ended_first: execution
                .as_ref()
                .is_none_or(|execution| reply.ended < execution.ended),
            program: execution.map_or_else(nothing, |execution| {
                record(execution, spec, built, &ours, outputs)
            }),
            partner: record(reply, partner, partner_built, &theirs, outputs).into(),
        })
    }

    fn build<'a>(
        &self,
        handle: &'a BuildHandle,
        program: &Program,
        read: ReadBlob,
    ) -> Result<&'a Built, Fault> {
        self.builds.get_or_compile(handle, || {
            let contents = program
                .sources
                .files()
                .map(|file| bytes_of(Input::Exact(file.blob), read));
            let (recipe, files) = Recipe::new(program, contents.collect::<Result<_, _>>()?);
            let compiled = leftovers::build(&recipe, &files, |words, files| {
                self.compile(&program.language, words, files)
            })?;
            // `env` and `sh` start even where the tool that they are to start is missing.
            if let Compiled::Failed(Execution {
                ending: Ending::Exited(127),
                ..
            }) = compiled
            {
                for tool in program.language.tools() {
                    self.sandbox
                        .finds(tool, &program.language.mounts)?
                        .then_some(())
                        .ok_or_else(|| Fault::lacking(tool, "not found"))?;
                }
            }
            Ok(Built {
                traits: Traits::of(&program.language, files, &compiled),
                compiled,
                recipe,
            })
        })
    }

    fn compile(
        &self,
        language: &Language,
        words: Vec<String>,
        files: &Files,
    ) -> Result<Compiled, Fault> {
        let mounts = &language.mounts;
        let wanted = self.builds.wanted_in(language);
        let quicker = self
            .head_starts
            .quicken(&self.sandbox, language, &words, files, wanted);
        // If the quicker command fails, the plain one is run, so that the student sees the compiler's usual words.
        match quicker.map(|(words, aid)| {
            self.sandbox
                .compile(Command { words, mounts }, files, Some(aid))
        }) {
            Some(Ok(built @ Compiled::Built(_))) => Ok(built),
            _ => self.sandbox.compile(Command { words, mounts }, files, None),
        }
    }
}

fn machine() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

fn cpu_limit_ms(spec: &RunSpec) -> u64 {
    spec.limits.cpu_ms + spec.program.language.extra_ms
}

/// A busy machine slows a program by about this much.
fn grace_ms(spec: &RunSpec) -> u64 {
    if matches!(spec.purpose, Purpose::Submission(_)) {
        cpu_limit_ms(spec) / 5
    } else {
        0
    }
}

/// A run that passes its limit, but ends before `stopped_at_ms`, is tried again.
fn best_of_a_near_miss(stopped_at_ms: u64, mut run: impl FnMut() -> Ran) -> Ran {
    let cpu_ms = |ran: &Ran| ran.record.run().map_or(u64::MAX, |run| run.usage.cpu_ms);
    let first = run();
    let is_near_miss = first
        .record
        .run()
        .is_some_and(|run| run.ending == Ending::CpuLimit)
        && cpu_ms(&first) < stopped_at_ms;
    let more = if is_near_miss && !matches!(first.record, RunRecord::NotBuilt(_)) {
        MORE_TRIES
    } else {
        0
    };
    (0..more).fold(first, |best, _| std::cmp::min_by_key(best, run(), cpu_ms))
}

/// The inner `Err` is the run of a compiler that failed.
fn invocation<'a>(
    spec: &'a RunSpec,
    built: &'a Built,
    read: ReadBlob,
) -> Result<Result<Invocation<'a>, Box<Run>>, Fault> {
    let build = match &built.compiled {
        Compiled::Built(build) => build,
        Compiled::Failed(compiler) => {
            let log = excerpt(&compiler.stderr).or_else(|| excerpt(&compiler.stdout));
            return Ok(Err(Run {
                ending: compiler.ending,
                log,
                read_as: built.recipe.read_as.clone(),
                ..nothing()
            }
            .into()));
        }
    };
    let (language, RunLimits { memory_mib, .. }) = (&spec.program.language, spec.limits);
    let files = spec
        .files
        .iter()
        .map(|(name, input)| Ok((name.clone(), bytes_of(*input, read)?)));
    Ok(Ok(Invocation {
        build,
        command: Command {
            words: [built.recipe.run_command(spec.limits), spec.args.clone()].concat(),
            mounts: &language.mounts,
        },
        files: files.collect::<Result<_, Fault>>()?,
        stdin: spec
            .stdin
            .map(|input| bytes_of(input, read))
            .transpose()?
            .unwrap_or_default(),
        limits: RunLimits {
            cpu_ms: cpu_limit_ms(spec),
            memory_mib: memory_mib + language.extra_memory_mib,
        },
        output_bytes: spec.output_bytes,
        confinement: spec.purpose.confinement(),
        grace_ms: grace_ms(spec),
        has_feedback: spec.purpose == Purpose::Checking,
    }))
}

fn bytes_of(input: Input, read: ReadBlob) -> Result<Arc<[u8]>, Fault> {
    let bytes = read(input.blob()).map_err(|error| Fault(format!("{error:#}")))?;
    let (Input::Decoded(_, region) | Input::Document(_, region)) = input else {
        return Ok(bytes);
    };
    let decoded = text::decode(&bytes, region);
    Ok(match (input, str::from_utf8(decoded.bytes())) {
        (Input::Document(..), Ok(_)) => decoded.document().into_bytes().into(),
        _ => decoded.bytes().into(),
    })
}

fn record(
    mut execution: Execution,
    spec: &RunSpec,
    built: &Built,
    invocation: &Invocation,
    outputs: &mut Vec<Output>,
) -> Run {
    let trouble = built
        .traits
        .examine(&mut execution, invocation, spec.limits.memory_mib);
    let log = match spec.purpose {
        Purpose::Checking => excerpt(&[&execution.stdout[..], &execution.stderr].concat()),
        _ => (execution.has_failed() || trouble.is_some())
            .then(|| excerpt(&execution.stderr))
            .flatten(),
    };
    let mut run = Run {
        log,
        trouble,
        crash_site: built.traits.crash_site(&execution).map(Box::new),
        read_as: built.recipe.read_as.clone(),
        ..Run::plain(
            execution.ending,
            execution.usage,
            Blob::of(&execution.stdout),
        )
    };
    let is_wanted = match spec.purpose {
        Purpose::Checking => false,
        Purpose::Probing(_) => execution.ending != Ending::OutputLimit,
        _ => !execution.has_failed(),
    };
    if is_wanted {
        outputs.push(Output {
            bytes: execution.stdout,
            must_be_kept: spec.purpose == Purpose::Making,
        });
    }
    let has_next_pass = execution.feedback.iter().any(|(name, _)| name == NEXT_PASS);
    execution
        .feedback
        .sort_by_key(|(name, _)| (name != NEXT_PASS && !name.ends_with(".txt"), name.clone()));
    for (name, bytes) in execution.feedback.into_iter().take(MAX_FEEDBACK_FILES) {
        run.feedback.push(feedback_file(name, &bytes));
        outputs.extend(has_next_pass.then_some(Output {
            bytes,
            must_be_kept: true,
        }));
    }
    run
}

pub fn feedback_file(name: String, bytes: &[u8]) -> FeedbackFile {
    let excerpt = name.ends_with(".txt").then(|| excerpt(bytes)).flatten();
    FeedbackFile {
        name,
        blob: Blob::of(bytes),
        excerpt,
    }
}

/// Stands for a run that did not take place, or was stopped because its verdict was settled.
fn nothing() -> Run {
    Run::plain(Ending::Exited(0), Default::default(), Blob::of(b""))
}

fn excerpt(said: &[u8]) -> Option<Arc<str>> {
    const ENOUGH_BYTES: usize = 16 << 10;
    let ends = [
        &said[..said.len().min(ENOUGH_BYTES)],
        &said[said
            .len()
            .saturating_sub(ENOUGH_BYTES)
            .max(said.len().min(ENOUGH_BYTES))..],
    ]
    .concat();
    let said = text::visible_lines(&text::with_unix_line_ends(&String::from_utf8_lossy(&ends)));
    let mut lines: Vec<_> = said
        .trim_end()
        .lines()
        .map(|line| text::clip(line, LOG_LINE_LETTERS))
        .collect();
    if lines.len() > 2 * LOG_LINES + 1 {
        lines.splice(LOG_LINES..lines.len() - LOG_LINES, ["...".to_owned()]);
    }
    (!lines.is_empty()).then(|| lines.join("\n").into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Usage;

    #[test]
    fn only_a_near_miss_is_tried_again_and_its_best_time_counts() {
        for (times, best) in [
            (&[900][..], 900),
            (&[1201], 1201),
            (&[1100, 1205, 950], 950),
            (&[1199, 1050, 1100], 1050),
        ] {
            let mut left = times.iter();
            let ran = best_of_a_near_miss(1200, || {
                let cpu_ms = *left.next().unwrap();
                let ending = if cpu_ms > 1000 {
                    Ending::CpuLimit
                } else {
                    Ending::Exited(0)
                };
                Ran {
                    record: RunRecord::Ran(Run::plain(
                        ending,
                        Usage {
                            cpu_ms,
                            memory_kib: 0,
                        },
                        Blob::of(b""),
                    )),
                    outputs: Vec::new(),
                }
            });
            assert_eq!(
                (ran.record.run().unwrap().usage.cpu_ms, left.len()),
                (best, 0)
            );
        }
    }
}
