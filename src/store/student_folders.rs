//! The student folders that have been seen under `submissions/`. Their table is `homes`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{AttemptId, FolderId};
use crate::workspace::Identity;

/// A student's folder as it was last seen.
#[derive(Clone, PartialEq)]
pub struct StoredStudentFolder {
    /// The folder's name as it is spelled on disk, which need not be valid Unicode.
    pub raw: OsString,
    pub id: FolderId,
    /// Stays the same when the folder is renamed. `None` if it is not known.
    pub identity: Option<Identity>,
    /// The newest attempt in the whole class at the time when this folder first appeared.
    pub after: AttemptId,
}

impl Store {
    pub fn student_folders(&self) -> Result<Vec<StoredStudentFolder>> {
        let sql = "SELECT raw, name, identity, after_attempt FROM homes JOIN students ON students.id = student";
        self.rows(sql, [], |row| {
            Ok(StoredStudentFolder {
                raw: OsStr::from_bytes(row.get_ref(0)?.as_blob()?).into(),
                id: row.get(1)?,
                identity: row.get::<_, Option<_>>(2)?.map(Identity),
                after: AttemptId(row.get(3)?),
            })
        })
    }
}

impl Transaction<'_> {
    pub fn set_student_folder(&self, student_folder: &StoredStudentFolder) -> Result<()> {
        let sql = "INSERT INTO homes (raw, student, identity, after_attempt) VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET student = ?2, identity = ?3, after_attempt = ?4";
        let identity = student_folder.identity.as_ref().map(|identity| &identity.0);
        let values = params![
            student_folder.raw.as_bytes(),
            self.student_id(&student_folder.id)?,
            identity,
            student_folder.after.0
        ];
        self.execute(sql, values).map(drop)
    }

    /// Changes a folder's name on record. The files that have been seen in the folder stay with it,
    /// and any earlier record under the new name is dropped.
    pub fn rename_student_folder(
        &self,
        from: &StoredStudentFolder,
        to: &StoredStudentFolder,
    ) -> Result<()> {
        self.forget_student_folder(to)?;
        self.execute(
            "UPDATE homes SET raw = ?2 WHERE raw = ?1",
            [from.raw.as_bytes(), to.raw.as_bytes()],
        )
        .map(drop)
    }

    /// Forgets the folder of this name and the files that were seen in it. Its attempts are kept.
    pub fn forget_student_folder(&self, student_folder: &StoredStudentFolder) -> Result<()> {
        let name = [student_folder.raw.as_bytes()];
        self.execute(
            "DELETE FROM files WHERE home IN (SELECT id FROM homes WHERE raw = ?)",
            name,
        )?;
        self.execute("DELETE FROM homes WHERE raw = ?", name)
            .map(drop)
    }
}
