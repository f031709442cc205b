//! Submitted files as they were last seen, so that an unchanged one is not opened again.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Row, params};

use super::slot_names::SlotNames;
use super::{Store, Transaction};
use crate::model::{Content, FolderId, ProblemId, Refusal, Target};
use crate::workspace::Stamp;

/// What a file in a student's folder held when it was last read, and what it was handed in for.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenFile {
    pub target: Target,
    /// Set if the file's case or problem has been renamed since the file was read. The file then
    /// counts for this problem, whatever the name of the folder that it is in.
    pub moved_to: Option<ProblemId>,
    pub content: Content,
    pub stamp: Stamp,
    /// Whether any later write is sure to change `stamp`. See [`Stamp::is_reliable_at`].
    pub is_reliable: bool,
}

fn read_seen_file(row: &Row, names: &SlotNames) -> rusqlite::Result<(OsString, SeenFile)> {
    let stamp = Stamp {
        size: row.get::<_, i64>(2)? as u64,
        inode: row.get::<_, i64>(6)? as u64,
        ctime_ns: row.get(7)?,
        mtime_ns: row.get(8)?,
    };
    let has_moved: bool = row.get(10)?;
    let file = SeenFile {
        target: names.target(row, 5)?,
        moved_to: has_moved.then(|| names.problem(row, 11)).transpose()?,
        content: Content::from_row(row)?,
        stamp,
        is_reliable: row.get(9)?,
    };
    Ok((
        joined(row.get_ref(3)?.as_blob()?, row.get_ref(4)?.as_blob()?),
        file,
    ))
}

impl Store {
    /// The remembered files of the student folders that have this name. Each comes with its path
    /// below `submissions/`, as it is spelled on disk.
    pub fn seen_files(&self, folder: &FolderId) -> Result<Vec<(OsString, SeenFile)>> {
        let sql = "SELECT kind, digest, size, homes.raw, raw_path, case_id, inode, ctime, mtime, reliable, \
                       has_moved, problem \
                   FROM students \
                   JOIN homes ON homes.student = students.id \
                   JOIN files ON files.home = homes.id \
                   WHERE students.name = ?";
        self.with_slot_names(|names| {
            self.records("files", sql, [folder], |row| read_seen_file(row, names))
        })
    }

    /// The paths below `submissions/` of the hard links that were refused.
    pub fn refused_hard_links(&self) -> Result<HashSet<PathBuf>> {
        let sql =
            "SELECT homes.raw, raw_path FROM files JOIN homes ON homes.id = home WHERE kind = ?";
        let paths = self.rows(sql, [Content::Refused(Refusal::HardLink).kind()], |row| {
            Ok(joined(row.get_ref(0)?.as_blob()?, row.get_ref(1)?.as_blob()?).into())
        });
        Ok(paths?.into_iter().collect())
    }
}

impl Transaction<'_> {
    /// Remembers the file at `raw`, a path below `submissions/`. If the student's folder has been
    /// renamed since the file was read, nothing is written, and a later pass reads the file again
    /// under its new path.
    pub(super) fn remember_file(
        &self,
        raw: &Path,
        problem: &ProblemId,
        file: &SeenFile,
    ) -> Result<()> {
        let SeenFile {
            target,
            moved_to,
            content,
            stamp,
            is_reliable,
        } = file;
        let sql = "INSERT OR REPLACE INTO files (home, raw_path, problem, case_id, has_moved, kind, digest, size, \
                       inode, ctime, mtime, reliable) \
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let [student_folder, below] = split(raw);
        let Some(student_folder) = self.student_folder_id(student_folder)? else {
            return Ok(());
        };
        let values = params![
            student_folder,
            below,
            self.problem_id(problem)?,
            self.target_id(problem, target)?,
            moved_to.is_some(),
            content.kind(),
            content.digest(),
            stamp.size as i64,
            stamp.inode as i64,
            stamp.ctime_ns,
            stamp.mtime_ns,
            is_reliable,
        ];
        self.execute(sql, values).map(drop)
    }

    /// Forgets that the file at `raw` was seen, so that the next pass reads it as a new file.
    pub fn forget_file(&self, raw: &Path) -> Result<()> {
        let sql =
            "DELETE FROM files WHERE home = (SELECT id FROM homes WHERE raw = ?) AND raw_path = ?";
        self.execute(sql, split(raw)).map(drop)
    }
}

/// Splits a path below `submissions/` into the name of the student's folder and the rest.
fn split(raw: &Path) -> [&[u8]; 2] {
    let mut parts = raw.as_os_str().as_bytes().splitn(2, |byte| *byte == b'/');
    [(); 2].map(|()| parts.next().unwrap_or_default())
}

fn joined(student_folder: &[u8], below: &[u8]) -> OsString {
    OsString::from_vec([student_folder, b"/", below].concat())
}
