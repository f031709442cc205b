//! Tests of the roster's column `status`: students who drop the class, and who return to it.

use crate::support::portal::PORTAL;
use crate::support::{Course, assert_has, assert_lacks, cp949, until, zipped};

const SETTINGS: &str = "[class]\nroster = 'roster.csv'\ntrust_mtime = true\n";
const PAST: &str = "deadline = 2020-03-01T00:00:00Z\n";
const NO_CHANGES: [&str; 0] = [];

/// Returns a graded class with the problem `sum`, whose settings are `terms`. ann has handed in the
/// right answer on 5 February 2020. ann and bob are the team X, and cho is alone in the team Y.
fn class(terms: &str) -> Course {
    let course = Course::with(&[
        ("problems/sum/secret/1.in", "1 2"),
        ("problems/sum/secret/1.ans", "3"),
        ("problems/sum/problem.toml", terms),
        ("submissions/ann/sum/1.out", "3"),
    ]);
    course.shell("touch -d 2020-02-05T00:00:00Z submissions/ann/sum/1.out");
    course.configure(SETTINGS);
    set_statuses(&course, "", "");
    course.grade();
    course
}

fn set_statuses(course: &Course, ann: &str, bob: &str) {
    course.put(
        "roster.csv",
        format!("Status,id,name,team\n{ann},ann,Ann Lee,X\n{bob},bob,Bob Ray,X\n,cho,Cho Min,Y\n"),
    );
}

#[test]
fn a_dropped_student_is_left_out_without_a_warning_and_returns_with_their_history() {
    let course = class(&format!("{PAST}[students.'Ann Lee']\nmax_attempts = 9\n"));
    course.put("submissions/ann/stray.txt", "?");
    set_statuses(&course, "WITHDRAWN", "active");
    let results = course.grade();
    assert_eq!(results.notices(), "");
    assert_eq!(results.scores().len(), 2);
    assert!(course.try_report("ann").is_none());
    for text in [
        course.run("export"),
        course.run("export --format canvas"),
        course.read("results/index.html"),
    ] {
        assert_has(&text, &["Bob Ray"]);
        assert_lacks(&text, &["Ann Lee"]);
    }
    for command in ["show ann", "history ann"] {
        let printed = course.exits(0, command);
        assert_has(&printed.out, &["sum"]);
        assert_has(&printed.err, &["ann has left the class"]);
    }
    assert_has(
        &course.exits(2, "rejudge --student ann").err,
        &["has left the class"],
    );

    set_statuses(&course, "", "");
    assert_eq!(course.grade().points("ann"), 100.0);
    assert!(course.try_report("ann").is_some());
    assert_eq!(course.change_lines("ann --all"), ["ann sum ->100 attempt"]);
}

#[test]
fn a_dropped_students_changes_wait_until_they_return() {
    let course = class(PAST);
    course.put("problems/sum/secret/1.ans", "4");
    assert_has(&course.grade().notices(), &["dropjudge changes"]);
    set_statuses(&course, "dropped", "");
    assert_eq!(course.grade().notices(), "");
    assert_eq!(course.to_review(), NO_CHANGES);
    assert_eq!(course.change_lines("ann"), ["ann sum 100>0 problem"]);
    course.run("changes --accept");
    set_statuses(&course, "", "");
    assert_eq!(course.to_review(), ["ann sum 100>0 problem"]);
}

#[test]
fn a_team_keeps_a_dropped_members_work_and_takes_no_more_from_them() {
    let course = class(&format!("{PAST}teams = true\n"));
    let changes_before = course.changes("bob --all");
    set_statuses(&course, "dropped", "");
    course.put("submissions/ann/sum/1.out", "wrong");
    course.shell("touch -d 2020-02-06T00:00:00Z submissions/ann/sum/1.out");
    assert_eq!(course.grade().points("bob"), 100.0);
    set_statuses(&course, "dropped", "inactive");
    assert_eq!(course.grade().notices(), "");
    set_statuses(&course, "dropped", "");
    assert_eq!(course.changes("bob --all"), changes_before);
}

