//! Tests of problems that take programs, each of one source file. The fixtures are in
//! `tests/fixtures/programs/`, in folders named after the verdict that they must get.

use std::fs;
use std::path::Path;

use crate::support::{Course, Printed, Results, assert_has, assert_lacks, cp949, until, utf16};

/// The settings of a problem that takes programs, with small limits.
pub const LIMITS: &str = "accepts = 'programs'\ntime_limit_seconds = 1\nmemory_limit_mib = 64\n";
const DOUBLE_PY: &str = "print(2 * int(input()))\n";

/// Returns a course with the problem `double`, which takes programs. Its one case has the input 21
/// and the answer 42.
pub fn doubling() -> Course {
    Course::with(&[
        ("problems/double/problem.toml", LIMITS),
        ("problems/double/1.in", "21\r\n"),
        ("problems/double/1.ans", "42\n"),
    ])
}

/// Hands in each fixture of `problem` as a student named after the file, and asserts its verdict. A
/// program's verdict is that of the first case that it fails, or AC if it fails none.
fn judge_fixtures(course: &Course, problem: &str) -> Results {
    let mut wanted = Vec::new();
    for folder in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/programs")
        .join(problem)
        .read_dir()
        .unwrap()
    {
        let folder = folder.unwrap();
        for file in folder.path().read_dir().unwrap().map(Result::unwrap) {
            let name = file.file_name().into_string().unwrap();
            course.put(
                format!("submissions/{name}/{problem}/{name}"),
                fs::read(file.path()).unwrap(),
            );
            wanted.push((name, folder.file_name().into_string().unwrap()));
        }
    }
    let results = course.grade();
    for (name, verdict) in wanted {
        let own: Vec<_> = results
            .rows()
            .into_values()
            .filter(|row| row["student"] == name)
            .collect();
        let worst = own
            .iter()
            .find(|row| row["verdict"] != "AC")
            .unwrap_or(&own[0]);
        assert_eq!(
            worst["verdict"],
            verdict,
            "{}",
            course.run(&format!("show {name}"))
        );
    }
    results
}

#[test]
#[ignore = "needs bubblewrap and every built-in language"]
fn each_kind_of_failure_gets_its_verdict_and_an_explanation() {
    let course = doubling();
    let results = judge_fixtures(&course, "double");
    assert!(results.row("double.c/double/1")["memory_kib"].as_u64() > Some(0));
    for (student, words) in [
        ("null_pointer.c", "segmentation fault"),
        ("exit_status.py", "exit status 3"),
        ("typo.cpp", "error"),
        ("sleep.py", "by the clock"),
        ("huge_global.c", "global variables take 38146 MiB"),
        ("InAThread.java", "ArrayIndexOutOfBounds"),
        ("ManyThreads.java", "limit of 64 threads"),
        ("double.c", "gcc -O2 -std=gnu17"),
    ] {
        assert_has(
            &course.read(format!("results/students/{student}/report.txt")),
            &[words],
        );
    }
}

#[test]
#[ignore = "needs root, bubblewrap and every built-in language"]
fn the_verdicts_are_the_same_for_an_ordinary_user() {
    let mut course = doubling();
    course.run_as(4242);
    judge_fixtures(&course, "double");
}

#[test]
#[ignore = "needs bubblewrap, gcc, g++, python3 and a JDK"]
fn boggle_programs_get_their_verdicts_and_plain_recursion_is_too_slow() {
    let course = Course::with(&[(
        "problems/boggle/problem.toml",
        "accepts = 'programs'\ntime_limit_seconds = 2\n",
    )]);
    course.run("gen boggle --count 5");
    let results = judge_fixtures(&course, "boggle");
    assert_eq!(
        results.hints("plain_recursion.cpp/boggle/gen02"),
        ["too-slow"]
    );
    assert_has(
        &course.read("results/students/plain_recursion.cpp/report.txt"),
        &["(cell, position)"],
    );
    assert_eq!(
        results.hints("one_letter_yes.py/boggle/gen03"),
        ["boggle/one-letter-yes"]
    );
}

#[test]
#[ignore = "needs bubblewrap, g++ and python3"]
fn a_1941_program_that_follows_single_paths_gets_the_paths_only_hint() {
    let course = Course::with(&[("problems/1941/problem.toml", "accepts = 'programs'\n")]);
    course.run("gen 1941 --count 4");
    assert_eq!(
        judge_fixtures(&course, "1941").hints("single_path.py/1941/gen02"),
        ["1941/paths-only"]
    );
}

