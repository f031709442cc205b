//! Turns the files in students' folders, and their uploads, into attempts. Nothing here judges an
//! attempt.
//!
//! [`Enrolment`] says who is in the class, and which folders and teams each student has.
//! [`History`] holds the attempts that a student has already made.
//!
//! [`take_in`] finds one student's new attempts. It lists the student's folders, and `sorting.rs`
//! assigns each file to a slot: one case's output, or one problem's program. `outputs.rs` and
//! `programs.rs` then decide for each slot whether there is a new attempt, and read files through
//! `reader.rs`. [`take_in`] writes nothing, but returns [`Changes`] for the caller to store.
//! `upload/` does the same job for files that come through the portal.

mod allowances;
mod enrolment;
mod folder_warnings;
mod history;
mod links;
mod outputs;
mod platform_members;
mod programs;
mod ranking;
mod reader;
mod renames;
mod sorting;
mod team_records;
mod teams;
mod upload;

pub use allowances::Allowances;
pub use enrolment::{Enrolled, Enrolment, StudentFolder};
pub use history::History;
pub use reader::{Allowance, Submissions};
pub use teams::{MAX_TEAM_MEMBERS, Team};
pub use upload::{CheckedUpload, Copies, MAX_UPLOADED_FILES, SentFile, Upload, unstored};

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::grading::Terms;
use crate::model::message::FileWarning;
use crate::model::{
    Arrival, Attempt, AttemptId, Content, Digest, Notice, Origin, Refusal, ShownPath, Slot, Target,
};
use crate::names;
use crate::problems::{Access, ProblemFolder};
use crate::store::{Changes, SeenFile, Store};
use crate::workspace::{Listing, Pace, Stamp, Wait, scan_skipping};
use reader::{NotRead, Reader, Reading};
use sorting::{Candidate, STUDENT_FOLDER_BOUNDS, Sorter};

/// The most notices that are listed about one student's files. Any more are only counted.
const MAX_NOTICES: usize = 20;

/// What [`take_in`] found in one student's folders.
#[derive(Default)]
pub struct IntakeResult {
    pub changes: Changes,
    /// Warnings and errors about the files, which both the student and the teacher see.
    pub notices: Vec<Notice>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
    /// Whether some files were left unread because reading them would have exceeded the
    /// [`Allowance`].
    pub is_partial: bool,
}

/// Looks for new attempts in one student's folders. They are returned among the changes to store,
/// and are also added to `history`.
pub fn take_in(
    submissions: &Submissions,
    store: &Store,
    enrolled: &Enrolled,
    history: &mut History,
    allowance: Allowance,
) -> Result<IntakeResult> {
    let config = submissions.config;
    let is_build_folder = |path: &str| {
        let takes_programs = |(first, _)| {
            submissions
                .catalog
                .for_folder(first)
                .is_some_and(|it| it.takes_programs())
        };
        path.rsplit('/').next().is_some_and(names::is_build_folder)
            && path.split_once('/').is_some_and(takes_programs)
    };
    let list = |student_folder: &StudentFolder| {
        scan_skipping(
            &config.paths.submissions.join(&student_folder.raw),
            STUDENT_FOLDER_BOUNDS,
            config.region,
            is_build_folder,
        )
    };
    let mut listings: Vec<_> = enrolled.student_folders.iter().map(list).collect();
    let mut seen = HashMap::<_, SeenFile>::default();
    let mut result = IntakeResult::default();
    for (student_folder, listing) in enrolled.student_folders.iter().zip(&listings) {
        let mut own = store.seen_files(&student_folder.id)?;
        own.retain(|(raw, _)| below(student_folder, raw).is_some());
        result.changes.gone.extend(
            gone(student_folder, &own, listing)
                .into_iter()
                .map(Into::into),
        );
        seen.extend(own);
    }
    let mut intake = Intake {
        submissions,
        enrolled,
        history,
        reader: submissions.reader(allowance),
        result,
    };
    for (student_folder, listing) in enrolled.student_folders.iter().zip(&mut listings) {
        intake.release_rewritten(student_folder, listing, &mut seen);
    }
    let problems = submissions.catalog.folders.iter();
    let hidden = problems.filter(|problem| !intake.is_open(problem));
    let mut sorter = Sorter {
        hidden: hidden.map(|problem| &problem.id).collect(),
        catalog: submissions.catalog,
        config,
        seen: &seen,
        slots: HashMap::with_capacity_and_hasher(seen.len(), Default::default()),
        notices: Vec::new(),
    };
    enrolled
        .student_folders
        .iter()
        .zip(&listings)
        .for_each(|(student_folder, listing)| sorter.sort(student_folder, listing));
    intake.result.notices.extend(sorter.notices);
    let mut slots: Vec<_> = sorter.slots.into_iter().collect();
    slots.sort_unstable_by(|(_, (_, a)), (_, (_, b))| a[0].entry.path.cmp(&b[0].entry.path));
    for (slot, (problem, files)) in slots {
        match slot.target {
            Target::Output(_) => intake.take_output(&slot, problem, files),
            Target::Program => intake.take_program(&slot, problem, files),
        }
    }
    Ok(intake.finish())
}

