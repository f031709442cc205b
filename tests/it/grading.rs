//! Tests of a grading pass: what counts as an attempt, what is written again, and what the history
//! keeps.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::{Course, GRID_0, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has};

const ANN_OUTPUT: &str = "submissions/ann/1941/1.out";
const DATABASE: &str = ".dropjudge/history.sqlite";

fn one_case() -> Course {
    Course::with(&[("problems/1941/1.in", GRID_2), (ANN_OUTPUT, "2\n")])
}

#[test]
fn only_new_content_is_an_attempt() {
    let course = one_case();
    let attempts = || course.grade().row("ann/1941/1")["attempts"].clone();
    assert_eq!(attempts(), 1);
    course.put(ANN_OUTPUT, "2\n");
    course.put("problems/1941/1.in", GRID_0);
    assert_eq!(attempts(), 1);
    course.shell(&format!("mv {ANN_OUTPUT} submissions/ann/1941/1.txt"));
    assert_eq!(attempts(), 1);
    course.put("submissions/ann/1941/1.txt", "0\n");
    assert_eq!(attempts(), 2);
}

#[test]
fn a_report_that_has_not_changed_is_not_written_again() {
    let course = one_case();
    course.put("submissions/bob/1941/1.out", "1\n");
    let inodes = || {
        [
            "students/ann/report.txt",
            "expected/1941/1.ans",
            "students/bob/report.txt",
        ]
        .map(|file| course.path("results").join(file).metadata().unwrap().ino())
    };
    course.grade();
    let before = inodes();
    course.put("submissions/bob/1941/1.out", "2\n");
    course.grade();
    assert_eq!(
        before
            .iter()
            .zip(inodes())
            .map(|(before, after)| *before == after)
            .collect::<Vec<_>>(),
        [true, true, false]
    );
}

#[test]
fn a_removed_student_or_problem_leaves_the_results_but_stays_in_the_history() {
    let course = one_case();
    course.put("problems/boggle/1.in", WORDS_IN);
    course.put("submissions/bob/boggle/1.out", WORDS_OUT);
    course.grade();
    course.shell("mv problems/boggle submissions/bob .");
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 AC"]);
    assert_eq!(course.shell("find results -name bob -o -name boggle"), "");
    assert_eq!(course.json("history bob")["attempts"][0]["verdict"], "AC");
    course.shell("mv boggle problems; mkdir submissions/bob");
    assert_eq!(course.grade().row("bob/boggle/1")["verdict"], "AC");
}

#[test]
fn a_broken_case_or_problem_is_set_aside_and_its_files_are_kept() {
    let course = one_case();
    course.put("problems/1941/2.in", "YYYYY\nYY");
    course.put("problems/1941/3.in", GRID_2);
    course.put("problems/1941/3.ans", "5\n");
    course.put("problems/own/1.in", "no answer");
    course.put("problems/boggle/1.in", WORDS_IN);
    course.put("problems/boggle/problem.toml", "\npoint = 5\n");
    let early = course.put("submissions/ann/boggle/1.out", WORDS_OUT);
    let results = course.grade_with_errors();
    assert_eq!(results.verdicts(), ["ann/1941/1 AC"]);
    let places = [
        "error problems/1941/2.in:2",
        "error problems/1941/3.ans:1",
        "error problems/own/1.in",
        "error problems/boggle/problem.toml:2",
        "`points`",
    ];
    assert_has(&results.notices(), &places);
    assert_eq!(course.report("ann").notices(), "");
    fs::remove_file(early).unwrap();
    course.put("problems/boggle/problem.toml", "");
    assert_eq!(
        course.grade_with_errors().row("ann/boggle/1")["verdict"],
        "AC"
    );
}

#[test]
fn history_keeps_each_attempts_bytes_and_its_verdict_at_the_time() {
    let course = Course::with(&[("problems/1941/1.in", GRID_2)]);
    let contents: [&[u8]; 2] = [b"\xFF\x00\x1B[2J\r\n", b"2"];
    for content in contents {
        course.put(ANN_OUTPUT, content);
        course.grade();
    }
    course.put("problems/1941/1.in", GRID_3546);
    assert_eq!(course.grade().verdicts(), ["ann/1941/1 WA"]);
    let history = course.json("history ann");
    for (attempt, (content, verdict, is_counted)) in
        [(contents[0], "WA", false), (contents[1], "AC", true)]
            .into_iter()
            .enumerate()
    {
        let attempt = &history["attempts"][attempt];
        assert_eq!(attempt["verdict"], verdict);
        assert_eq!(attempt["counted"], is_counted);
        assert_eq!(
            course
                .exits(0, &format!("history ann --attempt {}", attempt["id"]))
                .bytes,
            content
        );
    }
}

#[test]
fn a_workspace_can_be_restored_elsewhere_without_its_results() {
    let mut course = one_case();
    course.grade();
    course.put(ANN_OUTPUT, "3\n");
    let before = course.grade().0;
    course.shell("rm -r results; cp -R . ../restored");
    course.root.set_file_name("restored");
    assert_eq!(course.grade().0, before);
    assert_eq!(course.published().0, before);
}

#[test]
fn a_newer_or_damaged_database_is_refused_untouched() {
    let course = one_case();
    course.grade();
    let sound = fs::read(course.path(DATABASE)).unwrap();
    let mut newer = sound.clone();
    // Byte 63 is the low byte of SQLite's `user_version`, which holds the version of the schema.
    newer[63] = 99;
    for (bytes, cause) in [
        (&newer[..], "newer dropjudge"),
        (&sound[..5000], "damaged"),
        (b"junk", "damaged"),
        (b"", "damaged"),
    ] {
        course.put(DATABASE, bytes);
        for command in ["grade", "watch", "start", "history ann"] {
            assert_has(&course.exits(2, command).err, &[cause, "history.sqlite"]);
        }
        assert!(
            fs::read(course.path(DATABASE)).unwrap() == bytes,
            "the database was changed"
        );
    }
}

#[test]
fn passes_at_the_same_time_take_turns() {
    let course = one_case();
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| assert_eq!(course.grade().row("ann/1941/1")["attempts"], 1));
        }
    });
}

#[test]
fn large_files_are_graded_and_kept_whole() {
    let long = |first: usize| {
        (first..400_000)
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    };
    let course = Course::with(&[
        ("problems/p/1.in", "1"),
        ("problems/p/1.ans", &long(0)),
        ("problems/p/2.in", "2"),
        ("problems/p/2.ans", &long(1)),
    ]);
    course.put("submissions/ann/p/1.out", long(0).replace('\n', "\r\n"));
    course.put("submissions/ann/p/2.out", long(2));
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC", "ann/p/2 WA"]);
    assert_eq!(course.run("history ann --attempt 2"), long(2));

    let _daemon = course.watch();
    course.put("problems/p/2.ans", long(2));
    course.await_verdict("ann/p/2", "AC");
    course.put("submissions/ann/p/1.out", long(3));
    assert_eq!(course.grade().verdicts(), ["ann/p/1 WA", "ann/p/2 AC"]);
}
