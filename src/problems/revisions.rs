//! The last step of loading: records each input that a case has had, and when it appeared.
//!
//! The grader needs this history because students cannot answer an input that they never saw. For
//! example, a case whose input was replaced after the deadline is not scored.

use std::collections::HashMap;

use anyhow::Result;

use super::{Catalog, KnownCase, ProblemFolder, VettedCatalog, VettedProblem};
use crate::grading::Revision;
use crate::model::{CaseId, Notice, RevisionId};
use crate::store::Store;
use crate::workspace::quick_hash;

/// The revision of every personal case. A student's personal input never changes, so it needs no
/// history.
pub const PERSONAL_REVISION: RevisionId = RevisionId(-1);

/// The revisions of each case of one problem, oldest first.
type CaseRevisions = HashMap<CaseId, Vec<Revision>>;

impl VettedCatalog {
    /// Applies renames to the store, stores a revision for each new input, and attaches to every
    /// case its revisions.
    pub fn record_history(mut self, store: &Store) -> Result<Catalog> {
        self.follow_problem_renames(store)?;
        self.resolve_aliases(store)?;
        let stored = store.problems()?;
        let revisions = self.stored_revisions(store)?;
        self.folders
            .iter()
            .zip(&revisions)
            .try_for_each(|(folder, history)| {
                self.follow_case_renames(folder, history, &stored, store)
            })?;
        self.record_presence(store)?;
        let revisions = self.stored_revisions(store)?;
        for (folder, history) in self.folders.iter().zip(revisions) {
            let new = self.new_revisions(folder, &history, store)?;
            if !new.is_empty() {
                store.write(|to| {
                    new.iter().try_for_each(|(case, revision)| {
                        to.add_revision(&folder.id, case, revision).map(drop)
                    })
                })?;
            }
        }
        let revisions = self.stored_revisions(store)?;
        Ok(self.attach_revisions(revisions))
    }

    /// Like [`Self::record_history`], for a command that may not write to the store. Only renames
    /// that are already recorded are followed, and new revisions exist only in memory.
    pub fn read_history(mut self, store: &Store) -> Result<Catalog> {
        self.resolve_aliases(store)?;
        let mut revisions = self.stored_revisions(store)?;
        for (folder, history) in self.folders.iter().zip(&mut revisions) {
            for (case, revision) in self.new_revisions(folder, history, store)? {
                history.entry(case).or_default().push(revision);
            }
        }
        Ok(self.attach_revisions(revisions))
    }

    /// Loads the revisions of each problem, in the order of `self.folders`. Revisions that are
    /// stored under a problem's former names are included.
    fn stored_revisions(&mut self, store: &Store) -> Result<Vec<CaseRevisions>> {
        let mut stored = store.revisions()?;
        let mut duplicates = HashMap::new();
        let mut all = Vec::new();
        for folder in &self.folders {
            let mut parts = self
                .aliases
                .names_of(&folder.id)
                .filter_map(|name| stored.remove(name))
                .collect::<Vec<_>>();
            all.push(if parts.len() > 1 {
                merge_histories(parts, &mut duplicates)
            } else {
                parts.pop().unwrap_or_default()
            });
        }
        self.aliases.revisions = duplicates;
        Ok(all)
    }

    /// Returns a revision for each case whose input differs from its latest one in `history`. The
    /// ids are placeholders, because the store assigns the real ones.
    fn new_revisions(
        &self,
        folder: &VettedProblem,
        history: &CaseRevisions,
        store: &Store,
    ) -> Result<Vec<(CaseId, Revision)>> {
        let latest = |case: &KnownCase| {
            history
                .get(&case.id)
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
            since: available_since(case, history),
            followed_attempts,
        };
        Ok(changed
            .into_iter()
            .map(|(case, input)| (case.id.clone(), revision(case, input)))
            .collect())
    }

    /// Gives each case its revisions, which completes the catalog.
    fn attach_revisions(self, revisions: Vec<CaseRevisions>) -> Catalog {
        let (folders, mut catalog) = self.begin_step();
        for (mut folder, mut history) in folders.into_iter().zip(revisions) {
            let latest: Vec<_> = folder
                .case_ids()
                .filter_map(|case| Some((case.clone(), history.get(case)?.last()?.id)))
                .collect();
            catalog.change_hash = quick_hash((catalog.change_hash, &latest));
            let personal = folder
                .settings
                .personal
                .iter()
                .map(|case| (case.clone(), PERSONAL_REVISION));
            let revisions = latest.into_iter().chain(personal).collect();
            for case in &mut folder.problem.cases {
                case.revisions = history.remove(&case.id).unwrap_or_default();
            }
            catalog.notices.extend(warn_of_late_inputs(&folder));
            catalog.folders.push(ProblemFolder {
                starter_code: Default::default(),
                vetted: folder,
                revisions,
            });
        }
        catalog
    }
}

/// Joins the histories that were recorded under each of a problem's names.
///
/// If a case has the same input twice in a row, the later revision is dropped, and `duplicates`
/// maps its id to that of the earlier revision.
fn merge_histories(
    mut parts: Vec<CaseRevisions>,
    duplicates: &mut HashMap<RevisionId, RevisionId>,
) -> CaseRevisions {
    parts.sort_by_key(|part| part.values().flatten().map(|revision| revision.id.0).min());
    let mut joined = CaseRevisions::new();
    for (at, part) in parts.into_iter().enumerate() {
        for (case, revisions) in part {
            // Under a later name the problem seemed to have no attempts, but only because they were
            // stored under the earlier name.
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
            later.input == earlier.input && duplicates.insert(later.id, earlier.id).is_none()
        });
    }
    joined
}

/// Returns the time at which a case's present input appeared.
///
/// This is usually the input file's ctime. But moving a folder into the problem changes only the
/// folder's ctime, so the time of a folder with no known cases counts too.
fn available_since(case: &KnownCase, known: &CaseRevisions) -> jiff::Timestamp {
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

/// Warns of each case that is not scored because its input appeared after the class's deadline.
/// This applies only where students hand in outputs.
fn warn_of_late_inputs(folder: &VettedProblem) -> Vec<Notice> {
    let policy = folder.settings.terms(&Default::default()).policy;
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
