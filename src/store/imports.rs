//! What has been imported from a Canvas or Moodle download.
//!
//! An imported file's ctime says when it was imported, not when it was handed in. So whether the
//! download marked it as late is recorded here, along with whether a later download still had it.

use anyhow::Result;
use rusqlite::params;
use rusqlite::types::FromSqlError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::{AttemptId, Digest, FolderId, Origin, ProblemId, StudentId};
use crate::text;

pub struct ImportedFile {
    /// The file's path below the student's folder.
    pub path: String,
    pub digest: Digest,
    pub origin: Origin,
    pub state: ImportState,
}

/// What the student's later downloads have said of an imported file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImportState {
    /// The file is still part of the student's work.
    Current,
    /// Another file has taken its place. It is an earlier attempt like any other.
    Replaced,
    /// The student deleted the file, and nothing took its place. Its attempts with ids up to `up_to`
    /// no longer count. A later attempt with the same bytes was handed in anew.
    Withdrawn { up_to: AttemptId },
}

impl Store {
    pub fn imported_files(&self, folder: &FolderId) -> Result<Vec<ImportedFile>> {
        let sql = "SELECT path, digest, late, is_current, withdrawn_up_to \
                   FROM imports JOIN students ON id = student WHERE name = ?";
        self.records("imports", sql, [folder], |row| {
            let origin = if row.get(2)? {
                Origin::ImportedLate
            } else {
                Origin::Imported
            };
            let state = match (row.get(3)?, row.get::<_, Option<i64>>(4)?) {
                (_, Some(id)) => ImportState::Withdrawn {
                    up_to: AttemptId(id),
                },
                (true, None) => ImportState::Current,
                (false, None) => ImportState::Replaced,
            };
            Ok(ImportedFile {
                path: row.get(0)?,
                digest: row.get(1)?,
                origin,
                state,
            })
        })
    }

    /// A number that changes when a file in this folder is withdrawn, or is no longer withdrawn.
    pub fn withdrawal_mark(&self, folder: &FolderId) -> Result<i64> {
        let sql = "SELECT ifnull(sum(withdrawn_up_to), 0) FROM imports JOIN students ON id = student WHERE name = ?";
        Ok(self.first(sql, [folder])?.unwrap_or(0))
    }

    /// Each student folder that an import has put files in, once for each problem that it got files
    /// for.
    pub fn imported_problems(&self) -> Result<Vec<(FolderId, ProblemId)>> {
        let sql = "SELECT DISTINCT name, substr(path, 1, instr(path, '/') - 1) FROM imports JOIN students ON id = student";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Each student folder that an import made, with the system that the download came from.
    ///
    /// One unreadable row fails the whole call. The system decides which student a folder belongs
    /// to, so without the system there is no way to tell which student to set aside.
    pub fn folder_sources<T: DeserializeOwned>(&self) -> Result<Vec<(FolderId, T)>> {
        let sql = "SELECT name, source, id AS row_id FROM students WHERE source NOT NULL";
        self.records("students", sql, [], |row| {
            let folder: FolderId = row.get(0)?;
            let source = json(row, 1).map_err(|_| {
                let name = text::visible(folder.as_str());
                let cause = format!("the `source` of the folder `{name}` is not a known system");
                FromSqlError::Other(cause.into())
            })?;
            Ok((folder, source))
        })
    }

    /// Each folder whose owner a Moodle worksheet has identified, with that owner's id.
    pub fn id_numbers(&self) -> Result<Vec<(FolderId, StudentId)>> {
        let sql = "SELECT name, id_number FROM students WHERE id_number NOT NULL";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// Whether the download with this digest has already been imported in full for this problem.
    pub fn has_download(&self, digest: Digest, problem: &ProblemId) -> Result<bool> {
        let sql =
            "SELECT 1 FROM downloads JOIN problems ON id = problem WHERE digest = ? AND name = ?";
        Ok(self.first::<i64>(sql, params![digest, problem])?.is_some())
    }
}

impl Transaction<'_> {
    /// Records an imported file. If any download shows the same bytes at the same path as on time,
    /// they stay on time, even if another download marks them late. A file that is already on record
    /// keeps its state.
    pub fn add_imported_file(&self, folder: &FolderId, file: &ImportedFile) -> Result<()> {
        let sql = "INSERT INTO imports (student, path, digest, late, is_current) VALUES (?, ?, ?, ?, ?) \
                   ON CONFLICT DO UPDATE SET late = late AND excluded.late";
        self.execute(
            sql,
            params![
                self.student_id(folder)?,
                file.path,
                file.digest,
                file.origin == Origin::ImportedLate,
                file.state == ImportState::Current
            ],
        )
        .map(drop)
    }

    pub fn set_import_state(
        &self,
        folder: &FolderId,
        file: &ImportedFile,
        state: ImportState,
    ) -> Result<()> {
        let withdrawn_up_to = match state {
            ImportState::Withdrawn { up_to } => Some(up_to.0),
            ImportState::Current | ImportState::Replaced => None,
        };
        let sql = "UPDATE imports SET is_current = ?, withdrawn_up_to = ? \
                   WHERE student IN (SELECT id FROM students WHERE name = ?) AND path = ? AND digest = ?";
        let is_current = state == ImportState::Current;
        let values = params![is_current, withdrawn_up_to, folder, file.path, file.digest];
        self.execute(sql, values).map(drop)
    }

    pub fn set_folder_source(&self, folder: &FolderId, source: &impl Serialize) -> Result<()> {
        let values = params![serde_json::to_string(source)?, self.student_id(folder)?];
        self.execute("UPDATE students SET source = ? WHERE id = ?", values)
            .map(drop)
    }

    pub fn set_id_number(&self, folder: &FolderId, id: &StudentId) -> Result<()> {
        let sql = "UPDATE students SET id_number = ? WHERE name = ?";
        self.execute(sql, params![id, folder]).map(drop)
    }

    pub fn add_download(&self, digest: Digest, problem: &ProblemId) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO downloads (digest, problem) VALUES (?, ?)",
            params![digest, self.problem_id(problem)?],
        )
        .map(drop)
    }
}
