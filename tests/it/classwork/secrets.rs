//! Nothing that a student can see depends on a secret answer, beyond the verdict.

use std::os::unix::fs::MetadataExt;

use proptest::prelude::*;

use crate::support::{Course, GRID_2, assert_has, assert_lacks, seeded};

const DELIVER: &str = "[class]\ndeliver_feedback = true\n";

/// The verdicts, and every byte that the student is given but the time at which the page was written.
fn seen_by_student(
    secret_grid: &str,
    outputs: &[String; 2],
    by_setting: bool,
) -> (Vec<String>, String) {
    let course = Course::with(&[("problems/1941/open.in", GRID_2)]);
    course.configure(DELIVER);
    course.put(
        if by_setting {
            "problems/1941/hidden.in"
        } else {
            "problems/1941/secret/hidden.in"
        },
        secret_grid,
    );
    course.put(
        "problems/1941/problem.toml",
        if by_setting {
            "feedback = 'verdict'"
        } else {
            ""
        },
    );
    course.put("submissions/ann/1941/open.out", &outputs[0]);
    course.put("submissions/ann/1941/hidden.out", &outputs[1]);
    let given =
        "cat results/students/ann/* submissions/ann/_feedback/* | sed 's/As of [-0-9 :+]*/As of/'";
    (course.grade().verdicts(), course.shell(given))
}

/// What would be right, or a known mistake, for one of the grids, and what would be neither.
fn tempting_outputs(grid: &str) -> Vec<String> {
    let puzzle = dropjudge::puzzle::named("1941").unwrap();
    let answers = |text: &str| {
        let input = puzzle.read(text.as_bytes()).unwrap().input;
        [
            input.answer(),
            input.answer() + "extra\n",
            input.mistaken_answer(puzzle.mistakes()[0].0),
        ]
    };
    answers(grid)
        .into_iter()
        .chain(answers(GRID_2))
        .chain([grid.to_owned(), String::new()])
        .collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn another_secret_input_with_the_same_verdicts_looks_the_same(
        grids in prop::array::uniform2("([SY]{5}\n){5}"),
        picks in prop::array::uniform2(0..8usize),
        by_setting: bool,
    ) {
        let outputs = picks.map(|pick| tempting_outputs(&grids[0]).swap_remove(pick));
        let [first, second] = grids.map(|grid| seen_by_student(&grid, &outputs, by_setting));
        prop_assume!(first.0 == second.0);
        prop_assert!(first.1.contains("hidden"));
        prop_assert_eq!(first.1, second.1);
    }
}

#[test]
fn the_teacher_sees_what_the_student_does_not() {
    let course = Course::with(&[
        ("problems/1941/secret/1.in", &"SSSSS\n".repeat(5)),
        ("submissions/ann/1941/1.out", "1474"),
    ]);
    assert_has(&course.run("show ann"), &["3546", "1941/paths-only"]);
    assert_lacks(
        &course.shell("cat results/students/ann/*"),
        &["3546", "paths-only"],
    );
}

#[test]
fn feedback_is_never_written_through_a_link() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("victim/report.txt", "mine"),
    ]);
    course.configure(DELIVER);
    course.shell(
        "cd submissions; mkdir -p folder file/_feedback; ln -s ../../victim folder/_feedback; cd file/_feedback
         ln -s ../../../victim/report.txt report.txt; ln ../../../victim/report.txt report.html
         ln -s ../../../victim/report.txt .dropjudge.part; mkfifo report.json",
    );
    assert_has(
        &course.grade().notices(),
        &["warning submissions/folder/_feedback"],
    );
    assert_eq!(course.shell("cat victim/*"), "mine");
    assert_has(
        &course.read("submissions/file/_feedback/report.txt"),
        &["MISSING"],
    );
}

#[test]
fn feedback_is_readable_by_the_student_whatever_the_umask() {
    let course = Course::with(&[
        ("problems/1941/1.in", GRID_2),
        ("submissions/ann/1941/1.out", "2"),
    ]);
    course.configure(DELIVER);
    course.shell(&format!("umask 077; '{}' grade", crate::support::BINARY));
    let mode = |path| course.path(path).metadata().unwrap().mode() & 0o777;
    assert_eq!(
        [
            mode("submissions/ann/_feedback"),
            mode("submissions/ann/_feedback/report.html")
        ],
        [0o755, 0o644]
    );
}
