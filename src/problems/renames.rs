//! Lets attempts follow a problem or a case that has been renamed.
//!
//! What is certain is renamed in the store. `formerly` is only applied as attempts are
//! loaded, so that a wrong line can be taken back.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;

use anyhow::Result;

use super::{VettedCatalog, VettedProblem};
use crate::grading::Revision;
use crate::model::{CaseId, Digest, Notice, ProblemId, RevisionId};
use crate::names::moves::{self, EarlierCase, Likeness};
use crate::store::{FormerName, Store, StoredProblem};
use crate::workspace::quick_hash;

#[derive(Default)]
pub struct Aliases {
    /// From a name that attempts are stored under to today's.
    stored: BTreeMap<ProblemId, ProblemId>,
    /// From a name in lower case that a student's folder may still have.
    folders: HashMap<String, ProblemId>,
    /// An input that was recorded under two names of one problem is one revision.
    pub(super) revisions: HashMap<RevisionId, RevisionId>,
}

impl Aliases {
    pub fn problem(&self, stored: &ProblemId) -> Option<&ProblemId> {
        self.stored.get(stored)
    }

    pub fn revision(&self, stored: RevisionId) -> RevisionId {
        self.revisions.get(&stored).copied().unwrap_or(stored)
    }

    pub(super) fn for_folder(&self, name: &str) -> Option<&ProblemId> {
        self.folders.get(&name.to_lowercase())
    }

    /// Every name that its history is stored under, today's last.
    pub fn names_of<'a>(&'a self, problem: &'a ProblemId) -> impl Iterator<Item = &'a ProblemId> {
        self.stored
            .iter()
            .filter(move |(_, now)| *now == problem)
            .map(|(former, _)| former)
            .chain([problem])
    }
}

impl VettedCatalog {
    pub(super) fn follow_problems(&self, store: &Store) -> Result<()> {
        let stored = store.problems()?;
        let recased = self
            .folders
            .iter()
            .filter(|folder| !stored.contains_key(&folder.id))
            .filter_map(|folder| {
                let is_it = |name: &&ProblemId| {
                    self.named(name.as_str())
                        .is_some_and(|named| named.id == folder.id)
                };
                Some((
                    stored.keys().filter(is_it).min()?.clone(),
                    folder.id.clone(),
                ))
            });
        let earlier = stored
            .iter()
            .filter(|(name, _)| self.successor(name).is_none())
            .map(|(name, problem)| {
                let inputs = problem.cases.values().flatten().copied();
                (
                    name.clone(),
                    Likeness {
                        identity: problem.identity.as_ref(),
                        inputs: inputs.collect(),
                        is_present: problem.is_present,
                    },
                )
            });
        let now = self.folders.iter().map(|folder| {
            let inputs = folder.known.iter().filter_map(|case| case.input).collect();
            (
                folder.id.clone(),
                Likeness {
                    identity: folder.identity.as_ref(),
                    inputs,
                    is_present: true,
                },
            )
        });
        let mut moves = moves::of_problems(&earlier.collect(), &now.collect());
        moves.certain.extend(recased);
        let noted = store.former_names()?;
        let former = |is_certain| {
            move |(name, problem): &(ProblemId, ProblemId)| FormerName {
                name: name.clone(),
                problem: problem.clone(),
                is_certain,
            }
        };
        let possible = moves.possible.iter().filter(|(name, problem)| {
            !noted
                .iter()
                .any(|it| (&it.name, &it.problem) == (name, problem))
        });
        let new: Vec<_> = moves
            .certain
            .iter()
            .map(former(true))
            .chain(possible.map(former(false)))
            .collect();
        if new.is_empty() {
            return Ok(());
        }
        moves
            .certain
            .iter()
            .for_each(|(from, to)| tracing::info!("{from} is now {to}; its attempts follow it"));
        let renames = making_room(
            moves.certain,
            |name| stored.contains_key(name),
            ProblemId::new,
        );
        store.write(|to| {
            to.rename_problems(&renames)
                .and_then(|()| new.iter().try_for_each(|name| to.add_former_name(name)))
        })
    }

    /// `history` is the problem's, under all of its names.
    pub(super) fn follow_cases(
        &self,
        folder: &VettedProblem,
        history: &HashMap<CaseId, Vec<Revision>>,
        stored: &HashMap<ProblemId, StoredProblem>,
        store: &Store,
    ) -> Result<()> {
        let names: Vec<_> = self.aliases.names_of(&folder.id).collect();
        let present = names
            .iter()
            .rev()
            .find_map(|name| stored.get(*name))
            .map(|problem| &problem.cases);
        let earlier = history.iter().filter_map(|(case, revisions)| {
            Some((
                case.clone(),
                EarlierCase {
                    input: revisions.last()?.input,
                    was_present: present.is_some_and(|all| all.contains_key(case)),
                },
            ))
        });
        let now: BTreeMap<_, Option<Digest>> = folder
            .known
            .iter()
            .map(|case| (case.id.clone(), case.input))
            .collect();
        let mut attempted: Option<Result<HashSet<CaseId>>> = None;
        let moves = moves::of_cases(&earlier.collect(), &now, |case| {
            let load = || {
                names
                    .iter()
                    .map(|name| store.attempted_cases(name))
                    .collect::<Result<Vec<_>>>()
            };
            let attempted =
                attempted.get_or_insert_with(|| Ok(load()?.into_iter().flatten().collect()));
            attempted
                .as_ref()
                .is_ok_and(|attempted| !attempted.contains(case))
        });
        attempted.transpose()?;
        if moves.is_empty() {
            return Ok(());
        }
        let (from, to) = &moves[0];
        tracing::info!(
            "{} of {} moved, such as {from} to {to}; attempts follow",
            crate::text::count(moves.len(), "case"),
            folder.id
        );
        let renames = making_room(moves, |case| history.contains_key(case), CaseId::new);
        store.write(|to| {
            names
                .iter()
                .try_for_each(|name| to.rename_cases(name, &renames))
        })
    }

