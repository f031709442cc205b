//! The output of `dropjudge changes`, which lists and accepts changes of scores.

use super::{Ink, Table, Tone};
use crate::ledger::Status;
use crate::model::local_time;
use crate::report::ChangeView;
use crate::text::{self, count};

/// Returns a table of the changes, which must be given oldest first.
pub fn changes(changes: &[ChangeView], ink: Ink) -> String {
    let mut table = Table::with_numbers_in([3, 4]);
    let titles = ["when", "student", "problem", "before", "after", "cause", ""];
    table.add(titles.map(|title| (Tone::Strong, title.into())));
    for change in changes {
        let is_lower = change.before.is_some_and(|before| change.after < before);
        let status = match change.status {
            Status::Applied => "",
            Status::NeedsReview => "needs review",
            Status::Held => "held",
        };
        table.add([
            (Tone::Normal, local_time(change.at)),
            (Tone::Normal, change.student.to_string()),
            (Tone::Normal, change.problem.to_string()),
            (
                Tone::Normal,
                change
                    .before
                    .map_or("-".into(), |before| before.to_string()),
            ),
            (
                if is_lower { Tone::Bad } else { Tone::Normal },
                change.after.to_string(),
            ),
            (
                Tone::Normal,
                text::joined(change.causes.iter().map(|cause| cause.name()), ", "),
            ),
            (Tone::Caution, status.into()),
        ]);
    }
    table.render("", ink)
}

/// Says how many changes were accepted. Each must still have the status that it had before.
pub fn accepted(accepted: &[ChangeView]) -> String {
    match accepted
        .iter()
        .filter(|change| change.status == Status::Held)
        .count()
    {
        0 => format!("Accepted {}.\n", count(accepted.len(), "change")),
        held => format!(
            "Accepted {}, and applied the {held} that had been held.\n",
            count(accepted.len(), "change")
        ),
    }
}
