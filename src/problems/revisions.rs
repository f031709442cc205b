//! Keeps track of which input each case had when, since students cannot answer what they never saw.

use std::collections::HashMap;

use anyhow::Result;

use super::{Catalog, KnownCase, ProblemFolder};
use crate::grading::Revision;
use crate::model::{CaseId, Clock, Notice, ProblemId, RevisionId};
use crate::store::Store;
use crate::workspace::quick_hash;

/// A revision that has yet to be stored, and so to get its id.
pub type NewRevision = (ProblemId, CaseId, Revision);

impl Catalog {
    /// Stores a revision for each input that is new, and gives every case its own.
    pub fn record_revisions(&mut self, store: &Store) -> Result<()> {
        let new = self.new_revisions(store)?;
        if !new.is_empty() {
            store.write(|to| {
                new.iter().try_for_each(|(problem, case, revision)| {
                    to.add_revision(problem, case, revision).map(drop)
                })
            })?;
        }
        self.attach(store, Vec::new())
    }

    /// The same, for a reader: nothing is stored.
    pub fn read_revisions(&mut self, store: &Store) -> Result<()> {
        self.attach(store, self.new_revisions(store)?)
    }

    fn new_revisions(&self, store: &Store) -> Result<Vec<NewRevision>> {
        let (mut stored, mut new) = (store.revisions()?, Vec::new());
        for folder in &self.folders {
            let own = stored.remove(&folder.id).unwrap_or_default();
            let latest =
                |case: &KnownCase| own.get(&case.id).and_then(|all| all.last()).map(|last| last.input);
            let changed: Vec<_> = folder
                .known
                .iter()
                .filter_map(|case| Some((case, case.input.filter(|_| case.input != latest(case))?)))
                .collect();
            let followed_attempts = !changed.is_empty() && store.has_attempts(&folder.id)?;
            new.extend(changed.into_iter().map(|(case, input)| {
                let revision =
                    Revision { id: RevisionId(0), input, since: since(case, &own), followed_attempts };
                (folder.id.clone(), case.id.clone(), revision)
            }));
        }
        Ok(new)
    }

    fn attach(&mut self, store: &Store, unstored: Vec<NewRevision>) -> Result<()> {
        let mut stored = store.revisions()?;
        for (problem, case, revision) in unstored {
            stored.entry(problem).or_default().entry(case).or_default().push(revision);
        }
        for folder in &mut self.folders {
            let mut own = stored.remove(&folder.id).unwrap_or_default();
            let latest: Vec<_> = folder
                .case_ids()
                .filter_map(|case| Some((case.clone(), own.get(case)?.last()?.id)))
                .collect();
            self.change_hash = quick_hash((self.change_hash, &latest));
            folder.revisions = latest.into_iter().collect();
            for case in &mut folder.problem.cases {
                case.revisions = own.remove(&case.id).unwrap_or_default();
            }
            self.notices.extend(unscored(folder));
        }
        Ok(())
    }
}

/// Moving a folder in changes the folder's ctime and not its files', so a new folder's time counts too.
fn since(case: &KnownCase, known: &HashMap<CaseId, Vec<Revision>>) -> jiff::Timestamp {
    let is_new = |prefix: &str| known.keys().all(|other| !other.as_str().starts_with(prefix));
    let new_folders = case.folders_changed.iter().filter(|(prefix, _)| !known.is_empty() && is_new(prefix));
    new_folders.fold(case.changed, |latest, (_, changed)| latest.max(*changed))
}

fn unscored(folder: &ProblemFolder) -> Vec<Notice> {
    let policy = folder.settings.terms(None, Clock::default()).policy;
    let too_late = folder
        .problem
        .cases
        .iter()
        .filter(|case| !folder.takes_programs() && policy.came_too_late(&case.revisions));
    let too_late: std::collections::HashSet<_> = too_late.map(|case| &case.id).collect();
    let message = "this input came after the deadline, so the case earns and costs nothing. To score it, move the deadline past the change";
    let files = folder.known.iter().filter(|case| too_late.contains(&case.id));
    files.map(|case| Notice::warning(case.input_path.clone(), message).about(&folder.id)).collect()
}
