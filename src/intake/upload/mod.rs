//! Turns an upload into attempts.
//!
//! An upload is checked by the same rules as files that are dropped into a folder. Anything that
//! would earn a dropped file a warning makes the whole upload fail, since the student is there to
//! read the reason and try again.
//!
//! The check gives a [`CheckedUpload`], which the judge stores, and the [`Copies`] that go into the
//! student's folder afterwards. Only the stored attempts count for the grade. `outputs.rs` and
//! `program.rs` check the two kinds of upload, `repeat.rs` hands an earlier attempt in again, and
//! `files.rs` checks names and opens zips.

mod copies;
mod files;
mod outputs;
mod program;
mod repeat;

pub use copies::Copies;
pub use files::SentFile;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::history::charged_bytes;
use super::sorting::STUDENT_FOLDER_BOUNDS;
use super::{Enrolled, History};
use crate::config::Config;
use crate::model::message::{Names, UploadRefusal};
use crate::model::{
    Arrival, Attempt, AttemptId, Content, Digest, FolderId, ProblemId, Slot, Sources, StudentId,
    Target,
};
use crate::problems::{Catalog, ProblemFolder};
use crate::store::{Changes, Store};
use crate::workspace::scan;
use files::AcceptedFile;

pub const MAX_UPLOADED_FILES: usize = 5_000;
/// The most bytes that an upload may add to the transaction that it shares with classmates'
/// uploads. Larger contents are stored beforehand, during the check, so that classmates do not wait
/// for them.
const MAX_BYTES_IN_SHARED_TRANSACTION: usize = 256 << 10;

/// The files of one request.
pub struct Upload<'a> {
    pub files: Vec<SentFile>,
    pub problem: &'a ProblemFolder,
    pub enrolled: &'a Enrolled,
    /// When the request's last byte was received.
    pub arrived: Timestamp,
}

/// An upload that has passed every check, and waits to be stored.
pub struct CheckedUpload {
    /// The student's id at the time of the check. The student, or the problem, may be renamed
    /// before the upload is stored.
    pub student: StudentId,
    pub problem: ProblemId,
    /// The files of a zip or a folder that fit no case, and so are not handed in.
    pub left_out: Names,
    arrived: Timestamp,
    drafts: Vec<Draft>,
    /// The bytes that the store does not have yet.
    contents: HashMap<Digest, Vec<u8>>,
}

/// What an upload hands in for one slot.
struct Draft {
    target: Target,
    path: String,
    content: Content,
    sources: Option<Arc<Sources>>,
    novelty: Novelty,
}

/// How a draft compares with the last attempt in its slot.
#[derive(Clone, Copy)]
enum Novelty {
    New,
    /// The same as this attempt of the student's own, so the draft is not stored.
    RepeatsOwn(AttemptId),
    /// The same as this attempt of a teammate's. The draft uses up no attempt, but is stored so
    /// that the student still has it if the problem later stops having teams.
    RepeatsTeammate(AttemptId),
}

/// What an upload leads to: the attempts to store, and the files to copy.
struct Plan {
    drafts: Vec<Draft>,
    /// The files that are copied to the student's folder.
    copies: Vec<AcceptedFile>,
    left_out: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Intent {
    HandIn,
    /// The files are only to be run, so none of them may reach the store.
    Try,
}

/// The state of one upload's check.
struct Checker<'a> {
    upload: &'a Upload<'a>,
    intent: Intent,
    config: &'a Config,
    catalog: &'a Catalog,
    history: &'a History,
    store: &'a Store,
    /// The size of the student's history or folder, whichever is larger, plus the files that have
    /// been counted so far.
    bytes_used: u64,
    /// The size of the files that have been counted so far.
    bytes_unpacked: u64,
    unsaved: Changes,
    bytes_unsaved: usize,
}

