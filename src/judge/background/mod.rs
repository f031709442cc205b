//! Work that would hold up other students if the grading thread did it: running programs, searching
//! for why they fail, reading or comparing large files, and scanning `problems/`.
//!
//! [`Background`] turns such work into jobs for one [`Pool`], and stores their results. `task.rs`
//! lists the kinds of job, `failing_tools.rs` keeps a broken checker from using up the workers, and
//! each of the other files does one kind of job.

mod failing_tools;
mod large_files;
mod runs;
mod searches;
mod task;
mod tries;

pub use large_files::StalledIntake;
pub use searches::StoringLab;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::blobs::{Blobs, Spool};
use super::problem_scan::{ProblemScan, ScanTask};
use super::{Course, Depth, Try, TryRequester, needs};
use crate::check::Finding;
use crate::config::{Config, default_workers};
use crate::grading::{CompareSpec, Need};
use crate::model::{Digest, ProblemId, RunRecord, StudentId};
use crate::problems::{Catalog, Loader};
use crate::runner::{Finished, Job, Lane, Limits, Owner, Pool};
use crate::store::{Changes, Replace, Store};
use crate::workspace::{ReadRules, RenderCache};
use runs::{KeptOutput, ProgramRunner, RunTask};
use searches::SearchTask;
use task::{Done, Task};
use tries::TryTask;

/// The lanes whose jobs meet needs or take in files, and whose results [`Background::collect`]
/// takes. The result of a problem scan is taken by [`Background::finish_scan`] instead.
const GRADING_LANES: [Lane; 3] = [Lane::LargeFiles, Lane::Runs, Lane::Searches];
/// The key of a job that meets no need, and so has no need's key. An owner has at most one such
/// job: for a student it is a turn at taking in large files, and for the course it is the problem
/// scan.
const SOLE_JOB: Digest = Digest([0; 32]);

/// A need that could not be met at once.
pub struct Unmet {
    pub problem: ProblemId,
    pub need: Need,
    /// Whether the result of a run is to replace the record that is already stored for it.
    pub replace: Replace,
}

/// The pool of background jobs, and the results that are kept in memory between passes.
pub struct Background {
    pool: Pool<Task>,
    /// Started when a program first has to run, so that a course of output files needs no sandbox
    /// and no queue.
    runner: Option<Arc<ProgramRunner>>,
    /// Remembers the files in `problems/` from one scan to the next.
    loader: Arc<Mutex<Loader>>,
    /// Each owner's long outputs that are waiting to be checked.
    spools: HashMap<Owner, Arc<Spool>>,
    /// The students whose last turn at taking in large files found nothing to store. Another turn
    /// would not help, so they are graded without the files that remain.
    pub stalled: HashMap<StudentId, StalledIntake>,
    /// The comparisons that failed, each with the `JE` that stands in for it until
    /// [`Self::retry_faults`].
    pub faults: HashMap<CompareSpec, Finding>,
    folder: PathBuf,
    /// How many tries have been queued, which gives each its own key.
    try_count: u64,
}

impl Background {
    /// Builds and long outputs are kept in `folder`. `on_results` is called when there is something
    /// to collect.
    pub fn new(folder: PathBuf, on_results: impl Fn() + Send + Sync + 'static) -> Self {
        let pool = Pool::new(on_results);
        pool.reset(Lane::ProblemScan, Limits::of(1));
        pool.reset(
            Lane::LargeFiles,
            Limits::of(default_workers().min(large_files::MAX_THREADS)),
        );
        Self {
            pool,
            runner: None,
            loader: Arc::default(),
            spools: HashMap::new(),
            stalled: HashMap::new(),
            faults: HashMap::new(),
            folder,
            try_count: 0,
        }
    }

    /// Queues a job for each need, in the lane for its kind. The jobs replace whatever the owner
    /// was waiting for before.
    ///
    /// A search needs the whole problem, which it finds in `catalog`. With no catalog, no search is
    /// made.
    pub fn submit(
        &mut self,
        config: &Config,
        catalog: Option<&Arc<Catalog>>,
        owner: &Owner,
        blobs: &Blobs,
        unmet: Vec<Unmet>,
    ) -> Result<()> {
        let blobs = Arc::new(Blobs {
            spool: self.trim_spool(owner, &unmet),
            ..blobs.clone()
        });
        let mut jobs = Vec::new();
        for Unmet {
            problem,
            need,
            replace,
        } in unmet
        {
            let key = need.key();
            let is_retry = matches!(need, Need::Retry(_));
            let (lane, task) = match (need, catalog) {
                (Need::Compare(spec), _) => (Lane::LargeFiles, Task::Compare(spec, blobs.clone())),
                (Need::Run(spec) | Need::Retry(spec), _) => {
                    let runner = self.runner(config)?;
                    let run = RunTask::new(runner, owner, spec, replace, blobs.clone());
                    if is_retry && !run.is_retry_due() {
                        continue;
                    }
                    (Lane::Runs, Task::Run(run))
                }
                (Need::Explain(spec), Some(catalog)) => {
                    let search = SearchTask {
                        runner: self.runner(config)?,
                        catalog: catalog.clone(),
                        store: blobs.store.clone(),
                        problem: problem.clone(),
                        spec,
                    };
                    (Lane::Searches, Task::Search(search))
                }
                (Need::Explain(_), None) | (Need::Recall(_), _) => continue,
            };
            jobs.push((
                lane,
                Job {
                    key,
                    problem: Some(problem),
                    batch: task.batch(),
                    task,
                },
            ));
        }
        GRADING_LANES.into_iter().try_for_each(|lane| {
            let in_lane = jobs.extract_if(.., |(its_lane, _)| *its_lane == lane);
            self.pool
                .submit(lane, owner, in_lane.map(|(_, job)| job).collect())
        })
    }

