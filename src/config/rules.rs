//! The course's rules in `config.toml`: `[defaults]`, the `[sets]`, slip days and the time zone.

use std::collections::{BTreeMap, HashMap};

use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::Spanned;

use super::layers::{self, Layer, Place, Reader, Written, table_with_terms};
use super::parse::Document;
use super::values;
use crate::model::{Notice, ProblemId, SetId};
use crate::names;

const MAX_SETS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CourseRules {
    /// Each student's slip days for the whole term.
    pub slip_days: u32,
    pub zone: Option<TimeZone>,
    pub defaults: Layer,
    pub sets: Vec<ProblemSet>,
}

/// One `[sets.NAME]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct ProblemSet {
    pub id: Written<SetId>,
    /// The problems' names as the teacher typed them.
    pub problems: Vec<Written<ProblemId>>,
    /// The set's own terms, with the defaults filled in.
    pub terms: Layer,
}

table_with_terms! {
    #[serde(expecting = "a [defaults] table")]
    struct RawDefaults {}
}

table_with_terms! {
    #[serde(expecting = "a [sets.NAME] table")]
    struct RawSet {
        problems: Vec<Spanned<values::ProblemName>>,
    }
}

impl CourseRules {
    pub(super) fn new(
        slip_days: u32,
        zone: Option<TimeZone>,
        defaults: &RawDefaults,
        sets: &BTreeMap<Spanned<String>, RawSet>,
        document: &Document,
    ) -> Result<Self, Notice> {
        if let Some(name) = sets.keys().nth(MAX_SETS) {
            let message = format!("a course may have {MAX_SETS} sets at most; merge some");
            return Err(document.error_at(name.span(), message));
        }
        let defaults = defaults.layer(Place::Defaults, document)?;
        let sets = sets.iter().map(|(name, raw)| {
            let id = SetId::new(names::composed(name.get_ref()));
            let place = Place::Set(id.clone());
            let reader = Reader::new(place.clone(), document);
            let problems = raw.problems.iter();
            Ok(ProblemSet {
                id: reader.written(name, |_| id),
                problems: problems
                    .map(|it| reader.written(it, |it| it.0.clone()))
                    .collect(),
                terms: raw.layer(place, document)?.over(&defaults).checked()?,
            })
        });
        let mut sets: Vec<_> = sets.collect::<Result<_, Notice>>()?;
        sets.sort_by_key(|set| set.id.source.line);
        refuse_shared_problems(&sets)?;
        Ok(Self {
            slip_days,
            zone,
            defaults,
            sets,
        })
    }

    /// Finds a set by a name that the teacher typed. Letter case is ignored, provided that only one
    /// set then fits.
    pub fn set_named(&self, typed: &str) -> Option<&ProblemSet> {
        names::find_by_name(&self.sets, typed, |set| set.id.value.as_str())
    }

    /// Each problem that a set lists, with that set.
    pub fn listed_problems(&self) -> impl Iterator<Item = (&ProblemSet, &Written<ProblemId>)> {
        self.sets
            .iter()
            .flat_map(|set| set.problems.iter().map(move |name| (set, name)))
    }
}

fn refuse_shared_problems(sets: &[ProblemSet]) -> Result<(), Notice> {
    let mut first_sets = HashMap::new();
    for set in sets {
        for Written { value, source } in &set.problems {
            let first = *first_sets.entry(value).or_insert(&set.id.value);
            if *first != set.id.value {
                return Err(source.error(format!(
                    "`{value}` is already in the set `{first}`, and a problem may be in one set at \
                     most; remove it from one of the two"
                )));
            }
        }
    }
    Ok(())
}
