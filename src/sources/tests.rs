use super::*;

const C_MAIN: &str = "#include <stdio.h>\n#include \"calc.h\"\nint main(void) { return three(); }";
const C_CALC: &str = "#include \"calc.h\"\nint three(void) { return 3; }";
const JAVA_MAIN: &str = "public class Main { public static void main(String[] a) { new Board(); } }";

/// The files come newest first. A part that is not compiled is in brackets.
fn program(files: &[(&str, &str)]) -> String {
    let project = Project::new(files.iter().map(|(path, text)| SourceFile {
        path,
        text: Some(text),
        has_language: !is_header(path),
    }));
    let parts = project.parts(project.entry().unwrap());
    let shown = parts
        .iter()
        .map(|part| if part.is_compiled { part.path.clone() } else { format!("[{}]", part.path) });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_program_is_the_newest_entry_point_with_what_it_needs() {
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[("second.py", "print(3)"), ("main.py", "print(0)")], "second.py"),
        (
            &[("util.py", "THREE = 3\ndef f():\n    print(1)"), ("__init__.py", ""), ("main.py", "print(3)")],
            "main.py",
        ),
        (
            &[
                ("util.py", "if __name__ == '__main__':\n    test()"),
                ("a.py", "import sys, util as u\nprint(3)"),
            ],
            "a.py util.py",
        ),
        (&[("test_a.py", "import a\nrun()"), ("a.py", "n = int(input())")], "a.py"),
        (
            &[
                ("p/lib/x.py", "from . import y"),
                ("p/lib/y.py", ""),
                ("p/lib/__init__.py", ""),
                ("p/a.py", "from lib.x import f\nf()"),
            ],
            "a.py lib/__init__.py lib/x.py lib/y.py",
        ),
        (&[("p/src/util.py", ""), ("p/src/a.py", "from src.util import f\nf()")], "a.py src/util.py"),
        (&[("random.py", "import random\nprint(1)")], "random.py"),
        (&[("only.py", "def main(): pass")], "only.py"),
        (
            &[
                ("calc.h", "int three(void);"),
                ("calc_old.c", C_CALC),
                ("calc.c", C_CALC),
                ("a.c", C_MAIN),
                ("old.c", C_MAIN),
            ],
            "a.c [calc.h] calc.c",
        ),
        (
            &[
                ("lib.c", "int three() { return 3; }"),
                ("junk.c", "int x( {"),
                ("a.c.txt", "int three(); main() { three(); }"),
            ],
            "a.c lib.c",
        ),
        (
            &[
                ("p/include/Calc.h", ""),
                ("p/src/a.cpp", "#include \"../include/calc.h\"\nint main() { 1'000; }"),
            ],
            "src/a.cpp [include/calc.h]",
        ),
        (&[("p/include/calc.h", ""), ("p/src/a.c", C_MAIN)], "a.c [calc.h]"),
        (&[("lib.c", C_CALC), ("a.c", "#include \"lib.c\"\nint main() { three(); }")], "a.c [lib.c]"),
        (&[("a.c", "#include \"../../../etc/passwd\"\nint main() {}")], "a.c"),
        (
            &[
                ("module-info.java", "module hw {}"),
                ("Board (1).java", "class Board {}"),
                ("Board.java", "class Board {}"),
                ("Main.java", JAVA_MAIN),
            ],
            "Main.java Board.java",
        ),
        (
            &[
                ("Board.java", "class Board { static void main(String[] a) { Main.x(); } }"),
                ("Main.java", JAVA_MAIN),
            ],
            "Main.java Board.java",
        ),
        (
            &[
                ("New.java", "class Node {} class New { void main() { new Node(); } }"),
                ("Old.java", "class Node {} class Old { void main() {} }"),
            ],
            "New.java",
        ),
        (
            &[("src/calc.rs", "pub fn three() {}"), ("src/main.rs", "mod calc;\nfn main() {}")],
            "main.rs [calc.rs]",
        ),
        (
            &[
                ("calc_test.go", ""),
                ("calc.go", "func three() {}"),
                ("a.go", "func main() {}"),
                ("old.go", "func main() {}"),
            ],
            "a.go calc.go",
        ),
        (
            &[
                ("Calc.kt", "fun Int.twice() = 2"),
                ("Spare.kt", "class Spare"),
                ("A.kt", "fun main() { 1.twice() }"),
            ],
            "A.kt Calc.kt",
        ),
        (&[("calc.js", "module.exports = 3"), ("a.js", "console.log(require('./calc'))")], "a.js [calc.js]"),
        (&[("calc.rb", "THREE = 3"), ("a.rb", "require_relative 'calc'")], "a.rb [calc.rb]"),
    ];
    for (files, expected) in cases {
        assert_eq!(program(files), *expected, "{files:?}");
    }
}