    /// The long outputs of the owner's runs that have yet to be checked.
    pub fn spool(&self, owner: &Owner) -> Arc<Spool> {
        self.spools.get(owner).cloned().unwrap_or_default()
    }

    /// Deletes the owner's long outputs that no remaining need reads, and returns the rest.
    fn trim_spool(&mut self, owner: &Owner, unmet: &[Unmet]) -> Arc<Spool> {
        let Some(mut spool) = self.spools.remove(owner) else {
            return Arc::default();
        };
        let wanted: HashSet<_> = unmet
            .iter()
            .flat_map(|it| it.need.outputs())
            .map(|blob| blob.digest)
            .collect();
        Arc::make_mut(&mut spool).retain(|digest, _| wanted.contains(digest));
        if !spool.is_empty() {
            self.spools.insert(owner.clone(), spool.clone());
        }
        spool
    }

    /// Queues one turn at reading a student's large files.
    pub fn take_in(&self, student: &StudentId, course: &Course, rules: &ReadRules) -> Result<()> {
        let task = Task::TakeIn {
            student: student.clone(),
            course: course.clone(),
            rules: rules.clone(),
        };
        self.submit_sole_job(Lane::LargeFiles, &Owner::Student(student.clone()), task)
    }

    /// Queues a try, in place of any that the student has waiting.
    pub fn start_try(
        &mut self,
        config: &Config,
        tried: Try,
        requester: TryRequester,
    ) -> Result<()> {
        let owner = Owner::Student(tried.student.clone());
        let task = TryTask {
            runner: self.runner(config)?,
            tried,
            requester,
        };
        self.try_count += 1;
        let job = Job {
            key: Digest::of_value(&self.try_count),
            problem: None,
            batch: None,
            task: Task::Try(task.into()),
        };
        // The pool keeps an owner's place in line until they ask for nothing. Without this, a
        // student who keeps trying would stay ahead of everyone else.
        self.pool.submit(Lane::Tries, &owner, Vec::new())?;
        self.pool.submit(Lane::Tries, &owner, vec![job])
    }

    fn answer_tries(&self) {
        for Finished { job, result, .. } in self.pool.collect(&[Lane::Tries]) {
            if let (Task::Try(task), Ok(Done::Tried(Some(view)))) = (job.task, result) {
                (task.requester.reply)(*view);
            }
        }
    }

    /// Whether a job is taking in the student's large files. Meanwhile nothing else may read the
    /// student's folder, or one file could become two attempts.
    pub fn is_taking_in(&self, student: &StudentId) -> bool {
        self.pool
            .has_job(Lane::LargeFiles, &Owner::Student(student.clone()), SOLE_JOB)
    }

    /// Starts a scan of `problems/`, unless one is already under way.
    pub fn start_scan(
        &self,
        course: Course,
        rules: ReadRules,
        render_cache: Arc<RenderCache>,
    ) -> Result<()> {
        let scan = ScanTask {
            course,
            rules,
            render_cache,
            loader: self.loader.clone(),
        };
        self.submit_sole_job(Lane::ProblemScan, &Owner::Course, Task::Scan(scan))
    }

    pub fn is_scanning(&self) -> bool {
        self.pool
            .has_job(Lane::ProblemScan, &Owner::Course, SOLE_JOB)
    }

    /// Waits for the scan under way. Returns `None` if there is none, or if it has not ended within
    /// `timeout`.
    pub fn finish_scan(&self, timeout: Duration) -> Result<Option<ProblemScan>> {
        self.pool.wait(&[Lane::ProblemScan], timeout);
        let finished = self.pool.collect(&[Lane::ProblemScan]).pop();
        match finished.map(|finished| finished.result).transpose()? {
            Some(Done::Scanned(scan)) => Ok(Some(*scan)),
            _ => Ok(None),
        }
    }

    fn submit_sole_job(&self, lane: Lane, owner: &Owner, task: Task) -> Result<()> {
        self.pool.submit(
            lane,
            owner,
            vec![Job {
                key: SOLE_JOB,
                problem: None,
                batch: None,
                task,
            }],
        )
    }

