//! Fuzz tests, which feed each of dropjudge's own parsers randomly damaged copies of valid files.
//!
//! This file has the mutator. `text_files` covers inputs, outputs, names and rosters, and
//! `packages` a package's YAML. `uploads` covers forms and zips, and `runs` covers what checkers
//! and workers send back.
//!
//! The mutations are seeded, so a run is repeatable. Set `DROPJUDGE_FUZZ_ROUNDS` for a longer run,
//! or `DROPJUDGE_SEED` for a different one.

mod packages;
mod runs;
mod text_files;
mod uploads;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use tempfile::TempDir;

use crate::config::Config;

/// Byte sequences that often trip up a parser: control characters, byte order marks, odd encodings,
/// extreme numbers, and the punctuation of CSV, paths and YAML.
const TRICKY_BYTES: &[&[u8]] = &[
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b"\0",
    b"\x1B[",
    b"\xFF\xFE",
    b"\xFE\xFF",
    b"\xEF\xBB\xBF",
    b"\xC2\xA0",
    b"\xE2\x80\x8B",
    b"\xB1\xE8",
    b"\xD8\x00",
    b"\xE1\x84\x80\xE1\x85\xA1",
    b"0",
    b"99999999999999999999",
    b"-1",
    b"1e999",
    b"\"",
    b",",
    b";",
    b"/",
    b"..",
    b" (1)",
    b".txt",
    b"\\x",
    b": ",
    b"- ",
    b"[",
    b"{",
    b"&a ",
    b"*a",
    b"NaN",
    b".inf",
    b"null",
];

/// Calls `check` on each sample, and then on many mutations of the samples. If `check` panics, the
/// bytes that caused it are printed.
///
/// `check` returns whether the parser accepted the bytes. Every unchanged sample must be accepted,
/// which proves that the test really reaches the parser.
fn on_mutations(samples: &[&[u8]], mut check: impl FnMut(&[u8]) -> bool) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let mut random = Rng::with_seed(setting("DROPJUDGE_SEED", 1));
    let rounds = setting("DROPJUDGE_FUZZ_ROUNDS", 2000);
    samples
        .iter()
        .for_each(|sample| assert!(check(sample), "refused: b\"{}\"", sample.escape_ascii()));
    let taken = (0..rounds).filter(|_| {
        let mut bytes = samples[random.usize(..samples.len())].to_vec();
        (0..random.usize(1..6)).for_each(|_| mutate(&mut bytes, &mut random));
        catch_unwind(AssertUnwindSafe(|| check(&bytes)))
            .unwrap_or_else(|_| panic!("on b\"{}\"", bytes.escape_ascii()))
    });
    println!(
        "{}: {} of {rounds} were taken",
        std::thread::current().name().unwrap_or_default(),
        taken.count()
    );
}

/// Picks up to three adjacent bytes, and deletes them, repeats them, or replaces them with a random
/// byte or one of [`TRICKY_BYTES`].
fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..4)).min(bytes.len());
    let replacement = match random.u8(..4) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => bytes[start..end].repeat(random.usize(2..100)),
        _ => TRICKY_BYTES[random.usize(..TRICKY_BYTES.len())].to_vec(),
    };
    bytes.splice(start..end, replacement);
}

/// Asserts that text meant for a person has no control characters, which could disturb a terminal.
#[track_caller]
fn assert_safe(shown: &str) {
    assert!(!shown.contains(char::is_control), "{shown:?}");
}

/// Makes a temporary workspace with these files, the default settings and one student, `ann`.
fn workspace(files: &[(&str, &str)]) -> (TempDir, Config) {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files
        .iter()
        .chain(&[("config.toml", ""), ("submissions/ann/.keep", "")])
    {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
    }
    let config = Config::load(&folder.path().join("config.toml")).unwrap();
    (folder, config)
}
