//! The database: the only copy of the attempts, and all of the SQL.
//!
//! Attempts are only ever added. A batch is one transaction, synced to disk before anything is reported.

mod attempts;
mod caches;
mod changes;
mod contents;
mod files;
mod first_release;
mod homes;
mod ids;
mod imports;
mod ledger;
mod links;
mod long_histories;
mod personal;
mod problems;
mod revisions;
mod runs;
mod schema;
mod searches;
mod slot_names;
mod students;
mod teams;
mod unreadable;

pub use changes::Changes;
pub use files::SeenFile;
pub use first_release::FirstReleaseRun;
pub use homes::StoredHome;
pub use imports::ImportedFile;
pub use personal::{Holder, PersonalCase};
pub use problems::{FormerName, StoredProblem};
pub use runs::Replace;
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
    AttemptId, CaseId, Digest, FolderId, ProblemId, StudentId, TeamId, time_from_ns,
};
use crate::workspace::{WriterLock, lock};

const FILE_NAME: &str = "history.sqlite";

pub struct Store {
    writer: Mutex<Connection>,
    /// Taken before the writer, so that a thread which writes again and again lets a waiting one in.
    turnstile: Mutex<()>,
    /// Idle connections. Reading waits neither for the writer nor for other readers.
    readers: Mutex<Vec<Connection>>,
    path: PathBuf,
    /// Absent where an empty database in memory stands in.
    inode: Option<u64>,
    pub created: Timestamp,
    slot_names: Mutex<Arc<slot_names::SlotNames>>,
    long_histories: long_histories::LongHistories,
    /// Holds the migrated copy that a reader uses, and deletes it afterwards.
    _copy_folder: Option<TempDir>,
}

/// All writing goes through one of these.
pub struct Transaction<'a> {
    connection: &'a Connection,
    path: &'a Path,
    ids: ids::KnownIds,
    /// These two say what the store must forget once the transaction is committed.
    has_renamed: Cell<bool>,
    oldest_edited: Cell<Option<AttemptId>>,
}

impl Store {
    /// Opens the workspace's database, making it if there is none. One from an earlier release must go through
    /// [`Self::upgrade`] first.
    pub fn open(state: &Path) -> Result<Self> {
        let path = state.join(FILE_NAME);
        schema::create_if_absent(&path)?;
        Self::over(schema::open(&path)?, path)
    }

    /// Opens the database without creating or migrating it. Where there is none, an empty one stands in. Where it is
    /// from an earlier release, whose daemon may still be using it, a migrated copy stands in, on which `finish` runs.
    pub fn open_to_read(
        state: &Path,
        finish: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<Self> {
        let path = state.join(FILE_NAME);
        if !Self::exists(state) {
            return Self::over(schema::in_memory()?, path);
        }
        if !schema::is_outdated(&path)? {
            return Self::over(schema::open(&path)?, path);
        }
        let folder = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let copy = folder.path().join(FILE_NAME);
        schema::write_upgraded_copy(&path, &copy)?;
        let store = Self {
            _copy_folder: Some(folder),
            ..Self::over(schema::open(&copy)?, copy)?
        };
        store.write(finish).map(|()| store)
    }

    /// Whether the workspace has a database from an earlier release.
    pub fn is_outdated(state: &Path) -> Result<bool> {
        Ok(Self::exists(state) && schema::is_outdated(&state.join(FILE_NAME))?)
    }

    /// Backs up and migrates an outdated database. The lock shows that no older dropjudge is grading with it. `finish`
    /// runs in the migration's transaction.
    pub fn upgrade(
        state: &Path,
        _writer: &WriterLock,
        finish: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<()> {
        schema::upgrade(&state.join(FILE_NAME), finish)
    }

    fn over(connection: Connection, path: PathBuf) -> Result<Self> {
        let created = connection.query_row("SELECT created FROM workspace", [], |row| row.get(0));
        let created = time_from_ns(created.map_err(|error| explain(&path, error))?);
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

    /// Commits all that `work` writes, or none of it. Other processes that write wait their turn.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let turn = lock(&self.turnstile);
        let mut writer = lock(&self.writer);
        drop(turn);
        let explained = |error| explain(&self.path, error);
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

    pub fn exists(state: &Path) -> bool {
        !state
            .join(FILE_NAME)
            .try_exists()
            .is_ok_and(|exists| !exists)
    }

    /// Makes a sound copy in `folder`, even while others write, and gives its path.
    pub fn copy_into(&self, folder: &Path) -> Result<PathBuf> {
        let copy = folder.join(FILE_NAME);
        self.with(|db| schema::copy_to(db, &copy)).map(|()| copy)
    }

    /// Reads every page.
    pub fn check_integrity(&self) -> Result<()> {
        let report: String =
            self.with(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        ensure!(
            report == "ok",
            damaged(&self.path, report.lines().last().unwrap_or_default())
        );
        Ok(())
    }

    /// Whether the open file is still the one at its path. Writes to a deleted one would be lost.
    pub fn is_in_place(&self) -> bool {
        inode(&self.path) == self.inode
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let outcome = if self.inode.is_none() {
            work(&lock(&self.writer))
        } else {
            let idle = lock(&self.readers).pop();
            let reader = idle.map_or_else(|| schema::open(&self.path), Ok)?;
            let outcome = work(&reader);
            lock(&self.readers).push(reader);
            outcome
        };
        outcome.map_err(|error| explain(&self.path, error))
    }

    fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|db| db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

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

    /// Must accompany any change to a stored attempt.
    fn note_edit(&self, attempt: AttemptId) {
        self.oldest_edited
            .update(|oldest| Some(oldest.map_or(attempt, |oldest| oldest.min(attempt))));
    }

    /// Gives the id of the last row inserted.
    fn execute(&self, sql: &str, params: impl Params) -> Result<i64> {
        let done = self
            .connection
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params));
        done.map(|_| self.connection.last_insert_rowid())
            .map_err(|error| explain(self.path, error))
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
        query().map_err(|error| explain(self.path, error))
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.ino())
}

fn explain(path: &Path, error: rusqlite::Error) -> anyhow::Error {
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

stored_as_text!(FolderId, ProblemId, CaseId, StudentId);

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
