//! Work that would hold up other students: running programs, explaining them, and reading or comparing large files.

mod large_files;
mod runs;
mod searches;

pub use large_files::Stalled;
pub use searches::Bench;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::blobs::{Blobs, Spool};
use super::{Course, Depth};
use crate::check::Finding;
use crate::config::{Config, default_workers};
use crate::grading::{CompareSpec, Need};
use crate::model::{Digest, ProblemId, StudentId, Verdict};
use crate::runner::{Capacity, Finished, Job, Owner, Pool, SpareTime};
use crate::store::{Changes, Replace, Store};
use crate::workspace::{ReadRules, lock};
use large_files::{Done, LargeFiles, Task};
use runs::{Output, RunTask, Runs};
use searches::{SearchTask, Searches};

/// A need that could not be met at once.
pub struct Unmet {
    pub problem: ProblemId,
    pub need: Need,
    pub replace: Replace,
}

/// Each pool is started when it is first needed.
pub struct Background {
    runs: Option<Pool<Runs>>,
    searches: Option<Pool<Searches>>,
    large_files: Option<Pool<LargeFiles>>,
    spools: HashMap<Owner, Arc<Spool>>,
    /// Nothing else may look at these students' folders meanwhile.
    taking_in: HashSet<StudentId>,
    /// Those whose last turn at taking in read everything and found nothing to store.
    pub stalled: HashMap<StudentId, Stalled>,
    pub faults: HashMap<CompareSpec, Finding>,
    folder: PathBuf,
    on_finish: Arc<dyn Fn() + Send + Sync>,
}

impl Background {
    /// Builds and long outputs wait in `folder`.
    pub fn new(folder: PathBuf, on_finish: Arc<dyn Fn() + Send + Sync>) -> Self {
        Self {
            runs: None,
            searches: None,
            large_files: None,
            spools: HashMap::new(),
            taking_in: HashSet::new(),
            stalled: HashMap::new(),
            faults: HashMap::new(),
            folder,
            on_finish,
        }
    }

    pub fn spool(&self, owner: &Owner) -> Arc<Spool> {
        self.spools.get(owner).cloned().unwrap_or_default()
    }

    pub fn is_taking_in(&self, student: &StudentId) -> bool {
        self.taking_in.contains(student)
    }

    /// Replaces whatever the owner was waiting for.
    pub fn submit(&mut self, config: &Config, owner: &Owner, blobs: &Blobs, unmet: Vec<Unmet>) -> Result<()> {
        let wanted: HashSet<_> =
            unmet.iter().flat_map(|it| it.need.outputs()).map(|blob| blob.digest).collect();
        let mut spool = self.spools.remove(owner).map(Arc::unwrap_or_clone).unwrap_or_default();
        spool.retain(|digest, _| wanted.contains(digest));
        let blobs = Arc::new(Blobs { spool: Arc::new(spool), ..blobs.clone() });
        self.spools.extend((!blobs.spool.is_empty()).then(|| (owner.clone(), blobs.spool.clone())));

        let (mut runs, mut comparisons) = (Vec::new(), Vec::new());
        for Unmet { problem, need, replace } in unmet {
            let (problem, blobs) = (Some(problem), blobs.clone());
            match need {
                Need::Compare(spec) => comparisons.push(Job {
                    key: spec.key(),
                    problem,
                    batch: None,
                    task: Task::Compare(spec, blobs),
                }),
                Need::Run(spec) => {
                    let worker = self.runs(config)?.worker();
                    let (builds, batch) = (worker.reserve(&spec), worker.batch_of(&spec));
                    runs.push(Job {
                        key: spec.key(),
                        problem,
                        batch,
                        task: RunTask { spec, replace, blobs, _builds: builds },
                    });
                }
                Need::Recall(_) | Need::Explain(_) => {}
            }
        }
        if let Some(pool) = &self.runs {
            pool.submit(owner, runs);
        }
        if self.large_files.is_some() || !comparisons.is_empty() {
            self.large_files()?.submit(owner, comparisons);
        }
        Ok(())
    }

    /// Replaces the searches that the student was waiting for with those among `unmet`.
    pub fn search(&mut self, student: &StudentId, course: &Course, unmet: &[Unmet]) -> Result<()> {
        let jobs = unmet.iter().filter_map(|Unmet { problem, need, .. }| {
            let Need::Explain(spec) = need else { return None };
            let task = SearchTask {
                student: student.clone(),
                problem: problem.clone(),
                spec: spec.clone(),
                course: course.clone(),
            };
            Some(Job { key: spec.key(), problem: Some(problem.clone()), batch: None, task })
        });
        let jobs: Vec<_> = jobs.collect();
        if self.searches.is_none() && !jobs.is_empty() {
            let worker =
                Searches { spare_time: self.spare_time(&course.config)?, wanted: Default::default() };
            let pool = Pool::start(
                "searches",
                Capacity::of(course.config.programs.workers.max(1)),
                worker,
                self.on_finish.clone(),
            );
            self.searches =
                Some(pool.context("cannot start a thread; check the limit on processes (`ulimit -u`)")?);
        }
        if let Some(pool) = &self.searches {
            lock(&pool.worker().wanted).insert(student.clone(), jobs.iter().map(|job| job.key).collect());
            pool.submit(&Owner::Student(student.clone()), jobs);
        }
        Ok(())
    }

