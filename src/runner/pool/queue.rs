//! The jobs in one lane: whose job goes next, and when an owner's results are due to be collected.
//!
//! Owners are served in order of arrival, and all of one owner's jobs start before the next
//! owner's. An owner whose work is slow moves back in that order, so slow work delays mostly its
//! own owner. If every thread is waiting for a teacher's program, a job of another problem may start
//! beyond the limit; see [`has_room`]. Nothing here starts a thread or waits.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Finished, Job, Limits, Owner, Task};
use crate::model::{Digest, ProblemId};

/// Roughly how many lots an owner's results are delivered in. Each delivery grades the owner again,
/// at a cost that grows with the number of cases, so results are not delivered one by one. They are
/// delivered sooner if they are slow to come or large.
pub(super) const LOTS: usize = 4;
const MAX_HELD_TIME: Duration = Duration::from_secs(5);
const MAX_HELD_BYTES: u64 = 32 << 20;
const MAX_BATCH: usize = 64;
/// How far a limit on threads may be exceeded, to get past teacher's programs that may have hung.
const MAX_EXTRA_THREADS: usize = 3;

/// The time that an owner may use without losing their place. It is enough to compile a quick
/// program and run it on every case.
const QUICK_WORK: Duration = Duration::from_secs(3);
/// Each second past [`QUICK_WORK`] puts the owner behind those who came up to this many seconds
/// later.
const SLOW_WORK_WEIGHT: u32 = 30;

pub(super) struct LaneQueue<T: Task> {
    pub generation: u64,
    limits: Limits,
    running: Vec<RunningBatch>,
    /// Only the owners who have a job that is waiting, under way, or not yet collected.
    owners: HashMap<Owner, OwnerQueue<T>>,
    /// The places of owners whose results have all been collected. Those results may lead them to
    /// ask for more, such as a checker's run, and that should not send them to the back.
    kept_places: HashMap<Owner, Place>,
    failed: HashSet<(Owner, Digest)>,
}

struct OwnerQueue<T: Task> {
    waiting: VecDeque<Job<T>>,
    /// The keys of the jobs that are under way, or finished and not yet collected.
    taken: HashSet<Digest>,
    /// The keys of the jobs that the owner last asked for.
    wanted: HashSet<Digest>,
    finished: Vec<Finished<T>>,
    finished_bytes: u64,
    is_due: bool,
    /// The most jobs that have been waiting at once, which sets the size of a lot.
    most_waiting: usize,
    last_collected: Instant,
    running: Vec<RunningBatch>,
    place: Place,
}

/// What the limits need to know of a batch that is under way.
#[derive(Clone, PartialEq)]
enum RunningBatch {
    Ordinary,
    /// See [`Task::may_hang_for_everyone`].
    MayHang(Option<ProblemId>),
}

/// An owner's place in the order of service.
#[derive(Clone, Copy)]
struct Place {
    /// When the owner came, plus the penalty for slow work. The earliest goes next.
    turn: Instant,
    quick_time_left: Duration,
}

impl<T: Task> LaneQueue<T> {
    pub fn new(limits: Limits, generation: u64) -> Self {
        Self {
            generation,
            limits,
            running: Vec::new(),
            owners: HashMap::new(),
            kept_places: HashMap::new(),
            failed: HashSet::new(),
        }
    }

    /// Replaces the owner's waiting jobs, leaving out repeats and those that have failed or are
    /// already under way. Returns whether the owner's results are now due, or `None` if the owner
    /// had no jobs and still has none.
    pub fn replace_jobs(&mut self, owner: &Owner, mut jobs: Vec<Job<T>>) -> Option<bool> {
        let has_failed =
            |key| !self.failed.is_empty() && self.failed.contains(&(owner.clone(), key));
        let mut wanted = HashSet::new();
        jobs.retain(|job| wanted.insert(job.key) && !has_failed(job.key));
        let kept_place = self.kept_places.remove(owner);
        if jobs.is_empty() && !self.owners.contains_key(owner) {
            return None;
        }
        let place = kept_place.unwrap_or(Place {
            turn: Instant::now(),
            quick_time_left: QUICK_WORK,
        });
        let queue = self
            .owners
            .entry(owner.clone())
            .or_insert_with(|| OwnerQueue::new(place));
        queue.wanted = wanted;
        queue.waiting = jobs
            .into_iter()
            .filter(|job| !queue.taken.contains(&job.key))
            .collect();
        queue.most_waiting = queue.most_waiting.max(queue.waiting.len());
        if queue.len() == 0 {
            self.owners.remove(owner);
            return Some(false);
        }
        // No further result is coming, so there is no reason to hold back those that are here.
        let has_ended = queue.waiting.is_empty() && queue.running.is_empty();
        queue.is_due |= has_ended;
        Some(has_ended)
    }

