//! Tests of ICPC problem packages, in the legacy format and in version 2025-09, and of `audit` on
//! their example programs.

use crate::support::{Course, assert_has, assert_lacks};

const FORMAT_2025: &str = "problem_format_version: 2025-09\n";
const DOUBLE: &str = "print(2 * int(input()))\n";

const PROGRAMS: (&str, &str) = ("problem.toml", "accepts = 'programs'");

/// Returns a course whose problem `p` is a package, with `metadata` as its problem.yaml and with
/// these further files. It has the secret case `1`, whose input is 21 and whose answer is 42.
fn package(metadata: &str, files: &[(&str, &str)]) -> Course {
    let course = Course::new();
    let usual = [
        ("problem.yaml", metadata),
        ("data/secret/1.in", "21\n"),
        ("data/secret/1.ans", "42\n"),
    ];
    for (path, content) in usual.iter().chain(files) {
        course.put(format!("problems/p/{path}"), content);
    }
    course
}

/// Hands in each source as a different student, and asserts that it gets the verdict beside it.
fn assert_verdicts(course: &Course, programs: &[(&str, &str)]) {
    for (student, (source, _)) in programs.iter().enumerate() {
        course.put(format!("submissions/{student}/p/solve.py"), source);
    }
    let results = course.grade();
    for (student, (source, verdict)) in programs.iter().enumerate() {
        assert_eq!(
            results.row(&format!("{student}/p/secret/1"))["verdict"],
            *verdict,
            "{source}"
        );
    }
}

#[test]
fn the_default_validator_takes_its_flags_from_wherever_the_format_puts_them() {
    let args = "output_validator_args: [float_tolerance, 0.01]";
    for (metadata, file, verdict) in [
        ("name: P", ("notes.txt", ""), "WA"),
        (
            "validator_flags: float_tolerance 0.01",
            ("notes.txt", ""),
            "AC",
        ),
        (
            "",
            (
                "data/testdata.yaml",
                "output_validator_flags: float_tolerance 0.01",
            ),
            "AC",
        ),
        (FORMAT_2025, ("data/secret/test_group.yaml", args), "AC"),
        (FORMAT_2025, ("data/secret/1.yaml", args), "AC"),
        (FORMAT_2025, ("data/sample/test_group.yaml", args), "WA"),
        (
            "validator_flags: float_tolerance 0.01",
            ("problem.toml", "compare = 'lines'"),
            "WA",
        ),
    ] {
        let course = package(
            metadata,
            &[
                file,
                ("data/invalid_input/2.in", "x"),
                ("attachments/3.in", "x"),
            ],
        );
        course.put("submissions/ann/p/1.out", "42.001");
        assert_eq!(
            course.grade().verdicts(),
            [format!("ann/p/secret/1 {verdict}")],
            "{metadata} {file:?}"
        );
    }
}

#[test]
fn scores_in_both_formats_are_scaled_to_the_problems_points() {
    let legacy = [
        (
            "data/testdata.yaml",
            "on_reject: continue\ngrader_flags: accept_if_any_accepted",
        ),
        (
            "data/secret/a/testdata.yaml",
            "accept_score: 10\ngrader_flags: min",
        ),
        (
            "data/secret/b/testdata.yaml",
            "accept_score: 90\ngrader_flags: no_errors min",
        ),
    ];
    let current = [
        ("data/secret/test_group.yaml", ""),
        ("data/secret/a/test_group.yaml", "max_score: 10"),
        (
            "data/secret/b/test_group.yaml",
            "max_score: 90\nscore_aggregation: sum\nrequire_pass: secret/a",
        ),
    ];
    for (version, files, expected) in [
        ("", legacy, [5.0, 45.0, 5.0]),
        (FORMAT_2025, current, [5.0, 0.0, 27.5]),
    ] {
        let course = package(&format!("{version}type: scoring"), &files);
        course.shell("rm problems/p/data/secret/1.*");
        course.put("problems/p/problem.toml", "points = 50");
        for case in ["a/1", "b/2", "b/3"] {
            course.put(format!("problems/p/data/secret/{case}.in"), case);
            course.put(format!("problems/p/data/secret/{case}.ans"), "1");
        }
        for file in ["ann/p/1", "bob/p/2", "bob/p/3", "cho/p/1", "cho/p/2"] {
            course.put(format!("submissions/{file}.out"), "1");
        }
        let results = course.grade();
        assert_eq!(
            ["ann", "bob", "cho"].map(|student| results.points(student)),
            expected,
            "{version}"
        );
    }
}

