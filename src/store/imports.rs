//! What came from Canvas or Moodle. Such a file's ctime says when it was imported, not when it was handed in.

use anyhow::Result;
use rusqlite::params;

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

    pub fn imported_folders(&self) -> Result<Vec<FolderId>> {
        self.rows("SELECT DISTINCT folder FROM imports", [], |row| row.get(0))
    }

    pub fn moodle_folders(&self) -> Result<Vec<FolderId>> {
        self.rows("SELECT name FROM folders WHERE from_moodle", [], |row| row.get(0))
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

    pub fn add_moodle_folder(&self, folder: &FolderId) -> Result<()> {
        self.execute(
            "INSERT INTO folders (name, from_moodle) VALUES (?, 1) ON CONFLICT DO UPDATE SET from_moodle = 1",
            [folder],
        )
        .map(drop)
    }

    pub fn add_download(&self, digest: Digest, problem: &ProblemId) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO downloads (digest, problem) VALUES (?, ?)",
            params![digest, problem],
        )
        .map(drop)
    }
}
