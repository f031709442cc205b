//! Makes, recognises and migrates the database.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::{damaged, explain};
use crate::model::time_to_ns;
use crate::workspace::make_private_folder;

/// Entry N takes the schema from version N to N + 1. A released entry is never edited.
const MIGRATIONS: [&str; 2] = [include_str!("schema-1.sql"), include_str!("schema-2.sql")];
const VERSION: i64 = MIGRATIONS.len() as i64;

/// The file appears whole or not at all, so an empty one is known to be damage.
pub fn create_if_absent(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let context =
        || format!("cannot make the database in {}; check the free space and permissions", folder.display());
    if path.try_exists().with_context(context)? {
        return Ok(());
    }
    let log = path.with_extension("sqlite-wal");
    ensure!(!log.exists() || path.exists(), damaged(path, "it is gone, but its log is still there"));
    let create = || -> Result<()> {
        make_private_folder(folder)?;
        let scratch = tempfile::Builder::new().prefix(".new-").tempfile_in(folder)?.into_temp_path();
        let mut connection = Connection::open(&scratch)?;
        connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        initialise(&mut connection)?;
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
        drop(connection);
        File::open(&scratch)?.sync_all()?;
        match scratch.persist_noclobber(path) {
            Err(raced) if raced.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            placed => Ok(placed.map_err(io::Error::from).and_then(|()| File::open(folder)?.sync_all())?),
        }
    };
    create().with_context(context)
}

pub fn open(path: &Path) -> Result<Connection> {
    // SQLite would take an empty file for a new database, and throw its log away.
    ensure!(!path.metadata().is_ok_and(|file| file.len() == 0), damaged(path, "it is empty"));
    let explained = |error| explain(path, error);
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags).map_err(explained)?;
    connection.busy_timeout(Duration::from_secs(30)).map_err(explained)?;
    match version(&connection).map_err(explained)? {
        ..=0 => bail!(damaged(path, "it is not one of dropjudge's")),
        VERSION => {}
        newer if newer > VERSION => bail!(
            "the database {} is from a newer dropjudge (schema {newer}; this one reads up to {VERSION}). It was left \
             as it is. Upgrade dropjudge to use it.",
            path.display()
        ),
        _ => migrate(&mut connection).map_err(explained)?,
    }
    connection.set_prepared_statement_cache_capacity(32);
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -3000; \
                    PRAGMA journal_size_limit = 16777216";
    connection.execute_batch(settings).map_err(explained)?;
    Ok(connection)
}

pub fn in_memory() -> Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    initialise(&mut connection)?;
    Ok(connection)
}

fn initialise(connection: &mut Connection) -> rusqlite::Result<()> {
    migrate(connection)?;
    connection.execute("INSERT INTO workspace (created) VALUES (?)", [time_to_ns(Timestamp::now())]).map(drop)
}

fn migrate(connection: &mut Connection) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in MIGRATIONS.iter().skip(version(&transaction)? as usize) {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}