#[test]
#[ignore = "needs bubblewrap, gcc, python3 and a JDK"]
fn sources_with_odd_names_and_encodings_are_accepted() {
    let course = doubling();
    course.configure("[languages.shell]\nextensions = ['sh']\nrun = ['sh', '{source}']\n");
    let java = "package week1;\r\n// 두 배\r\npublic class Twice { public static void main(String[] a) {\r\n\
                System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }\r\n";
    let c = "\u{FEFF}#include <stdio.h>\nint main() { puts(\"42\"); }";
    course.put("submissions/a/double/my answer (1).JAVA", cp949(java));
    course.put("submissions/b/double/-o.c.txt", c);
    course.put(
        "submissions/c/double/풀이.py",
        cp949(&format!(
            "# coding: cp949\nassert len('두 배') == 3\n{DOUBLE_PY}"
        )),
    );
    course.put(
        "submissions/d/double/random.py",
        utf16(&format!("import random\n{DOUBLE_PY}")),
    );
    course.put("submissions/e/double/x.sh", "read n; echo $((2 * n))");
    assert_eq!(
        course.grade().verdicts(),
        ["a", "b", "c", "d", "e"].map(|student| format!("{student}/double/1 AC"))
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_secret_case_shows_nothing_that_the_program_printed() {
    let course = Course::with(&[
        ("problems/p/problem.toml", LIMITS),
        ("problems/p/secret/1.in", "hush\n"),
        ("problems/p/secret/1.ans", "0\n"),
    ]);
    course.put("submissions/ann/p/a.py", "print(input())");
    course.put("submissions/bob/p/a.py", "raise Exception(input())");
    assert_eq!(
        course.grade().verdicts(),
        ["ann/p/secret/1 WA", "bob/p/secret/1 RTE"]
    );
    assert_lacks(
        &course.shell(
            "cat results/students/*/*; find results/inputs -type f -exec cat {} + 2>&1 || true",
        ),
        &["hush", "cpu_ms"],
    );
    assert_has(&course.run("show bob"), &["hush"]);
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_restart_reruns_nothing_and_a_new_case_runs_only_itself() {
    let course = doubling();
    course.put("submissions/ann/double/a.py", DOUBLE_PY);
    course.grade();
    let without_sandbox = |status| {
        Results::parse(
            &Printed::run(
                course.command("grade --json").env("PATH", "/nowhere"),
                status,
            )
            .out,
        )
    };
    assert_eq!(without_sandbox(0).verdicts(), ["ann/double/1 AC"]);
    course.put("problems/double/2.in", "1");
    course.put("problems/double/2.ans", "2");
    assert_eq!(
        without_sandbox(1).verdicts(),
        ["ann/double/1 AC", "ann/double/2 JE"]
    );
    assert_eq!(
        course.grade().verdicts(),
        ["ann/double/1 AC", "ann/double/2 AC"]
    );
}

#[test]
fn without_a_sandbox_nothing_runs_and_no_attempt_is_used() {
    let course = doubling();
    course.put(
        "problems/double/problem.toml",
        format!("{LIMITS}max_attempts = 1\n"),
    );
    let without_sandbox =
        |words| Printed::run(course.command(words).env("PATH", "/nowhere"), 1).out;
    for source in ["print(1)", DOUBLE_PY] {
        course.put("submissions/ann/double/a.py", source);
        let results = Results::parse(&without_sandbox("grade --json"));
        assert_eq!(results.verdicts(), ["ann/double/1 JE"]);
        assert_has(&results.notices(), &["error problems/double", "bubblewrap"]);
    }
    assert_eq!(course.json("history ann")["attempts"][1]["counted"], true);
    assert_has(
        &without_sandbox("doctor"),
        &["FAIL", "apt install bubblewrap"],
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_slow_program_delays_no_output_file_and_no_other_student() {
    let course = doubling();
    course.configure("[programs]\nworkers = 2\n");
    course.put(
        "problems/double/problem.toml",
        "accepts = 'programs'\ntime_limit_seconds = 600\n",
    );
    course.put("problems/1941/1.in", crate::support::GRID_2);
    (2..6).for_each(|case| {
        ["in", "ans"]
            .iter()
            .for_each(|role| _ = course.put(format!("problems/double/{case}.{role}"), "0"))
    });
    course.put(
        "submissions/slow/double/a.py",
        "import time; time.sleep(1000)",
    );
    let _daemon = course.watch();
    until("the runs to queue", || {
        course.json("status")["queued_runs"].as_u64() > Some(0)
    });
    course.put("submissions/slow/1941/1.out", "2");
    course.put("submissions/ann/double/a.py", DOUBLE_PY);
    course.await_verdict("slow/1941/1", "AC");
    course.await_verdict("ann/double/1", "AC");
    assert_eq!(
        course.report("slow").row("slow/double/1")["verdict"],
        "PENDING"
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn grade_beside_a_daemon_waits_for_the_runs() {
    let course = doubling();
    let _daemon = course.watch();
    course.put("submissions/ann/double/a.py", DOUBLE_PY);
    assert_eq!(course.grade().verdicts(), ["ann/double/1 AC"]);
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_corrected_answer_reruns_only_a_program_whose_output_was_too_long_to_keep() {
    let course = doubling();
    course.put("submissions/ann/double/a.py", "print(43)");
    course.put("submissions/bob/double/a.py", "print(43, ' ' * 500_000)");
    assert_eq!(
        course.grade().verdicts(),
        ["ann/double/1 WA", "bob/double/1 WA"]
    );
    course.put("problems/double/1.ans", "43");
    let results = Results::parse(
        &Printed::run(course.command("grade --json").env("PATH", "/nowhere"), 1).out,
    );
    assert_eq!(results.verdicts(), ["ann/double/1 AC", "bob/double/1 JE"]);
    assert_eq!(
        course.grade().verdicts(),
        ["ann/double/1 AC", "bob/double/1 AC"]
    );
}
