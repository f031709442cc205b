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
        let sql = "SELECT raw, name, identity, after_attempt FROM homes JOIN students ON students.id = student";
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
        let values = params![
            home.raw.as_bytes(),
            self.student_id(&home.folder)?,
            identity,
            home.after.0
        ];
        self.execute(sql, values).map(drop)
    }

    /// The files that have been seen in the folder follow it.
    pub fn rename_home(&self, from: &StoredHome, to: &StoredHome) -> Result<()> {
        self.forget_home(to)?;
        self.execute(
            "UPDATE homes SET raw = ?2 WHERE raw = ?1",
            [from.raw.as_bytes(), to.raw.as_bytes()],
        )
        .map(drop)
    }

    /// Forgets that a folder of this name was seen, and what it held. The attempts stay.
    pub fn forget_home(&self, home: &StoredHome) -> Result<()> {
        let name = [home.raw.as_bytes()];
        self.execute(
            "DELETE FROM files WHERE home IN (SELECT id FROM homes WHERE raw = ?)",
            name,
        )?;
        self.execute("DELETE FROM homes WHERE raw = ?", name)
            .map(drop)
    }
}
