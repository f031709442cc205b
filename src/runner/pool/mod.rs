//! The one pool of threads for work that must not hold up the thread that grades.
//!
//! Each job belongs to an [`Owner`], who is waiting for it, and goes in a [`Lane`]. A job that has
//! started cannot be interrupted, so a single line ordered by priority would let slow work of one
//! kind take every thread. Instead each lane has its own limit on threads, and the pool starts
//! enough threads that no lane ever waits for another.
//!
//! Every kind of job waits, fails and stops in the same way:
//!
//! - [`Pool::submit`] replaces what an owner has waiting in a lane. `queue.rs` decides which owner
//!   goes next.
//! - Results stay in the pool until [`Pool::collect`] takes them.
//! - A job fails by returning an error or by panicking. It is not run again until
//!   [`Pool::retry_failed`].
//! - A long job asks [`Turn::is_wanted`] between its steps. The answer is no once its owner has
//!   stopped asking for it, its lane has been reset, or the pool has been dropped.

mod queue;
#[cfg(test)]
mod tests;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use crate::model::{Digest, ProblemId, StudentId};
use crate::workspace::lock;
use queue::LaneQueue;

/// What a person is told about a panic. The panic's own message goes to the log.
pub const OWN_FAULT: &str = "a fault in dropjudge itself; see its log";

/// Who is waiting for a job.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Student(StudentId),
    /// A problem waits for the runs of the teacher's programs.
    Problem(ProblemId),
    /// The whole course waits for a scan of `problems/`.
    Course,
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Student(student) => student.fmt(f),
            Self::Problem(problem) => problem.fmt(f),
            Self::Course => f.write_str("the course"),
        }
    }
}

/// A kind of job that must never wait for the other kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    ProblemScan,
    LargeFiles,
    /// Runs of programs that a verdict depends on.
    Runs,
    /// Searches for why a program fails. These give way to [`Lane::Runs`], through
    /// [`Turn::in_spare_time`].
    Searches,
    /// Students' tries, which give way to [`Lane::Runs`] as searches do.
    Tries,
}

/// How many threads a lane may use at once. The default allows no threads.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub threads: usize,
    /// The most threads that one student's jobs may use at once.
    pub for_one_student: usize,
    /// The lane has time to spare only while its own jobs want fewer threads than this.
    pub spare_below: usize,
}

impl Limits {
    /// Each student gets one of the threads at a time, and every thread that is not wanted is
    /// spare.
    pub fn of(threads: usize) -> Self {
        Self {
            threads,
            for_one_student: 1,
            spare_below: threads,
        }
    }
}

/// The work of a job.
pub trait Task: Sized + Send + 'static {
    type Output: Send;

    /// Does the tasks of one batch, in order. It may return results for only the first few, or for
    /// none if they are no longer wanted. The others go back in the queue if they are still wanted.
    fn perform(batch: &[&Self], turn: &Turn<Self>) -> Vec<Result<Self::Output>>;

    /// Whether the task waits for one of the teacher's programs. If that program is broken, all of its
    /// problem's tasks may hang, so such tasks never keep another problem's tasks from starting.
    fn may_hang_for_everyone(&self) -> bool;

    /// Whether the output is of a program that ran out of time. The owner then gets the results at
    /// once, since their other jobs may no longer be needed.
    fn has_run_out_of_time(output: &Self::Output) -> bool;

    /// How many bytes of memory or disk the output takes until it is collected.
    fn size(output: &Self::Output) -> u64;
}

pub struct Job<T> {
    /// Identifies the work, so that an owner's job is not queued again while it is under way.
    pub key: Digest,
    /// The problem that the job is for. An owner's results become due as soon as their next job is
    /// for another problem.
    pub problem: Option<ProblemId>,
    /// Neighbouring jobs with the same value here are performed together, as one batch.
    pub batch: Option<Digest>,
    pub task: T,
}

pub struct Finished<T: Task> {
    pub owner: Owner,
    pub job: Job<T>,
    pub result: Result<T::Output>,
}

pub struct Pool<T: Task> {
    shared: Arc<Shared<T>>,
}

struct Shared<T: Task> {
    state: Mutex<State<T>>,
    /// Signalled when a job can start, when results are due, and when a waiting job should look
    /// again.
    changed: Condvar,
    on_results: Box<dyn Fn() + Send + Sync>,
}

