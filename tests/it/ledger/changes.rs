//! Tests of which changes of a score `dropjudge changes` lists, and of accepting them.

use super::{FUTURE, NO_CHANGES, PAST, class, correct_the_answer, hand_in, points};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_corrected_answer_is_listed_until_it_is_accepted() {
    let course = class(PAST);
    correct_the_answer(&course);
    assert_eq!(
        course.to_review(),
        ["ann sum 100>0 problem", "bob sum 0>100 problem"]
    );
    assert_eq!(course.run("grade").matches("dropjudge changes").count(), 1);
    assert_has(
        &course.exits(0, "export").err,
        &["2 changes", "`dropjudge changes`"],
    );
    assert_has(&course.read("results/index.html"), &["dropjudge changes"]);
    assert_has(
        &course.read("results/students/ann/report.txt"),
        &["changed from 100 to 0"],
    );
    assert_lacks(
        &course.read("results/students/cho/report.txt"),
        &["changed from"],
    );

    assert_has(&course.run("changes ann --accept"), &["Accepted 1 change."]);
    assert_eq!(course.to_review(), ["bob sum 0>100 problem"]);
    course.run("changes --problem sum --accept");
    assert_eq!(course.grade().notices(), "");
    assert_eq!(
        course.change_lines("ann --all"),
        ["ann sum ->100 attempt", "ann sum 100>0 problem"]
    );
}

#[test]
fn without_a_deadline_or_an_export_no_change_is_mentioned() {
    let course = class("");
    correct_the_answer(&course);
    assert_eq!(points(&course), [0.0, 100.0, 0.0]);
    assert_lacks(
        &(course.run("grade") + &course.read("results/students/ann/report.txt")),
        &["change"],
    );
}

#[test]
fn after_an_export_only_changes_to_the_exported_problem_need_review() {
    let course = class(FUTURE);
    course.put("problems/other/1.in", "1");
    course.put("problems/other/1.ans", "1");
    course.run("export --problem other");
    correct_the_answer(&course);
    assert_eq!(course.to_review(), NO_CHANGES);

    course.run("export --format canvas");
    hand_in(&course, "cho", "4", "2020-02-02");
    assert_eq!(
        course.to_review(),
        NO_CHANGES,
        "a student's own attempt needs no review"
    );
    course.put(
        "problems/sum/problem.toml",
        format!("{FUTURE}[students.ann]\npoints = 30"),
    );
    assert_eq!(course.to_review(), ["ann sum 0>30 terms"]);
}

#[test]
fn broken_settings_or_a_broken_roster_leave_a_settled_score_and_the_ledger_alone() {
    let course = class(PAST);
    let on_record = course.changes("--all");
    for (file, broken) in [
        ("problems/sum/problem.toml", "pionts = 1"),
        ("roster.csv", "\0"),
    ] {
        let sound = course.read(file);
        course.put(file, broken);
        assert_eq!(course.grade_with_errors().points("ann"), 100.0, "{file}");
        assert_has(&course.exits(1, "export").out, &[",sum,total", ",100,100"]);
        course.put(file, sound);
        assert_eq!(course.changes("--all"), on_record);
    }
}

#[test]
fn removing_a_problem_is_a_change_and_putting_it_back_undoes_the_change() {
    let course = class(PAST);
    course.shell("mv problems/sum aside");
    assert_eq!(
        course.change_lines("--problem sum"),
        ["ann sum 100>0 problem"]
    );
    course.shell("mv aside problems/sum");
    assert_eq!(course.to_review(), NO_CHANGES);
    assert_eq!(
        course.change_lines("ann --all")[1..],
        ["ann sum 100>0 problem", "ann sum 0>100 problem"]
    );
}

#[test]
fn a_change_from_an_alias_has_the_roster_as_its_cause() {
    let course = class(PAST);
    hand_in(&course, "choo", "3", "2020-02-01");
    course.put(
        "config.toml",
        course.read("config.toml") + "[class.aliases]\nchoo = 'cho'\n",
    );
    assert_eq!(course.to_review(), ["cho sum 0>100 roster"]);
}

#[test]
fn a_pass_in_which_nothing_changed_writes_nothing() {
    let course = class(&format!("{PAST}teams = true"));
    course.put("roster.csv", "id,name,team\nann,A,X\nbob,B,Y\ncho,C,X\n");
    course.run("freeze sum");
    correct_the_answer(&course);
    course.grade();
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    for (table, write) in ["score_changes", "teams"]
        .into_iter()
        .flat_map(|table| ["INSERT", "UPDATE", "DELETE"].map(|write| (table, write)))
    {
        let guard = format!(
            "CREATE TRIGGER {table}_{write} BEFORE {write} ON {table} BEGIN SELECT raise(FAIL, 'written'); END"
        );
        database.execute_batch(&guard).unwrap();
    }
    assert_eq!(points(&course), [100.0, 0.0, 100.0]);
}

#[test]
fn an_unknown_student_or_problem_is_an_error_that_suggests_the_nearest_name() {
    let course = class("");
    for (command, nearest) in [
        ("changes bobb", "`bob`"),
        ("changes --problem smu", "`sum`"),
        ("freeze summ", "`sum`"),
    ] {
        assert_has(&course.exits(2, command).err, &["did you mean", nearest]);
    }
}

#[test]
fn work_for_a_problem_that_has_not_opened_is_stored_and_reported() {
    let course = class("opens = 2099-01-01T00:00:00Z");
    assert_has(
        &course.grade().notices(),
        &["ann has handed in work for sum, which does not open until 2099"],
    );
    assert_lacks(&course.read("results/students/ann/report.txt"), &["sum"]);
    course.put("problems/sum/problem.toml", "");
    assert_eq!(points(&course), [100.0, 0.0, 0.0]);
}
