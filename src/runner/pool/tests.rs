//! Tests of the pool's threads and lanes, and of the order in which a lane serves its owners.

use std::sync::mpsc;

use super::queue::LOTS;
use super::*;

/// A test that waits this long has failed.
const PATIENCE: Duration = Duration::from_secs(60);
/// The output of a job that stands for a program that ran out of time.
const OUT_OF_TIME: usize = usize::MAX;

type Work = dyn Fn(&Turn<TestTask>) -> Result<usize> + Send;

struct TestTask {
    work: Box<Work>,
    may_hang: bool,
}

impl Task for TestTask {
    type Output = usize;

    fn perform(batch: &[&Self], turn: &Turn<Self>) -> Vec<Result<usize>> {
        vec![(batch[0].work)(turn)]
    }

    fn may_hang_for_everyone(&self) -> bool {
        self.may_hang
    }

    fn has_run_out_of_time(output: &usize) -> bool {
        *output == OUT_OF_TIME
    }

    fn size(_: &usize) -> u64 {
        0
    }
}

fn student(name: &str) -> Owner {
    Owner::Student(StudentId::new(name))
}

fn job(
    number: usize,
    work: impl Fn(&Turn<TestTask>) -> Result<usize> + Send + 'static,
) -> Job<TestTask> {
    Job {
        key: Digest::of_value(&number),
        problem: None,
        batch: None,
        task: TestTask {
            work: Box::new(work),
            may_hang: false,
        },
    }
}

fn quick_job(number: usize) -> Job<TestTask> {
    job(number, move |_| Ok(number))
}

fn pool_with_one_thread_a_lane() -> Pool<TestTask> {
    let pool = Pool::new(|| {});
    Lane::ALL
        .into_iter()
        .for_each(|lane| pool.reset(lane, Limits::of(1)));
    pool
}

/// Waits for a lane's next results, and returns their outputs or their errors' messages.
fn results(pool: &Pool<TestTask>, lane: Lane) -> Vec<Result<usize, String>> {
    pool.wait(&[lane], PATIENCE);
    let finished = pool.collect(&[lane]).into_iter();
    finished
        .map(|finished| finished.result.map_err(|fault| fault.to_string()))
        .collect()
}

/// A job that has started, and that goes on until the test lets it go.
struct HeldJob {
    release: mpsc::Sender<()>,
    was_wanted: mpsc::Receiver<bool>,
}

impl HeldJob {
    /// Starts job 0 for ann. With `is_in_spare_time`, the job is held inside
    /// [`Turn::in_spare_time`].
    fn start(pool: &Pool<TestTask>, lane: Lane, is_in_spare_time: bool) -> Self {
        let (release, released) = mpsc::channel();
        let (report, was_wanted) = mpsc::channel();
        let held = job(0, move |turn| {
            let hold = || {
                _ = report.send(turn.is_wanted());
                _ = released.recv();
                _ = report.send(turn.is_wanted());
            };
            if is_in_spare_time {
                turn.in_spare_time(hold);
            } else {
                hold();
            }
            Ok(0)
        });
        pool.submit(lane, &student("ann"), vec![held]).unwrap();
        assert_eq!(was_wanted.recv_timeout(PATIENCE), Ok(true));
        Self {
            release,
            was_wanted,
        }
    }

    /// Lets the job end, and returns whether it was still wanted.
    fn release(self) -> bool {
        self.release.send(()).unwrap();
        self.was_wanted.recv_timeout(PATIENCE).unwrap()
    }
}

#[test]
fn no_lane_waits_for_the_others() {
    for free_lane in Lane::ALL {
        let pool = pool_with_one_thread_a_lane();
        let others = Lane::ALL.into_iter().filter(|lane| *lane != free_lane);
        let _held: Vec<_> = others
            .map(|lane| HeldJob::start(&pool, lane, false))
            .collect();
        pool.submit(free_lane, &student("bob"), vec![quick_job(1)])
            .unwrap();
        assert_eq!(results(&pool, free_lane), [Ok(1)], "{free_lane:?}");
    }
}

#[test]
fn a_run_does_not_wait_for_a_search_that_is_using_spare_time() {
    let pool = pool_with_one_thread_a_lane();
    let _search = HeldJob::start(&pool, Lane::Searches, true);
    pool.submit(Lane::Runs, &student("bob"), vec![quick_job(1)])
        .unwrap();
    assert_eq!(results(&pool, Lane::Runs), [Ok(1)]);
}

#[test]
fn a_search_gets_no_spare_time_while_runs_want_every_thread() {
    let pool = pool_with_one_thread_a_lane();
    let run = HeldJob::start(&pool, Lane::Runs, false);
    let start_search = |name| {
        let (start, started) = mpsc::channel();
        let search = job(1, move |turn| {
            start.send(())?;
            turn.in_spare_time(|| 1).context("unwanted")
        });
        pool.submit(Lane::Searches, &student(name), vec![search])
            .unwrap();
        started.recv_timeout(PATIENCE).unwrap();
    };
    start_search("bob");
    pool.cancel(&student("bob"));
    assert_eq!(results(&pool, Lane::Searches), [Err("unwanted".into())]);

    start_search("cat");
    run.release();
    assert_eq!(results(&pool, Lane::Runs), [Ok(0)]);
    assert_eq!(results(&pool, Lane::Searches), [Ok(1)]);
}

