//! Tests of programs as students hand them in: several files, an IDE's project, or a zip.

use crate::programs::{LIMITS, doubling};
use crate::support::{Course, assert_has, assert_lacks, zipped};

/// A right program for `double` in each language, with the clutter that a real project has. Each
/// entry is a student's name, and the path and text of each file.
const PROJECTS: &[(&str, &[(&str, &str)])] = &[
    (
        "c",
        &[
            (
                "src/main.c",
                "#include <stdio.h>\n#include \"calc.h\"\nint main(void) { printf(\"%d\\n\", twice(21)); }",
            ),
            ("include/calc.h", "int twice(int n);"),
            (
                "src/calc.c",
                "#include \"calc.h\"\nint twice(int n) { return 2 * n; }",
            ),
            (
                "cmake-build-debug/CMakeFiles/CMakeCCompilerId.c",
                "int main() { return 1; }",
            ),
            ("CMakeLists.txt", ""),
        ],
    ),
    (
        "go",
        &[
            (
                "main.go",
                "package main\nimport \"fmt\"\nfunc main() { fmt.Println(twice(21)) }",
            ),
            (
                "calc.go",
                "package main\nfunc twice(n int) int { return 2 * n }",
            ),
            ("go.mod", "module hw"),
        ],
    ),
    (
        "java",
        &[
            (
                "src/main/java/edu/hw/App.java",
                "package edu.hw; import edu.util.Calc; public class App { public static void main(String[] a) { System.out.println(Calc.twice(21)); } }",
            ),
            (
                "src/main/java/edu/util/Calc.java",
                "package edu.util; public class Calc { public static int twice(int n) { return 2 * n; } }",
            ),
            ("src/main/java/module-info.java", "module hw {}"),
            ("pom.xml", ""),
        ],
    ),
    (
        "js",
        &[
            ("index.js", "console.log(require('./calc').twice(21));"),
            ("calc.js", "exports.twice = (n) => 2 * n;"),
            ("node_modules/x/index.js", "throw 1;"),
        ],
    ),
    (
        "kotlin",
        &[
            ("App.kt", "fun main() = println(twice(21))"),
            ("Calc.kt", "fun twice(n: Int) = 2 * n"),
        ],
    ),
    (
        "python",
        &[
            ("-solve.py", "from lib.calc import twice\nprint(twice(21))"),
            ("lib/calc.py", "def twice(n): return 2 * n"),
            ("lib/__init__.py", ""),
            ("venv/lib/site.py", "print(0)"),
        ],
    ),
    (
        "rust",
        &[
            (
                "src/main.rs",
                "mod calc;\nfn main() { println!(\"{}\", calc::twice(21)); }",
            ),
            ("src/calc.rs", "pub fn twice(n: i32) -> i32 { 2 * n }"),
            ("Cargo.toml", ""),
        ],
    ),
];

