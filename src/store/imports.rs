//! What came in a download. Such a file's ctime says when it was imported, not when it was handed in.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, Transaction};
use crate::model::{Digest, FolderId, Origin, ProblemId};

pub struct ImportedFile {
    /// Below the student's folder.
    pub path: String,
    pub digest: Digest,
    pub origin: Origin,
}

impl Store {
    pub fn imported_files(&self, folder: &FolderId) -> Result<Vec<ImportedFile>> {
        self.rows("SELECT path, digest, late FROM imports WHERE folder = ?", [folder], |row| {
            let origin = if row.get(2)? { Origin::ImportedLate } else { Origin::Imported };
            Ok(ImportedFile { path: row.get(0)?, digest: row.get(1)?, origin })
        })
    }

    /// Each folder that a download has filled, with the problem that it was for.
    pub fn imported_problems(&self) -> Result<Vec<(FolderId, ProblemId)>> {
        let sql = "SELECT DISTINCT folder, substr(path, 1, instr(path, '/') - 1) FROM imports";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    pub fn folder_sources<T: DeserializeOwned>(&self) -> Result<Vec<(FolderId, T)>> {
        let rows: Vec<(FolderId, String)> =
            self.rows("SELECT name, source FROM folders WHERE source NOT NULL", [], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?;
        rows.into_iter().map(|(folder, source)| Ok((folder, serde_json::from_str(&source)?))).collect()
    }

    pub fn has_download(&self, digest: Digest, problem: &ProblemId) -> Result<bool> {
        let sql = "SELECT 1 FROM downloads WHERE digest = ? AND problem = ?";
        Ok(self.first::<i64>(sql, params![digest, problem])?.is_some())
    }
}

impl Transaction<'_> {
    /// Bytes that any download shows as on time stay on time.
    pub fn add_imported_file(&self, folder: &FolderId, file: &ImportedFile) -> Result<()> {
        let sql = "INSERT INTO imports (folder, path, digest, late) VALUES (?, ?, ?, ?) \
                   ON CONFLICT DO UPDATE SET late = late AND excluded.late";
        self.execute(sql, params![folder, file.path, file.digest, file.origin == Origin::ImportedLate])
            .map(drop)
    }

    pub fn set_folder_source(&self, folder: &FolderId, source: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO folders (name, source) VALUES (?, ?) ON CONFLICT DO UPDATE SET source = excluded.source";
        self.execute(sql, params![folder, serde_json::to_string(source)?]).map(drop)
    }

    pub fn add_download(&self, digest: Digest, problem: &ProblemId) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO downloads (digest, problem) VALUES (?, ?)",
            params![digest, problem],
        )
        .map(drop)
    }
}
