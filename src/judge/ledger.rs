//! One student's attempts, gathered from all of the folders that are theirs.

use std::collections::HashMap;

use anyhow::Result;

use crate::model::{Attempt, Content, Digest, FolderId, Origin, Slot, Verdict};
use crate::scoring::{Cost, Policy, Standing, Try};
use crate::store::Store;

/// What an attempt is reckoned to take in the database at least, so that small ones have a limit too.
const LEAST_ATTEMPT_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub struct Ledger {
    slots: HashMap<Slot, Vec<Attempt>>,
    imports: HashMap<(FolderId, String, Digest), Origin>,
    bytes_used: u64,
}

impl Ledger {
    pub fn load(folders: &[FolderId], store: &Store) -> Result<Self> {
        let mut ledger = Self::default();
        for folder in folders {
            let imports = store.imported_files(folder)?.into_iter();
            ledger
                .imports
                .extend(imports.map(|file| ((folder.clone(), file.path, file.digest), file.origin)));
            let attempts = store.attempts(folder)?;
            ledger.slots.reserve(attempts.len());
            for mut attempt in attempts {
                attempt.arrival.origin = ledger.origin(folder, &attempt.path, &attempt.content);
                ledger.bytes_used += reckoned(&attempt.content);
                ledger.slots.entry(attempt.slot.clone()).or_default().push(attempt);
            }
        }
        if folders.len() > 1 {
            ledger.slots.values_mut().for_each(interleave);
        }
        Ok(ledger)
    }

    /// Oldest first.
    pub fn attempts(&self, slot: &Slot) -> &[Attempt] {
        self.slots.get(slot).map_or(&[], Vec::as_slice)
    }

    pub fn slots(&self) -> impl Iterator<Item = (&Slot, &[Attempt])> {
        self.slots.iter().map(|(slot, attempts)| (slot, attempts.as_slice()))
    }

    pub fn origin(&self, folder: &FolderId, path: &str, content: &Content) -> Origin {
        let digest = content.digest().filter(|_| !self.imports.is_empty());
        digest
            .and_then(|digest| self.imports.get(&(folder.clone(), path.to_owned(), digest)).copied())
            .unwrap_or(Origin::Dropped)
    }

    pub fn has_room_for(&self, content: &Content, most: u64) -> bool {
        self.bytes_used + reckoned(content) <= most
    }

    pub fn add(&mut self, attempt: Attempt) {
        self.bytes_used += reckoned(&attempt.content);
        let attempts = self.slots.entry(attempt.slot.clone()).or_default();
        attempts.push(attempt);
        interleave(attempts);
    }

    pub fn last_mut(&mut self, slot: &Slot) -> Option<&mut Attempt> {
        self.slots.get_mut(slot)?.last_mut()
    }
}

pub fn standings<'a>(attempts: impl IntoIterator<Item = &'a Attempt>, policy: &Policy) -> Vec<Standing> {
    policy.standings(attempts.into_iter().map(|attempt| {
        let is_free = matches!(attempt.content, Content::Stored { is_blank: true, .. } | Content::Refused(_))
            || attempt.verdict == Some(Verdict::JudgeError);
        Try {
            arrival: attempt.arrival,
            cost: if is_free { Cost::Free } else { Cost::OneAttempt },
            revision: attempt.revision,
        }
    }))
}

fn reckoned(content: &Content) -> u64 {
    content.digest().map_or(0, |_| content.size()).max(LEAST_ATTEMPT_BYTES)
}

/// Merges several folders' attempts by time, keeping each folder's own order. A folder that was renamed has its
/// last file under both names, and that is one attempt.
fn interleave(attempts: &mut Vec<Attempt>) {
    if attempts.iter().all(|attempt| attempt.folder == attempts[0].folder) {
        return;
    }
    attempts.sort_by_key(|attempt| attempt.id);
    let mut latest = HashMap::new();
    let timed = attempts.drain(..).map(|attempt| {
        let time = latest.entry(attempt.folder.clone()).or_insert(attempt.arrival.ctime);
        *time = attempt.arrival.ctime.max(*time);
        (*time, attempt)
    });
    let mut timed: Vec<_> = timed.collect();
    timed.sort_by_key(|(time, _)| *time);
    attempts.extend(timed.into_iter().map(|(_, attempt)| attempt));
    attempts.dedup_by(|later, earlier| later.content == earlier.content && later.folder != earlier.folder);
}
