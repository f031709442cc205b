//! Tests of problems that a teacher writes: their solutions, validators, checkers and generators,
//! and their groups of cases.

use crate::support::{Course, assert_has, assert_lacks, until};

const DOUBLE: &str = "print(2 * int(input()))\n";
/// A checker that accepts any two numbers which add up to the input. It follows the ICPC
/// convention: exit status 42 accepts, and 43 rejects.
const SPLIT_CHECKER: &str = r#"
import sys
total, words = int(open(sys.argv[1]).read()), sys.stdin.read().split()
if sum(map(int, words)) == total and len(words) == 2:
    sys.exit(42)
open(sys.argv[3] + "teammessage.txt", "w").write("they do not add up <b>")
open(sys.argv[3] + "judgemessage.txt", "w").write("wanted %d" % total)
sys.exit(43)
"#;

/// Returns a course whose problem `split` is judged by `checker`. ann has a right output for its
/// open case.
fn with_checker(checker: &str) -> Course {
    Course::with(&[
        (
            "problems/split/problem.toml",
            "checker = 'check.py'\nmax_attempts = 1\n",
        ),
        ("problems/split/check.py", checker),
        ("problems/split/1.in", "10\n"),
        ("problems/split/1.ans", "5 5\n"),
        ("problems/split/secret/2.in", "7777\n"),
        ("problems/split/secret/2.ans", "7770 7\n"),
        ("submissions/ann/split/1.out", "\u{FEFF}3 7\r\n"),
    ])
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_solution_makes_the_answers_of_cases_as_they_arrive() {
    let course = Course::with(&[
        ("problems/p/problem.toml", "solution = 'model.py'"),
        (
            "problems/p/model.py",
            "from factor import BY\nprint(BY * int(input()))",
        ),
        ("problems/p/factor.py", "BY = 2"),
        ("submissions/ann/p/1.out", "42"),
    ]);
    course.configure("");
    let _daemon = course.watch();
    course.put("problems/p/1.in", "21\r\n");
    course.await_verdict("ann/p/1", "AC");
    assert_eq!(course.read("results/expected/p/1.ans"), "42\n");
    course.put("problems/p/factor.py", "BY = 3");
    assert_eq!(course.await_verdict("ann/p/1", "WA")["attempts"], 1);
    until("the new answer", || {
        course.try_read("results/expected/p/1.ans").as_deref() == Some("63\n")
    });
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_case_that_fails_the_solution_or_validator_is_set_aside_with_the_reason() {
    let course = Course::with(&[
        (
            "problems/p/problem.toml",
            "solution = 'model.py'\nvalidator = 'valid.py'\ntime_limit_seconds = 0.3",
        ),
        (
            "problems/p/model.py",
            "n = int(input())\nwhile n == 5: pass\nprint(42 // n)",
        ),
        (
            "problems/p/valid.py",
            "if int(input()) > 100: print('n is above 100'); exit(1)",
        ),
        ("problems/p/good.in", "21"),
        ("problems/p/crash.in", "0"),
        ("problems/p/hang.in", "5"),
        ("problems/p/large.in", "101"),
        ("problems/p/wrong.in", "2"),
        ("problems/p/wrong.ans", "20"),
        ("submissions/ann/p/good.out", "2"),
    ]);
    let results = course.grade_with_errors();
    assert_eq!(results.verdicts(), ["ann/p/good AC"]);
    assert_eq!(results.points("ann"), 100.0);
    let said = [
        "ZeroDivisionError",
        "did not end within 0.3 s",
        "n is above 100",
        "disagrees with model.py",
    ];
    assert_has(&results.notices(), &said);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_checker_has_separate_messages_for_the_student_and_the_teacher() {
    let course = with_checker(SPLIT_CHECKER);
    course.put("submissions/bob/split/1.out", "1 1");
    course.put("submissions/cho/split/2.out", "1 1");
    let results = course.grade();
    assert_eq!(results.points("ann"), 50.0);
    assert_eq!(results.points("bob"), 0.0);
    assert_has(
        &course.run("show bob"),
        &["they do not add up", "wanted 10"],
    );
    assert_has(
        &course.read("results/students/bob/report.html"),
        &["they do not add up &#60;b&#62;"],
    );
    assert_lacks(&course.shell("cat results/students/bob/*"), &["wanted 10"]);
    assert_lacks(
        &course.shell("cat results/students/cho/*"),
        &["add up", "7777", "7770"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_broken_checker_costs_no_attempt_and_stops_no_other_problem() {
    for (checker, said) in [
        ("def (", "SyntaxError"),
        ("raise KeyError('oops')", "oops"),
        ("print('fine')", "42 or 43"),
        ("while True: print('x' * 9999)", "wrote more than"),
    ] {
        let course = with_checker(checker);
        course.put("problems/q/1.in", "1");
        course.put("problems/q/1.ans", "1");
        course.put("submissions/ann/q/1.out", "1");
        let results = course.grade_with_errors();
        assert_eq!(
            results.verdicts(),
            ["ann/q/1 AC", "ann/split/1 JE", "ann/split/secret/2 MISSING"]
        );
        assert_has(&results.notices(), &["error problems/split", said]);
        assert_lacks(&course.shell("cat results/students/ann/*"), &[said]);
        course.put("submissions/ann/split/1.out", "4 6");
        course.grade_with_errors();
        course.put("problems/split/check.py", SPLIT_CHECKER);
        assert_eq!(course.grade().row("ann/split/1")["verdict"], "AC");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_testlib_checker_judges_programs() {
    let course = with_checker(
        "import sys\nwords = open(sys.argv[2]).read().split()\nif len(words) != 2: exit(2)\n\
         if sum(map(int, words)) != sum(map(int, open(sys.argv[3]).read().split())): sys.exit('a wrong sum')",
    );
    course.put(
        "problems/split/problem.toml",
        "checker = 'check.py'\nchecker_style = 'testlib'\naccepts = 'programs'",
    );
    course.shell("rm -r submissions/ann");
    for (student, source, verdict) in [
        ("ann", "print(0, input())", "AC"),
        ("bob", "print(1, input())", "WA"),
        ("cho", "print(input())", "PE"),
    ] {
        course.put(format!("submissions/{student}/split/a.py"), source);
        assert_eq!(
            course.grade().row(&format!("{student}/split/1"))["verdict"],
            verdict
        );
    }
    assert_has(
        &course.read("results/students/bob/report.txt"),
        &["a wrong sum"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn gen_calls_a_generator_with_rising_sizes() {
    let course = Course::with(&[
        (
            "problems/p/problem.toml",
            "solution = 'model.py'\ngenerator = 'make.py'",
        ),
        ("problems/p/model.py", DOUBLE),
        ("problems/p/make.py", "import sys\nprint(sys.argv[2])"),
    ]);
    course.run("gen p --count 3");
    course.grade();
    assert_eq!(course.shell("cat results/expected/p/*"), "2\n100\n200\n");
    course.put("problems/p/make.py", "print(1)");
    assert_has(
        &course.exits(2, "gen p").err,
        &["first argument as its seed"],
    );
    course.put("problems/p/make.py", "import numpi");
    assert_has(
        &course.exits(2, "gen p").err,
        &["numpi", "No case was added"],
    );
}

#[test]
fn groups_share_out_the_points() {
    let course = Course::new();
    for case in [
        "sample",
        "easy/1",
        "easy/2",
        "secret/hard/3",
        "secret/hard/4",
    ] {
        course.put(format!("problems/p/{case}.in"), case);
        course.put(format!("problems/p/{case}.ans"), "1");
    }
    for case in ["sample", "1", "3"] {
        course.put(format!("submissions/ann/p/{case}.out"), "1");
    }
    let groups =
        "[groups.easy]\npoints = 8\nscoring = 'each'\n[groups.'secret/hard']\npoints = 32\n";
    for (settings, points) in [
        ("scoring = 'all'".into(), 0.0),
        (format!("points = 10\n{groups}"), 1.0),
        (groups.into(), 4.0),
    ] {
        course.put("problems/p/problem.toml", &settings);
        assert_eq!(course.grade().points("ann"), points, "{settings}");
    }
    assert_has(
        &course.read("results/students/ann/report.txt"),
        &["easy: 4 of 8", "secret/hard: 0 of 32"],
    );
    course.put("submissions/ann/p/4.out", "1");
    assert_eq!(course.grade().points("ann"), 36.0);
    course.put("problems/p/problem.toml", "\n[groups.esay]\npoints = 1");
    assert_has(
        &course.grade_with_errors().notices(),
        &["error problems/p/problem.toml:2", "easy, secret/hard"],
    );
}

#[test]
fn a_missing_solution_file_is_an_error_at_its_line_in_the_settings() {
    let course = Course::with(&[
        ("problems/p/problem.toml", "\nsolution = 'modle.py'"),
        ("problems/p/1.in", "1"),
    ]);
    assert_has(
        &course.grade_with_errors().notices(),
        &["error problems/p/problem.toml:2", "modle.py"],
    );
}

#[test]
fn cases_may_be_named_as_other_judges_name_them() {
    for (input, answer) in [
        ("input1.txt", "output1.txt"),
        ("1", "1.a"),
        ("in/1.txt", "out/1.txt"),
    ] {
        let course = Course::with(&[("submissions/ann/p/1.out", "42")]);
        course.put(format!("problems/p/{input}"), "21");
        course.put(format!("problems/p/{answer}"), "42");
        let results = course.grade();
        assert_eq!(results.verdicts(), ["ann/p/1 AC"], "{input}");
        assert_eq!(results.notices(), "", "{input}");
    }
}

/// Runs the shell blocks of docs/problems.md in order, as a teacher would type them.
#[test]
#[ignore = "needs bubblewrap and Python"]
fn the_page_on_writing_a_problem_leads_to_a_graded_class() {
    let blocks = include_str!("../../docs/problems.md")
        .split("```sh\n")
        .skip(1);
    let script: String = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    let course = Course::new();
    let binary = env!("CARGO_BIN_EXE_dropjudge");
    let said = course.shell(&format!(
        "set -e\ndropjudge() {{ '{binary}' \"$@\"; }}\n{script}"
    ));
    assert_has(
        &said,
        &["2 of 2 examples as expected", "ann,100,100", "bob,30,30"],
    );
}
