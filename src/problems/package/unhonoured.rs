//! Finds the settings and files under `data/` that would have no effect.
//!
//! One that is meant to change a score is an error. One that only changes what students are shown
//! is a warning.

use super::Package;
use super::metadata::Feature;
use super::test_data::{DataSettings, RawGroup};
use super::yaml::{Yaml, scalar, words};
use crate::model::Notice;
use crate::problems::files::Files;

impl Package {
    /// Checks that each setting for scoring stands where it takes effect.
    pub(super) fn check_scoring_keys(&self, settings: &DataSettings) -> Result<(), Notice> {
        for yaml in settings.cases.values() {
            let key = score_keys(&yaml.value)
                .chain(grader_keys(&yaml.value))
                .next();
            refuse(
                yaml,
                key,
                "belongs to a group, and not to one case. Move it to the group's settings",
            )?;
        }
        for (name, yaml) in &settings.groups {
            let raw = &yaml.value;
            if !name.is_empty() && raw.has_grader_flag("ignore_sample") {
                return Err(yaml.error(
                    "grader_flags",
                    "`ignore_sample` works only in data/testdata.yaml. Move the flag there",
                ));
            }
            if !self.has(Feature::Scoring) {
                refuse(
                    yaml,
                    score_keys(raw).next(),
                    "works only in a scoring problem. Remove it, or set `type: scoring` in problem.yaml",
                )?;
                let has_own_verdict = raw.grading.as_ref().is_some_and(|it| it != "default")
                    || raw.has_grader_flag("always_accept")
                    || raw.has_grader_flag("accept_if_any_accepted");
                if has_own_verdict {
                    return Err(yaml.error(
                        "",
                        "a pass-fail problem cannot have a grader that accepts failed cases, or a custom grader. Set the points with [groups] in problem.toml",
                    ));
                }
            } else if !name.starts_with("secret") {
                refuse(
                    yaml,
                    current_score_keys(raw).next(),
                    "works only in data/secret/ and its groups. Move it there",
                )?;
            }
        }
        Ok(())
    }
}

/// Warns, once for each kind, of the settings and files that ask for students to be shown something
/// other than what dropjudge shows.
pub fn warn_of_presentation(settings: &DataSettings, files: &mut Files) {
    let differs = |(name, yaml): &(&String, &Yaml<RawGroup>)| {
        yaml.value.full_feedback.as_ref().is_some_and(|value| {
            scalar(value).eq_ignore_ascii_case("true") != name.starts_with("sample")
        })
    };
    if let Some((_, yaml)) = settings.groups.iter().chain(&settings.cases).find(differs) {
        files.warnings.push(yaml.warning(
            "full_feedback",
            "`full_feedback` is not honoured. Students are shown how they failed a sample, and never how they failed a secret case",
        ));
    }
    let samples = files.below("data/sample");
    if let Some(file) = samples.iter().find(|file| file.path.ends_with(".download")) {
        files.warn(
            &file.path,
            "students are not offered the .download files, and get the real inputs unless the problem is interactive. To offer a file, put it in attachments/",
        );
    }
}

impl RawGroup {
    pub fn has_grader_flag(&self, wanted: &str) -> bool {
        self.grader_flags
            .iter()
            .flat_map(words)
            .any(|flag| flag == wanted)
    }
}

fn refuse(yaml: &Yaml<RawGroup>, key: Option<&str>, why: &str) -> Result<(), Notice> {
    key.map_or(Ok(()), |key| Err(yaml.error(key, format!("`{key}` {why}"))))
}

fn current_score_keys(raw: &RawGroup) -> impl Iterator<Item = &'static str> {
    present([
        ("max_score", raw.max_score.is_some()),
        ("score_aggregation", raw.score_aggregation.is_some()),
        ("require_pass", !raw.require_pass.is_null()),
    ])
}

/// Lists the keys of any version of the format with which a file sets scores.
fn score_keys(raw: &RawGroup) -> impl Iterator<Item = &'static str> {
    current_score_keys(raw).chain(present([
        ("scoring", raw.scoring.is_some()),
        ("accept_score", raw.accept_score.is_some()),
        ("reject_score", raw.reject_score.is_some()),
        ("range", raw.range.is_some()),
    ]))
}

fn grader_keys(raw: &RawGroup) -> impl Iterator<Item = &'static str> {
    present([
        ("on_reject", raw.on_reject.is_some()),
        ("grading", raw.grading.is_some()),
        ("grader_flags", raw.grader_flags.is_some()),
    ])
}

fn present<const N: usize>(keys: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    keys.into_iter()
        .filter_map(|(key, is_set)| is_set.then_some(key))
}
