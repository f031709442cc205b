//! Compiles and runs programs. A [`Runner`] takes a [`RunSpec`] and returns a [`RunRecord`].
//!
//! To build a program, `recipe` and `search_paths` lay out its files and make the commands,
//! `compiler_cache` speeds up the compiler, and `leftovers` retries without stray files. `builds`
//! keeps the result for later runs. Compilers and programs both run in the `sandbox`. Afterwards,
//! `failure_analysis` and `traces` look for the cause of a failure. `tool_wrappers` adjusts how the
//! teacher's checkers and interactors are started.
//!
//! Two modules decide when and where a run happens: `pool` shares threads among students, and
//! `queue` sends runs to other machines.

mod builds;
mod compiler_cache;
mod failure_analysis;
mod leftovers;
mod pool;
pub mod queue;
mod recipe;
pub mod sandbox;
mod search_paths;
mod submission_folder;
mod tool_wrappers;
mod traces;

pub use builds::BuildHandle;
pub use pool::{Finished, Job, Lane, Limits, OWN_FAULT, Owner, Pool, Task, Turn, catch_panic};

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::{
    Blob, Ending, FeedbackFile, Input, Language, NEXT_PASS, OnException, Program, Purpose, Run,
    RunLimits, RunRecord, RunSpec,
};
use crate::sources::Family;
use crate::text;
use builds::{Builds, Built};
use compiler_cache::CompilerCache;
use failure_analysis::FailureAnalyser;
use recipe::{Files, Recipe};
use sandbox::{Command, Compiled, Dialogue, Execution, Fault, Invocation, Sandbox};

/// The exit status with which an interactor accepts. After any other ending the verdict is settled,
/// so the submission is stopped.
const ACCEPTED: Ending = Ending::Exited(42);
/// How many more times a run is tried if it only just exceeds the time limit.
const MORE_TRIES: usize = 2;
const MAX_FEEDBACK_FILES: usize = 64;
/// How many lines are kept from the start of a log, and how many from its end.
const LOG_LINES: usize = 15;
const LOG_LINE_LETTERS: usize = 200;

/// A function that returns the bytes of a file that a spec names by its digest.
pub type ReadBlob<'a> = &'a dyn Fn(Blob) -> anyhow::Result<Arc<[u8]>>;

/// A run's record, and the bytes of the outputs that it names.
pub struct Ran {
    pub record: RunRecord,
    pub outputs: Vec<Output>,
}

/// What a run printed, or a feedback file that it wrote.
pub struct Output {
    pub bytes: Vec<u8>,
    /// True if the bytes must be stored whatever their size. If false, they are needed only until
    /// they have been checked.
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

/// Runs programs on this machine. Several threads may share one runner, and with it the builds.
pub struct Runner {
    sandbox: Sandbox,
    builds: Builds,
    compiler_cache: CompilerCache,
    machine: Arc<str>,
}

impl Runner {
    /// Makes a runner that hides the `private` folders from programs, and keeps compiled programs
    /// in the folder `builds`.
    pub fn new(private: &[PathBuf], builds: PathBuf) -> Self {
        Self {
            sandbox: Sandbox::new(private, builds),
            builds: Builds::default(),
            compiler_cache: CompilerCache::default(),
            machine: machine().into(),
        }
    }

    /// Returns handles for the spec's program and its partner, in that order. While the handles are
    /// held, each of the programs is compiled at most once.
    pub fn reserve(&self, spec: &RunSpec) -> Vec<BuildHandle> {
        spec.and_partner()
            .map(|spec| self.builds.handle(&spec.program))
            .collect()
    }

    /// Compiles the program if necessary, and runs it. If the judge itself fails, the record is a
    /// [`RunRecord::Fault`].
    pub fn run(&self, spec: &RunSpec, read: ReadBlob) -> Ran {
        let once = || {
            let mut outputs = Vec::new();
            let mut record = self
                .try_run(spec, read, &mut outputs)
                .unwrap_or_else(|fault| RunRecord::Fault(fault.0));
            if let Some(run) = record.run_mut() {
                run.machine = Some(self.machine.clone());
            }
            Ran { record, outputs }
        };
        run_and_retry_near_miss(cpu_limit_ms(spec) + grace_ms(spec), once)
    }

