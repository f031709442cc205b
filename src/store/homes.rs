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
        self.rows("SELECT raw, folder, identity, after_attempt FROM homes", [], |row| {
            let (raw, identity) = (
                OsStr::from_bytes(row.get_ref(0)?.as_blob()?).into(),
                row.get::<_, Option<_>>(2)?.map(Identity),
            );
            Ok(StoredHome { raw, folder: row.get(1)?, identity, after: AttemptId(row.get(3)?) })
        })
    }

    pub fn newest_attempt(&self) -> Result<AttemptId> {
        Ok(AttemptId(self.first("SELECT ifnull(max(id), 0) FROM attempts", [])?.unwrap_or(0)))
    }

    pub fn newest_attempt_from(&self, folder: &FolderId) -> Result<AttemptId> {
        Ok(AttemptId(
            self.first("SELECT ifnull(max(id), 0) FROM attempts WHERE folder = ?", [folder])?.unwrap_or(0),
        ))
    }
}

impl Transaction<'_> {
    pub fn set_home(&self, home: &StoredHome) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO homes (raw, folder, identity, after_attempt) VALUES (?, ?, ?, ?)";
        self.execute(
            sql,
            params![home.raw.as_bytes(), home.folder, home.identity.as_ref().map(|it| &it.0), home.after.0],
        )
        .map(drop)
    }

    /// `to` must have no history of its own.
    pub fn rename_home(&self, from: &StoredHome, to: &StoredHome) -> Result<()> {
        for sql in [
            "UPDATE attempts SET folder = ?2 WHERE folder = ?1",
            "UPDATE OR IGNORE imports SET folder = ?2 WHERE folder = ?1",
            "UPDATE OR IGNORE personal_cases SET holder = ?2 WHERE holder = ?1",
            "UPDATE links SET student = ?2 WHERE student = ?1",
            "UPDATE OR REPLACE folders SET name = ?2 WHERE name = ?1",
        ] {
            self.execute(sql, params![from.folder, to.folder])?;
        }
        let sql = "UPDATE OR REPLACE files SET folder = ?2, raw_path = CAST(?4 || substr(raw_path, length(?3) + 1) AS BLOB) \
                   WHERE folder = ?1 AND substr(raw_path, 1, length(?3)) = ?3";
        let prefix = |home: &StoredHome| [home.raw.as_bytes(), b"/"].concat();
        self.execute(sql, params![from.folder, to.folder, prefix(from), prefix(to)])?;
        self.execute("DELETE FROM homes WHERE raw = ?", [from.raw.as_bytes()]).map(drop)
    }
}
