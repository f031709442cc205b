//! A fixed number of workers. A student has at most one of them at a time, and whoever has had the least time goes
//! next, so a slow program delays only its author.

use std::collections::{HashMap, HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Job, Program, outcome};
use crate::check::{AnswerKey, Judgement};
use crate::model::{Digest, StudentId, Verdict};
use crate::runner::sandbox::{Build, Compiled, Fault, Sandbox};
use crate::workspace::lock;

pub struct Pool {
    shared: Arc<Shared>,
}

pub struct Finished {
    pub student: StudentId,
    pub key: Digest,
    pub judgement: Judgement,
}

struct Shared {
    state: Mutex<State>,
    has_work: Condvar,
    sandbox: Sandbox,
    on_finish: Arc<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct State {
    queues: HashMap<StudentId, Queue>,
    finished: Vec<Finished>,
    /// Runs that must not be queued again: under way, not yet collected, or failed since the last retry.
    taken: HashSet<(StudentId, Digest)>,
    failed: Vec<(StudentId, Digest)>,
    is_closed: bool,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    built: Option<Arc<Built>>,
    served: Duration,
    is_running: bool,
}

struct Built {
    program: Digest,
    /// An `Err` is the judgement for every case.
    build: Result<Build, Judgement>,
}

struct Turn {
    student: StudentId,
    program: Arc<Program>,
    source: Arc<[u8]>,
    case: Arc<AnswerKey>,
    built: Option<Arc<Built>>,
}

impl Pool {
    pub fn start(
        workers: usize,
        sandbox: Sandbox,
        on_finish: Arc<dyn Fn() + Send + Sync>,
    ) -> std::io::Result<Self> {
        let pool = Self {
            shared: Arc::new(Shared {
                state: Mutex::default(),
                has_work: Condvar::new(),
                sandbox,
                on_finish,
            }),
        };
        for _ in 0..workers {
            let shared = pool.shared.clone();
            std::thread::Builder::new().name("runs".into()).spawn(move || shared.work())?;
        }
        Ok(pool)
    }

    /// Replaces whatever the student had waiting.
    pub fn submit(&self, student: &StudentId, mut jobs: Vec<Job>) {
        let mut state = lock(&self.shared.state);
        for job in &mut jobs {
            job.cases.retain(|case| !state.taken.contains(&(student.clone(), job.program.run_key(case))));
        }
        jobs.retain(|job| !job.cases.is_empty());
        // A newcomer starts level with the others, or a stream of newcomers would starve them.
        let served = state
            .queues
            .values()
            .map(|queue| queue.served)
            .min()
            .filter(|_| !jobs.is_empty())
            .unwrap_or_default();
        state.queues.entry(student.clone()).or_insert(Queue { served, ..Queue::default() }).jobs =
            jobs.into();
        state.forget_if_done(student);
        self.shared.has_work.notify_one();
    }

    pub fn collect(&self) -> Vec<Finished> {
        let mut state = lock(&self.shared.state);
        let finished = std::mem::take(&mut state.finished);
        for run in &finished {
            let taken = (run.student.clone(), run.key);
            match run.judgement.finding.verdict {
                Verdict::JudgeError => state.failed.push(taken),
                _ => _ = state.taken.remove(&taken),
            }
        }
        finished
    }

    /// Lets the runs that the judge failed at be queued again.
    pub fn forgive(&self) {
        let State { taken, failed, .. } = &mut *lock(&self.shared.state);
        failed.drain(..).for_each(|run| _ = taken.remove(&run));
    }

    /// The students who have runs waiting, under way or not yet collected, with how many.
    pub fn outstanding(&self) -> HashMap<StudentId, usize> {
        let state = lock(&self.shared.state);
        let waiting = |queue: &Queue| {
            usize::from(queue.is_running) + queue.jobs.iter().map(|job| job.cases.len()).sum::<usize>()
        };
        let mut counts: HashMap<_, _> =
            state.queues.iter().map(|(student, queue)| (student.clone(), waiting(queue))).collect();
        state.finished.iter().for_each(|run| *counts.entry(run.student.clone()).or_default() += 1);
        counts
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_work.notify_all();
    }
}

impl Shared {
    fn work(&self) {
        while let Some(mut turn) = self.next_turn() {
            let started = Instant::now();
            let judgement = catch_unwind(AssertUnwindSafe(|| self.run(&mut turn)));
            let judgement = judgement.unwrap_or_else(|_| {
                outcome::of_fault(&Fault("a fault in dropjudge itself; see its log".into()))
            });
            let mut state = lock(&self.state);
            let queue = state.queues.entry(turn.student.clone()).or_default();
            (queue.built, queue.is_running, queue.served) =
                (turn.built, false, queue.served + started.elapsed());
            state.forget_if_done(&turn.student);
            state.finished.push(Finished {
                student: turn.student,
                key: turn.program.run_key(&turn.case),
                judgement,
            });
            drop(state);
            (self.on_finish)();
        }
    }

    fn next_turn(&self) -> Option<Turn> {
        let mut state = lock(&self.state);
        while !state.is_closed {
            match state.next_turn() {
                Some(turn) => return Some(turn),
                None => state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner),
            }
        }
        None
    }

    fn run(&self, turn: &mut Turn) -> Judgement {
        let program = &turn.program;
        turn.built.take_if(|built| built.program != program.digest);
        let built = turn.built.get_or_insert_with(|| {
            let build = match self.sandbox.compile(&program.language, &turn.source) {
                Ok(Compiled::Built(build)) => Ok(build),
                Ok(Compiled::Failed(run)) => Err(outcome::of_failed_build(&run)),
                Err(fault) => Err(outcome::of_fault(&fault)),
            };
            Arc::new(Built { program: program.digest, build })
        });
        match &built.build {
            Ok(build) => {
                match self.sandbox.run(build, turn.case.input(), program.limits, program.output_bytes) {
                    Ok(run) => outcome::of_run(&run, program, &turn.case),
                    Err(fault) => outcome::of_fault(&fault),
                }
            }
            Err(judgement) => judgement.clone(),
        }
    }
}

impl State {
    fn next_turn(&mut self) -> Option<Turn> {
        let ready = self.queues.iter_mut().filter(|(_, queue)| !queue.is_running && !queue.jobs.is_empty());
        let (student, queue) = ready.min_by_key(|(_, queue)| queue.served)?;
        let job = queue.jobs.front_mut()?;
        let (program, source, case) = (job.program.clone(), job.source.clone(), job.cases.pop_front()?);
        queue.jobs.pop_front_if(|job| job.cases.is_empty());
        queue.is_running = true;
        self.taken.insert((student.clone(), program.run_key(&case)));
        Some(Turn { student: student.clone(), program, source, case, built: queue.built.clone() })
    }

    fn forget_if_done(&mut self, student: &StudentId) {
        if self.queues.get(student).is_some_and(|queue| queue.jobs.is_empty() && !queue.is_running) {
            self.queues.remove(student);
        }
    }
}
