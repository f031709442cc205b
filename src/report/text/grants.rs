//! The output of `dropjudge grants`.

use super::{Ink, Table, Tone};
use crate::model::{Grant, StudentId, local_time};
use crate::text;

const MAX_REASON_LETTERS: usize = 80;

pub fn grants(grants: &[(StudentId, Grant)], ink: Ink) -> String {
    let mut table = Table::with_numbers_in([0]);
    let titles = ["id", "student", "for", "gives", "by", "when", "reason", ""];
    table.add(titles.map(|title| (Tone::Strong, title.into())));
    for (student, grant) in grants {
        let cells = [
            grant.id.to_string(),
            student.to_string(),
            grant.scope.to_string(),
            grant.effects.to_string(),
            text::visible(&grant.by).into(),
            local_time(grant.at),
            text::visible(&text::clip(&grant.reason, MAX_REASON_LETTERS)).into(),
        ];
        let revoked = grant.revoked.as_ref();
        let note = revoked.map(|it| format!("revoked by {}", text::visible(&it.by)));
        let cells = cells.into_iter().map(|cell| (Tone::Normal, cell));
        table.add(cells.chain([(Tone::Caution, note.unwrap_or_default())]));
    }
    table.render("", ink)
}
