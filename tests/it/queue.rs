//! Programs that are run through a real `nats-server`, on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use rustix::process::Signal;

use crate::runs::echoing;
use crate::support::{Course, Daemon, assert_has, assert_lacks, until};

const ECHO: &str = "print(input())";

struct Queue {
    course: Course,
    port: u16,
}

impl Queue {
    fn new(settings: &str, cases: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let this = Self { course: echoing(&format!("counterexamples = false\n{settings}"), cases), port };
        this.configure(0, "");
        this
    }

    fn configure(&self, workers: usize, more: &str) {
        self.course.configure(&format!(
            "[programs]\nworkers = {workers}\nqueue = \"nats://127.0.0.1:{}\"\n{more}",
            self.port
        ));
    }

    fn server(&self, options: &str) -> Daemon {
        let mut command = Command::new("nats-server");
        let words = format!("-js -a 127.0.0.1 -p {} -sd nats {options}", self.port);
        command.args(words.split_whitespace()).current_dir(&self.course.root);
        let server = Daemon::spawn(command);
        until("the server to listen", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        server
    }

    fn worker(&self) -> Daemon {
        self.worker_at(&format!("nats://127.0.0.1:{}", self.port))
    }

    fn worker_at(&self, url_and_options: &str) -> Daemon {
        let mut command = self.course.command(&format!("worker --workers 1 --queue {url_and_options}"));
        command.env("TMPDIR", &self.course.root).env("RUST_LOG", "dropjudge=debug");
        Daemon::spawn(command)
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn programs_wait_for_the_queue_and_status_says_why() {
    let queue = Queue::new("", &["1"]);
    let (course, large) = (&queue.course, "7".repeat(3 << 20));
    for (file, content) in
        [("p/large.in", &*large), ("p/large.ans", &large), ("files/1.in", ""), ("files/1.ans", "1")]
    {
        course.put(format!("problems/{file}"), content);
    }
    course.put("submissions/ann/p/a.py", ECHO);
    course.put("submissions/ann/files/1.out", "1");
    let _daemon = course.watch();
    course.await_verdict("ann/files/1", "AC");
    assert_has(&course.run("status"), &["programs wait: cannot connect to nats://127.0.0.1"]);

    let _server = queue.server("");
    assert_has(&course.run("status"), &["no worker of this version is running"]);
    let _worker = queue.worker();
    course.await_verdict("ann/p/large", "AC");
    assert_eq!(course.json("status")["queue"]["workers"][0]["workers"], 1);
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn nothing_is_lost_with_a_worker_a_daemon_or_the_servers_storage() {
    let queue = Queue::new("max_attempts = 1\n", &["1"]);
    let (course, server, first) = (&queue.course, queue.server(""), queue.worker());
    course.put("submissions/ann/p/a.py", format!("import time\ntime.sleep(2)\n{ECHO}"));
    let daemon = course.watch();
    first.await_saying("began a job");
    drop((first, daemon));
    let (_daemon, second) = (course.watch(), queue.worker());
    assert_eq!(course.await_verdict("ann/p/1", "AC")["attempts"], 1);

    drop((server, second));
    course.shell("rm -r nats");
    course.put("submissions/bob/p/a.py", ECHO);
    let _running = (queue.server(""), queue.worker());
    course.await_verdict("bob/p/1", "AC");
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_second_outcome_overturns_nothing() {
    let queue = Queue::new("time_limit_seconds = 30\n", &["1"]);
    let (course, _server, slow) = (&queue.course, queue.server(""), queue.worker());
    course.put("submissions/ann/p/a.py", "import time, uuid\ntime.sleep(2)\nprint(uuid.uuid4())");
    let _daemon = course.watch();
    slow.await_saying("began a job");
    slow.signal(Signal::STOP);
    let _other = queue.worker();
    course.await_verdict("ann/p/1", "WA");
    let first = course.run("show ann");
    slow.signal(Signal::CONT);
    slow.await_saying("ended a job");
    assert_eq!(course.run("show ann"), first);
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_worker_leaves_what_it_lacks_and_that_holds_nothing_up() {
    let queue = Queue::new("", &["1"]);
    let languages = "[languages.rare]\nextensions = [\"rare\"]\nrun = [\"no-such-tool\"]\n\
                     [languages.nosy]\nextensions = [\"nosy\"]\nrun = [\"cat\"]\nmounts = [\"/opt\"]\n";
    queue.configure(0, languages);
    let (course, _server, worker) = (&queue.course, queue.server(""), queue.worker());
    course.put("submissions/ann/p/a.rare", "1");
    course.put("submissions/bob/p/a.nosy", "1");
    let _daemon = course.watch();
    worker.await_saying("they need `no-such-tool`");
    worker.await_saying("allow that with --mount /opt");
    until("status to name the tool", || course.run("status").contains("no-such-tool"));
    course.put("submissions/ann/p/b.py", ECHO);
    course.await_verdict("ann/p/1", "AC");
    course.await_verdict("bob/p/1", "PENDING");
}

#[test]
#[ignore = "needs nats-server, openssl, bubblewrap and python3"]
fn tls_and_a_password_guard_the_queue() {
    let queue = Queue::new("checker = \"check.py\"\n", &["1"]);
    let course = &queue.course;
    course.put("problems/p/check.py", "import sys\nsys.exit(42 if input() == '1' else 43)");
    course.put("submissions/ann/p/a.py", ECHO);
    course.shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem -subj /CN=queue \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false",
    );
    let _server = queue.server("--tls --tlscert ca.pem --tlskey key.pem --user judge --pass hush");
    let url = |password| format!("tls://judge:{password}@127.0.0.1:{}", queue.port);
    let stranger = queue.worker_at(&format!("{} --ca ca.pem", url("guess")));
    stranger.await_saying("authorization violation");
    queue.worker_at(&url("hush")).await_saying("certificate");
    assert_lacks(&stranger.said(), &["guess"]);

    course
        .configure(&format!("[programs]\nworkers = 1\nqueue = \"{}\"\nqueue_ca = \"ca.pem\"\n", url("hush")));
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"]);
}
