//! Reads and solves only the cases whose files have changed.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::case::{CaseReader, Loaded};
use super::layout::CaseFiles;
use crate::check::Comparison;
use crate::model::CaseId;
use crate::workspace::{Entry, Wait, quick_hash};

#[derive(Clone, Default)]
pub struct Remembered {
    /// A quick hash of the files' stamps and the settings, if those can be relied on.
    source: Option<u64>,
    pub loaded: Option<Loaded>,
}

pub fn refresh(
    reader: &CaseReader,
    files: &CaseFiles,
    comparison: Comparison,
    before: Option<&Remembered>,
) -> (Remembered, Option<Wait>) {
    let parts =
        [Some(files.input), files.answer].map(|file| file.map(|file| (&file.raw, file.stamp)));
    let settings = (
        reader.settings.solver.map(|puzzle| puzzle.name()),
        comparison.identity(),
        reader.may_lack_answer,
        reader.config.max_file_bytes,
        reader.config.region,
    );
    let now = Timestamp::now();
    let source = parts
        .iter()
        .flatten()
        .all(|(_, stamp)| stamp.is_reliable_at(now))
        .then(|| quick_hash((parts, settings, reader.folder)));
    let before = before.cloned().unwrap_or_default();
    let old_key = before.loaded.as_ref().and_then(|loaded| loaded.key.clone());
    // A case that was set aside is read again, as the fault may have been the system's.
    if source.is_some() && before.source == source && old_key.is_some() {
        return (before, None);
    }
    match reader.read(files, comparison) {
        Ok(mut loaded) => {
            // The old key has the wrong solvers' answers worked out already.
            if old_key.as_ref().map(|key| key.digest) == loaded.key.as_ref().map(|key| key.digest) {
                loaded.key = old_key;
            }
            (
                Remembered {
                    source,
                    loaded: Some(loaded),
                },
                None,
            )
        }
        Err(wait) => (
            Remembered {
                source: None,
                ..before
            },
            Some(wait),
        ),
    }
}

/// A listing and the reading after it take time, so a file that moved meanwhile may have been seen twice, or under its
/// old name. `again` is the listing after the reading, and a case whose input is not the same in it waits.
pub fn hold_back_unsteady(
    cases: &[CaseFiles],
    read: &mut [(Remembered, Option<Wait>)],
    memory: &HashMap<CaseId, Remembered>,
    again: &[Entry],
) {
    let steady: HashSet<_> = again.iter().map(|file| (&file.raw, file.stamp)).collect();
    for (files, now) in cases.iter().zip(read) {
        if !steady.contains(&(&files.input.raw, files.input.stamp)) {
            *now = held_back(memory.get(&files.id));
        }
    }
}

fn held_back(before: Option<&Remembered>) -> (Remembered, Option<Wait>) {
    (
        Remembered {
            source: None,
            loaded: before.and_then(|it| it.loaded.clone()),
        },
        Some(Wait::Unsettled),
    )
}

/// While cases are being renamed, one may be read with an input that another, not ready yet, still seems to have. It
/// then waits too, so that the whole move is seen at once.
pub fn hold_back_moves(
    cases: &[CaseFiles],
    read: &mut [(Remembered, Option<Wait>)],
    memory: &HashMap<CaseId, Remembered>,
) {
    let input = |remembered: &Remembered| remembered.loaded.as_ref()?.input;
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
            let before = memory.get(&files.id);
            if wait.is_none()
                && input(now) != before.and_then(input)
                && input(now).is_some_and(|input| held.contains(&input))
            {
                ((*now, *wait), has_changed) = (held_back(before), true);
            }
        }
        if !has_changed {
            return;
        }
    }
}