struct State<T: Task> {
    lanes: [LaneQueue<T>; Lane::ALL.len()],
    threads: usize,
    /// The threads that are in a job. This includes jobs of a lane that has since been reset.
    busy_threads: usize,
    /// For each lane, the threads that are inside [`Turn::in_spare_time`]. The lanes are counted
    /// apart, so that a long search cannot keep a try waiting.
    spare_time_users: [usize; Lane::ALL.len()],
    is_closed: bool,
}

/// A running batch's link to the pool, through which the batch asks whether to go on.
pub struct Turn<'a, T: Task> {
    shared: &'a Shared<T>,
    lane: Lane,
    /// The lane's generation when the batch began. A reset starts a new generation.
    generation: u64,
    owner: &'a Owner,
    keys: Vec<Digest>,
}

impl Lane {
    pub const ALL: [Self; 5] = [
        Self::ProblemScan,
        Self::LargeFiles,
        Self::Runs,
        Self::Searches,
        Self::Tries,
    ];
}

impl<T: Task> Pool<T> {
    /// Makes a pool with no threads yet. Give each lane its limits with [`Self::reset`] before
    /// using it.
    ///
    /// `on_results` is called when [`Self::collect`] has something. It must not call back into the
    /// pool.
    pub fn new(on_results: impl Fn() + Send + Sync + 'static) -> Self {
        let state = State {
            lanes: Lane::ALL.map(|_| LaneQueue::new(Limits::default(), 0)),
            threads: 0,
            busy_threads: 0,
            spare_time_users: Default::default(),
            is_closed: false,
        };
        let shared = Shared {
            state: Mutex::new(state),
            changed: Condvar::new(),
            on_results: Box::new(on_results),
        };
        Self {
            shared: Arc::new(shared),
        }
    }

    /// Forgets everything in a lane, and sets the lane's limits. The results of jobs under way will
    /// be thrown away.
    pub fn reset(&self, lane: Lane, limits: Limits) {
        let queue = &mut lock(&self.shared.state).lanes[lane as usize];
        *queue = LaneQueue::new(limits, queue.generation + 1);
        self.shared.changed.notify_all();
    }

    /// Replaces the jobs that `owner` has waiting in a lane. It fails only if a thread cannot be
    /// started.
    pub fn submit(&self, lane: Lane, owner: &Owner, jobs: Vec<Job<T>>) -> Result<()> {
        let mut state = lock(&self.shared.state);
        if !jobs.is_empty() {
            self.start_threads(&mut state, lane)?;
        }
        self.replace_jobs(&mut state, lane, owner, jobs);
        Ok(())
    }

    /// Withdraws all of an owner's jobs, in every lane.
    pub fn cancel(&self, owner: &Owner) {
        let mut state = lock(&self.shared.state);
        for lane in Lane::ALL {
            self.replace_jobs(&mut state, lane, owner, Vec::new());
        }
    }

    /// Blocks until one of the lanes has results that are due, all of them are empty, or the
    /// timeout has passed.
    pub fn wait(&self, lanes: &[Lane], timeout: Duration) {
        let must_wait = |state: &mut State<T>| {
            let queues = || lanes.iter().map(|lane| state.lane(*lane));
            !queues().any(LaneQueue::has_results_due) && !queues().all(LaneQueue::is_empty)
        };
        drop(
            self.shared
                .changed
                .wait_timeout_while(lock(&self.shared.state), timeout, must_wait),
        );
    }

    /// Takes the results that are due from these lanes.
    pub fn collect(&self, lanes: &[Lane]) -> Vec<Finished<T>> {
        let mut state = lock(&self.shared.state);
        let mut finished = Vec::new();
        for lane in lanes {
            let queue = &mut state.lanes[*lane as usize];
            if queue.has_results_due() {
                finished.extend(queue.collect());
                self.shared.changed.notify_all();
            }
        }
        finished
    }

    /// Makes every finished result due, so that none is lost when the process stops.
    pub fn flush(&self) {
        lock(&self.shared.state)
            .lanes
            .iter_mut()
            .for_each(LaneQueue::flush);
    }

    /// Lets the jobs that have failed be submitted again.
    pub fn retry_failed(&self) {
        lock(&self.shared.state)
            .lanes
            .iter_mut()
            .for_each(LaneQueue::retry_failed);
    }

    /// Lists the owners who have jobs in a lane, each with how many. A job counts until its result
    /// is collected.
    pub fn outstanding(&self, lane: Lane) -> Vec<(Owner, usize)> {
        lock(&self.shared.state).lane(lane).outstanding()
    }

    /// Whether a job is waiting, under way, or finished and not yet collected.
    pub fn has_job(&self, lane: Lane, owner: &Owner, key: Digest) -> bool {
        lock(&self.shared.state).lane(lane).has_job(owner, key)
    }

