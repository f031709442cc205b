//! Tests that databases from earlier releases still open and are upgraded safely.
//! `tests/fixtures/databases/` holds dumps of each released schema, which must never be edited.

use std::path::Path;

use crate::programs::doubling;
use crate::support::portal::PORTAL;
use crate::support::{Course, Daemon, GRID_2, Printed, Results, assert_has, until, zipped};

/// Creates the course's database from one of the dumps.
fn restore(course: &Course, dump: &str) {
    let dump = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/databases")
        .join(dump);
    course.shell("mkdir .dropjudge");
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    // A dump may fill a table before the table that it refers to, so foreign keys are not checked.
    database.pragma_update(None, "foreign_keys", false).unwrap();
    database
        .execute_batch(&std::fs::read_to_string(dump).unwrap())
        .unwrap();
}

/// Grades with the sandbox hidden. Any new run would get the verdict JE and fail the command, so
/// success shows that the stored runs were used.
fn grade_without_running(course: &Course) -> Results {
    Results::parse(&Printed::run(course.command("grade --json").env("PATH", "/nowhere"), 0).out)
}

#[test]
fn schema_1_keeps_its_attempts() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    course.put(
        "problems/1941/problem.toml",
        "deadline = 2200-01-01T00:00:00Z\nlate_penalty = 0.5",
    );
    course.shell("mkdir submissions/학생 submissions/b_12");
    restore(&course, "schema-1-attempts.sql");
    let results = course.grade();
    assert_eq!(
        [results.points("학생"), results.points("b_12")],
        [100.0, 50.0]
    );
    assert_eq!(
        course.exits(0, "history 학생 --attempt 1").bytes,
        b"\xFF1\r\n"
    );
    assert_eq!(course.json("history 학생")["attempts"][0]["verdict"], "WA");
}

#[test]
fn schema_1_keeps_its_runs_and_none_is_repeated() {
    let course = doubling();
    restore(&course, "schema-1-runs.sql");
    let students = [
        ("NearTheLimit.java", "AC", "MiB"),
        ("double.c", "AC", "MiB"),
        ("exit_status.py", "RTE", "exit status 3"),
        ("null_pointer.c", "RTE", "SIGSEGV"),
        ("old_syntax.py", "CE", "SyntaxError"),
        ("sleep.py", "TLE", "by the clock"),
        ("wrong.py", "WA", "+ 41"),
    ];
    students
        .iter()
        .for_each(|(student, ..)| _ = course.shell(&format!("mkdir submissions/{student}")));
    for _ in 0..2 {
        let results = grade_without_running(&course);
        for (student, verdict, words) in students {
            assert_eq!(
                results.row(&format!("{student}/double/1"))["verdict"],
                verdict
            );
            assert_has(
                &course.read(format!("results/students/{student}/report.txt")),
                &[words],
            );
        }
        course.shell("rm -r results");
    }
}

#[test]
fn schema_2_keeps_its_attempts_runs_links_and_personal_cases() {
    let course = from_schema_2();
    course.configure(&PORTAL.replace(":0", ":8942"));
    let results = grade_without_running(&course);
    let verdicts = [
        "ann/1941/1",
        "ann/1941/personal1",
        "ann/double/1",
        "bob/double/1",
    ]
    .map(|key| results.row(key)["verdict"].clone());
    assert_eq!(verdicts, ["AC", "AC", "AC", "RTE"]);
    assert_eq!(results.row("ann/1941/1")["attempts"], 2);
    assert_eq!(
        course.read("results/students/ann/inputs/1941/personal1.in"),
        "YYYSS\nYSYSS\nYSSYY\nYYYSS\nSSYSS\n"
    );
    assert_has(
        &course.run("history ann --attempt 2 --file twice.py"),
        &["return 2 * n"],
    );
    assert_has(
        &course.link("ann").0,
        &["/s/710d2e4df60527e8a5e69da0c801b1ec"],
    );
}

#[test]
fn a_team_whose_name_a_spreadsheet_saved_as_a_decimal_keeps_its_personal_cases() {
    let course = from_schema_2();
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    database
        .execute(
            "UPDATE personal_cases SET holder = 'team/10' WHERE holder = 'ann'",
            [],
        )
        .unwrap();
    drop(database);
    course.put("roster.csv", "id,name,team\nann,A,1.0\nbob,B,2.0\n");
    course.put("problems/1941/problem.toml", "personal = 1\nteams = true");
    course.configure("[class]\nroster = 'roster.csv'\n");
    assert_eq!(
        grade_without_running(&course).row("ann/1941/personal1")["verdict"],
        "AC"
    );
}

/// Returns the workspace that `schema-2.sql` was dumped from, without its students' files.
fn from_schema_2() -> Course {
    let course = doubling();
    course.put("problems/1941/1.in", GRID_2);
    course.put("problems/1941/problem.toml", "personal = 1");
    course.shell("mkdir submissions/ann submissions/bob");
    restore(&course, "schema-2.sql");
    course
}

fn schema_of(course: &Course, file: &str) -> i64 {
    let database = rusqlite::Connection::open(course.path(".dropjudge").join(file)).unwrap();
    database
        .pragma_query_value(None, "user_version", |row| row.get(0))
        .unwrap()
}

