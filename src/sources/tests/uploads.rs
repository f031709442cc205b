//! Tests of building a program from an upload and the files of the last attempt.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::{C_CALC, C_MAIN, Files, JAVA_MAIN, MAX_BYTES, SELF_TEST};
use crate::model::{
    Arrival, Attempt, AttemptId, Digest, FolderId, Language, Origin, ProblemId, Slot, Target,
};
use crate::sources::paths::clash;
use crate::sources::{LastProgram, UploadFault, UploadRules, UploadedFile, program_from_upload};
use crate::text::Region;

const PYTHON_MAIN: &str = "import calc\nprint(calc.N)";
const GO_MAIN: &str = "package main\nfunc main() { three() }";

/// The uploads of one student.
#[derive(Default)]
struct Student {
    attempts: Vec<Attempt>,
    contents: HashMap<Digest, Vec<u8>>,
}

impl Student {
    fn after(uploads: &[Files]) -> Self {
        let mut student = Self::default();
        for files in uploads {
            student
                .upload(files)
                .unwrap_or_else(|fault| panic!("{fault:?} for {files:?}"));
        }
        student
    }

    fn upload(&mut self, files: Files) -> Result<(), UploadFault> {
        let extensions = ["c", "cpp", "go", "java", "js", "py", "rs"]
            .map(String::from)
            .into();
        let languages = [Arc::new(Language {
            extensions,
            ..Language::default()
        })];
        let rules = UploadRules {
            folder: "p",
            languages: &languages,
            region: Region::default(),
            max_bytes: MAX_BYTES,
        };
        let files: Vec<_> = files
            .iter()
            .map(|(path, text)| UploadedFile {
                path,
                bytes: text.as_bytes(),
                date: None,
            })
            .collect();
        let last = self.attempts.last().map(|attempt| LastProgram {
            attempt,
            contents: &self.contents,
        });
        let program = program_from_upload(&files, last, &rules)?;
        if program.repeats_last {
            return Ok(());
        }
        self.contents.extend(
            files
                .iter()
                .map(|file| (Digest::of(file.bytes), file.bytes.to_vec())),
        );
        let time = Timestamp::UNIX_EPOCH;
        self.attempts.push(Attempt {
            id: AttemptId::default(),
            folder: FolderId::new("ann"),
            team: None,
            slot: Slot {
                problem: ProblemId::new("p"),
                target: Target::Program,
            },
            path: program.path,
            content: program.content,
            sources: program.sources,
            arrival: Arrival {
                ctime: time,
                mtime: time,
                origin: Origin::Uploaded,
            },
            revision: None,
            verdict: None,
            judged_by: None,
            is_free: false,
            is_withdrawn: false,
        });
        Ok(())
    }

    /// The names and texts of the last attempt's files, the entry point first.
    fn files(&self) -> Vec<(String, &str)> {
        let files = self.attempts.last().unwrap().files().into_iter();
        files
            .map(|file| {
                (
                    file.name,
                    str::from_utf8(&self.contents[&file.blob.digest]).unwrap(),
                )
            })
            .collect()
    }

