//! Finds out which of a problem's known mistakes its cases catch.

use crate::check::Suspect;
use crate::model::CaseId;
use crate::problems::VettedProblem;

pub struct MistakeAudit<'a> {
    /// A mistake may have several forms, each with its own trial. The forms of one mistake are next
    /// to each other.
    pub trials: Vec<MistakeTrial<'a>>,
}

/// One form of a mistake, and the cases that a program with that mistake would fail.
pub struct MistakeTrial<'a> {
    pub suspect: Suspect<'a>,
    pub caught_by: Vec<&'a CaseId>,
}

impl<'a> MistakeAudit<'a> {
    pub(super) fn of(vetted: &'a VettedProblem) -> Option<Self> {
        let problem = &vetted.problem;
        let trial = |suspect: Suspect<'a>| {
            let catching = problem
                .cases
                .iter()
                .filter(|case| suspect.is_caught_by(&case.key));
            MistakeTrial {
                suspect,
                caught_by: catching.map(|case| &case.id).collect(),
            }
        };
        let suspects = Suspect::all(vetted.roles.solver, &problem.mistakes, &[]);
        (!suspects.is_empty()).then(|| Self {
            trials: suspects.into_iter().map(trial).collect(),
        })
    }

    /// The trials, grouped so that each slice holds all the forms of one mistake.
    pub fn mistakes(&self) -> impl Iterator<Item = &[MistakeTrial<'a>]> {
        self.trials
            .chunk_by(|a, b| a.suspect.code() == b.suspect.code())
    }

    /// The mistakes that have a form which no case catches.
    pub fn surviving(&self) -> impl Iterator<Item = &[MistakeTrial<'a>]> {
        self.mistakes()
            .filter(|forms| forms.iter().any(MistakeTrial::survives))
    }
}

impl MistakeTrial<'_> {
    pub fn survives(&self) -> bool {
        self.caught_by.is_empty()
    }
}
