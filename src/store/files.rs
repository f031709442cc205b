//! Submitted files as they were last seen, so that an unchanged one is not opened again.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{Content, FolderId, ProblemId, Refusal, Target};
use crate::workspace::Stamp;

#[derive(Clone, Debug, PartialEq)]
pub struct SeenFile {
    pub target: Target,
    /// Set if its case or its problem has been renamed since. It is then for this problem, whatever folder it is in.
    pub moved_to: Option<ProblemId>,
    pub content: Content,
    pub stamp: Stamp,
    /// See [`Stamp::is_reliable_at`].
    pub is_reliable: bool,
}

impl Store {
    /// Each with its path below `submissions/`, as it is on disk.
    pub fn seen_files(&self, folder: &FolderId) -> Result<Vec<(OsString, SeenFile)>> {
        let sql = "SELECT kind, digest, size, raw_path, case_id, inode, ctime, mtime, reliable, iif(has_moved, problem, NULL) \
                   FROM files WHERE folder = ?";
        self.rows(sql, [folder], |row| {
            let (size, inode) = (row.get::<_, i64>(2)? as u64, row.get::<_, i64>(5)? as u64);
            let stamp = Stamp { size, inode, ctime_ns: row.get(6)?, mtime_ns: row.get(7)? };
            let file = SeenFile {
                target: row.get(4)?,
                moved_to: row.get(9)?,
                content: Content::from_row(row)?,
                stamp,
                is_reliable: row.get(8)?,
            };
            Ok((OsStr::from_bytes(row.get_ref(3)?.as_blob()?).into(), file))
        })
    }

    /// Their paths below `submissions/`.
    pub fn refused_hard_links(&self) -> Result<HashSet<PathBuf>> {
        let sql = "SELECT raw_path FROM files WHERE kind = ?";
        let paths = self.rows(sql, [Content::Refused(Refusal::HardLink).kind()], |row| {
            Ok(OsStr::from_bytes(row.get_ref(0)?.as_blob()?).into())
        });
        Ok(paths?.into_iter().collect())
    }
}

impl Transaction<'_> {
    pub(super) fn remember_file(
        &self,
        folder: &FolderId,
        raw: &Path,
        problem: &ProblemId,
        file: &SeenFile,
    ) -> Result<()> {
        let SeenFile { target, moved_to, content, stamp, is_reliable } = file;
        let sql = "INSERT OR REPLACE INTO files (folder, raw_path, case_id, kind, digest, size, inode, ctime, mtime, reliable, problem, has_moved) \
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (raw, kind, digest) = (raw.as_os_str().as_bytes(), content.kind(), content.digest());
        let (size, inode) = (stamp.size as i64, stamp.inode as i64);
        self.execute(
            sql,
            params![
                folder,
                raw,
                target,
                kind,
                digest,
                size,
                inode,
                stamp.ctime_ns,
                stamp.mtime_ns,
                is_reliable,
                problem,
                moved_to.is_some()
            ],
        )
        .map(drop)
    }

    pub(super) fn forget_file(&self, folder: &FolderId, raw: &Path) -> Result<()> {
        self.execute(
            "DELETE FROM files WHERE folder = ? AND raw_path = ?",
            params![folder, raw.as_os_str().as_bytes()],
        )
        .map(drop)
    }
}
