//! Parses and checks `problem.yaml`, in the legacy format and in version 2025-09.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::yaml::{Yaml, scalar, words};
use crate::model::Notice;
use crate::problems::programs::Constants;

/// The keys of `problem.yaml` in both formats. An unknown key is an error, because it might affect
/// judging.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawMetadata {
    problem_format_version: Value,
    r#type: Value,
    pub limits: Limits,
    validation: Value,
    pub validator_flags: Value,
    #[serde(alias = "scoring")]
    grading: Option<Grading>,
    pub languages: Value,
    pub allow_file_writing: bool,
    constants: Option<HashMap<String, IgnoredAny>>,
    // The remaining keys do not affect judging.
    name: IgnoredAny,
    uuid: IgnoredAny,
    version: IgnoredAny,
    author: IgnoredAny,
    credits: IgnoredAny,
    source: IgnoredAny,
    source_url: IgnoredAny,
    license: IgnoredAny,
    rights_owner: IgnoredAny,
    embargo_until: IgnoredAny,
    keywords: IgnoredAny,
}

/// The `limits` table. Times are in seconds and sizes in MiB, except that `code` is in KiB.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub time_limit: Option<f64>,
    pub time_resolution: Option<f64>,
    pub time_multipliers: Multipliers,
    pub time_multiplier: Option<f64>,
    time_safety_margin: IgnoredAny,
    pub memory: Option<f64>,
    pub output: Option<f64>,
    pub code: Option<f64>,
    compilation_time: Option<f64>,
    compilation_memory: Option<f64>,
    pub validation_time: Option<f64>,
    pub validation_memory: Option<f64>,
    pub validation_output: Option<f64>,
    pub validation_passes: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Multipliers {
    pub ac_to_time_limit: Option<f64>,
    time_limit_to_tle: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Grading {
    objective: Option<String>,
    show_test_data_groups: IgnoredAny,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Legacy,
    /// 2025-09, and the drafts that led to it.
    Current,
}

/// A feature that a package switches on with `type` or `validation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The package gives scores, instead of only passing or failing a program.
    Scoring,
    Interactive,
    MultiPass,
    /// A legacy package uses its own output validator instead of the default one.
    CustomValidator,
    /// A legacy package's output validator gives each case's score.
    CustomScore,
}

impl Yaml<RawMetadata> {
    pub fn version(&self) -> Result<Version, Notice> {
        match words(&self.value.problem_format_version)
            .first()
            .map(String::as_str)
        {
            None | Some("legacy" | "legacy-icpc") => Ok(Version::Legacy),
            Some("2025-09" | "2025-09-draft" | "2023-07" | "2023-07-draft") => Ok(Version::Current),
            Some(other) => Err(self.error(
                "problem_format_version",
                format!("the format `{other}` is not known; only legacy and 2025-09 are"),
            )),
        }
    }

    /// Lists the features that the package switches on. A feature that dropjudge cannot judge is an
    /// error.
    pub fn features(&self) -> Result<Vec<Feature>, Notice> {
        let RawMetadata {
            r#type,
            validation,
            grading,
            ..
        } = &self.value;
        if grading.as_ref().is_some_and(|grading| {
            grading
                .objective
                .as_ref()
                .is_some_and(|objective| objective != "max")
        }) {
            return Err(self.error(
                "objective",
                "a score that is to be minimised cannot be turned into points",
            ));
        }
        let types = words(r#type);
        for [one, other] in [
            ["pass-fail", "scoring"],
            ["submit-answer", "interactive"],
            ["submit-answer", "multi-pass"],
        ] {
            if [one, other]
                .iter()
                .all(|it| types.iter().any(|word| word == it))
            {
                return Err(self.error(
                    "type",
                    format!("a problem cannot be both `{one}` and `{other}`. Remove one of them"),
                ));
            }
        }
        let said = [("type", r#type), ("validation", validation)]
            .map(|(key, value)| words(value).into_iter().map(move |word| (key, word)));
        let features = said
            .into_iter()
            .flatten()
            .filter_map(|(key, word)| match (key, &*word) {
                ("type", "pass-fail" | "submit-answer") | ("validation", "default") => None,
                ("type", "scoring") => Some(Ok(Feature::Scoring)),
                (_, "interactive") => Some(Ok(Feature::Interactive)),
                (_, "multi-pass") => Some(Ok(Feature::MultiPass)),
                ("validation", "custom") => Some(Ok(Feature::CustomValidator)),
                ("validation", "score") => Some(Ok(Feature::CustomScore)),
                _ => Some(Err(self.error(
                    key,
                    format!("the {key} `{word}` is not one that dropjudge can judge"),
                ))),
            });
        features.collect()
    }

    /// Checks that each limit is within the range that dropjudge supports.
    pub fn check_limits(&self) -> Result<(), Notice> {
        let limits = &self.value.limits;
        for (key, value, least, most) in [
            ("time_limit", limits.time_limit, 0.001, 600.0),
            ("time_resolution", limits.time_resolution, 0.001, 600.0),
            ("time_multiplier", limits.time_multiplier, 1.0, 100.0),
            (
                "ac_to_time_limit",
                limits.time_multipliers.ac_to_time_limit,
                1.0,
                100.0,
            ),
            ("memory", limits.memory, 8.0, 65_536.0),
            ("output", limits.output, 1.0, 512.0),
            ("code", limits.code, 1.0, 1024.0),
            ("compilation_time", limits.compilation_time, 1.0, 60.0),
            ("compilation_memory", limits.compilation_memory, 1.0, 2048.0),
            ("validation_time", limits.validation_time, 1.0, 600.0),
            ("validation_memory", limits.validation_memory, 8.0, 65_536.0),
            ("validation_output", limits.validation_output, 1.0, 512.0),
            ("validation_passes", limits.validation_passes, 2.0, 100.0),
        ] {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(self.error(
                    key,
                    format!(
                        "`{key}: {value}` cannot be honoured; it must be from {least} to {most}"
                    ),
                ));
            }
        }
        if self.value.allow_file_writing && limits.output.is_some() {
            return Err(self.error(
                "output",
                "with `allow_file_writing`, the files that a program writes count towards `output`, and dropjudge cannot count them. Remove one of the two settings",
            ));
        }
        Ok(())
    }

    /// Lists the package's constants. Each is available as `name` and `name.value`, and each of its
    /// variants as `name.variant`.
    pub fn constants(&self) -> Result<Constants, Notice> {
        let spellings = self.spellings()?;
        let mut all = Constants::new();
        for (name, constant) in spellings["constants"].as_object().into_iter().flatten() {
            let value = scalar(constant.get("value").unwrap_or(constant));
            all.extend([
                (name.clone(), value.clone()),
                (format!("{name}.value"), value),
            ]);
            all.extend(
                constant
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(variant, value)| (format!("{name}.{variant}"), scalar(value))),
            );
        }
        Ok(all)
    }
}
