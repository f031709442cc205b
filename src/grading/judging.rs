//! Gives one attempt its verdict on each case, and prepares a student's program for running.

use std::sync::Arc;

use super::facts::Inquiry;
use super::trial::Trial;
use super::{Case, CompareSpec, Need, Problem, ProgramRules, Task, skipping};
use crate::check::Finding;
use crate::model::message::{Names, Remark};
use crate::model::{
    Attempt, Blob, Content, CrashSite, Input, Language, Message, NamedFile, Program, Purpose,
    RunSpec, Sources, Verdict,
};
use crate::names;
use crate::text::Region;

/// A file that the teacher includes under one of these names is a driver: it becomes the entry
/// point, and calls the student's code.
const DRIVERS: [&str; 8] = [
    "__main__.py",
    "main.py",
    "Main.java",
    "Main.kt",
    "main.kt",
    "main.js",
    "main.rs",
    "main.go",
];

/// A verdict, and what explains it.
#[derive(Clone, Debug)]
pub struct Judged {
    pub finding: Finding,
    /// The comparison whose diff can be shown, if the output failed one.
    pub diff: Option<CompareSpec>,
    /// What the compiler or the program wrote to standard error.
    pub log: Option<Arc<str>>,
    /// What likely led to the failure.
    pub cause: Option<Box<Message>>,
    pub crash_site: Option<Box<CrashSite>>,
    /// What the checker says to the student.
    pub for_student: Option<Arc<str>>,
    /// What the checker says to the teacher alone.
    pub for_teacher: Option<Arc<str>>,
    /// The score that the checker gave, if any. [`super::Scored`] says what it means.
    pub score: Option<f64>,
}

impl From<Finding> for Judged {
    fn from(finding: Finding) -> Self {
        Self {
            finding,
            diff: None,
            log: None,
            cause: None,
            crash_site: None,
            for_student: None,
            for_teacher: None,
            score: None,
        }
    }
}

impl Judged {
    pub fn has_details(&self) -> bool {
        self.diff.is_some()
            || self.log.is_some()
            || self.for_student.is_some()
            || self.for_teacher.is_some()
    }

    /// The sentences to show with the verdict. The line on which the student's code crashed comes
    /// first.
    pub fn remarks(&self) -> impl Iterator<Item = Message> {
        let site = self
            .crash_site
            .as_deref()
            .cloned()
            .map(|site| Remark::Crashed(site).into());
        let read_as = self
            .finding
            .read_as
            .clone()
            .map(|guess| Remark::ReadAs(guess).into());
        [
            site,
            self.finding.remark.clone(),
            self.cause.as_deref().cloned(),
            read_as,
        ]
        .into_iter()
        .flatten()
    }

    pub(super) fn pending() -> Self {
        Finding::bare(Verdict::Pending).into()
    }

    /// A judge error. Only the teacher is shown the cause.
    pub(super) fn fault(cause: impl Into<Message>) -> Self {
        Finding::remarking(Verdict::JudgeError, cause).into()
    }
}

/// Judges an attempt, and returns one result for each of `cases`. `ask` makes the need for a
/// missing run: [`Need::Run`] to have it made, or [`Need::Recall`] only to look it up.
pub(super) fn judge_attempt(
    problem: &Problem,
    cases: &[Case],
    attempt: &Attempt,
    ask: fn(RunSpec) -> Need,
    inquiry: &mut Inquiry,
) -> Vec<Judged> {
    let on_every_case = |finding: Finding| vec![finding.into(); cases.len()];
    let file = match attempt.content {
        Content::Stored { blob, .. } => blob,
        Content::TooLarge { size } => {
            let remark = Remark::FileTooLarge {
                bytes: size,
                limit_mib: problem.max_file_bytes >> 20,
            };
            return on_every_case(Finding::remarking(Verdict::OutputLimit, remark));
        }
        Content::Refused(refusal) => {
            return on_every_case(Finding::remarking(
                Verdict::Invalid,
                Remark::Refused(refusal),
            ));
        }
    };
    let mut trial = Trial {
        task: &problem.task,
        region: problem.region,
        ask,
        inquiry,
    };
    match &problem.task {
        Task::Outputs(checker) => cases
            .iter()
            .map(|case| trial.output_file(checker, case, Input::Document(file, problem.region)))
            .collect(),
        Task::Programs(rules, _) | Task::Interactive(rules, _) => {
            match submission_spec(rules, attempt, file, problem.region) {
                Ok(spec) => skipping::judge(&mut trial, &spec, cases, &problem.scoring),
                Err(finding) => on_every_case(*finding),
            }
        }
    }
}

