//! Keeps track of which input each case had when, since students cannot answer what they never saw.

use std::collections::HashMap;

use anyhow::Result;

use super::{Case, Catalog, Problem};
use crate::model::{CaseId, Clock, Notice, RevisionId};
use crate::scoring::Revision;
use crate::store::Store;
use crate::workspace::quick_hash;

impl Catalog {
    /// Gives each case its stored revisions. `keep` is handed any new one, and gives it its id.
    pub fn add_revisions(
        &mut self,
        store: &Store,
        keep: impl Fn(&Problem, &CaseId, &Revision) -> Result<RevisionId>,
    ) -> Result<()> {
        let mut stored = store.revisions()?;
        for problem in &mut self.problems {
            let mut own = stored.remove(&problem.id).unwrap_or_default();
            let is_new = |case: &&Case| {
                own.get(&case.id)
                    .and_then(|all| all.last())
                    .is_none_or(|last| last.input != case.key.input_digest)
            };
            let new: Vec<_> =
                problem.cases.iter().filter(is_new).map(|case| (case, since(case, &own))).collect();
            let followed_attempts = !new.is_empty() && store.has_attempts(&problem.id)?;
            for (case, since) in new {
                let revision =
                    Revision { id: RevisionId(0), input: case.key.input_digest, since, followed_attempts };
                own.entry(case.id.clone())
                    .or_default()
                    .push(Revision { id: keep(problem, &case.id, &revision)?, ..revision });
            }
            for (case, revision) in &mut problem.known {
                *revision = own.get(case).and_then(|all| all.last()).map(|last| last.id);
            }
            for case in &mut problem.cases {
                case.revisions = own.remove(&case.id).unwrap_or_default();
            }
            self.change_hash = quick_hash((self.change_hash, &problem.known));
            self.notices.extend(unscored(problem));
        }
        Ok(())
    }
}

/// Moving a folder in changes the folder's ctime and not its files', so a new folder's time counts too.
fn since(case: &Case, known: &HashMap<CaseId, Vec<Revision>>) -> jiff::Timestamp {
    let is_new = |prefix: &str| known.keys().all(|other| !other.as_str().starts_with(prefix));
    let new_folders = case.folders_changed.iter().filter(|(prefix, _)| !known.is_empty() && is_new(prefix));
    new_folders.fold(case.changed, |latest, (_, changed)| latest.max(*changed))
}

fn unscored(problem: &Problem) -> impl Iterator<Item = Notice> {
    let policy = problem.settings.policy(None, Clock::default());
    let too_late = problem
        .cases
        .iter()
        .filter(move |case| !problem.takes_programs() && policy.came_too_late(&case.revisions));
    let message = "this input came after the deadline, so the case earns and costs nothing. To score it, move the deadline past the change";
    too_late.map(move |case| Notice::warning(case.input_path.clone(), message).about(&problem.id))
}
