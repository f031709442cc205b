//! The folders that have been seen under `submissions/`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::{AttemptId, FolderId};
use crate::workspace::Identity;

#[derive(Clone, PartialEq)]
pub struct StoredHome {
    pub raw: OsString,
    pub folder: FolderId,
    pub identity: Option<Identity>,
    /// The newest of anyone's attempts when it appeared.
    pub after: AttemptId,
}

impl Store {
    pub fn homes(&self) -> Result<Vec<StoredHome>> {
        let sql =
            "SELECT raw, name, identity, after_attempt FROM homes JOIN students ON students.id = student";
        self.rows(sql, [], |row| {
            Ok(StoredHome {
                raw: OsStr::from_bytes(row.get_ref(0)?.as_blob()?).into(),
                folder: row.get(1)?,
                identity: row.get::<_, Option<_>>(2)?.map(Identity),
                after: AttemptId(row.get(3)?),
            })
        })
    }
}

impl Transaction<'_> {
    pub fn set_home(&self, home: &StoredHome) -> Result<()> {
        let sql = "INSERT INTO homes (raw, student, identity, after_attempt) VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET student = ?2, identity = ?3, after_attempt = ?4";
        let identity = home.identity.as_ref().map(|identity| &identity.0);
        let values = params![home.raw.as_bytes(), self.student_id(&home.folder)?, identity, home.after.0];
        self.execute(sql, values).map(drop)
    }

    /// Gives a folder and its student their new name. Everything that refers to either follows by id.
    pub fn rename_home(&self, from: &StoredHome, to: &StoredHome) -> Result<()> {
        self.rename_student(&from.folder, &to.folder)?;
        // A folder with no history may have had the new name before.
        let new_name = to.raw.as_bytes();
        self.execute("DELETE FROM files WHERE home IN (SELECT id FROM homes WHERE raw = ?)", [new_name])?;
        self.execute("UPDATE OR REPLACE homes SET raw = ?2 WHERE raw = ?1", [from.raw.as_bytes(), new_name])
            .map(drop)
    }
}
