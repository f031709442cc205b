//! What a score was worked out from, and which of those inputs differ between two scores.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Cause, Causes};
use crate::grading::SlipInputs;
use crate::model::{Print, TeamId};
use crate::names::TeamColumn;

/// A digest of each input of the grader. It is stored as JSON, so any new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Basis {
    pub attempts: Print,
    pub attempt_count: usize,
    pub problem: Print,
    /// The problem's terms as the teacher wrote them, including every student's and section's
    /// table.
    pub written_terms: Print,
    /// The terms that result for this one student, leaving out grants.
    pub own_terms: Print,
    /// The student's name in the roster, and their aliases.
    pub roster: Print,
    pub teammates: Print,
    /// The version of dropjudge, and the settings of the problem's languages.
    pub judge: Print,
    pub placement: Placement,
    /// The grants that apply to the student or to their team.
    pub grants: Print,
    /// Whether a grant sets the points, so that no other input matters.
    pub is_set_by_grant: bool,
    /// Whether some case ended in a fault of the judge (JE), so that the score may be too low.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_judge_error: bool,
    /// Set if the problem has late work that slip days might help.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slip: Option<SlipBasis>,
}

/// What decided how many slip days a problem got. A change to one problem can take a day from
/// another, and these digests then tell why the other problem's score moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlipBasis {
    pub spent: u32,
    pub inputs: SlipInputs,
    /// The written terms of every problem.
    pub terms: Print,
    pub problems: Print,
}

/// Where the roster puts a student, as far as one problem is concerned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub section: Option<String>,
    /// The roster's column that the problem takes its teams from. It is set whenever the problem
    /// has teams, even if this student is in no team.
    pub team_column: Option<TeamColumn>,
    pub team: Option<TeamId>,
    pub deadline: Option<Timestamp>,
}

impl Basis {
    /// Returns the causes of a change from a score with the basis `old` to a score with this basis.
    ///
    /// The attempts can differ because something was handed in, or because a new team or alias
    /// brought existing attempts along. `has_new_attempt` is true in the first case.
    pub(super) fn causes_since(&self, old: &Self, has_new_attempt: bool) -> Causes {
        let grants_differ = self.grants != old.grants;
        if grants_differ && self.is_set_by_grant {
            return [Cause::Grant].into();
        }
        let teams_were_switched = self.placement.team_column != old.placement.team_column;
        let team_differs =
            self.placement.team != old.placement.team || self.teammates != old.teammates;
        let roster_differs = self.roster != old.roster
            || self.placement.section != old.placement.section
            || team_differs && !teams_were_switched;
        let was_regrouped = roster_differs || teams_were_switched;
        // Terms are the cause only if both digests differ. Another student's extension changes only
        // the written terms, and a move to another section changes only the student's own.
        let own_terms_differ = self.own_terms != old.own_terms;
        let written_terms_differ = self.written_terms != old.written_terms;
        let problem_differs = self.problem != old.problem;
        // Attempts are never deleted, so fewer of them means that they now count for another
        // student or problem.
        let lost_attempts = self.attempt_count < old.attempt_count;

        let causes = [
            (
                Cause::Attempt,
                self.attempts != old.attempts
                    && (has_new_attempt || !was_regrouped && !lost_attempts),
            ),
            (Cause::Problem, problem_differs),
            (
                Cause::Terms,
                teams_were_switched || own_terms_differ && written_terms_differ,
            ),
            (
                Cause::Roster,
                roster_differs || own_terms_differ && !written_terms_differ,
            ),
            (
                Cause::Roster,
                lost_attempts && !teams_were_switched && !problem_differs,
            ),
            (Cause::Grant, grants_differ),
            (Cause::Judge, self.judge != old.judge),
        ];
        let mut causes = those_that_apply(causes);
        if let Some((slip, old)) = self
            .slip
            .zip(old.slip)
            .filter(|(new, old)| new.spent != old.spent)
        {
            causes.extend(those_that_apply([
                (Cause::Attempt, slip.inputs.attempts != old.inputs.attempts),
                (Cause::Grant, slip.inputs.grants != old.inputs.grants),
                (Cause::Terms, slip.terms != old.terms),
                (Cause::Problem, slip.problems != old.problems),
            ]));
            // What remains is a change of section or team that affected another problem.
            if causes.is_empty() {
                causes.insert(Cause::Roster);
            }
        }
        causes
    }
}

fn those_that_apply(causes: impl IntoIterator<Item = (Cause, bool)>) -> Causes {
    let causes = causes.into_iter();
    causes
        .filter_map(|(cause, applies)| applies.then_some(cause))
        .collect()
}

impl Placement {
    pub(super) fn is_past_deadline(&self, now: Timestamp) -> bool {
        self.deadline.is_some_and(|deadline| deadline < now)
    }

    /// Whether the student has left a team, or has left a section and so has another deadline.
    /// Joining a first team or section does not count as a move.
    pub(super) fn has_moved_from(&self, old: &Self) -> bool {
        let has_left_team =
            old.team.is_some() && self.team != old.team && self.team_column == old.team_column;
        let has_left_section =
            old.section.is_some() && self.section != old.section && self.deadline != old.deadline;
        has_left_team || has_left_section
    }
}