#[test]
#[ignore = "needs bubblewrap and every built-in language"]
fn a_project_is_one_program_loose_or_zipped() {
    let course = doubling();
    for (student, files) in PROJECTS {
        files.iter().for_each(|(path, text)| {
            _ = course.put(format!("submissions/{student}/double/{path}"), text)
        });
        course.put(
            format!("submissions/{student}-zip/double/hw.zip"),
            zipped(files.iter().map(|(path, text)| (*path, *text, 1))),
        );
    }
    let results = course.grade();
    for (key, row) in results.rows() {
        assert!(
            row["verdict"] == "AC" && row["attempts"] == 1,
            "{}",
            course.run(&format!("show {}", key.split('/').next().unwrap()))
        );
    }
    assert_eq!(results.rows().len(), 2 * PROJECTS.len());
    assert_eq!(results.notices(), "");
    assert_has(
        &course.read("results/students/c/report.txt"),
        &["double/src/main.c, with src/calc.c, include/calc.h"],
    );
    let id = &course.json("history c")["attempts"][0]["id"];
    assert_eq!(
        course.run(&format!("history c --attempt {id} --file calc.h")),
        "int twice(int n);"
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn only_a_change_to_the_program_is_an_attempt() {
    let course = doubling();
    for (file, text, verdict, attempts) in [
        ("main.py", "import util\nprint(util.ANSWER)", "RTE", 1),
        ("util.py", "ANSWER = 41", "WA", 2),
        ("util.py", "ANSWER = 42", "AC", 3),
        ("notes.py", "def idea(): pass", "AC", 3),
        ("second.py", "print(0)", "WA", 4),
        ("util.py", "ANSWER = 43", "WA", 4),
    ] {
        course.put(format!("submissions/ann/double/{file}"), text);
        let row = course.grade().row("ann/double/1");
        assert_eq!(row["verdict"].as_str(), Some(verdict), "{file}: {text}");
        assert_eq!(row["attempts"].as_u64(), Some(attempts), "{file}: {text}");
    }
    assert_has(
        &course.report("ann").notices(),
        &["notes.py: this is not part of the latest program, which is ann/double/second.py"],
    );
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn a_late_module_makes_its_program_late() {
    let course = doubling();
    course.put(
        "submissions/ann/double/main.py",
        "import util\nprint(util.ANSWER)",
    );
    course.put("submissions/bob/double/early.py", "print(42)");
    course.put(
        "problems/double/problem.toml",
        format!("{LIMITS}deadline = {}", course.moment()),
    );
    course.put("submissions/ann/double/util.py", "ANSWER = 42");
    course.put("submissions/bob/double/late.py", "print(0)");
    let results = course.grade();
    assert_eq!(results.points("ann"), 0.0);
    assert_eq!(results.row("ann/double/1")["late"], true);
    assert_eq!(results.points("bob"), 100.0);
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn the_newest_program_in_a_zip_is_the_one_that_is_judged() {
    let course = doubling();
    let own = zipped([
        ("hw/a-final.py", "print(42)", 5),
        ("hw/draft.py", "print(0)", 1),
    ]);
    course.put("submissions/bob/double/hw.zip", &own);
    course.put("submissions/cho/double/hw.zip", "not a zip");
    course.put("download.zip", zipped([("ann_7_100_hw.zip", own, 9)]));
    course.run("import download.zip --problem double");
    for _ in 0..2 {
        let results = course.grade();
        assert_eq!(
            results.verdicts(),
            [
                "ann_7/double/1 AC",
                "bob/double/1 AC",
                "cho/double/1 MISSING"
            ]
        );
        assert_has(
            &results.notices(),
            &["cho/double/hw.zip: this zip is not judged"],
        );
    }
}

#[test]
#[ignore = "needs bubblewrap, python3 and pypy3"]
fn python_gets_extra_time_unless_a_limit_is_set_and_pypy_can_replace_it() {
    let course = doubling();
    course.put(
        "submissions/ann/double/a.py",
        "import time\nwhile time.process_time() < 2.3: pass\nprint(42)",
    );
    for (settings, verdict) in [("", "AC"), ("time_limit_seconds = 2", "TLE")] {
        course.put(
            "problems/double/problem.toml",
            format!("accepts = 'programs'\n{settings}"),
        );
        assert_eq!(course.grade().row("ann/double/1")["verdict"], verdict);
    }
    course.configure("[languages.pypy]\nextensions = ['py']\n");
    course.put("submissions/ann/double/a.py", "import __pypy__\nprint(42)");
    assert_eq!(course.grade().verdicts(), ["ann/double/1 AC"]);
}

#[test]
#[ignore = "needs bubblewrap and g++"]
fn a_char_array_that_cpp20_cuts_short_is_named() {
    let course = Course::with(&[
        ("problems/p/problem.toml", LIMITS),
        ("problems/p/1.in", "SYSYS"),
        ("problems/p/1.ans", "SYSYS"),
    ]);
    for (student, size, said) in [("ann", 5, "row"), ("bob", 6, "0")] {
        let source = format!(
            "#include <iostream>\nint main() {{ char row[{size}]; std::cin >> row; std::cout << {said}; }}"
        );
        course.put(format!("submissions/{student}/p/a.cpp"), source);
    }
    course.grade();
    assert_has(
        &course.read("results/students/ann/report.txt"),
        &["`cin >> row` reads at most 4 letters"],
    );
    assert_lacks(&course.read("results/students/bob/report.txt"), &["C++20"]);
}

#[test]
fn switching_a_problem_from_outputs_to_programs_gives_a_warning() {
    let course = Course::with(&[
        ("problems/p/1.in", "1"),
        ("problems/p/1.ans", "2"),
        ("submissions/ann/p/1.out", "2"),
    ]);
    course.grade();
    course.put("problems/p/problem.toml", LIMITS);
    assert_has(
        &course.grade().notices(),
        &["warning problems/p/problem.toml", "accepts = \"outputs\""],
    );
    course.put("problems/p/problem.toml", "");
    assert_eq!(course.grade().points("ann"), 100.0);
}
