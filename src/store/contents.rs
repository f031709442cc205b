//! The bytes of attempts, and of the programs' outputs that are kept, stored by digest.
//!
//! The first part of a file is in the table `contents`, and any further parts are in
//! `content_parts`. The first part is written last, so a file that has a row in `contents` is
//! complete.

use anyhow::{Result, ensure};
use rusqlite::params;

use super::{Store, Transaction};
use crate::model::Digest;

/// The size of one part. It is small enough that writing a part hardly delays another student's
/// transaction.
const PART_BYTES: usize = 1 << 20;

impl Store {
    /// Returns the bytes with this digest. Fails if they are missing or damaged.
    pub fn bytes(&self, digest: Digest) -> Result<Vec<u8>> {
        let mut bytes: Vec<u8> = self
            .first("SELECT bytes FROM contents WHERE digest = ?", [digest])?
            .unwrap_or_default();
        if bytes.len() == PART_BYTES {
            self.rows(
                "SELECT bytes FROM content_parts WHERE digest = ? ORDER BY number",
                [digest],
                |row| {
                    bytes.extend_from_slice(row.get_ref(0)?.as_blob()?);
                    Ok(())
                },
            )?;
        }
        ensure!(
            Digest::of(&bytes) == digest,
            self.unreadable(
                "contents",
                None,
                "an attempt's bytes do not match their hash".into()
            )
        );
        Ok(bytes)
    }

    pub fn has_bytes(&self, digest: Digest) -> Result<bool> {
        Ok(self
            .first::<i64>("SELECT 1 FROM contents WHERE digest = ?", [digest])?
            .is_some())
    }

    /// Writes every part except the first, each in a transaction of its own. The caller must then
    /// call [`Transaction::add_first_part`].
    pub(super) fn add_later_parts(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        if bytes.len() <= PART_BYTES || self.has_bytes(digest)? {
            return Ok(());
        }
        let sql = "INSERT OR IGNORE INTO content_parts (digest, number, bytes) VALUES (?, ?, ?)";
        let mut later = (0..).zip(bytes.chunks(PART_BYTES)).skip(1);
        later.try_for_each(|(number, part): (i64, _)| {
            self.write(|to| to.execute(sql, params![digest, number, part]).map(drop))
        })
    }
}

impl Transaction<'_> {
    pub(super) fn add_first_part(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO contents (digest, bytes) VALUES (?, ?)";
        self.execute(sql, params![digest, &bytes[..bytes.len().min(PART_BYTES)]])
            .map(drop)
    }
}
