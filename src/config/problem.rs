//! One problem's settings.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use toml::Spanned;

use super::parse::Document;
use super::terms::{Adjustment, Section};
use super::values::{Flags, Number, Solver, Teams, Time, Whole};
use crate::check::{Comparison, IcpcFlags};
use crate::grading::{CheckerStyle, LateWork};
use crate::model::{CaseId, Moment, Notice, ProblemId, RunLimits, ShownPath};
use crate::names::{self, TeamColumn};
use crate::puzzle::{self, Puzzle};
use crate::text::{Guess, Region};

const DEFAULT_LIMITS: RunLimits = RunLimits {
    cpu_ms: 2_000,
    memory_mib: 256,
};
/// What personal cases are called, with a number, and what their group is called.
pub const PERSONAL: &str = "personal";
const DEFAULT_POINTS: f64 = 100.0;

#[derive(Clone)]
pub struct ProblemSettings {
    pub solver: Option<&'static dyn Puzzle>,
    /// Absent where the file leaves it to the package, or to the default.
    pub comparison: Option<Comparison>,
    pub solution: Option<ProgramPath>,
    pub validator: Option<ProgramPath>,
    pub checker: Option<ProgramPath>,
    pub checker_style: CheckerStyle,
    pub generator: Option<ProgramPath>,
    pub mistakes: Vec<MistakeSettings>,
    pub counterexamples: bool,
    pub scoring: Option<Sharing>,
    pub groups: Vec<GroupSettings>,
    pub(super) free_compile_errors: bool,
    pub points: f64,
    pub feedback: Feedback,
    pub accepts: Option<Accepts>,
    pub limits: RunLimits,
    pub has_time_limit: bool,
    pub has_memory_limit: bool,
    pub opens: Option<Moment>,
    pub deadline: Option<Moment>,
    pub(super) late_work: LateWork,
    pub(super) max_attempts: Option<u32>,
    pub adjustments: Vec<Adjustment>,
    pub sections: Vec<Section>,
    /// The roster column that holds this problem's teams, or `None` if students work alone.
    pub teams: Option<TeamColumn>,
    /// The line of `teams` in `problem.toml`, for notices about the column.
    pub teams_line: Option<usize>,
    /// The cases of which each student has their own.
    pub personal: Vec<CaseId>,
    /// Its earlier names. An empty list says that it had none.
    pub formerly: Option<Vec<ProblemId>>,
    /// How the file was read, if by a guess.
    pub guess: Option<Guess>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Feedback {
    #[default]
    Full,
    /// Every case is secret.
    Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Accepts {
    Outputs,
    Programs,
}

/// How cases share points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sharing {
    Each,
    All,
}

#[derive(Clone, Debug)]
pub struct GroupSettings {
    pub folder: String,
    pub line: usize,
    pub points: f64,
    pub scoring: Sharing,
}

#[derive(Clone, Debug)]
pub struct MistakeSettings {
    pub name: String,
    pub program: ProgramPath,
    pub hint: String,
}

/// A file or a folder in the problem's folder.
#[derive(Clone, Debug)]
pub struct ProgramPath {
    pub path: String,
    pub line: usize,
}

impl ProblemSettings {
    /// Empty `bytes` give the defaults.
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
                "a `checker` decides alone; remove `compare`, or the checker",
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
        if raw
            .opens
            .zip(raw.deadline)
            .is_some_and(|(opens, deadline)| opens.0.at >= deadline.0.at)
        {
            return fault(
                "opens",
                "`opens` must come before the `deadline`, or all work would be late",
            );
        }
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
        let sections = raw.sections.iter().map(|(name, raw)| Section {
            name: name.get_ref().clone(),
            line: document.line_at(name.span().start),
            deadline: raw.deadline.0,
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
            sections: sections.collect(),
            teams_line: document.line_of(&["teams"]),
            guess: document.guess.clone(),
            ..Self::from_raw(problem, &raw, flags)
        })
    }

    /// Enough to go on storing attempts while the file is broken, and to keep a problem shut that may not be open.
    pub fn salvage(problem: &ProblemId, path: ShownPath, bytes: &[u8]) -> Self {
        let document = Document::new(path, bytes, Region::default()).ok();
        let accepts = document
            .as_ref()
            .and_then(|document| document.salvage(&["accepts"]));
        let accepts = (accepts.as_deref() == Some("programs")).then_some(Accepts::Programs);
        let opens = document
            .as_ref()
            .and_then(|document| document.salvage_line("opens"));
        let opens =
            opens.map(|written| Time::parse(written).unwrap_or(Time(Timestamp::MAX.into())));
        Self::from_raw(
            problem,
            &RawProblem {
                accepts,
                opens,
                ..RawProblem::default()
            },
            IcpcFlags::default(),
        )
    }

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
            scoring: raw.scoring,
            groups: Vec::new(),
            free_compile_errors: raw.free_compile_errors,
            has_memory_limit: raw.memory_limit_mib.is_some(),
            points: raw
                .points
                .map(Number::get)
                .or(raw
                    .groups
                    .values()
                    .map(|group| group.points.get())
                    .reduce(|a, b| a + b))
                .unwrap_or(DEFAULT_POINTS),
            feedback: raw.feedback,
            accepts: raw.accepts,
            limits: RunLimits {
                cpu_ms: raw
                    .time_limit_seconds
                    .map_or(usual.cpu_ms, Number::thousandths),
                memory_mib: raw.memory_limit_mib.map_or(usual.memory_mib, Whole::get),
            },
            has_time_limit: raw.time_limit_seconds.is_some(),
            opens: raw.opens.map(|opens| opens.0),
            deadline: raw.deadline.map(|deadline| deadline.0),
            late_work: raw
                .late_penalty
                .map_or(LateWork::EarnsNothing, |lost| LateWork::Penalty(lost.get())),
            max_attempts: raw.max_attempts.map(|most| most.get() as u32),
            adjustments: Vec::new(),
            sections: Vec::new(),
            teams: raw.teams.0.clone(),
            teams_line: None,
            personal: (1..=raw.personal.map_or(0, Whole::get))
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

type Worth = Number<1_000_000>;
type Attempts = Whole<1, 1_000_000>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    groups: BTreeMap<Spanned<String>, RawGroup>,
    free_compile_errors: bool,
    icpc_flags: Option<Flags>,
    points: Option<Worth>,
    feedback: Feedback,
    opens: Option<Time>,
    deadline: Option<Time>,
    late_penalty: Option<Number<1>>,
    max_attempts: Option<Attempts>,
    accepts: Option<Accepts>,
    time_limit_seconds: Option<Number<600>>,
    memory_limit_mib: Option<Whole<8, 65_536>>,
    formerly: Option<Vec<String>>,
    teams: Teams,
    personal: Option<Whole<0, 50>>,
    sections: BTreeMap<Spanned<String>, RawSection>,
    students: BTreeMap<Spanned<String>, RawAdjustment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [sections.NAME] table")]
struct RawSection {
    deadline: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [groups.FOLDER] table")]
struct RawGroup {
    points: Worth,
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
    max_attempts: Option<Attempts>,
    waive_late: bool,
    points: Option<Worth>,
    comment: String,
}
