//! Seeded mutations of sound files. `DROPJUDGE_FUZZ_ROUNDS` and `DROPJUDGE_SEED` make a longer or another run.

use fastrand::Rng;

use crate::support::fuzz_targets as targets;
use crate::support::{GRID_2, WORDS_IN, WORDS_OUT, cp949, setting, utf16};

const PIECES: &[&[u8]] = &[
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
];

fn fuzz(target: fn(&[u8]), samples: &[&[u8]]) {
    let mut random = Rng::with_seed(setting("DROPJUDGE_SEED", 1));
    samples.iter().for_each(|sample| target(sample));
    for _ in 0..setting("DROPJUDGE_FUZZ_ROUNDS", 2000) {
        let mut bytes = samples[random.usize(..samples.len())].to_vec();
        (0..random.usize(1..6)).for_each(|_| mutate(&mut bytes, &mut random));
        assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "on b\"{}\"", bytes.escape_ascii());
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..4)).min(bytes.len());
    let replacement = match random.u8(..4) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => bytes[start..end].repeat(random.usize(2..100)),
        _ => PIECES[random.usize(..PIECES.len())].to_vec(),
    };
    bytes.splice(start..end, replacement);
}

#[test]
fn boggle_inputs() {
    fuzz(targets::boggle_input, &[WORDS_IN.as_bytes(), &utf16(WORDS_IN)]);
}

#[test]
fn princesses_inputs() {
    fuzz(
        targets::princesses_input,
        &[GRID_2.as_bytes(), &utf16(GRID_2), GRID_2.replace('Y', "y ").as_bytes()],
    );
}

#[test]
fn decoding() {
    fuzz(targets::decoding, &[WORDS_OUT.as_bytes(), &utf16("답: 2\r\n"), &cp949("답: 2\r\n")]);
}

#[test]
fn comparing() {
    fuzz(targets::comparing, &[format!("{WORDS_OUT}|{WORDS_OUT}").as_bytes(), b"0.5 1e3\n7|0.5001 1000\n7"]);
}

#[test]
fn name_matching() {
    fuzz(
        targets::name_matching,
        &[b"1\n01\n10\n1-2\nsecret/1\n1 (1).out.txt", "가\nA\na\ndata/a-1.OUT".as_bytes()],
    );
}

#[test]
fn rosters() {
    let roster = "2반\r\n\r\nID;Name\r\n007;\"가, 나\"\r\nab9;B\r\nAB9;C\r\n";
    fuzz(targets::class_roster, &[roster.as_bytes(), &cp949(roster), &utf16(&roster.replace(';', "\t"))]);
}
