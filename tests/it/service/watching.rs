//! Tests that the daemon misses no change to a file, and grades no file before it is complete.

use std::fs::{self, File};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;

use super::{ANN_OUTPUT, ANN_RESULT, one_case};
use crate::support::{BINARY, Course, Daemon, GRID_2, GRID_3546, assert_has, eventually};

/// Hands in a right answer for `student`, and waits for its verdict. By then the daemon has also
/// seen every earlier change, so a test can check that something has not happened.
fn await_a_later_submission(course: &Course, student: &str) {
    course.put(format!("submissions/{student}/1941/1.out"), "2\n");
    course.await_verdict(&format!("{student}/1941/1"), "AC");
}

#[test]
fn each_new_answer_and_verdict_is_printed_with_its_diff() {
    let course = Course::new();
    let daemon = course.watch();
    course.put("problems/1941/1.in", GRID_3546);
    daemon.await_printed("results/expected/1941/1.ans");
    course.put(ANN_OUTPUT, "1474\n");
    daemon.await_printed("1941/paths-only");
    assert_has(&daemon.printed(), &["WA  ann 1941/1", "- 3546", "+ 1474"]);
}

#[test]
fn a_class_that_is_copied_in_is_graded_in_full_with_one_attempt_each() {
    let course = one_case();
    (0..200).for_each(|student| _ = course.put(format!("staging/s{student}/1941/1.out"), "2\n"));
    let _daemon = course.watch();
    course.shell("cp -R staging/. submissions");
    let is_clean = |row: &&&serde_json::Value| row["verdict"] == "AC" && row["attempts"] == 1;
    course.await_published("all of the students", |results| {
        results.rows().values().filter(is_clean).count() == 200
    });
}

#[test]
fn replacing_the_submissions_problems_or_results_folder_is_noticed() {
    let course = one_case();
    let _daemon = course.watch();
    course.put("next/ann/1941/1.out", "1\n");
    course.shell("mv submissions old; mv next submissions");
    course.await_verdict(ANN_RESULT, "WA");
    course.put(ANN_OUTPUT, "2\n");
    course.await_verdict(ANN_RESULT, "AC");
    course.put("cases/1941/1.in", GRID_3546);
    course.shell("rm -r problems; ln -s cases problems");
    course.await_verdict(ANN_RESULT, "WA");
    course.put("cases/1941/1.in", GRID_2);
    course.await_verdict(ANN_RESULT, "AC");
    course.shell("mv results gone");
    assert_eq!(course.await_verdict(ANN_RESULT, "AC")["attempts"], 2);
}

#[test]
#[cfg(target_os = "linux")]
fn an_open_file_is_not_graded_even_if_it_was_opened_before_the_daemon_started() {
    let course = one_case();
    let mut file = File::options()
        .append(true)
        .open(course.put(ANN_OUTPUT, ""))
        .unwrap();
    let _daemon = course.watch();
    file.write_all(b"2").unwrap();
    await_a_later_submission(&course, "bob");
    assert_has(&course.grade().notices(), &["still being written"]);
    file.write_all(b"\n").unwrap();
    drop(file);
    assert_eq!(course.await_verdict(ANN_RESULT, "AC")["attempts"], 1);
}

#[test]
#[ignore = "needs root"]
fn events_alone_tell_that_another_users_file_is_open() {
    let mut course = one_case();
    course.put("submissions/ann/1941/.keep", "");
    course.run_as(4242);
    let _daemon = course.watch();
    let mut file = File::create(course.path(ANN_OUTPUT)).unwrap();
    await_a_later_submission(&course, "bob");
    file.write_all(b"2").unwrap();
    await_a_later_submission(&course, "cho");
    file.write_all(b"\n").unwrap();
    drop(file);
    assert_eq!(course.await_verdict(ANN_RESULT, "AC")["attempts"], 1);
}

#[test]
fn a_file_that_is_written_endlessly_delays_no_other_file() {
    let course = one_case();
    course.put("problems/1941/2.in", GRID_2);
    let mut endless = File::create(course.put("submissions/ann/1941/2.out", "")).unwrap();
    let _daemon = course.watch();
    let is_over = AtomicBool::new(false);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            eventually(|| endless.write_all(b"more\n").is_err() || is_over.load(Ordering::Relaxed))
        });
        await_a_later_submission(&course, "bob");
        await_a_later_submission(&course, "ann");
        is_over.store(true, Ordering::Relaxed);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn an_overflow_of_the_inotify_queue_loses_no_file() {
    let course = one_case();
    let flood = ["a", "b"]
        .map(|name| File::create(course.put(format!("submissions/flood/{name}.tmp"), "")).unwrap());
    let daemon = course.watch();
    daemon.signal(Signal::STOP);
    let queue: usize = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events")
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    flood
        .iter()
        .cycle()
        .take(2 * queue)
        .for_each(|mut file| file.write_all(b".").unwrap());
    course.put(ANN_OUTPUT, "1\n");
    daemon.signal(Signal::CONT);
    course.await_verdict(ANN_RESULT, "WA");
    course.put(ANN_OUTPUT, "2\n");
    course.await_verdict(ANN_RESULT, "AC");
}

#[test]
#[ignore = "needs user namespaces"]
fn at_the_inotify_watch_limit_the_daemon_warns_and_falls_back_on_scans() {
    let course = one_case();
    (0..20).for_each(|student| _ = course.put(format!("submissions/s{student}/1941/.keep"), ""));
    let mut limited = std::process::Command::new("unshare");
    limited
        .args([
            "-Ur",
            "sh",
            "-c",
            "echo 8 > /proc/sys/user/max_inotify_watches && exec \"$0\"",
            BINARY,
        ])
        .current_dir(&course.root);
    let _daemon = Daemon::start(&course, limited);
    assert_has(
        &course.published().notices(),
        &["warning submissions", "fs.inotify.max_user_watches"],
    );
    assert_eq!(course.json("status")["watch_mode"], "degraded");
    (0..20).for_each(|student| _ = course.put(format!("submissions/s{student}/1941/1.out"), "2\n"));
    course.await_published("every student", |results| {
        let verdicts = results.verdicts();
        verdicts.len() == 20 && verdicts.iter().all(|verdict| verdict.ends_with("AC"))
    });
}

#[test]
fn the_daemons_own_reads_and_writes_cause_no_regrading() {
    let course = one_case();
    course.configure("[class]\ndeliver_feedback = true\n");
    course.put(ANN_OUTPUT, "1\n");
    let mut command = course.command("watch");
    command.env("RUST_LOG", "dropjudge=debug");
    let daemon = Daemon::start(&course, command);
    course.await_text("submissions/ann/_feedback/report.txt", "WA");
    ["bob", "cho", "dee"]
        .iter()
        .for_each(|student| await_a_later_submission(&course, student));
    let printed = daemon.printed();
    let visits_to_ann = printed
        .lines()
        .filter(|line| line.contains("graded") && line.contains("ann"));
    assert_eq!(visits_to_ann.count(), 1, "{printed}");
}
