//! Tests of deadlines, limits on attempts and a teacher's adjustments, from the settings to the
//! student's report.

use std::fs::File;
use std::time::SystemTime;

use crate::support::{Course, GRID_2, GRID_3546, assert_has, assert_lacks};

const SETTINGS: &str = "problems/1941/problem.toml";

fn hand_in(course: &Course, student: &str, answer: &str) -> std::path::PathBuf {
    course.put(format!("submissions/{student}/1941/1.out"), answer)
}

#[test]
fn late_work_counts_only_if_it_earns_more_under_the_current_settings() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    hand_in(&course, "spoiled", "2");
    hand_in(&course, "mended", "1");
    course.grade();
    let settings = format!("deadline = {}\nlate_penalty = 0.25\n", course.moment());
    course.put(SETTINGS, &settings);
    hand_in(&course, "spoiled", "1");
    hand_in(&course, "mended", "2");
    let points = || ["spoiled", "mended"].map(|student| course.grade().points(student));
    assert_eq!(points(), [100.0, 75.0]);
    assert_eq!(course.published().row("mended/1941/1")["late"], true);
    assert_has(
        &course.read("results/students/spoiled/report.txt"),
        &[
            "attempt 1 of 2 counts (on time",
            "earned no more",
            "loses 25%",
        ],
    );

    course.put(
        SETTINGS,
        format!(
            "{settings}[students.mended]\ndeadline = 2200-01-01T00:00:00Z\n[students.spoiled]\npoints = 90\n"
        ),
    );
    assert_eq!(points(), [90.0, 100.0]);
    assert_has(
        &course.read("results/students/mended/report.txt"),
        &["an extension"],
    );
    assert_has(
        &course.read("results/students/spoiled/report.txt"),
        &["adjusted the score to 90"],
    );
}

#[test]
fn an_extension_or_extra_attempts_never_lower_a_score_and_the_report_says_why() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    hand_in(&course, "extended", "2");
    for guess in ["2", "1"] {
        hand_in(&course, "retried", guess);
        course.grade();
    }
    let settings = format!(
        "deadline = {}\nlate_penalty = 0.25\nmax_attempts = 1\n",
        course.moment()
    );
    let extension = "deadline = 2200-01-01T00:00:00Z\nmax_attempts = 3";
    course.put(
        SETTINGS,
        format!(
            "{settings}[students.retried]\nmax_attempts = 3\n[students.extended]\n{extension}\n\
             [students.tardy]\n{extension}\n"
        ),
    );
    hand_in(&course, "extended", "1");
    for guess in ["2", "1"] {
        hand_in(&course, "tardy", guess);
        course.grade();
    }
    let results = course.grade();
    assert_eq!(
        ["extended", "retried", "tardy"].map(|student| results.points(student)),
        [100.0, 100.0, 100.0]
    );
    let report = course.read("results/students/retried/report.txt");
    assert_has(
        &report,
        &[
            "The limit is 3 attempts",
            "scored by the lower limit of 1",
            "attempt 1 of 2 counts",
        ],
    );
    assert_lacks(&report, &["earlier deadline", "over the limit"]);

    // Once the class's limit is raised, `retried` has no lower limit to fall back on, so the wrong
    // second attempt counts. The other two keep their first attempt through the class's earlier
    // deadline.
    course.put(
        SETTINGS,
        course
            .read(SETTINGS)
            .replace("max_attempts = 1", "max_attempts = 3"),
    );
    let results = course.grade();
    assert_eq!(
        ["extended", "retried", "tardy"].map(|student| results.points(student)),
        [100.0, 0.0, 75.0]
    );
    assert_has(
        &course.read("results/students/tardy/report.txt"),
        &[
            "(an extension)",
            "scored by the earlier deadline",
            "attempt 1 of 2 counts (late",
        ],
    );
    let history = course.json("history tardy");
    let row = |at: usize| {
        ["verdict", "counted", "late"].map(|key| history["attempts"][at][key].to_string())
    };
    assert_eq!(
        [row(0), row(1)],
        [["\"AC\"", "true", "true"], ["\"WA\"", "false", "false"]]
    );
}

#[test]
fn a_students_deadline_before_the_class_deadline_applies_with_a_warning() {
    let settings =
        "deadline = 2099-03-01T00:00:00Z\n[students.ann]\ndeadline = 2020-03-01T00:00:00Z\n";
    let course = Course::with(&[("problems/1941/secret/1.in", GRID_2), (SETTINGS, settings)]);
    hand_in(&course, "ann", "2");
    let results = course.grade();
    assert_eq!(results.points("ann"), 0.0);
    assert_has(
        &results.notices(),
        &[
            "warning problems/1941/problem.toml:2",
            "ann's own deadline",
            "the class's",
        ],
    );
    for report in ["report.txt", "report.html"] {
        let report = course.read(format!("results/students/ann/{report}"));
        assert_has(&report, &["The deadline is 2020-03-01"]);
        assert_lacks(&report, &["extension"]);
    }
}

