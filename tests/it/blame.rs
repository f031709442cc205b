//! Tests of whose fault a failure is, when the teacher's checker or interactor is involved.

use std::fs::File;
use std::io::Write;

use crate::support::{Course, assert_has, assert_lacks};

const TESTLIB: &str = "checker_style = 'testlib'\n";
const PROGRAMS: &str = "accepts = 'programs'\n";
/// Reports as the testlib library does. The output holds an outcome, an amount and an exit status.
const WRITES_A_RESULT_FILE: &str = r#"#include <stdio.h>
int main(int count, char **words) {
    char outcome[32], amount[32];
    int status;
    fscanf(fopen(words[2], "r"), "%s %s %d", outcome, amount, &status);
    if (count == 6) {
        fprintf(fopen(words[4], "w"), "<result outcome = \"%s\" amount = \"%s\">a &lt; b</result>", outcome, amount);
        fputs("See file to check exit message\n", stderr);
    }
    return status;
}"#;

/// Returns a course whose problem `p` has one case, and is judged by the checker in `file`.
fn with_checker(settings: &str, file: &str, source: &str) -> Course {
    Course::with(&[
        (
            "problems/p/problem.toml",
            &format!("{settings}checker = '{file}'"),
        ),
        (&format!("problems/p/{file}"), source),
        ("problems/p/1.in", "1\n"),
        ("problems/p/1.ans", "7\n"),
    ])
}

/// Returns a course whose problem `p` is interactive, with one case.
fn with_interactor(file: &str, source: &str) -> Course {
    Course::with(&[
        (
            "problems/p/problem.yaml",
            "problem_format_version: 2025-09\nname: P\ntype: interactive\n\
             limits: {time_limit: 0.5, time_resolution: 0.5}",
        ),
        (&format!("problems/p/output_validator/{file}"), source),
        ("problems/p/data/secret/1.in", "1\n"),
        ("problems/p/data/secret/1.ans", "2\n"),
    ])
}

