//! Reads the settings under a package's `data/`, and works out how each case is run and compared.
//!
//! A folder's settings are in `testdata.yaml` or `test_group.yaml`. A case may also have its own
//! `<case>.yaml`, and extra files in `<case>.files/`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::groups::DraftScoring;
use super::metadata::Feature;
use super::yaml::{Yaml, words};
use super::{Package, Version, groups, named_files, unhonoured};
use crate::check::{Comparison, IcpcFlags};
use crate::config::ProblemSettings;
use crate::grading::{CaseSetup, Scored, Scoring, Task, Validator};
use crate::model::{CaseId, Notice};
use crate::problems::definition::{Definition, DefinitionBuilder};
use crate::problems::plan::Setup;
use crate::workspace::teacher_file::Unread;

/// The keys of a group's or a case's settings file, in both formats.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawGroup {
    args: Option<Value>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<Value>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Value>,
    pub max_score: Option<Value>,
    pub score_aggregation: Option<String>,
    pub require_pass: Value,
    pub scoring: Option<DraftScoring>,
    pub on_reject: Option<String>,
    pub grading: Option<String>,
    pub grader_flags: Option<Value>,
    pub accept_score: Option<Value>,
    pub reject_score: Option<Value>,
    pub range: Option<Value>,
    static_validation_score: Option<Value>,
    // The remaining keys do not affect judging.
    static_validator_args: IgnoredAny,
    answer_validator_args: IgnoredAny,
    input_visualizer_args: IgnoredAny,
    output_visualizer_args: IgnoredAny,
    pub full_feedback: Option<Value>,
    hint: IgnoredAny,
    description: IgnoredAny,
}

/// The settings files, each keyed by the path below `data/` of its folder or case.
#[derive(Default)]
pub struct DataSettings {
    /// The key for `data/` itself is empty.
    pub groups: BTreeMap<String, Yaml<RawGroup>>,
    pub cases: BTreeMap<String, Yaml<RawGroup>>,
}

impl DataSettings {
    /// Finds a setting in the nearest group at or above the folder `path` that has it. The group's
    /// file is returned too, so that an error can point to it.
    pub fn inherited<'a, T>(
        &'a self,
        path: &str,
        pick: impl Fn(&'a RawGroup) -> Option<T>,
    ) -> Option<(T, &'a Yaml<RawGroup>)> {
        let upward = std::iter::successors(Some(path), |path| {
            (!path.is_empty()).then(|| folder_of(path))
        });
        upward
            .filter_map(|path| self.groups.get(path))
            .find_map(|yaml| Some((pick(&yaml.value)?, yaml)))
    }