#[test]
fn files_copied_in_after_the_deadline_are_late_unless_mtime_is_trusted() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        (SETTINGS, "deadline = 2020-01-01T00:00:00+09:00"),
    ]);
    File::open(hand_in(&course, "ann", "2"))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    let results = course.grade();
    assert_eq!(results.points("ann"), 0.0);
    assert_eq!(results.verdicts(), ["ann/1941/1 AC"]);
    assert_has(&results.notices(), &["trust_mtime", "no secret case"]);
    course.configure("[class]\ntrust_mtime = true\n");
    assert_eq!(course.grade().points("ann"), 100.0);
}

#[test]
fn attempts_past_the_limit_count_only_once_the_limit_is_raised_or_the_input_changes() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        (SETTINGS, "max_attempts = 2"),
    ]);
    for guess in ["0", "", "1", "2"] {
        hand_in(&course, "ann", guess);
        assert_eq!(course.grade().verdicts(), ["ann/1941/1 WA"]);
    }
    assert!(course.json("history ann")["attempts"][3]["verdict"].is_null());
    course.put(
        SETTINGS,
        "max_attempts = 2\n[students.ann]\nmax_attempts = 3",
    );
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 AC"]);
    course.put("problems/1941/1.in", GRID_3546);
    hand_in(&course, "ann", "3546");
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 AC"]);
}

#[test]
fn a_case_changed_after_the_deadline_costs_nothing_until_the_deadline_moves() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("problems/1941/2.in", GRID_2),
        ("submissions/ann/1941/2.out", "2"),
    ]);
    hand_in(&course, "ann", "2");
    course.grade();
    course.put(SETTINGS, format!("deadline = {}", course.moment()));
    course.put("problems/1941/2.in", GRID_3546);
    let results = course.grade();
    assert_eq!(results.points("ann"), 100.0);
    assert_eq!(results.0["scores"][0]["total"], 1);
    assert_has(
        &results.notices(),
        &["warning problems/1941/2.in", "after the deadline"],
    );
    course.put(SETTINGS, format!("deadline = {}", course.moment()));
    assert_eq!(course.grade().points("ann"), 50.0);
}

#[test]
fn an_adjustment_for_an_unknown_student_gives_a_warning() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        (SETTINGS, "\n[students.anne]\nwaive_late = true"),
    ]);
    hand_in(&course, "ann", "2");
    assert_has(
        &course.grade().notices(),
        &[
            "warning problems/1941/problem.toml:2",
            "did you mean `ann`?",
        ],
    );
}

#[test]
fn a_report_gives_times_in_the_offset_that_the_teacher_wrote() {
    let course = Course::with(&[
        (
            "problems/1941/problem.toml",
            "deadline = 2099-03-01T23:59:00+09:00",
        ),
        ("problems/1941/secret/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    course.grade();
    let report = course.read("results/students/ann/report.txt");
    assert_has(
        &report,
        &["The deadline is 2099-03-01 23:59:00 +09:00.", " +09:00)"],
    );
}

#[test]
fn a_problem_is_hidden_and_left_out_of_the_totals_until_it_opens() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        (
            "problems/exam/problem.toml",
            "solver = '1941'\nopens = 2099-03-01T09:00:00+09:00",
        ),
        ("problems/exam/trap.in", GRID_2),
        ("submissions/ann/exam/trap.out", "2"),
        ("submissions/ann/exam/guess.out", "2"),
        ("submissions/ann/lost/stray.out", "2"),
    ]);
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 MISSING"]);
    assert_has(
        &course.run("grade"),
        &["exam  opens 2099-03-01 09:00:00 +09:00"],
    );
    assert_has(
        &course.exits(2, "export --problem exam").err,
        &["until it opens"],
    );
    assert_eq!(
        course.shell("grep -rlw exam results/students results/grades.csv || ls results/inputs"),
        "1941\n"
    );

    let _daemon = course.watch();
    let soon = jiff::Timestamp::now() + std::time::Duration::from_millis(300);
    course.put(
        "problems/exam/problem.toml",
        format!("solver = '1941'\nopens = {soon}"),
    );
    course.await_verdict("ann/exam/trap", "AC");
    assert_eq!(course.read("results/inputs/exam/trap.in"), GRID_2);
}
