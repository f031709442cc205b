//! Turns the groups of a scoring package into the scoring rules that the grader applies.
//!
//! The two formats differ. In 2025-09, the groups are the folders directly in `data/secret/` that
//! have a settings file. In the legacy format, every folder under `data/` is a group, and groups
//! nest.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::metadata::Feature;
use super::test_data::{DataSettings, RawGroup};
use super::yaml::{scalar, words};
use super::{Package, Version};
use crate::grading::scoring::{Accepts, Combine, DefaultGrader, Group, Member, Rule};
use crate::grading::{Scored, Scoring};
use crate::model::{CaseId, Notice};

const SECRET: &str = "secret";
const DEFAULT_MAX_SCORE: f64 = 100.0;

/// How the drafts of 2025-09 spelled `max_score` and `score_aggregation`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DraftScoring {
    score: Option<Value>,
    aggregation: Option<String>,
    #[serde(alias = "require-pass")]
    require_pass: Value,
}

/// Builds the package's scoring. Also returns, for each case, what kind of score the checker may
/// give it.
///
/// The keys that the groups use decide which format applies. The package's version matters only if
/// the groups use no scoring keys.
pub fn scoring(
    package: &Package,
    settings: &DataSettings,
    cases: &[CaseId],
) -> Result<(Scoring, HashMap<CaseId, Scored>), Notice> {
    let find_file =
        |has: fn(&RawGroup) -> bool| settings.groups.values().find(|yaml| has(&yaml.value));
    let legacy = find_file(|raw| {
        raw.on_reject.is_some()
            || raw.grading.is_some()
            || [
                &raw.grader_flags,
                &raw.accept_score,
                &raw.reject_score,
                &raw.range,
            ]
            .iter()
            .any(|key| key.is_some())
    });
    let current = find_file(|raw| {
        raw.max_score.is_some()
            || raw.score_aggregation.is_some()
            || raw.scoring.is_some()
            || !raw.require_pass.is_null()
    });
    let mut builder = GroupBuilder {
        package,
        settings,
        cases,
        scored: HashMap::new(),
    };
    let root = match (legacy, current) {
        (Some(yaml), Some(_)) => return Err(yaml.error("", "this file has scoring keys of the legacy format, but the package also has scoring keys of 2025-09; use one format's keys throughout")),
        (None, None) if package.version == Version::Current => builder.secret_group()?,
        (None, Some(_)) => builder.secret_group()?,
        _ => builder.legacy_group("", cases.iter().collect())?,
    };
    Ok((Scoring::Groups(root), builder.scored))
}

/// Builds the scoring of a pass-fail package, whose cases share the points. The samples get no
/// share if the root has the flag `ignore_sample`.
pub fn pass_fail_scoring(settings: &DataSettings, cases: &[CaseId]) -> Scoring {
    match settings.groups.get("") {
        Some(root) if root.value.has_grader_flag("ignore_sample") => {
            let secret = cases.iter().filter(|case| !case.is_below("sample"));
            Scoring::Groups(Group::of_cases(None, Rule::Share(1.0), secret.cloned()))
        }
        _ => Scoring::Each,
    }
}

/// Builds the tree of groups. A group's name is its path below `data/`.
struct GroupBuilder<'a> {
    package: &'a Package,
    settings: &'a DataSettings,
    cases: &'a [CaseId],
    /// The kind of score that the checker may give each case. This is filled in as the groups are
    /// built.
    scored: HashMap<CaseId, Scored>,
}

