//! Reads stack traces and sanitizer reports, to find the cause of a failure and the line of the
//! student's source where it happened.
//!
//! A program can print anything on standard error, including a secret input. So a [`Trouble`],
//! which may be shown for a secret case, never quotes what was printed. It holds only the judge's
//! own words, and lines or names from the student's source.

use super::recipe::Files;
use crate::model::message::MemoryFault;
use crate::model::{CrashSite, SourceLine, Trouble};
use crate::sources::{Family, tokens};
use crate::text;

const MAX_LETTERS: usize = 160;
const INPUT_ENDINGS: [&str; 4] = [".txt", ".in", ".dat", ".inp"];
/// What runtimes print when a file does not exist.
const NOT_FOUND: [&str; 6] = [
    "FileNotFoundError",
    "FileNotFoundException",
    "NoSuchFileException",
    "ENOENT",
    "no such file or directory",
    "No such file or directory",
];
/// Words that show that a C or C++ program may get its input without opening a fixed file.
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
/// Phrases in a sanitizer's report, and the fault that each one means. The first match is used.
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

/// Finds the student's own line from which an uncaught exception came, in Python, Java or Kotlin.
pub fn crash_site(printed: &str, files: &Files) -> Option<CrashSite> {
    let ((at, code), error) = match Family::of(&files.first()?.0) {
        Family::Python => {
            let trace = &printed[printed.rfind("Traceback (most recent call last)")?..];
            let place = trace
                .lines()
                .rev()
                .find_map(|line| own_line(line, "\", line ", files))?;
            (place, trace.trim_end().lines().last()?)
        }
        Family::Java | Family::Kotlin => {
            let trace = printed
                .split_once("Exception in thread \"")?
                .1
                .split_once("\" ")?
                .1;
            let error = trace.lines().next()?;
            let error = ["java.lang.", "java.util.", "java.io."]
                .iter()
                .find_map(|package| error.strip_prefix(package))
                .unwrap_or(error);
            let place = trace
                .lines()
                .skip(1)
                .find_map(|line| own_line(line, ":", files))?;
            (place, error)
        }
        _ => return None,
    };
    Some(CrashSite {
        at,
        code,
        error: text::clip(error.trim(), MAX_LETTERS),
    })
}

/// Reads the first report from a sanitizer or a failed library assertion. Returns `None` unless the
/// kind of fault is known and the report names a line of the student's source. Also returns `None`
/// if the sanitizer itself broke down, since its report then says nothing about the program.
pub fn sanitizer_finding(printed: &str, files: &Files) -> Option<Trouble> {
    if has_sanitizer_failed(printed) {
        return None;
    }
    let is_start = |line: &&str| {
        [
            "runtime error: ",
            "ERROR: AddressSanitizer",
            ": Assertion '",
        ]
        .iter()
        .any(|sign| line.contains(sign))
    };
    let mut report = printed
        .lines()
        .skip_while(|line| !is_start(line))
        .peekable();
    let first = *report.peek()?;
    let fault = SIGNS.iter().find(|(sign, _)| first.contains(sign))?.1;
    let (at, code) = report.find_map(|line| own_line(line, ":", files))?;
    Some(Trouble::MemoryError { fault, at, code })
}

/// A sanitizer announces a fatal signal once. If it announces another, then its own signal handler
/// has crashed.
fn has_sanitizer_failed(printed: &str) -> bool {
    printed.matches("Sanitizer:DEADLYSIGNAL").count() > 1
        || ["Sanitizer: nested bug", "CHECK failed: "]
            .iter()
            .any(|sign| printed.contains(sign))
}

/// Lists the strings in the entry point's source that look like input files, such as `"input.txt"`.
/// Files that were handed in with the program are left out.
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

/// Returns the one of `names` that the runtime says it could not find.
pub fn missing_file<'a>(printed: &str, names: &'a [String]) -> Option<&'a String> {
    let mut complaints = printed
        .lines()
        .filter(|line| NOT_FOUND.iter().any(|sign| line.contains(sign)));
    complaints.find_map(|line| names.iter().find(|name| line.contains(last_part(name))))
}

/// Returns the one of `names` that a C or C++ program depends on for its input.
///
/// These languages print nothing when a file is missing, so the source is the only evidence. The
/// program must have no other way to get its input. The name must also appear in `executable`,
/// which rules out a name in a comment or in a disabled `#ifdef`.
pub fn sole_input_file<'a>(
    source: &str,
    executable: &[u8],
    names: &'a [String],
) -> Option<&'a String> {
    let lines: Vec<_> = source
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let words = tokens(source);
    names
        .iter()
        .filter(|name| source.matches(name.as_str()).count() == 1)
        .find(|name| {
            let Some(at) = lines.iter().position(|line| line.contains(name.as_str())) else {
                return false;
            };
            let line = tokens(lines[at]);
            let near = lines[at.saturating_sub(1)..=at].join("\n");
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

/// Finds a reference to the student's source, such as `/box/main.c:12`, in one line of a trace.
/// Returns the place and the code on that line. `between` is the text that separates the file's
/// name from the line number.
fn own_line(printed: &str, between: &str, files: &Files) -> Option<(SourceLine, String)> {
    files.iter().find_map(|(name, source)| {
        let (before, after) = printed.split_once(&format!("{}{between}", last_part(name)))?;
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
        for (name, printed, error) in [
            ("main.py", python, "ValueError: no"),
            ("Main.java", java, "Error: no"),
        ] {
            let site = crash_site(printed, &program(name, "one\n  two\n")).unwrap();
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
    fn a_sanitizer_that_crashes_by_itself_blames_no_line() {
        let files = program("main.c", "one\n");
        let signal = "AddressSanitizer:DEADLYSIGNAL\n";
        let report = format!("{signal}==2==ERROR: AddressSanitizer: SEGV\n/box/main.c:1\n");
        assert!(sanitizer_finding(&report, &files).is_some());
        for ending in [signal, "AddressSanitizer: nested bug in the same thread\n"] {
            assert_eq!(sanitizer_finding(&(report.clone() + ending), &files), None);
        }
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