#[test]
fn an_invalid_or_unsupported_package_is_set_aside_with_the_reason() {
    let none = ("notes.txt", "");
    // A "billion laughs" document: its nested aliases would expand to an enormous size.
    let laughs = (1..12).fold(
        "name: &n0 [x, x, x]\nkeywords:\n".to_owned(),
        |yaml, level| {
            format!(
                "{yaml}  - &n{level} [{}]\n",
                vec![format!("*n{}", level - 1); 9].join(", ")
            )
        },
    );
    for (metadata, file, said) in [
        ("name: P\nlimits:\n  memory: [", none, "problem.yaml:3"),
        (
            "name: P\nspeed_bonus: 2",
            none,
            "problem.yaml:2: unknown field `speed_bonus`",
        ),
        (
            "name: P\ntype: relay",
            none,
            "problem.yaml:2: the type `relay`",
        ),
        ("problem_format_version: 2031-01", none, "2031-01"),
        ("limits:\n  memory: 0", none, "problem.yaml:2: `memory: 0`"),
        ("validator_flags: fuzzy", none, "fuzzy"),
        ("validation: custom", none, "needs an output validator"),
        ("languages: cobol", none, "cobol"),
        (
            "type: scoring\ngrading:\n  objective: min",
            none,
            "minimised",
        ),
        (
            "type: scoring",
            ("data/testdata.yaml", "grading: custom"),
            "testdata.yaml:1: custom graders",
        ),
        (
            FORMAT_2025,
            ("static_validator/check.py", ""),
            "static validators",
        ),
        (
            "type: scoring",
            ("data/secret/testdata.yaml", "grader_flags: ignore_sample"),
            "only in data/testdata.yaml",
        ),
        (
            "name: P",
            ("data/sample/testdata.yaml", "grader_flags: ignore_sample"),
            "only in data/testdata.yaml",
        ),
        (
            "name: P",
            ("data/testdata.yaml", "grader_flags: always_accept"),
            "accepts failed cases",
        ),
        (
            FORMAT_2025,
            ("data/secret/test_group.yaml", "max_score: 5"),
            "`max_score` works only in a scoring problem",
        ),
        (
            "type: scoring",
            ("data/sample/test_group.yaml", "max_score: 5"),
            "only in data/secret/",
        ),
        (
            "type: scoring",
            ("data/secret/1.yaml", "max_score: 5"),
            "belongs to a group",
        ),
        ("type: [pass-fail, scoring]", none, "cannot be both"),
        (
            "validation: custom score",
            none,
            "only in a scoring problem",
        ),
        (
            "allow_file_writing: true\nlimits:\n  output: 1",
            none,
            "cannot count them",
        ),
        (&"#".repeat(2 << 20), none, "1 MiB"),
        (&laughs, none, "problem.yaml"),
    ] {
        let course = package(metadata, &[file]);
        course.put("submissions/ann/p/1.out", "42");
        let results = course.grade_with_errors();
        assert_has(&results.notices(), &["error problems/p/", said]);
        assert!(results.verdicts().is_empty(), "{said}");
        assert_eq!(
            course.json("history ann")["attempts"]
                .as_array()
                .unwrap()
                .len(),
            1,
            "{said}"
        );
    }
}

