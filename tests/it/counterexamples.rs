//! Tests of how a failure is explained to a student: the search for a small input that a program
//! gets wrong, and the hints. No explanation may be false, or reveal a secret case.

use serde_json::{Value, json};

use crate::support::{
    Course, GRID_2, GRID_3546, WORDS_IN, WORDS_OUT, assert_has, assert_lacks, until,
};

const BOGGLE: &str = include_str!("../../benches/class/slips/boggle.py");
const BOGGLE_IN_C: &str = include_str!("../fixtures/programs/boggle/AC/memoised.c");
const PRINCESSES: &str = include_str!("../../benches/class/slips/1941.cpp");
const LARGEST: &str = "input()\nprint(max(map(int, input().split())))\n";
const FROM_ZERO: &str = "input()\nprint(max([0, *map(int, input().split())]))\n";

/// Plants a bug in `source`, by replacing its only occurrence of `right` with `wrong`.
fn with_bug(source: &str, right: &str, wrong: &str) -> String {
    assert_eq!(source.matches(right).count(), 1, "{right}");
    source.replace(right, wrong)
}

fn taking_programs(problem: &str, settings: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::new();
    course.put(
        format!("problems/{problem}/problem.toml"),
        format!("accepts = 'programs'\n{settings}"),
    );
    files
        .iter()
        .for_each(|(name, content)| _ = course.put(format!("problems/{problem}/{name}"), content));
    course
}

/// Returns the first counterexample in a student's report, or JSON null if there is none.
fn counterexample(course: &Course, student: &str) -> Value {
    course.report(student).0["counterexamples"][0].clone()
}

fn report(course: &Course, student: &str) -> String {
    course.read(format!("results/students/{student}/report.txt"))
}

