//! One line of a student's history. Only the teacher sees these.

use jiff::Timestamp;

use crate::grading::Standing;
use crate::model::Attempt;

pub struct AttemptView {
    pub attempt: Attempt,
    /// By today's settings, as are the next two.
    pub arrived: Timestamp,
    pub standing: Standing,
    pub is_counted: bool,
}

impl AttemptView {
    /// `problem/case`, or the problem alone for a program.
    pub fn subject(&self) -> String {
        let slot = &self.attempt.slot;
        slot.target.case().map_or_else(|| slot.problem.to_string(), |case| format!("{}/{case}", slot.problem))
    }

    pub fn file(&self) -> String {
        format!("{}/{}", self.attempt.folder, crate::text::visible(&self.attempt.path))
    }

    pub fn time(&self) -> String {
        crate::model::local_time(self.arrived)
    }

    pub fn note(&self) -> &'static str {
        match (self.standing, self.is_counted) {
            (Standing::OnTime, true) => "counts",
            (Standing::OnTime, false) => "",
            (Standing::Late, true) => "counts, late",
            (Standing::Late, false) => "late",
            (Standing::OverLimit, _) => "over the limit",
        }
    }
}
