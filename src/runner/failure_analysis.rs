//! Works out why a run failed, from the program's source and from what its runtime printed.
//!
//! An exit status alone often misleads. For example, a Java program that runs out of heap exits
//! with status 1, which looks like a crash, although the right verdict is MLE.

use super::recipe::Files;
use super::sandbox::{Compiled, Execution, Invocation, MAX_PROCESSES};
use super::traces;
use crate::model::{CrashSite, Ending, Language, Trouble};
use crate::sources::{Family, tokens};

/// What runtimes print when they are refused a thread.
const NO_MORE_THREADS: [&str; 5] = [
    "unable to create native thread",
    "can't start new thread",
    "failed to spawn thread",
    "failed to create new OS thread",
    "Resource temporarily unavailable",
];
/// What runtimes print when they are refused memory.
const OUT_OF_MEMORY: [&str; 6] = [
    "java.lang.OutOfMemoryError",
    "std::bad_alloc",
    "\nMemoryError",
    "heap out of memory",
    "runtime: out of memory",
    "memory allocation of ",
];
/// How much of an executable is searched for the name of an input file.
const MAX_SEARCHED_BYTES: u64 = 4 << 20;
/// What Java and Python print when an uncaught exception ends a thread.
const THREAD_CRASHED: &str = "Exception in thread ";

/// Analyses the runs of one program. It is made once for each build, and holds what the analysis
/// needs to know about the program's source.
#[derive(Default)]
pub struct FailureAnalyser {
    files: Files,
    is_sanitized: bool,
    has_void_main: bool,
    /// The name and size of each `char` array that `>>` reads a word into. Since C++20, `>>` leaves
    /// room for the NUL, so `char row[5]` silently gets only four letters of a five-letter word.
    char_arrays: Vec<(String, usize)>,
    /// The input files that the source names, such as `input.txt`.
    input_names: Vec<String>,
    /// The file in `input_names` that a C or C++ program must open to get any input.
    sole_input: Option<String>,
}

impl FailureAnalyser {
    pub fn of(language: &Language, files: Files, compiled: &Compiled) -> Self {
        let has_flag = |start: &str| language.compile.iter().any(|word| word.starts_with(start));
        let mut analyser = Self {
            input_names: traces::input_names(&files),
            is_sanitized: has_flag("-fsanitize="),
            ..Self::default()
        };
        if let Some((name, source)) = files
            .first()
            .filter(|(name, _)| Family::of(name) == Family::C)
        {
            let source = String::from_utf8_lossy(source);
            let tokens = tokens(&source);
            analyser.has_void_main =
                name.ends_with(".c") && tokens.windows(3).any(|it| it == ["void", "main", "("]);
            if has_flag("-std=gnu++2") || has_flag("-std=c++2") {
                analyser.char_arrays = char_arrays(&tokens);
            }
            if let (Compiled::Built(build), [_, ..]) = (compiled, &analyser.input_names[..]) {
                let executable = build
                    .head_of("main", MAX_SEARCHED_BYTES)
                    .unwrap_or_default();
                analyser.sole_input =
                    traces::sole_input_file(&source, &executable, &analyser.input_names).cloned();
            }
        }
        Self { files, ..analyser }
    }

    pub fn crash_site(&self, execution: &Execution) -> Option<CrashSite> {
        traces::crash_site(&String::from_utf8_lossy(&execution.stderr), &self.files)
    }

