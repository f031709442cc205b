//! No grade moves without a trace.

mod changes;
mod freezing;
mod moves;
mod unreadable_rows;

use crate::support::Course;

const PAST: &str = "deadline = 2020-03-01T00:00:00Z\n";
const FUTURE: &str = "deadline = 2099-03-01T00:00:00Z\n";
const NOTHING: [&str; 0] = [];

/// The problem `sum`, whose answer is 3. ann has handed in 3 and bob 4, both on time, and cho nothing.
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

fn hand_in(course: &Course, student: &str, output: &str, day: &str) {
    let file = format!("submissions/{student}/sum/1.out");
    course.put(&file, output);
    course.shell(&format!("touch -d {day}T00:00:00Z {file}"));
    course.grade();
}

fn points(course: &Course) -> [f64; 3] {
    let results = course.grade();
    ["ann", "bob", "cho"].map(|student| results.points(student))
}

fn correct_the_answer(course: &Course) {
    course.put("problems/sum/secret/1.ans", "4");
}
