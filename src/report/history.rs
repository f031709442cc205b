//! One line of a student's history.

use jiff::Timestamp;

use crate::grading::Standing;
use crate::locale::Locale;
use crate::model::{Attempt, Moment};

pub struct AttemptView {
    pub attempt: Attempt,
    /// By today's settings, as is the rest.
    pub arrived: Timestamp,
    pub standing: Standing,
    pub is_counted: bool,
    /// Whether it belongs to a team that the student has left.
    pub is_for_former_team: bool,
    pub deadline: Option<Moment>,
}

impl AttemptView {
    /// An attempt that stays with a team that the student has left, so the student's terms do not apply to it.
    pub fn left_behind(attempt: Attempt, arrived: Timestamp) -> Self {
        Self {
            attempt,
            arrived,
            standing: Standing::OnTime,
            is_counted: false,
            is_for_former_team: true,
            deadline: None,
        }
    }

    /// `problem/case`, or the problem alone for a program.
    pub fn subject(&self) -> String {
        let slot = &self.attempt.slot;
        slot.target.case().map_or_else(
            || slot.problem.to_string(),
            |case| format!("{}/{case}", slot.problem),
        )
    }

    pub fn file(&self) -> String {
        format!(
            "{}/{}",
            self.attempt.folder,
            crate::text::visible(&self.attempt.path)
        )
    }

    /// Its path below the student's folder for the problem.
    pub fn own_file(&self) -> String {
        let path = &self.attempt.path;
        crate::text::visible(path.split_once('/').map_or(path, |(_, below)| below)).into()
    }

    pub fn moment(&self) -> Moment {
        self.deadline.map_or_else(
            || Moment::in_system_zone(self.arrived),
            |it| it.in_same_zone(self.arrived),
        )
    }

    pub fn note(&self, locale: Locale) -> String {
        let id = match (self.standing, self.is_counted) {
            _ if self.is_for_former_team => "standing-former-team",
            (Standing::OnTime, true) => "standing-counts",
            (Standing::OnTime, false) => return String::new(),
            (Standing::Late, true) => "standing-counts-late",
            (Standing::Late, false) => "late",
            (Standing::OverLimit, _) => "standing-over-limit",
        };
        locale.say(id).to_string()
    }
}
