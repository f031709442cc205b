//! A fixed number of threads, shared fairly. A student has one of them at a time. Whoever came first is served to the
//! end, unless their work is slow, so slow work delays mostly its owner.

use std::collections::{HashMap, HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::model::{Digest, ProblemId, StudentId};
use crate::workspace::lock;

/// Each handing over has its owner graded again, which costs as much as they have cases. So results are handed over
/// in this many lots, and not one by one, unless they are slow or large.
const LOTS: usize = 4;
const MAX_BATCH: usize = 64;
const MAX_HELD_TIME: Duration = Duration::from_secs(5);
const MAX_HELD_BYTES: u64 = 32 << 20;

/// Enough to compile a program and run it on every case, if it is quick.
const QUICK_WORK: Duration = Duration::from_secs(3);
/// Each second of slow work puts its owner behind those who came up to this many seconds later.
const SLOW_WORK_WEIGHT: u32 = 30;

/// Who is waiting for a job.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Student(StudentId),
    /// The teacher's own programs for it.
    Problem(ProblemId),
}

pub trait Worker: Send + Sync + 'static {
    type Task: Send;
    type Done: Send;

    /// For jobs of one batch. It may do only the first few, or none once they are no longer wanted.
    fn perform(&self, tasks: &[&Self::Task], is_wanted: &dyn Fn() -> bool) -> Vec<Self::Done>;

    fn after_panic(task: &Self::Task) -> Self::Done;

    /// Such a result is handed over at once, as it may spare the student's other jobs.
    fn has_run_out_of_time(_: &Self::Done) -> bool {
        false
    }

    /// How much memory or disk the result takes until it is collected.
    fn size(done: &Self::Done) -> u64;
}

pub struct Job<Task> {
    /// The same job is not queued again while it is under way.
    pub key: Digest,
    /// Results are handed over when the owner's next job is for another problem.
    pub problem: Option<ProblemId>,
    /// Neighbouring jobs that have the same are taken together.
    pub batch: Option<Digest>,
    pub task: Task,
}

#[derive(Clone, Copy)]
pub struct Capacity {
    pub threads: usize,
    pub for_one_student: usize,
    /// Time is lent only while the pool's own jobs want fewer threads than this.
    pub lends_below: usize,
}

impl Capacity {
    pub fn of(threads: usize) -> Self {
        Self { threads, for_one_student: 1, lends_below: threads }
    }
}

pub struct Finished<W: Worker> {
    pub owner: Owner,
    pub job: Job<W::Task>,
    pub done: W::Done,
}

pub struct Pool<W: Worker> {
    shared: Arc<Shared<W>>,
}

/// Lends what the pool's own jobs leave free. They never wait for it.
pub struct SpareTime<W: Worker>(Arc<Shared<W>>);

/// One thread's worth, until it is dropped.
pub struct SpareTurn<'a, W: Worker>(&'a Shared<W>);

struct Shared<W: Worker> {
    worker: W,
    capacity: Capacity,
    state: Mutex<State<W>>,
    has_work: Condvar,
    on_finish: Arc<dyn Fn() + Send + Sync>,
}

struct State<W: Worker> {
    queues: HashMap<Owner, Queue<W>>,
    /// Of owners whose results are all collected, and who may ask for more because of them.
    kept_places: HashMap<Owner, Place>,
    /// Jobs that are not queued again until [`Pool::retry_failed`].
    failed: HashSet<(Owner, Digest)>,
    lent: usize,
    is_closed: bool,
}

struct Queue<W: Worker> {
    waiting: VecDeque<Job<W::Task>>,
    /// The keys of the jobs that are under way, or finished and not yet collected.
    taken: HashSet<Digest>,
    finished: Vec<Finished<W>>,
    finished_bytes: u64,
    is_due: bool,
    /// The most jobs that it has held.
    longest: usize,
    collected: Instant,
    /// The keys of the jobs that were last asked for.
    wanted: HashSet<Digest>,
    threads: usize,
    place: Place,
}

/// The earliest `turn` goes next.
#[derive(Clone, Copy)]
struct Place {
    turn: Instant,
    quick_time_left: Duration,
}

