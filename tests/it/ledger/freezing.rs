//! Tests that a frozen problem's scores change only when the teacher accepts the change or ends the
//! freeze.

use std::collections::BTreeMap;

use super::{FUTURE, NO_CHANGES, PAST, class, correct_the_answer, hand_in, points};
use crate::support::portal::PORTAL;
use crate::support::{assert_has, assert_lacks};

#[test]
fn every_change_is_held_until_it_is_accepted_or_the_freeze_ends() {
    let course = class(FUTURE);
    course.run("freeze sum");
    correct_the_answer(&course);
    hand_in(&course, "cho", "4", "2020-02-02");
    assert_eq!(points(&course), [100.0, 0.0, 0.0]);
    assert_eq!(
        course.to_review(),
        [
            "ann sum 100>0 problem held",
            "bob sum 0>100 problem held",
            "cho sum 0>100 attempt+problem held"
        ]
    );
    assert_has(&course.run("show ann"), &["100 of 100", "stays at 100"]);

    assert_has(
        &course.run("changes bob --accept"),
        &["applied the 1 that had been held"],
    );
    assert_eq!(course.report("bob").points("bob"), 100.0);
    course.run("freeze sum --undo");
    assert_eq!(points(&course), [0.0, 100.0, 100.0]);
    assert_eq!(course.to_review(), NO_CHANGES);
}

#[test]
fn a_frozen_problem_keeps_its_column_through_a_rename_and_a_deletion() {
    let course = class(PAST);
    course.run("freeze sum");
    course.shell("mv problems/sum problems/week1");
    course.put("problems/week1/problem.toml", format!("{PAST}points = 10"));
    assert_has(
        &course.run("export --format canvas"),
        &["Points Possible,,,100", "A,ann,,100"],
    );
    course.shell("rm -r problems/week1");
    assert_has(
        &course.run("export --problem week1"),
        &["name,week1,total", "ann,ann,A,100,100", "cho,cho,C,0,0"],
    );
    assert_has(&course.run("show ann"), &["your last score of 100 stands"]);
    assert_eq!(course.to_review(), ["ann week1 100>0 problem held"]);

    course.run("freeze week1 --undo");
    assert_eq!(course.to_review(), ["ann week1 100>0 problem"]);
    assert_eq!(course.grade().scores(), BTreeMap::new());
}

#[test]
fn a_running_daemon_and_its_portal_show_the_frozen_score() {
    let course = class(PAST);
    course.put("config.toml", course.read("config.toml") + PORTAL);
    let _daemon = course.watch();
    course.run("freeze sum");
    correct_the_answer(&course);
    course.await_verdict("ann/sum/secret/1", "WA");
    assert_eq!(course.report("ann").points("ann"), 100.0);
    assert_has(
        &course.link("ann").get("/problems/sum").text(),
        &["stays at 100"],
    );
    course.run("changes --accept");
    course.await_published("the class's results", |results| {
        results.points("bob") == 100.0
    });
    assert_has(
        &course.link("ann").get("/problems/sum").text(),
        &["changed from 100 to 0"],
    );
}

#[test]
fn pages_mark_a_held_score_and_the_last_score_of_a_deleted_problem() {
    let course = class(PAST);
    course.configure(&format!(
        "[class]\nroster = 'roster.csv'\ntrust_mtime = true\n{PORTAL}"
    ));
    course.run("freeze sum");
    correct_the_answer(&course);
    course.grade();
    assert_has(&course.read("results/index.html"), &["change held"]);
    course.shell("rm -r problems/sum");
    course.grade();
    assert_has(&course.read("results/index.html"), &["last score"]);
    assert_lacks(&course.read("results/index.html"), &[">all AC<"]);
    let _daemon = course.watch();
    assert_has(
        &course.link("bob").get("").text(),
        &["<h2>sum</h2>", "last score"],
    );
}
