//! Decides what becomes of one student's new score on one problem.

use jiff::Timestamp;

use super::{Basis, Cause, Causes, ChangeId, RecordedScore, ScoreChange, Status};
use crate::grading::Score;
use crate::model::{Points, Print};

/// The part of the ledger that concerns one student's score on one problem.
#[derive(Default)]
pub struct Account {
    /// The newest applied change, and all changes that are held or need review, in order of id. If
    /// an alias has joined two students or two problems, the changes of both are here.
    changes: Vec<ScoreChange>,
    /// The newest change that has taken effect and is stored under the current names of the student
    /// and the problem, rather than under an alias.
    own: Option<ChangeId>,
    /// The changes that are stored under an alias.
    aliased: Vec<ChangeId>,
    pub is_frozen: bool,
    pub is_exported: bool,
}

/// A score as the grader has just worked it out.
pub struct Assessment {
    pub score: RecordedScore,
    pub basis: Basis,
    /// Whether this pass took in an attempt, or gave an attempt its first verdict.
    pub has_new_attempt: bool,
}

/// Why a problem that had a score no longer has one.
#[derive(Clone, Copy)]
pub enum Absence {
    Removed,
    /// The problem's opening time has been moved into the future.
    NotOpen,
}

/// A write to the ledger, for the store to make.
#[derive(Debug)]
pub enum Edit {
    Add(ScoreChange),
    /// The points are the same, but the score's detail or its basis must be updated.
    Refresh(ScoreChange),
    /// Deletes a held change that no longer matches the score.
    Withdraw(ChangeId),
    /// Marks a change as needing no review, because a later change has undone it.
    Close(ChangeId),
}

/// A score that differs from the published one.
struct Proposal {
    after: RecordedScore,
    basis: Option<Basis>,
    causes: Causes,
    is_settled: bool,
    /// Whether the student has left a team or a section, and their old or new deadline has passed.
    is_late_move: bool,
}

impl Account {
    /// Adds a change to the account. `is_own` says whether the change is stored under the current
    /// names of both the student and the problem.
    pub fn include(&mut self, change: ScoreChange, is_own: bool) {
        if is_own && change.status != Status::Held {
            self.own = self.own.max(Some(change.id));
        }
        self.aliased.extend((!is_own).then_some(change.id));
        let place = self.changes.partition_point(|other| other.id < change.id);
        self.changes.insert(place, change);
    }

    /// The change whose score the reports show.
    ///
    /// That is normally the newest change to have taken effect. While changes are being held, it is
    /// the newest under the current names, so that adding an alias cannot swap in another score.
    pub fn published(&self) -> Option<&ScoreChange> {
        self.own_change()
            .filter(|_| self.held().is_some() || self.is_frozen)
            .or_else(|| self.newest())
    }

    /// The change that is being held for the teacher, if there is one.
    pub fn held(&self) -> Option<&ScoreChange> {
        self.changes
            .iter()
            .rfind(|change| change.status == Status::Held)
    }

    /// The oldest change that has taken effect and still needs review, unless a grant has since set
    /// the points. Any other later score builds on that change, and so is unreviewed too.
    pub fn first_unreviewed(&self) -> Option<&ScoreChange> {
        let basis = self.published()?.basis.as_ref();
        let is_set_by_grant = basis.is_some_and(|basis| basis.is_set_by_grant);
        let mut changes = self.changes.iter();
        changes.find(|change| change.status == Status::NeedsReview && !is_set_by_grant)
    }

    /// The newest change that has taken effect and is older than every unreviewed change. If there
    /// is an unreviewed change, the account must have been given all of its changes, and not only
    /// the current ones.
    ///
    /// If an alias has joined two accounts whose points differ, this returns the change that is
    /// stored under the current names. The other account's change may be only the zero that a
    /// misspelt folder got.
    pub fn last_reviewed(&self) -> Option<&ScoreChange> {
        let unreviewed = self.first_unreviewed().map(|change| change.id);
        let mut reviewed = self.changes.iter().rev().filter(|change| {
            change.status != Status::Held && unreviewed.is_none_or(|id| change.id < id)
        });
        let newest = reviewed.clone().next()?;
        let own = reviewed.find(|change| !self.aliased.contains(&change.id));
        own.filter(|own| own.after.points() != newest.after.points())
            .or(Some(newest))
    }

