//! Tests of trouble with the machine, such as a full disk or a missing folder. The daemon must
//! report the fault, lose nothing, and recover if it can.

use super::{ANN_OUTPUT, ANN_RESULT, one_case};
use crate::support::{Course, assert_has, until};

/// Waits until the daemon is healthy or unhealthy, as asked, and returns the output of `status`.
fn await_health(course: &Course, is_healthy: bool) -> String {
    until("the daemon's health to change", || {
        course.json("status")["healthy"] == is_healthy
    });
    course.run("status")
}

#[test]
fn unwritable_results_are_reported_and_recovered_from() {
    let course = one_case();
    course.put("results", "a file in the way");
    course.put(ANN_OUTPUT, "1\n");
    assert_has(&course.exits(2, "grade").err, &["results", "permissions"]);
    let daemon = course.watch();
    assert_has(&await_health(&course, false), &["still so", "results"]);
    until("the class to be counted", || {
        course.json("status")["students"] == 1
    });
    course.put(ANN_OUTPUT, "2\n");
    until("the attempt to be stored", || {
        course.run("history ann").contains("AC")
    });
    course.shell("rm results");
    assert_eq!(course.await_verdict(ANN_RESULT, "AC")["attempts"], 2);
    await_health(&course, true);
    daemon.await_printed("working again");
    course.await_published("the class files", |results| {
        results.verdicts() == ["ann/1941/1 AC"] && results.notices().is_empty()
    });
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_is_reported_and_recovered_from() {
    struct Mounted<'a>(&'a Course);
    impl Drop for Mounted<'_> {
        fn drop(&mut self) {
            self.0.shell("umount -l small");
        }
    }
    let course = one_case();
    course.shell("mkdir small; mount -t tmpfs -o size=2m none small");
    let _mounted = Mounted(&course);
    course.configure("[paths]\nstate = 'small/state'\n");
    let _daemon = course.watch();
    course.shell("cat /dev/zero > small/filler || true");
    course.put(ANN_OUTPUT, "2\n");
    assert_has(&await_health(&course, false), &["database", "space"]);
    assert!(
        course.try_report("ann").is_none(),
        "the attempt was reported before it was stored"
    );
    course.shell("rm small/filler");
    assert_eq!(course.await_verdict(ANN_RESULT, "AC")["attempts"], 1);
    await_health(&course, true);
}

#[test]
fn no_history_is_lost_when_the_submissions_or_problems_folder_vanishes() {
    let course = one_case();
    course.put(ANN_OUTPUT, "2\n");
    let _daemon = course.watch();
    course.await_verdict(ANN_RESULT, "AC");
    for root in ["submissions", "problems"] {
        course.shell(&format!("mv {root} away"));
        course.await_published("an error", |results| {
            results.notices().contains(&format!("error {root}"))
        });
        // An unmounted network share leaves an empty folder like this one.
        course.shell(&format!("mkdir {root}"));
        assert_eq!(course.grade().verdicts(), [""; 0]);
        course.shell(&format!("rmdir {root}; mv away {root}"));
        course.await_published("the results", |results| {
            results.verdicts() == ["ann/1941/1 AC"]
        });
        assert_eq!(course.published().row(ANN_RESULT)["attempts"], 1);
    }
}

#[test]
fn the_daemon_stops_and_creates_no_new_database_when_its_database_is_moved() {
    let course = one_case();
    let mut daemon = course.watch();
    course.shell("mv .dropjudge elsewhere");
    assert_eq!(daemon.exit_status(), Some(2));
    assert_has(&daemon.printed(), &["moved or removed"]);
    assert!(!course.path(".dropjudge").exists());
}
