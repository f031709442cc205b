//! Writes each student's total into their row of the worksheet.

use super::Worksheet;
use super::participants::{Claim, Participants, People};
use super::warnings::{Remark, Warnings};
use crate::lms::{Export, Gradebook, GradebookRow, sheet};
use crate::model::Points;
use crate::text;

/// What becomes of the column "Feedback comments".
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Comments {
    #[default]
    Keep,
    /// Moodle then leaves its comments alone. Emptying the cells instead would erase them.
    LeaveOut,
}

#[derive(Clone, Copy, Default)]
pub struct FillOptions {
    pub comments: Comments,
    /// Whether a score has changed after an earlier export. Moodle may then have grades that this
    /// worksheet, if it is an old one, does not show.
    pub is_regrade: bool,
}

impl Worksheet {
    /// Returns the worksheet with the grades filled in. The rows of students who have dropped the
    /// class are left as they are, even if their group has a grade.
    pub fn fill(&self, gradebook: &Gradebook, people: People, options: FillOptions) -> Export {
        let participants = Participants::new(self);
        let matches = participants.match_to(gradebook, people);
        let mut warnings = Warnings::default();
        let mut table = vec![self.header.cells.clone()];
        let mut may_be_ignored = options.is_regrade;
        for (at, claim) in matches.claims.iter().enumerate() {
            let mut cells = self.rows[at].cells.clone();
            let who = participants.title(at);
            if let Some(total) = self.total_for(at, claim, gradebook, &who, &mut warnings) {
                cells.resize(cells.len().max(self.columns.grade + 1), String::new());
                cells[self.columns.grade] = total.to_string();
                may_be_ignored |= self.participant(at).was_graded();
            }
            if options.comments == Comments::Keep && self.participant(at).has_comment() {
                warnings.add(Remark::HasComment, who);
            }
            table.push(cells);
        }
        for position in matches.unplaced {
            warnings.add(Remark::Unplaced, gradebook.rows[position].student.title());
        }

        let worth: f64 = gradebook.columns.iter().map(|column| column.worth).sum();
        let worth = Points::rounded(worth).as_f64();
        let maximum = self.participant(0).maximum();
        if let Some(maximum) = maximum.filter(|it| *it != worth) {
            warnings.add_other_maximum(maximum, worth, gradebook.columns.len());
        }
        if may_be_ignored {
            warnings.add_box_to_tick(&self.header);
        }
        if options.comments == Comments::LeaveOut {
            match self.columns.comments {
                Some(column) => (table.iter_mut())
                    .filter(|cells| column < cells.len())
                    .for_each(|cells| _ = cells.remove(column)),
                None => warnings.add_no_comment_column(),
            }
        }
        Export {
            // The cells do not go through `sheet::as_text`. If that changed a comment, Moodle would
            // save the changed comment and notify the student.
            bytes: sheet::write(table),
            warnings: warnings.into_lines(),
        }
    }

    /// The grade for one row, or `None` if the row is to be left as it is. `who` names the row in
    /// any warnings.
    fn total_for(
        &self,
        at: usize,
        claim: &Claim,
        gradebook: &Gradebook,
        who: &str,
        warnings: &mut Warnings,
    ) -> Option<f64> {
        if claim.is_dropped {
            return None;
        }
        let participant = self.participant(at);
        let students = || claim.students.iter().map(|it| &gradebook.rows[*it]);
        // A folder may have no work, as when it is a group's folder from another assignment. Its
        // zero is written only if Moodle has a submission, or a grade that must be taken back.
        let has_nothing = !students().any(GradebookRow::has_grade)
            && participant.has_no_submission()
            && participant.grade().is_none();
        let Some(total) = students().next().filter(|_| !has_nothing) else {
            warnings.add(Remark::Absent, who);
            return None;
        };
        let total = total.total();
        if students().all(GradebookRow::is_excused) {
            warnings.add(Remark::Excused, who);
            return None;
        }
        if students().any(|student| student.total() != total) {
            let ids = text::list(students().map(|it| &it.student.id), 3);
            warnings.add(Remark::Contested, format!("{who} ({ids})"));
            return None;
        }
        let remarks = [
            (
                Remark::Removed,
                claim.download.is_some()
                    && participant.has_no_submission()
                    && total > 0.0
                    && students().any(|student| student.has_handed_in),
            ),
            (
                Remark::PartlyExcused,
                students().any(|student| student.points.contains(&None)),
            ),
            (
                Remark::AboveMaximum,
                participant.maximum().is_some_and(|it| total > it),
            ),
            (
                Remark::Locked,
                participant.is_locked() && participant.grade() != Some(total),
            ),
            (Remark::Late, participant.is_late()),
            (Remark::Draft, participant.is_draft()),
        ];
        for (remark, _) in remarks.into_iter().filter(|(_, applies)| *applies) {
            warnings.add(remark, who);
        }
        Some(total)
    }
}
