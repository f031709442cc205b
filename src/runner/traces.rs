//! Finds the student's own line, and the cause in it, in what a runtime or a sanitizer printed.
//!
//! A program can print anything there, a secret input too. So what may be shown of a secret case is only ever one of
//! our own words, a line number of the source, or a name that the source holds.

use super::recipe::Files;
use crate::model::message::MemoryFault;
use crate::model::{CrashSite, SourceLine, Trouble};
use crate::sources::{Family, tokens};
use crate::text;

const MAX_LETTERS: usize = 160;
const INPUT_ENDINGS: [&str; 4] = [".txt", ".in", ".dat", ".inp"];
const NOT_FOUND: [&str; 6] = [
    "FileNotFoundError",
    "FileNotFoundException",
    "NoSuchFileException",
    "ENOENT",
    "no such file or directory",
    "No such file or directory",
];
const STANDARD_INPUT: [&str; 8] = [
    "cin",
    "scanf",
    "stdin",
    "getchar",
    "getchar_unlocked",
    "gets",
    "read",
    "argv",
];
/// The first that fits names the fault.
const SIGNS: [(&str, MemoryFault); 16] = [
    ("out of bounds", MemoryFault::OutOfBounds),
    ("buffer-overflow", MemoryFault::OutOfBounds),
    ("buffer-underflow", MemoryFault::OutOfBounds),
    ("insufficient space", MemoryFault::OutOfBounds),
    ("size()' failed", MemoryFault::OutOfBounds),
    ("empty()' failed", MemoryFault::EmptyContainer),
    ("use-after-", MemoryFault::NoLongerThere),
    ("double-free", MemoryFault::NoLongerThere),
    ("stack-overflow", MemoryFault::EndlessRecursion),
    ("integer overflow", MemoryFault::Overflow),
    ("shift", MemoryFault::Shift),
    ("division by zero", MemoryFault::DivisionByZero),
    ("without returning a value", MemoryFault::NoReturn),
    ("not a valid value", MemoryFault::Uninitialised),
    ("null pointer", MemoryFault::BadPointer),
    ("SEGV", MemoryFault::BadPointer),
];

/// The line of a Python or Java program from which an exception came.
pub fn crash_site(said: &str, files: &Files) -> Option<CrashSite> {
    let ((at, code), error) = match Family::of(&files.first()?.0) {
        Family::Python => {
            let trace = &said[said.rfind("Traceback (most recent call last)")?..];
            (
                trace
                    .lines()
                    .rev()
                    .find_map(|line| own_line(line, "\", line ", files))?,
                trace.trim_end().lines().last()?,
            )
        }
        Family::Java | Family::Kotlin => {
            let trace = said
                .split_once("Exception in thread \"")?
                .1
                .split_once("\" ")?
                .1;
            let error = trace.lines().next()?;
            let error = ["java.lang.", "java.util.", "java.io."]
                .iter()
                .find_map(|package| error.strip_prefix(package))
                .unwrap_or(error);
            (
                trace
                    .lines()
                    .skip(1)
                    .find_map(|line| own_line(line, ":", files))?,
                error,
            )
        }
        _ => return None,
    };
    Some(CrashSite {
        at,
        code,
        error: text::clip(error.trim(), MAX_LETTERS),
    })
}

pub fn sanitizer_finding(said: &str, files: &Files) -> Option<Trouble> {
    let is_start = |line: &&str| {
        [
            "runtime error: ",
            "ERROR: AddressSanitizer",
            ": Assertion '",
        ]
        .iter()
        .any(|sign| line.contains(sign))
    };
    let mut report = said.lines().skip_while(|line| !is_start(line)).peekable();
    let first = *report.peek()?;
    let fault = SIGNS.iter().find(|(sign, _)| first.contains(sign))?.1;
    let (at, code) = report.find_map(|line| own_line(line, ":", files))?;
    Some(Trouble::MemoryError { fault, at, code })
}

/// The input files that a source names, and that are not among its own.
pub fn input_names(files: &Files) -> Vec<String> {
    let sources = files
        .iter()
        .take(1)
        .map(|(_, bytes)| String::from_utf8_lossy(bytes).into_owned());
    let names = sources.flat_map(|source| {
        let literals = source.lines().flat_map(|line| {
            ['"', '\'']
                .into_iter()
                .flat_map(|quote| line.split(quote).skip(1).step_by(2))
        });
        let is_input = |name: &&str| {
            name.len() <= MAX_LETTERS
                && INPUT_ENDINGS
                    .iter()
                    .any(|ending| name.to_lowercase().ends_with(ending))
        };
        literals
            .filter(is_input)
            .filter(|name| files.iter().all(|(own, _)| own != name))
            .take(8)
            .map(String::from)
            .collect::<Vec<_>>()
    });
    names.collect()
}

/// Which of `names` the runtime says that it could not open.
pub fn missing_file<'a>(said: &str, names: &'a [String]) -> Option<&'a String> {
    let mut complaints = said
        .lines()
        .filter(|line| NOT_FOUND.iter().any(|sign| line.contains(sign)));
    complaints.find_map(|line| names.iter().find(|name| line.contains(last_part(name))))
}