#[test]
fn a_dropped_members_extension_ends_with_an_entry_in_the_ledger() {
    let course = class(&format!(
        "deadline = 2020-02-01T00:00:00Z\nteams = true\n[students.ann]\n{PAST}"
    ));
    assert_eq!(course.grade().points("bob"), 100.0);
    set_statuses(&course, "dropped", "");
    assert_eq!(course.to_review(), ["bob sum 100>0 roster"]);
    set_statuses(&course, "", "");
    assert_eq!(course.to_review(), NO_CHANGES);
    assert_eq!(course.grade().points("bob"), 100.0);
}

#[test]
fn a_dropped_student_can_be_renamed() {
    let course = class(PAST);
    course.put(
        "roster.csv",
        "id,name,status\nanna,Ann Lee,dropped\nbob,Bob Ray,\n",
    );
    course.shell("mv submissions/ann submissions/anna");
    assert_eq!(course.grade().notices(), "");
    assert_eq!(
        course.change_lines("anna --all"),
        ["anna sum ->100 attempt"]
    );
}

#[test]
fn a_daemon_closes_the_link_and_opens_the_same_one_again() {
    let course = class("");
    course.configure(&format!("{SETTINGS}{PORTAL}"));
    let _daemon = course.watch();
    let link = course.link("ann");
    assert_eq!(link.get("").status, 200);

    set_statuses(&course, "inactive", "");
    course.await_published("ann to be left out", |it| it.scores().len() == 2);
    until("the link to close", || link.get("").status == 404);
    assert_eq!(link.upload("sum", &[("1.out", "4")]).status, 404);
    assert_lacks(&course.run("links"), &["Ann Lee"]);

    set_statuses(&course, "active", "");
    course.await_published("ann to return", |it| it.scores().len() == 3);
    until("the link to open", || link.get("").status == 200);
    assert_eq!(course.link("ann").0, link.0);
    assert_eq!(course.published().points("ann"), 100.0);
}

#[test]
fn an_import_files_a_dropped_students_work_for_their_return() {
    let course = class("");
    set_statuses(&course, "", "dropped");
    course.put(
        "all.zip",
        zipped([("Bob Ray_42_assignsubmission_file/1.out", "3", 1)]),
    );
    assert_has(
        &course.run("import all.zip --problem sum"),
        &["Filed but not graded", "Bob Ray_42"],
    );
    assert_eq!(course.grade().notices(), "");
    set_statuses(&course, "", "");
    assert_eq!(course.grade().points("bob"), 100.0);
}

#[test]
fn a_groups_grade_skips_its_dropped_member_in_a_moodle_worksheet() {
    let course = class("teams = true");
    course.put(
        "all.zip",
        zipped([("X_7_assignsubmission_file/1.out", "3", 1)]),
    );
    course.run("import all.zip --problem sum");
    course.put(
        "sheet.csv",
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ann Lee,X,,100\nParticipant 2,Bob Ray,X,,100\n",
    );
    set_statuses(&course, "", "dropped");
    let printed = course.exits(0, "export --format moodle --worksheet sheet.csv");
    assert_has(&printed.out, &["Ann Lee,X,100,", "Bob Ray,X,,"]);
    assert_lacks(&printed.err, &["Participant 2", "Bob Ray"]);
}

#[test]
fn a_doubtful_status_keeps_the_student_and_is_warned_of() {
    let course = class("");
    for (roster, warning) in [
        (
            "id,name,status\nann,A,droped\n",
            "roster.csv:2: the status `droped` is unknown",
        ),
        (
            "id,name,status\nb,B,W\nann,A,w\n",
            "the 2 students who have it stay",
        ),
        ("id,name,staus\nann,A,dropped\n", "under the title `staus`"),
        (
            "id,name,status\nann,A,dropped\nann,A,\n",
            "roster.csv:3: this student is listed twice, and stays",
        ),
        (
            "id,name,status\nann,A,\nann,A,dropped\n",
            "roster.csv:3: this student is listed twice, and stays",
        ),
    ] {
        course.put("roster.csv", roster);
        let results = course.grade();
        assert_eq!(results.points("ann"), 100.0);
        assert_has(&results.notices(), &[warning]);
    }
}

#[test]
fn a_korean_roster_has_a_status_too() {
    let course = class("");
    course.put(
        "roster.csv",
        cp949("이름;수강 상태;학번\r\n김민수;수강철회;ann\r\n이영희;재학;bob\r\n"),
    );
    let results = course.grade();
    assert_eq!(results.notices(), "");
    assert_eq!(results.verdicts().len(), 1);
    assert_eq!(results.points("bob"), 0.0);
}
