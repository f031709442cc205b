//! The attempts that concern one student: their own, from all of their folders, and those of their
//! teams.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{Allowances, Enrolled, Enrolment};
use crate::grading::Attempts;
use crate::model::{Attempt, Content, Digest, FolderId, Origin, ProblemId, Slot, TeamId};
use crate::problems::Catalog;
use crate::store::{ImportState, Store};
use crate::workspace::quick_hash;

/// The least that an attempt counts for against the limit on a student's history. Without it, a
/// student could store any number of tiny attempts.
const LEAST_ATTEMPT_BYTES: u64 = 16 << 10;

/// One student's attempts, under the current names of the problems.
#[derive(Default)]
pub struct History {
    /// The attempts that can count for the student.
    problems: HashMap<ProblemId, Attempts>,
    /// The attempts that are listed, but cannot count for the student. Each was either withdrawn, or
    /// handed in for a team that the student has since left.
    left_behind: Vec<Attempt>,
    own_folders: Vec<FolderId>,
    /// The origin and the state of each imported file, by its folder, path and digest.
    imports: HashMap<(FolderId, String, Digest), (Origin, ImportState)>,
    /// The [`copy_mark`] of each of the student's own uploads.
    upload_marks: HashSet<u64>,
    bytes_used: u64,
    pub allowances: Allowances,
}