#[test]
fn only_the_writer_upgrades_and_it_keeps_a_backup() {
    let course = from_schema_2();
    let history = course.json("history ann");
    assert_eq!(schema_of(&course, "history.sqlite"), 2);
    grade_without_running(&course);
    assert_eq!(
        [
            schema_of(&course, "history.sqlite"),
            schema_of(&course, "history-schema-2.sqlite.bak")
        ],
        [5, 2]
    );
    assert_eq!(course.json("history ann"), history);
}

#[test]
fn an_upgrade_that_fails_at_its_last_step_changes_nothing() {
    let course = from_schema_2();
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    database
        .execute_batch("CREATE TABLE exported_scores (in_the_way)")
        .unwrap();
    course.exits(2, "grade");
    assert_eq!(schema_of(&course, "history.sqlite"), 2);
    database
        .execute_batch("DROP TABLE exported_scores")
        .unwrap();
    assert_eq!(grade_without_running(&course).points("ann"), 200.0);
}

#[test]
fn a_kill_during_the_upgrade_loses_nothing() {
    const COPIES: usize = 20_000;
    let course = from_schema_2();
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    // A long history, for a student who has left, makes the migration last long enough to be
    // interrupted.
    let lengthen = format!(
        "PRAGMA journal_mode = WAL; \
         WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {COPIES}) \
         INSERT INTO attempts (folder, problem, case_id, path, kind, size, ctime, mtime) \
         SELECT 'gone', '1941', '1', '1941/1.out', 'too-large', n, n, n FROM numbers"
    );
    database.execute_batch(&lengthen).unwrap();
    drop(database);
    for sign in [
        "history-schema-2.sqlite.part",
        "history-schema-2.sqlite.bak",
    ] {
        let upgrading = Daemon::spawn(course.command("watch"));
        let exists = |file: &str| course.path(".dropjudge").join(file).exists();
        until(sign, || {
            exists(sign) || exists("history-schema-2.sqlite.bak")
        });
        drop(upgrading);
    }
    assert_eq!(grade_without_running(&course).points("ann"), 200.0);
    assert_eq!(
        course.json("history gone")["attempts"]
            .as_array()
            .unwrap()
            .len(),
        COPIES
    );
    assert_eq!(schema_of(&course, "history-schema-2.sqlite.bak"), 2);
}

#[test]
fn an_upgrade_lists_only_the_scores_that_it_moves() {
    let course = from_schema_2();
    course.put(
        "problems/1941/problem.toml",
        "personal = 1\ndeadline = 2020-01-01T00:00:00Z\n[students.ann]\nwaive_late = true",
    );
    for (student, points) in [("ann", 100), ("bob", 50)] {
        let score = serde_json::json!({"student": student, "problem": "1941", "passed": 1, "total": 2, "points": points});
        let report = serde_json::json!({"version": 1, "results": [], "scores": [score]});
        course.put(
            format!("results/students/{student}/report.json"),
            report.to_string(),
        );
    }
    grade_without_running(&course);
    assert_eq!(course.to_review(), ["bob 1941 50>0 judge"]);
}

/// Takes out of the course's database everything that was added after schema 3.
fn back_to_schema_3(course: &Course) {
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    let sql = "DROP TABLE grants; DROP TABLE starts; DROP TABLE staff;
               DROP TABLE dismissed_warnings;
               DROP TABLE lti_outbox; DROP TABLE lti_columns; DROP TABLE lti_members;
               DROP TABLE lti_courses; DROP TABLE lti_invitations;
               ALTER TABLE students DROP COLUMN id_number;
               ALTER TABLE imports DROP COLUMN is_current;
               ALTER TABLE imports DROP COLUMN withdrawn_up_to;
               PRAGMA user_version = 3";
    database.execute_batch(sql).unwrap();
}

#[test]
fn schema_3_keeps_its_ledger_and_gains_grants() {
    let course = Course::with(&[
        ("problems/sum/1.in", "1 2"),
        ("problems/sum/1.ans", "3"),
        ("submissions/ann/sum/1.out", "3"),
    ]);
    let ledger = course.change_lines("--all");
    back_to_schema_3(&course);
    assert_eq!(course.run("grants"), "No grants.\n");
    assert_eq!(course.change_lines("--all"), ledger);
    course.run("grant ann --extend 1d");
}

#[test]
fn a_file_that_was_imported_under_schema_3_can_be_withdrawn() {
    let course = Course::with(&[
        ("problems/sum/1.in", "1 2"),
        ("problems/sum/1.ans", "3"),
        ("problems/sum/2.in", "5 7"),
        ("problems/sum/2.ans", "12"),
    ]);
    let import_and_grade = |files: &[(&str, &str, _)]| {
        course.put("all.zip", zipped(files.iter().copied()));
        course.run("import all.zip --problem sum");
        course.grade().points("Ann_4")
    };
    let files = [
        ("Ann_4_assignsubmission_file/1.out", "3", 1),
        ("Ann_4_assignsubmission_file/2.out", "12", 1),
    ];
    assert_eq!(import_and_grade(&files), 100.0);
    back_to_schema_3(&course);
    assert_eq!(import_and_grade(&files[..1]), 50.0);
}
