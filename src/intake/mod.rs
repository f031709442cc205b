//! Students' folders in, attempts out. Nothing here judges, and [`take_in`] writes nothing: what is to be stored is
//! gathered as [`Changes`].

mod doubts;
mod enrolment;
mod history;
mod links;
mod outputs;
mod programs;
mod reader;
mod renames;
mod rivals;
mod sorting;
mod team_records;
mod teams;
mod upload;

pub use enrolment::{Enrolled, Enrolment, Home};
pub use history::History;
pub use reader::{Allowance, Submissions};
pub use teams::{MAX_TEAM_MEMBERS, Team};
pub use upload::{CheckedUpload, Copies, MAX_UPLOADED_FILES, SentFile, Upload, unstored};

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::grading::Policy;
use crate::model::message::FileWarning;
use crate::model::{
    Arrival, Attempt, AttemptId, Content, Digest, Notice, Origin, Refusal, ShownPath, Slot, Target,
};
use crate::names;
use crate::problems::ProblemFolder;
use crate::store::{Changes, SeenFile, Store};
use crate::workspace::{Listing, Pace, Stamp, Wait, scan_but};
use reader::{NotRead, Reader, Reading};
use sorting::{Candidate, STUDENT_FOLDER, Sorter};

const MAX_NOTICES: usize = 20;

#[derive(Default)]
pub struct Taken {
    pub changes: Changes,
    /// For the student, and so for the teacher too.
    pub notices: Vec<Notice>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
    /// Whether some files were left unread, for being past the allowance.
    pub is_partial: bool,
}

/// New attempts are added to `history` as well.
pub fn take_in(
    submissions: &Submissions,
    store: &Store,
    enrolled: &Enrolled,
    history: &mut History,
    allowance: Allowance,
) -> Result<Taken> {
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
    let list = |home: &Home| {
        scan_but(
            &config.paths.submissions.join(&home.raw),
            STUDENT_FOLDER,
            config.region,
            is_build_folder,
        )
    };
    let mut listings: Vec<_> = enrolled.homes.iter().map(list).collect();
    let (mut seen, mut taken) = (HashMap::<_, SeenFile>::default(), Taken::default());
    for (home, listing) in enrolled.homes.iter().zip(&listings) {
        let mut own = store.seen_files(&home.folder)?;
        own.retain(|(raw, _)| below(home, raw).is_some());
        taken
            .changes
            .gone
            .extend(gone(home, &own, listing).into_iter().map(Into::into));
        seen.extend(own);
    }
    let mut intake = Intake {
        submissions,
        enrolled,
        history,
        reader: submissions.reader(allowance),
        taken,
    };
    for (home, listing) in enrolled.homes.iter().zip(&mut listings) {
        intake.release_rewritten(home, listing, &mut seen);
    }
    let mut sorter = Sorter {
        catalog: submissions.catalog,
        config,
        seen: &seen,
        slots: HashMap::with_capacity_and_hasher(seen.len(), Default::default()),
        notices: Vec::new(),
    };
    enrolled
        .homes
        .iter()
        .zip(&listings)
        .for_each(|(home, listing)| sorter.sort(home, listing));
    intake.taken.notices.extend(sorter.notices);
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

/// An empty or unreadable folder may be a share that is not mounted, so nothing in one is taken as gone.
fn gone<'a>(home: &Home, seen: &'a [(OsString, SeenFile)], listing: &Listing) -> Vec<&'a OsString> {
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
        .filter(|raw| below(home, raw).is_some_and(|below| !present.contains(below)))
        .collect()
}

/// The rest of a path that starts at the student's folder. It goes by bytes, as comparing paths part by part is slow.
fn below<'a>(home: &Home, raw: &'a OsStr) -> Option<&'a [u8]> {
    raw.as_encoded_bytes()
        .strip_prefix(home.raw.as_encoded_bytes())?
        .strip_prefix(b"/")
}

/// One student's turn.
struct Intake<'a> {
    submissions: &'a Submissions<'a>,
    enrolled: &'a Enrolled,
    history: &'a mut History,
    reader: Reader<'a>,
    taken: Taken,
}

/// A file of a slot cannot be read yet. The whole slot waits, as that file might be the one that counts.
struct MustWait;

