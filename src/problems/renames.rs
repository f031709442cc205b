//! Lets attempts follow a problem or a case that has been renamed.
//!
//! A rename that is certain is applied to the store. The `formerly` setting changes nothing in the
//! store: it is applied each time attempts are loaded, so that the teacher can take back a wrong
//! line. The rules that recognise a rename are in `names::moves`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;

use anyhow::Result;

use super::ProblemSource;
use super::{VettedCatalog, VettedProblem};
use crate::grading::Revision;
use crate::model::{CaseId, Digest, Notice, ProblemId, RevisionId};
use crate::names::moves::{self, EarlierCase, ProblemSnapshot};
use crate::store::{FormerName, Store, StoredProblem};
use crate::workspace::quick_hash;

/// Maps the former names of problems to their current names.
#[derive(Default)]
pub struct Aliases {
    /// Maps a name that attempts are stored under to the problem's current name.
    stored: BTreeMap<ProblemId, ProblemId>,
    /// Maps a former name, in lower case, to the current name. A student's folder may still have
    /// the former name.
    folders: HashMap<String, ProblemId>,
    /// Maps a duplicate revision to the original. A duplicate arises when one input was recorded
    /// under two names of the same problem.
    pub(super) revisions: HashMap<RevisionId, RevisionId>,
}

impl Aliases {
    /// Returns the current name of the problem whose attempts are stored under `stored`, if that is
    /// a former name.
    pub fn problem(&self, stored: &ProblemId) -> Option<&ProblemId> {
        self.stored.get(stored)
    }

    /// Returns the original of a duplicate revision, and any other revision unchanged.
    pub fn revision(&self, stored: RevisionId) -> RevisionId {
        self.revisions.get(&stored).copied().unwrap_or(stored)
    }

    pub(super) fn for_folder(&self, name: &str) -> Option<&ProblemId> {
        self.folders.get(&name.to_lowercase())
    }

    /// Lists every name that the problem's history may be stored under. The current name comes
    /// last.
    pub fn names_of<'a>(&'a self, problem: &'a ProblemId) -> impl Iterator<Item = &'a ProblemId> {
        self.stored
            .iter()
            .filter(move |(_, now)| *now == problem)
            .map(|(former, _)| former)
            .chain([problem])
    }
}

impl ProblemSource {
    /// The names that this problem is known to have had, for a command that reads the problems
    /// without grading. A rename that no pass has recorded yet is recognised by the folder's identity.
    pub fn former_names(&self, store: &Store) -> Result<Vec<ProblemId>> {
        let mut names = vec![self.id.clone()];
        names.extend(self.settings.formerly.iter().flatten().cloned());
        for (name, stored) in store.problems()? {
            if self.identity.is_some() && stored.identity == self.identity {
                names.push(name);
            }
        }
        let recorded = store.former_names()?.into_iter();
        let recorded = recorded.filter(|it| it.is_certain && names.contains(&it.problem));
        let recorded: Vec<_> = recorded.map(|it| it.name).collect();
        names.extend(recorded);
        names.retain(|name| *name != self.id);
        Ok(names)
    }
}

impl VettedCatalog {
    /// Renames in the store each problem that has certainly been renamed on disk. A rename that is
    /// only possible is recorded, so that `resolve_aliases` can ask the teacher about it.
    pub(super) fn follow_problem_renames(&self, store: &Store) -> Result<()> {
        let stored = store.problems()?;
        // A name that has changed only in letter case is a certain rename.
        let changed_letter_case = self
            .folders
            .iter()
            .filter(|folder| !stored.contains_key(&folder.id))
            .filter_map(|folder| {
                let is_same_name = |name: &&ProblemId| {
                    self.named(name.as_str())
                        .is_some_and(|named| named.id == folder.id)
                };
                Some((
                    stored.keys().filter(is_same_name).min()?.clone(),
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
                    ProblemSnapshot {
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
                ProblemSnapshot {
                    identity: folder.identity.as_ref(),
                    inputs,
                    is_present: true,
                },
            )
        });
        let mut moves = moves::of_problems(&earlier.collect(), &now.collect());
        moves.certain.extend(changed_letter_case);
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
        let renames = with_targets_freed(
            moves.certain,
            |name| stored.contains_key(name),
            ProblemId::new,
        );
        store.write(|to| {
            to.rename_problems(&renames)
                .and_then(|()| new.iter().try_for_each(|name| to.add_former_name(name)))
        })
    }

    /// Renames in the store each case of one problem whose input has moved to another name.
    /// `history` holds the problem's revisions under all of its names.
    pub(super) fn follow_case_renames(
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
        // Few scans need to know which cases have attempts, so they are loaded on first use.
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
        let renames = with_targets_freed(moves, |case| history.contains_key(case), CaseId::new);
        store.write(|to| {
            names
                .iter()
                .try_for_each(|name| to.rename_cases(name, &renames))
        })
    }

    /// Records which problems and cases exist now, so that the next scan can recognise renames.
    ///
    /// While any file is not ready, nothing is recorded as gone, because that file may be a missing
    /// case under a new name.
    pub(super) fn record_presence(&self, store: &Store) -> Result<()> {
        let stored = store.problems()?;
        let is_scan_complete = self.wait.is_none();
        let mut now = stored.clone();
        now.values_mut()
            .for_each(|problem| problem.is_present &= !is_scan_complete);
        // Skip folders with no cases, because a folder that was moved while it was being listed
        // looks empty.
        for folder in self
            .folders
            .iter()
            .filter(|folder| folder.case_ids().next().is_some())
        {
            let cases = folder
                .known
                .iter()
                .map(|case| (case.id.clone(), case.input));
            if is_scan_complete {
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

    /// Fills in `self.aliases` from the store and from `formerly`. Reports each `formerly` that
    /// conflicts with another problem, and each possible rename that the teacher has yet to confirm
    /// or deny.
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
            let is_conflicting = |name: &&ProblemId| {
                **name != folder.id && self.aliases.problem(name) != Some(&folder.id)
            };
            for name in folder
                .settings
                .formerly
                .iter()
                .flatten()
                .filter(is_conflicting)
            {
                let message = format!(
                    "`formerly` cannot take the attempts of {name}, because another problem has that name or lists it in its own `formerly`. Remove the name here"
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

    /// Finds the problem that was once called `name` and is now called something else. Either its
    /// name differs only in letter case, or it lists `name` in `formerly`.
    fn successor(&self, name: &ProblemId) -> Option<&VettedProblem> {
        let is_same_name =
            |former: &ProblemId| former.as_str().to_lowercase() == name.as_str().to_lowercase();
        let claimant = || {
            self.folders
                .iter()
                .find(|folder| folder.settings.formerly.iter().flatten().any(is_same_name))
        };
        self.named(name.as_str())
            .or_else(claimant)
            .filter(|folder| folder.id != *name)
    }
}

/// Adds to `moves` the renames that free their target names.
///
/// For example, if case 2 is renamed to 1 and the old case 1 is gone, the old case's history stays
/// in the store as `1 (replaced 1)`.
fn with_targets_freed<Name: Clone + Eq + std::hash::Hash + Display>(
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