#[test]
fn a_job_that_panics_fails_and_is_held_back_until_a_retry() {
    let pool = pool_with_one_thread_a_lane();
    let ann = student("ann");
    let panicking = job(1, |turn| {
        turn.in_spare_time(|| panic!("a bug")).context("unwanted")
    });
    pool.submit(Lane::Searches, &ann, vec![panicking]).unwrap();
    assert_eq!(results(&pool, Lane::Searches), [Err(OWN_FAULT.into())]);

    let mended = || job(1, |turn| turn.in_spare_time(|| 1).context("unwanted"));
    pool.submit(Lane::Searches, &ann, vec![mended()]).unwrap();
    assert_eq!(pool.outstanding(Lane::Searches), []);
    pool.retry_failed();
    pool.submit(Lane::Searches, &ann, vec![mended()]).unwrap();
    assert_eq!(results(&pool, Lane::Searches), [Ok(1)]);
}

#[test]
fn a_job_is_unwanted_once_it_is_withdrawn_or_the_pool_is_dropped() {
    let pool = pool_with_one_thread_a_lane();
    let [kept, withdrawn, abandoned] = [Lane::LargeFiles, Lane::Runs, Lane::Searches]
        .map(|lane| HeldJob::start(&pool, lane, false));
    pool.submit(Lane::Runs, &student("ann"), Vec::new())
        .unwrap();
    assert!(kept.release());
    assert!(!withdrawn.release());
    drop(pool);
    assert!(!abandoned.release());
}

#[test]
fn after_a_reset_the_same_job_starts_afresh_and_the_old_one_is_unwanted() {
    let pool = pool_with_one_thread_a_lane();
    let old = HeldJob::start(&pool, Lane::Runs, false);
    pool.reset(Lane::Runs, Limits::of(1));
    let new = HeldJob::start(&pool, Lane::Runs, false);
    assert!(!old.release());
    assert!(new.release());
    assert_eq!(results(&pool, Lane::Runs), [Ok(0)]);
}

/// Does the next batch as if it took `took`. Returns its owner, and whether their results are due.
fn do_next(queue: &mut LaneQueue<TestTask>, output: usize, took: Duration) -> (Owner, bool) {
    let (owner, jobs) = queue.begin_batch().unwrap();
    let is_due = queue.end_batch(&owner, jobs, vec![Ok(output)], took);
    (owner, is_due)
}

#[test]
fn results_come_in_a_few_lots_and_no_job_is_done_twice() {
    let mut queue = LaneQueue::new(Limits::of(1), 0);
    let mut keys = Vec::new();
    for _ in 0..LOTS {
        queue.replace_jobs(&student("ann"), (keys.len()..1000).map(quick_job).collect());
        while !do_next(&mut queue, 0, Duration::ZERO).1 {}
        // Asking again for jobs that are finished, but not yet collected, must not queue them
        // again.
        queue.replace_jobs(&student("ann"), (keys.len()..1000).map(quick_job).collect());
        keys.extend(queue.collect().iter().map(|finished| finished.job.key));
    }
    assert_eq!(
        keys,
        (0..1000)
            .map(|number| quick_job(number).key)
            .collect::<Vec<_>>()
    );
    assert!(queue.is_empty());
}

#[test]
fn the_first_to_come_is_served_to_the_end_unless_slow() {
    let second = Duration::from_secs(1);
    let mut queue = LaneQueue::new(Limits::of(1), 0);
    let [ann, bob] = ["ann", "bob"].map(student);
    queue.replace_jobs(&ann, (0..4).map(quick_job).collect());
    queue.replace_jobs(&bob, vec![quick_job(0)]);
    assert_eq!(do_next(&mut queue, 0, second).0, ann);
    assert_eq!(
        do_next(&mut queue, OUT_OF_TIME, second),
        (ann.clone(), true)
    );
    assert_eq!(queue.collect().len(), 2);
    assert_eq!(queue.outstanding(), [(bob.clone(), 1)]);

    queue.replace_jobs(&ann, vec![quick_job(3)]);
    assert_eq!(do_next(&mut queue, 0, second).0, bob);
    assert_eq!(do_next(&mut queue, 0, second).0, ann);
}

#[test]
fn a_student_has_one_thread_and_a_problem_may_have_the_rest() {
    let mut queue = LaneQueue::new(Limits::of(3), 0);
    let problem = Owner::Problem(ProblemId::new("sum"));
    for owner in [&student("ann"), &problem] {
        queue.replace_jobs(owner, (0..5).map(quick_job).collect());
    }
    let owners: Vec<_> = std::iter::from_fn(|| queue.begin_batch())
        .map(|(owner, _)| owner)
        .collect();
    assert_eq!(owners, [student("ann"), problem.clone(), problem]);
}

#[test]
fn a_checker_that_takes_every_thread_holds_up_only_its_own_problem() {
    let job_for = |problem: &str, number, may_hang| {
        let mut job = quick_job(number);
        job.problem = Some(ProblemId::new(problem));
        job.task.may_hang = may_hang;
        job
    };
    let mut lane = LaneQueue::new(Limits::of(1), 0);
    let anns = vec![
        job_for("broken", 1, true),
        job_for("broken", 2, true),
        job_for("sound", 3, false),
        job_for("sound", 4, false),
    ];
    lane.replace_jobs(&student("ann"), anns);
    lane.replace_jobs(&student("bob"), vec![job_for("broken", 5, true)]);
    let started: Vec<_> = std::iter::from_fn(|| lane.begin_batch()).collect();
    let keys: Vec<_> = started.iter().map(|(_, jobs)| jobs[0].key).collect();
    assert_eq!(keys, [1, 3].map(|number| quick_job(number).key));
}
