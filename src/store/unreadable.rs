//! Handles rows that hold a value which cannot be read. Such a row stops only its own student from
//! being graded, and the rest of the class carries on.

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::types::{FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Row};
use serde::de::DeserializeOwned;

use super::Store;
use crate::model::{FolderId, RunRecord};

#[derive(Debug, thiserror::Error)]
#[error(
    "the database {} is damaged: {} of its table `{table}` cannot be read ({cause}). Restore the database from a \
     backup, or correct that row",
    database.display(),
    row.map_or("a row".into(), |id| format!("row {id}")),
)]
/// The error for a row that cannot be read. Callers test for this type, to tell one student's
/// damaged row from a failure of the whole database.
pub struct UnreadableRow {
    database: PathBuf,
    table: &'static str,
    row: Option<i64>,
    cause: String,
}

impl Store {
    /// Reads every student's rows and every run, and returns the errors found. Each error comes
    /// with the student's name if the row is known to belong to a student.
    pub fn unreadable_rows(&self) -> Result<Vec<(Option<FolderId>, UnreadableRow)>> {
        let mut found = Vec::new();
        for name in self.student_names()? {
            let readings = [
                self.attempts(&name).map(drop),
                self.seen_files(&name).map(drop),
                self.imported_files(&name).map(drop),
                self.personal_cases_of_student(&name).map(drop),
                self.all_changes(&name).map(drop),
                self.grants(&name).map(drop),
                self.starts(&name).map(drop),
            ];
            for fault in readings.into_iter().filter_map(Result::err) {
                found.push((Some(name.clone()), fault.downcast()?));
            }
        }
        let sql = "SELECT record, rowid AS row_id FROM runs";
        if let Err(fault) = self.records("runs", sql, [], |row| {
            json::<Option<RunRecord>>(row, 0).map(drop)
        }) {
            found.push((None, fault.downcast()?));
        }
        let dangling = self.rows("PRAGMA foreign_key_check", [], |row| {
            let cause = format!(
                "it refers to a missing row of `{}`",
                row.get_ref(2)?.as_str()?
            );
            Ok((row.get::<_, String>(0)?, row.get(1)?, cause))
        })?;
        let in_attempts = dangling
            .into_iter()
            .filter(|(table, ..)| table == "attempts");
        found.extend(
            in_attempts.map(|(_, row, cause)| (None, self.unreadable("attempts", row, cause))),
        );
        Ok(found)
    }

    /// Like [`Self::rows`], but an error from `read` becomes an [`UnreadableRow`]. That error gives
    /// the row's id if the query has a column called `row_id`.
    pub(super) fn records<T>(
        &self,
        table: &'static str,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut unreadable = None;
        let records = self.rows(sql, params, |row| {
            read(row).inspect_err(|cause| {
                unreadable = Some(self.unreadable(table, row.get("row_id").ok(), cause.to_string()))
            })
        });
        unreadable.map_or(records, |row| Err(row.into()))
    }

    pub(super) fn unreadable(
        &self,
        table: &'static str,
        row: Option<i64>,
        cause: String,
    ) -> UnreadableRow {
        UnreadableRow {
            database: self.path.clone(),
            table,
            row,
            cause,
        }
    }
}

/// Parses a column of JSON. An SQL null is parsed as the JSON value `null`.
pub(super) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    Ok(serde_json::from_slice(text.as_bytes()).map_err(FromSqlError::other)?)
}

/// Reads a column that holds one of a few words. `parse` returns `None` for any other word.
pub(super) fn word<T>(value: ValueRef, parse: impl FnOnce(&str) -> Option<T>) -> FromSqlResult<T> {
    let word = value.as_str()?;
    let unknown = || {
        format!(
            "`{}` is not a known value for its column",
            crate::text::clip(word, 40)
        )
    };
    parse(word).ok_or_else(|| FromSqlError::Other(unknown().into()))
}