impl<W: Worker> Pool<W> {
    /// `on_finish` is called from another thread when [`Self::collect`] has something.
    pub fn start(
        name: &str,
        capacity: Capacity,
        worker: W,
        on_finish: Arc<dyn Fn() + Send + Sync>,
    ) -> std::io::Result<Self> {
        let state = Mutex::new(State {
            queues: HashMap::new(),
            kept_places: HashMap::new(),
            failed: HashSet::new(),
            lent: 0,
            is_closed: false,
        });
        let pool = Self {
            shared: Arc::new(Shared { worker, capacity, state, has_work: Condvar::new(), on_finish }),
        };
        for _ in 0..capacity.threads {
            let shared = pool.shared.clone();
            std::thread::Builder::new().name(name.into()).spawn(move || shared.work())?;
        }
        Ok(pool)
    }

    pub fn worker(&self) -> &W {
        &self.shared.worker
    }

    pub fn spare_time(&self) -> SpareTime<W> {
        SpareTime(self.shared.clone())
    }

    /// Replaces whatever the owner had waiting.
    pub fn submit(&self, owner: &Owner, mut jobs: Vec<Job<W::Task>>) {
        let State { queues, kept_places, failed, .. } = &mut *lock(&self.shared.state);
        let mut distinct = HashSet::new();
        jobs.retain(|job| {
            distinct.insert(job.key) && (failed.is_empty() || !failed.contains(&(owner.clone(), job.key)))
        });
        let place = kept_places.remove(owner);
        if jobs.is_empty() && !queues.contains_key(owner) {
            return;
        }
        let place = place.unwrap_or(Place { turn: Instant::now(), quick_time_left: QUICK_WORK });
        let queue = queues.entry(owner.clone()).or_insert_with(|| Queue::new(place));
        queue.wanted = distinct;
        queue.waiting = jobs.into_iter().filter(|job| !queue.taken.contains(&job.key)).collect();
        queue.longest = queue.longest.max(queue.waiting.len());
        if queue.len() == 0 {
            queues.remove(owner);
        } else if queue.waiting.is_empty() && queue.threads == 0 {
            queue.is_due = true;
            (self.shared.on_finish)();
        }
        self.shared.has_work.notify_all();
    }

    /// The results that are due. Those that `has_failed` are held back from running again.
    pub fn collect(&self, has_failed: impl Fn(&W::Done) -> bool) -> Vec<Finished<W>> {
        let State { queues, kept_places, failed, .. } = &mut *lock(&self.shared.state);
        let mut all = Vec::new();
        for queue in queues.values_mut().filter(|queue| queue.is_due) {
            (queue.is_due, queue.finished_bytes, queue.collected) = (false, 0, Instant::now());
            for finished in queue.finished.drain(..) {
                queue.taken.remove(&finished.job.key);
                failed.extend(has_failed(&finished.done).then(|| (finished.owner.clone(), finished.job.key)));
                all.push(finished);
            }
        }
        let emptied =
            queues.extract_if(|_, queue| queue.len() == 0).filter(|(_, queue)| !queue.wanted.is_empty());
        kept_places.extend(emptied.map(|(owner, queue)| (owner, queue.place)));
        if !all.is_empty() {
            self.shared.has_work.notify_all();
        }
        all
    }

    /// Makes every finished result due, as before a stop.
    pub fn flush(&self) {
        lock(&self.shared.state).queues.values_mut().for_each(|queue| queue.is_due = true);
    }

    pub fn retry_failed(&self) {
        lock(&self.shared.state).failed.clear();
    }

    /// The owners who have jobs waiting, under way or not yet collected, with how many.
    pub fn outstanding(&self) -> Vec<(Owner, usize)> {
        lock(&self.shared.state).queues.iter().map(|(owner, queue)| (owner.clone(), queue.len())).collect()
    }
}

impl<W: Worker> Drop for Pool<W> {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_work.notify_all();
    }
}

impl<W: Worker> SpareTime<W> {
    pub fn worker(&self) -> &W {
        &self.0.worker
    }

    pub fn is_open(&self) -> bool {
        !lock(&self.0.state).is_closed
    }

    /// `None` once the pool has gone.
    pub fn wait(&self) -> Option<SpareTurn<'_, W>> {
        let is_busy = |state: &mut State<W>| {
            let wanted = state.queues.iter().map(|(owner, queue)| match owner {
                Owner::Student(_) => queue.len().min(1),
                Owner::Problem(_) => queue.len(),
            });
            let (wanted, Capacity { threads, lends_below, .. }) = (wanted.sum::<usize>(), self.0.capacity);
            !state.is_closed && (wanted >= lends_below || wanted + state.lent >= threads)
        };
        let mut state =
            self.0.has_work.wait_while(lock(&self.0.state), is_busy).unwrap_or_else(PoisonError::into_inner);
        state.lent += 1;
        let is_open = !state.is_closed;
        drop(state);
        Some(SpareTurn(&self.0)).filter(|_| is_open)
    }
}

