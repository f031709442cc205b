//! An upload's files on their way into the student's folder. They are written under hidden names, put in place between
//! two passes, and taken back unless the pass stores them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use jiff::Timestamp;

use super::{History, Home, Submissions, Upload};
use crate::model::message::UploadRefusal;
use crate::model::{Attempt, AttemptId, Digest, FolderId, Slot, StudentId, Target};
use crate::store::Store;
use crate::workspace::{Folder, Stamp};

const SCRATCH_PREFIX: &str = ".upload-";

/// Dropping it removes its hidden files.
pub struct Filing {
    pub student: StudentId,
    pub home: Home,
    pub arrived: Timestamp,
    root: PathBuf,
    /// The student's folder for the problem, below their home.
    problem: PathBuf,
    files: Vec<FiledFile>,
}

struct FiledFile {
    /// Below the problem's folder.
    path: PathBuf,
    slot: Slot,
    /// Its own, or those of the source files in it.
    digests: Vec<Digest>,
    /// Its hidden name until it is placed.
    new: OsString,
    /// The hidden name of the file that it replaces.
    old: Option<OsString>,
    /// Set once it is placed.
    stamp: Option<Stamp>,
    /// Whether a pass has recorded it.
    is_seen: bool,
}

/// What the passes have made of an upload so far.
pub enum Intaken {
    Stored(Vec<AttemptId>),
    /// The program that counts uses none of it.
    Unused,
    NotYet,
}

impl Filing {
    /// A student on the roster gets a folder with their first file.
    pub(super) fn new(upload: &Upload, submissions: &Submissions) -> Result<Self, UploadRefusal> {
        let student = upload.enrolled.student.id.clone();
        let own = Home { folder: FolderId::new(student.as_str()), raw: student.as_str().into() };
        let homes = &upload.enrolled.homes;
        let home = homes.iter().find(|home| **home == own).or(homes.first()).cloned().unwrap_or(own);
        if submissions.enrolment.directory.student(home.folder.as_str()) != student {
            return Err(unstored(&student, "an alias gives the folder of that name to another student"));
        }
        let (root, problem) =
            (submissions.config.paths.submissions.clone(), upload.problem.id.as_str().into());
        Ok(Self { student, home, arrived: upload.arrived, root, problem, files: Vec::new() })
    }

    /// The file is synced, or a power cut could leave it empty, to pass for a newer attempt.
    pub(super) fn add(
        &mut self,
        path: &str,
        slot: Slot,
        bytes: &[u8],
        digests: Vec<Digest>,
    ) -> Result<(), UploadRefusal> {
        let (new, is_first) = (scratch_name(), self.files.is_empty());
        self.files.push(FiledFile {
            path: path.into(),
            slot,
            digests,
            new: new.clone(),
            old: None,
            stamp: None,
            is_seen: false,
        });
        let write = || {
            let home = Folder::open(&self.root)?.make_private(&self.home.raw)?;
            let folder = home.make_below(&self.problem, home.other_owner()?)?;
            if is_first {
                remove_leftovers(&folder);
            }
            folder.create(&new, bytes, home.other_owner()?, Some(self.arrived))?.sync_data()
        };
        write().map_err(|error| unstored(&self.student, error))
    }

    /// No pass may be looking at the student's folder. Gives the stamps that the files now have.
    pub fn place(&mut self) -> Result<Vec<Stamp>, UploadRefusal> {
        let placed = self.folder().and_then(|folder| {
            let owner = folder.other_owner()?;
            let stamps = self.files.iter_mut().map(|file| {
                let (below, name) = (folder.make_below(file.parent(), owner)?, file.name());
                if below.has_file(&name) {
                    let old = scratch_name();
                    below.rename(&name, &folder, &old)?;
                    file.old = Some(old);
                }
                folder.rename(&file.new, &below, &name)?;
                Ok(*file.stamp.insert(below.stamp(&name)?))
            });
            stamps.collect()
        });
        placed.map_err(|error| unstored(&self.student, error)).inspect_err(|_| self.take_back())
    }

    pub fn look_up(&mut self, history: &History, store: &Store) -> Result<Intaken> {
        let seen: HashMap<_, _> = store.seen_files(&self.home.folder)?.into_iter().collect();
        for file in &mut self.files {
            let raw = Path::new(&self.home.raw).join(&self.problem).join(&file.path);
            file.is_seen = seen.get(raw.as_os_str()).is_some_and(|seen| Some(seen.stamp) == file.stamp);
        }
        if !self.files.iter().all(|file| file.is_seen) {
            return Ok(Intaken::NotYet);
        }
        let attempts =
            self.files.iter().map(|file| history.attempts(&file.slot).last().filter(|last| file.is_in(last)));
        let mut ids: Vec<_> = attempts.flatten().map(|attempt| attempt.id).collect();
        ids.dedup();
        let is_program = self.files.iter().all(|file| file.slot.target == Target::Program);
        Ok(if ids.is_empty() && is_program { Intaken::Unused } else { Intaken::Stored(ids) })
    }

    /// Leaves the folder as it was. Once a pass has seen a file, the one before would look new, and so stays replaced.
    pub fn take_back(&mut self) {
        let Ok(folder) = self.folder() else { return };
        for file in &mut self.files {
            let Ok(below) = folder.below(file.parent()) else { continue };
            _ = match &file.old {
                Some(old) if !file.is_seen => folder.rename(old, &below, &file.name()),
                None if file.stamp.is_some() => below.remove(&file.name()),
                _ => Ok(()),
            };
        }
    }

    fn folder(&self) -> io::Result<Folder> {
        Folder::open(&self.root)?.below(&Path::new(&self.home.raw).join(&self.problem))
    }
}

impl Drop for Filing {
    fn drop(&mut self) {
        let Ok(folder) = self.folder() else { return };
        for file in &self.files {
            let unplaced = Some(&file.new).filter(|_| file.stamp.is_none());
            unplaced.into_iter().chain(&file.old).for_each(|name| _ = folder.remove(name));
        }
    }
}

impl FiledFile {
    fn parent(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn name(&self) -> OsString {
        self.path.file_name().unwrap_or_default().into()
    }

    fn is_in(&self, attempt: &Attempt) -> bool {
        let sources = attempt.sources.iter().flat_map(|sources| sources.files()).map(|file| file.blob.digest);
        sources.chain(attempt.content.digest()).any(|digest| self.digests.contains(&digest))
    }
}

/// The cause may name the teacher's paths, so it goes to the log alone.
pub fn unstored(student: &StudentId, cause: impl std::fmt::Display) -> UploadRefusal {
    tracing::error!("an upload from {student} was refused, as it cannot be stored: {cause:#}");
    UploadRefusal::Unstored
}

fn own_prefix() -> String {
    format!("{SCRATCH_PREFIX}{}-", std::process::id())
}

fn scratch_name() -> OsString {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("{}{}", own_prefix(), NEXT.fetch_add(1, Ordering::Relaxed)).into()
}

/// Those of a daemon that was killed in the middle of an upload.
fn remove_leftovers(folder: &Folder) {
    let names = folder.path().read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_leftover = |name: &OsString| {
        name.to_str().is_some_and(|name| name.starts_with(SCRATCH_PREFIX) && !name.starts_with(&own_prefix()))
    };
    names.filter(is_leftover).for_each(|name| _ = folder.remove(&name));
}
