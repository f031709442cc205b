//! Which of several files for one case wins.

use std::cmp::Reverse;

use super::sorting::Candidate;
use crate::model::Clock;

/// Only the newest of a case's files are read.
const MAX_FILES_FOR_ONE_CASE: usize = 32;

/// Puts the winner first: the later arrival, but among copies first seen together the higher number.
pub fn rank(files: &mut Vec<Candidate>, clock: Clock) {
    let newness = |file: &Candidate| {
        let stamp = file.entry.stamp;
        (
            if clock == Clock::Changed {
                stamp.ctime_ns
            } else {
                stamp.mtime_ns
            },
            stamp.mtime_ns,
            file.copy,
            Reverse(file.raw.clone()),
        )
    };
    files.sort_by_cached_key(|file| Reverse(newness(file)));
    files.truncate(MAX_FILES_FOR_ONE_CASE);
    let first_seen: Vec<_> = files
        .iter()
        .filter(|file| file.seen.is_none())
        .map(|file| file.copy)
        .collect();
    let outranked_by = |file: &Candidate| {
        first_seen
            .iter()
            .filter(|copy| file.seen.is_none() && **copy > file.copy)
            .count()
    };
    files.sort_by_key(outranked_by);
}