impl<W: Worker> Drop for SpareTurn<'_, W> {
    fn drop(&mut self) {
        lock(&self.0.state).lent -= 1;
        self.0.has_work.notify_all();
    }
}

impl<W: Worker> Shared<W> {
    fn work(&self) {
        while let Some((owner, jobs)) = self.next_batch() {
            let (started, tasks) = (Instant::now(), jobs.iter().map(|job| &job.task).collect::<Vec<_>>());
            let is_wanted = || {
                let state = lock(&self.state);
                !state.is_closed && jobs.iter().any(|job| state.queues[&owner].wanted.contains(&job.key))
            };
            let done = catch_unwind(AssertUnwindSafe(|| self.worker.perform(&tasks, &is_wanted)));
            let done = done.unwrap_or_else(|_| vec![W::after_panic(tasks[0])]);
            let mut state = lock(&self.state);
            let is_due = state
                .queues
                .get_mut(&owner)
                .is_some_and(|queue| queue.end_batch(&owner, jobs, done, started.elapsed()));
            drop(state);
            if is_due {
                (self.on_finish)();
            }
        }
    }

    fn next_batch(&self) -> Option<(Owner, Vec<Job<W::Task>>)> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let ready = state.queues.iter_mut().filter(|(owner, queue)| {
                !queue.waiting.is_empty()
                    && (queue.threads < self.capacity.for_one_student || matches!(owner, Owner::Problem(_)))
            });
            if let Some((owner, queue)) = ready.min_by_key(|(_, queue)| queue.place.turn) {
                return Some((owner.clone(), queue.take_batch()));
            }
            state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

impl<W: Worker> Queue<W> {
    fn new(place: Place) -> Self {
        Self {
            waiting: VecDeque::new(),
            taken: HashSet::new(),
            finished: Vec::new(),
            finished_bytes: 0,
            is_due: false,
            longest: 0,
            collected: Instant::now(),
            wanted: HashSet::new(),
            threads: 0,
            place,
        }
    }

    fn len(&self) -> usize {
        self.waiting.len() + self.taken.len()
    }

    fn take_batch(&mut self) -> Vec<Job<W::Task>> {
        let batch = self.waiting.front().and_then(|job| job.batch);
        let alike = self
            .waiting
            .iter()
            .take(MAX_BATCH)
            .take_while(|job| batch.is_some() && job.batch == batch)
            .count();
        let jobs: Vec<_> = self.waiting.drain(..alike.max(1)).collect();
        self.taken.extend(jobs.iter().map(|job| job.key));
        self.threads += 1;
        jobs
    }

    /// `done` may be shorter than `jobs`. Says whether the results are due.
    fn end_batch(
        &mut self,
        owner: &Owner,
        mut jobs: Vec<Job<W::Task>>,
        done: Vec<W::Done>,
        took: Duration,
    ) -> bool {
        self.threads -= 1;
        for job in jobs.split_off(done.len()).into_iter().rev() {
            self.taken.remove(&job.key);
            if self.wanted.contains(&job.key) {
                self.waiting.push_front(job);
            }
        }
        if matches!(owner, Owner::Student(_)) && done.iter().any(W::has_run_out_of_time) {
            // Those that still matter are asked for again.
            self.waiting.clear();
            self.place.quick_time_left = Duration::ZERO;
        }
        self.place.turn += took.saturating_sub(self.place.quick_time_left) * SLOW_WORK_WEIGHT;
        self.place.quick_time_left = self.place.quick_time_left.saturating_sub(took);
        jobs.into_iter()
            .zip(done)
            .for_each(|(job, done)| self.finish(Finished { owner: owner.clone(), job, done }));
        self.is_due |= self.waiting.is_empty();
        self.is_due
    }

    fn finish(&mut self, finished: Finished<W>) {
        let ends_a_problem = self.waiting.front().is_none_or(|next| next.problem != finished.job.problem);
        self.finished_bytes += W::size(&finished.done);
        self.finished.push(finished);
        self.is_due |= ends_a_problem
            || self.finished.len() * LOTS >= self.longest
            || self.finished_bytes > MAX_HELD_BYTES
            || self.collected.elapsed() > MAX_HELD_TIME;
    }
}

#[cfg(test)]
mod tests;
