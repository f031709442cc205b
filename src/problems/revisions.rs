//! Keeps track of which input each case had when, since students cannot answer what they never saw.

use std::collections::HashMap;

use anyhow::Result;

use super::{Catalog, KnownCase, ProblemFolder, VettedCatalog, VettedProblem};
use crate::grading::Revision;
use crate::model::{CaseId, Clock, Notice, RevisionId};
use crate::store::Store;
use crate::workspace::quick_hash;

/// A personal case has one input, for good.
pub const PERSONAL_REVISION: RevisionId = RevisionId(-1);

/// Each case's, oldest first.
type CaseRevisions = HashMap<CaseId, Vec<Revision>>;

impl VettedCatalog {
    /// Follows renames, stores a revision for each input that is new, and gives every case its own.
    pub fn record_history(mut self, store: &Store) -> Result<Catalog> {
        self.follow_problems(store)?;
        self.resolve_aliases(store)?;
        let stored = store.problems()?;
        let revisions = self.stored_revisions(store)?;
        self.folders
            .iter()
            .zip(&revisions)
            .try_for_each(|(folder, own)| self.follow_cases(folder, own, &stored, store))?;
        self.record_presence(store)?;
        let revisions = self.stored_revisions(store)?;
        for (folder, own) in self.folders.iter().zip(revisions) {
            let new = self.new_revisions(folder, &own, store)?;
            if !new.is_empty() {
                store.write(|to| {
                    new.iter().try_for_each(|(case, revision)| {
                        to.add_revision(&folder.id, case, revision).map(drop)
                    })
                })?;
            }
        }
        let revisions = self.stored_revisions(store)?;
        Ok(self.attach(revisions))
    }

    /// The same for a reader, who stores nothing and so follows only the renames that are known.
    pub fn read_history(mut self, store: &Store) -> Result<Catalog> {
        self.resolve_aliases(store)?;
        let mut revisions = self.stored_revisions(store)?;
        for (folder, own) in self.folders.iter().zip(&mut revisions) {
            for (case, revision) in self.new_revisions(folder, own, store)? {
                own.entry(case).or_default().push(revision);
            }
        }
        Ok(self.attach(revisions))
    }

    /// For each problem, under all of its names.
    fn stored_revisions(&mut self, store: &Store) -> Result<Vec<CaseRevisions>> {
        let (mut stored, mut same, mut all) = (store.revisions()?, HashMap::new(), Vec::new());
        for folder in &self.folders {
            let mut parts = self
                .aliases
                .names_of(&folder.id)
                .filter_map(|name| stored.remove(name))
                .collect::<Vec<_>>();
            all.push(if parts.len() > 1 {
                merged(parts, &mut same)
            } else {
                parts.pop().unwrap_or_default()
            });
        }
        self.aliases.revisions = same;
        Ok(all)
    }

    fn new_revisions(
        &self,
        folder: &VettedProblem,
        own: &CaseRevisions,
        store: &Store,
    ) -> Result<Vec<(CaseId, Revision)>> {
        let latest = |case: &KnownCase| {
            own.get(&case.id)
                .and_then(|all| all.last())
                .map(|last| last.input)
        };
        let changed: Vec<_> = folder
            .known
            .iter()
            .filter_map(|case| Some((case, case.input.filter(|_| case.input != latest(case))?)))
            .collect();
        let mut followed_attempts = false;
        for name in self
            .aliases
            .names_of(&folder.id)
            .filter(|_| !changed.is_empty())
        {
            followed_attempts |= store.has_attempts(name)?;
        }
        let revision = |case, input| Revision {
            id: RevisionId(0),
            input,
            since: since(case, own),
            followed_attempts,
        };
        Ok(changed
            .into_iter()
            .map(|(case, input)| (case.id.clone(), revision(case, input)))
            .collect())
    }

    fn attach(self, revisions: Vec<CaseRevisions>) -> Catalog {
        let (folders, mut catalog) = self.begin_step();
        for (mut folder, mut own) in folders.into_iter().zip(revisions) {
            let latest: Vec<_> = folder
                .case_ids()
                .filter_map(|case| Some((case.clone(), own.get(case)?.last()?.id)))
                .collect();
            catalog.change_hash = quick_hash((catalog.change_hash, &latest));
            let personal = folder
                .settings
                .personal
                .iter()
                .map(|case| (case.clone(), PERSONAL_REVISION));
            let revisions = latest.into_iter().chain(personal).collect();
            for case in &mut folder.problem.cases {
                case.revisions = own.remove(&case.id).unwrap_or_default();
            }
            catalog.notices.extend(unscored(&folder));
            catalog.folders.push(ProblemFolder {
                vetted: folder,
                revisions,
            });
        }
        catalog
    }
}

/// Joins what was recorded under each of a problem's names. `same` learns which revisions are repeats.
fn merged(
    mut parts: Vec<CaseRevisions>,
    same: &mut HashMap<RevisionId, RevisionId>,
) -> CaseRevisions {
    parts.sort_by_key(|part| part.values().flatten().map(|revision| revision.id.0).min());
    let mut joined = CaseRevisions::new();
    for (at, part) in parts.into_iter().enumerate() {
        for (case, revisions) in part {
            // Under a later name, the problem only seemed to have no attempts.
            let revisions = revisions.into_iter().map(|it| Revision {
                followed_attempts: it.followed_attempts || at > 0,
                ..it
            });
            joined.entry(case).or_default().extend(revisions);
        }
    }
    for revisions in joined.values_mut() {
        revisions.sort_by_key(|revision| revision.id.0);
        revisions.dedup_by(|later, earlier| {
            later.input == earlier.input && same.insert(later.id, earlier.id).is_none()
        });
    }
    joined
}

/// Moving a folder in changes the folder's ctime and not its files', so a new folder's time counts too.
fn since(case: &KnownCase, known: &CaseRevisions) -> jiff::Timestamp {
    let is_new = |prefix: &str| {
        known
            .keys()
            .all(|other| !other.as_str().starts_with(prefix))
    };
    let new_folders = case
        .folders_changed
        .iter()
        .filter(|(prefix, _)| !known.is_empty() && is_new(prefix));
    new_folders.fold(case.changed, |latest, (_, changed)| latest.max(*changed))
}

fn unscored(folder: &VettedProblem) -> Vec<Notice> {
    let policy = folder
        .settings
        .terms(Default::default(), &[], Clock::default())
        .policy;
    let too_late = folder
        .problem
        .cases
        .iter()
        .filter(|case| !folder.takes_programs() && policy.came_too_late(&case.revisions));
    let too_late: std::collections::HashSet<_> = too_late.map(|case| &case.id).collect();
    let message = "this input came after the deadline, so the case earns and costs nothing. To score it, move the deadline past the change";
    let files = folder
        .known
        .iter()
        .filter(|case| too_late.contains(&case.id));
    files
        .map(|case| Notice::warning(case.input_path.clone(), message).about(&folder.id))
        .collect()
}