    /// Finds a setting in the case's own file, or else in the nearest group above the case.
    fn of_case<'a, T>(
        &'a self,
        case: &CaseId,
        pick: impl Fn(&'a RawGroup) -> Option<T>,
    ) -> Option<(T, &'a Yaml<RawGroup>)> {
        let own = self.cases.get(case.as_str());
        own.and_then(|yaml| Some((pick(&yaml.value)?, yaml)))
            .or_else(|| self.inherited(folder_of(case.as_str()), pick))
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl Package {
    /// Returns each case's setup, and the package's scoring. `has_own_scoring` means that
    /// `problem.toml` sets the scoring, and the package's scores are then ignored.
    pub fn test_data(
        &self,
        builder: &mut DefinitionBuilder,
        definition: &Definition,
        cases: &[CaseId],
        has_own_scoring: bool,
    ) -> Result<(Vec<Setup>, Scoring), Unread> {
        let settings = self.read_settings(builder, cases)?;
        unhonoured::warn_of_presentation(&settings, builder.files);
        let (scoring, scored) = if has_own_scoring {
            Default::default()
        } else {
            self.check_scoring_keys(&settings)?;
            match self.has(Feature::Scoring) {
                true => groups::scoring(self, &settings, cases)?,
                false => (groups::pass_fail_scoring(&settings, cases), HashMap::new()),
            }
        };
        let setups = cases.iter().map(|case| {
            let inherited = |pick: fn(&RawGroup) -> Option<&Value>| settings.of_case(case, pick);
            let flags = inherited(|raw| raw.output_validator_args.as_ref());
            let own_flags = flags
                .map(|(value, _)| words(value.get("flags").unwrap_or(value)))
                .unwrap_or_default();
            let mut checker_args =
                [words(&self.metadata.value.validator_flags), own_flags].concat();
            let comparison = self
                .comparison(builder.settings, &definition.task, &checker_args)
                .map_err(|fault| {
                    flags.map_or_else(
                        || self.metadata.error("validator_flags", &fault),
                        |(_, yaml)| yaml.error("output_validator_args", &fault),
                    )
                })?;
            // The package's arguments are not meant for a checker that `problem.toml` names.
            if builder.settings.checker.is_some() {
                checker_args.clear();
            }
            let for_validators =
                inherited(|raw| raw.input_validator_args.as_ref()).map(|(value, _)| value);
            let setup = CaseSetup {
                args: inherited(|raw| raw.args.as_ref())
                    .map(|(value, _)| words(value))
                    .unwrap_or_default(),
                files: named_files(
                    builder.files,
                    &format!("data/{}.files", case.as_str()),
                    None,
                )?,
                checker_args,
                validator_args: definition
                    .roles
                    .validators
                    .iter()
                    .map(|validator| args_for(validator, for_validators))
                    .collect(),
                scored: scored.get(case).copied().unwrap_or(Scored::Ignored),
            };
            Ok((comparison, Arc::new(setup)))
        });
        Ok((setups.collect::<Result<_, Unread>>()?, scoring))
    }

    /// Decides how a case's output is read and compared, given the arguments for its output
    /// validator. An `Err` says what is wrong with those arguments.
    fn comparison(
        &self,
        settings: &ProblemSettings,
        task: &Task,
        args: &[String],
    ) -> Result<Comparison, String> {
        if let Some(comparison) = settings.comparison {
            return Ok(comparison);
        }
        if task.checker_program().is_some() {
            // The checker gives the verdict, so the comparison only decides what the checker gets.
            return Ok(match self.has_metadata && settings.checker.is_none() {
                true => Comparison::Icpc(IcpcFlags::default().reading_bytes()),
                false => Comparison::Lines,
            });
        }
        if !self.has_metadata && args.is_empty() {
            return Ok(Comparison::Lines);
        }
        let flags: IcpcFlags = without_overridden_tolerances(args).parse()?;
        // The encoding of an output file was chosen by the student's shell or editor, and not by
        // their program. Such a file is therefore still decoded before it is compared.
        Ok(Comparison::Icpc(match task {
            Task::Programs(..) if self.has_metadata => flags.reading_bytes(),
            _ => flags,
        }))
    }

    fn read_settings(
        &self,
        builder: &mut DefinitionBuilder,
        cases: &[CaseId],
    ) -> Result<DataSettings, Unread> {
        let mut settings = DataSettings::default();
        let cases: HashSet<_> = cases.iter().map(CaseId::as_str).collect();
        for file in builder.files.below("data") {
            let Some(stem) = file.path["data/".len()..].strip_suffix(".yaml") else {
                continue;
            };
            let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
            let is_judged = folder.is_empty()
                || ["sample", "secret"].contains(&folder.split('/').next().unwrap_or_default());
            let (table, subject) = match name {
                _ if folder.contains(".files") => continue,
                "testdata" | "test_group" if is_judged => (&mut settings.groups, folder),
                _ if cases.contains(stem) => (&mut settings.cases, stem),
                _ if is_judged => {
                    let message = format!(
                        "these settings are not read, because there is no {name}.in beside them. A folder's settings belong inside it, in test_group.yaml or the legacy testdata.yaml"
                    );
                    builder.files.warn(&file.path, &message);
                    continue;
                }
                _ => continue,
            };
            let yaml = Yaml::<RawGroup>::read(builder.files, &file.path, Some(&self.constants))?
                .with_spellings()?;
            if yaml.value.static_validation_score.is_some() {
                return Err(yaml
                    .error(
                        "static_validation_score",
                        "static validators are not supported",
                    )
                    .into());
            }
            if let Some(other) = table.insert(subject.to_owned(), yaml) {
                return Err(other
                    .error(
                        "",
                        "another file sets the same group; remove one of testdata.yaml and test_group.yaml",
                    )
                    .into());
            }
        }
        let clash = settings
            .groups
            .keys()
            .find(|name| cases.contains(name.as_str()));
        if let Some(name) = clash.filter(|_| self.version == Version::Current) {
            let message = format!(
                "this case has the same name as the group in the folder data/{name}/, which the format forbids. Rename the case or the folder"
            );
            return Err(
                Notice::error(builder.files.shown(&format!("data/{name}.in")), message).into(),
            );
        }
        Ok(settings)
    }
}

/// Joins the flags with spaces, leaving out any tolerance that is given again later, and its value.
/// This lets a legacy group override a tolerance from `problem.yaml`.
fn without_overridden_tolerances(flags: &[String]) -> String {
    let is_overridden =
        |at: usize| flags[at].ends_with("_tolerance") && flags[at + 1..].contains(&flags[at]);
    let kept = (0..flags.len()).filter(|at| !(at.saturating_sub(1)..=*at).any(is_overridden));
    kept.map(|at| flags[at].as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Picks one validator's arguments from `input_validator_args`. That setting holds either the
/// arguments for every validator, or a map that names validators. A validator from `problem.toml`
/// gets no arguments.
fn args_for(validator: &Validator, args: Option<&Value>) -> Vec<String> {
    let file = validator.tool.name.rsplit('/').next().unwrap_or_default();
    let names = [file, file.split('.').next().unwrap_or(file)];
    match args.filter(|_| validator.is_from_package) {
        Some(Value::Object(map)) => {
            let named = map
                .get("name")
                .and_then(Value::as_str)
                .filter(|name| names.contains(name))
                .and_then(|_| map.get("flags"));
            named
                .or_else(|| names.iter().find_map(|name| map.get(*name)))
                .map(words)
                .unwrap_or_default()
        }
        other => other.map(words).unwrap_or_default(),
    }
}
