//! Runs programs, on this machine or through the queue, and decides what is kept of their output.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use tempfile::{NamedTempFile, TempPath};

use super::failing_tools::{FailingTools, HELD_BACK, ToolRun};
use crate::config::Config;
use crate::judge::blobs::Blobs;
use crate::model::{Digest, Purpose, RunRecord, RunSpec};
use crate::runner::queue::{Dispatcher, Worker};
use crate::runner::{BuildHandle, Limits, Output, Owner, Ran, ReadBlob, Runner};
use crate::store::Replace;
use crate::workspace::{lock, make_private_folder};

/// A longer output is dropped once it has been checked, so that programs cannot fill the database.
const MAX_STORED_BYTES: usize = 16 << 10;

/// The limits on runs when a queue is used. Each thread then only waits for a worker, so there can
/// be many threads. A student gets three, so that a program in a language that no worker has does
/// not hold up the student's other programs. The judge cannot tell how busy the workers are, so
/// searches run only while no run for a verdict is waiting.
const QUEUE_LIMITS: Limits = Limits {
    threads: 128,
    for_one_student: 3,
    spare_below: 1,
};

/// Runs programs on this machine or through the queue, as the settings say.
pub struct ProgramRunner {
    location: RunLocation,
    spool_folder: PathBuf,
    failing_tools: Mutex<FailingTools>,
}

enum RunLocation {
    Here(Box<Runner>),
    Queue(Box<Dispatcher>),
}

/// One run, as a job for the pool.
pub struct RunTask {
    runner: Arc<ProgramRunner>,
    spec: RunSpec,
    pub replace: Replace,
    /// Set if the run is for a student, and waits for one of the teacher's programs.
    tool_run: Option<ToolRun>,
    blobs: Arc<Blobs>,
    /// Keeps the compiled programs for as long as this run is waiting.
    _builds: Vec<BuildHandle>,
}

/// A finished run, whose long outputs have been moved to disk.
pub struct KeptRun {
    pub record: RunRecord,
    pub outputs: Vec<(Digest, KeptOutput)>,
    pub output_bytes: u64,
}

pub enum KeptOutput {
    ForTheStore(Vec<u8>),
    /// In a temporary file, until the output has been checked.
    Spooled(Arc<TempPath>),
}

/// How many runs may be under way at once.
pub fn limits(config: &Config) -> Limits {
    if config.programs.queue.is_some() {
        QUEUE_LIMITS
    } else {
        Limits::of(config.programs.workers)
    }
}

/// Performs the runs of one batch. As with [`ProgramRunner::run`], there may be fewer results than
/// tasks.
pub fn perform(batch: &[&RunTask], is_wanted: &dyn Fn() -> bool) -> Vec<Result<KeptRun>> {
    // The task that was submitted last can read the files of the earlier tasks too.
    let Some(RunTask { runner, blobs, .. }) = batch.last() else {
        return Vec::new();
    };
    // The runs of a batch are for one owner, and have the same programs.
    if batch[0].is_held_back() {
        return batch.iter().map(|_| Err(anyhow!(HELD_BACK))).collect();
    }
    let specs: Vec<_> = batch.iter().map(|task| &task.spec).collect();
    let runs = runner.run(&specs, &|blob| blobs.read(blob), is_wanted);
    for (task, ran) in batch.iter().zip(&runs) {
        task.note_how_the_tool_did(&ran.record);
    }
    runs.into_iter().map(|ran| runner.keep(ran)).collect()
}

impl RunTask {
    pub fn new(
        runner: Arc<ProgramRunner>,
        owner: &Owner,
        spec: RunSpec,
        replace: Replace,
        blobs: Arc<Blobs>,
    ) -> Self {
        let tool_run = match (spec.tool(), owner) {
            (Some(tool), Owner::Student(student)) if spec.purpose != Purpose::Making => {
                Some(ToolRun {
                    tool: tool.digest,
                    student: student.clone(),
                    is_first_try: spec.repeat == 0,
                })
            }
            _ => None,
        };
        Self {
            _builds: runner.reserve(&spec),
            runner,
            spec,
            replace,
            tool_run,
            blobs,
        }
    }

    /// Whether the run waits for one of the teacher's programs, which may hang for everyone.
    pub fn waits_for_tool(&self) -> bool {
        self.spec.tool().is_some()
    }

