//! Builds a program even if leftover files were handed in with it.
//!
//! In C, C++, Go, Java and Kotlin the compiler gets several files at once, and one bad file fails
//! the whole build. That file may be a scratch file, or an earlier version of another file, which a
//! student who uploads cannot remove. So after a failure the build is tried again without the
//! optional file that the compiler complains about.

use super::recipe::{Files, Recipe};
use super::sandbox::{Compiled, Execution, Fault};
use crate::sources::{file_name, folder, is_name_letter};

/// Once the failed builds have used this much CPU time, only one more build is tried, with no
/// optional files at all.
const MAX_SEARCH_MS: u64 = 60_000;
/// Phrases that mark a line of the log as an error and not a warning. Go's errors have no such
/// mark, but Go has no warnings either.
const ERROR_SIGNS: [&str; 3] = ["error", "multiple definition", "undefined reference"];

/// Calls `compile` with one command after another, until the program is built or nothing more can
/// be left out.
pub fn build(
    recipe: &Recipe,
    files: &Files,
    mut compile: impl FnMut(Vec<String>, &Files) -> Result<Compiled, Fault>,
) -> Result<Compiled, Fault> {
    let mut optional = recipe.optional_units().to_vec();
    let mut failure = match compile(recipe.compile_command(&optional), files)? {
        Compiled::Failed(failure) => failure,
        built => return Ok(built),
    };
    let mut spent_ms = failure.usage.cpu_ms;
    let mut latest: Option<Execution> = None;
    while spent_ms < MAX_SEARCH_MS
        && let Some(at) = culprit(
            &log_of(latest.as_ref().unwrap_or(&failure)),
            recipe.units(),
            &optional,
        )
    {
        optional.remove(at);
        match compile(recipe.compile_command(&optional), files)? {
            Compiled::Failed(next) => spent_ms += latest.insert(next).usage.cpu_ms,
            built => return Ok(built),
        }
    }
    // Whatever the logs said, a program that is complete without the optional files must be built.
    let bare_command = recipe.bare_compile_command();
    let bare_files = recipe.bare_files(files);
    if (bare_command != recipe.compile_command(&optional) || bare_files.len() != files.len())
        && let built @ Compiled::Built(_) = compile(bare_command, &bare_files)?
    {
        return Ok(built);
    }
    // The student is shown both logs, since an error in a scratch file may have hidden the one that
    // matters.
    if let Some(latest) = latest.filter(|latest| !log_of(&failure).contains(&log_of(latest))) {
        failure.stderr.push(b'\n');
        failure.stderr.extend(latest.stderr);
    }
    Ok(Compiled::Failed(failure))
}

fn log_of(compiler: &Execution) -> String {
    String::from_utf8_lossy(&[&compiler.stderr[..], &compiler.stdout].concat()).into_owned()
}

/// Picks the file to leave out next, and returns its position in `optional`. It is the least
/// preferred file that the errors name. Returns `None` if the errors name only required files, or
/// if no optional file is left.
fn culprit(log: &str, required: &[String], optional: &[String]) -> Option<usize> {
    let errors = log
        .lines()
        .filter(|line| ERROR_SIGNS.iter().any(|sign| line.contains(sign)));
    for lines in [errors.collect::<Vec<_>>(), log.lines().collect()] {
        let is_named = |path: &String| lines.iter().any(|line| names_file(line, path));
        let found = optional.iter().rposition(is_named);
        if found.is_some() || required.iter().any(is_named) {
            return found;
        }
    }
    // The log names no file, as when the linker finds a variable that is defined twice. Leave out
    // the least preferred file.
    optional.len().checked_sub(1)
}

/// Whether a line of the log refers to the file at `path`, as in `lib/calc.c:12`. The bare name
/// `calc.c:` counts too, because a linker leaves out the folder.
fn names_file(line: &str, path: &str) -> bool {
    line.match_indices(&format!("{}:", file_name(path)))
        .any(|(at, _)| {
            let before = &line[..at];
            let before = before.strip_suffix(folder(path)).unwrap_or(before);
            !before
                .trim_end_matches("./")
                .ends_with(|letter| letter == '/' || is_name_letter(letter))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_preferred_file_that_an_error_names_is_left_out() {
        let optional = ["calc.c", "lib/oldcalc.c", "spare.c"].map(String::from);
        for (log, expected) in [
            (
                "spare.c:1:1: warning: unused\ncalc.c:2:1: error: expected ';'",
                Some(0),
            ),
            (
                "oldcalc.c:(.text+0x0): multiple definition of `f'; a.o:calc.c:(.text+0x0): first here",
                Some(1),
            ),
            (
                "./calc.c:3:6: f redeclared in this block\n\t./main.c:7:6: other declaration",
                Some(0),
            ),
            (
                "spare.c:1:1: warning: unused\nmain.c:2:1: error: expected ';'",
                None,
            ),
            (
                "lib/oldcalc.c:1:1: error: expected ';'\nother/spare.c:1:1: error: expected ';'",
                Some(1),
            ),
            ("b.o:(.bss+0x0): multiple definition of `n'", Some(2)),
        ] {
            assert_eq!(
                culprit(log, &["main.c".into()], &optional),
                expected,
                "{log}"
            );
        }
    }
}