    /// Whether reports must go on showing the published score when the grader gives a different one
    /// that is not on record, as while a run is pending. `deadline` is the student's current
    /// deadline, if that is known.
    pub fn is_protected(&self, deadline: Option<Timestamp>, now: Timestamp) -> bool {
        self.is_frozen || self.held().is_some() || self.is_settled(deadline, now)
    }

    /// Brings the account up to date with a newly worked out score, and returns the edits that must
    /// be stored before anything is published.
    pub fn update(&mut self, today: Assessment, now: Timestamp) -> Vec<Edit> {
        let Assessment {
            score,
            mut basis,
            has_new_attempt,
        } = today;
        let has_judge_error = basis.has_judge_error;
        let deadline = basis.placement.deadline;
        if has_judge_error {
            // A run that ended in JE will be tried again. Blanking this digest makes the attempts
            // differ from the basis then, so that the resulting change has an attempt as its cause.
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

        // Set if the student has left a team or a section, and the old or the new deadline has
        // passed.
        let former_placement = old.basis.as_ref().map(|old| &old.placement).filter(|old| {
            basis.placement.has_moved_from(old)
                && (old.is_past_deadline(now) || basis.placement.is_past_deadline(now))
        });
        if score.points() == old.after.points() {
            // The points are unchanged so far. The old placement stays in the basis, so that if the
            // move changes the score later, that change is still held.
            basis.placement = former_placement.cloned().unwrap_or(basis.placement);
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
            is_late_move: former_placement.is_some(),
        };
        self.propose(old.after.points(), proposal, now)
    }

    /// Proposes a score of zero, because the problem no longer counts towards the student's total.
    pub fn remove(&mut self, absence: Absence, now: Timestamp) -> Vec<Edit> {
        let Some(old) = self.compared_with(Points::default()).cloned() else {
            return Vec::new();
        };
        if old.after.points() == Points::default() {
            return self.withdraw_held();
        }
        let mut basis = old.basis;
        // When the problem comes back, the blanked digest will differ from the real one, and so
        // that change will be given the same cause as this one.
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

    /// The newest change that has taken effect, under any name.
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

    /// The change whose score a new score of `points` is compared with.
    ///
    /// There is a choice only when an alias has joined two accounts. The new score is then a change
    /// if it differs from the score that was published under the current names, or from the last
    /// line that `changes --all` would list.
    fn compared_with(&self, points: Points) -> Option<&ScoreChange> {
        self.own_change()
            .filter(|own| self.is_frozen || own.after.points() != points)
            .or_else(|| self.newest())
    }

    /// Whether the score has been exported or its deadline has passed. The deadline that the score
    /// was published under counts too, so moving a passed deadline does not unsettle the score.
    fn is_settled(&self, deadline: Option<Timestamp>, now: Timestamp) -> bool {
        let basis = self.published().and_then(|change| change.basis.as_ref());
        self.is_exported
            || deadline.is_some_and(|deadline| deadline < now)
            || basis.is_some_and(|basis| basis.placement.is_past_deadline(now))
    }

    /// Records the student's first score on the problem. It contradicts nothing that anyone was
    /// told, so it applies even if the problem is frozen.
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

    /// Handles a score whose points have not changed: withdraws any held change, and updates the
    /// stored detail and basis if they differ.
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

    /// Decides whether a change from `before` points applies, needs review or is held, and returns
    /// the edits that record it.
    fn propose(&mut self, before: Points, proposal: Proposal, now: Timestamp) -> Vec<Edit> {
        let Proposal {
            after,
            basis,
            mut causes,
            is_settled,
            is_late_move,
        } = proposal;
        // An attempt is new only in the pass that takes it in, and a second run leaves no digest. If
        // either led to a change that is still held, it must stay among the causes when that change
        // is worked out again.
        let is_set_by_grant = basis.as_ref().is_some_and(|basis| basis.is_set_by_grant);
        if let Some(held) = self.held().filter(|_| !is_set_by_grant) {
            let fleeting = [Cause::Attempt, Cause::Judge];
            let has_grant = causes.contains(&Cause::Grant);
            causes.extend(fleeting.into_iter().filter(|cause| {
                held.causes.contains(cause) && (has_grant || *cause == Cause::Attempt)
            }));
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

    /// If the score has returned to what it was before an unreviewed change, closes that change and
    /// all later ones, since nothing is left to review. For example, after 100 → 80 → 60 → 80, only
    /// the change from 100 to 80 still needs review.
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
