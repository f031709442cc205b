//! Reads a problem's example programs from `submissions/<verdict>/`, with the verdicts that each is
//! expected to get.
//!
//! `audit` checks these expectations. A package with no time limit also gets one by timing its
//! examples.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use serde_json::Value;

use super::files::Files;
use super::package::yaml::{Yaml, words};
use super::package::{Package, Version, language_code};
use super::programs::{self, ReadOptions};
use crate::grading::examples::Expectation;
use crate::model::{Language, Notice, Sources, Verdict};
use crate::workspace::teacher_file::Unread;
use crate::workspace::{Entry, Kind};

const ROOT: &str = "submissions";

/// The example programs of one problem.
#[derive(Default)]
pub struct Examples {
    pub all: Vec<Example>,
    /// Faults in reading the examples. They do not stop grading, so only `audit` reports them.
    pub faults: Vec<Notice>,
}

pub struct Example {
    /// The path below `submissions/`, such as `accepted/model.py`.
    pub name: String,
    /// `None` if the example is not in any configured language.
    pub program: Option<(Arc<Language>, Sources)>,
    pub expectations: Vec<Expectation>,
    /// Whether the example is timed to work out a time limit, which it must then pass.
    pub bounds_time_limit: bool,
}

/// One rule of `submissions.yaml`. It applies to the examples that its pattern matches or, if it is
/// nested in another rule, to some of their cases.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RawRule {
    language: Option<String>,
    entrypoint: Option<String>,
    permitted: Option<Value>,
    required: Option<Value>,
    score: Option<Value>,
    message: Option<String>,
    use_for_time_limit: Option<Value>,
    /// Nested rules, keyed by a pattern of cases, and any keys that dropjudge does not use.
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

/// The contents of `submissions.yaml`, keyed by a pattern of examples.
type Rules = BTreeMap<String, Option<RawRule>>;

pub fn read(files: &mut Files, package: Option<&Package>) -> Examples {
    let mut examples = Examples::default();
    let mut note_fault = |unread| {
        examples
            .faults
            .extend(if let Unread::Faulty(notice) = unread {
                Some(notice)
            } else {
                None
            })
    };
    let rules = Yaml::<Rules>::read(files, &format!("{ROOT}/submissions.yaml"), None)
        .map(|yaml| yaml.value)
        .map_err(&mut note_fault)
        .unwrap_or_default();
    for folder in files
        .children(ROOT)
        .into_iter()
        .filter(|entry| entry.kind == Kind::Folder)
    {
        for entry in files.children(&folder.path) {
            match example(files, package, &rules, folder.name(), entry) {
                Ok(example) => examples.all.extend(example),
                Err(unread) => note_fault(unread),
            }
        }
    }
    examples
}

