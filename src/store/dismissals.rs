//! The warnings that the teacher has dismissed.

use anyhow::Result;

use super::{Store, Transaction};
use crate::model::WarningId;

impl Store {
    pub fn dismissed_warnings(&self) -> Result<Vec<WarningId>> {
        self.rows("SELECT id FROM dismissed_warnings ORDER BY id", [], |row| {
            row.get(0)
        })
    }
}

impl Transaction<'_> {
    pub fn dismiss_warning(&self, id: &WarningId) -> Result<()> {
        self.execute(
            "INSERT OR IGNORE INTO dismissed_warnings (id) VALUES (?)",
            [id],
        )
        .map(drop)
    }

    pub fn restore_warning(&self, id: &WarningId) -> Result<()> {
        self.execute("DELETE FROM dismissed_warnings WHERE id = ?", [id])
            .map(drop)
    }
}