impl Upload<'_> {
    /// Checks the upload. A refused upload leaves nothing behind.
    pub fn check(
        self,
        config: &Config,
        catalog: &Catalog,
        history: &History,
        store: &Store,
    ) -> Result<(CheckedUpload, Copies), UploadRefusal> {
        let mut checker = self.checker(Intent::HandIn, config, catalog, history, store)?;
        let plan = if self.problem.takes_programs() {
            checker.program()
        } else {
            checker.outputs()
        }?;
        let contents = checker.unsaved.contents;
        Ok(self.checked(plan, contents, config))
    }

    /// Checks the files of a try, and stores nothing. Returns the attempt that they would have
    /// become, and their bytes.
    pub fn check_try(
        self,
        config: &Config,
        catalog: &Catalog,
        history: &History,
        store: &Store,
    ) -> Result<(Attempt, HashMap<Digest, Vec<u8>>), UploadRefusal> {
        let mut checker = self.checker(Intent::Try, config, catalog, history, store)?;
        let draft = checker.program()?.drafts.pop();
        let draft = draft.ok_or(UploadRefusal::NoFile)?;
        let folder = FolderId::from(&self.enrolled.student.id);
        let attempt = draft.attempt(self.problem, self.enrolled, &folder, self.arrived);
        Ok((attempt, checker.unsaved.contents))
    }

    fn checker<'a>(
        &'a self,
        intent: Intent,
        config: &'a Config,
        catalog: &'a Catalog,
        history: &'a History,
        store: &'a Store,
    ) -> Result<Checker<'a>, UploadRefusal> {
        Ok(Checker {
            upload: self,
            intent,
            config,
            catalog,
            history,
            store,
            bytes_used: match intent {
                Intent::HandIn => history.bytes_used().max(self.bytes_in_folder(config)?),
                Intent::Try => 0,
            },
            bytes_unpacked: 0,
            unsaved: Changes::default(),
            bytes_unsaved: 0,
        })
    }

    fn checked(
        self,
        plan: Plan,
        contents: HashMap<Digest, Vec<u8>>,
        config: &Config,
    ) -> (CheckedUpload, Copies) {
        let checked = CheckedUpload {
            student: self.enrolled.student.id.clone(),
            problem: self.problem.id.clone(),
            left_out: Names::of(plan.left_out),
            arrived: self.arrived,
            drafts: plan.drafts,
            contents,
        };
        (checked, Copies::new(self, plan.copies, config))
    }

    /// The size of the files in the student's folders. It counts against the student's limit too,
    /// since nothing else keeps the copies of uploads from filling the disk. Fails if the upload
    /// would bring the folders to their limit on entries.
    fn bytes_in_folder(&self, config: &Config) -> Result<u64, UploadRefusal> {
        let student_folders = self
            .enrolled
            .student_folders
            .iter()
            .map(|student_folder| config.paths.submissions.join(&student_folder.raw));
        let listed: Vec<_> = student_folders
            .flat_map(|student_folder| {
                scan(&student_folder, STUDENT_FOLDER_BOUNDS, config.region).entries
            })
            .collect();
        if listed.len() + self.files.len() >= STUDENT_FOLDER_BOUNDS.entries {
            return Err(UploadRefusal::HistoryFull);
        }
        Ok(listed
            .iter()
            .map(|file| file.stamp.size.min(config.max_file_bytes))
            .sum())
    }
}

