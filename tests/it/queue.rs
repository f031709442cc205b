//! Tests of running programs on workers, through a real `nats-server` on the loopback address.

use rustix::process::Signal;

use crate::runs::echoing;
use crate::support::queue::Queue;
use crate::support::{Course, Daemon, assert_has, assert_lacks, free_port, until};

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

/// Sets the course to use the queue at `url`, and to take the queue's jobs itself.
fn use_queue(course: &Course, url: &str, more: &str) {
    course.configure(&format!("[programs]\nworkers = 1\nqueue = '{url}'\n{more}"));
}

/// The settings of a server with one account, which has these JetStream limits and needs no login.
fn account(limits: &str, permissions: &str) -> String {
    format!(
        "jetstream {{ store_dir: $STORE, max_file: 64MB }}\nno_auth_user: judge\n\
         accounts {{ course {{ jetstream: {limits}, users: [{{ user: judge, password: x, {permissions} }}] }} }}\n"
    )
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn any_password_or_token_logs_in() {
    for (login, typed) in [
        (
            "user: judge, password: 'a b=c/d#e?f@g:h,i%'",
            "judge:a b=c/d#e?f@g:h,i%",
        ),
        ("user: judge, password: 'a/b'", "judge:a%2Fb"),
        ("user: judge, password: 'a%2Fb'", "judge:a%2Fb"),
        ("token: 'a/b+c='", "a/b+c="),
    ] {
        let (course, queue) = &queued("", &["1"]);
        let settings = format!("jetstream {{ store_dir: $STORE }}\nauthorization {{ {login} }}");
        let _server = queue.server_with(course, &settings);
        use_queue(
            course,
            &format!("nats://{typed}@127.0.0.1:{}", queue.port),
            "",
        );
        assert_has(&course.run("doctor"), &["the queue at nats://127.0.0.1"]);
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn no_log_or_error_shows_a_password() {
    let (course, queue) = &queued("", &["1"]);
    let _server = queue.server(course, "--user judge --pass other");
    let url = format!("nats://judge:4222/hush@127.0.0.1:{}", queue.port);
    use_queue(course, &url, "");
    course.put("submissions/ann/p/a.py", ECHO);
    let mut watch = course.command("watch");
    watch.env("RUST_LOG", "trace");
    let daemon = Daemon::spawn(watch);
    daemon.await_printed("programs are waiting for the queue");
    let mut printed = vec![course.exits(1, "doctor").out, course.run("status")];
    for text in &printed {
        assert_has(text, &["check the user and the password"]);
    }
    for arguments in ["ws://judge:hush@127.0.0.1", "nats://judge:a hush@127.0.0.1"] {
        printed.push(course.exits(2, &format!("worker --queue {arguments}")).err);
    }
    use_queue(course, &url, "queue_credentials = 'hush'");
    printed.push(course.exits(1, "doctor").out);
    course.configure(&format!("[programs]\nqueue = {url}\n"));
    daemon.await_printed("the line is not shown");
    printed.extend([course.run("status"), daemon.printed()]);
    assert_lacks(&printed.concat(), &["hush"]);
}

#[test]
#[ignore = "needs nats-server, openssl, bubblewrap and python3"]
fn a_plain_self_signed_certificate_works_and_no_other_does() {
    let (course, queue) = &queued("", &["1"]);
    for name in ["ours", "other"] {
        course.shell(&format!(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=queue -keyout {name}.key -out {name}.pem"
        ));
    }
    let _server = queue.server(course, "--tls --tlscert ours.pem --tlskey ours.key");
    let url = format!("tls://127.0.0.1:{}", queue.port);
    for (setting, cause) in [
        ("", "give the server's certificate"),
        ("queue_ca = 'other.pem'", "holds neither"),
        ("queue_ca = 'ours.key'", "holds no certificate"),
    ] {
        use_queue(course, &url, setting);
        assert_has(&course.exits(1, "doctor").out, &[cause]);
    }
    use_queue(course, &url, "queue_ca = 'ours.pem'");
    course.put("submissions/ann/p/a.py", ECHO);
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"]);
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn programs_are_judged_within_an_accounts_limits() {
    let large = "7".repeat(600 << 10);
    for (limits, more) in [
        ("{ max_bytes_required: true }", ""),
        ("{ max_bytes_required: true, max_file: 8MB }", ""),
        (
            "{ max_bytes_required: true, disk_max_stream_bytes: 4MB }",
            "",
        ),
        (
            "{ max_streams: 2, max_consumers: 1, max_ack_pending: 1 }",
            "",
        ),
        ("enabled", "max_payload: 64KB"),
    ] {
        let (course, queue) = &queued("", &[]);
        course.put("problems/p/1.in", &large);
        course.put("problems/p/1.ans", &large);
        let _server = queue.server_with(course, &(account(limits, "") + more));
        use_queue(course, &format!("127.0.0.1:{}", queue.port), "");
        course.run("doctor");
        course.put("submissions/ann/p/a.py", ECHO);
        let _daemon = course.watch();
        course.await_verdict("ann/p/1", "AC");
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn a_full_object_store_is_emptied_so_that_judging_goes_on() {
    for limits in [
        "{ max_file: 1MB }",
        "{ max_file: 1MB, max_bytes_required: true }",
    ] {
        let (course, queue) = &queued("", &["1"]);
        let _server = queue.server_with(course, &account(limits, ""));
        use_queue(course, &format!("127.0.0.1:{}", queue.port), "");
        let daemon = course.watch();
        for student in ["ann", "bob", "cat", "dan"] {
            let program = format!("{ECHO} # {}", student.repeat(100_000));
            course.put(format!("submissions/{student}/p/a.py"), program);
            course.await_verdict(&format!("{student}/p/1"), "AC");
        }
        daemon.await_printed("the queue has no room for a file");
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn doctor_says_why_a_server_cannot_hold_the_queue() {
    let no_jobs = "permissions: { publish: { deny: 'dropjudge.>' } }";
    for (server, setting, cause) in [
        (String::new(), "", "the server has no JetStream"),
        (account("disabled", ""), "", "the account has no JetStream"),
        (account("{ max_file: 1 }", ""), "", "no room"),
        (
            account("{ max_file: 1, max_bytes_required: true }", ""),
            "",
            "no room",
        ),
        (
            "jetstream { store_dir: $STORE, max_file: 1 }".into(),
            "",
            "no room",
        ),
        (account("{ max_streams: 1 }", ""), "", "`max_streams`"),
        (account("enabled", no_jobs), "", "`dropjudge.>`"),
        (
            account("enabled", ""),
            "queue_replicas = 3",
            "needs a cluster",
        ),
    ] {
        let (course, queue) = &queued("", &["1"]);
        let _server = queue.server_with(course, &server);
        use_queue(course, &format!("127.0.0.1:{}", queue.port), setting);
        assert_has(&course.exits(1, "doctor").out, &[cause]);
    }
}

#[test]
#[ignore = "needs nats-server, bubblewrap and python3"]
fn with_three_replicas_the_queue_outlives_any_server_of_a_cluster() {
    let course = &queued("", &["1"]).0;
    let queues = [(); 3].map(|()| Queue::new());
    let routes = [(); 3].map(|()| format!("127.0.0.1:{}", free_port()));
    let start = |at: usize| {
        let settings = format!(
            "server_name: n{at}\njetstream {{ store_dir: $STORE }}\n\
             cluster {{ name: c, listen: {}, routes: [nats://{}] }}",
            routes[at],
            routes.join(", nats://")
        );
        queues[at].server_with(course, &settings)
    };
    let mut servers = [0, 1, 2].map(|at| Some(start(at)));
    let url = queues.map(|it| format!("127.0.0.1:{}", it.port)).join(",");
    let await_doctor = |words: &str| {
        until(words, || {
            let doctor = course.command("doctor").output().unwrap();
            doctor.status.success() && String::from_utf8_lossy(&doctor.stdout).contains(words)
        })
    };
    use_queue(course, &url, "");
    await_doctor("Set `queue_replicas = 3`");
    use_queue(course, &url, "queue_replicas = 3");
    await_doctor("the queue at");

    let _daemon = course.watch();
    for (at, student) in ["ann", "bob", "cat"].into_iter().enumerate() {
        await_doctor("the queue at");
        servers[at] = None;
        let program = format!("{ECHO} # {student}");
        course.put(format!("submissions/{student}/p/a.py"), program);
        course.await_verdict(&format!("{student}/p/1"), "AC");
        servers[at] = Some(start(at));
    }
}
