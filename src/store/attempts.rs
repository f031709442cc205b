//! Reads and writes attempts: who handed in what, when, and for which team.

use anyhow::Result;
use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use rusqlite::{Row, params};

use super::long_histories::HistoryOwner;
use super::slot_names::SlotNames;
use super::unreadable::{json, word};
use super::{Store, Transaction};
use crate::grading::FirstVerdict;
use crate::model::{
    Arrival, Attempt, AttemptId, Blob, Content, FolderId, Origin, ProblemId, Refusal, RevisionId,
    Slot, TeamId, Verdict, time_from_ns, time_to_ns,
};

/// Builds the query whose rows [`read_attempt`] reads, given any extra columns and a `WHERE`
/// condition.
macro_rules! select_attempts {
    ($more_columns:literal, $condition:literal) => {
        concat!(
            "SELECT kind, digest, size, attempts.id AS row_id, problem, case_id, path, ctime, mtime, origin, \
                 revision, verdict, judged_by, sources, is_free, team",
            $more_columns,
            " FROM attempts JOIN students ON students.id = student \
             WHERE ",
            $condition
        )
    };
}

pub(super) use select_attempts;

/// The word that is stored for each origin. [`Origin::Dropped`] is stored as null.
const ORIGINS: [(Origin, &str); 3] = [
    (Origin::Uploaded, "upload"),
    (Origin::Imported, "download"),
    (Origin::ImportedLate, "late-download"),
];

impl Content {
    /// The word that is stored in the column `kind`.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Stored {
                is_blank: false, ..
            } => "bytes",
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
        let size = row.get::<_, i64>(2)?;
        let size =
            u64::try_from(size).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(2, size))?;
        let digest: Option<_> = row.get(1)?;
        let stored = |is_blank| {
            Some(Self::Stored {
                blob: Blob {
                    digest: digest?,
                    size,
                },
                is_blank,
            })
        };
        Ok(word(row.get_ref(0)?, |kind| match kind {
            "bytes" => stored(false),
            "blank" => stored(true),
            "too-large" => Some(Self::TooLarge { size }),
            "link" => Some(Self::Refused(Refusal::Link)),
            "hard-link" => Some(Self::Refused(Refusal::HardLink)),
            "special" => Some(Self::Refused(Refusal::Special)),
            "unreadable" => Some(Self::Refused(Refusal::Unreadable)),
            _ => None,
        })?)
    }
}

impl FromSql for Origin {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        if value == ValueRef::Null {
            return Ok(Self::Dropped);
        }
        word(value, |word| {
            ORIGINS
                .iter()
                .find(|(_, name)| *name == word)
                .map(|(origin, _)| *origin)
        })
    }
}

impl FromSql for Verdict {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        word(value, Self::from_code)
    }
}

/// Reads a row of a `select_attempts!` query. `folder` is the name that the attempt was handed in
/// under.
pub(super) fn read_attempt(
    row: &Row,
    folder: FolderId,
    names: &SlotNames,
) -> rusqlite::Result<Attempt> {
    Ok(Attempt {
        content: Content::from_row(row)?,
        id: AttemptId(row.get(3)?),
        folder,
        team: row.get(15)?,
        slot: Slot {
            problem: names.problem(row, 4)?,
            target: names.target(row, 5)?,
        },
        path: row.get(6)?,
        arrival: Arrival {
            ctime: time_from_ns(row.get(7)?),
            mtime: time_from_ns(row.get(8)?),
            origin: row.get(9)?,
        },
        revision: row.get::<_, Option<i64>>(10)?.map(RevisionId),
        verdict: row.get(11)?,
        judged_by: row.get(12)?,
        sources: json(row, 13)?,
        is_free: row.get(14)?,
        is_withdrawn: false,
    })
}

impl Store {
    /// The attempts that were handed in under this name, oldest first, including those that a team
    /// owns.
    pub fn attempts(&self, folder: &FolderId) -> Result<Vec<Attempt>> {
        let sql = select_attempts!("", "students.name = ? AND attempts.id > ?");
        self.long_histories
            .get(HistoryOwner::Student(folder.clone()), |after| {
                let mut attempts = self.with_slot_names(|names| {
                    self.records("attempts", sql, params![folder, after.0], |row| {
                        read_attempt(row, folder.clone(), names)
                    })
                })?;
                attempts.sort_by_key(|attempt| attempt.id);
                Ok(attempts)
            })
    }

