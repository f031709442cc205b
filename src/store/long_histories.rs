//! Keeps the longest histories in memory, so that an upload does not read thousands of earlier
//! attempts again.
//!
//! Only the process that grades edits stored attempts. After each of its transactions, the attempts
//! that the transaction may have changed are dropped from memory. New attempts need no such care,
//! because the rows after the last one in memory are always read.

use std::sync::Mutex;

use anyhow::Result;
use foldhash::HashMap;

use crate::model::{Attempt, AttemptId, FolderId, TeamId};
use crate::workspace::lock;

/// A history is kept only from this length on. A shorter one is read from the database in well
/// under a millisecond.
const MIN_ATTEMPTS: usize = 500;
/// The limit for all histories together, which is about 6 MiB. When it is passed, all other
/// histories are forgotten, which makes room for the students who are active now.
const MAX_ATTEMPTS_KEPT: usize = 20_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum HistoryOwner {
    Student(FolderId),
    Team(TeamId),
}

#[derive(Default)]
pub struct LongHistories(Mutex<State>);

#[derive(Default)]
struct State {
    histories: HashMap<HistoryOwner, Vec<Attempt>>,
    /// Counts the calls of [`LongHistories::forget_from`].
    edits: u64,
}

impl LongHistories {
    /// Returns the owner's whole history, oldest first. `read_after` must read the owner's stored
    /// attempts that follow a given id, in order.
    pub fn get(
        &self,
        owner: HistoryOwner,
        read_after: impl FnOnce(AttemptId) -> Result<Vec<Attempt>>,
    ) -> Result<Vec<Attempt>> {
        let state = lock(&self.0);
        let edits_before = state.edits;
        let mut attempts = state.histories.get(&owner).cloned().unwrap_or_default();
        drop(state);

        let newer = read_after(attempts.last().map_or(AttemptId(i64::MIN), |last| last.id))?;
        if attempts.is_empty() {
            attempts = newer;
        } else {
            attempts.extend(newer);
        }
        if (MIN_ATTEMPTS..=MAX_ATTEMPTS_KEPT).contains(&attempts.len()) {
            let mut state = lock(&self.0);
            // If an edit was committed during the read, these attempts may be out of date, so they
            // are not kept.
            if state.edits == edits_before {
                state.keep(owner, &attempts);
            }
        }
        Ok(attempts)
    }

    /// Forgets this attempt and all later ones, whoever they belong to.
    pub fn forget_from(&self, edited: AttemptId) {
        let mut state = lock(&self.0);
        state.edits += 1;
        for attempts in state.histories.values_mut() {
            attempts.truncate(attempts.partition_point(|attempt| attempt.id < edited));
        }
    }
}

impl State {
    fn keep(&mut self, owner: HistoryOwner, attempts: &[Attempt]) {
        let mut kept = self.histories.remove(&owner).unwrap_or_default();
        kept.extend_from_slice(attempts.get(kept.len()..).unwrap_or_default());
        if self.histories.values().map(Vec::len).sum::<usize>() + kept.len() > MAX_ATTEMPTS_KEPT {
            self.histories.clear();
        }
        self.histories.insert(owner, kept);
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::grading::FirstVerdict;
    use crate::model::{Arrival, Content, Origin, ProblemId, Slot, Target, Verdict};
    use crate::store::{Changes, Store};

    fn hand_in(store: &Store, count: usize) {
        let time = Timestamp::UNIX_EPOCH;
        let attempt = Attempt {
            id: AttemptId::provisional(0),
            folder: FolderId::new("ann"),
            team: None,
            slot: Slot {
                problem: ProblemId::new("old"),
                target: Target::Program,
            },
            path: "old/main.c".into(),
            content: Content::TooLarge { size: 1 },
            sources: None,
            arrival: Arrival {
                ctime: time,
                mtime: time,
                origin: Origin::Uploaded,
            },
            revision: None,
            verdict: None,
            judged_by: None,
            is_free: false,
            is_withdrawn: false,
        };
        store
            .save(&[&Changes {
                attempts: vec![attempt; count],
                ..Changes::default()
            }])
            .unwrap();
    }

    #[test]
    fn a_long_history_shows_every_addition_edit_and_rename() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let history = |name| store.attempts(&FolderId::new(name)).unwrap();
        hand_in(&store, MIN_ATTEMPTS);
        assert_eq!(history("ann").len(), MIN_ATTEMPTS);

        hand_in(&store, 1);
        assert_eq!(history("ann").len(), MIN_ATTEMPTS + 1);

        let first = FirstVerdict {
            attempt: history("ann")[7].id,
            verdict: Verdict::Accepted,
            judged_by: 1,
        };
        store.write(|to| to.set_verdict(&first)).unwrap();
        assert_eq!(history("ann")[7].verdict, Some(Verdict::Accepted));

        store
            .write(|to| to.rename_problems(&[(ProblemId::new("old"), ProblemId::new("new"))]))
            .unwrap();
        assert!(
            history("ann")
                .iter()
                .all(|attempt| attempt.slot.problem.as_str() == "new")
        );

        store
            .write(|to| to.rename_student(&FolderId::new("ann"), &FolderId::new("anna")))
            .unwrap();
        assert_eq!(
            [history("ann").len(), history("anna").len()],
            [0, MIN_ATTEMPTS + 1]
        );
    }
}
