//! The SQLite database, which holds the only copy of the attempts. All of the program's SQL is in
//! this module.
//!
//! [`Store`] has the queries and [`Transaction`] has the writes. Most files here add the methods
//! for one table to both types. A grading pass gathers its writes in [`Changes`], so that a batch
//! of students is stored in one transaction, which is synced to disk before any result is reported.
//! Attempts are never removed.
//!
//! `schema.rs` creates and migrates the database. `ids.rs` and `slot_names.rs` translate between
//! names and row ids, and `unreadable.rs` keeps one damaged row from stopping the whole class.

mod attempts;
mod caches;
mod changes;
mod contents;
mod dismissals;
mod files;
mod first_release;
mod grants;
mod ids;
mod imports;
mod ledger;
mod links;
mod long_histories;
mod lti;
mod personal;
mod problems;
mod revisions;
mod runs;
mod schema;
mod searches;
mod slot_names;
mod staff;
mod starts;
mod student_folders;
mod students;
mod teams;
mod unreadable;

pub use changes::Changes;
pub use files::SeenFile;
pub use first_release::FirstReleaseRun;
pub use imports::{ImportState, ImportedFile};
pub use ledger::StoredChange;
pub use lti::{InvitationState, PlatformCourse, PlatformCourseId};
pub use personal::{CaseHolder, PersonalCase};
pub use problems::{FormerName, StoredProblem};
pub use runs::Replace;
pub use student_folders::StoredStudentFolder;
pub use teams::StoredTeam;
pub use unreadable::UnreadableRow;

use std::cell::Cell;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, Params, Row, ToSql, TransactionBehavior};
use tempfile::TempDir;

use crate::model::{
    AttemptId, CaseId, Digest, FolderId, ProblemId, SetId, StudentId, TeamId, UserId, WarningId,
    time_from_ns,
};
use crate::workspace::{WriterLock, lock};

const FILE_NAME: &str = "history.sqlite";

/// The open database. Threads share it, and each read takes a connection of its own.
pub struct Store {
    writer: Mutex<Connection>,
    /// Locked before `writer`, and released as soon as `writer` is held. Without it, a thread that
    /// writes again and again could keep a waiting thread from ever getting `writer`.
    turnstile: Mutex<()>,
    /// Idle connections for reading. A read waits neither for the writer nor for other reads.
    readers: Mutex<Vec<Connection>>,
    path: PathBuf,
    /// The inode of the file that was opened. `None` if there is no file, in which case `writer` is
    /// an empty database in memory.
    inode: Option<u64>,
    /// When the database was created, which is when dropjudge first ran in this workspace.
    pub created: Timestamp,
    slot_names: Mutex<Arc<slot_names::SlotNames>>,
    long_histories: long_histories::LongHistories,
    /// The temporary folder with the migrated copy that [`Self::open_to_read`] may make. Dropping
    /// it deletes the copy.
    _copy_folder: Option<TempDir>,
}

/// An open write transaction. Every write goes through one; see [`Store::write`].
pub struct Transaction<'a> {
    connection: &'a Connection,
    path: &'a Path,
    ids: ids::KnownIds,
    /// Whether anything was renamed. If so, the store drops its cached names after the commit.
    has_renamed: Cell<bool>,
    /// The oldest attempt that was edited. After the commit, the store drops that attempt and all
    /// later ones from its cached histories.
    oldest_edited: Cell<Option<AttemptId>>,
}

impl Store {
    /// Opens the workspace's database, and creates it if there is none. A database from an earlier
    /// release must go through [`Self::upgrade`] first.
    pub fn open(state: &Path) -> Result<Self> {
        let path = state.join(FILE_NAME);
        schema::create_if_absent(&path)?;
        Self::from_connection(schema::open(&path)?, path)
    }

