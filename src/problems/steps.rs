//! One problem after each step of loading: read, vetted, and joined to its history.
//!
//! Each type dereferences to what is already settled, so `folder.id` and `folder.settings` work at
//! every step.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::OnceLock;

use super::ProblemSource;
use super::layout::CaseOrder;
use crate::config::Feedback;
use crate::grading::{Case, Problem, Task};
use crate::model::{CaseId, RevisionId, Target};
use crate::similarity::StarterCode;

/// A problem whose files have been read, before any of the teacher's programs has run.
pub struct ReadProblem {
    pub(super) source: ProblemSource,
    /// The problem as its files describe it, which is not yet fit for grading. A case may still
    /// prove invalid or lack the answer that the teacher's solution will make, and the time limit
    /// may be only a default.
    pub unvetted: Problem,
    pub(super) condition: Condition,
}

/// Whether a problem's settings and programs could be read. If not, its cases are listed but not
/// read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    Sound,
    /// One of the files is still being written.
    Unfinished,
    /// One of the files has a fault, which a notice names.
    Faulty,
}

/// A problem after the teacher's programs have checked its inputs and made its answers.
pub struct VettedProblem {
    pub(super) source: ProblemSource,
    /// What the grader is given. It holds only the sound cases, and none while the problem is set
    /// aside.
    pub problem: Problem,
    pub readiness: Readiness,
}

/// Whether students can be graded on a vetted problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Readiness {
    /// Students are graded on the problem as its files are now.
    Ready,
    /// A file or a run is unfinished, so students are still graded on the last version that was
    /// ready.
    Outdated {
        /// True if that version had the personal cases that the settings ask for now.
        keeps_personal_cases: bool,
    },
    /// A file or a run is unfinished, and there is no earlier version to grade with.
    Waiting,
    /// The problem has a fault, or has no valid case. Students' files are stored, but not graded.
    SetAside,
}

/// A vetted problem that knows the history of its inputs. Students' files are taken in and graded
/// against this.
pub struct ProblemFolder {
    pub(super) vetted: VettedProblem,
    /// The revision of the input that each case has now.
    pub revisions: HashMap<CaseId, RevisionId>,
    pub(super) starter_code: OnceLock<StarterCode>,
}

/// What a catalog needs to know of a problem at any step.
pub trait AnyStep {
    fn source(&self) -> &ProblemSource;

    /// Whether the problem has a shared or personal case that is valid, as far as this step can
    /// tell.
    fn has_cases(&self) -> bool;
}

impl ReadProblem {
    /// Makes the problem take programs even if students hand in outputs, so that its examples can
    /// be judged.
    pub fn take_programs(&mut self) {
        self.unvetted.task = self.unvetted.task.for_programs(self.roles.rules.clone());
    }

    pub(super) fn has_personal_cases(&self) -> bool {
        self.condition == Condition::Sound && !self.settings.personal.is_empty()
    }
}

impl VettedProblem {
    pub fn takes_programs(&self) -> bool {
        self.problem.task.program_rules().is_some()
    }

    /// Whether one of the problem's files, or a run of the teacher's programs, is unfinished.
    pub fn is_waiting(&self) -> bool {
        matches!(
            self.readiness,
            Readiness::Outdated { .. } | Readiness::Waiting
        )
    }

    /// Whether each student is to be dealt the cases that `personal` asks for.
    pub fn has_personal_cases(&self) -> bool {
        match self.readiness {
            Readiness::Ready => !self.settings.personal.is_empty(),
            Readiness::Outdated {
                keeps_personal_cases,
            } => keeps_personal_cases,
            Readiness::Waiting | Readiness::SetAside => false,
        }
    }

    /// The ids of the shared and personal cases that are not set aside.
    pub fn valid_case_ids(&self) -> impl Iterator<Item = &CaseId> {
        let personal = self
            .settings
            .personal
            .iter()
            .filter(|_| self.has_personal_cases());
        self.problem
            .cases
            .iter()
            .map(|case| &case.id)
            .chain(personal)
    }

    pub fn has_cases(&self) -> bool {
        self.valid_case_ids().next().is_some()
    }

    /// Whether students may have this case's input.
    ///
    /// Students who hand in outputs need every input. A program gets a secret input only while it
    /// runs. In an interactive problem, the input holds the very thing that the program must find
    /// out.
    pub fn hands_out(&self, case: &Case) -> bool {
        self.is_open
            && match self.problem.task {
                Task::Outputs(_) => true,
                Task::Programs(..) => !case.is_secret,
                Task::Interactive(..) => false,
            }
    }

    /// Whether students may run a program without handing it in. A problem that is being changed
    /// allows no tries, since the change may be about to make an open case secret.
    pub fn allows_tries(&self) -> bool {
        self.readiness == Readiness::Ready
            && self.takes_programs()
            && self.settings.allows_tries
            && self.settings.feedback() == Feedback::Full
    }

    /// The cases to show with their answers beside the statement: those under `sample/` or named
    /// `sample*`. A package's samples are public whatever `feedback` says, but they are left out here
    /// if its statement already holds them.
    pub fn samples(&self) -> impl Iterator<Item = &Case> {
        let is_package = matches!(self.order, CaseOrder::Lexicographic);
        let has_samples = self.readiness == Readiness::Ready
            && !matches!(self.problem.task, Task::Interactive(..))
            && (!is_package || self.handout.statements.is_empty());
        self.problem.cases.iter().filter(move |case| {
            let is_in_folder = case.id.is_below("sample") && !case.id.is_in_secret_folder();
            let is_named = case.id.last_part().to_lowercase().starts_with("sample");
            has_samples
                && (is_package && is_in_folder || !case.is_secret && (is_in_folder || is_named))
        })
    }

    /// Whether an attempt at `target` can be judged now. That takes an open problem, and a case
    /// that is not set aside.
    pub fn can_judge(&self, target: &Target) -> bool {
        let cases = &self.problem.cases;
        match target {
            _ if !self.is_open => false,
            Target::Output(id) if self.settings.personal.contains(id) => self.has_personal_cases(),
            // No case is set aside, so the search below can be skipped.
            Target::Output(_) if cases.len() == self.known.len() => true,
            Target::Output(id) => cases
                .binary_search_by(|case| self.order.compare(&case.id, id))
                .is_ok(),
            Target::Program => self.has_cases(),
        }
    }
}

impl AnyStep for ReadProblem {
    fn source(&self) -> &ProblemSource {
        &self.source
    }

    fn has_cases(&self) -> bool {
        !self.unvetted.cases.is_empty() || self.has_personal_cases()
    }
}

impl AnyStep for VettedProblem {
    fn source(&self) -> &ProblemSource {
        &self.source
    }

    fn has_cases(&self) -> bool {
        VettedProblem::has_cases(self)
    }
}

impl AnyStep for ProblemFolder {
    fn source(&self) -> &ProblemSource {
        &self.vetted.source
    }

    fn has_cases(&self) -> bool {
        self.vetted.has_cases()
    }
}

impl Deref for ReadProblem {
    type Target = ProblemSource;

    fn deref(&self) -> &ProblemSource {
        &self.source
    }
}

impl Deref for VettedProblem {
    type Target = ProblemSource;

    fn deref(&self) -> &ProblemSource {
        &self.source
    }
}

impl Deref for ProblemFolder {
    type Target = VettedProblem;

    fn deref(&self) -> &VettedProblem {
        &self.vetted
    }
}