/// Returns the paths in `seen` that the listing no longer has. A folder that is empty or unreadable
/// may be a network share that is not mounted, so none of its files count as gone.
fn gone<'a>(
    student_folder: &StudentFolder,
    seen: &'a [(OsString, SeenFile)],
    listing: &Listing,
) -> Vec<&'a OsString> {
    if seen.is_empty() || listing.entries.is_empty() || !listing.is_complete() {
        return Vec::new();
    }
    let present: HashSet<_> = listing
        .entries
        .iter()
        .map(|entry| entry.raw.as_os_str().as_encoded_bytes())
        .collect();
    seen.iter()
        .map(|(raw, _)| raw)
        .filter(|raw| below(student_folder, raw).is_some_and(|below| !present.contains(below)))
        .collect()
}

/// Strips the name of the student's folder from the path `raw`, or returns `None` if the path is in
/// another folder. It compares bytes, because `Path::strip_prefix` is slow.
fn below<'a>(student_folder: &StudentFolder, raw: &'a OsStr) -> Option<&'a [u8]> {
    raw.as_encoded_bytes()
        .strip_prefix(student_folder.raw.as_encoded_bytes())?
        .strip_prefix(b"/")
}

/// The state of one call of [`take_in`].
struct Intake<'a> {
    submissions: &'a Submissions<'a>,
    enrolled: &'a Enrolled,
    history: &'a mut History,
    reader: Reader<'a>,
    result: IntakeResult,
}

/// The error for a file that cannot be read yet. The file's whole slot waits, since that file might
/// be the one that counts.
struct MustWait;

