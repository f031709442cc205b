//! Decides which file wins when a student has several files for one case.

use std::cmp::Reverse;

use super::sorting::Candidate;
use crate::model::Clock;

/// If a case has more files than this, only the newest are read.
const MAX_FILES_FOR_ONE_CASE: usize = 32;

/// Sorts a case's files so that the winner comes first.
///
/// The file that arrived later wins. Among files that are first seen in the same pass, though, the
/// higher copy number wins, so `1 (2).out` beats `1 (1).out` in whichever order they were copied
/// in.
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
