//! Attempts, and the folders that they came from.

use anyhow::Result;
use rusqlite::types::FromSqlError;
use rusqlite::{Row, params};

use super::{Store, Transaction};
use crate::grading::FirstVerdict;
use crate::model::{
    Arrival, Attempt, AttemptId, Blob, Content, FolderId, Origin, ProblemId, Refusal, RevisionId, Slot,
    Verdict, time_from_ns, time_to_ns,
};

const ORIGINS: [(Origin, &str); 3] =
    [(Origin::Uploaded, "upload"), (Origin::Imported, "download"), (Origin::ImportedLate, "late-download")];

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
                Self::Stored { blob: Blob { digest: row.get(1)?, size }, is_blank: kind == "blank" }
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
    /// Oldest first. [`Self::imported_files`] may know better where one came from.
    pub fn attempts(&self, folder: &FolderId) -> Result<Vec<Attempt>> {
        let sql = "SELECT kind, digest, size, id, problem, case_id, path, ctime, mtime, revision, verdict, judged_by, sources, is_free, \
                   origin \
                   FROM attempts WHERE folder = ? ORDER BY id";
        self.rows(sql, [folder], |row| {
            let origin = row.get_ref(14)?.as_str_or_null()?;
            let origin =
                ORIGINS.iter().find(|(_, name)| Some(*name) == origin).map_or(Origin::Dropped, |it| it.0);
            Ok(Attempt {
                content: Content::from_row(row)?,
                id: AttemptId(row.get(3)?),
                folder: folder.clone(),
                slot: Slot { problem: row.get(4)?, target: row.get(5)? },
                path: row.get(6)?,
                arrival: Arrival {
                    ctime: time_from_ns(row.get(7)?),
                    mtime: time_from_ns(row.get(8)?),
                    origin,
                },
                revision: row.get::<_, Option<i64>>(9)?.map(RevisionId),
                verdict: row.get_ref(10)?.as_str_or_null()?.and_then(Verdict::from_code),
                judged_by: row.get(11)?,
                sources: row
                    .get_ref(12)?
                    .as_str_or_null()?
                    .map(serde_json::from_str)
                    .transpose()
                    .map_err(|error| FromSqlError::Other(error.into()))?,
                is_free: row.get(13)?,
            })
        })
    }

    pub fn attempt_content(&self, id: AttemptId) -> Result<Option<Content>> {
        Ok(self
            .rows("SELECT kind, digest, size FROM attempts WHERE id = ?", [id.0], Content::from_row)?
            .pop())
    }

    pub fn has_attempts(&self, problem: &ProblemId) -> Result<bool> {
        Ok(self.first::<i64>("SELECT 1 FROM attempts WHERE problem = ? LIMIT 1", [problem])?.is_some())
    }

    /// The folders that have history, on disk or not.
    pub fn folders(&self) -> Result<Vec<FolderId>> {
        self.rows("SELECT name FROM folders", [], |row| row.get(0))
    }
}

impl Transaction<'_> {
    pub(super) fn add_attempt(&self, attempt: &Attempt) -> Result<()> {
        let Attempt {
            folder,
            slot,
            path,
            content,
            arrival,
            revision,
            verdict,
            judged_by,
            sources,
            is_free,
            ..
        } = attempt;
        let sql = "INSERT INTO attempts (folder, problem, case_id, path, kind, digest, size, ctime, mtime, revision, verdict, judged_by, \
                   sources, is_free, origin) \
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let (kind, digest, size) = (content.kind(), content.digest(), content.size() as i64);
        let (ctime, mtime) = (time_to_ns(arrival.ctime), time_to_ns(arrival.mtime));
        let (revision, verdict, Slot { problem, target }) =
            (revision.map(|id| id.0), verdict.map(Verdict::code), slot);
        let origin = ORIGINS.iter().find(|(origin, _)| *origin == arrival.origin).map(|(_, name)| name);
        let sources = sources.as_ref().map(serde_json::to_string).transpose()?;
        let values = params![
            folder, problem, target, path, kind, digest, size, ctime, mtime, revision, verdict, judged_by,
            sources, is_free, origin
        ];
        self.execute(sql, values).map(drop)
    }

    pub(super) fn fill_in_content(&self, id: AttemptId, content: &Content) -> Result<()> {
        let sql = "UPDATE attempts SET kind = ?, digest = ?, size = ? WHERE id = ? AND digest IS NULL";
        self.execute(sql, params![content.kind(), content.digest(), content.size() as i64, id.0]).map(drop)
    }

    pub(super) fn set_verdict(&self, first: &FirstVerdict) -> Result<()> {
        let sql = "UPDATE attempts SET verdict = ?, judged_by = ? WHERE id = ?";
        self.execute(sql, params![first.verdict.code(), first.judged_by, first.attempt.0]).map(drop)
    }

    pub(super) fn add_folder(&self, folder: &FolderId) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO folders (name) VALUES (?)", [folder]).map(drop)
    }
}