    /// Opens the database without creating or migrating it.
    ///
    /// If there is no database, the store is an empty one in memory. If the database is from an
    /// earlier release, whose daemon may still be using it, the store is a temporary migrated copy.
    /// `finish` then runs on that copy, to do the part of the migration that SQL cannot.
    pub fn open_to_read(
        state: &Path,
        finish: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<Self> {
        let path = state.join(FILE_NAME);
        if !Self::exists(state) {
            return Self::from_connection(schema::in_memory()?, path);
        }
        if !schema::is_outdated(&path)? {
            return Self::from_connection(schema::open(&path)?, path);
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let copy = folder.path().join(FILE_NAME);
        schema::write_upgraded_copy(&path, &copy, finish)?;
        Ok(Self {
            _copy_folder: Some(folder),
            ..Self::from_connection(schema::open(&copy)?, copy)?
        })
    }

    /// Whether the workspace has a database from an earlier release.
    pub fn is_outdated(state: &Path) -> Result<bool> {
        Ok(Self::exists(state) && schema::is_outdated(&state.join(FILE_NAME))?)
    }

    /// Backs up and migrates an outdated database. The writer's lock is required as proof that no
    /// older dropjudge is grading with the database. `finish` runs in the migration's transaction.
    pub fn upgrade(
        state: &Path,
        _writer: &WriterLock,
        finish: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<()> {
        schema::upgrade(&state.join(FILE_NAME), finish)
    }

    fn from_connection(connection: Connection, path: PathBuf) -> Result<Self> {
        let created = connection.query_row("SELECT created FROM workspace", [], |row| row.get(0));
        let created = time_from_ns(created.map_err(|error| explain_error(&path, error))?);
        Ok(Self {
            writer: Mutex::new(connection),
            turnstile: Mutex::default(),
            readers: Mutex::default(),
            inode: inode(&path),
            path,
            created,
            slot_names: Mutex::default(),
            long_histories: Default::default(),
            _copy_folder: None,
        })
    }

    /// Runs `work` in a transaction, and commits either all that it writes or nothing. Other
    /// threads and processes that want to write wait until the transaction ends.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let turn = lock(&self.turnstile);
        let mut writer = lock(&self.writer);
        drop(turn);
        let explained = |error| explain_error(&self.path, error);
        let open = writer
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(explained)?;
        let transaction = Transaction::new(&open, &self.path);
        let value = work(&transaction)?;
        let Transaction {
            has_renamed,
            oldest_edited,
            ..
        } = transaction;
        open.commit().map_err(explained)?;
        drop(writer);
        if has_renamed.get() {
            *lock(&self.slot_names) = Arc::default();
        }
        if let Some(edited) = oldest_edited.get() {
            self.long_histories.forget_from(edited);
        }
        Ok(value)
    }

    /// Whether the workspace has a database. If that cannot be checked, the answer is true, so that
    /// an unreadable database is not mistaken for a missing one.
    pub fn exists(state: &Path) -> bool {
        !state
            .join(FILE_NAME)
            .try_exists()
            .is_ok_and(|exists| !exists)
    }

    /// Makes a consistent copy of the database in `folder`, even while other processes write, and
    /// returns the copy's path.
    pub fn copy_into(&self, folder: &Path) -> Result<PathBuf> {
        let copy = folder.join(FILE_NAME);
        self.with_reader(|db| schema::copy_to(db, &copy))
            .map(|()| copy)
    }

    /// Has SQLite read every page of the file, and fails if it finds damage.
    pub fn check_integrity(&self) -> Result<()> {
        let report: String =
            self.with_reader(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        ensure!(
            report == "ok",
            damaged(&self.path, report.lines().last().unwrap_or_default())
        );
        Ok(())
    }

    /// Whether the database's path still leads to the file that was opened. If the file has been
    /// deleted or replaced, further writes to it would be lost.
    pub fn is_in_place(&self) -> bool {
        inode(&self.path) == self.inode
    }

    /// Runs `work` on a connection for reading. A database in memory has only the writer's
    /// connection.
    fn with_reader<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let outcome = if self.inode.is_none() {
            work(&lock(&self.writer))
        } else {
            let idle = lock(&self.readers).pop();
            let reader = idle.map_or_else(|| schema::open(&self.path), Ok)?;
            let outcome = work(&reader);
            lock(&self.readers).push(reader);
            outcome
        };
        outcome.map_err(|error| explain_error(&self.path, error))
    }

    /// Runs a query, and converts each row with `read`.
    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with_reader(|db| db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

    /// Runs a query, and returns the first column of its first row.
    fn first<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.rows(sql, params, |row| row.get(0))?.into_iter().next())
    }
}

impl<'a> Transaction<'a> {
    fn new(connection: &'a Connection, path: &'a Path) -> Self {
        Self {
            connection,
            path,
            ids: ids::KnownIds::default(),
            has_renamed: Cell::new(false),
            oldest_edited: Cell::new(None),
        }
    }

