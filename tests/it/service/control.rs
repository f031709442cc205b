//! Starting, stopping, asking and reconfiguring.

use std::os::unix::net::UnixDatagram;
use std::process::Stdio;

use rustix::process::Signal;

use super::{ANN, KEY, one_case};
use crate::support::{Course, Daemon, GRID_2, PATIENCE, assert_has, until};

/// Stops a background daemon even if the test fails.
struct Started<'a>(&'a Course);

impl Drop for Started<'_> {
    fn drop(&mut self) {
        _ = self.0.command("stop").output();
    }
}

#[test]
fn start_status_and_stop_work_however_long_the_path() {
    let course = Course::named(&"a long name ".repeat(12));
    course.put("problems/1941/1.in", GRID_2);
    course.put(ANN, "2\n");
    assert_eq!(
        course.exits(1, "status --json").out,
        "{\"version\":1,\"running\":false,\"pid\":null,\"dashboard\":null,\"portal\":null}\n"
    );
    let _started = Started(&course);
    assert_has(
        &course.run("start"),
        &["running", "1 student, 1 problem, 1 case", "events"],
    );
    assert_eq!(course.published().verdicts(), ["ann/1941/1 AC"]);
    let pid = course.json("status")["pid"].to_string();
    for second in ["start", "watch"] {
        assert_has(&course.exits(2, second).err, &[&pid]);
    }
    course.put("config.toml", "[broken");
    assert_has(&course.run("stop"), &[&pid]);
    course.exits(1, "status");
    assert_eq!(course.shell("find . -type s"), "");
    assert_has(
        &course.read(".dropjudge/daemon.log"),
        &["AC  ann 1941/1", "stopped"],
    );
}

#[test]
fn a_killed_daemon_leaves_no_lock_and_a_signalled_one_ends_well() {
    let course = one_case();
    drop(course.watch());
    course.exits(1, "status");
    for signal in [Signal::TERM, Signal::INT] {
        let mut daemon = course.watch();
        daemon.signal(signal);
        assert_eq!(daemon.exit_status(), Some(0));
    }
}

#[test]
fn grade_has_the_daemon_catch_up_without_settling() {
    let course = one_case();
    course.put(
        "config.toml",
        "[watch]\nsettle_ms = 3600000\nrescan_seconds = 3600\n",
    );
    let _daemon = course.watch();
    course.put(ANN, "2\n");
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 AC"]);
    assert_eq!(course.published().verdicts(), ["ann/1941/1 AC"]);
    for beside in [
        "show ann",
        "history ann",
        "export",
        "audit --help",
        "doctor",
        "gen boggle --count 1",
        "service",
    ] {
        course.run(beside);
    }
}

#[test]
fn settings_reload_and_the_last_good_ones_stand() {
    let course = one_case();
    let _daemon = course.watch();
    course.configure("[class]\ndeliver_feedback = true\n");
    course.put(ANN, "1\n");
    course.await_text("submissions/ann/_feedback/report.txt", "WA");
    course.put("config.toml", "[class]\ndeliver = false\n");
    course.await_published("a notice", |results| {
        results.notices().contains("error config.toml:2")
    });
    course.put(ANN, "2\n");
    course.await_text("submissions/ann/_feedback/report.txt", "AC");
    course.put("elsewhere/bob/1941/1.out", "3\n");
    course.configure("[paths]\nsubmissions = 'elsewhere'\n");
    course.await_published("the other class", |results| {
        results.verdicts() == ["bob/1941/1 WA"] && results.notices().is_empty()
    });
}

#[test]
fn sighup_reloads_where_no_event_would() {
    let course = one_case();
    course.put(
        "config.toml",
        "[watch]\nevents = false\nrescan_seconds = 3600\n",
    );
    let daemon = course.watch();
    course.configure("");
    daemon.signal(Signal::HUP);
    until("events", || course.json("status")["watch_mode"] == "events");
}

#[test]
fn systemd_hears_of_readiness_life_and_the_end() {
    let course = one_case();
    course.put(ANN, "2\n");
    let socket = UnixDatagram::bind(course.path("notify")).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut command = course.command("watch");
    command
        .env("NOTIFY_SOCKET", course.path("notify"))
        .env("WATCHDOG_USEC", "200000");
    let daemon = Daemon::spawn(command);
    let hear = |wanted: &str| {
        let mut message = [0; 256];
        until(wanted, || {
            socket
                .recv(&mut message)
                .map(|length| message[..length].starts_with(wanted.as_bytes()))
                .unwrap()
        });
    };
    hear("READY=1");
    assert!(course.path("results/results.json").exists());
    (0..3).for_each(|_| hear("WATCHDOG=1"));
    daemon.signal(Signal::TERM);
    hear("STOPPING=1");
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_unit_is_valid_for_an_awkward_path() {
    let course = Course::named("100% \"sure\" $HOME 반");
    let unit = course.run("service");
    assert_has(
        &unit,
        &[
            "Type=notify",
            "WatchdogSec=",
            r#"/100%% \"sure\" $$HOME 반/config.toml""#,
        ],
    );
    course.put("../dropjudge.service", unit);
    assert_eq!(
        course.shell(
            "cd ..; systemd-analyze verify ./dropjudge.service 2>&1 | grep dropjudge || true"
        ),
        ""
    );
}

#[test]
fn a_terminal_that_nobody_reads_holds_nothing_up() {
    let course = one_case();
    let (_reader, writer) = std::io::pipe().unwrap();
    let mut filler = writer.try_clone().unwrap();
    std::thread::spawn(move || std::io::copy(&mut std::io::repeat(b'.'), &mut filler));
    let _started = Started(&course);
    let mut daemon = course
        .command("watch")
        .stdout(Stdio::from(writer.try_clone().unwrap()))
        .stderr(writer)
        .spawn()
        .unwrap();
    for (answer, verdict) in [("1\n", "WA"), ("2\n", "AC")] {
        course.put(ANN, answer);
        course.await_verdict(KEY, verdict);
    }
    course.run("stop");
    assert!(daemon.wait().unwrap().success());
}
