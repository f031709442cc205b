//! Reads and solves only the cases whose files have changed.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::case::{CaseReader, LoadedCase};
use super::layout::CaseFiles;
use crate::check::Comparison;
use crate::model::CaseId;
use crate::workspace::{Entry, Wait, quick_hash};

/// What the last scan read of one case.
#[derive(Clone, Default)]
pub struct CachedCase {
    /// A hash of the files' stamps and of the settings that affect reading. `None` forces the case
    /// to be read again, for example because a stamp was too recent to be trusted.
    fingerprint: Option<u64>,
    /// `None` for a new case whose files have not been ready to read yet.
    pub loaded: Option<LoadedCase>,
}

/// Reads a case, unless its files and settings are the same as `before`. If a file is not ready,
/// returns the earlier result together with the reason to wait.
pub fn read_if_changed(
    reader: &CaseReader,
    files: &CaseFiles,
    comparison: Comparison,
    before: Option<&CachedCase>,
) -> (CachedCase, Option<Wait>) {
    let parts =
        [Some(files.input), files.answer].map(|file| file.map(|file| (&file.raw, file.stamp)));
    let settings = (
        reader.settings.solver.map(|puzzle| puzzle.name()),
        comparison.identity(),
        reader.may_lack_answer,
        reader.keeps_input_bytes,
        reader.max_output_bytes,
        reader.has_checker,
        reader.config.region,
    );
    let now = Timestamp::now();
    let fingerprint = parts
        .iter()
        .flatten()
        .all(|(_, stamp)| stamp.is_reliable_at(now))
        .then(|| quick_hash((parts, settings, reader.folder)));
    let before = before.cloned().unwrap_or_default();
    let old_key = before.loaded.as_ref().and_then(|loaded| loaded.key.clone());
    // A case that was set aside is always read again, because the cause may have been a temporary
    // system error.
    if fingerprint.is_some() && before.fingerprint == fingerprint && old_key.is_some() {
        return (before, None);
    }
    match reader.read(files, comparison) {
        Ok(mut loaded) => {
            // Keep the old key if it is equal, because it has cached the answers that the puzzle's
            // known mistakes give.
            if old_key.as_ref().map(|key| key.digest) == loaded.key.as_ref().map(|key| key.digest) {
                loaded.key = old_key;
            }
            (
                CachedCase {
                    fingerprint,
                    loaded: Some(loaded),
                },
                None,
            )
        }
        Err(wait) => (
            CachedCase {
                fingerprint: None,
                ..before
            },
            Some(wait),
        ),
    }
}

/// Keeps the earlier version of each case whose input moved or changed while the cases were being
/// read.
///
/// Listing and reading take time, so a file that was moved meanwhile may have been seen twice, or
/// under its old name. `second_listing` was made after the reading, and reveals such files.
pub fn hold_back_changed_inputs(
    cases: &[CaseFiles],
    read: &mut [(CachedCase, Option<Wait>)],
    cache: &HashMap<CaseId, CachedCase>,
    second_listing: &[Entry],
) {
    let steady: HashSet<_> = second_listing
        .iter()
        .map(|file| (&file.raw, file.stamp))
        .collect();
    for (files, now) in cases.iter().zip(read) {
        if !steady.contains(&(&files.input.raw, files.input.stamp)) {
            *now = held_back(cache.get(&files.id));
        }
    }
}

/// Returns a case as the last scan read it, marked to be read again soon.
fn held_back(before: Option<&CachedCase>) -> (CachedCase, Option<Wait>) {
    (
        CachedCase {
            fingerprint: None,
            loaded: before.and_then(|it| it.loaded.clone()),
        },
        Some(Wait::Unsettled),
    )
}

/// Holds back each case whose new input still seems to belong to a case that is held back.
///
/// Suppose that cases 1 and 2 swap names, and only case 1 is ready to read. Both would then seem to
/// have the same input. Holding back case 1 too lets a later scan see the whole swap at once.
pub fn hold_back_moves(
    cases: &[CaseFiles],
    read: &mut [(CachedCase, Option<Wait>)],
    cache: &HashMap<CaseId, CachedCase>,
) {
    let input = |cached: &CachedCase| cached.loaded.as_ref()?.input;
    // Holding back one case may make it necessary to hold back another.
    loop {
        let held: HashSet<_> = read
            .iter()
            .filter(|(_, wait)| wait.is_some())
            .filter_map(|(old, _)| input(old))
            .collect();
        let mut has_changed = false;
        for (files, (now, wait)) in cases
            .iter()
            .zip(read.iter_mut())
            .filter(|_| !held.is_empty())
        {
            let before = cache.get(&files.id);
            if wait.is_none()
                && input(now) != before.and_then(input)
                && input(now).is_some_and(|input| held.contains(&input))
            {
                (*now, *wait) = held_back(before);
                has_changed = true;
            }
        }
        if !has_changed {
            return;
        }
    }
}