    /// Records what is there now, for the next problem scan to go by. While a file is not ready, nothing counts as gone, as
    /// that file may be it under a new name.
    pub(super) fn record_presence(&self, store: &Store) -> Result<()> {
        let (stored, is_whole) = (store.problems()?, self.wait.is_none());
        let mut now = stored.clone();
        now.values_mut()
            .for_each(|problem| problem.is_present &= !is_whole);
        // A folder that was moved while it was being listed seems empty.
        for folder in self
            .folders
            .iter()
            .filter(|folder| folder.case_ids().next().is_some())
        {
            let cases = folder
                .known
                .iter()
                .map(|case| (case.id.clone(), case.input));
            if is_whole {
                let identity = folder
                    .identity
                    .clone()
                    .or_else(|| stored.get(&folder.id)?.identity.clone());
                now.insert(
                    folder.id.clone(),
                    StoredProblem {
                        identity,
                        is_present: true,
                        cases: cases.collect(),
                    },
                );
            } else if let Some(problem) = now
                .get_mut(&folder.id)
                .filter(|it| it.identity == folder.identity)
            {
                problem.cases.extend(cases);
            }
        }
        now.retain(|name, problem| stored.get(name) != Some(problem));
        if now.is_empty() {
            Ok(())
        } else {
            store.write(|to| {
                now.iter()
                    .try_for_each(|(name, problem)| to.set_problem(name, problem))
            })
        }
    }

    pub(super) fn resolve_aliases(&mut self, store: &Store) -> Result<()> {
        let stored = store.problems()?;
        let listed = self
            .folders
            .iter()
            .flat_map(|folder| folder.settings.formerly.iter().flatten());
        let aliases = stored
            .keys()
            .chain(listed)
            .filter_map(|name| Some((name.clone(), self.successor(name)?.id.clone())));
        self.aliases.stored = aliases.collect();
        let (certain, possible): (Vec<_>, Vec<_>) = store
            .former_names()?
            .into_iter()
            .partition(|it| it.is_certain);
        let folders = certain
            .iter()
            .map(|it| (&it.name, &it.problem))
            .chain(&self.aliases.stored);
        self.aliases.folders = folders
            .map(|(name, problem)| (name.as_str().to_lowercase(), problem.clone()))
            .collect();
        self.change_hash = quick_hash((self.change_hash, &self.aliases.stored));

        let mut notices = Vec::new();
        for folder in &self.folders {
            let is_void = |name: &&ProblemId| {
                **name != folder.id && self.aliases.problem(name) != Some(&folder.id)
            };
            for name in folder.settings.formerly.iter().flatten().filter(is_void) {
                let message = format!(
                    "`formerly` cannot take the attempts of {name}, as another problem has that name or claims it. Remove it here"
                );
                notices
                    .push(Notice::error(folder.settings_path.clone(), message).about(&folder.id));
            }
            for FormerName { name, .. } in possible
                .iter()
                .filter(|it| it.problem == folder.id && folder.settings.formerly.is_none())
            {
                if self.named(name.as_str()).is_none()
                    && self.aliases.problem(name).is_none()
                    && store.has_attempts(name)?
                {
                    let message = format!(
                        "the problem {name} has gone, and this one looks like it. If it was renamed, add the line formerly = [\"{name}\"] \
                         at the top of this file, so that its attempts count. If not, add formerly = []"
                    );
                    notices.push(
                        Notice::error(folder.settings_path.clone(), message).about(&folder.id),
                    );
                }
            }
        }
        self.notices.extend(notices);
        Ok(())
    }

    /// The problem that goes on under another name than `name`, going by `formerly` or by letter case.
    fn successor(&self, name: &ProblemId) -> Option<&VettedProblem> {
        let is_it =
            |former: &ProblemId| former.as_str().to_lowercase() == name.as_str().to_lowercase();
        let claimant = || {
            self.folders
                .iter()
                .find(|folder| folder.settings.formerly.iter().flatten().any(is_it))
        };
        self.named(name.as_str())
            .or_else(claimant)
            .filter(|folder| folder.id != *name)
    }
}

/// Adds a move out of the way for each history whose name is being taken. It stays in the store under that name.
fn making_room<Name: Clone + Eq + std::hash::Hash + Display>(
    mut moves: Vec<(Name, Name)>,
    is_taken: impl Fn(&Name) -> bool,
    named: impl Fn(String) -> Name,
) -> Vec<(Name, Name)> {
    let leaving: HashSet<_> = moves.iter().map(|(from, _)| from).collect();
    let in_the_way = moves
        .iter()
        .map(|(_, to)| to)
        .filter(|to| is_taken(to) && !leaving.contains(to));
    let aside = in_the_way.filter_map(|name| {
        let free = (1..)
            .map(|number| named(format!("{name} (replaced {number})")))
            .find(|aside| !is_taken(aside))?;
        Some((name.clone(), free))
    });
    moves.extend(aside.collect::<Vec<_>>());
    moves
}