impl Intake<'_> {
    /// Unties rewritten files from renamed cases.
    ///
    /// If the teacher renames case `1` to `2`, a student's `1.out` stays with that case, now `2`.
    /// Once the student rewrites the file, it is removed from `seen` here, and so is matched by its
    /// name again. If such a file cannot be read yet, it is removed from `listing` for this pass.
    fn release_rewritten(
        &mut self,
        student_folder: &StudentFolder,
        listing: &mut Listing,
        seen: &mut HashMap<OsString, SeenFile>,
    ) {
        if seen.values().all(|file| file.moved_to.is_none()) {
            return;
        }
        listing.entries.retain(|entry| {
            let raw = Path::new(&student_folder.raw).join(&entry.raw);
            let Some(before) = seen
                .get(raw.as_os_str())
                .filter(|before| before.moved_to.is_some())
            else {
                return true;
            };
            let file = Candidate {
                folder: &student_folder.id,
                entry,
                raw: raw.clone(),
                copy: 0,
                seen: Some(before),
            };
            let Ok(reading) = self.read_if_changed(&file) else {
                return false;
            };
            if reading.is_some_and(|reading| reading.content != before.content) {
                seen.remove(raw.as_os_str());
            }
            true
        });
    }

    /// Reads a file if it may have changed. Returns `None` if it is unchanged or no longer exists.
    fn read_if_changed(&mut self, file: &Candidate) -> Result<Option<Reading>, MustWait> {
        if self.reader.may_have_changed(file) {
            self.read(file)
        } else {
            Ok(None)
        }
    }

    /// Reads a file, or returns `None` if it no longer exists. If the file cannot be read now, the
    /// reason is recorded in the result.
    fn read(&mut self, file: &Candidate) -> Result<Option<Reading>, MustWait> {
        let (wait, notice) = match self.reader.read(file) {
            Ok(reading) => return Ok(reading),
            Err(NotRead::PastAllowance) => {
                self.result.is_partial = true;
                return Err(MustWait);
            }
            Err(NotRead::Later(wait)) => {
                let is_final = self.submissions.rules.pace == Pace::OnePass;
                (
                    wait,
                    is_final.then(|| Notice::warning(self.shown(file), FileWarning::StillOpen)),
                )
            }
            Err(NotRead::Failed(error)) => (
                Wait::Fault,
                Some(Notice::error(
                    self.shown(file),
                    FileWarning::ReadFailed {
                        cause: error.to_string(),
                    },
                )),
            ),
        };
        self.result.wait = self.result.wait.into_iter().chain([wait]).min();
        self.result.notices.extend(notice);
        Err(MustWait)
    }

    /// Whether a file that has just been read is newly handed in, rather than unchanged or the copy
    /// of an upload.
    fn is_new(
        &self,
        slot: &Slot,
        problem: &ProblemFolder,
        file: &Candidate,
        reading: &Reading,
    ) -> bool {
        if self
            .history
            .is_copy_of_upload(slot, &file.entry.path, reading.stamp.modified())
        {
            return false;
        }
        let Some(seen) = file.seen.filter(|seen| seen.content == reading.content) else {
            return true;
        };
        // The content is unchanged, but in a team, saving the file again still hands it in. That is
        // how a student brings their answer back after a teammate has replaced it, and how they
        // hand it in for a new team.
        reading.stamp.mtime_ns > seen.stamp.mtime_ns
            && self.enrolled.team_at(problem).is_some()
            && self
                .history
                .attempts(slot)
                .last()
                .is_none_or(|last| !self.history.is_own(last))
            && !self.was_student_folder_copied(file, seen)
    }

    /// Whether the student's folder was created after the file was last seen to change, which means
    /// that the folder is a copy. Copying a workspace gives every file a new time, although nobody
    /// has saved anything.
    fn was_student_folder_copied(&self, file: &Candidate, seen: &SeenFile) -> bool {
        let student_folder = self
            .submissions
            .config
            .paths
            .submissions
            .join(file.raw.iter().next().unwrap_or_default());
        let created = student_folder
            .metadata()
            .and_then(|student_folder| student_folder.created())
            .ok();
        let born = created.and_then(|created| created.duration_since(UNIX_EPOCH).ok());
        born.is_some_and(|born| born > seen.stamp.changed().as_duration().unsigned_abs())
    }

    /// Builds the attempt that a file would become.
    fn draft(
        &self,
        slot: &Slot,
        problem: &ProblemFolder,
        file: &Candidate,
        reading: &Reading,
    ) -> Attempt {
        Attempt {
            id: AttemptId::provisional(self.result.changes.attempts.len()),
            folder: file.folder.clone(),
            team: self.enrolled.team_at(problem).map(|team| team.id),
            slot: slot.clone(),
            path: file.entry.path.clone(),
            content: reading.content,
            sources: None,
            arrival: self.arrival(file, reading),
            revision: slot
                .target
                .case()
                .and_then(|case| problem.revisions.get(case).copied()),
            verdict: None,
            judged_by: None,
            is_free: !problem.can_judge(&slot.target) || !self.is_open(problem),
            is_withdrawn: false,
        }
    }

    /// Adds an attempt that came from `file`, unless it repeats the slot's last attempt and that
    /// attempt is the student's own. Returns false if the student's history has no room, in which
    /// case the file must not be remembered as seen.
    fn add_attempt(
        &mut self,
        attempt: Attempt,
        file: &Candidate,
        stamp: Stamp,
        contents: Vec<(Digest, Vec<u8>)>,
    ) -> bool {
        // A repeat of a teammate's attempt is stored, so that the student still has it if the
        // problem later stops having teams.
        let last = self.history.attempts(&attempt.slot).last();
        if last.is_some_and(|last| self.history.is_own(last) && attempt.repeats(last)) {
            return true;
        }
        if !self
            .history
            .has_room_for(&attempt, self.submissions.config.max_history_bytes)
        {
            self.result.notices.push(
                Notice::error(self.shown(file), FileWarning::HistoryFull)
                    .about(&attempt.slot.problem),
            );
            return false;
        }
        self.result.changes.contents.extend(contents);

        // An unchanged file that was too large or unreadable can be read once the teacher raises
        // the limit or fixes its permissions. Its content is then filled into the existing attempt,
        // which keeps its arrival time.
        let was_unread = |seen: &&SeenFile| {
            matches!(
                seen.content,
                Content::TooLarge { .. } | Content::Refused(Refusal::Unreadable)
            ) && seen.stamp == stamp
        };
        if let Some((seen, last)) = file
            .seen
            .filter(was_unread)
            .zip(self.history.last_mut(&attempt.slot))
            && (last.content, &last.folder, &last.path)
                == (seen.content, &attempt.folder, &attempt.path)
            && attempt.sources.is_none()
        {
            last.content = attempt.content;
            self.result
                .changes
                .filled_in
                .push((last.id, attempt.content));
        } else {
            self.result.changes.attempts.push(attempt.clone());
            self.history.add(attempt);
        }
        true
    }

    /// Records the file as seen, so that it is not read again while it stays unchanged.
    fn remember(&mut self, slot: &Slot, file: &Candidate, reading: &Reading) {
        let Reading {
            content,
            stamp,
            is_reliable,
            ..
        } = *reading;
        let moved_to = file.seen.and_then(|seen| seen.moved_to.clone());
        let now = SeenFile {
            target: slot.target.clone(),
            moved_to,
            content,
            stamp,
            is_reliable,
        };
        if file.seen != Some(&now) {
            self.result
                .changes
                .seen
                .push((file.raw.clone(), slot.problem.clone(), now));
        }
    }

    fn arrival(&self, file: &Candidate, reading: &Reading) -> Arrival {
        let origin = self
            .history
            .origin(file.folder, &file.entry.path, &reading.content);
        Arrival {
            ctime: reading.stamp.changed(),
            mtime: reading.stamp.modified(),
            origin,
        }
    }

    /// Whether the student should be spared the warning that `file` is outranked by the attempt
    /// `last`. A student who uploads cannot remove an earlier file or a second copy from their
    /// folder, and so is not asked to.
    fn needs_no_removal(&self, file: &Candidate, last: &Attempt) -> bool {
        let is_copy = file.seen.is_some_and(|seen| seen.content == last.content);
        self.history
            .is_copy_of_upload(&last.slot, &file.entry.path, file.entry.stamp.modified())
            || last.arrival.origin == Origin::Uploaded
                && (is_copy || file.entry.stamp.modified() <= last.arrival.mtime)
    }

    fn terms(&self, problem: &ProblemFolder) -> Terms {
        let Submissions {
            config, enrolment, ..
        } = self.submissions;
        (self.history.allowances).terms(config, enrolment, problem, self.enrolled)
    }

    /// Whether the student may see the whole of the problem.
    fn is_open(&self, problem: &ProblemFolder) -> bool {
        problem.is_public() || problem.access(&self.terms(problem)) == Access::Open
    }

    fn shown(&self, file: &Candidate) -> ShownPath {
        let paths = &self.submissions.config.paths;
        paths.shown(&paths.submissions.join(&file.raw))
    }

    /// Sorts the notices, cuts them down to [`MAX_NOTICES`], and returns the result.
    fn finish(mut self) -> IntakeResult {
        let notices = &mut self.result.notices;
        if notices.len() > MAX_NOTICES {
            // Within each level the shortest paths come first, so that a notice about the whole
            // folder is kept.
            notices.sort_by_cached_key(|notice| {
                (
                    notice.level,
                    notice.path.as_str().len(),
                    notice.path.as_str().to_owned(),
                )
            });
            let count = notices.drain(MAX_NOTICES..).count();
            let paths = &self.submissions.config.paths;
            let student_folder = paths
                .shown(&paths.submissions)
                .join(self.enrolled.student_folders[0].id.as_str());
            notices.push(Notice::warning(
                student_folder,
                FileWarning::MoreWarnings { count },
            ));
        }
        notices.sort();
        self.result
    }
}
