//! Tests of running programs on workers, through a real `nats-server` on the loopback address.

use rustix::process::Signal;

use crate::runs::echoing;
use crate::support::queue::Queue;
use crate::support::{Course, assert_has, assert_lacks, until};

const ECHO: &str = "print(input())";

/// Returns the course of [`echoing`], set to send its runs to a queue. The queue's server is not
/// started yet.
fn queued(settings: &str, cases: &[&str]) -> (Course, Queue) {
    let course = echoing(&format!("counterexamples = false\n{settings}"), cases);
    let queue = Queue::new();
    course.configure(&queue.settings());
    (course, queue)
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn programs_wait_for_the_queue_and_status_says_why() {
    let (course, queue) = &queued("", &["1"]);
    let large = "7".repeat(3 << 20);
    for (file, content) in [
        ("p/large.in", &*large),
        ("p/large.ans", &large),
        ("files/1.in", ""),
        ("files/1.ans", "1"),
    ] {
        course.put(format!("problems/{file}"), content);
    }
    course.put("submissions/ann/p/a.py", ECHO);
    course.put("submissions/ann/files/1.out", "1");
    let _daemon = course.watch();
    course.await_verdict("ann/files/1", "AC");
    assert_has(
        &course.run("status"),
        &["programs wait: cannot connect to nats://127.0.0.1"],
    );

    let _server = queue.server(course, "");
    assert_has(
        &course.run("status"),
        &["no worker of this version is running"],
    );
    let _worker = queue.worker(course);
    course.await_verdict("ann/p/large", "AC");
    assert_eq!(course.json("status")["queue"]["workers"][0]["workers"], 1);
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn no_run_is_lost_when_a_worker_the_daemon_or_the_servers_storage_is_lost() {
    let (course, queue) = &queued("max_attempts = 1\n", &["1"]);
    let server = queue.server(course, "");
    let first = queue.worker(course);
    course.put(
        "submissions/ann/p/a.py",
        format!("import time\ntime.sleep(2)\n{ECHO}"),
    );
    let daemon = course.watch();
    first.await_printed("began a job");
    drop((first, daemon));
    let _daemon = course.watch();
    let second = queue.worker(course);
    assert_eq!(course.await_verdict("ann/p/1", "AC")["attempts"], 1);

    drop((server, second));
    course.shell("rm -r nats");
    course.put("submissions/bob/p/a.py", ECHO);
    let _running = (queue.server(course, ""), queue.worker(course));
    course.await_verdict("bob/p/1", "AC");
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_late_second_result_for_a_job_does_not_replace_the_first() {
    let (course, queue) = &queued("time_limit_seconds = 30\n", &["1"]);
    let _server = queue.server(course, "");
    let slow = queue.worker(course);
    course.put(
        "submissions/ann/p/a.py",
        "import time, uuid\ntime.sleep(2)\nprint(uuid.uuid4())",
    );
    let _daemon = course.watch();
    slow.await_printed("began a job");
    slow.signal(Signal::STOP);
    let _other = queue.worker(course);
    course.await_verdict("ann/p/1", "WA");
    let first = course.run("show ann");
    slow.signal(Signal::CONT);
    slow.await_printed("ended a job");
    assert_eq!(course.run("show ann"), first);
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_job_that_a_worker_cannot_run_waits_without_blocking_other_jobs() {
    let (course, queue) = &queued("", &["1"]);
    let languages = "[languages.rare]\nextensions = [\"rare\"]\nrun = [\"no-such-tool\"]\n\
                     [languages.nosy]\nextensions = [\"nosy\"]\nrun = [\"cat\"]\nmounts = [\"/opt\"]\n";
    course.configure(&(queue.settings() + languages));
    let _server = queue.server(course, "");
    let worker = queue.worker(course);
    course.put("submissions/ann/p/a.rare", "1");
    course.put("submissions/bob/p/a.nosy", "1");
    let _daemon = course.watch();
    worker.await_printed("they need `no-such-tool`");
    worker.await_printed("allow that with --mount /opt");
    until("status to name the tool", || {
        course.run("status").contains("no-such-tool")
    });
    course.put("submissions/ann/p/b.py", ECHO);
    course.await_verdict("ann/p/1", "AC");
    course.await_verdict("bob/p/1", "PENDING");
}

#[test]
#[ignore = "needs nats-server, openssl, bubblewrap and python3"]
fn tls_and_a_password_guard_the_queue() {
    let (course, queue) = &queued("checker = \"check.py\"\n", &["1"]);
    course.put(
        "problems/p/check.py",
        "import sys\nsys.exit(42 if input() == '1' else 43)",
    );
    course.put("submissions/ann/p/a.py", ECHO);
    course.shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem -subj /CN=queue \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false",
    );
    let _server = queue.server(
        course,
        "--tls --tlscert ca.pem --tlskey key.pem --user judge --pass hush",
    );
    let url = |password| format!("tls://judge:{password}@127.0.0.1:{}", queue.port);
    let stranger = course.worker_at(&format!("{} --ca ca.pem", url("guess")));
    stranger.await_printed("authorization violation");
    course.worker_at(&url("hush")).await_printed("certificate");
    assert_lacks(&stranger.printed(), &["guess"]);

    course.configure(&format!(
        "[programs]\nworkers = 1\nqueue = \"{}\"\nqueue_ca = \"ca.pem\"\n",
        url("hush")
    ));
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"]);
}