    /// Records that a stored attempt was changed. Every such change must call this, or the cached
    /// histories would go on showing the old attempt.
    fn note_edit(&self, attempt: AttemptId) {
        self.oldest_edited
            .update(|oldest| Some(oldest.map_or(attempt, |oldest| oldest.min(attempt))));
    }

    /// Runs a statement, and returns the id of the last row that was inserted.
    fn execute(&self, sql: &str, params: impl Params) -> Result<i64> {
        let done = self
            .connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params));
        done.map(|_| self.connection.last_insert_rowid())
            .map_err(|error| explain_error(self.path, error))
    }

    /// Runs a query whose one column is an id.
    fn ids_of(&self, sql: &str, params: impl Params) -> Result<Vec<i64>> {
        self.rows(sql, params, |row| row.get(0))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let query = || -> rusqlite::Result<_> {
            self.connection
                .prepare_cached(sql)?
                .query_map(params, read)?
                .collect()
        };
        query().map_err(|error| explain_error(self.path, error))
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.ino())
}

/// Turns an error from SQLite into a message that names the database and a remedy.
fn explain_error(path: &Path, error: rusqlite::Error) -> anyhow::Error {
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
            return anyhow!(damaged(path, &error.to_string()));
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "Another program holds it; close that, and try again"
        }
        Some(ErrorCode::DiskFull) => "Free some space on the disk; nothing is lost",
        _ => "Check the free space on the disk, and the folder's permissions",
    };
    anyhow!(
        "cannot use the database {}: {error}. {remedy}.",
        path.display()
    )
}

/// The message for a damaged database. `how` says what is wrong with it.
fn damaged(path: &Path, how: &str) -> String {
    format!(
        "the database {} is damaged ({how}). It holds the only copy of the attempts, so it was left as it is. Restore \
         its folder from a backup, or move the folder away and delete the results to start a new history.",
        path.display()
    )
}

macro_rules! stored_as_text {
    ($($name:ident),*) => {$(
        impl ToSql for $name {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                self.as_str().to_sql(to)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str().map(Self::new)
            }
        }
    )*};
}

stored_as_text!(
    FolderId, ProblemId, SetId, CaseId, StudentId, UserId, WarningId
);

/// Stores each variant of an enum as a word. The words are part of the database's format.
macro_rules! stored_as_words {
    ($name:ident { $($variant:ident => $word:literal,)+ }) => {
        impl rusqlite::ToSql for $name {
            fn to_sql(&self, to: rusqlite::types::Assign) -> rusqlite::Result<()> {
                let word = match self {
                    $(Self::$variant => $word,)+
                };
                word.to_sql(to)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(
                value: rusqlite::types::ValueRef<'_>,
            ) -> rusqlite::types::FromSqlResult<Self> {
                $crate::store::unreadable::word(value, |word| match word {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                })
            }
        }
    };
}
use stored_as_words;

impl ToSql for TeamId {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(to)
    }
}

impl FromSql for TeamId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(Self)
    }
}

impl ToSql for Digest {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(to)
    }
}

impl FromSql for Digest {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(Self)
    }
}
