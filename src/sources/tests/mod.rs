//! Tests of choosing the entry point and the other files of a program from a student's folder.

mod uploads;

use super::*;

const C_MAIN: &str = "#include <stdio.h>\n#include \"calc.h\"\nint main(void) { return three(); }";
const C_CALC: &str = "#include \"calc.h\"\nint three(void) { return 3; }";
const JAVA_MAIN: &str =
    "public class Main { public static void main(String[] a) { new Board(); } }";
const SELF_TEST: &str = "def f(): pass\nif __name__ == '__main__':\n    f()";
const MAX_BYTES: u64 = 1000;

/// Paths and texts, the most recent first.
type Files<'a> = &'a [(&'a str, &'a str)];

fn project<'a>(new: Files<'a>, earlier: Files<'a>) -> Project<'a> {
    Project::new(
        new.iter()
            .chain(earlier)
            .enumerate()
            .map(|(at, (path, text))| SourceFile {
                path,
                blob: Some(Blob::of(text.as_bytes())),
                text: Some(text),
                has_language: !is_header(path),
                recency: if at < new.len() {
                    Recency::Saved
                } else {
                    Recency::Earlier
                },
            }),
    )
}

/// The names of the program's files. Those that need not compile are in brackets.
fn program(new: Files, earlier: Files) -> String {
    let project = project(new, earlier);
    let entry = project.entry().unwrap();
    let Some(sources) = project.select(entry, MAX_BYTES).sources() else {
        return project.path(entry).into();
    };
    let units = sources.units.iter().map(|file| file.name.clone());
    units
        .chain(sources.others.iter().map(|file| format!("[{}]", file.name)))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_entry_point_is_the_newest_that_no_other_program_imports() {
    let cases: &[(Files, &str)] = &[
        (
            &[("second.py", "print(3)"), ("main.py", "print(0)")],
            "second.py",
        ),
        (
            &[
                ("util.py", "THREE = 3\ndef f():\n    print(1)"),
                ("main.py", "print(3)"),
            ],
            "main.py",
        ),
        (
            &[
                ("util.py", SELF_TEST),
                ("a.py", "import sys, util as u\nprint(3)"),
            ],
            "a.py",
        ),
        (
            &[
                ("c/two.py", SELF_TEST),
                ("a.py", "from c import (\n  one,\n  two,\n)\nprint(3)"),
            ],
            "a.py",
        ),
        (
            &[
                ("deep.py", SELF_TEST),
                ("mid.py", "import os; import deep"),
                ("a.py", "import mid\nf()"),
            ],
            "a.py",
        ),
        (
            &[
                ("solve.py", "print(3)"),
                ("a.py", "from calc import solve\nyield from solve()\nf()"),
            ],
            "solve.py",
        ),
        (
            &[
                ("main.py", "print(3)"),
                ("a.py", "def main(): pass\nmain()"),
            ],
            "main.py",
        ),
        (
            &[
                ("calc.py", "print(3)"),
                ("old/a.py", "import calc\nf()"),
                ("old/calc.py", ""),
            ],
            "calc.py",
        ),
        (
            &[
                ("test_a.py", "import a\nrun()"),
                ("a.py", "n = int(input())"),
            ],
            "a.py",
        ),
        (&[("random.py", "import random\nprint(1)")], "random.py"),
        (&[("only.py", "def main(): pass")], "only.py"),
        (&[("calc.c", "int main() {}"), ("old.c", C_MAIN)], "calc.c"),
        (&[("lib.c", C_CALC), ("a.cpp", "signed main() {}")], "a.cpp"),
        (
            &[
                ("Board.java", "class Board { void main() { Main.x(); } }"),
                ("Main.java", JAVA_MAIN),
            ],
            "Main.java",
        ),
        (
            &[
                ("New.java", "class Node {} class New { void main() {} }"),
                (
                    "Old.java",
                    "class Old { class Node {} void main() { new Node(); } }",
                ),
            ],
            "New.java",
        ),
        (
            &[
                ("a.js", "console.log(3)"),
                ("b.js", "const a = require('./calc')"),
            ],
            "a.js",
        ),
        (
            &[
                ("calc.rb", "THREE = 3"),
                ("a.rb", "require_relative 'calc'"),
            ],
            "a.rb",
        ),
    ];
    for (files, expected) in cases {
        let project = project(files, &[]);
        assert_eq!(
            project.path(project.entry().unwrap()),
            *expected,
            "{files:?}"
        );
    }
}

#[test]
fn a_program_gets_all_that_came_with_it_except_other_programs() {
    let cases: &[(Files, &str)] = &[
        (
            &[
                ("main.py", "print(3)"),
                ("notes.py", ""),
                ("draft.py", "print(0)"),
                ("a.c", ""),
            ],
            "main.py [notes.py]",
        ),
        (
            &[
                ("p/lib/x.py", "from . import y"),
                ("p/lib/y.py", ""),
                ("p/lib/__init__.py", ""),
                ("p/a.py", "from lib.x import f\nf()"),
                ("p/lib/demo.py", "print(0)"),
            ],
            "a.py lib/__init__.py lib/x.py lib/y.py",
        ),
        (
            &[
                ("p/src/util.py", ""),
                ("p/src/a.py", "from src.util import f\nf()"),
            ],
            "src/a.py src/util.py",
        ),
        (
            &[
                ("calc.h", ""),
                ("calc_old.c", C_CALC),
                ("calc.c", C_CALC),
                ("a.c", C_MAIN),
                ("old.c", C_MAIN),
            ],
            "a.c calc.c [calc_old.c] [calc.h]",
        ),
        (
            &[
                ("junk.c", "int x( {"),
                ("lib.c", "int three() {}"),
                ("a.c.txt", "main() { three(); }"),
            ],
            "a.c [lib.c] [junk.c]",
        ),
        (
            &[("p/include/calc.h", ""), ("p/src/a.c", C_MAIN)],
            "src/a.c [include/calc.h]",
        ),
        (
            &[
                ("calc.c", C_CALC),
                ("a.c", "#include \"calc.c\"\nint main() { three(); }"),
            ],
            "a.c [calc.c]",
        ),
        (
            &[
                ("module-info.java", "module hw {}"),
                ("Board (1).java", "class Board {}"),
                ("Board.java", "class Board {}"),
                ("Main.java", JAVA_MAIN),
            ],
            "Main.java Board.java [Board (1).java]",
        ),
        (
            &[
                (
                    "New.java",
                    "class Node {} class New { void main() { new Node(); } }",
                ),
                ("Old.java", "class Node {} class Old { void main() {} }"),
            ],
            "New.java",
        ),
        (
            &[
                ("calc.go", "func three() {}"),
                ("a.go", "func main() { three() }"),
                ("old.go", "func main() {}"),
            ],
            "a.go calc.go",
        ),
        (
            &[
                ("a.rb", "require_relative 'calc'"),
                ("calc.rb", ""),
                ("draft.rb", ""),
            ],
            "a.rb [calc.rb]",
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(program(files, &[]), *expected, "{files:?}");
    }
}

#[test]
fn an_earlier_file_joins_only_a_program_that_may_use_it() {
    let large = format!("int three() {{}} // {}", "x".repeat(1000));
    let cases: &[(Files, Files, &str)] = &[
        (
            &[("a.py", "import calc\nf()")],
            &[("calc.py", ""), ("notes.py", "")],
            "a.py calc.py",
        ),
        (
            &[("a.py", "print(__import__(input()))")],
            &[("calc.py", "")],
            "a.py [calc.py]",
        ),
        (
            &[("calc.py", "")],
            &[("a.py", "import calc\nf()")],
            "a.py calc.py",
        ),
        (
            &[("a.c", C_MAIN)],
            &[("calc.c", C_CALC), ("calc.h", "")],
            "a.c [calc.c] [calc.h]",
        ),
        (&[("a.c", C_MAIN)], &[("large.c", &large)], "a.c"),
        (
            &[("2.zip/a.c", C_MAIN), ("2.zip/calc.h", "")],
            &[
                ("1.zip/a.c", C_MAIN),
                ("1.zip/calc.h", ""),
                ("1.zip/lib.c", C_CALC),
            ],
            "a.c [calc.h]",
        ),
        (
            &[("Main.java", JAVA_MAIN), ("Parts.java", "class Board {}")],
            &[("Board.java", "class Board {}"), ("Junk.java", "class {")],
            "Main.java Parts.java [Board.java]",
        ),
    ];
    for (new, earlier, expected) in cases {
        assert_eq!(
            program(new, earlier),
            *expected,
            "{new:?} on top of {earlier:?}"
        );
    }
}

#[test]
fn a_variable_named_like_the_newest_program_does_not_make_it_a_module() {
    let drafts = [
        ("py", "NAME = input()\nprint(NAME.strip())"),
        ("py", "n, NAME = 1, []\nNAME.append(n)"),
        ("py", "for NAME in range(3):\n    print(1)"),
        ("py", "def NAME():\n    pass\nNAME()"),
        ("py", "def f(NAME):\n    return NAME\nf(1)"),
        ("py", "def f():\n    global NAME\n    NAME.pop()\nf()"),
        ("py", "class NAME:\n    n = 1\nprint(NAME.n)"),
        ("py", "with open(0) as NAME:\n    print(NAME.read())"),
        ("py", "from calc import NAME\nprint(NAME)"),
        ("py", "# import NAME\nprint('NAME')"),
        ("js", "let NAME;\nconsole.log('NAME')"),
        ("c", "int NAME;\nint main() { puts(\"NAME\"); }"),
        ("rs", "fn main() { let mut NAME; NAME = 1; }"),
        ("rb", "def NAME\n  puts 'NAME'\nend\nNAME"),
        ("rb", "NAME = gets\nputs NAME"),
        ("hs", "module NAME where\nf = 1"),
    ];
    for (ending, draft) in drafts {
        for name in ["old", "test", "a", "main", "solution"] {
            let newest = format!("{name}.{ending}");
            let draft_path = format!("draft.{ending}");
            let program = draft.replace("NAME", "x");
            let draft = draft.replace("NAME", name);
            let files = [(&*newest, &*program), (&*draft_path, &*draft)];
            assert_eq!(project(&files, &[]).entry(), Some(0), "{files:?}");
        }
    }
}

#[test]
fn a_module_with_a_self_test_is_found_however_it_is_imported() {
    for import in [
        "import grid",
        "import os as o, grid as g",
        "import os, \\\n  grid",
        "import os; import grid",
        "try: import grid\nexcept ImportError: pass",
        "def g():\n    import grid\n    return grid.f()",
        "import grid\nmodules = [grid]",
        "from grid import *",
        "from grid import f\ngrid = [f]",
        "from grid import grid\ngrid()",
        "from grid import (f,\n  g)",
        "from grid import(f)",
        "from . import grid",
        "grid = __import__('grid')",
        "exec(open('grid.py').read())",
    ] {
        let main = format!("{import}\nprint(1)");
        let chosen = program(&[("grid.py", SELF_TEST), ("a.py", &main)], &[]);
        let chosen = chosen.replace(['[', ']'], "");
        assert_eq!(chosen, "a.py grid.py", "{import}");
    }
}

#[test]
fn a_program_whose_name_merely_occurs_is_handed_to_the_toolchain() {
    let main = ("a.py", "exec('import grid')");
    assert_eq!(
        program(&[main], &[("grid.py", SELF_TEST)]),
        "a.py [grid.py]"
    );
}
