//! Tests of timed problems, and of what the portal says about a late hand-in.

use super::*;
use crate::support::portal::{Link, PORTAL};
use crate::support::{assert_has, assert_lacks};

const EXAM: &str = "[sets.exam]\nproblems = ['a', 'b']\nduration = '90m'\n";

/// Starts a problem, or finds it already started. Returns the start, and the minutes from then to the
/// student's deadline.
fn start(link: &Link, problem: &str) -> (Timestamp, i64) {
    let reply = link.start(problem).json(200);
    let [started, deadline] = ["started", "deadline"]
        .map(|key| reply[key].as_str().unwrap().parse::<Timestamp>().unwrap());
    (started, deadline.duration_since(started).as_mins())
}

#[test]
fn nothing_of_a_timed_problem_can_be_reached_before_the_start() {
    let course = class(
        &format!("deliver_feedback = true\n{EXAM}{PORTAL}"),
        &[("a", ""), ("b", "")],
    );
    course.put("problems/a/statement.md", "# Giraffes\n![](neck.png)");
    course.put("problems/a/neck.png", "picture");
    course.put(
        "problems/boggle/problem.toml",
        "duration = '1h'\npersonal = 1",
    );
    course.put("submissions/ann/a/wrong-name.out", "3");
    hand_in(&course, "ann", "a", "3", 0);
    assert_has(&course.grade().notices(), &["without starting it"]);
    let _daemon = course.watch();
    let ann = course.link("ann");
    let pages = ["", "/problems/a", "/report.json"]
        .map(|path| ann.get(path).text())
        .concat();
    let files = course.shell("cat results/students/ann/* submissions/ann/_feedback/*");
    assert_lacks(
        &(pages + &files),
        &["Giraffes", "secret/1", "personal1", "neck"],
    );
    for path in [
        "/problems/a/inputs.zip",
        "/problems/a/neck.png",
        "/problems/boggle/inputs.zip",
        "/attempts/1",
    ] {
        assert_eq!(ann.get(path).status, 404, "{path}");
    }
    assert_eq!(ann.upload("a", &[("1.out", "3")]).status, 404);
    assert_eq!(course.shell("find results -name '*.in'"), "");

    start(&ann, "b");
    assert_has(&ann.get("/problems/a").text(), &["Giraffes", "Time left"]);
    course.await_verdict("ann/a/secret/1", "AC");
    assert_eq!(course.link("cho").get("/problems/a/neck.png").status, 404);
}

#[test]
fn a_start_is_made_once_for_a_team_and_survives_a_restart_and_a_rename() {
    let course = class(
        &format!("{EXAM}teams = true\n{PORTAL}"),
        &[("a", ""), ("b", "")],
    );
    course.run("grant bob --time-factor 1.5");
    let daemon = course.watch();
    let first = start(&course.link("ann"), "a");
    assert_eq!(first.1, 135);
    drop(daemon);
    course.shell("mv problems/b problems/c");
    let _daemon = course.watch();
    assert_eq!(start(&course.link("bob"), "c"), first);
    assert_eq!(start(&course.link("cho"), "c").1, 90);
}

#[test]
fn the_problems_deadline_ends_the_time_and_only_a_later_grant_adds_to_it() {
    let soon = Timestamp::now() + SignedDuration::from_mins(30);
    let course = class(
        &format!("{EXAM}deadline = {soon}\n{PORTAL}"),
        &[("a", ""), ("b", "")],
    );
    course.run("grant bob exam --extend 2d");
    course.run("grant cho --time-factor 2");
    let _daemon = course.watch();
    let deadline = |student| course.link(student).start("a").json(200)["deadline"].clone();
    assert_eq!(deadline("ann"), soon.to_string());
    assert_eq!(
        deadline("cho"),
        (soon + SignedDuration::from_mins(90)).to_string()
    );
    let bob = course.link("bob");
    assert_eq!(start(&bob, "a").1, 90);
    course.run("grant bob --extend 1d");
    course.run("grant bob exam --extend 15m");
    assert_eq!(start(&bob, "a").1, 105);
}

#[test]
fn the_page_says_what_a_late_hand_in_will_cost_and_the_grade_agrees() {
    let ago = |hours| {
        format!(
            "deadline = {}",
            Timestamp::now() - SignedDuration::from_hours(hours)
        )
    };
    let settings = format!(
        "slip_days = 1\ntimezone = 'Asia/Seoul'\n[defaults]\nlate_penalty_per_day = 0.1\n{PORTAL}"
    );
    let course = class(&settings, &[("a", &ago(30)), ("b", &ago(5))]);
    let _daemon = course.watch();
    let cho = course.link("cho");
    assert_has(
        &cho.get("/problems/b").text(),
        &["now: 1 day late, 1 slip day spent, 0% off", "+09:00"],
    );
    cho.upload("b", &[("1.out", "3")]);
    assert_has(
        &cho.get("/problems/a").text(),
        &[
            "now: 2 days late, 1 slip day spent, 10% off",
            "fewer slip days for b",
        ],
    );
    cho.upload("a", &[("1.out", "3")]);
    assert_eq!(scores(&course, "cho"), "a 90/1, b 90/0");
}
