//! The grader's inputs: a problem with its cases, and one student's terms and attempts.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Policy, Revision, Scoring};
use crate::check::{AnswerKey, TeachersMistake};
use crate::model::{
    Attempt, CaseId, Confinement, Digest, Language, Moment, NamedFile, Period, Points, ProblemId,
    Program, Purpose, RunLimits, RunSpec, SetId, Target,
};
use crate::text::Region;

/// A problem that is ready for grading.
#[derive(Clone)]
pub struct Problem {
    pub id: ProblemId,
    pub task: Task,
    /// The valid cases, in order. Broken cases are left out.
    pub cases: Vec<Case>,
    /// What the whole problem is worth.
    pub points: f64,
    pub scoring: Scoring,
    pub max_file_bytes: u64,
    /// Used to guess the encoding of a file that is not UTF-8.
    pub region: Region,
    pub mistakes: Arc<[TeachersMistake]>,
    pub explaining: Explaining,
}

/// How much a student is told about why their work fails.
#[derive(Clone, Copy, Default)]
pub struct Explaining {
    /// Whether a secret case may show a hint, as long as the hint reveals nothing of the case.
    pub hints_at_secret_cases: bool,
    /// Whether the judge searches for a small input on which a wrong program fails.
    pub finds_counterexamples: bool,
    /// A hash of what a search depends on, such as the cases and the teacher's programs. When it
    /// changes, the searches are made again.
    pub digest: Digest,
}

/// What students hand in.
#[derive(Clone)]
pub enum Task {
    Outputs(Checker),
    Programs(ProgramRules, Checker),
    /// A program that talks to the teacher's interactor.
    Interactive(ProgramRules, CheckerProgram),
}

/// What decides whether an output is right.
#[derive(Clone)]
pub enum Checker {
    /// The comparison in each case's answer key.
    Comparison,
    Program(CheckerProgram),
}

/// A teacher's checker or interactor.
#[derive(Clone)]
pub struct CheckerProgram {
    pub tool: Tool,
    pub style: CheckerStyle,
    /// The most times that the student's program may be run on one case.
    pub passes: u32,
    /// Whether the checker runs in a folder that holds the student's source files, as version
    /// 2025-09 of the ICPC format requires.
    pub sees_sources: bool,
}

/// The convention for a checker's arguments and exit statuses.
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
    /// The program's path in the problem's folder.
    pub name: String,
    pub program: Arc<Program>,
    pub limits: RunLimits,
    pub output_bytes: u64,
}

/// The languages and limits for programs on one problem.
#[derive(Clone)]
pub struct ProgramRules {
    pub languages: Vec<Arc<Language>>,
    /// The names of the languages that this problem allows. `None` allows them all.
    pub allowed: Option<Vec<String>>,
    pub limits: RunLimits,
    /// False if the time limit is only a default.
    pub has_time_limit: bool,
    pub output_bytes: u64,
    pub source_bytes: u64,
    pub confinement: Confinement,
    /// For each language's name, the teacher's files that are added to every program in that
    /// language.
    pub included: HashMap<String, Vec<NamedFile>>,
}

#[derive(Clone)]
pub struct Case {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    pub setup: Arc<CaseSetup>,
    /// The inputs that the case has had, oldest first.
    pub revisions: Vec<Revision>,
}

/// What an ICPC package may set for one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseSetup {
    /// Command-line arguments for the student's program.
    pub args: Vec<String>,
    /// Files to put in the program's working folder.
    pub files: Vec<NamedFile>,
    pub checker_args: Vec<String>,
    /// One list of arguments for each validator, in order.
    pub validator_args: Vec<Vec<String>>,
    pub scored: Scored,
}

/// Whether a checker may give a case a score, and what that score means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Scored {
    /// Any score that the checker writes is ignored.
    #[default]
    Ignored,
    /// A score is a judge error.
    Forbidden,
    /// The checker may write a score up to this maximum, or a multiplier from 0 to 1. Either is
    /// turned into a fraction of the case's worth.
    UpTo(f64),
    /// The checker must write a score for an accepted output, and that score is used unscaled.
    Required,
}

/// The rules for one student on one problem.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub policy: Policy,
    /// Each policy that would hold if some or all of the student's favours were taken back, the
    /// most lenient first. A favour is an extension or a higher limit on attempts, and it never
    /// lowers a score.
    pub unfavoured: Vec<Policy>,
    /// The set that the problem is in.
    pub set: Option<SetId>,
    /// When the problem opens for this student.
    pub opens: Option<Moment>,
    /// Set for a timed problem.
    pub timer: Option<Timer>,
    /// The most slip days that may be spent on this problem, if there is a limit.
    pub max_slip_days: Option<u32>,
    /// Whether the limit on attempts was set for this student, and not for the whole class.
    pub has_own_limit: bool,
    /// Points that the teacher set by hand. They replace the points that were earned.
    pub points: Option<Points>,
    /// Whether `points` come from a grant, and not from the student's table.
    pub are_points_granted: bool,
    /// Whether the problem is left out of the student's total.
    pub is_excused: bool,
    /// Whether the attempts are a team's.
    pub is_shared: bool,
    pub comment: Option<Arc<str>>,
}

/// One student's time on a timed problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    /// How long the student has, including any extra time.
    pub duration: Period,
    pub started: Option<Timestamp>,
}

/// One student's attempts at one problem. Each list is oldest first.
#[derive(Default)]
pub struct Attempts {
    pub outputs: HashMap<CaseId, Vec<Attempt>>,
    pub programs: Vec<Attempt>,
}

impl Terms {
    /// Whether this is a timed problem that the student has yet to start.
    pub fn awaits_start(&self) -> bool {
        self.timer.is_some_and(|timer| timer.started.is_none())
    }

    pub fn with_slip_days(&self, days: u32) -> Self {
        Self {
            policy: self.policy.with_slip_days(days),
            unfavoured: self
                .unfavoured
                .iter()
                .map(|it| it.with_slip_days(days))
                .collect(),
            ..self.clone()
        }
    }

    /// The terms with every extension and extra attempt taken back.
    pub fn without_favours(&self) -> Self {
        Self {
            policy: self.unfavoured.last().unwrap_or(&self.policy).clone(),
            unfavoured: Vec::new(),
            ..self.clone()
        }
    }
}

impl Task {
    /// The rules for programs. `None` if students hand in output files.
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

    /// A task with the same checker or interactor, which takes programs under `rules`.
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

    /// How to run this tool as a generator. The seed is cut to 31 bits, because generators usually
    /// parse it into a signed 32-bit integer.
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
    /// The limits for a program in this language. A slow language gets more time, unless the
    /// teacher has set the time limit.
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
            // Most slots only ever hold one attempt.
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