/// C says nothing when a file is not there, so this goes by the source: the name must be in the `executable`, which
/// rules out comments and `#ifdef`, and the program must have no other way to its input.
pub fn sole_input_file<'a>(
    source: &str,
    executable: &[u8],
    names: &'a [String],
) -> Option<&'a String> {
    let (lines, words) = (
        source
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect::<Vec<_>>(),
        tokens(source),
    );
    names
        .iter()
        .filter(|name| source.matches(name.as_str()).count() == 1)
        .find(|name| {
            let Some(at) = lines.iter().position(|line| line.contains(name.as_str())) else {
                return false;
            };
            let (line, near) = (
                tokens(lines[at]),
                lines[at.saturating_sub(1)..=at].join("\n"),
            );
            let is_only_way = if line.contains(&"freopen") {
                line.contains(&"stdin")
                    && !tokens(&near)
                        .iter()
                        .any(|word| ["if", "else"].contains(word))
            } else {
                (line.contains(&"ifstream") || lines[at].contains("\"r"))
                    && !words.iter().any(|word| STANDARD_INPUT.contains(word))
            };
            is_only_way
                && executable
                    .windows(last_part(name).len())
                    .any(|bytes| bytes == last_part(name).as_bytes())
        })
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// A place such as `/box/main.c:12`, where `between` follows the name, with the code that is there.
fn own_line(said: &str, between: &str, files: &Files) -> Option<(SourceLine, String)> {
    files.iter().find_map(|(name, source)| {
        let (before, after) = said.split_once(&format!("{}{between}", last_part(name)))?;
        let is_own = (before.is_empty() || before.ends_with(['/', '(', '"', ' ']))
            && !before.contains("/usr/")
            && !before.contains("java.base/");
        let line: usize = after
            .split(|letter: char| !letter.is_ascii_digit())
            .next()?
            .parse()
            .ok()
            .filter(|_| is_own)?;
        let code = text::clip(
            String::from_utf8_lossy(source)
                .lines()
                .nth(line.checked_sub(1)?)?
                .trim(),
            MAX_LETTERS,
        );
        Some((
            SourceLine {
                file: (files.len() > 1).then(|| name.clone()),
                line,
            },
            code,
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(name: &str, source: &str) -> Files {
        vec![(name.into(), source.as_bytes().into())]
    }

    #[test]
    fn a_trace_gives_the_students_innermost_line() {
        let python = "Traceback (most recent call last):\n  File \"/box/main.py\", line 1, in <module>\n  File \"/box/main.py\", line 2, in f\n  \
                      File \"/usr/lib/python3/domain.py\", line 1, in g\nValueError: no\n";
        let java = "Exception in thread \"main\" java.lang.Error: no\n\tat java.base/java.util.Scanner.next(Scanner.java:1)\n\t\
                    at Main.f(Main.java:2)\n\tat Main.main(Main.java:1)\n";
        for (name, said, error) in [
            ("main.py", python, "ValueError: no"),
            ("Main.java", java, "Error: no"),
        ] {
            let site = crash_site(said, &program(name, "one\n  two\n")).unwrap();
            assert_eq!((site.at.line, &*site.code, &*site.error), (2, "two", error));
        }
    }

    #[test]
    fn a_forged_report_carries_nothing_but_a_line_of_the_source() {
        let files = program("main.c", "one\n");
        assert_eq!(
            sanitizer_finding(
                "main.c:3546:1: runtime error: index 9 out of bounds",
                &files
            ),
            None
        );
        let at = SourceLine {
            file: None,
            line: 1,
        };
        let found = sanitizer_finding(
            "main.c:1:1: runtime error: index 3546 out of bounds",
            &files,
        );
        assert_eq!(
            found,
            Some(Trouble::MemoryError {
                fault: MemoryFault::OutOfBounds,
                at,
                code: "one".into()
            })
        );
    }

    #[test]
    fn only_a_file_that_c_must_read_is_blamed() {
        for (source, executable, is_blamed) in [
            (r#"freopen("in.txt", "r", stdin); scanf();"#, "in.txt", true),
            (
                r#"freopen("in.txt", "r", stdin); scanf();"#,
                "compiled out",
                false,
            ),
            (
                "if (local)\nfreopen(\"in.txt\", \"r\", stdin);",
                "in.txt",
                false,
            ),
            (r#"freopen("out.txt", "w", stdout);"#, "out.txt", false),
            (r#"ifstream from("in.txt"); from >> n;"#, "in.txt", true),
            (
                r#"ifstream from("in.txt"); (from ? from : cin) >> n;"#,
                "in.txt",
                false,
            ),
        ] {
            let names = input_names(&program("main.cpp", source));
            assert_eq!(
                sole_input_file(source, executable.as_bytes(), &names).is_some(),
                is_blamed,
                "{source}"
            );
        }
    }
}