    /// The attempts that a team owns, oldest first, including those from students who have since
    /// left the team.
    pub fn attempts_of_team(&self, team: TeamId) -> Result<Vec<Attempt>> {
        let sql = select_attempts!(
            ", students.name",
            "team = ? AND attempts.id > ? ORDER BY attempts.id"
        );
        self.long_histories.get(HistoryOwner::Team(team), |after| {
            self.with_slot_names(|names| {
                self.records("attempts", sql, params![team, after.0], |row| {
                    read_attempt(row, row.get(16)?, names)
                })
            })
        })
    }

    pub fn attempt_content(&self, id: AttemptId) -> Result<Option<Content>> {
        Ok(self
            .rows(
                "SELECT kind, digest, size FROM attempts WHERE id = ?",
                [id.0],
                Content::from_row,
            )?
            .pop())
    }

    pub fn has_attempts(&self, problem: &ProblemId) -> Result<bool> {
        let sql = "SELECT 1 FROM attempts WHERE problem IN (SELECT id FROM problems WHERE name = ?) LIMIT 1";
        Ok(self.first::<i64>(sql, [problem])?.is_some())
    }

    /// The id of the newest attempt in the whole class, or 0 if there is none.
    pub fn newest_attempt(&self) -> Result<AttemptId> {
        Ok(AttemptId(
            self.first("SELECT ifnull(max(id), 0) FROM attempts", [])?
                .unwrap_or(0),
        ))
    }

    /// The id of the newest attempt that was handed in under this name, or 0 if there is none.
    pub fn newest_attempt_from(&self, folder: &FolderId) -> Result<AttemptId> {
        let sql = "SELECT ifnull(max((SELECT max(id) FROM attempts WHERE student = students.id)), 0) \
                   FROM students WHERE name = ?";
        Ok(AttemptId(self.first(sql, [folder])?.unwrap_or(0)))
    }
}

impl Transaction<'_> {
    /// Stores an attempt, and returns the id that replaces its provisional id.
    pub(super) fn add_attempt(&self, attempt: &Attempt) -> Result<AttemptId> {
        let Attempt {
            slot,
            content,
            arrival,
            ..
        } = attempt;
        // Any error rolls back the whole transaction, so SQLite need not be able to undo this
        // statement alone. `OR FAIL` says so, and saves SQLite a journal for each statement.
        let sql = "INSERT OR FAIL INTO attempts (student, team, problem, case_id, path, kind, digest, size, sources, ctime, \
                       mtime, origin, revision, is_free, verdict, judged_by) \
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let values = params![
            self.student_id(&attempt.folder)?,
            attempt.team,
            self.problem_id(&slot.problem)?,
            self.target_id(&slot.problem, &slot.target)?,
            attempt.path,
            content.kind(),
            content.digest(),
            content.size() as i64,
            attempt
                .sources
                .as_ref()
                .map(serde_json::to_string)
                .transpose()?,
            time_to_ns(arrival.ctime),
            time_to_ns(arrival.mtime),
            ORIGINS
                .iter()
                .find(|(origin, _)| *origin == arrival.origin)
                .map(|(_, name)| name),
            attempt.revision.map(|id| id.0),
            attempt.is_free,
            attempt.verdict.map(Verdict::code),
            attempt.judged_by,
        ];
        self.execute(sql, values).map(AttemptId)
    }

    /// Gives an attempt the content that could not be read when the file arrived. An attempt that
    /// already has bytes is left unchanged.
    pub(super) fn fill_in_content(&self, id: AttemptId, content: &Content) -> Result<()> {
        self.note_edit(id);
        let sql =
            "UPDATE attempts SET kind = ?, digest = ?, size = ? WHERE id = ? AND digest IS NULL";
        self.execute(
            sql,
            params![
                content.kind(),
                content.digest(),
                content.size() as i64,
                id.0
            ],
        )
        .map(drop)
    }

    pub(super) fn set_verdict(&self, first: &FirstVerdict) -> Result<()> {
        self.note_edit(first.attempt);
        let sql = "UPDATE attempts SET verdict = ?, judged_by = ? WHERE id = ?";
        self.execute(
            sql,
            params![first.verdict.code(), first.judged_by, first.attempt.0],
        )
        .map(drop)
    }
}