    fn try_run(
        &self,
        spec: &RunSpec,
        read: ReadBlob,
        outputs: &mut Vec<Output>,
    ) -> Result<RunRecord, Fault> {
        let handles = self.reserve(spec);
        let built = self.build(&handles[0], &spec.program, read)?;
        let program_invocation = match invocation(spec, built, read)? {
            Ok(_) if spec.purpose == Purpose::Building => {
                return Ok(RunRecord::Ran(placeholder_run()));
            }
            Ok(invocation) => invocation,
            Err(compiler) => return Ok(RunRecord::NotBuilt(*compiler)),
        };
        let Some(partner) = &spec.partner else {
            return Ok(RunRecord::Ran(record(
                self.sandbox.run(&program_invocation)?,
                spec,
                built,
                &program_invocation,
                outputs,
            )));
        };
        let partner_built = self.build(&handles[1], &partner.program, read)?;
        let partner_invocation = match invocation(partner, partner_built, read)? {
            Ok(invocation) => tool_wrappers::flushing_each_line(invocation),
            Err(compiler) => return Ok(RunRecord::PartnerNotBuilt(*compiler)),
        };
        let Dialogue {
            submission: execution,
            interactor: reply,
            is_flooded,
        } = self.sandbox.run_interactive(
            &program_invocation,
            &partner_invocation,
            |interactor| interactor.ending != ACCEPTED,
        )?;
        Ok(RunRecord::Talked {
            is_flooded,
            has_partner_ended_first: execution
                .as_ref()
                .is_none_or(|execution| reply.ended < execution.ended),
            program: execution.map_or_else(placeholder_run, |execution| {
                record(execution, spec, built, &program_invocation, outputs)
            }),
            partner: record(reply, partner, partner_built, &partner_invocation, outputs).into(),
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
            // Status 127 means that a wrapper such as `env` or `sh` could not find its command. If
            // a tool is missing, report the judge's fault and not a compile error.
            if let Compiled::Failed(Execution {
                ending: Ending::Exited(127),
                ..
            }) = compiled
            {
                for tool in program.language.tools() {
                    if !self.sandbox.finds(tool, &program.language.mounts)? {
                        return Err(Fault::lacking(tool, "not found"));
                    }
                }
            }
            Ok(Built {
                analyser: FailureAnalyser::of(&program.language, files, &compiled),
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
        let faster =
            self.compiler_cache
                .faster_command(&self.sandbox, language, &words, files, wanted);
        // If the faster command fails, run the plain one, so that the student sees the compiler's
        // usual messages.
        match faster.map(|(words, cache_file)| {
            self.sandbox
                .compile(Command { words, mounts }, files, Some(cache_file))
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

/// How long a submission may go on past its time limit. A busy machine slows a program by about
/// this much, so a run that ends within this time is worth another try.
fn grace_ms(spec: &RunSpec) -> u64 {
    if matches!(spec.purpose, Purpose::Submission(_)) {
        cpu_limit_ms(spec) / 5
    } else {
        0
    }
}

/// Calls `run`, and repeats a near miss to keep the fastest try. A near miss is a run that exceeded
/// its time limit, but ended by itself before the sandbox would have stopped it at `stopped_at_ms`.
fn run_and_retry_near_miss(stopped_at_ms: u64, mut run: impl FnMut() -> Ran) -> Ran {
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

/// Gathers what the sandbox needs to run a spec. If the program did not compile, the inner `Err`
/// holds the compiler's run.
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
                ..placeholder_run()
            }
            .into()));
        }
    };
    let language = &spec.program.language;
    let memory_mib = spec.limits.memory_mib;
    let files = spec
        .files
        .iter()
        .map(|(name, input)| Ok((name.clone(), bytes_of(*input, read)?)));
    let command = built.recipe.run_command(spec.limits);
    let command = submission_folder::start_there_if_used(spec, built.recipe.units(), command);
    let invocation = Invocation {
        build,
        command: Command {
            words: [command, spec.args.clone()].concat(),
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
    };
    Ok(Ok(match spec.on_exception {
        OnException::AsUsual => invocation,
        OnException::ReportCrash => {
            tool_wrappers::reporting_crashes(invocation, Family::of_program(&spec.program))
        }
    }))
}

/// Reads an input, and decodes it if the spec asks for that.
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

/// Turns the sandbox's report into a [`Run`], and adds the bytes that the caller needs to
/// `outputs`.
fn record(
    mut execution: Execution,
    spec: &RunSpec,
    built: &Built,
    invocation: &Invocation,
    outputs: &mut Vec<Output>,
) -> Run {
    // A checker's messages may quote the student's output, so they must not affect how it is taken
    // to have ended.
    let trouble = match spec.purpose {
        Purpose::Checking => None,
        _ => (built.analyser).analyse(&mut execution, invocation, spec.limits.memory_mib),
    };
    let log = match spec.purpose {
        Purpose::Checking => excerpt(&[&execution.stdout[..], &execution.stderr].concat()),
        _ => (execution.has_failed() || trouble.is_some())
            .then(|| excerpt(&execution.stderr))
            .flatten(),
    };
    let mut run = Run {
        log,
        trouble,
        crash_site: built.analyser.crash_site(&execution).map(Box::new),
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
    // Only so many files are kept, so put the next pass's input and the messages first.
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

/// Describes a file that a checker left in its feedback folder. Only a `.txt` or `.xml` file gets an
/// excerpt.
pub fn feedback_file(name: String, bytes: &[u8]) -> FeedbackFile {
    let excerpt = match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("txt") => excerpt(bytes),
        // An excerpt shortens long lines, so each tag ends a line.
        Some("xml") => excerpt(
            String::from_utf8_lossy(bytes)
                .replace('>', ">\n")
                .as_bytes(),
        ),
        _ => None,
    };
    FeedbackFile {
        name,
        blob: Blob::of(bytes),
        excerpt,
    }
}

/// A placeholder for a run that did not take place, or that was stopped because its verdict was
/// already settled.
fn placeholder_run() -> Run {
    Run::plain(Ending::Exited(0), Default::default(), Blob::of(b""))
}

/// Returns the first and last lines of a log, made safe to show. Returns `None` if the log is
/// blank.
fn excerpt(printed: &[u8]) -> Option<Arc<str>> {
    const ENOUGH_BYTES: usize = 16 << 10;
    let head_end = printed.len().min(ENOUGH_BYTES);
    let tail_start = printed.len().saturating_sub(ENOUGH_BYTES).max(head_end);
    let ends = [&printed[..head_end], &printed[tail_start..]].concat();
    let printed = text::visible_lines(&text::with_unix_line_ends(&String::from_utf8_lossy(&ends)));
    let mut lines: Vec<_> = printed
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
            let ran = run_and_retry_near_miss(1200, || {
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
