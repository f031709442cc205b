//! Tests of slip days, where they meet teams, sets, grants and the ledger.

use super::*;
use crate::support::assert_has;

const DAILY: &str = "[defaults]\nlate_penalty_per_day = 0.1\n";

#[test]
fn the_report_shows_the_sum() {
    let course = class(
        &format!("slip_days = 1\n{DAILY}"),
        &[("a", &format!("points = 80\n{}", due(0)))],
    );
    hand_in(&course, "cho", "a", "3", 30);
    assert_has(
        &course.read("results/students/cho/report.txt"),
        &[
            "80 earned, 2 days late, 1 slip day spent, 10% off: 72",
            "Slip days left: 0 of 1",
        ],
    );
}

#[test]
fn a_day_that_goes_to_an_earlier_problem_is_on_record_with_its_cause() {
    let course = class(
        &format!("slip_days = 1\n{DAILY}"),
        &[("a", &due(0)), ("b", &due(24))],
    );
    hand_in(&course, "cho", "b", "3", 30);
    hand_in(&course, "cho", "a", "3", 31);
    assert_eq!(scores(&course, "cho"), "a 90/1, b 90/0");
    assert_eq!(
        course.change_lines("cho --problem b --all").pop().unwrap(),
        "cho b 100>90 attempt"
    );
    assert_eq!(course.to_review(), NO_CHANGES);
    course.put("problems/a/problem.toml", due(48));
    assert_eq!(
        course.to_review(),
        ["cho a 90>100 terms", "cho b 90>100 terms"]
    );
}

#[test]
fn a_team_spends_what_its_poorest_member_has_and_each_is_charged() {
    let project = format!("teams = true\n{}", due(100));
    let problems = [("a", &*due(0)), ("b", &project), ("c", &due(200))];
    let course = class(&format!("slip_days = 2\n{DAILY}"), &problems);
    hand_in(&course, "ann", "b", "3", 130);
    hand_in(&course, "ann", "c", "3", 230);
    assert_eq!(scores(&course, "ann"), "a 0/0, b 100/2, c 80/0");
    hand_in(&course, "bob", "a", "3", 5);
    assert_eq!(course.published().points("ann"), 180.0);
    assert_eq!(scores(&course, "ann"), "a 0/0, b 90/1, c 90/1");
    assert_eq!(scores(&course, "bob"), "a 100/1, b 90/1, c 0/0");
    assert_eq!(course.to_review(), NO_CHANGES);
}

#[test]
fn a_problem_that_is_broken_or_frozen_keeps_its_days() {
    let course = class("slip_days = 1", &[("a", &due(0)), ("b", &due(24))]);
    hand_in(&course, "cho", "a", "3", 5);
    hand_in(&course, "cho", "b", "3", 30);
    course.put("problems/a/problem.toml", "deadline = soon");
    assert_eq!(course.grade_with_errors().points("cho"), 100.0);
    course.put("problems/a/problem.toml", due(0));
    course.run("freeze a");
    course.put("problems/a/secret/1.ans", "4");
    assert_eq!(scores(&course, "cho"), "a 100/1, b 0/0");
    course.put("problems/a/secret/1.ans", "3");
    course.run("grant cho a --extend 6h");
    assert_eq!(scores(&course, "cho"), "a 100/0, b 100/1");
    assert_eq!(course.to_review(), NO_CHANGES);
}

#[test]
fn max_slip_days_and_the_cutoff_limit_them() {
    let capped = format!("max_slip_days = 1\n{}", due(0));
    let cut_off = format!("cutoff = '1d'\n{}", due(0));
    let course = class(
        &format!("slip_days = 9\n{DAILY}"),
        &[("a", &capped), ("b", &cut_off)],
    );
    hand_in(&course, "cho", "a", "3", 30);
    hand_in(&course, "cho", "b", "3", 30);
    assert_eq!(scores(&course, "cho"), "a 90/1, b 0/0");
}

#[test]
fn in_random_terms_no_grant_lowers_a_score_and_no_budget_is_exceeded() {
    const PROBLEMS: [&str; 4] = ["a", "b", "c", "d"];
    const STUDENTS: [&str; 3] = ["ann", "bob", "cho"];
    const GRANTS: [&str; 5] = [
        "--extend 20h",
        "--extend 2d",
        "--attempts 1",
        "--slip-days 1",
        "--waive-late",
    ];
    let mut rng = fastrand::Rng::with_seed(crate::support::setting("DROPJUDGE_SEED", 25));
    for _ in 0..3 {
        let rules = [
            "",
            "late_penalty = 0.3",
            "late_penalty_per_day = 0.2",
            "counts = 'best'",
        ];
        let terms = PROBLEMS.map(|_| {
            let rule = rules[rng.usize(..rules.len())];
            format!(
                "{}teams = {}\nmax_attempts = 2\n{rule}",
                due(rng.i64(0..30)),
                rng.bool()
            )
        });
        let problems: Vec<_> = PROBLEMS
            .into_iter()
            .zip(terms.iter().map(String::as_str))
            .collect();
        let course = class("slip_days = 2", &problems);
        for hours in [20, 50, 80] {
            for (student, problem) in STUDENTS
                .into_iter()
                .flat_map(|it| PROBLEMS.map(|p| (it, p)))
            {
                if rng.bool() {
                    let file = format!("submissions/{student}/{problem}/1.out");
                    course.put(&file, ["3", "3\n", "4"][rng.usize(..3)]);
                    course.shell(&format!("touch -d {} {file}", hour(hours)));
                }
            }
            course.grade();
        }
        let mut budgets = [2; 3];
        for _ in 0..6 {
            let before = course.published().scores();
            let student = rng.usize(..3);
            let gift = GRANTS[rng.usize(..GRANTS.len())];
            budgets[student] += u64::from(gift.contains("slip"));
            course.run(&format!(
                "grant {} {} {gift}",
                STUDENTS[student],
                PROBLEMS[rng.usize(..4)]
            ));
            let after = course.published();
            for (key, points) in after.scores() {
                assert!(
                    points >= before[&key],
                    "{key:?} fell after {gift}: {terms:?}"
                );
            }
            for (student, budget) in STUDENTS.into_iter().zip(budgets) {
                let rows = after.0["scores"].as_array().unwrap().iter();
                let own = rows.filter(|row| row["student"] == student);
                assert!(
                    own.map(|row| row["slip_days"].as_u64().unwrap())
                        .sum::<u64>()
                        <= budget
                );
            }
        }
        assert_eq!(course.to_review(), NO_CHANGES);
    }
}
