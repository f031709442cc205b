//! The attempts that bear on one student: their own, from all of their folders, and their teams'.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Enrolled, Enrolment};
use crate::grading::Attempts;
use crate::model::{Attempt, Content, Digest, FolderId, Origin, ProblemId, Slot, TeamId};
use crate::problems::Catalog;
use crate::store::Store;
use crate::workspace::quick_hash;

/// Each attempt is reckoned to take at least this much of the database, so that tiny ones have a limit too.
const LEAST_ATTEMPT_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub struct History {
    /// The attempts that can count for the student.
    problems: HashMap<ProblemId, Attempts>,
    /// What the student handed in for teams that they have left. It counts for those teams only.
    left_behind: Vec<Attempt>,
    own_folders: Vec<FolderId>,
    imports: HashMap<(FolderId, String, Digest), Origin>,
    /// The [`copy_mark`] of each of the student's own uploads.
    upload_marks: HashSet<u64>,
    bytes_used: u64,
}

impl History {
    pub fn load(
        enrolled: &Enrolled,
        enrolment: &Enrolment,
        catalog: &Catalog,
        store: &Store,
    ) -> Result<Self> {
        let own_folders = &enrolled.student.folders;
        let mut history = Self {
            own_folders: own_folders.clone(),
            ..Self::default()
        };
        // Each problem that has teams, with the student's team there.
        let shared = catalog
            .folders
            .iter()
            .filter(|problem| problem.settings.teams.is_some());
        let teams: HashMap<_, _> = shared
            .map(|problem| (&problem.id, enrolled.team_at(problem).map(|team| team.id)))
            .collect();

        let mut attempts = Vec::new();
        for folder in own_folders {
            attempts.append(&mut store.attempts(folder)?);
        }
        history.bytes_used = attempts.iter().map(reckoned_for).sum();
        let mut folders: HashSet<_> = own_folders.iter().cloned().collect();
        for team in HashSet::<&TeamId>::from_iter(teams.values().flatten()) {
            let theirs = store
                .attempts_of_team(*team)?
                .into_iter()
                .filter(|it| !history.is_own(it));
            attempts.extend(theirs.inspect(|attempt| _ = folders.insert(attempt.folder.clone())));
        }
        for folder in folders {
            let files = store.imported_files(&folder)?.into_iter();
            history
                .imports
                .extend(files.map(|file| ((folder.clone(), file.path, file.digest), file.origin)));
        }

        let mut has_alias = false;
        for mut attempt in attempts {
            history.mark_if_imported(&mut attempt);
            if let Some(problem) = catalog.aliases.problem(&attempt.slot.problem) {
                attempt.slot.problem = problem.clone();
                has_alias = true;
            }
            attempt.revision = attempt
                .revision
                .map(|revision| catalog.aliases.revision(revision));
            let is_own = history.is_own(&attempt);
            if is_own && attempt.arrival.origin == Origin::Uploaded {
                history.upload_marks.insert(copy_mark(
                    &attempt.slot,
                    &attempt.path,
                    attempt.arrival.mtime,
                ));
            }
            let counts = match (teams.get(&attempt.slot.problem), attempt.team) {
                (None, _) | (_, None) => is_own,
                (Some(Some(team)), Some(owner)) => owner == *team,
                // When a team is dissolved, its work goes back to whoever handed it in, unless they join another.
                (Some(None), Some(owner)) => is_own && !enrolment.usable_teams.contains(&owner),
            };
            if counts {
                history.slot_mut(&attempt.slot).push(attempt);
            } else if is_own {
                history.left_behind.push(attempt);
            }
        }
        for slot in history.problems.values_mut().flat_map(Attempts::slots_mut) {
            if has_alias || has_several_sources(slot) {
                interleave(slot);
            }
            drop_repeats(slot);
        }
        Ok(history)
    }

    /// Oldest first.
    pub fn attempts(&self, slot: &Slot) -> &[Attempt] {
        self.problems
            .get(&slot.problem)
            .map_or(&[], |attempts| attempts.of(&slot.target))
    }

    /// The last attempt in the slot that the student handed in themselves.
    pub fn own_last(&self, slot: &Slot) -> Option<&Attempt> {
        self.attempts(slot)
            .iter()
            .rfind(|attempt| self.is_own(attempt))
    }

