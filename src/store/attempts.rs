//! Attempts, and their bytes.

use anyhow::{Result, ensure};
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use super::{Store, damaged};
use crate::model::{
    Arrival, Attempt, AttemptId, Content, Digest, FolderId, Origin, ProblemId, Refusal, RevisionId, Slot,
    Verdict, time_from_ns, time_to_ns,
};

impl Content {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Stored { is_blank: false, .. } => "bytes",
            Self::Stored { is_blank: true, .. } => "blank",
            Self::TooLarge { .. } => "too-large",
            Self::Refused(Refusal::Link) => "link",
            Self::Refused(Refusal::HardLink) => "hard-link",
            Self::Refused(Refusal::Special) => "special",
            Self::Refused(Refusal::Unreadable) => "unreadable",
        }
    }

    /// Reads a row that starts with kind, digest and size.
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let size = row.get::<_, i64>(2)? as u64;
        Ok(match row.get_ref(0)?.as_str()? {
            kind @ ("bytes" | "blank") => {
                Self::Stored { digest: row.get(1)?, size, is_blank: kind == "blank" }
            }
            "too-large" => Self::TooLarge { size },
            "link" => Self::Refused(Refusal::Link),
            "hard-link" => Self::Refused(Refusal::HardLink),
            "special" => Self::Refused(Refusal::Special),
            "unreadable" => Self::Refused(Refusal::Unreadable),
            _ => return Err(FromSqlError::InvalidType.into()),
        })
    }
}

impl Store {
    /// Oldest first, and all as dropped in: [`Self::imported_files`] says which were not.
    pub fn attempts(&self, folder: &FolderId) -> Result<Vec<Attempt>> {
        let sql = "SELECT kind, digest, size, id, problem, case_id, path, ctime, mtime, revision, verdict \
                   FROM attempts WHERE folder = ? ORDER BY id";
        self.rows(sql, [folder], |row| {
            Ok(Attempt {
                content: Content::from_row(row)?,
                id: AttemptId(row.get(3)?),
                folder: folder.clone(),
                slot: Slot { problem: row.get(4)?, case: row.get(5)? },
                path: row.get(6)?,
                arrival: Arrival {
                    ctime: time_from_ns(row.get(7)?),
                    mtime: time_from_ns(row.get(8)?),
                    origin: Origin::Dropped,
                },
                revision: row.get::<_, Option<i64>>(9)?.map(RevisionId),
                verdict: row.get_ref(10)?.as_str_or_null()?.and_then(Verdict::from_code),
            })
        })
    }

    pub fn attempt_content(&self, id: AttemptId) -> Result<Option<Content>> {
        Ok(self
            .rows("SELECT kind, digest, size FROM attempts WHERE id = ?", [id.0], Content::from_row)?
            .pop())
    }

    /// Its folder must have been [added](Self::add_folder). The id that it comes with is ignored.
    pub fn add_attempt(&self, attempt: &Attempt) -> Result<AttemptId> {
        let Attempt { folder, slot, path, content, arrival, revision, verdict, .. } = attempt;
        let sql = "INSERT INTO attempts (folder, problem, case_id, path, kind, digest, size, ctime, mtime, revision, verdict) \
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (size, ctime, mtime) =
            (content.size() as i64, time_to_ns(arrival.ctime), time_to_ns(arrival.mtime));
        let (kind, digest, revision, verdict) =
            (content.kind(), content.digest(), revision.map(|id| id.0), verdict.map(Verdict::code));
        let values = params![
            folder,
            slot.problem,
            slot.case,
            path,
            kind,
            digest,
            size,
            ctime,
            mtime,
            revision,
            verdict
        ];
        self.write(sql, values).map(AttemptId)
    }

    /// For a file that could not be read when it arrived, and now can.
    pub fn fill_in_content(&self, id: AttemptId, content: &Content) -> Result<()> {
        let sql = "UPDATE attempts SET kind = ?, digest = ?, size = ? WHERE id = ? AND digest IS NULL";
        self.write(sql, params![content.kind(), content.digest(), content.size() as i64, id.0]).map(drop)
    }

    pub fn set_verdict(&self, id: AttemptId, verdict: Verdict) -> Result<()> {
        self.write("UPDATE attempts SET verdict = ? WHERE id = ?", params![verdict.code(), id.0]).map(drop)
    }

    pub fn has_attempts(&self, problem: &ProblemId) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM attempts WHERE problem = ? LIMIT 1", [problem])?.is_some())
    }

    pub fn add_folder(&self, folder: &FolderId) -> Result<()> {
        self.write("INSERT OR IGNORE INTO folders (name) VALUES (?)", [folder]).map(drop)
    }

    /// The folders that have history, on disk or not.
    pub fn folders(&self) -> Result<Vec<FolderId>> {
        self.rows("SELECT name FROM folders", [], |row| row.get(0))
    }

    pub fn add_bytes(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        self.write("INSERT OR IGNORE INTO contents (digest, bytes) VALUES (?, ?)", params![digest, bytes])
            .map(drop)
    }

    pub fn bytes(&self, digest: Digest) -> Result<Vec<u8>> {
        let bytes: Vec<u8> =
            self.first("SELECT bytes FROM contents WHERE digest = ?", [digest])?.unwrap_or_default();
        ensure!(
            Digest::of(&bytes) == digest,
            damaged(&self.path, "an attempt's bytes do not match their hash")
        );
        Ok(bytes)
    }
}
