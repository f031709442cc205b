//! Makes the searches that explain failing programs, with only the workers that verdicts leave free.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::runs::Runs;
use crate::explain::{self, Lab, Stop};
use crate::grading::ExplainSpec;
use crate::judge::blobs::Blobs;
use crate::judge::{Course, OWN_FAULT};
use crate::model::{Blob, Digest, ProblemId, Purpose, RunRecord, RunSpec, StudentId};
use crate::runner::{BuildHandle, Ran, SpareTime, Worker};
use crate::store::{Changes, Replace};
use crate::workspace::lock;

/// For a program that takes its time without using the processor.
const MAX_CLOCK_TIME: Duration = Duration::from_secs(180);

pub struct Searches {
    pub spare_time: SpareTime<Runs>,
    /// The keys of each student's searches. One that drops out stops at its next run.
    pub wanted: Mutex<HashMap<StudentId, HashSet<Digest>>>,
}

pub struct SearchTask {
    pub student: StudentId,
    pub problem: ProblemId,
    pub spec: ExplainSpec,
    pub course: Course,
}

/// Runs programs at once, on this thread. The teacher's runs are stored like any other, and a student's only until
/// the search that they belong to is over.
pub struct Bench<'a> {
    spare_time: &'a SpareTime<Runs>,
    blobs: Blobs,
    search: Digest,
    is_wanted: &'a dyn Fn() -> bool,
    outputs: HashMap<Digest, Arc<[u8]>>,
    builds: HashMap<Digest, Vec<BuildHandle>>,
    time_left: Duration,
}

impl Searches {
    fn search(&self, SearchTask { student, problem, spec, course }: &SearchTask) -> Result<(), Stop> {
        let (key, store) = (spec.key(), &course.store);
        let folder = course.catalog.named(problem.as_str()).ok_or(Stop::Unwanted)?;
        // A classmate may have handed in the same program.
        if store.findings(key)?.is_some() {
            return Ok(());
        }
        let is_wanted = || lock(&self.wanted).get(student).is_some_and(|keys| keys.contains(&key));
        let mut bench = Bench::new(&self.spare_time, course.blobs(), key, &is_wanted);
        match explain::explain(&folder.problem, &folder.roles, spec, &mut bench) {
            Ok(findings) => {
                Ok(store.write(|to| to.add_findings(key, &findings).and_then(|()| to.forget_probes(key)))?)
            }
            Err(Stop::Unwanted) => Ok(store.write(|to| to.forget_probes(key))?),
            Err(stop) => Err(stop),
        }
    }
}

impl Worker for Searches {
    type Task = SearchTask;
    type Done = Result<(), Stop>;

    fn perform(&self, tasks: &[&Self::Task], _: &dyn Fn() -> bool) -> Vec<Self::Done> {
        tasks.iter().map(|task| self.search(task)).collect()
    }

    fn after_panic(_: &SearchTask) -> Self::Done {
        Err(Stop::Fault(OWN_FAULT.into()))
    }

    fn size(_: &Self::Done) -> u64 {
        0
    }
}

impl<'a> Bench<'a> {
    pub fn new(
        spare_time: &'a SpareTime<Runs>,
        blobs: Blobs,
        search: Digest,
        is_wanted: &'a dyn Fn() -> bool,
    ) -> Self {
        Self {
            spare_time,
            blobs,
            search,
            is_wanted,
            outputs: HashMap::new(),
            builds: HashMap::new(),
            time_left: MAX_CLOCK_TIME,
        }
    }

    fn recall(&mut self, spec: &RunSpec) -> anyhow::Result<Option<RunRecord>> {
        let Some((record, output)) = self.blobs.store.probe(self.search, spec.key())? else {
            return Ok(self.blobs.store.run(spec.key())?.filter(|record| !record.is_fault()));
        };
        self.outputs.insert(Digest::of(&output), output.into());
        Ok(Some(record))
    }
}

impl Lab for Bench<'_> {
    fn run(&mut self, spec: &RunSpec, given: &[Arc<[u8]>]) -> Result<RunRecord, Stop> {
        if let Some(record) = self.recall(spec)? {
            return Ok(record);
        }
        if self.time_left.is_zero() {
            return Err(Stop::Spent);
        }
        let turn = self.spare_time.wait().filter(|_| (self.is_wanted)()).ok_or(Stop::Unwanted)?;
        let (runner, began) = (self.spare_time.worker(), Instant::now());
        self.builds.entry(spec.program.digest).or_insert_with(|| runner.reserve(spec));
        let read = |blob: Blob| match given
            .iter()
            .find(|bytes| Blob::of(bytes) == blob)
            .or(self.outputs.get(&blob.digest))
        {
            Some(bytes) => Ok(bytes.clone()),
            None => self.blobs.read(blob),
        };
        let is_wanted = || (self.is_wanted)() && self.spare_time.is_open();
        let Ran { record, outputs } = runner.run(&[spec], &read, &is_wanted).pop().ok_or(Stop::Unwanted)?;
        drop(turn);
        self.time_left = self.time_left.saturating_sub(began.elapsed());
        if let RunRecord::Fault(cause) = record {
            return Err(Stop::Fault(cause));
        }
        let store = &self.blobs.store;
        if let Purpose::Probing(_) = spec.purpose {
            let output = outputs.into_iter().next().map(|output| output.bytes).unwrap_or_default();
            store.write(|to| to.add_probe(self.search, spec.key(), &record, &output))?;
            self.outputs.insert(Digest::of(&output), output.into());
        } else {
            let mut changes = Changes::default();
            changes
                .contents
                .extend(outputs.into_iter().map(|output| (Digest::of(&output.bytes), output.bytes)));
            changes.runs.push((spec.key(), record.clone(), Replace::Nothing));
            store.save(&[&changes])?;
        }
        Ok(record)
    }

    fn read(&mut self, output: Blob) -> Result<Arc<[u8]>, Stop> {
        Ok(self.outputs.get(&output.digest).cloned().map_or_else(|| self.blobs.read(output), Ok)?)
    }
}

impl From<anyhow::Error> for Stop {
    fn from(fault: anyhow::Error) -> Self {
        Self::Fault(format!("{fault:#}"))
    }
}
