//! Reads `problem.toml`, the settings of one problem.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use toml::Spanned;

use super::layers::{self, Layer, Place, Source, Written, table_with_terms, value};
use super::parse::Document;
use super::terms::Adjustment;
use super::values::{self, Flags, Number, Solver, Time, WholeNumber};
use super::{CourseRules, ProblemSet};
use crate::check::{Comparison, IcpcFlags};
use crate::grading::CheckerStyle;
use crate::model::{CaseId, Moment, Notice, Period, ProblemId, RunLimits, SetId, ShownPath};
use crate::names::{self, TeamColumn};
use crate::puzzle::{self, Puzzle};
use crate::text::{Guess, Region};

/// The default limits of a problem that has no built-in solver. A built-in puzzle has its own.
const DEFAULT_LIMITS: RunLimits = RunLimits {
    cpu_ms: 2_000,
    memory_mib: 256,
};
/// The name of the group of personal cases. The cases themselves are called `personal1`,
/// `personal2` and so on.
pub const PERSONAL: &str = "personal";
const DEFAULT_POINTS: f64 = 100.0;

/// The settings in `problem.toml`, with the defaults filled in.
#[derive(Clone)]
pub struct ProblemSettings {
    /// The built-in puzzle that makes the answers. By default, this is the puzzle that has the
    /// problem's name, if any.
    pub solver: Option<&'static dyn Puzzle>,
    /// `None` if `compare` is not set. The package's comparison or the default then applies.
    pub comparison: Option<Comparison>,
    pub solution: Option<ProgramPath>,
    pub validator: Option<ProgramPath>,
    pub checker: Option<ProgramPath>,
    pub checker_style: CheckerStyle,
    pub generator: Option<ProgramPath>,
    pub mistakes: Vec<MistakeSettings>,
    /// Whether to search for a small input on which a failing program goes wrong.
    pub counterexamples: bool,
    /// The setting `try`: whether students may run a program without handing it in.
    pub allows_tries: bool,
    pub scoring: Option<Sharing>,
    pub groups: Vec<GroupSettings>,
    /// The set that the problem is in.
    pub set: Option<SetId>,
    /// The problem's terms, with those of its set and the defaults filled in.
    pub written: Layer,
    pub limits: RunLimits,
    /// Whether the file sets the time limit, which then overrides a package's.
    pub has_time_limit: bool,
    /// Whether the file sets the memory limit, which then overrides a package's.
    pub has_memory_limit: bool,
    /// The `[students.NAME]` tables.
    pub adjustments: Vec<Adjustment>,
    /// The ids of the personal cases, for which each student gets a different input.
    pub personal: Vec<CaseId>,
    /// The problem's former names. An empty list is the teacher's statement that the problem is
    /// new, which silences the question of whether it was renamed.
    pub formerly: Option<Vec<ProblemId>>,
    /// The encoding that the file was read in, if that had to be guessed.
    pub guess: Option<Guess>,
}

/// How much students are told about a failed case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Feedback {
    #[default]
    Full,
    /// Every case is treated as secret.
    Verdict,
}

/// What students hand in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Accepts {
    Outputs,
    Programs,
}

/// How the cases of a problem or of a group share its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    /// Each case earns an equal share.
    Each,
    /// The points are earned only if all of the cases pass.
    All,
}

/// One `[groups.FOLDER]` table.
#[derive(Clone, Debug)]
pub struct GroupSettings {
    pub folder: String,
    pub line: usize,
    pub points: f64,
    pub scoring: Sharing,
}

/// One `[mistakes.NAME]` table: a wrong program, and the hint for students who make the same
/// mistake.
#[derive(Clone, Debug)]
pub struct MistakeSettings {
    pub name: String,
    pub program: ProgramPath,
    pub hint: String,
}

/// The path of one of the teacher's programs within the problem's folder, with the line of
/// `problem.toml` that names it. The program may be a file or a folder.
#[derive(Clone, Debug)]
pub struct ProgramPath {
    pub path: String,
    pub line: usize,
}