impl Checker<'_> {
    fn slot(&self, target: Target) -> Slot {
        Slot {
            problem: self.upload.problem.id.clone(),
            target,
        }
    }

    /// Classifies a draft. `repeated` is the slot's last attempt if the draft is the same as that
    /// attempt, and otherwise `None`.
    fn novelty(&self, repeated: Option<&Attempt>) -> Novelty {
        match repeated {
            None => Novelty::New,
            Some(last) if self.history.is_own(last) => Novelty::RepeatsOwn(last.id),
            Some(last) => Novelty::RepeatsTeammate(last.id),
        }
    }

    /// Counts one file against the limits on an upload and on a student's history.
    fn count(&mut self, size: usize) -> Result<(), UploadRefusal> {
        self.bytes_unpacked += size as u64;
        self.bytes_used += charged_bytes(size as u64);
        if self.bytes_unpacked > self.config.max_hand_in_bytes() {
            return Err(UploadRefusal::TooLarge {
                bytes: self.bytes_unpacked,
                limit_mib: self.config.max_hand_in_bytes() >> 20,
            });
        }
        if self.bytes_used > self.config.max_history_bytes {
            return Err(UploadRefusal::HistoryFull);
        }
        Ok(())
    }

    /// Keeps a file's bytes for the store. Call this only after every check has passed, because it
    /// may write.
    fn keep(&mut self, digest: Digest, bytes: Vec<u8>) -> Result<(), UploadRefusal> {
        self.bytes_unsaved += bytes.len();
        self.unsaved.contents.insert(digest, bytes);
        if self.intent == Intent::HandIn && self.bytes_unsaved > MAX_BYTES_IN_SHARED_TRANSACTION {
            self.bytes_unsaved = 0;
            let saved = self.store.save(&[&std::mem::take(&mut self.unsaved)]);
            saved.map_err(|fault| unstored(&self.upload.enrolled.student.id, fault))?;
        }
        Ok(())
    }
}

impl CheckedUpload {
    /// Whether the problem, which may have changed since the check, still accepts this upload.
    pub fn fits(&self, problem: &ProblemFolder) -> bool {
        problem.is_offered()
            && self.drafts.iter().all(|draft| match &draft.target {
                Target::Program => problem.takes_programs(),
                Target::Output(case) => {
                    !problem.takes_programs() && problem.index.get(case.as_str()).is_some()
                }
            })
    }

    /// Builds the changes that store this upload, and moves the upload's bytes into them. `folder`
    /// is the name that the attempts are stored under.
    pub fn changes(
        &mut self,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
        folder: &FolderId,
    ) -> Changes {
        let mut changes = Changes::default();
        changes.contents = std::mem::take(&mut self.contents);
        for draft in self
            .drafts
            .iter()
            .filter(|draft| draft.novelty.needs_storing())
        {
            changes.attempts.push(Attempt {
                id: AttemptId::provisional(changes.attempts.len()),
                ..draft.attempt(problem, enrolled, folder, self.arrived)
            });
        }
        changes
    }

    /// The attempts to list on the student's receipt. A draft that repeats an earlier attempt is
    /// listed as that attempt. `stored` has the ids that the store gave to the attempts from
    /// [`Self::changes`].
    pub fn attempt_ids(&self, stored: Vec<AttemptId>) -> Vec<AttemptId> {
        let mut stored = stored.into_iter();
        let ids = self.drafts.iter().filter_map(|draft| match draft.novelty {
            Novelty::New => stored.next(),
            Novelty::RepeatsOwn(last) => Some(last),
            Novelty::RepeatsTeammate(last) => stored.next().and(Some(last)),
        });
        ids.collect()
    }
}

impl Draft {
    fn attempt(
        &self,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
        folder: &FolderId,
        arrived: Timestamp,
    ) -> Attempt {
        Attempt {
            id: AttemptId::provisional(0),
            folder: folder.clone(),
            team: enrolled.team_at(problem).map(|team| team.id),
            slot: Slot {
                problem: problem.id.clone(),
                target: self.target.clone(),
            },
            path: self.path.clone(),
            content: self.content,
            sources: self.sources.clone(),
            arrival: Arrival::of_upload(arrived),
            revision: self
                .target
                .case()
                .and_then(|case| problem.revisions.get(case).copied()),
            verdict: None,
            judged_by: None,
            is_free: !problem.can_judge(&self.target),
            is_withdrawn: false,
        }
    }
}

impl Novelty {
    fn needs_storing(self) -> bool {
        !matches!(self, Self::RepeatsOwn(_))
    }
}

/// Logs why an upload could not be stored, and returns the refusal for the student. The refusal
/// leaves out the cause, which may contain the teacher's paths.
pub fn unstored(student: &StudentId, cause: impl std::fmt::Display) -> UploadRefusal {
    tracing::error!("an upload from {student} was refused, as it cannot be stored: {cause:#}");
    UploadRefusal::Unstored
}