    fn names(&self) -> String {
        self.files()
            .into_iter()
            .map(|(name, _)| name)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[test]
fn a_changed_file_finds_its_place_however_it_is_wrapped() {
    let main = "from lib import calc\nprint(calc.N)";
    let first: Files = &[
        ("hw.zip/hw/main.py", main),
        ("hw.zip/hw/lib/calc.py", "N = 1"),
    ];
    for path in [
        "calc.py",
        "calc.py.txt",
        "lib/calc.py",
        "hw/lib/calc.py",
        "fix.zip/calc.py",
        "a.zip/b/lib/calc.py",
    ] {
        let student = Student::after(&[first, &[(path, "N = 2")]]);
        assert_eq!(
            student.files(),
            [("main.py".into(), main), ("lib/calc.py".into(), "N = 2")],
            "{path}"
        );
        assert_eq!(student.attempts[1].path, "p/hw.zip/hw/main.py");
    }
    let student = Student::after(&[first, &[("main.py", main), ("calc.py", "N = 2")]]);
    assert!(student.files().contains(&("lib/calc.py".into(), "N = 2")));
}

#[test]
fn a_script_in_the_tests_folder_is_never_the_entry_point() {
    let project: Files = &[
        ("hw.zip/tests/check.py", "print(0)"),
        ("hw.zip/work.py", "print(1)"),
    ];
    assert_eq!(
        Student::after(&[project]).attempts[0].path,
        "p/hw.zip/work.py"
    );
}

#[test]
fn a_program_may_come_a_file_at_a_time() {
    let cases: &[(&[Files], &str)] = &[
        (
            &[&[("main.py", PYTHON_MAIN)], &[("calc.py", "")]],
            "main.py calc.py",
        ),
        (
            &[
                &[("main.py", "import calc\ncalc.f()")],
                &[("calc.py", SELF_TEST)],
            ],
            "main.py calc.py",
        ),
        (
            &[
                &[("calc.py", "")],
                &[("more.py", "N = 1")],
                &[("main.py", PYTHON_MAIN)],
            ],
            "main.py calc.py more.py",
        ),
        (
            &[
                &[("a.zip/hw/main.py", PYTHON_MAIN)],
                &[("hw/calc/__init__.py", "")],
            ],
            "main.py calc/__init__.py",
        ),
        (
            &[
                &[("main.py", PYTHON_MAIN), ("calc.py", "")],
                &[("b.zip/b/new.py", "import calc\nf()")],
            ],
            "new.py calc.py",
        ),
        (
            &[
                &[("src/a.c", C_MAIN), ("include/calc.h", "")],
                &[("calc.c", C_CALC)],
            ],
            "src/a.c src/calc.c include/calc.h",
        ),
        // A misspelt import does not lose the module.
        (
            &[
                &[("main.py", PYTHON_MAIN), ("calc.py", "")],
                &[("main.py", "import clac\nf()")],
                &[("main.py", PYTHON_MAIN)],
            ],
            "main.py calc.py",
        ),
        (
            &[
                &[("a.py", "print(0)"), ("queue.py", "class Line: pass")],
                &[("a.py", "from queue import Line\nLine()")],
            ],
            "a.py queue.py",
        ),
    ];
    for (uploads, expected) in cases {
        assert_eq!(Student::after(uploads).names(), *expected, "{uploads:?}");
    }
}

#[test]
fn earlier_files_give_way_to_an_upload_that_is_complete() {
    let with_module = "mod calc;\nfn main() {}";
    let large = format!("# {}", "x".repeat(900));
    let mentions_table = format!("table = 1\nprint(table) {}", &large[..500]);
    let cases: &[(Files, Files, &str)] = &[
        (
            &[("main.py", PYTHON_MAIN), ("calc.py", "")],
            &[("main.c", "int main() {}")],
            "main.c",
        ),
        (
            &[("first.py", "print(1)")],
            &[("second.py", "print(2)")],
            "second.py",
        ),
        (
            &[("random.py", "import random\nprint(1)")],
            &[("a.py", "import random\nrandom.seed()")],
            "a.py",
        ),
        (
            &[("a.py", "f()"), ("math.py", "N = 1")],
            &[("a.py", "import math\nprint(math.pi)")],
            "a.py",
        ),
        (
            &[("a.py", "f()"), ("math.py", "N = 1")],
            &[("a.py", "import random\nf()")],
            "a.py",
        ),
        (
            &[
                ("a.py", "import calc\ncalc.f()"),
                ("calc.py", "def f(): pass"),
            ],
            &[("calc.py", "print(3)")],
            "calc.py",
        ),
        (
            &[("a.py", "f()"), ("table.py", &large)],
            &[("a.py", &mentions_table)],
            "a.py",
        ),
        (
            &[("main.py", PYTHON_MAIN), ("calc/__init__.py", "")],
            &[("main.py", PYTHON_MAIN), ("calc.py", "")],
            "main.py calc.py",
        ),
        (
            &[("main.py", PYTHON_MAIN), ("calc.py", "")],
            &[
                ("main.py", "from calc import one\nf()"),
                ("calc/one.py", ""),
            ],
            "main.py calc/one.py",
        ),
        (
            &[("main.rs", with_module), ("calc.rs", "")],
            &[("main.rs", with_module), ("calc/mod.rs", "")],
            "main.rs calc/mod.rs",
        ),
        (
            &[("a.c", C_MAIN), ("calc.h", "1")],
            &[("a.c", C_MAIN), ("Calc.h", "2")],
            "a.c Calc.h",
        ),
        (
            &[("a.c", C_MAIN), ("calc.h", "1")],
            &[("a.c", C_MAIN), ("include/calc.h", "2")],
            "a.c include/calc.h",
        ),
        (
            &[("a.c", C_MAIN), ("calc.h", ""), ("calc.c", C_CALC)],
            &[("a.c", C_MAIN), ("new.c", "int three(void) { return 4; }")],
            "a.c new.c calc.c calc.h",
        ),
        (
            &[
                ("a.cpp", "int main() {}"),
                ("log.cpp", "struct Log { Log() { puts(\"\"); } } logger;"),
            ],
            &[("a.cpp", "int main() { return 0; }")],
            "a.cpp",
        ),
        (
            &[
                ("main.go", GO_MAIN),
                ("log.go", "package main\nfunc init() { println() }"),
            ],
            &[("main.go", "package main\nfunc main() {}")],
            "main.go",
        ),
        (
            &[("Main.java", JAVA_MAIN), ("Board.java", "class Board {}")],
            &[(
                "Solution.java",
                "class Board {} class Solution { void main() { new Board(); } }",
            )],
            "Solution.java Board.java",
        ),
    ];
    for (earlier, upload, expected) in cases {
        assert_eq!(
            Student::after(&[earlier, upload]).names(),
            *expected,
            "{upload:?} on top of {earlier:?}"
        );
    }
}

#[test]
fn an_upload_is_an_attempt_only_if_it_changes_the_program() {
    let calc: Files = &[("calc.c", C_CALC)];
    let mut student = Student::default();
    let uploads: [(Files, usize); 6] = [
        (&[("a.c", C_MAIN), calc[0]], 1),
        (calc, 1),
        (&[("hw.zip/hw/a.c", C_MAIN)], 1),
        (&[("other.c", "int three(void) { return 4; }")], 2),
        (calc, 3),
        (calc, 3),
    ];
    for (files, attempts) in uploads {
        student.upload(files).unwrap();
        assert_eq!(student.attempts.len(), attempts, "{files:?}");
    }
    assert_eq!(student.names(), "a.c calc.c other.c");
}

#[test]
fn an_upload_that_is_unused_or_too_large_is_refused() {
    let half = format!("{PYTHON_MAIN}\n# {}", "x".repeat(600));
    let illegible = " ".repeat(2 << 20);
    let mut student = Student::after(&[&[("main.py", &half)]]);
    let cases: &[(Files, UploadFault)] = &[
        (&[], UploadFault::NotInProgram),
        (&[("notes.py", "")], UploadFault::NotInProgram),
        (&[("helper.c", C_CALC)], UploadFault::NotInProgram),
        (
            &[("test_main.py", "import main\nrun()")],
            UploadFault::NotInProgram,
        ),
        (
            &[("calc.py", &half[PYTHON_MAIN.len()..])],
            UploadFault::TooLarge,
        ),
        (
            &[("main.c", C_MAIN), ("table.c", &illegible)],
            UploadFault::TooLarge,
        ),
    ];
    for (at, (files, fault)) in cases.iter().enumerate() {
        assert_eq!(student.upload(files), Err(*fault), "case {at}");
    }
}

#[test]
fn whatever_came_before_a_complete_upload_keeps_its_own_files_and_layout() {
    let folders = [
        "",
        "",
        "lib/",
        "calc/",
        "a.zip/",
        "a.zip/src/",
        "calc.py/",
        "한글/",
    ];
    let names = [
        "main.py",
        "calc.py",
        "Calc.py",
        "calc.py.txt",
        "__init__.py",
        "math.py",
        "a.c",
        "calc.h",
        ".py",
    ];
    let texts = [
        "",
        "print(1)",
        PYTHON_MAIN,
        SELF_TEST,
        "from lib import calc\nf()",
        C_MAIN,
    ];
    let complete: Files = &[
        ("solve.py", "from lib import calc\nprint(calc.M)"),
        ("lib/calc.py", "M = 42"),
    ];
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut student = Student::default();
        for _ in 0..3 {
            let count = random.usize(1..5);
            let mut pick = |all: &[&'static str]| all[random.usize(..all.len())];
            let files: Vec<_> = (0..count)
                .map(|_| (pick(&folders).to_owned() + pick(&names), pick(&texts)))
                .collect();
            let files: Vec<_> = files.iter().map(|(path, text)| (&**path, *text)).collect();
            if student.upload(&files).is_ok() {
                let stored = student.files();
                for (at, (name, _)) in stored.iter().enumerate() {
                    assert!(
                        !stored[..at].iter().any(|(other, _)| clash(name, other)),
                        "seed {seed}: {stored:?}"
                    );
                }
            }
        }
        student.upload(complete).unwrap();
        let stored = student.files();
        let top = stored[0]
            .0
            .strip_suffix("solve.py")
            .unwrap_or_else(|| panic!("seed {seed}: {stored:?}"));
        assert!(
            stored.contains(&(format!("{top}lib/calc.py"), "M = 42")),
            "seed {seed}: {stored:?}"
        );
    }
}