impl ProblemSettings {
    /// Parses and checks `problem.toml`. Empty `bytes` give the defaults.
    pub fn parse(
        problem: &ProblemId,
        path: ShownPath,
        bytes: &[u8],
        region: Region,
    ) -> Result<Self, Notice> {
        let document = Document::new(path, bytes, region)?;
        let raw: RawProblem = document.parse()?;
        let flags = raw
            .icpc_flags
            .as_ref()
            .map(|flags| flags.0)
            .unwrap_or_default();
        let fault = |key, message| Err(document.error(message).at_line(document.line_of(&[key])));
        if raw.compare != Some(Compare::Icpc) && flags != IcpcFlags::default() {
            return fault(
                "icpc_flags",
                "`icpc_flags` does nothing without compare = \"icpc\"; add that, or remove the flags",
            );
        }
        if raw.checker.is_some() && raw.compare.is_some() {
            return fault(
                "compare",
                "a `checker` decides alone whether an output is right; remove `compare`, or the checker",
            );
        }
        if raw.checker.is_none() && raw.checker_style.is_some() {
            return fault(
                "checker_style",
                "`checker_style` does nothing without a `checker`; add one, or remove this",
            );
        }
        if raw
            .time_limit_seconds
            .is_some_and(|seconds| seconds.thousandths() == 0)
        {
            return fault("time_limit_seconds", "`time_limit_seconds` must be above 0");
        }
        let written = raw.layer(Place::Problem, &document)?;
        let adjustments = raw.students.iter().map(|(student, raw)| Adjustment {
            student: names::composed(student.get_ref()),
            line: document.line_at(student.span().start),
            deadline: raw.deadline.map(|deadline| deadline.0),
            max_attempts: raw.max_attempts.map(|most| most.get() as u32),
            waive_late: raw.waive_late,
            points: raw.points.map(Number::get),
            comment: Some(raw.comment.trim())
                .filter(|comment| !comment.is_empty())
                .map(Into::into),
        });
        let tidy =
            |path: &str| names::composed(path.trim_start_matches("./").trim_end_matches('/'));
        let located = |path: &Spanned<String>| ProgramPath {
            path: tidy(path.get_ref()),
            line: document.line_at(path.span().start),
        };
        let program = |path: &Option<Spanned<String>>| path.as_ref().map(located);
        let mistakes = raw.mistakes.iter().map(|(name, raw)| MistakeSettings {
            name: names::composed(name),
            program: located(&raw.program),
            hint: raw.hint.split_whitespace().collect::<Vec<_>>().join(" "),
        });
        let groups = raw.groups.iter().map(|(folder, raw)| GroupSettings {
            folder: tidy(folder.get_ref()),
            line: document.line_at(folder.span().start),
            points: raw.points.get(),
            scoring: raw.scoring.unwrap_or(Sharing::All),
        });
        let mut groups: Vec<_> = groups.collect();
        groups.sort_by_key(|group| group.line);
        Ok(Self {
            solution: program(&raw.solution),
            validator: program(&raw.validator),
            checker: program(&raw.checker),
            generator: program(&raw.generator),
            mistakes: mistakes.collect(),
            groups,
            adjustments: adjustments.collect(),
            written,
            guess: document.guess.clone(),
            ..Self::from_raw(problem, &raw, flags)
        })
    }

    /// Recovers what it can from a file that has a fault: `accepts`, so that attempts are still
    /// stored, and `opens` and `duration`, so that the problem is not revealed early. If an `opens`
    /// is unreadable, the problem stays closed. If there are several, the latest holds for everyone.
    pub fn salvage(problem: &ProblemId, path: ShownPath, bytes: &[u8]) -> Self {
        let mut settings = Self::from_raw(problem, &RawProblem::default(), IcpcFlags::default());
        let Ok(document) = Document::new(path.clone(), bytes, Region::default()) else {
            return settings;
        };
        let source = Source {
            place: Place::Problem,
            path: path.into(),
            line: 1,
        };
        fn at<T>(source: &Source, value: Option<T>) -> Option<Written<T>> {
            let source = source.clone();
            value.map(|value| Written { value, source })
        }
        let accepts = match document.salvage(&["accepts"]).as_deref() {
            Some("programs") => Some(Accepts::Programs),
            Some("outputs") => Some(Accepts::Outputs),
            _ => None,
        };
        let opens = document
            .salvage_lines("opens")
            .map(|written| Time::parse(written).map_or(Timestamp::MAX.into(), |time| time.0));
        let duration = document.salvage_lines("duration").next();
        settings.written = Layer {
            accepts: at(&source, accepts),
            opens: at(&source, opens.max()),
            duration: at(
                &source,
                duration.map(|it| it.parse().unwrap_or(Period::days(1))),
            ),
            ..Layer::default()
        };
        settings
    }

    /// Fills in the terms that the problem's own file lacks, from its set or else the defaults. An
    /// `Err` says that the combined terms contradict each other. They are filled in even so, since
    /// they may keep the problem hidden.
    pub fn inherit(&mut self, rules: &CourseRules, set: Option<&ProblemSet>) -> Result<(), Notice> {
        self.set = set.map(|set| set.id.value.clone());
        let farther = set.map_or(&rules.defaults, |set| &set.terms);
        self.written = std::mem::take(&mut self.written).over(farther);
        self.written.clone().checked().map(drop)
    }

