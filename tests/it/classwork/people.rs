//! Tests of how aliases and the roster decide which student a folder belongs to.

use crate::support::{Course, GRID_2, GRID_3546, assert_has};

fn two_cases() -> Course {
    Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/2.in", GRID_3546),
    ])
}

#[test]
fn an_alias_brings_a_folders_history_along_and_can_be_taken_back() {
    let course = two_cases();
    for (path, answer) in [
        ("nan/1941/1.out", "1"),
        ("nan/1941/2.out", "3546"),
        ("ann/1941/1.out", "2"),
    ] {
        course.put(format!("submissions/{path}"), answer);
        course.grade();
    }
    course.configure("[class.aliases]\nnan = 'ann'\n");
    let results = course.grade();
    assert_eq!(results.verdicts(), ["ann/1941/1 AC", "ann/1941/2 AC"]);
    assert_eq!(results.row("ann/1941/1")["attempts"], 2);
    assert!(!course.path("results/students/nan").exists());
    course.shell("rm -r submissions/nan");
    assert_eq!(course.grade().points("ann"), 100.0);
    course.configure("");
    assert_eq!(
        course.grade().verdicts(),
        ["ann/1941/1 AC", "ann/1941/2 MISSING"]
    );
}

#[test]
fn two_folders_of_one_student_share_the_limit_on_attempts() {
    let course = two_cases();
    course.configure("[class.aliases]\nnan = 'ann'\n");
    course.put("problems/1941/problem.toml", "max_attempts = 1");
    for (folder, answer) in [("ann", "1"), ("nan", "2")] {
        course.put(format!("submissions/{folder}/1941/1.out"), answer);
        assert_eq!(course.grade().row("ann/1941/1")["verdict"], "WA");
    }
}

#[test]
fn decomposed_and_composed_hangul_are_one_student() {
    let course = two_cases();
    course.put("submissions/한/1941/1.out", "2");
    course.put("submissions/\u{1112}\u{1161}\u{11AB}/1941/2.out", "3546");
    assert_eq!(course.grade().verdicts(), ["한/1941/1 AC", "한/1941/2 AC"]);
}

#[test]
fn the_roster_lists_the_students_and_is_reloaded_when_it_changes() {
    let course = two_cases();
    course.configure("[class]\nroster = 'roster.csv'\n");
    course.put("roster.csv", "id,name\nAB1,Student\n007,Student\n");
    course.put("submissions/ab1/1941/1.out", "2");
    course.put("submissions/guest/1941/1.out", "2");
    assert_has(
        &course.grade().notices(),
        &["warning submissions/guest", "not on the roster"],
    );
    assert_eq!(
        course.run("export"),
        "\u{FEFF}student,id,name,1941,total\r\n007,007,Student,0,0\r\nAB1,AB1,Student,50,50\r\nguest,,,50,50\r\n"
    );
    assert_has(&course.exits(0, "export").err, &["lists 1 warning"]);
    let _daemon = course.watch();
    course.put("roster.csv", "id,name\nAB1,Student\nnew,Student\n");
    course.await_verdict("new/1941/1", "MISSING");
    course.put("roster.csv", "no header");
    assert_has(
        &course.exits(1, "export").err,
        &["roster.csv", "`id` and `name`"],
    );
}
