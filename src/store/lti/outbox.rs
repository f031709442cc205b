//! The outbox: the grades that are on their way to the platform, and those that have arrived.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};

use super::PlatformCourseId;
use crate::model::platform::{ColumnId, Delivery, OutboxCounts, OutboxEntry};
use crate::model::{UserId, time_from_ns, time_to_ns};
use crate::store::unreadable::json;
use crate::store::{Store, Transaction, stored_as_words};

stored_as_words!(Delivery {
    AwaitsSync => "awaits-sync",
    Waiting => "waiting",
    KeptBack => "kept-back",
    Sent => "sent",
    Refused => "refused",
    ChangedByHand => "changed-by-hand",
});

/// Builds the query whose rows [`read_entry`] reads, given the end of its `WHERE` clause. `?1` is the
/// course.
macro_rules! select_entries {
    ($condition:literal) => {
        concat!(
            "SELECT column_id, user, wanted, delivery, next_try, failures, reason, past FROM lti_outbox \
             JOIN lti_columns ON lti_columns.id = column_id WHERE course = ?1 AND ",
            $condition
        )
    };
}

fn read_entry(row: &Row) -> rusqlite::Result<OutboxEntry> {
    Ok(OutboxEntry {
        column: ColumnId(row.get(0)?),
        user: row.get(1)?,
        wanted: json(row, 2)?,
        delivery: row.get(3)?,
        next_try: time_from_ns(row.get(4)?),
        failures: row.get(5)?,
        reason: row.get(6)?,
        past: json(row, 7)?,
    })
}

impl Store {
    pub fn outbox_of_user(
        &self,
        course: PlatformCourseId,
        user: &UserId,
    ) -> Result<Vec<OutboxEntry>> {
        let sql = select_entries!("user = ?2");
        self.records("lti_outbox", sql, params![course.0, user], read_entry)
    }

    /// The entries that are in one state.
    pub fn outbox_entries(
        &self,
        course: PlatformCourseId,
        delivery: Delivery,
    ) -> Result<Vec<OutboxEntry>> {
        let sql = select_entries!("delivery = ?2");
        self.records("lti_outbox", sql, params![course.0, delivery], read_entry)
    }

    /// Up to `most` of the entries that are to be tried, starting with the one whose try is due
    /// first.
    pub fn outbox_to_try(&self, course: PlatformCourseId, most: u32) -> Result<Vec<OutboxEntry>> {
        // This query names its index, so that each round reads only its own entries and sorts none.
        let sql = "SELECT column_id, user, wanted, delivery, next_try, failures, reason, past \
                   FROM lti_outbox INDEXED BY lti_outbox_to_try CROSS JOIN lti_columns ON lti_columns.id = column_id \
                   WHERE course = ? AND delivery IN ('waiting', 'refused', 'changed-by-hand') ORDER BY next_try LIMIT ?";
        self.records("lti_outbox", sql, params![course.0, most], read_entry)
    }

    pub fn outbox_counts(&self, course: PlatformCourseId) -> Result<OutboxCounts> {
        let sql = "SELECT delivery, count(*) FROM lti_outbox JOIN lti_columns ON lti_columns.id = column_id \
                   WHERE course = ? GROUP BY delivery";
        let rows: Vec<(Delivery, u32)> =
            self.rows(sql, [course.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut counts = OutboxCounts::default();
        for (delivery, number) in rows {
            *match delivery {
                Delivery::AwaitsSync | Delivery::Waiting | Delivery::KeptBack => {
                    &mut counts.waiting
                }
                Delivery::Sent => &mut counts.sent,
                Delivery::Refused => &mut counts.refused,
                Delivery::ChangedByHand => &mut counts.changed_by_hand,
            } += number as usize;
        }
        Ok(counts)
    }
}

impl Transaction<'_> {
    /// Adds an entry, or replaces the one for the same user and column.
    pub fn put_outbox_entry(&self, entry: &OutboxEntry) -> Result<()> {
        let values = params![
            entry.user,
            entry.column.0,
            serde_json::to_string(&entry.wanted)?,
            entry.delivery,
            time_to_ns(entry.next_try),
            entry.failures,
            entry.reason,
            serde_json::to_string(&entry.past)?,
        ];
        let sql = "INSERT OR REPLACE INTO lti_outbox VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, values).map(drop)
    }

    pub fn remove_outbox_entry(&self, entry: &OutboxEntry) -> Result<()> {
        let sql = "DELETE FROM lti_outbox WHERE user = ? AND column_id = ?";
        self.execute(sql, params![entry.user, entry.column.0])
            .map(drop)
    }

    /// Lets the entries that await `lti sync` be sent.
    pub fn release_outbox(&self, course: PlatformCourseId) -> Result<()> {
        let sql = "UPDATE lti_outbox SET delivery = 'waiting' \
                   WHERE delivery = 'awaits-sync' AND column_id IN (SELECT id FROM lti_columns WHERE course = ?)";
        self.execute(sql, [course.0]).map(drop)
    }

    /// Brings forward to `now` the next try of each entry that has failed, for one user or for all.
    pub fn hasten_outbox(
        &self,
        course: PlatformCourseId,
        user: Option<&UserId>,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "UPDATE lti_outbox INDEXED BY lti_outbox_to_try SET next_try = min(next_try, ?3) \
                   WHERE delivery IN ('waiting', 'refused', 'changed-by-hand') AND failures > 0 AND (?2 IS NULL OR user = ?2) \
                   AND column_id IN (SELECT id FROM lti_columns WHERE course = ?1)";
        self.execute(sql, params![course.0, user, time_to_ns(now)])
            .map(drop)
    }
}
