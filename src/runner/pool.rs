//! A fixed number of threads, shared fairly. A student has at most one of them at a time, and whoever has had the
//! least time goes next, so slow work delays only its owner.

use std::collections::{HashMap, HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::model::{Digest, ProblemId, StudentId};
use crate::workspace::lock;

/// Each handing over has its owner graded again, which costs as much as they have cases. So results are handed over
/// in this many lots, and not one by one, unless they are slow or large.
const LOTS: usize = 4;
const MAX_HELD_TIME: Duration = Duration::from_secs(5);
const MAX_HELD_BYTES: u64 = 32 << 20;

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

    fn perform(&self, task: &Self::Task) -> Self::Done;

    fn after_panic(task: &Self::Task) -> Self::Done;

    /// How much memory or disk the result takes until it is collected.
    fn size(done: &Self::Done) -> u64;
}

pub struct Job<Task> {
    /// The same job is not queued again while it is under way.
    pub key: Digest,
    /// Results are handed over when the owner's next job is for another problem.
    pub problem: Option<ProblemId>,
    pub task: Task,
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
    threads: usize,
    state: Mutex<State<W>>,
    has_work: Condvar,
    on_finish: Arc<dyn Fn() + Send + Sync>,
}

struct State<W: Worker> {
    queues: HashMap<Owner, Queue<W>>,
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
    served: Duration,
}

impl<W: Worker> Pool<W> {
    /// `on_finish` is called from another thread when [`Self::collect`] has something.
    pub fn start(
        name: &str,
        threads: usize,
        worker: W,
        on_finish: Arc<dyn Fn() + Send + Sync>,
    ) -> std::io::Result<Self> {
        let state =
            Mutex::new(State { queues: HashMap::new(), failed: HashSet::new(), lent: 0, is_closed: false });
        let pool =
            Self { shared: Arc::new(Shared { worker, threads, state, has_work: Condvar::new(), on_finish }) };
        for _ in 0..threads {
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
        let State { queues, failed, .. } = &mut *lock(&self.shared.state);
        let mut distinct = HashSet::new();
        jobs.retain(|job| {
            distinct.insert(job.key) && (failed.is_empty() || !failed.contains(&(owner.clone(), job.key)))
        });
        if jobs.is_empty() && !queues.contains_key(owner) {
            return;
        }
        // A newcomer starts level with the others, or a stream of newcomers would starve them.
        let served = queues.values().map(|queue| queue.served).min().unwrap_or_default();
        let queue = queues.entry(owner.clone()).or_insert_with(|| Queue::new(served));
        queue.waiting = jobs.into_iter().filter(|job| !queue.taken.contains(&job.key)).collect();
        queue.longest = queue.longest.max(queue.waiting.len());
        if queue.len() == 0 {
            queues.remove(owner);
        } else if queue.waiting.is_empty() && queue.running() == 0 {
            queue.is_due = true;
            (self.shared.on_finish)();
        }
        self.shared.has_work.notify_all();
    }

    /// The results that are due. Those that `has_failed` are held back from running again.
    pub fn collect(&self, has_failed: impl Fn(&W::Done) -> bool) -> Vec<Finished<W>> {
        let State { queues, failed, .. } = &mut *lock(&self.shared.state);
        let mut all = Vec::new();
        for queue in queues.values_mut().filter(|queue| queue.is_due) {
            (queue.is_due, queue.finished_bytes, queue.collected) = (false, 0, Instant::now());
            for finished in queue.finished.drain(..) {
                queue.taken.remove(&finished.job.key);
                failed.extend(has_failed(&finished.done).then(|| (finished.owner.clone(), finished.job.key)));
                all.push(finished);
            }
        }
        queues.retain(|_, queue| queue.len() > 0);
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

    /// `None` once the pool has gone.
    pub fn wait(&self) -> Option<SpareTurn<'_, W>> {
        let is_busy = |state: &mut State<W>| {
            let wanted = state.queues.iter().map(|(owner, queue)| match owner {
                Owner::Student(_) => queue.len().min(1),
                Owner::Problem(_) => queue.len(),
            });
            !state.is_closed && wanted.sum::<usize>() + state.lent >= self.0.threads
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
        while let Some((owner, job)) = self.next_job() {
            let started = Instant::now();
            let done = catch_unwind(AssertUnwindSafe(|| self.worker.perform(&job.task)));
            let done = done.unwrap_or_else(|_| W::after_panic(&job.task));
            let mut state = lock(&self.state);
            let Some(queue) = state.queues.get_mut(&owner) else { continue };
            queue.served += started.elapsed();
            let is_due = queue.finish(Finished { owner, job, done });
            drop(state);
            if is_due {
                (self.on_finish)();
            }
        }
    }

    fn next_job(&self) -> Option<(Owner, Job<W::Task>)> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            let ready = state.queues.iter_mut().filter(|(owner, queue)| {
                !queue.waiting.is_empty() && (queue.running() == 0 || matches!(owner, Owner::Problem(_)))
            });
            if let Some((owner, queue)) = ready.min_by_key(|(_, queue)| queue.served) {
                let job = queue.waiting.pop_front()?;
                queue.taken.insert(job.key);
                return Some((owner.clone(), job));
            }
            state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

impl<W: Worker> Queue<W> {
    fn new(served: Duration) -> Self {
        Self {
            waiting: VecDeque::new(),
            taken: HashSet::new(),
            finished: Vec::new(),
            finished_bytes: 0,
            is_due: false,
            longest: 0,
            collected: Instant::now(),
            served,
        }
    }

    fn len(&self) -> usize {
        self.waiting.len() + self.taken.len()
    }

    fn running(&self) -> usize {
        self.taken.len() - self.finished.len()
    }

    /// Says whether the results are due.
    fn finish(&mut self, finished: Finished<W>) -> bool {
        let ends_a_problem = self.waiting.front().is_none_or(|next| next.problem != finished.job.problem);
        self.finished_bytes += W::size(&finished.done);
        self.finished.push(finished);
        self.is_due |= ends_a_problem
            || self.finished.len() * LOTS >= self.longest
            || self.finished_bytes > MAX_HELD_BYTES
            || self.collected.elapsed() > MAX_HELD_TIME;
        self.is_due
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// Each job waits to be let through.
    struct Gate(Mutex<mpsc::Receiver<()>>);

    impl Worker for Gate {
        type Task = usize;
        type Done = usize;

        fn perform(&self, task: &usize) -> usize {
            _ = lock(&self.0).recv();
            *task
        }

        fn after_panic(_: &usize) -> usize {
            usize::MAX
        }

        fn size(_: &usize) -> u64 {
            0
        }
    }

    #[test]
    fn results_come_in_a_few_lots_and_no_job_is_done_twice() {
        let ((open, gate), (wake, woken)) = (mpsc::channel(), mpsc::channel());
        let pool =
            Pool::start("test", 1, Gate(Mutex::new(gate)), Arc::new(move || _ = wake.send(()))).unwrap();
        let (ann, mut done) = (Owner::Student(StudentId::new("ann")), Vec::new());
        let job = |task: usize| Job { key: Digest::of_value(&task), problem: None, task };
        for _ in 0..LOTS {
            pool.submit(&ann, (done.len()..1000).map(job).collect());
            (0..1000 / LOTS).for_each(|_| open.send(()).unwrap());
            woken.recv().unwrap();
            done.extend(pool.collect(|_| false).iter().map(|finished| finished.done));
        }
        assert_eq!((done, pool.outstanding()), ((0..1000).collect(), Vec::new()));
    }
}
