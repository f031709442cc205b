//! Tests of a course's rules: sets and defaults, late work and slip days, grants, and timed problems.

mod grants;
mod sets;
mod slip_days;
mod timed;

use jiff::{SignedDuration, Timestamp};

use crate::support::Course;

const NO_CHANGES: [&str; 0] = [];
const ROSTER: &str = "id,name,section,team\nann,A,Mon,red\nbob,B,Fri,red\ncho,C,Mon,\n";

/// The time that many hours after the start of March 2020.
fn hour(hours: i64) -> Timestamp {
    "2020-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

fn due(hours: i64) -> String {
    format!("deadline = {}\n", hour(hours))
}

/// Returns a class of ann and bob, who are a team, and cho. `settings` begins inside `[class]`. Each
/// problem is given with its settings, and has one case whose answer is 3.
fn class(settings: &str, problems: &[(&str, &str)]) -> Course {
    let course = Course::with(&[("roster.csv", ROSTER)]);
    configure(&course, settings);
    for (problem, terms) in problems {
        course.put(
            format!("problems/{problem}/secret/1.in"),
            format!("{problem} 1 2"),
        );
        course.put(format!("problems/{problem}/secret/1.ans"), "3");
        course.put(format!("problems/{problem}/problem.toml"), terms);
    }
    course
}

fn configure(course: &Course, settings: &str) {
    course.configure(&format!(
        "[class]\nroster = 'roster.csv'\ntrust_mtime = true\n{settings}"
    ));
}

/// Hands in an output that is dated [`hour`], and grades the class.
fn hand_in(course: &Course, student: &str, problem: &str, output: &str, hours: i64) {
    let file = format!("submissions/{student}/{problem}/1.out");
    course.put(&file, output);
    course.shell(&format!("touch -d {} {file}", hour(hours)));
    course.grade();
}

/// Grades the class, and returns a student's scores as in `a 100/1, b 90/0`, where the number after
/// the slash is of slip days.
fn scores(course: &Course, student: &str) -> String {
    let results = course.json("grade");
    let rows = results["scores"].as_array().unwrap().iter();
    let own = rows.filter(|row| row["student"] == student).map(|row| {
        let problem = row["problem"].as_str().unwrap();
        format!(
            "{problem} {}/{}",
            row["points"].as_f64().unwrap(),
            row["slip_days"]
        )
    });
    own.collect::<Vec<_>>().join(", ")
}
