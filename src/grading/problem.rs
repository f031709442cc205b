//! What the grader is given.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Policy, Revision, Scoring};
use crate::check::{AnswerKey, TeachersMistake};
use crate::model::{
    Attempt, CaseId, Confinement, Digest, Language, NamedFile, Points, ProblemId, Program, Purpose,
    RunLimits, RunSpec, Target,
};
use crate::text::Region;

#[derive(Clone)]
pub struct Problem {
    pub id: ProblemId,
    pub task: Task,
    /// The valid ones, in order.
    pub cases: Vec<Case>,
    pub points: f64,
    pub scoring: Scoring,
    pub max_file_bytes: u64,
    pub region: Region,
    pub mistakes: Arc<[TeachersMistake]>,
    pub explaining: Explaining,
}

/// How much a failing student is told.
#[derive(Clone, Copy, Default)]
pub struct Explaining {
    /// Whether a secret case may have a hint that holds nothing of it.
    pub hints_at_secret_cases: bool,
    pub finds_counterexamples: bool,
    /// Changes whenever a search could come out differently: with the cases, and with the teacher's programs.
    pub digest: Digest,
}

/// What students hand in.
#[derive(Clone)]
pub enum Task {
    Outputs(Checker),
    Programs(ProgramRules, Checker),
    /// A program that talks to the teacher's.
    Interactive(ProgramRules, CheckerProgram),
}

/// What decides whether an output is right.
#[derive(Clone)]
pub enum Checker {
    /// The comparison in each case's answer key.
    Comparison,
    Program(CheckerProgram),
}

#[derive(Clone)]
pub struct CheckerProgram {
    pub tool: Tool,
    pub style: CheckerStyle,
    /// How many times it may have the student's program run on one case.
    pub passes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckerStyle {
    #[default]
    Icpc,
    Testlib,
}

/// One of the teacher's programs.
#[derive(Clone)]
pub struct Tool {
    /// Its path in the problem's folder.
    pub name: String,
    pub program: Arc<Program>,
    pub limits: RunLimits,
    pub output_bytes: u64,
}

#[derive(Clone)]
pub struct ProgramRules {
    pub languages: Vec<Arc<Language>>,
    /// The names of those that this problem allows, if not all.
    pub allowed: Option<Vec<String>>,
    pub limits: RunLimits,
    /// False if the time limit is only a default.
    pub has_time_limit: bool,
    pub output_bytes: u64,
    pub source_bytes: u64,
    pub confinement: Confinement,
    /// Files that are added to every program, by the name of its language.
    pub included: HashMap<String, Vec<NamedFile>>,
}

#[derive(Clone)]
pub struct Case {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    pub setup: Arc<CaseSetup>,
    /// Oldest first.
    pub revisions: Vec<Revision>,
}

/// What an ICPC package may set for one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseSetup {
    pub args: Vec<String>,
    /// Put beside the program.
    pub files: Vec<NamedFile>,
    pub checker_args: Vec<String>,
    /// For each of the validators, in order.
    pub validator_args: Vec<Vec<String>>,
    pub scored: Scored,
}

/// What a checker may say of a case's score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Scored {
    #[default]
    Ignored,
    Forbidden,
    /// A score up to this, or a multiplier. Either gives a fraction of the case.
    UpTo(f64),
    /// A score, taken as it is.
    Required,
}

/// The rules for one student on one problem.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub policy: Policy,
    /// Each policy that would hold if some or all of the student's favours were taken back, the kindest first. A favour
    /// is an extension or a higher limit on attempts, and it never lowers a score.
    pub unfavoured: Vec<Policy>,
    pub has_own_limit: bool,
    /// Replaces the score.
    pub points: Option<Points>,
    /// Whether the attempts are a team's.
    pub is_shared: bool,
    pub comment: Option<Arc<str>>,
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
            Self::Programs(rules, _) | Self::Interactive(rules, _) => Some(rules),
        }
    }

    pub fn checker_program(&self) -> Option<&CheckerProgram> {
        match self {
            Self::Outputs(Checker::Comparison) | Self::Programs(_, Checker::Comparison) => None,
            Self::Outputs(Checker::Program(checker))
            | Self::Programs(_, Checker::Program(checker))
            | Self::Interactive(_, checker) => Some(checker),
        }
    }

    /// The same task for programs, under these rules.
    pub fn for_programs(&self, rules: ProgramRules) -> Self {
        match self.clone() {
            Self::Outputs(checker) | Self::Programs(_, checker) => Self::Programs(rules, checker),
            Self::Interactive(_, interactor) => Self::Interactive(rules, interactor),
        }
    }
}

impl Tool {
    pub fn spec(&self, purpose: Purpose) -> RunSpec {
        RunSpec::new(&self.program, purpose, self.limits, self.output_bytes)
    }

    /// A generator's run. Its seed fits a signed 32-bit integer, as that is what generators parse it into.
    pub fn generating(&self, seed: Digest, size: u8) -> RunSpec {
        RunSpec {
            args: vec![
                (seed.short() & i64::from(i32::MAX)).to_string(),
                size.to_string(),
            ],
            ..self.spec(Purpose::Making)
        }
    }
}

impl ProgramRules {
    pub fn limits_for(&self, language: &Language) -> RunLimits {
        let has_more_time = language.is_slow && !self.has_time_limit;
        RunLimits {
            cpu_ms: if has_more_time {
                3 * self.limits.cpu_ms + 2000
            } else {
                self.limits.cpu_ms
            },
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
            Target::Output(case) => self
                .outputs
                .entry(case.clone())
                .or_insert_with(|| Vec::with_capacity(1)),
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
