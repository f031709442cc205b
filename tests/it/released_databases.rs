//! Dumps of what each released schema stored. They are never edited, and must go on opening.

use std::path::Path;

use crate::programs::doubling;
use crate::support::portal::PORTAL;
use crate::support::{Course, GRID_2, Results, Said, assert_has};

fn restore(course: &Course, dump: &str) {
    let dump = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/databases").join(dump);
    course.shell("mkdir .dropjudge");
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    // A dump has its tables in any order.
    database.pragma_update(None, "foreign_keys", false).unwrap();
    database.execute_batch(&std::fs::read_to_string(dump).unwrap()).unwrap();
}

/// With no sandbox, any run would be JE.
fn grade_without_running(course: &Course) -> Results {
    Results::parse(&Said::by(course.command("grade --json").env("PATH", "/nowhere"), 0).out)
}

#[test]
fn schema_1_keeps_its_attempts() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    course.put("problems/1941/problem.toml", "deadline = 2200-01-01T00:00:00Z\nlate_penalty = 0.5");
    course.shell("mkdir submissions/학생 submissions/b_12");
    restore(&course, "schema-1-attempts.sql");
    let results = course.grade();
    assert_eq!([results.points("학생"), results.points("b_12")], [100.0, 50.0]);
    assert_eq!(course.exits(0, "history 학생 --attempt 1").bytes, b"\xFF1\r\n");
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
    students.iter().for_each(|(student, ..)| _ = course.shell(&format!("mkdir submissions/{student}")));
    for _ in 0..2 {
        let results = grade_without_running(&course);
        for (student, verdict, words) in students {
            assert_eq!(results.row(&format!("{student}/double/1"))["verdict"], verdict);
            assert_has(&course.read(format!("results/students/{student}/report.txt")), &[words]);
        }
        course.shell("rm -r results");
    }
}

#[test]
fn schema_2_keeps_its_attempts_runs_links_and_personal_cases() {
    let course = doubling();
    course.configure(&PORTAL.replace(":0", ":8942"));
    course.put("problems/1941/1.in", GRID_2);
    course.put("problems/1941/problem.toml", "personal = 1");
    course.shell("mkdir submissions/ann submissions/bob");
    restore(&course, "schema-2.sql");
    let results = grade_without_running(&course);
    let verdicts = ["ann/1941/1", "ann/1941/personal1", "ann/double/1", "bob/double/1"]
        .map(|key| results.row(key)["verdict"].clone());
    assert_eq!(verdicts, ["AC", "AC", "AC", "RTE"]);
    assert_eq!(results.row("ann/1941/1")["attempts"], 2);
    assert_eq!(
        course.read("results/students/ann/inputs/1941/personal1.in"),
        "YYYSS\nYSYSS\nYSSYY\nYYYSS\nSSYSS\n"
    );
    assert_has(&course.run("history ann --attempt 2 --file twice.py"), &["return 2 * n"]);
    assert_has(&course.link("ann").0, &["/s/710d2e4df60527e8a5e69da0c801b1ec"]);
}