    /// Whether the student handed it in, and not a teammate.
    pub fn is_own(&self, attempt: &Attempt) -> bool {
        self.own_folders.contains(&attempt.folder)
    }

    /// Whether a file in the student's folder is the copy of an upload, which is stored already.
    pub fn is_copy_of_upload(&self, slot: &Slot, path: &str, mtime: Timestamp) -> bool {
        !self.upload_marks.is_empty() && self.upload_marks.contains(&copy_mark(slot, path, mtime))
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

    pub fn left_behind(&self) -> &[Attempt] {
        &self.left_behind
    }

    pub fn origin(&self, folder: &FolderId, path: &str, content: &Content) -> Origin {
        let digest = content.digest().filter(|_| !self.imports.is_empty());
        digest
            .and_then(|digest| {
                self.imports
                    .get(&(folder.clone(), path.to_owned(), digest))
                    .copied()
            })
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
        if has_several_sources(attempts) {
            interleave(attempts);
            drop_repeats(attempts);
        }
    }

    pub fn last_mut(&mut self, slot: &Slot) -> Option<&mut Attempt> {
        self.slot_mut(slot).last_mut()
    }

    /// A later download may show that a stored file was on time after all.
    fn mark_if_imported(&self, attempt: &mut Attempt) {
        // A program of several files arrived with the last of them, which need not be the file that it is named by.
        if attempt.sources.is_some() || attempt.arrival.origin == Origin::Uploaded {
            return;
        }
        match self.origin(&attempt.folder, &attempt.path, &attempt.content) {
            Origin::Dropped => {}
            imported => attempt.arrival.origin = imported,
        }
    }

    fn slot_mut(&mut self, slot: &Slot) -> &mut Vec<Attempt> {
        self.problems
            .entry(slot.problem.clone())
            .or_default()
            .of_mut(&slot.target)
    }
}

/// What an upload and its copies have in common. A copy that is moved to another case or problem loses the mark, and is
/// handed in there. The files of a program share one mark, since the attempt has only the path of its entry point.
fn copy_mark(slot: &Slot, path: &str, mtime: Timestamp) -> u64 {
    quick_hash((&slot.problem, slot.target.case().map(|_| path), mtime))
}

pub fn reckoned(bytes: u64) -> u64 {
    bytes.max(LEAST_ATTEMPT_BYTES)
}

fn reckoned_for(attempt: &Attempt) -> u64 {
    reckoned(attempt.content.digest().map_or(0, |_| attempt.size()))
}

/// Attempts from one source are stored in the order in which they arrived. A folder and the portal are two sources,
/// since an upload is stored at once, while a file that was dropped just before it may be read a moment later.
fn source(attempt: &Attempt) -> (&FolderId, bool) {
    (&attempt.folder, attempt.arrival.origin == Origin::Uploaded)
}

fn has_several_sources(attempts: &[Attempt]) -> bool {
    attempts
        .windows(2)
        .any(|pair| source(&pair[0]) != source(&pair[1]))
}

/// Merges the sources by time. Each source keeps its own order, even if a clock was put back.
fn interleave(attempts: &mut Vec<Attempt>) {
    attempts.sort_by_key(|attempt| attempt.id);
    if attempts.is_sorted_by_key(|attempt| attempt.arrival.ctime) {
        return;
    }
    let mut latest = HashMap::default();
    let times = attempts.iter().map(|attempt| {
        let time = latest
            .entry(source(attempt))
            .or_insert(attempt.arrival.ctime);
        *time = attempt.arrival.ctime.max(*time);
        *time
    });
    let times: Vec<_> = times.collect();
    let mut timed: Vec<_> = times.into_iter().zip(attempts.drain(..)).collect();
    timed.sort_by_key(|(time, _)| *time);
    attempts.extend(timed.into_iter().map(|(_, attempt)| attempt));
}

/// An attempt repeats the one before it when two teammates hand in the same file, or when a file was stored under both
/// names of a renamed folder.
fn drop_repeats(attempts: &mut Vec<Attempt>) {
    attempts.dedup_by(|later, earlier| later.repeats(earlier));
}