    /// Withdraws the work of a student who has left the class.
    pub fn cancel(&mut self, student: &StudentId) {
        let owner = Owner::Student(student.clone());
        self.pool.cancel(&owner);
        self.spools.remove(&owner);
    }

    /// Blocks until [`Self::collect`] has something, or no work is left.
    pub fn wait(&self) {
        self.pool.wait(&GRADING_LANES, Duration::MAX);
    }

    /// Stores the results that are due, and returns the owners who now need grading again.
    pub fn collect(&mut self, store: &Store) -> Result<Vec<Owner>> {
        self.answer_tries();
        let mut changes = Changes::default();
        let mut owners = Vec::new();
        let mut outcome = Ok(());
        for finished in self.pool.collect(&GRADING_LANES) {
            owners.push(finished.owner.clone());
            outcome = outcome.and(self.record(finished, &mut changes));
        }
        let mut distinct = HashSet::new();
        owners.retain(|owner| distinct.insert(owner.clone()));
        store.save(&[&changes]).and(outcome).map(|()| owners)
    }

    /// Puts one job's result where the grader will find it. A failed run or comparison becomes a
    /// `JE` for its case, and a failed search only goes to the log. Any other failure is returned.
    fn record(&mut self, finished: Finished<Task>, changes: &mut Changes) -> Result<()> {
        let Finished { owner, job, result } = finished;
        match (job.task, result) {
            (Task::Run(run), Ok(Done::Ran(ran))) => {
                changes.runs.push((job.key, ran.record, run.replace));
                for (digest, output) in ran.outputs {
                    match output {
                        KeptOutput::ForTheStore(bytes) => {
                            _ = changes.contents.insert(digest, bytes)
                        }
                        KeptOutput::Spooled(file) => {
                            Arc::make_mut(self.spools.entry(owner.clone()).or_default())
                                .insert(digest, file);
                        }
                    }
                }
            }
            (Task::Run(run), Err(fault)) => {
                changes
                    .runs
                    .push((job.key, RunRecord::Fault(format!("{fault:#}")), run.replace));
            }
            (Task::Compare(spec, _), Ok(Done::Compared(judgement))) => {
                changes.comparisons.insert(spec, *judgement);
            }
            (Task::Compare(spec, _), Err(fault)) => {
                _ = self.faults.insert(spec, needs::judge_error(&fault))
            }
            (Task::TakeIn { student, .. }, Ok(Done::TakenIn(Some(stalled)))) => {
                self.stalled.insert(student, stalled);
            }
            (Task::Search(SearchTask { problem, .. }), Err(fault)) => {
                tracing::warn!(
                    "the program of {owner} for {problem} could not be explained: {fault:#}"
                );
            }
            (_, result) => return result.map(drop),
        }
        Ok(())
    }

    /// Makes the next [`Self::collect`] take every result that has finished.
    pub fn flush(&self) {
        self.pool.flush();
    }

    /// Lets the jobs that failed be tried again.
    pub fn retry_faults(&mut self) {
        self.pool.retry_failed();
        self.faults.clear();
    }

    /// The owners who are waiting for a verdict or, with [`Depth::Explanations`], for a verdict or
    /// an explanation.
    pub fn waiting(&self, depth: Depth) -> HashSet<Owner> {
        let lanes = match depth {
            Depth::Verdicts => &[Lane::LargeFiles, Lane::Runs][..],
            Depth::Explanations => &GRADING_LANES,
        };
        lanes
            .iter()
            .flat_map(|lane| self.pool.outstanding(*lane))
            .map(|(owner, _)| owner)
            .collect()
    }

    pub fn queued_runs(&self) -> usize {
        self.pool
            .outstanding(Lane::Runs)
            .iter()
            .map(|(_, runs)| runs)
            .sum()
    }

    pub fn has_large_files(&self) -> bool {
        !self.pool.outstanding(Lane::LargeFiles).is_empty()
    }

    /// Returns the runner for programs, and starts it if this is the first run under the current
    /// settings.
    pub fn runner(&mut self, config: &Config) -> Result<Arc<ProgramRunner>> {
        if let Some(runner) = &self.runner {
            return Ok(runner.clone());
        }
        let runner = Arc::new(ProgramRunner::start(config, self.folder.clone())?);
        self.pool.reset(Lane::Runs, runs::limits(config));
        self.pool
            .reset(Lane::Searches, Limits::of(config.programs.workers.max(1)));
        self.pool.reset(Lane::Tries, tries::limits(config));
        Ok(self.runner.insert(runner).clone())
    }

    /// Abandons every run and search, because the settings have changed. The jobs are queued again
    /// when their owners are next graded.
    pub fn stop_runs(&mut self) {
        self.runner = None;
        self.pool.reset(Lane::Runs, Limits::default());
        self.pool.reset(Lane::Searches, Limits::default());
        self.pool.reset(Lane::Tries, Limits::default());
    }
}