impl GroupBuilder<'_> {
    /// Builds the root group by the rules of 2025-09, in which only `data/secret/` earns points.
    fn secret_group(&mut self) -> Result<Group, Notice> {
        let names = self.settings.groups.keys();
        let names: Vec<_> = names.filter(|name| name.starts_with("secret/")).collect();
        let worth = self.max_score(SECRET)?.unwrap_or(DEFAULT_MAX_SCORE);
        let aggregation = self.aggregation(SECRET, "sum");
        if names.is_empty() {
            return self
                .group_of_cases(SECRET, worth, &aggregation)
                .map(|group| Group {
                    name: None,
                    ..group
                });
        }
        let mut members = Vec::new();
        let mut total = 0.0;
        let mut grouped_cases = 0;
        for name in names {
            if name.matches('/').count() > 1 {
                return Err(self.error(
                    name,
                    "",
                    "a group cannot lie within another; remove this file",
                ));
            }
            let worth = self.max_score(name)?.ok_or_else(|| {
                self.error(
                    name,
                    "",
                    "this group needs a `max_score`, for its score to be turned into points",
                )
            })?;
            let group = self.group_of_cases(name, worth, &self.aggregation(name, "pass-fail"))?;
            total += worth;
            grouped_cases += group.members.len();
            members.push(Member::Group(group));
        }
        let rule = match &*aggregation {
            _ if grouped_cases < self.cases_in(SECRET).len() => {
                return Err(self.error(
                    SECRET,
                    "",
                    "some secret cases are in no group; give each folder a test_group.yaml",
                ));
            }
            "sum" if total > worth + 1e-9 => return Err(self.error(
                SECRET,
                "max_score",
                &format!(
                    "the groups are worth {total}, which is more than the `max_score` of data/secret, {worth}"
                ),
            )),
            "sum" => Rule::Sum { spare: worth - total },
            "min" => Rule::Least(worth),
            "pass-fail" => Rule::Worst(worth),
            other => return Err(self.unknown_aggregation(SECRET, other)),
        };
        Ok(Group {
            name: None,
            rule,
            members,
            requires: self.requires(SECRET)?,
        })
    }

    /// Builds a 2025-09 group whose members are all of the cases below the folder `name`.
    fn group_of_cases(
        &mut self,
        name: &str,
        worth: f64,
        aggregation: &str,
    ) -> Result<Group, Notice> {
        let cases = self.cases_in(name);
        let (rule, scored) = match aggregation {
            "sum" => (
                Rule::Share(worth),
                Scored::UpTo(worth / cases.len().max(1) as f64),
            ),
            "min" => (Rule::Worst(worth), Scored::UpTo(worth)),
            "pass-fail" => (Rule::Worst(worth), Scored::Forbidden),
            other => return Err(self.unknown_aggregation(name, other)),
        };
        if cases.is_empty() {
            return Err(self.error(
                name,
                "",
                &format!("data/{name} has no cases, so its score cannot be earned"),
            ));
        }
        self.scored
            .extend(cases.iter().map(|case| (case.clone(), scored)));
        Ok(Group {
            requires: self.requires(name)?,
            ..Group::of_cases(Some(name.to_owned()), rule, cases)
        })
    }

    fn max_score(&self, name: &str) -> Result<Option<f64>, Notice> {
        let Some(value) = self.raw(name).and_then(|raw| {
            raw.max_score
                .as_ref()
                .or_else(|| raw.scoring.as_ref()?.score.as_ref())
        }) else {
            return Ok(None);
        };
        let message = format!(
            "a score of `{}` cannot be turned into points; give a number",
            scalar(value)
        );
        number(value)
            .filter(|score| *score >= 0.0)
            .map(Some)
            .ok_or_else(|| self.error(name, "score", &message))
    }

    fn aggregation(&self, name: &str, default: &str) -> String {
        let given = self.raw(name).and_then(|raw| {
            raw.score_aggregation
                .as_deref()
                .or_else(|| raw.scoring.as_ref()?.aggregation.as_deref())
        });
        given.unwrap_or(default).to_owned()
    }

    /// Lists the cases that must pass before the group `name` can score, going by `require_pass`.
    ///
    /// Requirements are followed transitively, because a group whose own requirements fail is not
    /// run, and so counts as failed.
    fn requires(&self, name: &str) -> Result<Vec<CaseId>, Notice> {
        let mut pending = vec![name.to_owned()];
        let mut groups = Vec::new();
        while let Some(name) = pending.pop() {
            let Some(raw) = self.raw(&name) else { continue };
            for required in words(&raw.require_pass).into_iter().chain(
                raw.scoring
                    .iter()
                    .flat_map(|draft| words(&draft.require_pass)),
            ) {
                if required != "sample" && (required >= name || self.cases_in(&required).is_empty())
                {
                    return Err(self.error(
                        &name,
                        "require_pass",
                        &format!("`{required}` is not an earlier group; `require_pass` may name only `sample` or a group that sorts before this one"),
                    ));
                }
                if !groups.contains(&required) {
                    groups.push(required.clone());
                    pending.push(required);
                }
            }
        }
        Ok(groups
            .iter()
            .flat_map(|group| self.cases_in(group))
            .collect())
    }

    /// Builds the legacy group for the folder `name`, with a nested group for each subfolder. A
    /// group inherits its settings from the folders above it.
    fn legacy_group(&mut self, name: &str, cases: Vec<&CaseId>) -> Result<Group, Notice> {
        let (grader, ignores_sample) = self.default_grader(name)?;
        let mut by_name: BTreeMap<(&str, bool), Vec<&CaseId>> = BTreeMap::new();
        for case in cases {
            let rest = case.as_str()[name.len()..].trim_start_matches('/');
            by_name
                .entry(
                    rest.split_once('/')
                        .map_or((rest, false), |(folder, _)| (folder, true)),
                )
                .or_default()
                .push(case);
        }
        let mut members = Vec::new();
        for ((child, is_folder), cases) in by_name {
            if !is_folder {
                let scored = if self.package.has(Feature::CustomScore) {
                    Scored::Required
                } else {
                    Scored::Forbidden
                };
                self.scored.insert(cases[0].clone(), scored);
                members.push(Member::Case(cases[0].clone()));
            } else if !(name.is_empty() && child == "sample" && ignores_sample) {
                members.push(Member::Group(self.legacy_group(
                    format!("{name}/{child}").trim_start_matches('/'),
                    cases,
                )?));
            }
        }
        if name.is_empty()
            && !self.cases.is_empty()
            && self
                .cases
                .iter()
                .all(|case| case.as_str().starts_with("sample/"))
        {
            let message = "the package has only samples, so its score cannot be earned. Put its cases in data/secret/, or run its generators first";
            return Err(self.error(name, "", message));
        }
        let has_cases = members
            .iter()
            .any(|member| matches!(member, Member::Case(_)));
        let is_bounded = |member: &Member| {
            matches!(
                member,
                Member::Group(Group {
                    rule: Rule::Legacy(DefaultGrader { top: Some(_), .. }),
                    ..
                })
            )
        };
        if self.package.has(Feature::CustomScore)
            && name.is_empty()
            && grader.top.is_none()
            && (has_cases || !members.iter().all(is_bounded))
        {
            return Err(self.error(
                name,
                "range",
                "scores with no upper limit cannot be turned into points. Set `range` in data/testdata.yaml",
            ));
        }
        let is_shown = name
            .strip_prefix("secret/")
            .is_some_and(|below| !below.contains('/'));
        Ok(Group {
            name: is_shown.then(|| name.to_owned()),
            rule: Rule::Legacy(grader),
            members,
            requires: Vec::new(),
        })
    }

    /// Reads the settings of the legacy format's default grader for one group. The `bool` is true
    /// if the group has the flag `ignore_sample`.
    fn default_grader(&self, name: &str) -> Result<(DefaultGrader, bool), Notice> {
        let settings = self.settings;
        if let Some((_, yaml)) = settings
            .inherited(name, |raw| raw.grading.as_deref())
            .filter(|(grading, _)| *grading != "default")
        {
            return Err(yaml.error(
                "grading",
                "custom graders are not supported. Set the points with [groups] in problem.toml",
            ));
        }
        let score = |key, pick: fn(&RawGroup) -> Option<&Value>, default| match settings
            .inherited(name, pick)
        {
            Some((value, yaml)) => {
                number(value).ok_or_else(|| yaml.error(key, format!("`{key}` must be a number")))
            }
            None => Ok(default),
        };
        let top = settings
            .inherited(name, |raw| raw.range.as_ref())
            .and_then(|(range, _)| number(&words(range).pop()?.into()));
        let mut grader = DefaultGrader {
            stops_at_reject: match settings.inherited(name, |raw| raw.on_reject.as_deref()) {
                None | Some(("break", _)) => true,
                Some(("continue", _)) => false,
                Some((_, yaml)) => {
                    return Err(yaml.error("on_reject", "`on_reject` must be break or continue"));
                }
            },
            accepts: Accepts::IfAll,
            combine: Combine::Sum,
            accept_score: score("accept_score", |raw| raw.accept_score.as_ref(), 1.0)?,
            reject_score: score("reject_score", |raw| raw.reject_score.as_ref(), 0.0)?,
            top: top.filter(|_| self.package.has(Feature::CustomScore)),
        };
        let Some((flags, yaml)) = settings.inherited(name, |raw| raw.grader_flags.as_ref()) else {
            return Ok((grader, false));
        };
        let flags = words(flags);
        let mut always_accepts = false;
        for flag in &flags {
            match flag.as_str() {
                // `no_errors` is what older packages call `worst_error`.
                "worst_error" | "no_errors" | "first_error" | "always_accept" => {
                    always_accepts = flag == "always_accept"
                }
                "accept_if_any_accepted" => grader.accepts = Accepts::IfAny,
                "sum" => grader.combine = Combine::Sum,
                "avg" => grader.combine = Combine::Mean,
                "min" => grader.combine = Combine::Least,
                "max" => grader.combine = Combine::Most,
                "ignore_sample" => {}
                _ => {
                    return Err(yaml.error(
                        "grader_flags",
                        format!("the default grader has no flag `{flag}`"),
                    ));
                }
            }
        }
        Ok((
            DefaultGrader {
                accepts: if always_accepts {
                    Accepts::Always
                } else {
                    grader.accepts
                },
                ..grader
            },
            flags.iter().any(|flag| flag == "ignore_sample"),
        ))
    }

    fn cases_in(&self, group: &str) -> Vec<CaseId> {
        self.cases
            .iter()
            .filter(|case| {
                case.as_str()
                    .strip_prefix(group)
                    .is_some_and(|rest| rest.starts_with('/'))
            })
            .cloned()
            .collect()
    }

    fn raw(&self, name: &str) -> Option<&RawGroup> {
        self.settings.groups.get(name).map(|yaml| &yaml.value)
    }

    fn unknown_aggregation(&self, name: &str, aggregation: &str) -> Notice {
        self.error(
            name,
            "aggregation",
            &format!(
                "the aggregation `{aggregation}` is not known; it may be pass-fail, sum or min"
            ),
        )
    }

    /// Makes an error that points to the group's own settings file, or to `problem.yaml` if the
    /// group has no such file.
    fn error(&self, name: &str, key: &str, message: &str) -> Notice {
        self.settings.groups.get(name).map_or_else(
            || self.package.metadata.error("type", message),
            |yaml| yaml.error(key, message),
        )
    }
}

fn number(value: &Value) -> Option<f64> {
    scalar(value)
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}
