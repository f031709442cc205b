//! Decides what becomes of one student's new score on one problem.

use jiff::Timestamp;

use super::{Basis, Cause, Causes, ChangeId, RecordedScore, ScoreChange, Status};
use crate::grading::Score;
use crate::model::{Points, Print};

/// The part of the ledger that bears on one student's score on one problem.
#[derive(Default)]
pub struct Account {
    /// The newest change that has happened, and all that are waiting for the teacher. Where an alias has joined two
    /// students or two problems, this has the changes of both.
    changes: Vec<ScoreChange>,
    /// The newest change that has happened under today's names.
    own: Option<ChangeId>,
    pub is_frozen: bool,
    pub is_exported: bool,
}

/// A score as it works out today.
pub struct Assessment {
    pub score: RecordedScore,
    pub basis: Basis,
    /// Whether an attempt has been taken in, or given its first verdict, just now.
    pub has_new_attempt: bool,
    /// Whether some case ended in JE, so that the score may be too low.
    pub has_judge_error: bool,
}

/// Why a problem that had a score has none today.
#[derive(Clone, Copy)]
pub enum Absence {
    Removed,
    /// Its opening has been moved into the future.
    NotOpen,
}

/// What the store must write.
#[derive(Debug)]
pub enum Edit {
    Add(ScoreChange),
    /// The score is the same, but its detail or its basis is new.
    Refresh(ScoreChange),
    /// A held change is no longer called for.
    Withdraw(ChangeId),
    /// A change has been undone, and so needs no review.
    Close(ChangeId),
}

/// A score that differs from the published one.
struct Proposal {
    after: RecordedScore,
    basis: Option<Basis>,
    causes: Causes,
    is_settled: bool,
    is_late_move: bool,
}

impl Account {
    /// `is_own` says whether the change is stored under today's names for both the student and the problem.
    pub fn include(&mut self, change: ScoreChange, is_own: bool) {
        if is_own && change.status != Status::Held {
            self.own = self.own.max(Some(change.id));
        }
        let place = self.changes.partition_point(|other| other.id < change.id);
        self.changes.insert(place, change);
    }

    /// The change that gave the score which reports show.
    pub fn published(&self) -> Option<&ScoreChange> {
        self.own_change()
            .filter(|_| self.held().is_some() || self.is_frozen)
            .or_else(|| self.newest())
    }

    pub fn held(&self) -> Option<&ScoreChange> {
        self.changes
            .iter()
            .rfind(|change| change.status == Status::Held)
    }

    /// Whether the published score stands while no better one is on record, as when a run is pending.
    /// `deadline` is the student's deadline today, if that is known.
    pub fn is_protected(&self, deadline: Option<Timestamp>, now: Timestamp) -> bool {
        self.is_frozen || self.held().is_some() || self.is_settled(deadline, now)
    }

    /// Brings the account up to date with today's score, and returns what must be stored before anything is published.
    pub fn update(&mut self, today: Assessment, now: Timestamp) -> Vec<Edit> {
        let Assessment {
            score,
            mut basis,
            has_new_attempt,
            has_judge_error,
        } = today;
        let deadline = basis.placement.deadline;
        if has_judge_error {
            // The run has not really finished. When it does, the attempts will differ from this basis.
            basis.attempts = Print::default();
        }
        let Some(old) = self.compared_with(score.points()).cloned() else {
            let cause = if basis.attempt_count > 0 {
                Cause::Attempt
            } else {
                Cause::Problem
            };
            return self.add_first(score, basis, cause, now);
        };
        if has_judge_error
            && score.points() < old.after.points()
            && self.is_protected(deadline, now)
        {
            return Vec::new();
        }

        let left = old.basis.as_ref().map(|old| &old.placement).filter(|old| {
            basis.placement.has_moved_from(old)
                && (old.is_past_deadline(now) || basis.placement.is_past_deadline(now))
        });
        if score.points() == old.after.points() {
            // The old placement is remembered, so that a change which the move causes later is held too.
            basis.placement = left.cloned().unwrap_or(basis.placement);
            return self.keep(old, score, Some(basis));
        }
        let mut causes = match &old.basis {
            Some(old) => basis.causes_since(old, has_new_attempt),
            None => has_new_attempt
                .then_some(Cause::Attempt)
                .into_iter()
                .collect(),
        };
        if causes.is_empty() {
            // The same inputs gave another score, so a program must have been run again.
            causes.insert(Cause::Judge);
        }
        let proposal = Proposal {
            after: score,
            basis: Some(basis),
            causes,
            is_settled: self.is_settled(deadline, now),
            is_late_move: left.is_some(),
        };
        self.propose(old.after.points(), proposal, now)
    }

