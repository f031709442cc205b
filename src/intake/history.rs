//! One student's attempts, gathered from all of the folders that are theirs.

use std::collections::HashMap;

use anyhow::Result;

use super::Enrolled;
use crate::grading::Attempts;
use crate::model::{Attempt, Content, Digest, FolderId, Origin, ProblemId, Slot};
use crate::problems::{Aliases, Catalog, ProblemFolder};
use crate::store::Store;

/// What an attempt is reckoned to take in the database at least, so that small ones have a limit too.
const LEAST_ATTEMPT_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub struct History {
    problems: HashMap<ProblemId, Attempts>,
    imports: HashMap<(FolderId, String, Digest), Origin>,
    bytes_used: u64,
}

impl History {
    pub fn load(folders: &[FolderId], aliases: &Aliases, store: &Store) -> Result<Self> {
        let (mut history, mut is_joined) = (Self::default(), folders.len() > 1);
        for folder in folders {
            let imports = store.imported_files(folder)?.into_iter();
            history
                .imports
                .extend(imports.map(|file| ((folder.clone(), file.path, file.digest), file.origin)));
            for mut attempt in store.attempts(folder)? {
                // A program of several files came with the last of them, which need not be the one that it is named by.
                match history.origin(folder, &attempt.path, &attempt.content) {
                    Origin::Dropped => {}
                    _ if attempt.sources.is_some() || attempt.arrival.origin == Origin::Uploaded => {}
                    imported => attempt.arrival.origin = imported,
                }
                if let Some(problem) = aliases.problem(&attempt.slot.problem) {
                    (attempt.slot.problem, is_joined) = (problem.clone(), true);
                }
                attempt.revision = attempt.revision.map(|revision| aliases.revision(revision));
                history.bytes_used += reckoned_for(&attempt);
                history.slot_mut(&attempt.slot).push(attempt);
            }
        }
        if is_joined {
            history.problems.values_mut().flat_map(Attempts::slots_mut).for_each(interleave);
        }
        Ok(history)
    }

    /// Adds what teammates have handed in for the problems that they share. Only a student's own history is taken in.
    pub fn join_team(&mut self, enrolled: &Enrolled, catalog: &Catalog, store: &Store) -> Result<()> {
        for team in &enrolled.teams {
            let is_shared = |problem: &&ProblemFolder| problem.settings.teams.as_ref() == Some(&team.column);
            let mut shared = catalog.folders.iter().filter(is_shared).peekable();
            if shared.peek().is_none() {
                continue;
            }
            let mates = team.members.iter().filter(|member| member.id != enrolled.student.id);
            let folders: Vec<_> = mates.flat_map(|mate| mate.folders.clone()).collect();
            let mut theirs = Self::load(&folders, &catalog.aliases, store)?;
            for mut attempts in shared.filter_map(|problem| theirs.problems.remove(&problem.id)) {
                for slot in attempts.slots_mut().filter(|slot| !slot.is_empty()) {
                    let own = self.slot_mut(&slot[0].slot.clone());
                    own.append(slot);
                    interleave(own);
                }
            }
        }
        Ok(())
    }

    /// Oldest first.
    pub fn attempts(&self, slot: &Slot) -> &[Attempt] {
        self.problems.get(&slot.problem).map_or(&[], |attempts| attempts.of(&slot.target))
    }

    pub fn at_problem(&self, problem: &ProblemId) -> Option<&Attempts> {
        self.problems.get(problem)
    }

    pub fn slots(&self) -> impl Iterator<Item = &[Attempt]> {
        self.problems
            .values()
            .flat_map(Attempts::slots)
            .map(Vec::as_slice)
            .filter(|attempts| !attempts.is_empty())
    }

    pub fn origin(&self, folder: &FolderId, path: &str, content: &Content) -> Origin {
        let digest = content.digest().filter(|_| !self.imports.is_empty());
        digest
            .and_then(|digest| self.imports.get(&(folder.clone(), path.to_owned(), digest)).copied())
            .unwrap_or(Origin::Dropped)
    }

    pub fn bytes_used(&self) -> u64 {
        self.bytes_used
    }

    pub fn has_room_for(&self, attempt: &Attempt, most: u64) -> bool {
        self.bytes_used + reckoned_for(attempt) <= most
    }

    pub fn add(&mut self, attempt: Attempt) {
        self.bytes_used += reckoned_for(&attempt);
        let attempts = self.slot_mut(&attempt.slot);
        attempts.push(attempt);
        if attempts.iter().any(|attempt| attempt.folder != attempts[0].folder) {
            interleave(attempts);
        }
    }

    pub fn last_mut(&mut self, slot: &Slot) -> Option<&mut Attempt> {
        self.slot_mut(slot).last_mut()
    }

    fn slot_mut(&mut self, slot: &Slot) -> &mut Vec<Attempt> {
        self.problems.entry(slot.problem.clone()).or_default().of_mut(&slot.target)
    }
}

pub fn reckoned(bytes: u64) -> u64 {
    bytes.max(LEAST_ATTEMPT_BYTES)
}

fn reckoned_for(attempt: &Attempt) -> u64 {
    reckoned(attempt.content.digest().map_or(0, |_| attempt.size()))
}

/// Merges several folders' attempts by time, keeping each folder's own order. After a rename that was not
/// followed at once, the last file is stored under both names, and that is one attempt.
fn interleave(attempts: &mut Vec<Attempt>) {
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
    attempts.dedup_by(|later, earlier| later.repeats(earlier));
}