    /// What the problem is worth: its `points`, or else the sum of its groups' points.
    pub fn points(&self) -> f64 {
        let of_groups = self.groups.iter().map(|group| group.points);
        value(&self.written.points)
            .or(of_groups.reduce(|a, b| a + b))
            .unwrap_or(DEFAULT_POINTS)
    }

    pub fn feedback(&self) -> Feedback {
        value(&self.written.feedback).unwrap_or_default()
    }

    pub fn accepts(&self) -> Option<Accepts> {
        value(&self.written.accepts)
    }

    /// The class's deadline.
    pub fn deadline(&self) -> Option<Moment> {
        value(&self.written.deadline)
    }

    /// When the problem first opens for anyone, or `None` if it is open from the start.
    pub fn first_opening(&self) -> Option<Moment> {
        self.written.openings().min().flatten()
    }

    pub fn is_timed(&self) -> bool {
        self.written.duration.is_some()
    }

    /// The roster column that holds this problem's teams, or `None` if students work alone.
    pub fn teams(&self) -> Option<&TeamColumn> {
        self.written.teams.as_ref()?.value.as_ref()
    }

    /// Converts the plain settings. [`Self::parse`] adds the rest, most of which need line numbers
    /// from the document.
    fn from_raw(problem: &ProblemId, raw: &RawProblem, flags: IcpcFlags) -> Self {
        let solver = raw
            .solver
            .as_ref()
            .map_or_else(|| puzzle::named(problem.as_str()), |solver| solver.0);
        let usual = solver.map_or(DEFAULT_LIMITS, Puzzle::limits);
        Self {
            solver,
            comparison: raw.compare.map(|compare| {
                if compare == Compare::Icpc {
                    Comparison::Icpc(flags)
                } else {
                    Comparison::Lines
                }
            }),
            solution: None,
            validator: None,
            checker: None,
            checker_style: raw.checker_style.unwrap_or_default(),
            generator: None,
            mistakes: Vec::new(),
            counterexamples: raw.counterexamples.unwrap_or(true),
            allows_tries: raw.r#try.unwrap_or(true),
            scoring: raw.scoring,
            groups: Vec::new(),
            set: None,
            written: Layer::default(),
            has_memory_limit: raw.memory_limit_mib.is_some(),
            limits: RunLimits {
                cpu_ms: raw
                    .time_limit_seconds
                    .map_or(usual.cpu_ms, Number::thousandths),
                memory_mib: raw
                    .memory_limit_mib
                    .map_or(usual.memory_mib, WholeNumber::get),
            },
            has_time_limit: raw.time_limit_seconds.is_some(),
            adjustments: Vec::new(),
            personal: (1..=raw.personal.map_or(0, WholeNumber::get))
                .map(|number| CaseId::new(format!("{PERSONAL}{number}")))
                .collect(),
            guess: None,
            formerly: raw.formerly.as_ref().map(|all| {
                all.iter()
                    .map(|name| ProblemId::new(names::composed(name)))
                    .collect()
            }),
        }
    }
}

type RawPoints = Number<1_000_000>;
type RawMaxAttempts = WholeNumber<1, 1_000_000>;

table_with_terms! {
    /// The keys of `problem.toml`, as they are written.
    struct RawProblem {
        solver: Option<Solver>,
        compare: Option<Compare>,
        solution: Option<Spanned<String>>,
        validator: Option<Spanned<String>>,
        checker: Option<Spanned<String>>,
        checker_style: Option<CheckerStyle>,
        generator: Option<Spanned<String>>,
        scoring: Option<Sharing>,
        mistakes: BTreeMap<String, RawMistake>,
        counterexamples: Option<bool>,
        r#try: Option<bool>,
        groups: BTreeMap<Spanned<String>, RawGroup>,
        icpc_flags: Option<Flags>,
        time_limit_seconds: Option<Number<600>>,
        memory_limit_mib: Option<WholeNumber<8, 65_536>>,
        formerly: Option<Vec<String>>,
        personal: Option<WholeNumber<0, 50>>,
        students: BTreeMap<Spanned<String>, RawAdjustment>,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [groups.FOLDER] table")]
struct RawGroup {
    points: RawPoints,
    scoring: Option<Sharing>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [mistakes.NAME] table")]
struct RawMistake {
    program: Spanned<String>,
    hint: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Compare {
    Lines,
    Icpc,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [students.NAME] table")]
struct RawAdjustment {
    deadline: Option<Time>,
    max_attempts: Option<RawMaxAttempts>,
    waive_late: bool,
    points: Option<RawPoints>,
    comment: String,
}
