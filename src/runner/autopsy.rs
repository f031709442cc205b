//! What a run's ending really means, going by what its runtime said and by its source.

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
/// What they print when they are refused memory.
const OUT_OF_MEMORY: [&str; 6] = [
    "java.lang.OutOfMemoryError",
    "std::bad_alloc",
    "\nMemoryError",
    "heap out of memory",
    "runtime: out of memory",
    "memory allocation of ",
];
/// Of an executable, for the names that it holds.
const MAX_SEARCHED_BYTES: u64 = 4 << 20;
/// Java's and Python's words for a thread that an exception ended.
const THREAD_CRASHED: &str = "Exception in thread ";

/// What in a program's source bears on how its runs are read.
#[derive(Default)]
pub struct Traits {
    files: Files,
    is_sanitized: bool,
    has_void_main: bool,
    /// Arrays of `char` that `>>` reads into, each with its size.
    char_arrays: Vec<(String, usize)>,
    /// Files that it may take its input from, and the one that it must.
    input_names: Vec<String>,
    sole_input: Option<String>,
}

impl Traits {
    pub fn of(language: &Language, files: Files, compiled: &Compiled) -> Self {
        let has_flag = |start: &str| language.compile.iter().any(|word| word.starts_with(start));
        let mut traits = Self {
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
            traits.has_void_main =
                name.ends_with(".c") && tokens.windows(3).any(|it| it == ["void", "main", "("]);
            if has_flag("-std=gnu++2") || has_flag("-std=c++2") {
                traits.char_arrays = char_arrays(&tokens);
            }
            if let (Compiled::Built(build), [_, ..]) = (compiled, &traits.input_names[..]) {
                let executable = build
                    .head_of("main", MAX_SEARCHED_BYTES)
                    .unwrap_or_default();
                traits.sole_input =
                    traces::sole_input_file(&source, &executable, &traits.input_names).cloned();
            }
        }
        Self { files, ..traits }
    }

    pub fn crash_site(&self, execution: &Execution) -> Option<CrashSite> {
        traces::crash_site(&String::from_utf8_lossy(&execution.stderr), &self.files)
    }

    /// Corrects the ending where it misleads, and gives the likely cause of a failure.
    pub fn examine(
        &self,
        execution: &mut Execution,
        invocation: &Invocation,
        memory_mib: u64,
    ) -> Option<Trouble> {
        let Invocation { build, stdin, .. } = invocation;
        let said = String::from_utf8_lossy(&execution.stderr);
        let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
        if let Some(found) = self
            .is_sanitized
            .then(|| traces::sanitizer_finding(&said, &self.files))
            .flatten()
        {
            return Some(found);
        }
        // What such a `main` leaves as its exit status is an accident.
        if self.has_void_main && matches!(execution.ending, Ending::Exited(_)) {
            execution.ending = Ending::Exited(0);
        }
        let has_crashed = matches!(execution.ending, Ending::Exited(1..) | Ending::Signalled(_))
            || said.contains(THREAD_CRASHED);
        if has_crashed && says(&NO_MORE_THREADS) {
            return Some(Trouble::TooManyThreads {
                limit: MAX_PROCESSES,
            });
        }
        if has_crashed && says(&OUT_OF_MEMORY) {
            execution.ending = Ending::MemoryLimit;
            return None;
        }
        if execution.ending == Ending::Exited(0) && has_crashed {
            return Some(Trouble::ThreadCrashed);
        }
        let local_file =
            traces::missing_file(&said, &self.input_names).or(self.sole_input.as_ref());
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
        if let Some(mib) = (execution.ending == Ending::Signalled(libc::SIGSEGV))
            .then(globals_mib)
            .flatten()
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
    // With as many indices as it has dimensions, one letter is read and not a word.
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

/// What a 64-bit ELF executable takes in memory before it runs, going by the headers at its start.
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
    let (table, entry_size, entries) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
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