/// Returns a course whose problem `max` asks for the largest of some numbers. It has a solution, a
/// generator, and the known mistake `from-zero`, which fails if all of the numbers are negative.
/// `settings` can turn on the validator, `valid.py`.
fn max_problem(settings: &str) -> Course {
    let make = "import random, sys\nrandom.seed(sys.argv[1])\nn = 20 + int(sys.argv[2])\nprint(n)\n\
                print(*(random.randint(-99, random.choice([-1, 99]) if n > 22 else -1) for _ in range(n)))";
    let valid = "n = int(input())\nassert n > 0 and n == len(input().split())";
    let settings = format!(
        "solution = 'model.py'\ngenerator = 'make.py'\n{settings}\n[mistakes.from-zero]\nprogram = 'zero.py'\nhint = 'All may be negative.'"
    );
    taking_programs(
        "max",
        &settings,
        &[
            ("model.py", LARGEST),
            ("zero.py", FROM_ZERO),
            ("make.py", make),
            ("valid.py", valid),
            ("1.in", "2\n5 1\n"),
        ],
    )
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_that_fails_only_secret_cases_gets_a_new_one_word_counterexample() {
    let course = taking_programs(
        "boggle",
        "",
        &[(
            "secret/1.in",
            "1\nQQQQQ\nQQQQQ\nQQQQQ\nQQQQQ\nJZJZJ\n1\nJZJZJZ\n",
        )],
    );
    course.put(
        "submissions/ann/boggle/a.py",
        with_bug(BOGGLE, "for y in range(5) for x", "for y in range(4) for x"),
    );
    course.run("export");
    assert!(counterexample(&course, "ann").is_null());
    course.grade();
    let found = counterexample(&course, "ann");
    assert_eq!(
        found["given"].as_str().unwrap().replace("NO", "YES"),
        found["expected"]
    );
    assert_eq!(found["expected"].as_str().unwrap().len(), "A YES\n".len());
    assert_has(
        &report(&course, "ann"),
        &[
            "A small input",
            "fails only where it touches the last row",
            "follow the numbers",
        ],
    );
    assert_lacks(&report(&course, "ann"), &["JZJ", "QQQ"]);

    for settings in ["counterexamples = false", "feedback = 'verdict'"] {
        course.put(
            "problems/boggle/problem.toml",
            format!("accepts = 'programs'\n{settings}"),
        );
        assert_eq!(course.grade().0["counterexamples"], json!([]), "{settings}");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_hint_is_given_only_if_the_runs_prove_it() {
    let course = taking_programs("boggle", "time_limit_seconds = 0.3", &[("1.in", WORDS_IN)]);
    course.run("gen boggle --count 1");
    let programs = [
        (
            "leaks",
            with_bug(BOGGLE, "    known.clear()\n", "").replace(
                "word not in known",
                "len(known) % 11 == 0 or word not in known",
            ),
        ),
        ("random", "import os\nprint(os.urandom(8).hex())".into()),
        ("sleeps", "import time\ntime.sleep(60)".into()),
        ("spins", "while True: pass".into()),
        ("crashes", with_bug(BOGGLE, "0 <= nx < 5", "0 <= nx <= 5")),
    ];
    programs.iter().for_each(|(student, source)| {
        _ = course.put(format!("submissions/{student}/boggle/a.py"), source)
    });
    course.put(
        "problems/boggle/2.in",
        "2\nAAAAA\nAAAAA\nAAAAA\nAAAAA\nAAAAA\n1\nA\nBBBBB\nBBBBB\nBBBBB\nBBBBB\nBBBBB\n1\nA\n",
    );
    let results = course.grade();
    let hints =
        programs.map(|(student, _)| results.hints(&format!("{student}/boggle/2")).join(" "));
    assert_eq!(hints, ["state-not-reset", "", "waited", "too-slow", ""]);
    assert_has(
        &report(&course, "leaks"),
        &["right alone, and wrong after another board"],
    );
    assert_has(
        &report(&course, "random"),
        &["different answers to one input"],
    );
    assert_has(
        &report(&course, "crashes"),
        &["Line 8 raised IndexError", "touches the last column"],
    );
    assert_lacks(
        &(report(&course, "sleeps") + &report(&course, "spins")),
        &["recursion"],
    );
    let explained: Vec<_> = results.0["counterexamples"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["student"])
        .collect();
    assert_eq!(explained, ["crashes", "leaks"]);
}

#[test]
#[ignore = "needs bubblewrap and g++"]
fn a_grid_with_one_set_rules_out_a_mistake_that_fits_by_chance() {
    let course = taking_programs("1941", "", &[("1.in", GRID_2), ("secret/2.in", GRID_3546)]);
    // This bug halves the answer. On the open case that gives 1, just as the mistake `paths-only`
    // does.
    course.put(
        "submissions/ann/1941/a.cpp",
        with_bug(PRINCESSES, "answer);", "answer / 2);"),
    );
    let _daemon = course.watch();
    until("the search", || {
        course
            .try_report("ann")
            .is_some_and(|report| report.0["counterexamples"][0]["expected"] == "1\n")
    });
    assert_eq!(course.report("ann").hints("ann/1941/1"), [""; 0]);
    assert_has(&report(&course, "ann"), &["This is the only set", "[S]"]);
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn a_memory_error_gets_its_line_and_nothing_of_a_secret_case() {
    let course = taking_programs("p", "", &[("secret/1.in", "777777"), ("secret/1.ans", "1")]);
    let reads =
        "#include <stdio.h>\nint seen[9];\nint main(void) {\n  int n = 0;\n  scanf(\"%d\", &n);\n";
    course.put(
        "submissions/ann/p/a.c",
        format!("{reads}  seen[n]++;\n  return 0;\n}}\n"),
    );
    course.put(
        "submissions/bob/p/a.c",
        format!("{reads}  printf(\"%d\", n * n);\n}}\n"),
    );
    course.put(
        "submissions/cho/p/a.c",
        reads.replace(
            "int n = 0;",
            "int n = 0; freopen(\"C:\\\\hw\\\\in.txt\", \"r\", stdin);",
        ) + "}",
    );
    course.put(
        "submissions/dan/p/a.c",
        format!("{reads}  puts(\"2\");\n}}\n"),
    );
    course.grade();
    let hints = ["ann", "bob", "cho", "dan"].map(|student| {
        course
            .report(student)
            .hints(&format!("{student}/p/secret/1"))
            .join(" ")
    });
    assert_eq!(hints, ["memory-error", "memory-error", "local-file", ""]);
    assert_has(
        &report(&course, "ann"),
        &["Line 6 reaches outside an array, a string or a vector: seen[n]++;"],
    );
    assert_has(
        &report(&course, "bob"),
        &["Line 6 makes a number that is too large"],
    );
    assert_lacks(
        &course.shell("cat results/students/*/report.*"),
        &["777777", "Sanitizer"],
    );
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn plain_recursion_is_suggested_only_where_the_slow_cases_call_for_it() {
    let course = taking_programs("boggle", "time_limit_seconds = 0.3", &[]);
    course.run("gen boggle --count 2 --secret");
    course.put(
        "submissions/ann/boggle/a.cpp",
        include_str!("../fixtures/programs/boggle/TLE/plain_recursion.cpp"),
    );
    course.put("submissions/bob/boggle/a.c", BOGGLE_IN_C);
    assert_eq!(course.grade().points("bob"), 100.0);
    assert_has(
        &report(&course, "ann"),
        &["too-slow", "0.3 s", "plain recursion"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_generated_counterexample_is_shrunk_only_if_there_is_a_validator() {
    for (settings, numbers) in [("", 21), ("validator = 'valid.py'", 1)] {
        let course = max_problem(settings);
        course.put("problems/max/2.in", format!("30\n{}\n", "-7 ".repeat(30)));
        course.put("submissions/ann/max/a.py", format!("# mine\n{FROM_ZERO}"));
        assert_eq!(course.grade().hints("ann/max/2"), ["max/from-zero"]);
        assert_has(&report(&course, "ann"), &["All may be negative."]);
        assert_eq!(
            counterexample(&course, "ann")["input"]
                .as_str()
                .unwrap()
                .split_whitespace()
                .count(),
            1 + numbers,
            "{settings}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn audit_finds_a_named_mistake_that_survives_and_gen_catches_it() {
    let course = max_problem("");
    assert_has(
        &course.exits(1, "audit").out,
        &["0 of 1 known mistakes", "survives  max/from-zero"],
    );
    assert_has(
        &course.run("gen max --count 1"),
        &["catches max/from-zero", "Added 1 case"],
    );
    assert_has(
        &course.run("audit --all"),
        &["caught    max/from-zero  gen01"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn gen_makes_the_first_cases_of_a_group() {
    let course = max_problem("[groups.secret]\npoints = 100");
    assert_has(
        &course.run("gen max --secret --count 2 --seed 1"),
        &["secret/gen01.in", "catches max/from-zero", "Added 2 cases"],
    );
    assert_has(
        &course.run("audit --all"),
        &["caught    max/from-zero  secret/gen0"],
    );
}

#[test]
fn a_report_leads_with_the_smallest_failure_and_folds_the_rest() {
    let course = Course::with(&[("problems/boggle/sample.in", WORDS_IN)]);
    course.run("gen boggle --count 28");
    course.shell("rm problems/boggle/gen06.in");
    course.grade();
    course.shell("mkdir -p submissions/ann/boggle; for f in results/expected/boggle/*; do sed '1~2s/YES/NO/' $f > submissions/ann/boggle/${f##*/}; done; cp -r submissions/ann submissions/bob");
    course.put(
        "submissions/cho/boggle/sample.out",
        WORDS_OUT.replace("GIRL YES", "GIRL NO"),
    );
    assert_has(
        &course.run("grade"),
        &[
            "The same wrong outputs",
            "boggle (no known mistake)  2 students: ann, bob\n",
        ],
    );
    let report = report(&course, "ann");
    assert_has(
        &report.lines().take(40).collect::<Vec<_>>().join("\n"),
        &[
            "WA  boggle/sample",
            "Input:",
            "URLPM\n",
            "+ PRETTY NO",
            "follow the numbers",
        ],
    );
    assert!(report.lines().count() < 110, "{report}");
    assert_has(&report, &["open report.html."]);
    assert_lacks(&report, &["dropjudge show"]);
    assert_has(&course.run("show ann"), &["run `dropjudge show"]);
    assert_eq!(
        course
            .read("results/students/ann/report.html")
            .matches("<th colspan=\"2\" scope=\"col\">Expected")
            .count(),
        28
    );
}

#[test]
fn output_files_that_fall_out_of_step_after_the_first_board_are_told_so() {
    let two_boards = format!(
        "2{}AAAAA\nAAAAA\nAAAAA\nAAAAA\nAAAAA\n1\nAA\n",
        &WORDS_IN[1..]
    );
    let course = Course::with(&[("problems/boggle/1.in", &two_boards)]);
    let never_cleared = WORDS_OUT.replace("YES", "NO") + "AA YES\n";
    for (student, rest) in [
        ("kept", &*never_cleared),
        ("once", "AAAAA NO\n"),
        ("wrong", "AA NO\n"),
        ("noisy", "Case 2\nAA YES\n"),
    ] {
        course.put(
            format!("submissions/{student}/boggle/1.out"),
            format!("{WORDS_OUT}{rest}"),
        );
    }
    let results = course.grade();
    let is_told = ["kept", "once", "wrong", "noisy"]
        .map(|student| results.hints(&format!("{student}/boggle/1")) == ["out-of-step"]);
    assert_eq!(is_told, [true, true, false, false]);
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn a_sanitized_program_has_a_fixed_address_and_a_broken_sanitizer_blames_no_line() {
    let files = [("1.in", "1"), ("1.ans", "1")];
    let course = taking_programs("p", "time_limit_seconds = 0.2", &files);
    // A randomly placed program is always above 4 GiB, so only a fixed one makes this error.
    let fixed = "int seen[2];\nint main(void) {\n  volatile int at = 2;\n  \
                 if ((unsigned long) main >> 32 == 0) seen[at]++;\n  return 1;\n}\n";
    // This imitates a sanitizer whose signal handler crashes again and again.
    let broken = r#"#include <stdio.h>
        int main(void) {
        #ifdef __SANITIZE_ADDRESS__
          fputs("==2==ERROR: AddressSanitizer: SEGV\n/box/main.c:2\n", stderr);
          for (;;) fputs("AddressSanitizer:DEADLYSIGNAL\n", stderr);
        #endif
          puts("2");
        }"#;
    course.put("submissions/fixed/p/a.c", fixed);
    course.put("submissions/broken/p/a.c", broken);
    let results = course.grade();
    assert_eq!(results.hints("fixed/p/1"), ["memory-error"]);
    assert_eq!(results.hints("broken/p/1"), [""; 0]);
}

/// Returns the 1941 program with `before` and `after` around the line that prints its answer. If
/// `is_wrong`, the program rounds its answer down to a multiple of four.
fn noisy_princesses(before: &str, after: &str, is_wrong: bool) -> String {
    let print = r#"printf("%d\n", answer);"#;
    let source = with_bug(PRINCESSES, print, &format!("{before}{print}{after}"))
        .replace("<set>", "<set>\n#include <chrono>")
        .replace(
            "NOW",
            "(long) std::chrono::steady_clock::now().time_since_epoch().count()",
        );
    if is_wrong {
        with_bug(&source, ", answer);", ", answer / 4 * 4);")
    } else {
        source
    }
}

#[test]
#[ignore = "needs bubblewrap and g++"]
fn a_count_among_debugging_lines_gets_a_counterexample_only_if_it_is_wrong() {
    let course = taking_programs("1941", "", &[("1.in", GRID_2), ("secret/2.in", GRID_3546)]);
    let noises = [
        (
            "rows",
            r#"for (int y = 0; y < 3; y++) printf("row %d\n", y);"#,
            "",
        ),
        ("timed", "", r#"printf("took %ld ns\n", NOW);"#),
        ("bare", r#"puts("25");"#, r#"printf("%ld\n", NOW);"#),
        ("prompt", r#"printf("Enter 5 rows: ");"#, ""),
        (
            "long",
            r#"for (int n = 0; n < 5000; n++) printf("step %d\n", n);"#,
            "",
        ),
    ];
    for (name, before, after) in noises {
        for (kind, is_wrong) in [("right", false), ("wrong", true)] {
            let source = noisy_princesses(before, after, is_wrong);
            course.put(format!("submissions/{name}-{kind}/1941/a.cpp"), source);
        }
    }
    let results = course.grade();
    for (name, ..) in noises {
        let right = report(&course, &format!("{name}-right"));
        assert_has(&right, &["(extra-lines)"]);
        assert_lacks(&right, &["A small input", "different answers"]);

        let student = format!("{name}-wrong");
        let wrong = report(&course, &student);
        assert_has(&wrong, &["(extra-lines)", "for this input is wrong too"]);
        assert_lacks(
            &wrong,
            &["has the right answer", "different answers", "3546"],
        );
        assert_eq!(results.hints(&format!("{student}/1941/1")), ["extra-lines"]);
        let found = counterexample(&course, &student);
        assert_eq!(found["expected"], "1\n", "{name}");
        let mut given = found["given"].as_str().unwrap().lines();
        assert!(
            given.any(|line| line == "0" || line == "Enter 5 rows: 0"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn debugging_lines_between_the_words_do_not_hide_a_bug() {
    let course = taking_programs("boggle", "", &[("secret/1.in", WORDS_IN)]);
    let noisy = with_bug(
        BOGGLE,
        "        if word",
        "        print('try', word, 'YES')\n        if word",
    ) + "import time\nprint(time.time())\n";
    course.put("submissions/right/boggle/a.py", &noisy);
    course.put(
        "submissions/row/boggle/a.py",
        with_bug(&noisy, "for y in range(5) for x", "for y in range(4) for x"),
    );
    course.put(
        "submissions/state/boggle/a.py",
        with_bug(&noisy, "    known.clear()\n", ""),
    );
    course.put(
        "submissions/stays/boggle/a.py",
        with_bug(&noisy, "(ny, nx) != (y, x) and ", ""),
    );
    course.grade();
    assert_has(
        &report(&course, "stays"),
        &["lets the pen stay on its cell"],
    );
    for student in ["right", "row", "state", "stays"] {
        assert_has(&report(&course, student), &["as in the line `try "]);
        assert_lacks(&report(&course, student), &["PRETTY", "different answers"]);
    }
    assert!(counterexample(&course, "right").is_null());
    assert_has(
        &report(&course, "row"),
        &["Without the extra text", "touches the last row"],
    );
    assert_has(&report(&course, "state"), &["wrong after another board"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn on_a_teachers_problem_extra_text_is_a_counterexample_only_where_it_may_be_the_bug() {
    let course = max_problem("validator = 'valid.py'");
    course.put("problems/max/2.in", "2\n-5 -1\n");
    let timing = "import time\nprint('took', time.time())\n";
    let sometimes =
        "input()\nm = max(map(int, input().split()))\nprint(m)\nif m < 0: print('None')";
    course.put("submissions/right/max/a.py", format!("{LARGEST}{timing}"));
    course.put("submissions/wrong/max/a.py", format!("{FROM_ZERO}{timing}"));
    course.put("submissions/sometimes/max/a.py", sometimes);
    course.grade();
    assert!(counterexample(&course, "right").is_null());
    assert_has(&report(&course, "right"), &["as in the line `took "]);
    for (student, start) in [("wrong", "0\ntook"), ("sometimes", "-")] {
        let found = counterexample(&course, student);
        assert!(
            found["given"].as_str().unwrap().starts_with(start),
            "{found}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_wrong_answer_is_explained_before_slowness() {
    let slow = "1\nAAAAA\nAAAAA\nAAAAA\nAAAAA\nAAAAA\n1\nZZZZZZZ\n";
    let source = with_bug(BOGGLE, "len(pen) > 0", "len(pen) > 1").replace(
        "    pen = {(y",
        "    while word == 'ZZZZZZZ': pass\n    pen = {(y",
    );
    for (settings, wrong_answer) in [("", "A small input"), ("counterexamples = false", "URLPM")] {
        let settings = format!("time_limit_seconds = 0.3\n{settings}");
        let course = taking_programs("boggle", &settings, &[("1.in", slow), ("2.in", WORDS_IN)]);
        course.put("submissions/ann/boggle/a.py", &source);
        course.grade();
        for file in ["report.txt", "report.html"] {
            let report = course.read(format!("results/students/ann/{file}"));
            let (before_speed, _) = report.split_once("too-slow").unwrap();
            assert_has(before_speed, &[wrong_answer]);
        }
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_crash_does_not_hide_what_is_left_over_from_the_first_board() {
    let board = |letter: &str| format!("{}\n", letter.repeat(5)).repeat(5);
    let two_boards = format!("2\n{}1\nQQ\n{}2\nQQ\nJJ\n", board("Q"), board("J"));
    let one_letter = format!("1\n{}1\nQ\n", board("Q"));
    let files = [
        ("1.in", WORDS_IN),
        ("secret/2.in", &two_boards),
        ("secret/3.in", &one_letter),
    ];
    let course = taking_programs("boggle", "", &files);
    let source = with_bug(BOGGLE, "    board = [", "    board += [")
        .replace("known = {}", "known = {}\nboard = []")
        .replace("    pen = {(y", "    word[1]\n    pen = {(y");
    course.put("submissions/ann/boggle/a.py", source);
    course.grade();
    let report = report(&course, "ann");
    assert_has(
        &report,
        &["keeps using the first board", "wrong after another board"],
    );
    assert_lacks(&report, &["QQQQQ", "JJJJJ"]);
}
