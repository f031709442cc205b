//! Hashes each run of a few symbols. Two programs are alike if they have many of the same runs,
//! wherever those runs are, so moving a function changes only the runs at its ends.
//!
//! A program is read in two ways. Its *shape* is its symbols, which a disguise hardly changes. Its
//! *wording* is its tokens as they were typed. Short programs often have the same shape by chance,
//! and the names and habits that a copier leaves unchanged then tell a copy apart.

use foldhash::HashMap;

use super::symbols::{Kind, Symbol, symbols};
use super::{ProgramText, StarterCode};
use crate::sources::{Family, without_comments};

/// How many symbols are in a run. This is the length of a short statement such as `a[i] = b`, so
/// that statements still match after they are reordered, or others are put between them.
pub const RUN_LENGTH: usize = 6;
/// How many tokens are in a run of the wording: one token, with its neighbour on each side.
const WORDING_RUN_LENGTH: usize = 3;

/// The hash of one run of symbols or tokens.
pub type Run = u32;

/// The distinct runs of one program, sorted, and without those of the starter code.
pub struct Fingerprints {
    pub(super) family: Family,
    pub(super) shape: Vec<Run>,
    pub(super) wording: Vec<Run>,
}

impl Fingerprints {
    pub fn of(program: &ProgramText, starter: &StarterCode) -> Self {
        let family = program.family;
        let handed_out = starter.read_as(family);
        let mut shape = Vec::new();
        let mut wording = Vec::new();
        for file in &program.files {
            let tokens = without_comments(file, family);
            shape.extend(runs(&symbols(file, &tokens, family)));
            wording.extend(wording_runs(&tokens));
        }
        for runs in [&mut shape, &mut wording] {
            runs.sort_unstable();
            runs.dedup();
            runs.retain(|run| !handed_out.runs.contains(run));
            runs.shrink_to_fit();
        }
        Self {
            family,
            shape,
            wording,
        }
    }

    pub(super) fn all_runs(&self) -> impl Iterator<Item = Run> {
        self.shape.iter().chain(&self.wording).copied()
    }
}

pub(super) fn wording_runs(tokens: &[&str]) -> Vec<Run> {
    let codes: Vec<_> = tokens.iter().map(|token| hash_of(token)).collect();
    let runs = codes.windows(WORDING_RUN_LENGTH);
    runs.map(|run| (run.iter().copied().fold(2, mix) >> 32) as Run)
        .collect()
}

/// Returns the run of the shape that starts at each symbol, as long as enough symbols follow.
///
/// A name is hashed as the distance back to its last use within the run. So `a = b * a` matches
/// `x = y * x`, but does not match `x = y * z`.
pub(super) fn runs(symbols: &[Symbol]) -> Vec<Run> {
    const NEW_NAME: u64 = 0;
    const LITERAL: u64 = RUN_LENGTH as u64;
    let mut last_uses = HashMap::default();
    // For each symbol: its hash, and the distance back to the same name, or 0 if there is none.
    let codes = symbols.iter().enumerate().map(|(at, it)| match it.kind {
        Kind::Fixed(word) => (hash_of(word), 0),
        Kind::Literal => (LITERAL, 0),
        Kind::Name(name) => {
            let last_use = last_uses.insert(name, at).unwrap_or(at);
            (NEW_NAME, at - last_use)
        }
    });
    let codes: Vec<_> = codes.collect();
    let hashes = codes.windows(RUN_LENGTH).map(|run| {
        let mut hash = 1;
        for (at, &(code, distance)) in run.iter().enumerate() {
            let distance = if distance <= at { distance } else { 0 };
            hash = mix(hash, code ^ distance as u64);
        }
        (hash >> 32) as Run
    });
    hashes.collect()
}

fn hash_of(token: &str) -> u64 {
    token.bytes().map(u64::from).fold(1, mix)
}

/// One step of a hash that has no random seed, so that a similarity is the same every time.
fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ (hash >> 29) ^ value)
        .wrapping_add(1)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
