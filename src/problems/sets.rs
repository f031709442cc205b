//! Works out which set each problem is in, from the names that `config.toml` lists.
//!
//! A listed name may be out of date, because the problem's folder has been renamed or deleted. It may
//! also be misspelled. The problem that was meant would then lose its deadline, or be revealed early,
//! so no score moves until the name is corrected.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::config::{Config, CourseRules, ProblemSet, ProblemSettings, Written};
use crate::model::{Notice, ProblemId};
use crate::store::Store;
use crate::workspace::Identity;
use crate::{names, text};

/// What the store knows about the names that problems have had.
#[derive(Default)]
pub struct NameHistory {
    /// Each problem that has been seen, with the identity of its folder.
    identities: HashMap<ProblemId, Option<Identity>>,
    /// Maps a former name to the name that the problem was last seen under.
    renames: HashMap<ProblemId, ProblemId>,
}

/// How well the sets' lists match the problems.
#[derive(Default)]
pub struct SetCheck {
    /// Whether some problem may be in the wrong set, or in none.
    pub is_faulty: bool,
    /// The listed names that led to no problem.
    pub missing: Vec<ProblemId>,
}

type Listed<'a> = (&'a ProblemSet, &'a Written<ProblemId>);

pub(super) struct Membership<'a> {
    history: &'a NameHistory,
    problems: Vec<ProblemId>,
    sets: HashMap<ProblemId, &'a ProblemSet>,
    unmatched: Vec<Listed<'a>>,
    is_faulty: bool,
    notices: Vec<Notice>,
}

impl NameHistory {
    pub fn read(config: &Config, store: &Store) -> Result<Self> {
        if config.rules.sets.is_empty() {
            return Ok(Self::default());
        }
        let problems = store.problems()?.into_iter();
        let certain = store.former_names()?.into_iter().filter(|it| it.is_certain);
        Ok(Self {
            identities: problems.map(|(name, it)| (name, it.identity)).collect(),
            renames: certain.map(|it| (it.name, it.problem)).collect(),
        })
    }

    /// The folder that used to be called `name`.
    fn successor<'f>(
        &self,
        name: &ProblemId,
        folders: &'f [(ProblemId, PathBuf)],
    ) -> Option<&'f ProblemId> {
        let last_seen = self.renames.get(name).unwrap_or(name);
        let identity = self.identities.get(last_seen)?;
        let by_name = folders.iter().find(|(id, _)| id == last_seen);
        let by_identity = || {
            let is_same = |path| identity.is_some() && Identity::of(path) == *identity;
            folders.iter().find(|(_, path)| is_same(path))
        };
        by_name.or_else(by_identity).map(|(id, _)| id)
    }

    fn has_seen(&self, name: &ProblemId) -> bool {
        self.identities.contains_key(name) || self.renames.contains_key(name)
    }
}

impl<'a> Membership<'a> {
    pub fn new(
        rules: &'a CourseRules,
        folders: &[(ProblemId, PathBuf)],
        history: &'a NameHistory,
    ) -> Self {
        let mut this = Self {
            history,
            problems: folders.iter().map(|(id, _)| id.clone()).collect(),
            sets: HashMap::new(),
            unmatched: Vec::new(),
            is_faulty: false,
            notices: Vec::new(),
        };
        for listed @ (_, name) in rules.listed_problems() {
            if let Some((id, _)) =
                names::find_by_name(folders, name.value.as_str(), |it| it.0.as_str())
            {
                this.add(id, listed);
            } else if let Some(id) = history.successor(&name.value, folders) {
                this.add_renamed(id, listed);
            } else {
                this.unmatched.push(listed);
            }
        }
        for set in &rules.sets {
            let Written {
                value: name,
                source,
            } = &set.id;
            let namesake = ProblemId::new(name.as_str());
            let is_inside = this
                .sets
                .get(&namesake)
                .is_some_and(|it| it.id.value == *name);
            if this.problems.contains(&namesake) && !is_inside {
                this.notices.push(source.error(format!(
                    "a problem that is not in this set is also called `{name}`, so a grant or a \
                     column of that name would be ambiguous; rename the set"
                )));
            }
        }
        this
    }

    /// The set of a problem whose own settings have just been read.
    pub fn set_of(&mut self, id: &ProblemId, settings: &ProblemSettings) -> Option<&'a ProblemSet> {
        let is_former_name = |(_, name): &Listed| {
            settings
                .formerly
                .iter()
                .flatten()
                .any(|it| *it == name.value)
        };
        if let Some(at) = self.unmatched.iter().position(is_former_name) {
            let listed = self.unmatched.remove(at);
            self.add_renamed(id, listed);
        }
        // If a set lists a name that is almost this one, the set's terms may be what keeps an exam
        // hidden. They apply for now, and `finish` reports the name.
        let is_misspelling = |(_, name): &&Listed| {
            !self.history.has_seen(&name.value) && is_typo(name.value.as_str(), id.as_str())
        };
        let probable = || Some(self.unmatched.iter().find(is_misspelling)?.0);
        self.sets.get(id).copied().or_else(probable)
    }

    /// Reports the names that led to no problem.
    pub fn finish(mut self) -> (SetCheck, Vec<Notice>) {
        for (
            _,
            Written {
                value: name,
                source,
            },
        ) in &self.unmatched
        {
            if self.history.has_seen(name) {
                self.notices.push(source.warning(format!(
                    "the problem `{name}` no longer has a folder; restore the folder, or remove the \
                     name from this set"
                )));
                continue;
            }
            let others = self
                .problems
                .iter()
                .filter(|id| !self.sets.contains_key(id));
            let remedy = match text::nearest(name.as_str(), others.map(ProblemId::as_str)) {
                Some(nearest) if text::is_alike(name.as_str(), nearest) => {
                    format!("did you mean `{}`?", text::visible(nearest))
                }
                _ => "make its folder, even an empty one, or remove the name.".into(),
            };
            self.is_faulty = true;
            self.notices.push(source.error(format!(
                "there is no problem `{name}`; {remedy} No score moves until this is mended"
            )));
        }
        let check = SetCheck {
            is_faulty: self.is_faulty,
            missing: self
                .unmatched
                .iter()
                .map(|(_, name)| name.value.clone())
                .collect(),
        };
        (check, self.notices)
    }

    fn add(&mut self, id: &ProblemId, (set, name): Listed<'a>) {
        let first = &self.sets.entry(id.clone()).or_insert(set).id.value;
        if *first != set.id.value {
            self.is_faulty = true;
            self.notices.push(name.source.error(format!(
                "this means the problem `{id}`, which is already in the set `{first}`; remove it \
                 from one of the two. No score moves until this is mended"
            )));
        }
    }

    fn add_renamed(&mut self, id: &ProblemId, listed @ (_, name): Listed<'a>) {
        self.add(id, listed);
        self.notices.push(name.source.warning(format!(
            "`{}` has been renamed to `{id}`. It stays in this set, but write the new name here",
            name.value
        )));
    }
}

/// Whether one or two slips of the finger turn `name` into `typed`.
fn is_typo(typed: &str, name: &str) -> bool {
    let slips = strsim::damerau_levenshtein(&text::clip(typed, 100), &text::clip(name, 100));
    slips <= 2 && 2 * slips < name.chars().count()
}
