//! Tests that a database row which cannot be read stops the grading of only one student.

use super::{class, hand_in};
use crate::support::assert_has;

#[test]
fn a_student_with_an_unreadable_row_is_named_and_keeps_their_score_while_others_are_graded() {
    for damage in [
        "UPDATE attempts SET kind = 'unheard-of' WHERE id = 1",
        "UPDATE attempts SET digest = x'00' WHERE id = 1",
        "UPDATE attempts SET size = -1 WHERE id = 1",
        "UPDATE attempts SET verdict = 'FINE' WHERE id = 1",
        "UPDATE attempts SET origin = 'post' WHERE id = 1",
        "UPDATE attempts SET sources = '{' WHERE id = 1",
        "UPDATE files SET kind = '' WHERE home = (SELECT id FROM homes WHERE raw = CAST('ann' AS BLOB))",
    ] {
        let course = class("");
        hand_in(&course, "cho", "5", "2020-02-01");
        let database =
            rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
        assert_eq!(database.execute(damage, []), Ok(1));
        course.put("submissions/bob/sum/1.out", "3");
        let results = course.grade_with_errors();
        assert_eq!(
            ["ann", "bob", "cho"].map(|student| results.points(student)),
            [100.0, 100.0, 0.0],
            "{damage}"
        );
        assert_has(
            &results.notices(),
            &["ann could not be graded", "cannot be read"],
        );
        assert_has(&course.exits(1, "doctor").out, &["ann cannot be graded"]);
    }
}

#[test]
fn an_unreadable_ledger_row_affects_only_its_student() {
    let course = class("");
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    let damage = "UPDATE score_changes SET causes = 'fate' WHERE student = (SELECT id FROM students WHERE name = 'bob')";
    database.execute(damage, []).unwrap();
    assert_has(
        &course.grade_with_errors().notices(),
        &["bob could not be graded", "`score_changes`"],
    );
    assert_eq!(
        course.change_lines("--all"),
        ["ann sum ->100 attempt", "cho sum ->0 problem"]
    );
}

#[test]
fn an_unreadable_import_source_is_refused_with_its_folder_and_moves_no_score() {
    let course = class("");
    let before = course.change_lines("--all");
    let database = rusqlite::Connection::open(course.path(".dropjudge/history.sqlite")).unwrap();
    let set_source = "UPDATE students SET source = ? WHERE name = 'ann'";
    assert_eq!(database.execute(set_source, ["{"]), Ok(1));

    let explanation = ["`students`", "the folder `ann`", "correct that row"];
    assert_has(&course.exits(2, "grade").err, &explanation);
    assert_has(&course.exits(1, "doctor").out, &explanation);

    assert_eq!(database.execute(set_source, [rusqlite::types::Null]), Ok(1));
    course.exits(0, "grade");
    assert_eq!(course.change_lines("--all"), before);
}