    /// Returns the likely cause of a failure, and corrects `execution.ending` where it would give
    /// the wrong verdict.
    pub fn analyse(
        &self,
        execution: &mut Execution,
        invocation: &Invocation,
        memory_mib: u64,
    ) -> Option<Trouble> {
        let Invocation { build, stdin, .. } = invocation;
        let printed = String::from_utf8_lossy(&execution.stderr);
        let has_printed = |signs: &[&str]| signs.iter().any(|sign| printed.contains(sign));
        if self.is_sanitized
            && let Some(found) = traces::sanitizer_finding(&printed, &self.files)
        {
            return Some(found);
        }
        // A `void main` returns no value, so its exit status is arbitrary and does not mean
        // failure.
        if self.has_void_main && matches!(execution.ending, Ending::Exited(_)) {
            execution.ending = Ending::Exited(0);
        }
        let has_crashed = matches!(execution.ending, Ending::Exited(1..) | Ending::Signalled(_))
            || printed.contains(THREAD_CRASHED);
        if has_crashed && has_printed(&NO_MORE_THREADS) {
            return Some(Trouble::TooManyThreads {
                limit: MAX_PROCESSES,
            });
        }
        if has_crashed && has_printed(&OUT_OF_MEMORY) {
            execution.ending = Ending::MemoryLimit;
            return None;
        }
        if execution.ending == Ending::Exited(0) && has_crashed {
            return Some(Trouble::ThreadCrashed);
        }
        let local_file =
            traces::missing_file(&printed, &self.input_names).or(self.sole_input.as_ref());
        if let Some(name) =
            local_file.filter(|name| invocation.files.iter().all(|(given, _)| given != *name))
        {
            return Some(Trouble::LocalFile { name: name.clone() });
        }
        let globals_mib = || {
            static_bytes(&build.head_of("main", 4096).ok()?)
                .map(|bytes| bytes >> 20)
                .filter(|mib| *mib > memory_mib)
        };
        if execution.ending == Ending::Signalled(libc::SIGSEGV)
            && let Some(mib) = globals_mib()
        {
            return Some(Trouble::HugeGlobals { mib });
        }
        let is_cut = |(_, size): &&(String, usize)| {
            stdin
                .split(u8::is_ascii_whitespace)
                .any(|word| word.len() == *size && !word.iter().all(u8::is_ascii_digit))
        };
        self.char_arrays
            .iter()
            .find(is_cut)
            .map(|(name, size)| Trouble::ShortCharArray {
                name: name.clone(),
                size: *size,
            })
    }
}

/// Finds the `char` arrays that `>>` reads a whole word into. Returns the name of each array and
/// the size of its last dimension.
fn char_arrays(tokens: &[&str]) -> Vec<(String, usize)> {
    const MAX_ARRAYS: usize = 8;
    let dimensions = |from: usize| {
        tokens[from..]
            .chunks(3)
            .take(4)
            .take_while(|it| matches!(it, ["[", _, "]"]))
            .collect::<Vec<_>>()
    };
    let declared = (0..tokens.len().saturating_sub(2))
        .filter(|at| tokens[*at] == "char")
        .filter_map(|at| {
            let sizes = dimensions(at + 2);
            Some((
                tokens[at + 1],
                sizes.len(),
                sizes.last()?[1].parse().ok().filter(|size| *size > 1)?,
            ))
        });
    // `cin >> board[i]` reads a word into a two-dimensional array, but `cin >> board[i][j]` reads
    // only one letter. So a word is read when there is one index fewer than there are dimensions.
    let is_read_whole = |(name, depth, _): &(&str, usize, usize)| {
        (3..tokens.len()).any(|at| {
            tokens[at - 3..at] == [">", ">", name]
                && dimensions(at).len() + 1 == *depth
                && tokens.get(at + 3 * (depth - 1)) != Some(&"[")
        })
    };
    declared
        .take(MAX_ARRAYS)
        .filter(is_read_whole)
        .map(|(name, _, size)| (name.to_owned(), size))
        .collect()
}

/// Returns how much memory a 64-bit ELF executable takes before it runs, which is mostly its global
/// variables. `head` is the start of the file, where the table of segments is.
fn static_bytes(head: &[u8]) -> Option<u64> {
    const LOADED: u64 = 1;
    let number = |at: u64, bytes: u64| {
        let field = head
            .get(usize::try_from(at).ok()?..)?
            .get(..bytes as usize)?;
        Some(
            field
                .iter()
                .rev()
                .fold(0, |sum, byte| sum << 8 | u64::from(*byte)),
        )
    };
    // These offsets are `e_phoff`, `e_phentsize` and `e_phnum`. Within an entry, 40 is `p_memsz`.
    let table = number(32, 8)?;
    let entry_size = number(54, 2)?;
    let entries = number(56, 2)?;
    let segments = (0..entries)
        .map(|at| table.saturating_add(at * entry_size))
        .filter(|at| number(*at, 4) == Some(LOADED));
    head.starts_with(b"\x7FELF\x02\x01").then(|| {
        segments
            .filter_map(|at| number(at + 40, 8))
            .fold(0, u64::saturating_add)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_array_that_is_read_whole_is_suspected() {
        for (source, expected) in [
            ("char row[5]; cin >> row;", Some(("row", 5))),
            ("char board[6][5]; cin >> board[i];", Some(("board", 5))),
            ("char board[5][5]; cin >> board[i][j];", None),
            ("char board[5][5]; cin >> board[i][j + 1];", None),
            ("char row[5]; cin >> row[i];", None),
            ("char row[5]; // cin >> row;", None),
        ] {
            assert_eq!(
                char_arrays(&tokens(source))
                    .first()
                    .map(|(name, size)| (&**name, *size)),
                expected,
                "{source}"
            );
        }
    }
}
