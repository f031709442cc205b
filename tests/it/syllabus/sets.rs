//! Tests of `[defaults]` and `[sets]`.

use super::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn the_nearest_layer_wins_and_terms_says_which() {
    let settings = format!(
        "[defaults]\npoints = 10\nlate_penalty = 0.5\n[sets.week]\nproblems = ['a', 'b']\n{}\
         late_penalty_per_day = 0.1\n[sets.week.sections.Fri]\n{}",
        due(0),
        due(48)
    );
    let course = class(
        &settings,
        &[("a", "points = 30"), ("b", &due(24)), ("c", &due(0))],
    );
    for problem in ["a", "b", "c"] {
        hand_in(&course, "bob", problem, "3", 47);
    }
    assert_eq!(scores(&course, "bob"), "a 30/0, b 9/0, c 5/0");
    assert_has(
        &course.run("terms bob a"),
        &[
            "2020-03-03 00:00:00",
            "[sets.week]",
            "loses 10% a day",
            "problems/a/problem.toml:1",
        ],
    );
    assert_has(
        &course.run("export --by set"),
        &["section,week,c,total", "Fri,39,5,44"],
    );
    assert_has(&course.run("export --set week"), &["section,a,b,total"]);
    assert_has(
        &course.read("results/students/bob/report.txt"),
        &["== week: 39 of 40 points =="],
    );
}

#[test]
fn faults_in_config_toml_give_the_line_and_the_remedy() {
    for (settings, remedy) in [
        ("timezone = 'Seoul'", "such as \"Asia/Seoul\""),
        ("[defaults]\ngrace = 5", "such as \"90m\""),
        (
            "[defaults]\nlate_penalty = 0.1\nlate_penalty_per_day = 0.1",
            "remove one of them",
        ),
        (
            "[defaults]\ngrace = '1h'\n[sets.x]\ncutoff = '5m'",
            "shorten the grace",
        ),
        (
            "[sets.x]\nproblems = ['a']\n[sets.y]\nproblems = ['a']",
            "one set at most",
        ),
        ("[sets.x]\nduration = '0m'", "above 0"),
    ] {
        let course = class(settings, &[("a", "")]);
        let line = course.read("config.toml").lines().count();
        assert_has(
            &course.exits(2, "grade").err,
            &[&format!("config.toml:{line}:"), remedy],
        );
    }
}

#[test]
fn no_score_moves_while_a_set_names_an_unknown_problem() {
    let set = |name: &str| format!("[sets.week]\nproblems = ['{name}']\n{}", due(0));
    let course = class(&set("sum"), &[("sum", "")]);
    hand_in(&course, "ann", "sum", "3", 5);
    let before = course.change_lines("--all");
    configure(&course, &set("addition"));
    let results = course.grade_with_errors();
    assert_has(
        &results.notices(),
        &["config.toml", "there is no problem `addition`"],
    );
    assert_eq!(results.points("ann"), 0.0);
    configure(&course, &set("sum"));
    assert_eq!(course.change_lines("--all"), before);
}

#[test]
fn a_misspelled_name_does_not_reveal_a_problem_early() {
    let course = class(
        "[sets.final]\nproblems = ['exma']\nopens = 2099-01-01T00:00:00Z",
        &[("exam", "")],
    );
    assert_has(
        &course.grade_with_errors().notices(),
        &["did you mean `exam`?"],
    );
    assert!(!course.path("results/inputs/exam").exists());
    assert_lacks(&course.read("results/students/ann/report.txt"), &["exam"]);
}

#[test]
fn a_renamed_problem_keeps_its_set_and_its_grants() {
    for rename in [
        "mv problems/sum problems/add",
        "cp -r problems/sum problems/add; rm -r problems/sum",
    ] {
        let course = class(
            &format!("[sets.week]\nproblems = ['sum']\n{}", due(0)),
            &[("sum", "")],
        );
        hand_in(&course, "ann", "sum", "3", 5);
        hand_in(&course, "cho", "sum", "3", 5);
        course.run("grant ann sum --extend 6h");
        course.shell(rename);
        assert_eq!(scores(&course, "ann"), "add 100/0", "{rename}");
        assert_eq!(scores(&course, "cho"), "add 0/0", "{rename}");
        assert_eq!(course.to_review(), NO_CHANGES);
        assert_has(&course.grade().notices(), &["write the new name"]);
    }
}

#[test]
fn a_section_sees_nothing_until_its_own_opening() {
    let course = class(
        "",
        &[("sum", "[sections.Fri]\nopens = 2099-01-01T00:00:00Z")],
    );
    hand_in(&course, "ann", "sum", "3", 0);
    hand_in(&course, "bob", "sum", "3", 0);
    assert_eq!(scores(&course, "ann"), "sum 100/0");
    assert_lacks(
        &course.shell("cat results/students/bob/*"),
        &["secret/1", "\"sum\""],
    );
    assert!(!course.path("results/inputs/sum").exists());
    assert_has(
        &course.grade().notices(),
        &["bob has handed in work for sum"],
    );
}

#[test]
fn the_syllabus_on_the_teaching_page_works() {
    let page = include_str!("../../../docs/teaching.md");
    let section = page.split("\n## A whole course\n").nth(1).unwrap();
    let section = section.split("\n## ").next().unwrap();
    let blocks = |kind| {
        section
            .split(kind)
            .skip(1)
            .filter_map(|it| it.split("```").next())
    };
    let course = Course::new();
    course.put("config.toml", blocks("```toml\n").next().unwrap());
    let script: String = blocks("```sh\n").collect();
    let binary = env!("CARGO_BIN_EXE_dropjudge");
    let said = course.shell(&format!("dropjudge() {{ '{binary}' \"$@\"; }}\n{script}"));
    assert_has(&said, &["Their deadline for hw03 is now", "135m"]);
}