    /// Takes the score to zero, as the problem no longer counts towards the student's total.
    pub fn remove(&mut self, absence: Absence, now: Timestamp) -> Vec<Edit> {
        let Some(old) = self.compared_with(Points::default()).cloned() else {
            return Vec::new();
        };
        if old.after.points() == Points::default() {
            return self.withdraw_held();
        }
        let mut basis = old.basis;
        // Blanking a digest makes it the cause when the problem comes back.
        let blank = Print::default();
        let cause = match absence {
            Absence::Removed => {
                basis = basis.map(|basis| Basis {
                    problem: blank,
                    ..basis
                });
                Cause::Problem
            }
            Absence::NotOpen => {
                basis = basis.map(|basis| Basis {
                    written_terms: blank,
                    own_terms: blank,
                    ..basis
                });
                Cause::Terms
            }
        };
        let nothing = Score {
            worth: old.after.score.worth,
            ..Score::default()
        };
        let proposal = Proposal {
            after: RecordedScore {
                score: nothing,
                groups: Vec::new(),
            },
            basis,
            causes: [cause].into(),
            is_settled: self.is_settled(None, now),
            is_late_move: false,
        };
        self.propose(old.after.points(), proposal, now)
    }

    fn newest(&self) -> Option<&ScoreChange> {
        self.changes
            .iter()
            .rfind(|change| change.status != Status::Held)
    }

    fn own_change(&self) -> Option<&ScoreChange> {
        self.changes
            .iter()
            .find(|change| Some(change.id) == self.own)
    }

    /// The change that a new score follows. When an alias joins two accounts, the new score is a change if it differs
    /// from what was published under today's names, or from the last line that `changes --all` would list.
    fn compared_with(&self, points: Points) -> Option<&ScoreChange> {
        self.own_change()
            .filter(|own| self.is_frozen || own.after.points() != points)
            .or_else(|| self.newest())
    }

    /// Moving a passed deadline does not unsettle the score that was given under it.
    fn is_settled(&self, deadline: Option<Timestamp>, now: Timestamp) -> bool {
        let basis = self.published().and_then(|change| change.basis.as_ref());
        self.is_exported
            || deadline.is_some_and(|deadline| deadline < now)
            || basis.is_some_and(|basis| basis.placement.is_past_deadline(now))
    }

    /// A first score changes nothing that anyone was told, so it applies even to a frozen problem.
    fn add_first(
        &mut self,
        after: RecordedScore,
        basis: Basis,
        cause: Cause,
        now: Timestamp,
    ) -> Vec<Edit> {
        let first = ScoreChange {
            id: ChangeId::UNSTORED,
            before: None,
            after,
            at: now,
            causes: [cause].into(),
            status: Status::Applied,
            was_settled: false,
            basis: Some(basis),
        };
        self.include(first.clone(), true);
        vec![Edit::Add(first)]
    }

    fn keep(&mut self, old: ScoreChange, after: RecordedScore, basis: Option<Basis>) -> Vec<Edit> {
        let mut edits = self.withdraw_held();
        if old.after != after || old.basis != basis {
            edits.push(Edit::Refresh(ScoreChange {
                after,
                basis,
                ..old
            }));
        }
        edits
    }

    fn propose(&mut self, before: Points, proposal: Proposal, now: Timestamp) -> Vec<Edit> {
        let Proposal {
            after,
            basis,
            mut causes,
            is_settled,
            is_late_move,
        } = proposal;
        // An attempt is new only in the pass that takes it in, but it stays a cause of the change that it led to.
        if self
            .held()
            .is_some_and(|held| held.causes.contains(&Cause::Attempt))
        {
            causes.insert(Cause::Attempt);
        }
        let is_held = (self.is_frozen || is_late_move) && causes != [Cause::Grant].into();
        let is_routine = causes
            .iter()
            .all(|cause| matches!(cause, Cause::Attempt | Cause::Grant));
        let status = if is_held {
            Status::Held
        } else if is_settled && !is_routine {
            Status::NeedsReview
        } else {
            Status::Applied
        };
        let mut change = ScoreChange {
            id: ChangeId::UNSTORED,
            before: Some(before),
            after,
            at: now,
            causes,
            status,
            was_settled: is_settled,
            basis,
        };

        let is_already_held = |held: &&ScoreChange| {
            is_held
                && held.before == change.before
                && held.after.points() == change.after.points()
                && held.causes == change.causes
        };
        if let Some(held) = self.held().filter(is_already_held) {
            let is_current = held.after == change.after && held.basis == change.basis;
            return if is_current {
                Vec::new()
            } else {
                vec![Edit::Refresh(ScoreChange {
                    id: held.id,
                    ..change
                })]
            };
        }
        let mut edits = self.withdraw_held();
        if !is_held {
            let undone = self.close_undone(change.after.points());
            if !undone.is_empty() {
                change.status = Status::Applied;
            }
            edits.extend(undone);
        }
        self.include(change.clone(), true);
        edits.push(Edit::Add(change));
        edits
    }

    fn withdraw_held(&mut self) -> Vec<Edit> {
        let held = self
            .changes
            .extract_if(.., |change| change.status == Status::Held);
        held.map(|change| Edit::Withdraw(change.id)).collect()
    }

    /// If the score is back where an unreviewed change found it, that change and all later ones need no review.
    fn close_undone(&mut self, points: Points) -> Vec<Edit> {
        let unreviewed = self
            .changes
            .iter_mut()
            .filter(|change| change.status == Status::NeedsReview);
        let undone = unreviewed
            .skip_while(|change| change.before != Some(points))
            .map(|change| {
                change.status = Status::Applied;
                Edit::Close(change.id)
            });
        undone.collect()
    }
}
