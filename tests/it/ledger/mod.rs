//! Tests of the ledger, which records every change of a published score.
//!
//! `changes` lists and accepts changes, and `freezing` holds them back. `moves` covers renames and
//! changes of team or section, and `unreadable_rows` covers a damaged database. The tests compare
//! lines such as `ann sum 100>0 problem`, which `Course::change_lines` explains.

mod changes;
mod freezing;
mod moves;
mod unreadable_rows;

use crate::support::Course;

const PAST: &str = "deadline = 2020-03-01T00:00:00Z\n";
const FUTURE: &str = "deadline = 2099-03-01T00:00:00Z\n";
const NO_CHANGES: [&str; 0] = [];

/// Returns a class with the problem `sum`, whose answer is 3 and whose settings are `terms`. ann
/// has handed in 3 and bob has handed in 4, both on time. cho has handed in nothing.
fn class(terms: &str) -> Course {
    let course = Course::with(&[
        ("roster.csv", "id,name\nann,A\nbob,B\ncho,C\n"),
        ("problems/sum/secret/1.in", "1 2"),
        ("problems/sum/secret/1.ans", "3"),
        ("problems/sum/problem.toml", terms),
    ]);
    course.configure("[class]\nroster = 'roster.csv'\ntrust_mtime = true\n");
    hand_in(&course, "ann", "3", "2020-02-01");
    hand_in(&course, "bob", "4", "2020-02-01");
    course
}

/// Hands in an output that is dated `day`, and grades the class.
fn hand_in(course: &Course, student: &str, output: &str, day: &str) {
    let file = format!("submissions/{student}/sum/1.out");
    course.put(&file, output);
    course.shell(&format!("touch -d {day}T00:00:00Z {file}"));
    course.grade();
}

/// Grades the class, and returns the points of ann, bob and cho.
fn points(course: &Course) -> [f64; 3] {
    let results = course.grade();
    ["ann", "bob", "cho"].map(|student| results.points(student))
}

/// Changes the answer from 3 to 4, which makes ann's output wrong and bob's right.
fn correct_the_answer(course: &Course) {
    course.put("problems/sum/secret/1.ans", "4");
}
