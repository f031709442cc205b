//! Creates the database, and brings one from an earlier release up to date.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::{Transaction, damaged, explain_error};
use crate::model::time_to_ns;
use crate::workspace::make_private_folder;

/// The migration at index N takes the schema from version N to N + 1. Never edit a migration that
/// has been released.
const MIGRATIONS: [&str; 5] = [
    include_str!("schema-1.sql"),
    include_str!("schema-2.sql"),
    include_str!("schema-3.sql"),
    include_str!("schema-4.sql"),
    include_str!("schema-5.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;
/// A database of an earlier schema than this also needs the steps that SQL cannot do.
const FIRST_WITH_LEDGER: i64 = 3;

/// Creates the database unless it exists. It is built under a temporary name and then moved into
/// place, so an empty file at `path` always means damage, and never an interrupted start.
pub fn create_if_absent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let context = || {
        format!(
            "cannot make the database in {}; check the free space and permissions",
            folder.display()
        )
    };
    if path.try_exists().with_context(context)? {
        return Ok(());
    }
    let log = path.with_extension("sqlite-wal");
    ensure!(
        !log.exists() || path.exists(),
        damaged(path, "it is gone, but its log is still there")
    );
    let create = || -> Result<()> {
        make_private_folder(folder)?;
        let scratch = tempfile::Builder::new()
            .prefix(".new-")
            .tempfile_in(folder)?
            .into_temp_path();
        let mut connection = Connection::open(&scratch)?;
        connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        initialise(&mut connection)?;
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
        drop(connection);
        File::open(&scratch)?.sync_all()?;
        match scratch.persist_noclobber(path) {
            Err(raced) if raced.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            placed => Ok(placed
                .map_err(io::Error::from)
                .and_then(|()| File::open(folder)?.sync_all())?),
        }
    };
    create().with_context(context)
}

/// Opens a database that has the current schema.
pub fn open(path: &Path) -> Result<Connection> {
    let (connection, version) = open_any_version(path)?;
    ensure!(
        version == VERSION,
        "the database {} is from an older dropjudge. Run `dropjudge grade` to upgrade it.",
        path.display()
    );
    connection.set_prepared_statement_cache_capacity(48);
    // Foreign keys are not enforced, since that would double the cost of storing an attempt. This
    // is safe because each id is looked up in the transaction that uses it, and no student, problem
    // or case is ever deleted. `dropjudge doctor` checks the keys.
    let settings = "PRAGMA foreign_keys = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -3000; \
                    PRAGMA journal_size_limit = 16777216";
    connection
        .execute_batch(settings)
        .map_err(|error| explain_error(path, error))?;
    Ok(connection)
}

pub fn is_outdated(path: &Path) -> Result<bool> {
    Ok(open_any_version(path)?.1 < VERSION)
}

/// Saves a backup beside the database, and then migrates it. The migration and whatever `finish`
/// writes are one transaction, so a kill leaves either the old database or the new one.
pub fn upgrade(path: &Path, finish: impl FnOnce(&Transaction) -> Result<()>) -> Result<()> {
    let (connection, version) = open_any_version(path)?;
    if version == VERSION {
        return Ok(());
    }
    let backup = path.with_file_name(format!("history-schema-{version}.sqlite.bak"));
    back_up(&connection, &backup).with_context(|| {
        format!(
            "cannot save {} before the upgrade, so nothing was changed; free some space",
            backup.display()
        )
    })?;
    migrate(connection, path, finish)?;
    tracing::info!(
        "the database is upgraded; the old one is kept as {}",
        backup.display()
    );
    Ok(())
}

/// Writes a migrated copy of the database to `copy`, and leaves the original as it is.
pub fn write_upgraded_copy(
    path: &Path,
    copy: &Path,
    finish: impl FnOnce(&Transaction) -> Result<()>,
) -> Result<()> {
    let (original, _) = open_any_version(path)?;
    copy_to(&original, copy).map_err(|error| explain_error(path, error))?;
    migrate(open_any_version(copy)?.0, copy, finish)
}

/// Copies the database to the file `copy`. The copy is consistent even while other processes write.
pub fn copy_to(connection: &Connection, copy: &Path) -> rusqlite::Result<()> {
    connection
        .execute(
            "VACUUM INTO CAST(? AS TEXT)",
            [copy.as_os_str().as_encoded_bytes()],
        )
        .map(drop)
}

pub fn in_memory() -> Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    initialise(&mut connection)?;
    Ok(connection)
}

/// Opens a database of this release or an earlier one, and returns it with its schema's version.
fn open_any_version(path: &Path) -> Result<(Connection, i64)> {
    // SQLite would take an empty file for a new database, and throw its log away.
    ensure!(
        !path.metadata().is_ok_and(|file| file.len() == 0),
        damaged(path, "it is empty")
    );
    let explained = |error| explain_error(path, error);
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags).map_err(explained)?;
    connection
        .busy_timeout(Duration::from_secs(30))
        .map_err(explained)?;
    match version(&connection).map_err(explained)? {
        ..=0 => bail!(damaged(path, "it is not one of dropjudge's")),
        known @ ..=VERSION => Ok((connection, known)),
        newer => bail!(
            "the database {} is from a newer dropjudge (schema {newer}; this one reads up to {VERSION}). It was left \
             as it is. Upgrade dropjudge to use it.",
            path.display()
        ),
    }
}

/// Copies the database to `backup`. The copy gets that name only when it is complete, so a kill
/// cannot leave half of a backup.
fn back_up(connection: &Connection, backup: &Path) -> Result<()> {
    let scratch = backup.with_extension("part");
    for leftover in [&scratch, &backup.with_extension("part-journal")] {
        _ = fs::remove_file(leftover);
    }
    // The file is created here so that only its owner can read it. SQLite fills an existing empty
    // file, and leaves its permissions alone.
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(&scratch)?;
    copy_to(connection, &scratch).inspect_err(|_| _ = fs::remove_file(&scratch))?;
    File::open(&scratch)?.sync_all()?;
    fs::rename(&scratch, backup)?;
    Ok(File::open(backup.parent().unwrap_or(backup))?.sync_all()?)
}

fn initialise(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    run_migrations(&transaction)?;
    transaction.execute(
        "INSERT INTO workspace (created) VALUES (?)",
        [time_to_ns(Timestamp::now())],
    )?;
    transaction.commit()
}

fn migrate(
    mut connection: Connection,
    path: &Path,
    finish: impl FnOnce(&Transaction) -> Result<()>,
) -> Result<()> {
    let explained = |error| explain_error(path, error);
    let open = connection
        .transaction_with_behavior(TransactionBehavior::Immediate)
        .map_err(explained)?;
    let old_version = version(&open).map_err(explained)?;
    run_migrations(&open).map_err(explained)?;
    if old_version < FIRST_WITH_LEDGER {
        finish(&Transaction::new(&open, path))?;
    }
    open.commit().map_err(explained)
}

fn run_migrations(connection: &Connection) -> rusqlite::Result<()> {
    for step in MIGRATIONS.iter().skip(version(connection)? as usize) {
        connection.execute_batch(step)?;
    }
    connection.pragma_update(None, "user_version", VERSION)
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
