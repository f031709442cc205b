//! Tests that nothing a student can see depends on a secret case, apart from the verdict. The
//! delivery of feedback into a student's folder is tested here too.
//!
//! `DROPJUDGE_SECRET_ROUNDS` sets how many pairs of random secret inputs are compared.

use std::os::unix::fs::MetadataExt;

use proptest::prelude::*;

use crate::support::{Course, GRID_2, assert_has, assert_lacks, seeded, setting};

const DELIVER: &str = "[class]\ndeliver_feedback = true\n";

/// The two ways to make a case secret. Each is the path of the case's input, and the problem's
/// settings.
const WAYS_TO_HIDE: [(&str, &str); 2] = [
    ("problems/1941/secret/hidden.in", ""),
    ("problems/1941/hidden.in", "feedback = 'verdict'"),
];

/// What one student gets back.
struct Feedback {
    verdicts: Vec<String>,
    /// Every file that the student is given, without the time at which the page was written.
    files: String,
}

/// Grades a problem with an open case and a secret case, and returns each student's feedback.
///
/// There is one student for each pair of `outputs`: the first is for the open case, and the second
/// for the secret case. They are all in one class because each `grade` must first build the tables
/// of known mistakes, which is slow in a debug build.
fn feedback_for_each_pair(
    secret_grid: &str,
    outputs: &[String],
    (secret_path, settings): (&str, &str),
) -> Vec<Feedback> {
    let course = Course::with(&[
        ("problems/1941/open.in", GRID_2),
        ("problems/1941/problem.toml", settings),
        (secret_path, secret_grid),
    ]);
    course.configure(DELIVER);
    let mut students = Vec::new();
    for open in outputs {
        for hidden in outputs {
            let student = format!("s{}", students.len());
            course.put(format!("submissions/{student}/1941/open.out"), open);
            course.put(format!("submissions/{student}/1941/hidden.out"), hidden);
            students.push(student);
        }
    }
    course.grade();
    let feedback = |student: &String| {
        Feedback {
        verdicts: course.report(student).verdicts(),
        files: course.shell(&format!(
            "sed 's/As of [-0-9 :+]*/As of/' results/students/{student}/* submissions/{student}/_feedback/*"
        )),
    }
    };
    students.iter().map(feedback).collect()
}

/// Returns outputs that might draw a revealing hint. For both `grid` and the open case, they are
/// the right answer, that answer with an extra line, and a known mistake. The last two are `grid`
/// itself and an empty file.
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
    #![proptest_config(seeded(setting("DROPJUDGE_SECRET_ROUNDS", 2) as u32))]

    #[test]
    fn another_secret_input_with_the_same_verdicts_looks_the_same(
        grids in prop::array::uniform2("([SY]{5}\n){5}"),
    ) {
        let outputs = tempting_outputs(&grids[0]);
        for way in WAYS_TO_HIDE {
            let first = feedback_for_each_pair(&grids[0], &outputs, way);
            let second = feedback_for_each_pair(&grids[1], &outputs, way);
            let mut compared = 0;
            for (first, second) in first.iter().zip(&second) {
                if first.verdicts == second.verdicts {
                    prop_assert!(first.files.contains("hidden"));
                    prop_assert_eq!(&first.files, &second.files);
                    compared += 1;
                }
            }
            // Most of the outputs are wrong for both grids, so most students must be compared.
            prop_assert!(compared >= first.len() / 2);
        }
    }
}

#[test]
fn only_the_teacher_sees_the_answer_and_the_hint_for_a_secret_case() {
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