    /// Takes the next batch, if the limits allow one to start. [`Self::end_batch`] must follow.
    pub fn begin_batch(&mut self) -> Option<(Owner, Vec<Job<T>>)> {
        let Limits {
            threads,
            for_one_student,
            ..
        } = self.limits;
        let running = &self.running;
        let has_ordinary_batch = running.contains(&RunningBatch::Ordinary);
        if threads == 0 || running.len() >= threads && has_ordinary_batch {
            return None;
        }
        let ready = self.owners.iter_mut().filter_map(|(owner, queue)| {
            let share = match owner {
                Owner::Student(_) => for_one_student,
                Owner::Problem(_) | Owner::Course => usize::MAX,
            };
            let next = queue.waiting.iter().position(|job| {
                has_room(running, threads, job) && has_room(&queue.running, share, job)
            })?;
            Some((owner, queue, next))
        });
        let (owner, queue, next) = ready.min_by_key(|(_, queue, _)| queue.place.turn)?;
        let jobs = queue.begin_batch(next);
        self.running.push(RunningBatch::of(&jobs));
        Some((owner.clone(), jobs))
    }

    /// Records the results of a batch, which may be fewer than its jobs. Returns whether the
    /// owner's results are due.
    pub fn end_batch(
        &mut self,
        owner: &Owner,
        jobs: Vec<Job<T>>,
        results: Vec<Result<T::Output>>,
        took: Duration,
    ) -> bool {
        RunningBatch::of(&jobs).remove_from(&mut self.running);
        self.owners
            .get_mut(owner)
            .is_some_and(|queue| queue.end_batch(owner, jobs, results, took))
    }

    pub fn collect(&mut self) -> Vec<Finished<T>> {
        let mut all = Vec::new();
        for queue in self.owners.values_mut().filter(|queue| queue.is_due) {
            all.extend(queue.collect());
        }
        let failed = all.iter().filter(|finished| finished.result.is_err());
        self.failed
            .extend(failed.map(|finished| (finished.owner.clone(), finished.job.key)));
        for (owner, queue) in self.owners.extract_if(|_, queue| queue.len() == 0) {
            if !queue.wanted.is_empty() {
                self.kept_places.insert(owner, queue.place);
            }
        }
        all
    }

    pub fn flush(&mut self) {
        self.owners
            .values_mut()
            .for_each(|queue| queue.is_due = true);
    }

    pub fn retry_failed(&mut self) {
        self.failed.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    pub fn has_results_due(&self) -> bool {
        self.owners.values().any(|queue| queue.is_due)
    }

    pub fn outstanding(&self) -> Vec<(Owner, usize)> {
        self.owners
            .iter()
            .map(|(owner, queue)| (owner.clone(), queue.len()))
            .collect()
    }

    pub fn has_job(&self, owner: &Owner, key: Digest) -> bool {
        let Some(queue) = self.owners.get(owner) else {
            return false;
        };
        queue.taken.contains(&key) || queue.waiting.iter().any(|job| job.key == key)
    }

    pub fn wants_any(&self, owner: &Owner, keys: &[Digest]) -> bool {
        self.owners
            .get(owner)
            .is_some_and(|queue| keys.iter().any(|key| queue.wanted.contains(key)))
    }

    /// The most batches that could start before any other ends.
    pub fn threads_that_may_start(&self) -> usize {
        self.limits.threads + MAX_EXTRA_THREADS - self.running.len()
    }

    /// How many of the lane's threads its own jobs do not want. An owner whose results have yet to
    /// be collected still wants a thread, since those results may lead to more jobs.
    pub fn spare_threads(&self) -> usize {
        let wanted = self.owners.iter().map(|(owner, queue)| match owner {
            Owner::Student(_) => queue.len().min(1),
            Owner::Problem(_) | Owner::Course => queue.len(),
        });
        let wanted: usize = wanted.sum();
        if wanted < self.limits.spare_below {
            self.limits.threads.saturating_sub(wanted)
        } else {
            0
        }
    }
}

/// Whether `job` may start beside the `running` batches, under a limit on threads.
///
/// A broken checker hangs on every student's work, and would take every thread. So the limit gives
/// way if all of the running batches wait for the teacher's programs of other problems.
fn has_room<T>(running: &[RunningBatch], limit: usize, job: &Job<T>) -> bool {
    let is_for_another_problem =
        |batch: &RunningBatch| matches!(batch, RunningBatch::MayHang(it) if *it != job.problem);
    running.len() < limit
        || running.len() < limit + MAX_EXTRA_THREADS && running.iter().all(is_for_another_problem)
}

impl RunningBatch {
    fn of<T: Task>(jobs: &[Job<T>]) -> Self {
        if jobs[0].task.may_hang_for_everyone() {
            Self::MayHang(jobs[0].problem.clone())
        } else {
            Self::Ordinary
        }
    }