impl History {
    /// Loads the attempts of the student and their teams, and picks those that count for the
    /// student.
    pub fn load(
        enrolled: &Enrolled,
        enrolment: &Enrolment,
        catalog: &Catalog,
        store: &Store,
    ) -> Result<Self> {
        let own_folders = &enrolled.student.folders;
        let mut history = Self {
            own_folders: own_folders.clone(),
            allowances: Allowances::load(enrolled, enrolment, catalog, store)?,
            ..Self::default()
        };
        // Each problem that has teams, with the student's team for that problem, if any.
        let shared = catalog
            .folders
            .iter()
            .filter(|problem| problem.settings.teams().is_some());
        let teams: HashMap<_, _> = shared
            .map(|problem| (&problem.id, enrolled.team_at(problem).map(|team| team.id)))
            .collect();

        let mut attempts = Vec::new();
        for folder in own_folders {
            attempts.append(&mut store.attempts(folder)?);
        }
        history.bytes_used = attempts.iter().map(charged_bytes_for).sum();
        let mut folders: HashSet<_> = own_folders.iter().cloned().collect();
        for team in HashSet::<&TeamId>::from_iter(teams.values().flatten()) {
            let theirs = store
                .attempts_of_team(*team)?
                .into_iter()
                .filter(|it| !history.is_own(it));
            attempts.extend(theirs.inspect(|attempt| _ = folders.insert(attempt.folder.clone())));
        }
        for folder in folders {
            for file in store.imported_files(&folder)? {
                let key = (folder.clone(), file.path, file.digest);
                history.imports.insert(key, (file.origin, file.state));
            }
        }

        let mut has_alias = false;
        for mut attempt in attempts {
            history.mark_if_imported(&mut attempt);
            attempt.is_withdrawn = history.is_withdrawn(&attempt);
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
                // The student has no team now. If the team that owns the attempt was dissolved, the
                // attempt goes back to the student who handed it in.
                (Some(None), Some(owner)) => is_own && !enrolment.usable_teams.contains(&owner),
            };
            if counts && !attempt.is_withdrawn {
                history.slot_mut(&attempt.slot).push(attempt);
            } else if counts || is_own {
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

    /// The attempts in one slot, oldest first.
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

    /// Whether this student handed the attempt in, rather than a teammate.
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

    /// The origin of a file in a student's folder: imported if a download had these bytes at this
    /// path, and otherwise dropped.
    pub fn origin(&self, folder: &FolderId, path: &str, content: &Content) -> Origin {
        self.import_of(folder, path, content)
            .map_or(Origin::Dropped, |(origin, _)| origin)
    }

    /// How many attempts at this problem have been withdrawn.
    pub fn withdrawn_count(&self, problem: &ProblemId) -> usize {
        let is_counted = |it: &&Attempt| it.is_withdrawn && it.slot.problem == *problem;
        self.left_behind.iter().filter(is_counted).count()
    }

    pub fn bytes_used(&self) -> u64 {
        self.bytes_used
    }

    pub fn has_room_for(&self, attempt: &Attempt, most: u64) -> bool {
        self.bytes_used + charged_bytes_for(attempt) <= most
    }

    pub fn add(&mut self, attempt: Attempt) {
        self.bytes_used += charged_bytes_for(&attempt);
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

    /// Updates an attempt's origin from the record of imports. A later download may show that a
    /// stored file was on time after all.
    fn mark_if_imported(&self, attempt: &mut Attempt) {
        // A program of several files takes its arrival from the last of those files. That need not
        // be the file at `attempt.path`, so looking up that path could give the wrong origin.
        if attempt.sources.is_some() || attempt.arrival.origin == Origin::Uploaded {
            return;
        }
        match self.origin(&attempt.folder, &attempt.path, &attempt.content) {
            Origin::Dropped => {}
            imported => attempt.arrival.origin = imported,
        }
    }

    fn is_withdrawn(&self, attempt: &Attempt) -> bool {
        let import = self.import_of(&attempt.folder, &attempt.path, &attempt.content);
        attempt.arrival.origin != Origin::Uploaded
            && matches!(import, Some((_, ImportState::Withdrawn { up_to })) if attempt.id <= up_to)
    }

    fn import_of(
        &self,
        folder: &FolderId,
        path: &str,
        content: &Content,
    ) -> Option<(Origin, ImportState)> {
        let digest = content.digest().filter(|_| !self.imports.is_empty())?;
        let key = (folder.clone(), path.to_owned(), digest);
        self.imports.get(&key).copied()
    }

    fn slot_mut(&mut self, slot: &Slot) -> &mut Vec<Attempt> {
        self.problems
            .entry(slot.problem.clone())
            .or_default()
            .of_mut(&slot.target)
    }
}

/// A hash of what an upload and its copy in the student's folder have in common: the problem, the
/// mtime and, for an output, the path.
///
/// A copy that the student moves to another case or problem no longer matches, and so is handed in
/// there. A program's path is left out, so that all of its files match: the attempt has only the
/// path of the entry point.
fn copy_mark(slot: &Slot, path: &str, mtime: Timestamp) -> u64 {
    quick_hash((&slot.problem, slot.target.case().map(|_| path), mtime))
}

/// How much an attempt of this size counts for against the limit on a student's history.
pub fn charged_bytes(bytes: u64) -> u64 {
    bytes.max(LEAST_ATTEMPT_BYTES)
}

fn charged_bytes_for(attempt: &Attempt) -> u64 {
    charged_bytes(attempt.content.digest().map_or(0, |_| attempt.size()))
}

/// Where an attempt came from: its folder, and whether it was uploaded.
///
/// Attempts from one source are stored in the order in which they arrived, but attempts from
/// different sources need not be. For example, an upload is stored at once, while a file that was
/// dropped just before it may be read a moment later.
fn source(attempt: &Attempt) -> (&FolderId, bool) {
    (&attempt.folder, attempt.arrival.origin == Origin::Uploaded)
}

fn has_several_sources(attempts: &[Attempt]) -> bool {
    attempts
        .windows(2)
        .any(|pair| source(&pair[0]) != source(&pair[1]))
}

/// Merges the attempts from several sources by arrival time. Each source keeps its stored order,
/// even if a clock was put back.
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

/// Removes each attempt that repeats the one before it. That happens when two teammates hand in the
/// same file, or when a file was stored under both names of a renamed folder.
fn drop_repeats(attempts: &mut Vec<Attempt>) {
    attempts.dedup_by(|later, earlier| later.repeats(earlier));
}
