//! Tests of starting, stopping, querying and reconfiguring the daemon.

use std::os::unix::net::UnixDatagram;
use std::process::Stdio;

use rustix::process::Signal;

use super::{ANN_OUTPUT, ANN_RESULT, one_case};
use crate::support::{Course, Daemon, GRID_2, TIMEOUT, assert_has, until};

/// Stops a background daemon even if the test fails.
struct StopOnDrop<'a>(&'a Course);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        _ = self.0.command("stop").output();
    }
}

#[test]
fn start_status_and_stop_work_however_long_the_path() {
    let course = Course::named(&"a long name ".repeat(12));
    course.put("problems/1941/1.in", GRID_2);
    course.put(ANN_OUTPUT, "2\n");
    assert_eq!(
        course.exits(1, "status --json").out,
        "{\"version\":1,\"running\":false,\"pid\":null,\"dashboard\":null,\"portal\":null}\n"
    );
    let _stop = StopOnDrop(&course);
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
fn a_killed_daemon_leaves_no_lock_and_sigterm_or_sigint_exits_cleanly() {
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
fn grade_makes_a_running_daemon_catch_up_without_waiting_for_files_to_settle() {
    let course = one_case();
    course.put(
        "config.toml",
        "[watch]\nsettle_ms = 3600000\nrescan_seconds = 3600\n",
    );
    let _daemon = course.watch();
    course.put(ANN_OUTPUT, "2\n");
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
fn settings_are_reloaded_and_a_broken_file_leaves_the_last_good_ones_in_use() {
    let course = one_case();
    let _daemon = course.watch();
    course.configure("[class]\ndeliver_feedback = true\n");
    course.put(ANN_OUTPUT, "1\n");
    course.await_text("submissions/ann/_feedback/report.txt", "WA");
    course.put("config.toml", "[class]\ndeliver = false\n");
    course.await_published("a notice", |results| {
        results.notices().contains("error config.toml:2")
    });
    course.put(ANN_OUTPUT, "2\n");
    course.await_text("submissions/ann/_feedback/report.txt", "AC");
    course.put("elsewhere/bob/1941/1.out", "3\n");
    course.configure("[paths]\nsubmissions = 'elsewhere'\n");
    course.await_published("the other class", |results| {
        results.verdicts() == ["bob/1941/1 WA"] && results.notices().is_empty()
    });
}

#[test]
fn sighup_reloads_the_settings_when_file_events_are_off() {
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
fn systemd_is_sent_ready_watchdog_and_stopping_messages() {
    let course = one_case();
    course.put(ANN_OUTPUT, "2\n");
    let socket = UnixDatagram::bind(course.path("notify")).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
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
fn the_systemd_unit_is_valid_for_a_path_with_special_characters() {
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
fn a_full_output_pipe_does_not_block_the_daemon() {
    let course = one_case();
    let (_reader, writer) = std::io::pipe().unwrap();
    let mut filler = writer.try_clone().unwrap();
    std::thread::spawn(move || std::io::copy(&mut std::io::repeat(b'.'), &mut filler));
    let _stop = StopOnDrop(&course);
    let mut daemon = course
        .command("watch")
        .stdout(Stdio::from(writer.try_clone().unwrap()))
        .stderr(writer)
        .spawn()
        .unwrap();
    for (answer, verdict) in [("1\n", "WA"), ("2\n", "AC")] {
        course.put(ANN_OUTPUT, answer);
        course.await_verdict(ANN_RESULT, verdict);
    }
    course.run("stop");
    assert!(daemon.wait().unwrap().success());
}
