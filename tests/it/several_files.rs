//! Tests of programs of several files, built by the real compilers. They cover the ways to import a
//! file in each language, and the unrelated files that students leave beside a program.

use crate::programs::doubling;
use crate::support::portal::PORTAL;
use crate::support::{Course, assert_has, assert_lacks, zipped};

/// The path and the text of each file.
type Files<'a> = &'a [(&'a str, &'a str)];

const C_MAIN: &str =
    "#include <stdio.h>\nint answer(void);\nint main(void) { printf(\"%d\\n\", answer()); }\n";
const C_ANSWER: &str = "int answer(void) { return 42; }\n";
const GO_MAIN: &str = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(answer()) }\n";
const GO_ANSWER: &str = "package main\nfunc answer() int { return 42 }\n";
const GO_WRONG: &str = "package main\nfunc answer() int { return 0 }\n";
const JAVA_MAIN: &str = "public class Main { public static void main(String[] a) { System.out.println(Calc.ANSWER); } }";
const JAVA_ANSWER: &str = "class Calc { static int ANSWER = 42; }";
const JAVA_WRONG: &str = "class Calc { static int ANSWER = 0; }";

fn put(course: &Course, student: &str, files: Files) {
    for (path, text) in files {
        course.put(format!("submissions/{student}/double/{path}"), text);
    }
}

/// Puts each student's files in their folder at once, and asserts that each program is accepted as
/// a single attempt.
fn assert_accepted(programs: &[(&str, Files)]) {
    let course = doubling();
    for (student, files) in programs {
        put(&course, student, files);
    }
    let results = course.grade();
    for (student, _) in programs {
        let row = results.row(&format!("{student}/double/1"));
        assert!(
            row["verdict"] == "AC" && row["attempts"] == 1,
            "{}",
            course.run(&format!("show {student}"))
        );
    }
}

/// Makes the uploads in order, as one student. After each upload, the verdict and the number of
/// attempts must be the ones beside it.
fn assert_uploads(uploads: &[(Files, &str, u64)]) {
    let course = with_portal();
    let _daemon = course.watch();
    for (files, verdict, attempts) in uploads {
        course.link("ann").upload("double", files).json(200);
        let row = course.grade().row("ann/double/1");
        assert!(
            row["verdict"] == *verdict && row["attempts"] == *attempts,
            "{files:?}\n{}",
            course.run("show ann")
        );
    }
}

fn with_portal() -> Course {
    let course = doubling();
    course.put("roster.csv", "id,name\nann,Ann Lee\n");
    course.configure(&format!("[class]\nroster = 'roster.csv'\n{PORTAL}"));
    course
}

