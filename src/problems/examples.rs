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
    /// The rules that only say `use_for_time_limit: false`. Their cases are not timed.
    pub exemptions: Vec<Expectation>,
}

impl Example {
    /// The expectations that forbid the example to run out of time.
    pub fn bounds(&self) -> impl Iterator<Item = &Expectation> {
        let is_exempt = self.exemptions.iter().any(|rule| rule.scope.is_none());
        self.expectations
            .iter()
            .filter(move |rule| !is_exempt && rule.bounds_time_limit())
    }

    /// Whether the example has to give a wrong answer, to crash or to fail to compile on the cases
    /// on which it is timed.
    pub fn is_wrong(&self) -> bool {
        let lacks_accepted = |verdicts: &Vec<Verdict>| !verdicts.contains(&Verdict::Accepted);
        self.bounds().all(|rule| {
            rule.permitted
                .iter()
                .chain(&rule.required)
                .any(lacks_accepted)
        })
    }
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
    use_for_time_limit: Option<String>,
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
        .and_then(|yaml| Ok(checked(yaml.with_spellings()?)?))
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

/// Returns the file's rules, or an error for the first thing in them that would have no effect.
fn checked(yaml: Yaml<Rules>) -> Result<Rules, Notice> {
    for (pattern, rule) in &yaml.value {
        if let Some(fault) = rule.as_ref().and_then(|rule| rule.fault(pattern)) {
            return Err(yaml.error(
                pattern,
                format!("{fault}. No rule in this file is used until that is corrected"),
            ));
        }
    }
    Ok(yaml.value)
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
    let mut exemptions = Vec::new();
    for (pattern, rule) in rules
        .iter()
        .filter_map(|(pattern, rule)| Some((pattern, rule.as_ref()?)))
    {
        if !glob(pattern).is_some_and(|glob| glob.is_match(folder) || glob.is_match(&name)) {
            continue;
        }
        entry_point = rule.entrypoint.as_deref().or(entry_point);
        language = rule.language.as_deref().or(language);
        // A pattern may take back the exemption that a wider one such as `accepted/*` gave.
        if rule.time_use_is("lower") || rule.time_use_is("true") {
            exemptions.clear();
        }
        let own = rule.expectation(None);
        // Beside a folder's name, `use_for_time_limit` belongs to the folder's default expectation.
        let is_default = pattern == folder && default_expectation(folder, version).is_some();
        exemptions.extend((rule.is_exemption() && !is_default).then(|| own.clone()));
        // A pattern that is just the folder's name, such as `accepted`, overrides that folder's
        // default expectation. Any other pattern adds a further expectation.
        match expectations.first_mut().filter(|_| is_default) {
            Some(usual) => {
                *usual = Expectation {
                    permitted: own.permitted.clone().or(usual.permitted.take()),
                    required: own.required.clone().or(usual.required.take()),
                    ..own
                }
            }
            None => expectations.extend(rule.expects_anything().then_some(own)),
        }
        for (cases, rule) in rule.nested().flatten() {
            let nested = rule.expectation(glob(cases));
            exemptions.extend(rule.is_exemption().then(|| nested.clone()));
            expectations.extend(rule.expects_anything().then_some(nested));
        }
    }
    if expectations.is_empty() || name.ends_with(".disabled") {
        return Ok(None);
    }
    let mut languages = files.config.languages.iter();
    let named = language.map(|code| languages.find(|it| language_code(&it.name) == code));
    let options = ReadOptions {
        entry: entry_point,
        language: named.flatten(),
        constants: package.map(|package| &package.constants),
        ..ReadOptions::default()
    };
    let read = match named {
        Some(None) => None,
        _ => programs::read(files, entry, &options)?,
    };
    let program = read.map(|read| (read.language, read.sources));
    Ok(Some(Example {
        name,
        program,
        expectations,
        exemptions,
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
    /// Lists the rules for some of the cases, each with its pattern.
    fn nested(&self) -> impl Iterator<Item = serde_json::Result<(&str, Self)>> {
        let rules = self
            .rest
            .iter()
            .filter(|(key, value)| *key != "authors" && value.is_object());
        rules.map(|(cases, rule)| Ok((cases.as_str(), Self::deserialize(rule)?)))
    }

    /// Says what is wrong with this rule or with its `pattern`, if anything is.
    fn fault(&self, pattern: &str) -> Option<String> {
        let mut codes = self.permitted.iter().chain(&self.required).flat_map(words);
        let mut unknown_keys = self.rest.iter().filter(|(key, value)| {
            !["authors", "model_solution"].contains(&key.as_str())
                && !value.is_object()
                && !value.is_null()
        });
        if glob(pattern).is_none() {
            Some(format!("`{pattern}` is not a valid pattern"))
        } else if let Some(code) = codes.find(|code| Verdict::from_code(code).is_none()) {
            Some(format!(
                "`{code}` is not a verdict, such as AC, WA, TLE or RTE"
            ))
        } else if let Some((key, _)) = unknown_keys.next() {
            Some(format!("the key `{key}` is not known"))
        } else {
            self.nested().find_map(|nested| match nested {
                Ok((cases, rule)) => rule.fault(cases),
                Err(error) => Some(error.to_string()),
            })
        }
    }

    fn time_use_is(&self, word: &str) -> bool {
        self.use_for_time_limit
            .as_ref()
            .is_some_and(|value| value.eq_ignore_ascii_case(word))
    }

    fn is_exemption(&self) -> bool {
        self.time_use_is("false") && self.permitted.is_none() && self.required.is_none()
    }

    fn expects_anything(&self) -> bool {
        self.permitted.is_some()
            || self.required.is_some()
            || self.score.is_some()
            || self.message.is_some()
            || self.time_use_is("lower")
            || self.time_use_is("upper")
    }

    /// Converts the rule to an expectation for the cases that `scope` matches, or for all cases.
    fn expectation(&self, scope: Option<GlobSet>) -> Expectation {
        let scores: Vec<f64> = self
            .score
            .iter()
            .flat_map(words)
            .filter_map(|score| score.parse().ok())
            .collect();
        // The format defines `lower` and `upper` as short for these verdicts.
        let mut permitted = self.permitted.as_ref().map(verdicts);
        if self.time_use_is("lower") {
            permitted
                .get_or_insert_with(|| verdicts(&"AC WA RTE".into()))
                .retain(|verdict| *verdict != Verdict::TimeLimit);
        }
        let required = self.required.as_ref().map(verdicts);
        Expectation {
            scope,
            permitted,
            required: required.or(self.time_use_is("upper").then(|| vec![Verdict::TimeLimit])),
            is_untimed: self.time_use_is("false"),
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