    /// Whether it is time to make this run again, after its tool has failed twice.
    pub fn is_retry_due(&self) -> bool {
        !self.is_held_back()
            && lock(&self.runner.failing_tools).is_retry_due(self.spec.key(), Instant::now())
    }

    fn is_held_back(&self) -> bool {
        let is_held = |run| lock(&self.runner.failing_tools).is_held_back(run, Instant::now());
        self.tool_run.as_ref().is_some_and(is_held)
    }

    fn note_how_the_tool_did(&self, record: &RunRecord) {
        let mut tools = lock(&self.runner.failing_tools);
        if self.spec.repeat > 0 {
            tools.note_retry(self.spec.key(), Instant::now());
        }
        match (&self.tool_run, record) {
            (Some(run), _) if record.has_tool_hung() => tools.note_hang(run, Instant::now()),
            (Some(run), RunRecord::Ran(_) | RunRecord::Talked { .. }) => {
                tools.note_end_in_time(run)
            }
            _ => {}
        }
    }

    /// The key by which runs are grouped into batches, or `None` if there is no queue. With a
    /// queue, one program's runs go to one worker together, or else every worker would have to
    /// compile the program.
    pub fn batch(&self) -> Option<Digest> {
        let programs = || {
            self.spec
                .and_partner()
                .map(|spec| spec.program.digest)
                .collect::<Vec<_>>()
        };
        matches!(self.runner.location, RunLocation::Queue(_)).then(|| Digest::of_value(&programs()))
    }
}

impl ProgramRunner {
    /// Builds and long outputs are kept in `folder`.
    pub fn start(config: &Config, folder: PathBuf) -> Result<Self> {
        let private = config.paths.private();
        let location = match &config.programs.queue {
            None => RunLocation::Here(Runner::new(&private, folder.clone()).into()),
            Some(queue) => {
                let workers = config.programs.workers;
                let mounts = config
                    .languages
                    .iter()
                    .flat_map(|language| language.mounts.clone())
                    .collect();
                let station =
                    (workers > 0).then(|| Worker::new(&private, folder.clone(), workers, mounts));
                RunLocation::Queue(Dispatcher::start(queue.clone(), station)?.into())
            }
        };
        Ok(Self {
            location,
            spool_folder: folder,
            failing_tools: Mutex::default(),
        })
    }

    /// The spec's programs are compiled at most once while the returned handles are held.
    pub fn reserve(&self, spec: &RunSpec) -> Vec<BuildHandle> {
        if let RunLocation::Here(runner) = &self.location {
            runner.reserve(spec)
        } else {
            Vec::new()
        }
    }

    /// Runs specs of one program, in order. With a queue, there may be results for only the first
    /// few specs, or for none once `is_wanted` returns false.
    pub fn run(
        &self,
        specs: &[&RunSpec],
        read: ReadBlob,
        is_wanted: &dyn Fn() -> bool,
    ) -> Vec<Ran> {
        match &self.location {
            RunLocation::Here(runner) => specs.iter().map(|spec| runner.run(spec, read)).collect(),
            RunLocation::Queue(dispatcher) => dispatcher.run(specs, read, is_wanted),
        }
    }

    /// Decides where each of a run's outputs is kept. A fault of the runner becomes an error.
    fn keep(&self, Ran { record, outputs }: Ran) -> Result<KeptRun> {
        if let RunRecord::Fault(cause) = record {
            bail!(cause);
        }
        let output_bytes = outputs.iter().map(|output| output.bytes.len() as u64).sum();
        let outputs: Result<_, _> = outputs
            .into_iter()
            .map(|output| self.keep_output(output))
            .collect();
        let outputs = outputs.map_err(|error| {
            anyhow!(
                "cannot keep a program's output ({error}). Check the free space in the state folder"
            )
        })?;
        Ok(KeptRun {
            record,
            outputs,
            output_bytes,
        })
    }

    fn keep_output(
        &self,
        Output {
            bytes,
            must_be_kept,
        }: Output,
    ) -> std::io::Result<(Digest, KeptOutput)> {
        let digest = Digest::of(&bytes);
        if must_be_kept || bytes.len() <= MAX_STORED_BYTES {
            return Ok((digest, KeptOutput::ForTheStore(bytes)));
        }
        make_private_folder(&self.spool_folder)?;
        let mut file = NamedTempFile::new_in(&self.spool_folder)?;
        file.write_all(&bytes)?;
        Ok((digest, KeptOutput::Spooled(file.into_temp_path().into())))
    }
}
