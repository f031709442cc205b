//! Tests of `grant` and `grants`.

use super::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn an_extension_follows_the_deadline_and_can_be_revoked() {
    let course = class("", &[("sum", &due(0))]);
    hand_in(&course, "cho", "sum", "3", 30);
    let said = course.run("grant cho sum --extend 1d --reason hospital --by Kim");
    assert_has(
        &said,
        &[
            "Grant 1 gives cho 1d more time for sum",
            "is now 2020-03-02 00:00:00",
        ],
    );
    course.put("problems/sum/problem.toml", due(10));
    assert_eq!(scores(&course, "cho"), "sum 100/0");
    assert_lacks(
        &course.shell("cat results/students/cho/*"),
        &["hospital", "Kim"],
    );
    assert_has(
        &course.run("grant --revoke 1 --by Lee"),
        &["goes from 100 to 0"],
    );
    assert_eq!(
        course.change_lines("cho --all").pop().unwrap(),
        "cho sum 100>0 grant"
    );
    assert_has(
        &course.run("grants cho"),
        &["hospital", "Kim", "revoked by Lee"],
    );
    assert_has(
        &course.exits(2, "grant --revoke 1").err,
        &["already revoked"],
    );
}

#[test]
fn a_team_shares_more_time_but_not_points() {
    let course = class("", &[("sum", &format!("teams = true\n{}", due(0)))]);
    hand_in(&course, "ann", "sum", "3", 5);
    course.run("grant bob --extend 6h");
    assert_has(&course.run("terms ann sum"), &["grant 1 (teammate bob)"]);
    course.run("grant bob sum --points 40");
    assert_eq!(
        [scores(&course, "ann"), scores(&course, "bob")],
        ["sum 100/0", "sum 40/0"]
    );
}

#[test]
fn a_grant_passes_a_freeze_and_lets_no_held_change_through() {
    let course = class(
        "",
        &[("sum", &format!("{}[students.cho]\ncomment = 'x'", due(0)))],
    );
    hand_in(&course, "cho", "sum", "3", -5);
    course.run("freeze sum");
    course.put("problems/sum/secret/1.ans", "4");
    course.run("grant cho sum --extend 1d");
    assert_eq!(scores(&course, "cho"), "sum 100/0");
    course.run("grant cho sum --points 70");
    assert_eq!(scores(&course, "cho"), "sum 70/0");
    assert_eq!(course.to_review(), NO_CHANGES);
}

#[test]
fn a_grant_follows_a_renamed_student() {
    let course = class("", &[("sum", &due(0))]);
    hand_in(&course, "dan", "sum", "3", 5);
    course.run("grant dan sum --waive-late");
    course.shell("mv submissions/dan submissions/daniel");
    assert_eq!(scores(&course, "daniel"), "sum 100/0");
    assert_eq!(course.json("grants")["grants"][0]["student"], "daniel");
}

#[test]
fn renaming_a_set_leaves_a_trace_of_the_grant_that_it_ends() {
    let set = |name: &str| format!("[sets.{name}]\nproblems = ['sum']\n{}", due(0));
    let course = class(&set("week1"), &[("sum", "")]);
    hand_in(&course, "cho", "sum", "3", 5);
    course.run("grant cho week1 --extend 1d");
    configure(&course, &set("first"));
    assert_eq!(course.to_review(), ["cho sum 100>0 terms+grant"]);
    assert_has(&course.grade().notices(), &["no longer a set `week1`"]);
}

#[test]
fn an_excuse_leaves_the_problem_out_of_the_total() {
    let course = class(
        "[sets.week]\nproblems = ['a', 'b']",
        &[("a", ""), ("b", "")],
    );
    hand_in(&course, "cho", "b", "3", 0);
    course.run("grant cho a --excuse");
    course.run("grant ann week --excuse");
    assert_has(
        &course.read("results/students/cho/report.txt"),
        &["cho (C): 100 of 100", "excused"],
    );
    assert_has(&course.run("export"), &["Mon,,100,100"]);
    let by_set = course.exits(0, "export --by set --format canvas");
    assert_has(&by_set.out, &["A,ann,Mon,EX", "C,cho,Mon,100"]);
    assert_has(&by_set.err, &["cho: excused from only part of a set"]);
}

#[test]
fn a_bad_grant_is_refused_and_not_stored() {
    let course = class(
        "[sets.week]\nproblems = ['a', 'b']",
        &[("a", ""), ("b", "")],
    );
    for (words, remedy) in [
        ("ann a", "gives nothing"),
        ("ann wek --extend 1d", "The sets are week"),
        ("ann a --extend 2", "such as"),
        ("ann a --deadline 2027-01-01", "offset from UTC"),
        ("ann week --points 5", "name the problem"),
        ("ann --excuse", "name it"),
        ("ann --time-factor 0.5", "never shortens"),
        ("ann --time-factor NaN", "never shortens"),
        ("ann a --points=-1", "from 0"),
        ("--revoke 9", "no grant 9"),
    ] {
        assert_has(&course.exits(2, &format!("grant {words}")).err, &[remedy]);
    }
    assert_eq!(course.run("grants"), "No grants.\n");
}