    fn remove_from(&self, running: &mut Vec<Self>) {
        if let Some(at) = running.iter().position(|batch| batch == self) {
            running.swap_remove(at);
        }
    }
}

impl<T: Task> OwnerQueue<T> {
    fn new(place: Place) -> Self {
        Self {
            waiting: VecDeque::new(),
            taken: HashSet::new(),
            wanted: HashSet::new(),
            finished: Vec::new(),
            finished_bytes: 0,
            is_due: false,
            most_waiting: 0,
            last_collected: Instant::now(),
            running: Vec::new(),
            place,
        }
    }

    fn len(&self) -> usize {
        self.waiting.len() + self.taken.len()
    }

    /// Takes the batch that begins with the waiting job at position `first`.
    fn begin_batch(&mut self, first: usize) -> Vec<Job<T>> {
        let batch = self.waiting[first].batch;
        let alike = self
            .waiting
            .range(first..)
            .take(MAX_BATCH)
            .take_while(|job| batch.is_some() && job.batch == batch);
        let size = alike.count().max(1);
        let jobs: Vec<_> = self.waiting.drain(first..first + size).collect();
        self.taken.extend(jobs.iter().map(|job| job.key));
        self.running.push(RunningBatch::of(&jobs));
        jobs
    }

    fn end_batch(
        &mut self,
        owner: &Owner,
        mut jobs: Vec<Job<T>>,
        results: Vec<Result<T::Output>>,
        took: Duration,
    ) -> bool {
        RunningBatch::of(&jobs).remove_from(&mut self.running);
        for undone in jobs.split_off(results.len()).into_iter().rev() {
            self.taken.remove(&undone.key);
            if self.wanted.contains(&undone.key) {
                self.waiting.push_front(undone);
            }
        }
        if matches!(owner, Owner::Student(_))
            && results.iter().flatten().any(T::has_run_out_of_time)
        {
            // The grader may now skip the student's later cases. It asks again for those that still
            // matter.
            self.waiting.clear();
            self.place.quick_time_left = Duration::ZERO;
        }
        self.place.turn += took.saturating_sub(self.place.quick_time_left) * SLOW_WORK_WEIGHT;
        self.place.quick_time_left = self.place.quick_time_left.saturating_sub(took);
        for (job, result) in jobs.into_iter().zip(results) {
            self.add_finished(Finished {
                owner: owner.clone(),
                job,
                result,
            });
        }
        self.is_due |= self.waiting.is_empty();
        self.is_due
    }

    fn add_finished(&mut self, finished: Finished<T>) {
        let ends_a_problem = self
            .waiting
            .front()
            .is_none_or(|next| next.problem != finished.job.problem);
        self.finished_bytes += finished.result.as_ref().map_or(0, T::size);
        self.finished.push(finished);
        self.is_due |= ends_a_problem
            || self.finished.len() * LOTS >= self.most_waiting
            || self.finished_bytes > MAX_HELD_BYTES
            || self.last_collected.elapsed() > MAX_HELD_TIME;
    }

    fn collect(&mut self) -> Vec<Finished<T>> {
        self.is_due = false;
        self.finished_bytes = 0;
        self.last_collected = Instant::now();
        for finished in &self.finished {
            self.taken.remove(&finished.job.key);
        }
        std::mem::take(&mut self.finished)
    }
}