    fn replace_jobs(&self, state: &mut State<T>, lane: Lane, owner: &Owner, jobs: Vec<Job<T>>) {
        let Some(is_due) = state.lanes[lane as usize].replace_jobs(owner, jobs) else {
            return;
        };
        self.shared.changed.notify_all();
        if is_due {
            (self.shared.on_results)();
        }
    }

    /// Starts enough threads for `lane`, and every other lane that has jobs, to reach their limits
    /// at once.
    fn start_threads(&self, state: &mut State<T>, lane: Lane) -> Result<()> {
        let in_use = Lane::ALL
            .into_iter()
            .filter(|other| *other == lane || !state.lane(*other).is_empty());
        let needed = state.busy_threads
            + in_use
                .map(|lane| state.lane(lane).threads_that_may_start())
                .sum::<usize>();
        while state.threads < needed {
            let shared = self.shared.clone();
            std::thread::Builder::new().name("background".into()).spawn(move || shared.work()).context(
                "cannot start a thread; check the limit on processes (`ulimit -u`), or lower `workers` under [programs]",
            )?;
            state.threads += 1;
        }
        Ok(())
    }
}

impl<T: Task> Drop for Pool<T> {
    /// Does not wait for the jobs under way. Their results would only be thrown away.
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.changed.notify_all();
    }
}

impl<T: Task> State<T> {
    fn lane(&self, lane: Lane) -> &LaneQueue<T> {
        &self.lanes[lane as usize]
    }
}

impl<T: Task> Shared<T> {
    /// The main loop of one thread, which performs batches until the pool is dropped.
    fn work(&self) {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let next = Lane::ALL
                .into_iter()
                .find_map(|lane| Some((lane, state.lanes[lane as usize].begin_batch()?)));
            let Some((lane, (owner, jobs))) = next else {
                state = self
                    .changed
                    .wait(state)
                    .unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let generation = state.lane(lane).generation;
            state.busy_threads += 1;
            drop(state);

            let began = Instant::now();
            let keys = jobs.iter().map(|job| job.key).collect();
            let turn = Turn {
                shared: self,
                lane,
                generation,
                owner: &owner,
                keys,
            };
            let tasks: Vec<_> = jobs.iter().map(|job| &job.task).collect();
            let results =
                catch_panic(|| T::perform(&tasks, &turn)).unwrap_or_else(|fault| vec![Err(fault)]);

            state = lock(&self.state);
            state.busy_threads -= 1;
            let queue = &mut state.lanes[lane as usize];
            if queue.generation == generation
                && queue.end_batch(&owner, jobs, results, began.elapsed())
            {
                self.changed.notify_all();
                (self.on_results)();
            }
        }
    }
}

impl<T: Task> Turn<'_, T> {
    /// Whether anyone is still waiting for a job of this batch.
    pub fn is_wanted(&self) -> bool {
        self.is_wanted_in(&lock(&self.shared.state))
    }

    /// Waits until [`Lane::Runs`] has time to spare, and then calls `work`. That lane never waits
    /// for `work` in return. Returns `None`, without calling `work`, if the batch is no longer
    /// wanted.
    pub fn in_spare_time<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        let must_wait = |state: &mut State<T>| {
            self.is_wanted_in(state)
                && state.lane(Lane::Runs).spare_threads()
                    <= state.spare_time_users[self.lane as usize]
        };
        let waited = self
            .shared
            .changed
            .wait_while(lock(&self.shared.state), must_wait);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if !self.is_wanted_in(&state) {
            return None;
        }
        state.spare_time_users[self.lane as usize] += 1;
        drop(state);
        let _in_use = SpareTimeInUse(self.shared, self.lane);
        Some(work())
    }

    fn is_wanted_in(&self, state: &State<T>) -> bool {
        let queue = state.lane(self.lane);
        !state.is_closed
            && queue.generation == self.generation
            && queue.wants_any(self.owner, &self.keys)
    }
}

/// Gives spare time back when it is dropped, even after a panic.
struct SpareTimeInUse<'a, T: Task>(&'a Shared<T>, Lane);

impl<T: Task> Drop for SpareTimeInUse<'_, T> {
    fn drop(&mut self) {
        lock(&self.0.state).spare_time_users[self.1 as usize] -= 1;
        self.0.changed.notify_all();
    }
}

/// Turns a panic into an error, so that a bug that one job meets does not end the thread that all
/// jobs depend on.
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!(OWN_FAULT))
}
