use std::sync::mpsc;

use super::*;

const SLOW: usize = 5000;

/// Each job waits to be let through.
struct Gate(Mutex<mpsc::Receiver<()>>);

impl Worker for Gate {
    type Task = usize;
    type Done = usize;

    fn perform(&self, tasks: &[&usize], _: &dyn Fn() -> bool) -> Vec<usize> {
        _ = lock(&self.0).recv();
        vec![*tasks[0]]
    }

    fn after_panic(_: &usize) -> usize {
        usize::MAX
    }

    fn has_run_out_of_time(done: &usize) -> bool {
        *done == SLOW
    }

    fn size(_: &usize) -> u64 {
        0
    }
}

#[test]
fn results_come_in_a_few_lots_and_no_job_is_done_twice() {
    let ((open, gate), (wake, woken)) = (mpsc::channel(), mpsc::channel());
    let pool =
        Pool::start("test", Capacity::of(1), Gate(Mutex::new(gate)), Arc::new(move || _ = wake.send(())))
            .unwrap();
    let (ann, mut done) = (Owner::Student(StudentId::new("ann")), Vec::new());
    let job = |task: usize| Job { key: Digest::of_value(&task), problem: None, batch: None, task };
    for _ in 0..LOTS {
        pool.submit(&ann, (done.len()..1000).map(job).collect());
        (0..1000 / LOTS).for_each(|_| open.send(()).unwrap());
        woken.recv().unwrap();
        done.extend(pool.collect(|_| false).iter().map(|finished| finished.done));
    }
    assert_eq!((done, pool.outstanding()), ((0..1000).collect(), Vec::new()));
}

#[test]
fn the_first_to_come_is_served_to_the_end_unless_slow() {
    let start = Place { turn: Instant::now(), quick_time_left: QUICK_WORK };
    let (ann, took) = (Owner::Student(StudentId::new("ann")), Duration::from_secs(1));
    let job = |task: usize| Job { key: Digest::of_value(&task), problem: None, batch: None, task };
    let mut queue = Queue::<Gate>::new(start);
    queue.waiting = [1, SLOW, 3].map(job).into();
    let mut after_next = || {
        let jobs = queue.take_batch();
        let done = vec![jobs[0].task];
        queue.end_batch(&ann, jobs, done, took);
        (queue.place.turn - start.turn, queue.waiting.len())
    };
    assert_eq!([after_next(), after_next()], [(Duration::ZERO, 2), (SLOW_WORK_WEIGHT * took, 0)]);
}
