//! One attempt, as it is listed in a student's history.

use jiff::Timestamp;

use super::ProblemView;
use crate::grading::Standing;
use crate::locale::Locale;
use crate::model::{Attempt, Moment};

/// An attempt, and how it stands under the current settings. For example, an attempt that was late
/// when it arrived is on time here if the deadline has since been extended.
pub struct AttemptView {
    pub attempt: Attempt,
    /// The arrival time, by the clock that the settings now choose.
    pub arrived: Timestamp,
    pub standing: Standing,
    pub is_counted: bool,
    /// Whether the attempt belongs to a team that the student has left.
    pub is_for_former_team: bool,
    /// The arrival time in the deadline's time zone, so that the two are easy to compare.
    pub moment: Moment,
}

/// One attempt, with the results that it gets by itself.
pub struct AttemptReport {
    pub attempt: AttemptView,
    /// The score is what the verdicts earn, before any late penalty or points set by hand. For an
    /// output file there is only the case that it answers.
    pub results: Result<ProblemView, NoResults>,
}

/// Why an attempt has no results to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoResults {
    /// The attempt could not count, so it was not judged against today's cases.
    NeverJudged,
    /// The attempt answers an input that the student no longer has.
    InputChanged,
    /// The attempt is a program and the problem now takes output files, or the reverse.
    OtherKind,
    /// The problem or the case has been removed or set aside, or is not open.
    NotGradedNow,
}

impl AttemptView {
    /// Makes the view of an attempt that was withdrawn, or that stays with a team that the student
    /// has left. The student's deadline and limits do not apply to it.
    pub fn left_behind(attempt: Attempt, arrived: Timestamp) -> Self {
        Self {
            is_for_former_team: !attempt.is_withdrawn,
            attempt,
            arrived,
            standing: Standing::OnTime,
            is_counted: false,
            moment: Moment::in_system_zone(arrived),
        }
    }

    /// Returns what the attempt is for: `problem/case`, or the problem alone for a program.
    pub fn subject(&self) -> String {
        let slot = &self.attempt.slot;
        slot.target.case().map_or_else(
            || slot.problem.to_string(),
            |case| format!("{}/{case}", slot.problem),
        )
    }

    /// Returns the file's path from the student's folder down, such as `ann/boggle/1.out`.
    pub fn file(&self) -> String {
        format!(
            "{}/{}",
            self.attempt.folder,
            crate::text::visible(&self.attempt.path)
        )
    }

    /// Returns the file's path inside the problem's folder, such as `1.out`.
    pub fn own_file(&self) -> String {
        let path = &self.attempt.path;
        crate::text::visible(path.split_once('/').map_or(path, |(_, below)| below)).into()
    }

    /// Returns a label such as "counts" or "over the limit". It is empty for an attempt that was on
    /// time but is not the one that counts.
    pub fn note(&self, locale: Locale) -> String {
        let id = match (self.standing, self.is_counted) {
            _ if self.attempt.is_withdrawn => "standing-withdrawn",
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