    pub fn spare_time(&mut self, config: &Config) -> Result<SpareTime<Runs>> {
        self.runs(config).map(Pool::spare_time)
    }

    pub fn take_in(&mut self, student: &StudentId, course: &Course, rules: &ReadRules) -> Result<()> {
        let task = Task::TakeIn { student: student.clone(), course: course.clone(), rules: rules.clone() };
        self.large_files()?.submit(
            &Owner::Student(student.clone()),
            vec![Job { key: Digest::of(b"take in"), problem: None, batch: None, task }],
        );
        self.taking_in.insert(student.clone());
        Ok(())
    }

    /// For a student who has left the class.
    pub fn cancel(&mut self, student: &StudentId) {
        let owner = Owner::Student(student.clone());
        self.runs.iter().for_each(|pool| pool.submit(&owner, Vec::new()));
        self.searches.iter().for_each(|pool| _ = lock(&pool.worker().wanted).remove(student));
        self.spools.remove(&owner);
    }

    /// Stores what has finished, and gives the owners who now need grading again.
    pub fn collect(&mut self, store: &Store) -> Result<Vec<Owner>> {
        let (mut changes, mut owners, mut outcome) = (Changes::default(), Vec::new(), Ok(()));
        let runs = self.runs.iter().flat_map(|pool| pool.collect(|done| done.record.is_fault()));
        for Finished { owner, job, done } in runs {
            changes.runs.push((job.key, done.record, job.task.replace));
            for (digest, output) in done.outputs {
                match output {
                    Output::Kept(bytes) => _ = changes.contents.insert(digest, bytes),
                    Output::Spooled(file) => {
                        _ = Arc::make_mut(self.spools.entry(owner.clone()).or_default()).insert(digest, file)
                    }
                }
            }
            owners.push(owner);
        }
        for Finished { owner, done, .. } in self.large_files.iter().flat_map(|pool| pool.collect(|_| false)) {
            match done {
                Done::Compared(spec, judgement) if judgement.finding.verdict == Verdict::JudgeError => {
                    self.faults.insert(spec, judgement.finding);
                }
                Done::Compared(spec, judgement) => _ = changes.comparisons.insert(spec, *judgement),
                Done::TakenIn(student, stalled) => {
                    self.taking_in.remove(&student);
                    match stalled {
                        Ok(stalled) => self.stalled.extend(stalled.map(|stalled| (student, stalled))),
                        Err(fault) => outcome = Err(fault),
                    }
                }
            }
            owners.push(owner);
        }
        for Finished { owner, job, done } in
            self.searches.iter().flat_map(|pool| pool.collect(Result::is_err))
        {
            if let Err(stop) = done {
                tracing::warn!(
                    "the program of {} for {} could not be explained: {stop}",
                    job.task.student,
                    job.task.problem
                );
            }
            owners.push(owner);
        }
        let mut distinct = HashSet::new();
        owners.retain(|owner| distinct.insert(owner.clone()));
        store.save(&[&changes]).and(outcome).map(|()| owners)
    }

    /// Has the next [`Self::collect`] take every run that has finished.
    pub fn flush(&self) {
        self.runs.iter().for_each(Pool::flush);
    }

    /// Lets what the judge failed at be tried again.
    pub fn retry_faults(&mut self) {
        self.runs.iter().for_each(Pool::retry_failed);
        self.searches.iter().for_each(Pool::retry_failed);
        self.faults.clear();
    }

    /// For new settings. What was waiting is asked for again when its owner is next graded.
    pub fn stop_runs(&mut self) {
        (self.runs, self.searches) = (None, None);
    }

    /// The owners who are waiting for anything up to that depth.
    pub fn waiting(&self, depth: Depth) -> HashSet<Owner> {
        let (runs, files) = (
            self.runs.iter().flat_map(Pool::outstanding),
            self.large_files.iter().flat_map(Pool::outstanding),
        );
        let searches =
            self.searches.iter().filter(|_| depth == Depth::Explanations).flat_map(Pool::outstanding);
        runs.chain(files).chain(searches).map(|(owner, _)| owner).collect()
    }

    pub fn queued_runs(&self) -> usize {
        self.runs.iter().flat_map(Pool::outstanding).map(|(_, runs)| runs).sum()
    }

    pub fn has_large_files(&self) -> bool {
        self.large_files.as_ref().is_some_and(|pool| !pool.outstanding().is_empty())
    }

    fn runs(&mut self, config: &Config) -> Result<&Pool<Runs>> {
        let pool = match self.runs.take() {
            Some(pool) => pool,
            None => Pool::start(
                "runs",
                Runs::capacity(config),
                Runs::new(config, self.folder.clone())?,
                self.on_finish.clone(),
            )
            .context("cannot start the threads that run programs; lower `workers` under [programs]")?,
        };
        Ok(self.runs.insert(pool))
    }

    fn large_files(&mut self) -> Result<&Pool<LargeFiles>> {
        let pool = match self.large_files.take() {
            Some(pool) => pool,
            None => Pool::start(
                "large files",
                Capacity::of(default_workers().min(large_files::MAX_THREADS)),
                LargeFiles,
                self.on_finish.clone(),
            )
            .context("cannot start a thread; check the limit on processes (`ulimit -u`)")?,
        };
        Ok(self.large_files.insert(pool))
    }
}
