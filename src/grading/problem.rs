//! What the grader is given.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Policy, Revision};
use crate::check::AnswerKey;
use crate::model::{Attempt, CaseId, Language, Points, ProblemId, RunLimits, Target};
use crate::text::Region;

#[derive(Clone)]
pub struct Problem {
    pub id: ProblemId,
    pub task: Task,
    /// The valid ones, in order.
    pub cases: Vec<Case>,
    pub points: f64,
    pub max_file_bytes: u64,
}

/// What students hand in.
#[derive(Clone)]
pub enum Task {
    Outputs(Checker),
    Programs(ProgramRules, Checker),
}

/// What decides whether an output is right.
#[derive(Clone)]
pub enum Checker {
    /// The comparison in each case's answer key.
    Comparison,
}

#[derive(Clone)]
pub struct ProgramRules {
    pub languages: Vec<Arc<Language>>,
    pub limits: RunLimits,
    /// False if the time limit is only a default.
    pub has_time_limit: bool,
    pub region: Region,
}

#[derive(Clone)]
pub struct Case {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    /// Oldest first.
    pub revisions: Vec<Revision>,
}

/// The rules for one student on one problem.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub policy: Policy,
    pub has_own_deadline: bool,
    pub has_own_limit: bool,
    /// Replaces the score.
    pub points: Option<Points>,
}

/// One student's attempts at one problem. Each list is oldest first.
#[derive(Default)]
pub struct Attempts {
    pub outputs: HashMap<CaseId, Vec<Attempt>>,
    pub programs: Vec<Attempt>,
}

impl Task {
    /// `None` where students hand in output files.
    pub fn program_rules(&self) -> Option<&ProgramRules> {
        match self {
            Self::Outputs(_) => None,
            Self::Programs(rules, _) => Some(rules),
        }
    }
}

impl ProgramRules {
    pub fn limits_for(&self, language: &Language) -> RunLimits {
        let has_more_time = language.is_slow && !self.has_time_limit;
        RunLimits {
            cpu_ms: if has_more_time { 3 * self.limits.cpu_ms + 2000 } else { self.limits.cpu_ms },
            ..self.limits
        }
    }
}

impl Attempts {
    pub fn of(&self, target: &Target) -> &[Attempt] {
        match target {
            Target::Output(case) => self.outputs.get(case).map_or(&[], Vec::as_slice),
            Target::Program => &self.programs,
        }
    }

    pub fn of_mut(&mut self, target: &Target) -> &mut Vec<Attempt> {
        match target {
            // Most slots only ever hold one.
            Target::Output(case) => self.outputs.entry(case.clone()).or_insert_with(|| Vec::with_capacity(1)),
            Target::Program => &mut self.programs,
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Vec<Attempt>> {
        self.outputs.values().chain([&self.programs])
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut Vec<Attempt>> {
        self.outputs.values_mut().chain([&mut self.programs])
    }
}