#[test]
fn a_package_whose_cases_are_not_generated_yet_says_so() {
    let course = package("", &[("generators/generators.yaml", "")]);
    course.shell("mv problems/p/data/secret problems/p/data/sample");
    assert_has(
        &course.grade().notices(),
        &["warning problems/p/generators", "its samples alone"],
    );
    course.put("problems/p/problem.yaml", "type: scoring");
    assert_has(
        &course.grade_with_errors().notices(),
        &["its score cannot be earned"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_interactor_talks_to_the_program_and_whoever_fails_first_is_at_fault() {
    let interactor = "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n\
                      sys.exit(42 if sys.stdin.readline() == open(sys.argv[2]).read() else 43)";
    let metadata = format!("{FORMAT_2025}type: interactive\nlimits:\n  time_limit: 0.3");
    let course = package(&metadata, &[("output_validator/talk.py", interactor)]);
    assert_verdicts(
        &course,
        &[
            (DOUBLE, "AC"),
            ("print(1, flush=True); input(); input()", "WA"),
            ("import time\nprint(1 // 0)", "RTE"),
            ("print(42, flush=True)\nwhile True: pass", "TLE"),
            ("import os\nos.read(0, 9); os.read(0, 9)", "TLE"),
            (
                "import glob\nprint(42 if glob.glob('/tmp/case/*') + glob.glob('/proc/*/root/tmp/case/*') else 0)",
                "WA",
            ),
        ],
    );
    assert_eq!(course.shell("find results -path '*inputs*' -type f"), "");
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_second_pass_gets_what_the_validator_leaves_and_nothing_else() {
    let validator = "import sys\nasked, said = int(open(sys.argv[1]).read()), int(input())\n\
                     if said != 2 * asked: sys.exit(43)\n\
                     if asked == 21: open(sys.argv[3] + 'nextpass.in', 'w').write('50')\nsys.exit(42)";
    let course = package(
        &format!("{FORMAT_2025}type: multi-pass"),
        &[("output_validator/check.py", validator)],
    );
    let remembering =
        "import os\nprint(100 if os.path.exists('/tmp/seen') else 42)\nopen('/tmp/seen', 'w')";
    assert_verdicts(
        &course,
        &[(DOUBLE, "AC"), ("print(42)", "WA"), (remembering, "WA")],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_gets_the_packages_files_arguments_and_limits() {
    let course = package(
        &format!("{FORMAT_2025}limits:\n  memory: 32\nconstants:\n  factor: 2"),
        &[
            ("problem.toml", "accepts = 'programs'"),
            (".timelimit", "0.2\n"),
            ("include/python3/library.py", "FACTOR = {{factor}}"),
            ("data/secret/1.files/number.txt", "20"),
            ("data/secret/1.yaml", "args: ['1']"),
        ],
    );
    assert_verdicts(
        &course,
        &[
            (
                "import sys, library\nprint(library.FACTOR * (int(open('number.txt').read()) + int(sys.argv[1])))",
                "AC",
            ),
            (
                "import time\nwhile time.process_time() < 0.6: pass\nprint(42)",
                "TLE",
            ),
            ("large = [1] * 30_000_000\nprint(42)", "MLE"),
            ("open('notes', 'w')\nprint(42)", "RTE"),
        ],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_validator_can_give_partial_credit_for_a_case() {
    let validator = "import sys\nopen(sys.argv[3] + 'score_multiplier.txt', 'w').write(str(int(input()) / 42))\nexit(42)";
    let course = package(
        &format!("{FORMAT_2025}type: scoring"),
        &[("output_validator/score.py", validator)],
    );
    course.put("submissions/ann/p/1.out", "21");
    assert_eq!(course.grade().points("ann"), 50.0);
    course.put("submissions/ann/p/1.out", "84");
    assert_eq!(course.grade_with_errors().verdicts(), ["ann/p/secret/1 JE"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn audit_names_each_example_that_does_not_get_what_is_expected() {
    let course = package(
        FORMAT_2025,
        &[
            ("submissions/accepted/right.py", DOUBLE),
            ("submissions/accepted/right.hs", "main = undefined"),
            ("submissions/wrong_answer/constant.py", "print(42)"),
            ("submissions/other/crash.py", "exit(3)"),
            (
                "submissions/submissions.yaml",
                "other/*.py:\n  required: [RTE]",
            ),
        ],
    );
    let said = course.exits(1, "audit p").out;
    assert_has(
        &said,
        &[
            "2 of 3 examples",
            "constant.py: no case gives it WA",
            "right.hs",
            "The limit is 1 s",
        ],
    );
    assert_lacks(&said, &["crash.py"]);
    course.put("problems/p/data/secret/2.in", "1");
    course.put("problems/p/data/secret/2.ans", "2");
    assert_has(&course.run("audit"), &["3 of 3 examples"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_gets_the_bytes_of_the_input_and_is_compared_by_its_own_bytes() {
    let course = package(FORMAT_2025, &[PROGRAMS]);
    let saved = b"\xEF\xBB\xBFa\xC2\xA0b\r\n\xB1\xE8";
    course.put("problems/p/data/secret/1.in", saved);
    course.put("problems/p/data/secret/1.ans", b"11 caf\xE9\n");
    let prints = |word| format!("import os\nos.write(1, b'%d {word}' % len(os.read(0, 99)))");
    assert_verdicts(
        &course,
        &[
            (&prints("caf\\xE9"), "AC"),
            (&prints("caf\\xC3\\xA9"), "WA"),
        ],
    );
    assert_has(&course.grade().notices(), &["1.in", "byte order mark"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_validator_gets_the_bytes_of_the_output_and_of_the_answer() {
    let validator = "import sys\nsaid = sys.stdin.buffer.read()\n\
                     exit(42 if said == open(sys.argv[2], 'rb').read() == b'caf\\xE9\\r\\n' else 43)";
    let course = package(FORMAT_2025, &[("output_validator/check.py", validator)]);
    course.put("problems/p/data/secret/1.ans", b"caf\xE9\r\n");
    course.put("submissions/ann/p/1.out", b"caf\xE9\r\n");
    course.put("submissions/bob/p/1.out", b"caf\xE9\n");
    assert_eq!(
        course.grade().verdicts(),
        ["ann/p/secret/1 AC", "bob/p/secret/1 WA"]
    );
    course.put("problems/p/problem.toml", PROGRAMS.1);
    course.shell("rm submissions/*/p/1.out");
    assert_verdicts(
        &course,
        &[("import os\nos.write(1, b'caf\\xE9\\r\\n')", "AC")],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_student_is_told_that_the_validator_was_given_a_byte_order_mark() {
    let validator = "import sys\nexit(42 if sys.stdin.buffer.read() == b'42' else 43)";
    let course = package(FORMAT_2025, &[("output_validator/check.py", validator)]);
    course.put("submissions/ann/p/1.out", crate::support::utf16("42"));
    course.put("submissions/bob/p/1.out", "\u{FEFF}42");
    course.put("submissions/cy/p/1.out", "41");
    course.grade();
    for (student, is_told) in [("ann", true), ("bob", true), ("cy", false)] {
        let report = course.read(format!("results/students/{student}/report.txt"));
        assert_eq!(report.contains("(BOM)"), is_told, "{report}");
    }
}

#[test]
fn an_output_file_is_decoded_for_the_default_comparison() {
    let course = package(FORMAT_2025, &[]);
    course.put("submissions/ann/p/1.out", crate::support::utf16("42\r\n"));
    assert_eq!(course.grade().verdicts(), ["ann/p/secret/1 AC"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_answer_may_be_as_long_as_the_packages_output_limit() {
    let answer = "x".repeat(2 << 20);
    let course = package(
        &format!("{FORMAT_2025}limits:\n  output: 3"),
        &[PROGRAMS, ("data/secret/1.ans", &answer)],
    );
    course.configure("[limits]\nmax_file_mib = 1");
    assert_verdicts(
        &course,
        &[("print('x' * (2 << 20))", "AC"), ("print('x')", "WA")],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_validator_reads_the_submissions_files_and_never_runs_them() {
    let validator = "import sys, random\nwanted = open('word.txt').read()\n\
                     exit(42 if open('given.txt').read() and wanted in open('solve.py').read() else 43)";
    for extra in [
        ("notes.txt", ""),
        ("output_validator/run", "python3 check.py"),
    ] {
        let course = package(
            FORMAT_2025,
            &[
                PROGRAMS,
                ("output_validator/check.py", validator),
                ("output_validator/word.txt", "please"),
                ("include/python3/given.txt", "1"),
                extra,
            ],
        );
        for name in ["random", "check"] {
            course.put(
                format!("submissions/2/p/{name}.py"),
                "import os\nif os.path.exists('/tmp/case'): os._exit(42)",
            );
        }
        assert_verdicts(
            &course,
            &[
                ("# please\npass", "AC"),
                ("pass", "WA"),
                ("import random, check", "WA"),
            ],
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_interactor_sees_a_lone_file_under_the_name_that_it_was_handed_in() {
    let interactor = "import os\nexit(42 if os.listdir() == ['solve.py'] else 43)";
    let course = package(
        &format!("{FORMAT_2025}type: interactive"),
        &[("output_validator/talk.py", interactor)],
    );
    assert_verdicts(&course, &[("pass", "AC")]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn arguments_and_constants_keep_their_spelling() {
    let course = package(
        &format!("{FORMAT_2025}constants:\n  n: 1.10\n  word: {{value: 1, short: no}}"),
        &[
            PROGRAMS,
            (
                "data/secret/test_group.yaml",
                "args: [y, yes, 007, '{{n}}', '{{word.short}}']",
            ),
            ("data/secret/1.ans", "y yes 007 1.10 no"),
        ],
    );
    assert_verdicts(&course, &[("import sys\nprint(*sys.argv[1:])", "AC")]);
}

#[test]
fn a_file_whose_name_the_format_forbids_is_ignored_with_a_warning() {
    let course = package("name: P", &[("output_validators/-old.py", "")]);
    for case in ["-old", "1 copy", "가", "old cases/2"] {
        course.put(format!("problems/p/data/secret/{case}.in"), case);
        course.put(format!("problems/p/data/secret/{case}.ans"), "0");
    }
    course.put("submissions/ann/p/1.out", "42");
    let results = course.grade();
    assert_eq!(results.points("ann"), 100.0);
    assert_has(
        &results.notices(),
        &["1 copy.in", "old cases", "-old.py", "is ignored"],
    );
    assert_lacks(&results.notices(), &["2.in"]);

    // Without a problem.yaml, the folder only looks like a package, and any name will do.
    course.shell("rm -r problems/p/problem.yaml problems/p/output_validators");
    assert_eq!(course.grade().points("ann"), 20.0);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn cases_are_judged_in_lexicographic_order() {
    let course = package(
        FORMAT_2025,
        &[("problem.toml", "accepts = 'programs'\nscoring = 'all'")],
    );
    for (case, answer) in [("9", "0"), ("10", "20"), ("90", "180")] {
        course.put(format!("problems/p/data/secret/{case}.in"), case);
        course.put(format!("problems/p/data/secret/{case}.ans"), answer);
    }
    course.put("submissions/ann/p/solve.py", DOUBLE);
    let results = course.grade();
    assert_eq!(
        ["10", "9", "90"]
            .map(|case| results.row(&format!("ann/p/secret/{case}"))["verdict"].clone()),
        ["AC", "WA", "SKIPPED"]
    );
}

#[test]
fn a_cases_settings_are_not_those_of_a_folder_with_the_same_name() {
    let files = [
        (
            "data/secret/1.yaml",
            "output_validator_args: [float_tolerance, 1]",
        ),
        ("data/secret/1/test_group.yaml", ""),
        ("data/secret/1/2.in", "5"),
        ("data/secret/1/2.ans", "10"),
    ];
    let course = package("name: P", &files);
    course.put("submissions/ann/p/1.out", "42.5");
    course.put("submissions/ann/p/2.out", "10.5");
    assert_eq!(
        course.grade().verdicts(),
        ["ann/p/secret/1 AC", "ann/p/secret/1/2 WA"]
    );
    course.put("problems/p/problem.yaml", FORMAT_2025);
    assert_has(
        &course.grade_with_errors().notices(),
        &["secret/1.in", "same name as the group"],
    );
    course.shell("rm problems/p/data/secret/1.in");
    assert_has(
        &course.grade().notices(),
        &["secret/1.yaml", "no 1.in beside"],
    );
}

#[test]
#[ignore = "needs bubblewrap and a C++ compiler"]
fn a_capital_c_is_the_extension_of_cpp() {
    let main = "#include <iostream>\nint wanted();\nint main() { int n; std::cin >> n; return n == wanted() ? 42 : 43; }";
    let course = package(
        FORMAT_2025,
        &[
            ("output_validator/check.C", main),
            ("output_validator/wanted.C", "int wanted() { return 42; }"),
        ],
    );
    course.put("submissions/ann/p/1.out", "42");
    assert_eq!(course.grade().verdicts(), ["ann/p/secret/1 AC"]);
}

#[test]
fn ignore_sample_at_the_root_of_a_pass_fail_package_takes_the_samples_points_away() {
    let course = package(
        "name: P",
        &[("data/sample/2.in", "1"), ("data/sample/2.ans", "2")],
    );
    course.put("submissions/ann/p/1.out", "42");
    assert_eq!(course.grade().points("ann"), 50.0);
    course.put(
        "problems/p/data/testdata.yaml",
        "grader_flags: ignore_sample",
    );
    assert_eq!(course.grade().points("ann"), 100.0);
}

#[test]
fn what_changes_no_score_and_is_not_honoured_gets_a_warning() {
    let course = package(
        FORMAT_2025,
        &[
            ("input_validators/check.ctd", "EOF"),
            ("data/secret/1.yaml", "full_feedback: true"),
            ("data/sample/2.in.download", ""),
        ],
    );
    assert_has(
        &course.grade().notices(),
        &["check.ctd", "`full_feedback`", "2.in.download"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn every_example_that_may_not_run_out_of_time_raises_the_inferred_limit() {
    // With a multiplier of 10 and steps of 3 s, the slow example raises the limit from 3 s to 6 s.
    let current = format!(
        "{FORMAT_2025}limits:\n  time_resolution: 3\n  time_multipliers: {{ac_to_time_limit: 10}}"
    );
    let legacy = "limits:\n  time_resolution: 3\n  time_multiplier: 10";
    for (metadata, folder, ending, rules, seconds) in [
        (&*current, "wrong_answer", "print(0)", "", 6),
        (&current, "run_time_error", "exit(1)", "", 6),
        (legacy, "wrong_answer", "print(0)", "", 3),
        (&current, "rejected", "print(0)", "", 3),
        (
            &current,
            "rejected",
            "print(0)",
            "rejected/*: {secret: {permitted: [WA]}}",
            6,
        ),
        (
            &current,
            "rejected",
            "print(0)",
            "rejected/*: {sample: {permitted: [WA]}}",
            3,
        ),
        (
            &current,
            "rejected",
            "print(0)",
            "rejected/*: {use_for_time_limit: lower}",
            6,
        ),
        (
            &current,
            "wrong_answer",
            "print(0)",
            "wrong_answer: {use_for_time_limit: false}",
            3,
        ),
        (
            &current,
            "accepted",
            "print(42)",
            "'*/slow.py': {use_for_time_limit: false}",
            3,
        ),
    ] {
        let slow = format!("import time\nwhile time.process_time() < 0.35: pass\n{ending}");
        let course = package(
            metadata,
            &[
                ("submissions/accepted/right.py", DOUBLE),
                (&format!("submissions/{folder}/slow.py"), &slow),
                ("submissions/submissions.yaml", rules),
            ],
        );
        assert_has(
            &course.run("audit p"),
            &["2 of 2", &format!("The limit is {seconds} s")],
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_limit_is_not_inferred_from_wrong_examples_alone_or_silently_from_faulty_rules() {
    let course = package(
        FORMAT_2025,
        &[
            PROGRAMS,
            ("submissions/accepted/right.hs", "main = undefined"),
            ("submissions/wrong_answer/zero.py", "print(0)"),
            (
                "submissions/submissions.yaml",
                "accepted:\n  permitted: [OK]",
            ),
        ],
    );
    assert_has(
        &course.grade().notices(),
        &[
            "none of its accepted programs could be run",
            "`OK` is not a verdict",
        ],
    );
}

#[test]
fn a_statement_is_filled_in_with_constants_and_samples() {
    let metadata = format!("{FORMAT_2025}constants:\n  most: {{value: 5000, tex: '5,000'}}");
    let course = package(
        &metadata,
        &[
            (
                "statement/problem.en.md",
                "Up to {{most}}. {{nextsample}} Then <!-- {{nextsample}} -->",
            ),
            ("data/sample/a.in", "first-input"),
            ("data/sample/a.ans", "for-the-validator"),
            ("data/sample/a.out", "first-output"),
            ("data/sample/b.in", "<b>{{most}}"),
            ("data/sample/b.ans", "second-answer"),
        ],
    );
    course.configure(crate::support::portal::PORTAL);
    course.put("submissions/ann/p/1.out", "42");
    let page = || {
        let _daemon = course.watch();
        course.link("ann").get("/problems/p").text()
    };
    let markdown = page();
    let places = [
        "Up to 5000.",
        "first-input",
        "first-output",
        "Then",
        "&lt;b&gt;{{most}}",
        "second-answer",
    ]
    .map(|text| markdown.find(text).expect(text));
    assert!(places.is_sorted(), "{markdown}");
    assert_lacks(&markdown, &["nextsample", "for-the-validator"]);

    course.shell("rm problems/p/statement/*");
    course.put(
        "problems/p/statement/problem.en.tex",
        "Up to \\constant{most.tex}. \\remainingsamples",
    );
    assert_has(&page(), &["Up to 5,000.", "first-input"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_interactive_statement_shows_the_dialogue_and_not_the_input() {
    let course = package(
        &format!("{FORMAT_2025}type: interactive"),
        &[
            ("output_validator/talk.py", "exit(42)"),
            ("statement/problem.en.md", "Guess."),
            ("data/sample/a.in", "hidden-number"),
            ("data/sample/b.interaction", ">first-guess"),
        ],
    );
    course.configure(crate::support::portal::PORTAL);
    course.put("submissions/ann/p/solve.py", DOUBLE);
    let _daemon = course.watch();
    let page = course.link("ann").get("/problems/p").text();
    assert_has(&page, &["first-guess"]);
    assert_lacks(&page, &["hidden-number"]);
}
