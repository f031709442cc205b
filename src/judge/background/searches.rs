//! Searches for why a program fails.
//!
//! A search is a chain of runs in which each result chooses the next run. So a whole search is one
//! job, which makes its runs on its own thread, and only in the time that runs for verdicts leave
//! spare.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::runs::ProgramRunner;
use super::task::Task;
use crate::explain::{self, Lab, Stop};
use crate::grading::ExplainSpec;
use crate::judge::blobs::Blobs;
use crate::model::{Blob, Digest, ProblemId, Purpose, RunRecord, RunSpec};
use crate::problems::Catalog;
use crate::runner::{BuildHandle, Ran, Turn};
use crate::store::{Changes, Replace, Store};

/// A search's budget counts CPU time, which a program that sleeps does not use. This limit ends
/// such a search.
const MAX_CLOCK_TIME: Duration = Duration::from_secs(180);

pub struct SearchTask {
    pub runner: Arc<ProgramRunner>,
    pub catalog: Arc<Catalog>,
    pub store: Arc<Store>,
    pub problem: ProblemId,
    pub spec: ExplainSpec,
}

impl SearchTask {
    /// Makes the search and stores its findings, unless the student stops waiting for them first.
    pub fn perform(&self, turn: &Turn<Task>) -> Result<()> {
        let Self {
            runner,
            catalog,
            store,
            problem,
            spec,
        } = self;
        let key = spec.key();
        let folder = catalog.named(problem.as_str()).ok_or(Stop::Unwanted)?;
        // A classmate may have handed in the same program, in which case the search is done
        // already.
        if store.findings(key)?.is_some() {
            return Ok(());
        }
        let lab = StoringLab::new(runner, Blobs::new(&catalog.library, store));
        let mut lab = StoringLab {
            search: key,
            turn: Some(turn),
            ..lab
        };
        match explain::explain(&folder.problem, &folder.roles, spec, &mut lab) {
            Ok(findings) => store.write(|to| {
                to.add_findings(key, &findings)
                    .and_then(|()| to.forget_probes(key))
            }),
            Err(Stop::Unwanted) => store.write(|to| to.forget_probes(key)),
            Err(stop) => Err(stop.into()),
        }
    }
}

/// A [`Lab`] that makes runs on the calling thread and stores each of them, so that an interrupted
/// search can resume where it stopped.
///
/// The runs of the teacher's programs are stored like any other run. The runs of a student's
/// program are called probes, and are stored only until their search is over.
pub struct StoringLab<'a> {
    runner: &'a ProgramRunner,
    blobs: Blobs,
    /// The key under which probes are stored.
    search: Digest,
    /// The pool job that this lab works for, through which it gives way to runs for verdicts.
    /// `None` in a command such as `audit`, where no verdicts are waiting.
    turn: Option<&'a Turn<'a, Task>>,
    probe_outputs: HashMap<Digest, Arc<[u8]>>,
    /// Keeps each program compiled from one run to the next.
    builds: HashMap<Digest, Vec<BuildHandle>>,
    time_left: Duration,
}

impl<'a> StoringLab<'a> {
    /// Makes a lab that belongs to no search, and never waits.
    pub fn new(runner: &'a ProgramRunner, blobs: Blobs) -> Self {
        Self {
            runner,
            blobs,
            search: Digest::of(b""),
            turn: None,
            probe_outputs: HashMap::new(),
            builds: HashMap::new(),
            time_left: MAX_CLOCK_TIME,
        }
    }

    /// Returns the stored record of this run, if there is one that is not a fault.
    fn recall(&mut self, spec: &RunSpec) -> Result<Option<RunRecord>> {
        let Some((record, output)) = self.blobs.store.probe(self.search, spec.key())? else {
            return Ok(self
                .blobs
                .store
                .run(spec.key())?
                .filter(|record| !record.is_fault()));
        };
        self.probe_outputs
            .insert(Digest::of(&output), output.into());
        Ok(Some(record))
    }

    /// Makes the run. `given` holds the bytes of files that the search made up, which are not in
    /// the store. Returns `None` if the run stopped being wanted while it waited in the queue.
    fn run_now(&mut self, spec: &RunSpec, given: &[Arc<[u8]>]) -> Option<Ran> {
        let began = Instant::now();
        self.builds
            .entry(spec.program.digest)
            .or_insert_with(|| self.runner.reserve(spec));
        let read = |blob: Blob| match given.iter().find(|bytes| Blob::of(bytes) == blob) {
            Some(bytes) => Ok(bytes.clone()),
            None => self.bytes_of(blob),
        };
        let ran = self
            .runner
            .run(&[spec], &read, &|| self.turn.is_none_or(Turn::is_wanted))
            .pop();
        self.time_left = self.time_left.saturating_sub(began.elapsed());
        ran
    }

    fn store(&mut self, spec: &RunSpec, Ran { record, outputs }: Ran) -> Result<RunRecord> {
        let store = &self.blobs.store;
        let mut outputs = outputs.into_iter().map(|output| output.bytes);
        if let Purpose::Probing(_) = spec.purpose {
            let output = outputs.next().unwrap_or_default();
            store.write(|to| to.add_probe(self.search, spec.key(), &record, &output))?;
            self.probe_outputs
                .insert(Digest::of(&output), output.into());
        } else {
            let mut changes = Changes::default();
            changes
                .contents
                .extend(outputs.map(|bytes| (Digest::of(&bytes), bytes)));
            changes
                .runs
                .push((spec.key(), record.clone(), Replace::Nothing));
            store.save(&[&changes])?;
        }
        Ok(record)
    }

    fn bytes_of(&self, blob: Blob) -> Result<Arc<[u8]>> {
        self.probe_outputs
            .get(&blob.digest)
            .cloned()
            .map_or_else(|| self.blobs.read(blob), Ok)
    }
}

impl Lab for StoringLab<'_> {
    fn run(&mut self, spec: &RunSpec, given: &[Arc<[u8]>]) -> Result<RunRecord, Stop> {
        if let Some(record) = self.recall(spec)? {
            return Ok(record);
        }
        if self.time_left.is_zero() {
            return Err(Stop::Spent);
        }
        let ran = match self.turn {
            Some(turn) => turn.in_spare_time(|| self.run_now(spec, given)).flatten(),
            None => self.run_now(spec, given),
        };
        match ran.ok_or(Stop::Unwanted)? {
            Ran {
                record: RunRecord::Fault(cause),
                ..
            } => Err(Stop::Fault(cause)),
            ran => Ok(self.store(spec, ran)?),
        }
    }

    fn read(&mut self, output: Blob) -> Result<Arc<[u8]>, Stop> {
        Ok(self.bytes_of(output)?)
    }
}

impl From<anyhow::Error> for Stop {
    fn from(fault: anyhow::Error) -> Self {
        Self::Fault(format!("{fault:#}"))
    }
}