/// Reads one example and collects its expectations. Returns `None` if it has no expectations, or if
/// its name ends in `.disabled`.
fn example(
    files: &mut Files,
    package: Option<&Package>,
    rules: &Rules,
    folder: &str,
    entry: &Entry,
) -> Result<Option<Example>, Unread> {
    let name = format!("{folder}/{}", entry.name());
    let version = package.map_or(Version::Legacy, |package| package.version);
    let mut expectations = Vec::from_iter(default_expectation(folder, version));
    let mut entry_point = None;
    let mut language = None;
    let mut timed = None;
    for (pattern, rule) in rules
        .iter()
        .filter_map(|(pattern, rule)| Some((pattern, rule.as_ref()?)))
    {
        if !glob(pattern).is_some_and(|glob| glob.is_match(folder) || glob.is_match(&name)) {
            continue;
        }
        entry_point = rule.entrypoint.as_deref().or(entry_point);
        language = rule.language.as_deref().or(language);
        timed = rule
            .use_for_time_limit
            .as_ref()
            .map(|value| value == "lower" || value == true && folder == "accepted")
            .or(timed);
        let own = rule.expectation(None);
        // A pattern that is just the folder's name, such as `accepted`, overrides that folder's
        // default expectation. Any other pattern adds a further expectation.
        match expectations
            .first_mut()
            .filter(|_| pattern == folder && default_expectation(folder, version).is_some())
        {
            Some(usual) => {
                *usual = Expectation {
                    permitted: own.permitted.clone().or(usual.permitted.take()),
                    required: own.required.clone().or(usual.required.take()),
                    ..own
                }
            }
            None => expectations.extend(rule.expects_anything().then_some(own)),
        }
        for (cases, rule) in rule
            .rest
            .iter()
            .filter(|(key, value)| *key != "authors" && value.is_object())
        {
            let rule = RawRule::deserialize(rule)
                .ok()
                .filter(RawRule::expects_anything);
            expectations.extend(
                rule.zip(glob(cases))
                    .map(|(rule, cases)| rule.expectation(Some(cases))),
            );
        }
    }
    if expectations.is_empty() || name.ends_with(".disabled") {
        return Ok(None);
    }
    let options = ReadOptions {
        entry: entry_point,
        constants: package.map(|package| &package.constants),
        ..ReadOptions::default()
    };
    let read = programs::read(files, entry, &options)?
        .filter(|read| language.is_none_or(|code| code == language_code(&read.language.name)));
    let is_right = expectations
        .iter()
        .any(|it| it.scope.is_none() && it.permitted.as_deref() == Some(&[Verdict::Accepted]));
    let program = read.map(|read| (read.language, read.sources));
    Ok(Some(Example {
        name,
        program,
        expectations,
        bounds_time_limit: timed.unwrap_or(is_right),
    }))
}

/// Returns the default expectation for the examples in a folder such as `wrong_answer`. Every case
/// must get a `permitted` verdict, and at least one case a `required` verdict.
fn default_expectation(folder: &str, version: Version) -> Option<Expectation> {
    let (permitted, required) = match (folder, version) {
        ("accepted", _) => ("AC", "AC WA TLE RTE"),
        ("wrong_answer", _) => ("AC WA", "WA"),
        ("time_limit_exceeded", Version::Current) => ("AC TLE", "TLE"),
        ("time_limit_exceeded", Version::Legacy) => ("AC WA TLE", "TLE"),
        ("run_time_error", Version::Current) => ("AC RTE", "RTE"),
        ("run_time_error", Version::Legacy) => ("AC WA TLE RTE", "RTE"),
        ("rejected", _) => ("AC WA TLE RTE", "WA TLE RTE"),
        ("brute_force", _) => ("AC TLE RTE", "TLE RTE"),
        ("compile_error" | "compiler_error", _) => ("CE", "CE"),
        ("partially_accepted", _) => {
            return Some(Expectation {
                is_partial: true,
                ..Expectation::default()
            });
        }
        _ => return None,
    };
    Some(Expectation {
        permitted: Some(verdicts(&permitted.into())),
        required: Some(verdicts(&required.into())),
        ..Expectation::default()
    })
}

impl RawRule {
    fn expects_anything(&self) -> bool {
        self.permitted.is_some()
            || self.required.is_some()
            || self.score.is_some()
            || self.message.is_some()
    }

    /// Converts the rule to an expectation for the cases that `scope` matches, or for all cases.
    fn expectation(&self, scope: Option<GlobSet>) -> Expectation {
        let scores: Vec<f64> = self
            .score
            .iter()
            .flat_map(words)
            .filter_map(|score| score.parse().ok())
            .collect();
        Expectation {
            scope,
            permitted: self.permitted.as_ref().map(verdicts),
            required: self.required.as_ref().map(verdicts),
            score: scores.first().copied().zip(scores.last().copied()),
            is_partial: false,
            message: self.message.clone(),
        }
    }
}

fn verdicts(codes: &Value) -> Vec<Verdict> {
    words(codes)
        .iter()
        .filter_map(|code| Verdict::from_code(code))
        .collect()
}

fn glob(pattern: &str) -> Option<GlobSet> {
    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build()
        .ok()?;
    GlobSet::builder().add(glob).build().ok()
}