/// The verdict of the whole attempt: a judge error if any case has one, and otherwise the first
/// failure or `Accepted`. Without a judge error, it is `None` while any case is pending.
pub(super) fn overall_verdict(judged: &[Judged]) -> Option<Verdict> {
    let mut verdicts = judged.iter().map(|it| it.finding.verdict);
    if verdicts
        .clone()
        .any(|verdict| verdict == Verdict::JudgeError)
    {
        Some(Verdict::JudgeError)
    } else if verdicts.clone().any(|verdict| verdict == Verdict::Pending) {
        None
    } else {
        Some(
            verdicts
                .find(|verdict| verdict.is_failure())
                .unwrap_or(Verdict::Accepted),
        )
    }
}

/// Hides the verdicts of an attempt that is free, or that may yet turn out to be free.
///
/// An attempt with a judge error on any case does not count towards the limit. If its other verdicts
/// were shown, a student who can crash the checker would have unlimited guesses. For the same
/// reason, verdicts that a checker gives are shown only once all of them are in.
pub(super) fn withhold_while_free(judged: &mut [Judged], task: &Task) {
    let first_with = |verdict| judged.iter().find(|it| it.finding.verdict == verdict);
    let awaited = || first_with(Verdict::Pending).filter(|_| task.checker_program().is_some());
    if let Some(for_every_case) = first_with(Verdict::JudgeError).or_else(awaited).cloned() {
        judged.fill(for_every_case);
    }
}

/// How to run an attempt's program, whose entry point is in the file `entry`. An `Err` is the
/// finding for every case, if the program cannot be run.
pub(super) fn submission_spec(
    rules: &ProgramRules,
    attempt: &Attempt,
    entry: Blob,
    region: Region,
) -> Result<RunSpec, Box<Finding>> {
    let language = names::language_of(&attempt.path, &rules.languages).ok_or_else(|| {
        let remark =
            "a stored program's language is no longer set up. Restore it under [languages] in config.toml";
        Finding::remarking(Verdict::JudgeError, remark)
    })?;
    if let Some(sources) = &attempt.sources {
        return rules.submission_as_named(language, Sources::clone(sources), region, None);
    }
    let name = names::without_txt(attempt.path.rsplit('/').next().unwrap_or_default()).to_owned();
    rules.submission(
        language,
        Sources {
            units: vec![NamedFile { name, blob: entry }],
            others: Vec::new(),
        },
        region,
    )
}

impl ProgramRules {
    /// How to run a program under these rules. The spec does not yet name a case's input. An `Err`
    /// is the finding for every case, if the program is too large or its language is not allowed.
    pub(super) fn submission(
        &self,
        language: &Arc<Language>,
        mut sources: Sources,
        region: Region,
    ) -> Result<RunSpec, Box<Finding>> {
        // A single file loses its name, so that classmates who hand in the same content under
        // different names share its runs.
        let mut lone_file_name = None;
        if sources.files().count() == 1 && !self.included.contains_key(&language.name) {
            lone_file_name = Some(sources.units[0].name.clone());
            sources = Sources::single(sources.units[0].blob);
        }
        self.submission_as_named(language, sources, region, lone_file_name)
    }

    /// Like [`Self::submission`], but even a lone file keeps its name.
    fn submission_as_named(
        &self,
        language: &Arc<Language>,
        sources: Sources,
        region: Region,
        lone_file_name: Option<String>,
    ) -> Result<RunSpec, Box<Finding>> {
        let refused = |remark| Err(Finding::remarking(Verdict::CompileError, remark).into());
        if sources.size() > self.source_bytes {
            return refused(Remark::SourceTooLarge {
                limit_kib: self.source_bytes >> 10,
            });
        }
        if let Some(allowed) = self
            .allowed
            .as_ref()
            .filter(|allowed| !allowed.contains(&language.name))
        {
            return refused(Remark::LanguageNotAllowed {
                allowed: Names::of(allowed),
            });
        }
        let sources = match self.included.get(&language.name) {
            Some(included) => with_included(sources, included, language),
            None => sources,
        };
        let program =
            Program::with_lone_file_name(language.clone(), sources, region, lone_file_name);
        Ok(RunSpec::new(
            &program,
            Purpose::Submission(self.confinement),
            self.limits_for(language),
            self.output_bytes,
        ))
    }
}

/// Adds the teacher's included files to a program. An included file replaces a student's file of
/// the same name, and a driver is moved to the front to become the entry point.
fn with_included(
    mut sources: Sources,
    included: &[NamedFile],
    language: &Arc<Language>,
) -> Sources {
    for file in included {
        let is_code = names::language_of(&file.name, std::slice::from_ref(language)).is_some();
        match sources
            .units
            .iter_mut()
            .chain(&mut sources.others)
            .find(|own| own.name == file.name)
        {
            Some(own) => own.blob = file.blob,
            None if is_code => sources.units.push(file.clone()),
            None => sources.others.push(file.clone()),
        }
    }
    let is_driver = |unit: &NamedFile| DRIVERS.contains(&&*unit.name) && included.contains(unit);
    sources.units.sort_by_key(|unit| !is_driver(unit));
    sources
}
