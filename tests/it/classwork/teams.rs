//! Tests of teams, of sections with their own deadlines, and of a teacher's comments.

use crate::support::{Course, GRID_2, assert_has, assert_lacks, zipped};

const ROSTER: &str = "id,name,section,team\na,Student A,Mon,Otters\nb,Student B,Mon,otters\nc,Student C,Fri,-\nd,Student D,Fri,-\n";

fn class(settings: &str) -> Course {
    let course = Course::with(&[
        ("problems/1941/secret/1.in", GRID_2),
        ("problems/1941/problem.toml", settings),
        ("problems/alone/1.in", "1"),
        ("problems/alone/1.ans", "1"),
        ("roster.csv", ROSTER),
    ]);
    course.configure("[class]\nroster = \"roster.csv\"\n");
    course
}

/// Grades the class, and returns the points of a, b, c and d.
fn points(course: &Course) -> [f64; 4] {
    let results = course.grade();
    ["a", "b", "c", "d"].map(|student| results.points(student))
}

#[test]
fn a_team_shares_its_attempts_only_on_team_problems() {
    let course = class("teams = true\nmax_attempts = 2\n");
    ["a/1941/1.out", "c/1941/1.out"]
        .iter()
        .for_each(|file| _ = course.put(format!("submissions/{file}"), "2"));
    course.put("submissions/a/alone/1.out", "1");
    assert_eq!(points(&course), [200.0, 100.0, 100.0, 0.0]);

    course.put("submissions/b/1941/1.out", "3");
    assert_eq!(points(&course), [100.0, 0.0, 100.0, 0.0]);
    course.moment();
    course.put("submissions/a/1941/1.out", "2\n\n");
    assert_eq!(
        points(&course),
        [100.0, 0.0, 100.0, 0.0],
        "the third attempt is over the team's limit"
    );

    course.put(
        "problems/1941/problem.toml",
        "teams = true\nmax_attempts = 2\n[students.\"Student B\"]\nmax_attempts = 3\n",
    );
    assert_eq!(points(&course), [200.0, 100.0, 100.0, 0.0]);
    course.put("problems/1941/problem.toml", "");
    assert_eq!(points(&course), [200.0, 0.0, 100.0, 0.0]);
}

#[test]
fn the_daemon_updates_a_teammates_report() {
    let course = class("teams = true\n");
    let _daemon = course.watch();
    course.put("submissions/a/1941/1.out", "2");
    course.await_verdict("b/1941/secret/1", "AC");
}

#[test]
fn a_moodle_groups_folder_counts_for_the_team_of_its_name() {
    let course = class("teams = true\n");
    course.put(
        "download.zip",
        zipped([("Otters_7_assignsubmission_file/1.out", "2", 1)]),
    );
    course.run("import download.zip --problem 1941");
    assert_eq!(points(&course), [100.0, 100.0, 0.0, 0.0]);
    assert_eq!(course.grade().notices(), "");
}

#[test]
fn a_student_deadline_overrides_a_section_deadline_which_overrides_the_class_deadline() {
    let past = "deadline = 2020-01-01T00:00:00Z";
    let future = "deadline = 2099-01-01T00:00:00Z";
    let tables = format!(
        "[sections.fri]\n{future}\n[sections.Mnn]\n{future}\n[students.d]\n{past}\ncomment = \"See\\nme.\"\n"
    );
    let course = class(&format!("{past}\n{tables}"));
    ["a", "c", "d"]
        .iter()
        .for_each(|student| _ = course.put(format!("submissions/{student}/1941/1.out"), "2"));
    assert_eq!(points(&course), [0.0, 0.0, 100.0, 0.0]);
    assert_has(
        &course.grade().notices(),
        &["nobody is in the section `Mnn`; did you mean `Mon`?"],
    );
    assert_has(
        &course.run("export"),
        &["student,id,name,section,", "c,c,Student C,Fri,100"],
    );
    assert_has(&course.read("results/students/d/report.html"), &["See me."]);
    assert_lacks(&course.read("results/students/c/report.html"), &["See me."]);
}

#[test]
fn teams_and_sections_are_the_same_however_a_spreadsheet_saved_them() {
    let course = class(
        "teams = true\ndeadline = 2020-01-01T00:00:00Z\n[sections.1]\ndeadline = 2099-01-01T00:00:00Z\n",
    );
    course.put(
        "roster.csv",
        "id,name,section,team\na,A,1.0,A\nb,B,１,Ａ\nc,C,1,1.0\nd,D,1,10\n",
    );
    course.put("submissions/a/1941/1.out", "2");
    course.put("submissions/c/1941/1.out", "2");
    assert_eq!(points(&course), [100.0, 100.0, 100.0, 0.0]);
    assert_eq!(course.grade().notices(), "");
}

/// A roster with two columns of teams. Both columns have a team called Otters, with different
/// members.
const TWO_COLUMNS: &str =
    "id,name,team,Project\na,A,Otters,Otters\nb,B,Otters,Herons\nc,C,,Otters\nd,D,,\n";

#[test]
fn each_problem_takes_its_teams_from_its_own_column() {
    let course = class("teams = \"project\"\n");
    course.put("roster.csv", TWO_COLUMNS);
    course.put("problems/alone/problem.toml", "teams = true\npoints = 10\n");
    course.put("submissions/a/1941/1.out", "2");
    course.put("submissions/a/alone/1.out", "1");
    assert_eq!(points(&course), [110.0, 10.0, 100.0, 0.0]);
    assert_eq!(course.grade().notices(), "");
}

#[test]
fn a_column_that_the_roster_lacks_is_an_error_that_names_the_nearest() {
    let course = class("points = 100\nteams = \"projcet\"\n");
    course.put("roster.csv", TWO_COLUMNS);
    course.put("submissions/a/1941/1.out", "2");
    let results = course.grade_with_errors();
    assert_eq!([results.points("a"), results.points("c")], [100.0, 0.0]);
    let expected = [
        "problem.toml:2",
        "no column `projcet`",
        "did you mean `project`?",
    ];
    assert_has(&results.notices(), &expected);
}

#[test]
fn a_groups_folder_is_not_on_the_roster_until_a_problem_uses_its_column() {
    let course = class("");
    course.put("roster.csv", TWO_COLUMNS);
    course.put(
        "download.zip",
        zipped([("Herons_7_assignsubmission_file/1.out", "2", 1)]),
    );
    course.run("import download.zip --problem 1941");
    assert_has(&course.grade().notices(), &["not on the roster"]);
    course.put("problems/1941/problem.toml", "teams = \"project\"\n");
    assert_eq!(points(&course), [0.0, 100.0, 0.0, 0.0]);
    assert_eq!(course.grade().notices(), "");
}