#[test]
#[ignore = "needs bubblewrap and python3"]
fn python_follows_its_own_imports() {
    let one = ("calc/one.py", "N = 21");
    assert_accepted(&[
        (
            "brackets",
            &[
                (
                    "main.py",
                    "from calc import (\n    one,\n)\nprint(2 * one.N)",
                ),
                one,
            ],
        ),
        (
            "semicolon",
            &[
                (
                    "main.py",
                    "import sys; import calc.one\nprint(2 * calc.one.N)",
                ),
                one,
            ],
        ),
        (
            "relative",
            &[
                ("main.py", "from calc.sums.all import N\nprint(2 * N)"),
                ("calc/sums/all.py", "from .. import one\nN = one.N"),
                one,
            ],
        ),
        (
            "computed",
            &[
                (
                    "main.py",
                    "import importlib\nprint(2 * importlib.import_module('calc.o' + 'ne').N)",
                ),
                one,
            ],
        ),
        (
            "from-the-top",
            &[
                ("src/main.py", "from src.two import N\nprint(N)"),
                ("src/two.py", "N = 42"),
            ],
        ),
        (
            "by-path",
            &[
                ("main.py", "exec(open('two.py').read())"),
                ("two.py", "print(42)"),
            ],
        ),
        (
            "scratch",
            &[
                ("main.py", "answer = 42\nprint(answer)"),
                ("answer.py", "def broken(:"),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and node"]
fn javascript_follows_its_own_imports() {
    let half = "module.exports = 21;";
    assert_accepted(&[
        (
            "one-line",
            &[
                (
                    "main.js",
                    "const a = require('./a'), b = require('./lib');\nconsole.log(a + b);",
                ),
                ("a.js", half),
                ("lib/index.js", half),
            ],
        ),
        (
            "other-case",
            &[
                ("main.js", "console.log(2 * require('./half'));"),
                ("Half.js", half),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and rustc"]
fn rust_finds_its_modules_and_its_library() {
    let answer = "pub const ANSWER: i32 = 42;";
    let with_module = "mod calc; // sums\nfn main() { println!(\"{}\", calc::ANSWER); }";
    let with_library = "use std::io;\nuse homework::calc::ANSWER;\nfn main() { io::stdin(); String::new(); println!(\"{}\", i32::max(0, ANSWER)); }";
    assert_accepted(&[
        (
            "comment",
            &[("main.rs", with_module), ("calc/mod.rs", answer)],
        ),
        (
            "library",
            &[
                ("src/main.rs", with_library),
                ("src/lib.rs", "pub mod calc;"),
                ("src/calc.rs", answer),
            ],
        ),
        (
            "scratch",
            &[
                ("main.rs", with_module),
                ("calc.rs", answer),
                ("lib.rs", "broken("),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and go"]
fn go_finds_the_packages_of_its_module() {
    let main = "package main\nimport (\n\"fmt\"\n\"example.org/hw/internal/calc\"\n)\nfunc main() { fmt.Println(calc.Same(42)) }";
    let calc = (
        "internal/calc/same.go",
        "package calc\nfunc Same[T any](it T) T { return it }",
    );
    assert_accepted(&[
        ("package", &[("main.go", main), calc]),
        ("command", &[("cmd/app/main.go", main), calc]),
        (
            "scratch",
            &[
                ("main.go", GO_MAIN),
                ("calc.go", GO_ANSWER),
                ("notes.go", "to do"),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and kotlinc"]
fn kotlin_compiles_every_file_that_it_can() {
    let files = [
        ("Main.kt", "fun main() = println(same(42))"),
        ("Same.kt", "fun <T> same(it: T): T = it"),
        ("Scratch.kt", "fun broken( ="),
    ];
    assert_accepted(&[("generic", &files)]);
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn c_compiles_every_file_that_it_can() {
    let with_header = format!("#include \"calc.h\"\n{C_MAIN}");
    let with_source = format!("#include \"calc.c\"\n{C_MAIN}");
    let calc = ("calc.c", C_ANSWER);
    assert_accepted(&[
        (
            "scratch",
            &[
                ("main.c", C_MAIN),
                calc,
                ("notes.c", "to do"),
                ("half.c", "int f() { return missing(); }"),
            ],
        ),
        (
            "copy",
            &[
                ("main.c", &with_header),
                ("calc.h", ""),
                calc,
                ("old.c", "int answer(void) { return 0; }"),
            ],
        ),
        ("included", &[("main.c", &with_source), calc]),
        (
            "other-case",
            &[("src/main.c", &with_header), ("include/Calc.h", ""), calc],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and a JDK"]
fn java_runs_the_class_that_is_named_like_its_file() {
    let class = |name: &str, printed: u32| {
        format!(
            "class {name} {{ public static void main(String[] a) {{ System.out.println({printed}); }} }}"
        )
    };
    assert_accepted(&[
        (
            "main",
            &[("Main.java", &(class("Trial", 0) + &class("Main", 42)))],
        ),
        (
            "solution",
            &[(
                "Solution.java",
                &(class("Main", 0) + &class("Solution", 42)),
            )],
        ),
        (
            "scratch",
            &[
                ("Main.java", JAVA_MAIN),
                ("Calc.java", JAVA_ANSWER),
                ("Calc_old.java", JAVA_WRONG),
                ("Notes.java", "to do"),
            ],
        ),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and go"]
fn earlier_go_files_neither_break_an_upload_nor_stand_in_for_it() {
    let whole = format!("{GO_MAIN}func answer() int {{ return 42 }}");
    assert_uploads(&[
        (&[("main.go", GO_MAIN), ("calc.go", GO_WRONG)], "WA", 1),
        (&[("calc.go", GO_ANSWER)], "AC", 2),
        (
            &[
                ("main.go", GO_MAIN),
                ("typo.go", "package main\nfunc answer() int { return x }"),
            ],
            "CE",
            3,
        ),
        (&[("main.go", &whole)], "AC", 4),
        (&[("main.go", &whole)], "AC", 4),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and a JDK"]
fn the_latest_upload_of_a_java_class_is_the_one_that_counts() {
    let first: Files = &[("Main.java", JAVA_MAIN), ("Calc.java", JAVA_ANSWER)];
    assert_uploads(&[
        (first, "AC", 1),
        (
            &[("Main.java", JAVA_MAIN), ("Parts.java", JAVA_WRONG)],
            "WA",
            2,
        ),
        (first, "AC", 3),
        (first, "AC", 3),
    ]);
}

#[test]
#[ignore = "needs bubblewrap and a JDK"]
fn a_java_class_from_an_earlier_upload_does_not_hide_a_library_class() {
    let with_library = "import java.util.*; public class Main { public static void main(String[] a) { \
        Stack<Integer> all = new Stack<>(); System.out.println(all.push(42)); } }";
    let with_own = JAVA_MAIN.replace("Calc", "Stack");
    assert_uploads(&[
        (
            &[
                ("Main.java", &with_own),
                ("Stack.java", &JAVA_WRONG.replace("Calc", "Stack")),
            ],
            "WA",
            1,
        ),
        (&[("Main.java", with_library)], "AC", 2),
    ]);
}

#[test]
fn too_much_source_is_refused_by_naming_the_limit() {
    let course = with_portal();
    let _daemon = course.watch();
    let padding = "#".repeat(700_000);
    let main = format!("import calc\nprint(calc.N)\n{padding}");
    let files = [("main.py", &*main), ("calc.py", &*padding)];
    let zip = zipped(files.map(|(path, text)| (path, text, 1)));
    let link = course.link("ann");
    for reply in [
        link.upload("double", &files),
        link.upload("double", &[("work.zip", zip)]),
    ] {
        assert_has(&reply.json(413).to_string(), &["1 MiB"]);
    }
    assert_eq!(
        course.json("history ann")["attempts"],
        serde_json::json!([])
    );
}

#[test]
#[ignore = "needs bubblewrap and gcc"]
fn saving_an_unrelated_file_uses_up_no_attempt() {
    let course = doubling();
    put(&course, "ann", &[("main.c", C_MAIN), ("calc.c", C_ANSWER)]);
    course.grade();
    for file in [
        ("README.md", "# Homework"),
        ("main.c~", "int main() {}"),
        ("calc - Copy.c", C_ANSWER),
        ("notes.c", "int idea(int n) { return"),
    ] {
        put(&course, "ann", &[file]);
        let row = course.grade().row("ann/double/1");
        assert!(
            row["verdict"] == "AC" && row["attempts"] == 1,
            "{file:?}: {row}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap and go"]
fn a_scratch_file_does_not_hide_the_error_that_matters() {
    let course = doubling();
    put(
        &course,
        "ann",
        &[("main.go", GO_MAIN), ("notes.go", "to do")],
    );
    assert_eq!(course.grade().verdicts(), ["ann/double/1 CE"]);
    assert_has(
        &course.read("results/students/ann/report.txt"),
        &["notes.go:1", "undefined: answer"],
    );
}

#[test]
#[ignore = "needs bubblewrap, gcc and g++"]
fn an_unused_program_gets_a_warning_even_if_its_name_is_a_prefix_of_the_newer_ones() {
    let course = doubling();
    put(&course, "ann", &[("main.c", "int main() {}")]);
    assert_lacks(&course.grade().notices(), &["main.c"]);
    put(
        &course,
        "ann",
        &[("main.cpp", &format!("{C_MAIN}{C_ANSWER}"))],
    );
    assert_has(
        &course.grade().notices(),
        &["main.c: this is not part of the latest program"],
    );
}