impl Intake<'_> {
    /// A file whose case was renamed stays with that case until it is rewritten, and then goes by its name again.
    fn release_rewritten(
        &mut self,
        home: &Home,
        listing: &mut Listing,
        seen: &mut HashMap<OsString, SeenFile>,
    ) {
        if seen.values().all(|file| file.moved_to.is_none()) {
            return;
        }
        listing.entries.retain(|entry| {
            let raw = Path::new(&home.raw).join(&entry.raw);
            let Some(before) = seen
                .get(raw.as_os_str())
                .filter(|before| before.moved_to.is_some())
            else {
                return true;
            };
            let file = Candidate {
                folder: &home.folder,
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

    /// `None` if the file is as it was, or has gone.
    fn read_if_changed(&mut self, file: &Candidate) -> Result<Option<Reading>, MustWait> {
        if self.reader.may_have_changed(file) {
            self.read(file)
        } else {
            Ok(None)
        }
    }

    /// `None` if the file has gone.
    fn read(&mut self, file: &Candidate) -> Result<Option<Reading>, MustWait> {
        let (wait, notice) = match self.reader.read(file) {
            Ok(reading) => return Ok(reading),
            Err(NotRead::PastAllowance) => {
                self.taken.is_partial = true;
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
        self.taken.wait = self.taken.wait.into_iter().chain([wait]).min();
        self.taken.notices.extend(notice);
        Err(MustWait)
    }

    /// Whether a file that has just been read hands something in.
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
        // Saving a file again, unchanged, is how a student brings their answer back after a teammate has replaced it,
        // and how they hand it in for a new team.
        reading.stamp.mtime_ns > seen.stamp.mtime_ns
            && self.enrolled.team_at(problem).is_some()
            && self
                .history
                .attempts(slot)
                .last()
                .is_none_or(|last| !self.history.is_own(last))
            && !self.was_home_copied(file, seen)
    }

    /// Copying a workspace gives every file a new time, although nobody has saved anything.
    fn was_home_copied(&self, file: &Candidate, seen: &SeenFile) -> bool {
        let home = self
            .submissions
            .config
            .paths
            .submissions
            .join(file.raw.iter().next().unwrap_or_default());
        let created = home.metadata().and_then(|home| home.created()).ok();
        let born = created.and_then(|created| created.duration_since(UNIX_EPOCH).ok());
        born.is_some_and(|born| born > seen.stamp.changed().as_duration().unsigned_abs())
    }

    /// What a file would be as an attempt.
    fn draft(
        &self,
        slot: &Slot,
        problem: &ProblemFolder,
        file: &Candidate,
        reading: &Reading,
    ) -> Attempt {
        Attempt {
            id: AttemptId::provisional(self.taken.changes.attempts.len()),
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
            is_free: !problem.can_judge(&slot.target),
        }
    }

    /// Adds it unless it repeats the last. Says whether `file`, which it came from, is now accounted for.
    fn add_attempt(
        &mut self,
        attempt: Attempt,
        file: &Candidate,
        stamp: Stamp,
        contents: Vec<(Digest, Vec<u8>)>,
    ) -> bool {
        // The same file from a teammate is stored too, in case the problem later has no teams.
        let last = self.history.attempts(&attempt.slot).last();
        if last.is_some_and(|last| self.history.is_own(last) && attempt.repeats(last)) {
            return true;
        }
        if !self
            .history
            .has_room_for(&attempt, self.submissions.config.max_history_bytes)
        {
            self.taken.notices.push(
                Notice::error(self.shown(file), FileWarning::HistoryFull)
                    .about(&attempt.slot.problem),
            );
            return false;
        }
        self.taken.changes.contents.extend(contents);

        // Raising the size limit, or mending permissions, lets the judge read what had arrived already.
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
            self.taken
                .changes
                .filled_in
                .push((last.id, attempt.content));
        } else {
            self.taken.changes.attempts.push(attempt.clone());
            self.history.add(attempt);
        }
        true
    }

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
            self.taken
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

    /// A student who uploads cannot remove an earlier file or a second copy, and so is not asked to.
    fn needs_no_removal(&self, file: &Candidate, last: &Attempt) -> bool {
        let is_copy = file.seen.is_some_and(|seen| seen.content == last.content);
        self.history
            .is_copy_of_upload(&last.slot, &file.entry.path, file.entry.stamp.modified())
            || last.arrival.origin == Origin::Uploaded
                && (is_copy || file.entry.stamp.modified() <= last.arrival.mtime)
    }

    fn policy(&self, problem: &ProblemFolder) -> Policy {
        self.submissions
            .enrolment
            .terms(problem, self.enrolled, self.submissions.config.clock)
            .policy
    }

    fn shown(&self, file: &Candidate) -> ShownPath {
        let paths = &self.submissions.config.paths;
        paths.shown(&paths.submissions.join(&file.raw))
    }

    fn finish(mut self) -> Taken {
        let notices = &mut self.taken.notices;
        if notices.len() > MAX_NOTICES {
            // The shortest paths come first, so that a notice about the whole folder is kept.
            notices.sort_by_cached_key(|notice| {
                (
                    notice.level,
                    notice.path.as_str().len(),
                    notice.path.as_str().to_owned(),
                )
            });
            let (count, paths) = (
                notices.drain(MAX_NOTICES..).count(),
                &self.submissions.config.paths,
            );
            let home = paths
                .shown(&paths.submissions)
                .join(self.enrolled.homes[0].folder.as_str());
            notices.push(Notice::warning(home, FileWarning::MoreWarnings { count }));
        }
        notices.sort();
        self.taken
    }
}