/// Makes a pipe that Python programs can see, and that holds `times` bytes. Returns the pipe, and
/// Python code that crashes if it can take a byte from it.
fn crashing(course: &Course, times: usize) -> (File, tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    course.shell(&format!("mkfifo {path}/pipe && chmod -R 755 {path}"));
    let options = File::options().read(true).write(true).clone();
    let mut pipe = options.open(folder.path().join("pipe")).unwrap();
    pipe.write_all(&vec![0; times]).unwrap();
    course.configure(&format!("[languages.python]\nmounts = ['{path}']"));
    let code = format!(
        "import os\ntry: os.read(os.open('{path}/pipe', os.O_RDONLY | os.O_NONBLOCK), 1)\n\
         except BlockingIOError: pass\nelse: os.abort()\n"
    );
    (pipe, folder, code)
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_testlib_checker_can_give_part_of_the_points() {
    let course = with_checker(TESTLIB, "check.c", WRITES_A_RESULT_FILE);
    let expected = [
        ("ok", "accepted - 0", "AC", 100.0),
        ("pc0", "partially-correct 0 0", "WA", 0.0),
        ("pc2", "partially-correct 2 2", "AC", 2.0),
        ("pc100", "partially-correct 100 100", "AC", 100.0),
        ("quarter", "points 0.25 7", "AC", 25.0),
        ("nothing", "points 0 7", "WA", 0.0),
        ("fifty", "points 50 7", "JE", 0.0),
        ("gave-up", "fail - 3", "JE", 0.0),
    ];
    for (student, output, ..) in expected {
        course.put(format!("submissions/{student}/p/1.out"), output);
    }
    let results = course.grade_with_errors();
    for (student, _, verdict, points) in expected {
        assert_eq!(results.row(&format!("{student}/p/1"))["verdict"], verdict);
        assert_eq!(results.points(student), points, "{student}");
    }
    assert_eq!(results.notices().matches("could not be judged").count(), 1);
    let report = course.read("results/students/quarter/report.txt");
    assert_has(&report, &["a < b"]);
    assert_lacks(&report, &["See file"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_checker_that_only_imitates_testlib_gets_three_arguments() {
    let strict = "int main(int count, char **words) { return count == 4 ? 0 : 3; }";
    let course = with_checker(TESTLIB, "check.c", strict);
    course.put("submissions/ann/p/1.out", "7");
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"]);
}

#[test]
#[ignore = "needs bubblewrap, Python, Node, a JDK and Kotlin"]
fn a_quoted_stack_trace_is_told_from_a_crash() {
    let python = "import sys\nsaid = open(sys.argv[2]).read()\n\
                  1 // (said != 'crash\\n')\nsys.exit(said)";
    let node = "const said = require('fs').readFileSync(process.argv[3], 'utf8');\n\
                if (said == 'crash\\n') null.x;\nconsole.error(said); process.exit(1);";
    let java = r#"class Check { public static void main(String[] words) throws Exception {
        String said = java.nio.file.Files.readString(java.nio.file.Path.of(words[1]));
        if (said.equals("crash\n")) throw new Error();
        System.err.println(said); System.exit(1); } }"#;
    let kotlin = r#"fun main(words: Array<String>) {
        val said = java.io.File(words[1]).readText()
        check(said != "crash\n")
        System.err.println(said); System.exit(1) }"#;
    let quoted = "Traceback (most recent call last):\nMemoryError\n\
                  Exception in thread \"main\" java.lang.OutOfMemoryError\n    at Main.main\n";
    for (file, source) in [
        ("check.py", python),
        ("check.js", node),
        ("Check.java", java),
        ("Check.kt", kotlin),
    ] {
        let course = with_checker(TESTLIB, file, source);
        course.put("submissions/ann/p/1.out", quoted);
        course.put("submissions/bob/p/1.out", "crash\n");
        let verdicts = course.grade_with_errors().verdicts();
        assert_eq!(verdicts, ["ann/p/1 WA", "bob/p/1 JE"], "{file}");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_checker_that_fails_is_tried_again_at_once_and_after_a_restart() {
    for (crashes, at_first) in [(1, "AC"), (2, "JE")] {
        let course = with_checker(PROGRAMS, "check.py", "");
        let (_pipe, _folder, crash) = crashing(&course, crashes);
        course.put("problems/p/check.py", crash + "exit(42)");
        // An output this long is not kept, so the later try has to run the program again.
        course.put("submissions/ann/p/a.py", "print('7' * 99999)");
        let first = course.exits(i32::from(at_first == "JE"), "grade");
        assert_has(&first.out, &[at_first]);
        assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"]);
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_solution_or_a_validator_that_fails_once_loses_no_case() {
    for role in ["solution", "validator"] {
        let course = Course::with(&[
            ("problems/p/problem.toml", &format!("{role} = 'tool.py'")),
            ("problems/p/1.in", "1\n"),
            ("problems/p/1.ans", "7\n"),
            ("submissions/ann/p/1.out", "7\n"),
        ]);
        let (_pipe, _folder, crash) = crashing(&course, 1);
        course.put("problems/p/tool.py", crash + "print(7)");
        assert_eq!(course.grade().verdicts(), ["ann/p/1 AC"], "{role}");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_attempt_that_crashes_the_checker_is_free_and_reveals_nothing() {
    let checker = "import sys\nexit(42 if int(input()) == int(open(sys.argv[2]).read()) else 43)";
    let course = with_checker(
        &format!("{PROGRAMS}max_attempts = 1\n"),
        "check.py",
        checker,
    );
    course.put("problems/p/2.in", "2\n");
    course.put("problems/p/2.ans", "8\n");
    course.put(
        "submissions/ann/p/a.py",
        "print(7 if input() == '1' else 'x')",
    );
    let results = course.grade_with_errors();
    assert_eq!(results.verdicts(), ["ann/p/1 JE", "ann/p/2 JE"]);
    assert_eq!(results.points("ann"), 0.0);
    course.put("submissions/ann/p/a.py", "print(7)");
    assert_eq!(course.grade().verdicts(), ["ann/p/1 AC", "ann/p/2 WA"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_hanging_checker_holds_up_no_other_problem() {
    let course = with_checker("", "check.py", "import time\ntime.sleep(999)");
    course.configure("[programs]\nworkers = 1");
    course.put("problems/q/problem.toml", PROGRAMS);
    course.put("problems/q/1.in", "1\n");
    course.put("problems/q/1.ans", "1\n");
    course.put("submissions/ann/p/1.out", "7");
    let _daemon = course.watch();
    course.await_verdict("ann/p/1", "PENDING");
    course.put("submissions/ann/q/a.py", "print(1)");
    course.await_verdict("ann/q/1", "AC");
    assert_eq!(course.report("ann").row("ann/p/1")["verdict"], "PENDING");
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn an_interactor_need_not_flush() {
    let python = "import sys\nprint(1)\nexit(42 if sys.stdin.readline() == '2\\n' else 43)";
    let c = "#include <stdio.h>\n\
             int main() { int n = 0; puts(\"1\"); scanf(\"%d\", &n); return n == 2 ? 42 : 43; }";
    for (file, source) in [("talk.py", python), ("talk.c", c)] {
        let course = with_interactor(file, source);
        course.put("submissions/ann/p/a.py", "print(2 * int(input()))");
        assert_eq!(course.grade().verdicts(), ["ann/p/secret/1 AC"], "{file}");
    }
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_that_floods_a_slow_interactor_is_blamed() {
    let slow = "import sys, time\nfor line in sys.stdin: time.sleep(0.002)\nexit(43)";
    let course = with_interactor("talk.py", slow);
    course.put("submissions/ann/p/a.py", "while True: print('x' * 200)");
    assert_eq!(course.grade().verdicts(), ["ann/p/secret/1 OLE"]);
    assert_has(&course.run("show ann"), &["kept printing"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_long_message_fits_the_pipes_which_can_be_opened_by_name() {
    let talk = "import sys\nsys.stdout.write('1234567\\n' * 100000)\n\
                exit(42 if all(input() == '1234567' for _ in range(100000)) else 43)";
    let course = with_interactor("talk.py", talk);
    let echo = "#include <stdio.h>\nint main() {\n\
                FILE *in = fopen(\"/dev/stdin\", \"r\"), *out = fopen(\"/dev/stdout\", \"w\");\n\
                for (int at = 0; at < 800000; at++) fputc(fgetc(in), out); }";
    course.put("submissions/ann/p/a.c", echo);
    assert_eq!(course.grade().verdicts(), ["ann/p/secret/1 AC"]);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_thread_starts_on_a_host_with_little_memory() {
    let course = Course::with(&[
        (
            "problems/p/problem.toml",
            "accepts = 'programs'\nmemory_limit_mib = 2048",
        ),
        ("problems/p/1.in", "1\n"),
        ("problems/p/1.ans", "7\n"),
        (
            "submissions/ann/p/a.py",
            "import threading\nthreading.Thread(target=print, args=[7]).start()",
        ),
    ]);
    let binary = env!("CARGO_BIN_EXE_dropjudge");
    course.shell(&format!("ulimit -d 3000000; '{binary}' grade"));
    assert_eq!(course.published().verdicts(), ["ann/p/1 AC"]);
}
