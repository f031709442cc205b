//! Copies a stored upload into the student's folder, so that a teacher finds all of a student's
//! work in one place.
//!
//! A copy's mtime is the upload's arrival. That is how a later pass knows that the copy is not a
//! new attempt.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::Upload;
use super::files::{AcceptedFile, SentFile, Unpacker};
use crate::config::Config;
use crate::workspace::{Folder, ReadRules, Snapshot, Stamp};

/// The temporary name that a copy is written under. It must differ from the temporary name for
/// feedback, which a grading pass may be writing in the same folder.
const SCRATCH_NAME: &str = ".upload.part";

/// The files of an upload that are still to be copied into the student's folder.
pub struct Copies {
    sent: Vec<SentFile>,
    files: Vec<AcceptedFile>,
    problem_folder: PathBuf,
    arrived: Timestamp,
    max_file_bytes: u64,
}

impl Copies {
    pub(super) fn new(upload: Upload, files: Vec<AcceptedFile>, config: &Config) -> Self {
        Self {
            sent: upload.files,
            files,
            problem_folder: upload.problem.id.as_str().into(),
            arrived: upload.arrived,
            max_file_bytes: config.max_file_bytes,
        }
    }

    /// Writes the files below the student's folder. One student's uploads must be copied one at a
    /// time, since they share a temporary name.
    pub fn write(&self, student_folder: &Folder) -> Result<()> {
        let owner = student_folder.other_owner()?;
        let mut unpacker = Unpacker::new(&self.sent, self.max_file_bytes);
        for file in &self.files {
            let path = self.problem_folder.join(&file.path);
            let folder =
                student_folder.make_below(path.parent().unwrap_or(Path::new("")), owner)?;
            let name = path.file_name().unwrap_or_default();
            if !self.would_replace_newer_work(&folder, name) {
                let bytes = unpacker
                    .read(file)
                    .map_err(|refusal| anyhow!("{refusal:?}"))?;
                folder.put_in_place(
                    SCRATCH_NAME.as_ref(),
                    name,
                    &bytes,
                    owner,
                    Some(self.arrived),
                )?;
            }
        }
        Ok(())
    }

    /// Whether the student is still writing a file of this name, or has saved one since the upload
    /// arrived.
    fn would_replace_newer_work(&self, folder: &Folder, name: &OsStr) -> bool {
        match folder.read(name, 0, &ReadRules::default()) {
            Ok(Snapshot::Later(_)) => true,
            Ok(Snapshot::Whole(_, file) | Snapshot::TooLarge(file)) => {
                let stamp = Stamp::of(&file);
                stamp.modified().min(stamp.changed()) > self.arrived
            }
            Ok(Snapshot::NotPlain) | Err(_) => false,
        }
    }
}
