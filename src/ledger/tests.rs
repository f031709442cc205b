//! Tests of how an account decides on changes of a score.

use super::*;
use crate::model::{Print, TeamId};

const NOW: Timestamp = Timestamp::constant(2_000, 0);
const PAST: Timestamp = Timestamp::constant(1_000, 0);
const FUTURE: Timestamp = Timestamp::constant(3_000, 0);

/// One student's score on one problem, with a list in place of the database.
struct FakeLedger {
    changes: Vec<ScoreChange>,
    last_id: i64,
    basis: Basis,
    is_frozen: bool,
}

impl FakeLedger {
    /// Starts with a score of 100, in a team and a section.
    fn new(deadline: Timestamp) -> Self {
        let placement = Placement {
            section: Some("monday".into()),
            team_column: Some(crate::names::TeamColumn::usual()),
            team: Some(TeamId(1)),
            deadline: Some(deadline),
        };
        let basis = Basis {
            attempts: Print(1),
            attempt_count: 1,
            problem: Print(1),
            placement,
            ..Basis::default()
        };
        let mut ledger = Self {
            changes: Vec::new(),
            last_id: 0,
            basis,
            is_frozen: false,
        };
        ledger.grade(100.0, |_| {});
        ledger
    }

    fn account(&self) -> Account {
        let mut account = Account::default();
        account.is_frozen = self.is_frozen;
        self.changes
            .iter()
            .for_each(|change| account.include(change.clone(), true));
        account
    }

    /// Edits the inputs, grades, and returns the number of writes.
    fn grade(&mut self, points: f64, edit: impl FnOnce(&mut Basis)) -> usize {
        edit(&mut self.basis);
        let score = Score {
            points: Points::rounded(points),
            ..Score::default()
        };
        let today = Assessment {
            score: RecordedScore {
                score,
                groups: Vec::new(),
            },
            basis: self.basis.clone(),
            has_new_attempt: false,
        };
        let edits = self.account().update(today, NOW);
        self.store(edits)
    }

    fn store(&mut self, edits: Vec<Edit>) -> usize {
        let writes = edits.len();
        for edit in edits {
            let place = |id| {
                self.changes
                    .iter()
                    .position(|change| change.id == id)
                    .unwrap()
            };
            match edit {
                Edit::Add(change) => {
                    self.last_id += 1;
                    self.changes.push(ScoreChange {
                        id: ChangeId(self.last_id),
                        ..change
                    });
                }
                Edit::Refresh(change) => {
                    let place = place(change.id);
                    self.changes[place] = change;
                }
                Edit::Withdraw(id) => _ = self.changes.remove(place(id)),
                Edit::Close(id) => {
                    let place = place(id);
                    self.changes[place].status = Status::Applied;
                }
            }
        }
        writes
    }

    /// Each change after the first score, as `points causes status`.
    fn lines(&self) -> Vec<String> {
        let line = |change: &ScoreChange| {
            let causes: Vec<_> = change.causes.iter().map(|cause| cause.name()).collect();
            format!(
                "{} {} {:?}",
                change.after.points(),
                causes.join("+"),
                change.status
            )
        };
        self.changes[1..].iter().map(line).collect()
    }
}

#[test]
fn the_cause_is_whichever_input_differs() {
    type Difference = fn(&mut Basis);
    let edits: [(Difference, &str); 9] = [
        (|basis| basis.attempts = Print(2), "0 attempt Applied"),
        (|basis| basis.problem = Print(2), "0 problem NeedsReview"),
        (
            |basis| (basis.written_terms, basis.own_terms) = (Print(2), Print(2)),
            "0 terms NeedsReview",
        ),
        (
            |basis| (basis.written_terms, basis.attempts) = (Print(2), Print(2)),
            "0 attempt Applied",
        ),
        (|basis| basis.own_terms = Print(2), "0 roster NeedsReview"),
        (
            |basis| (basis.roster, basis.attempts) = (Print(2), Print(2)),
            "0 roster NeedsReview",
        ),
        (
            |basis| (basis.attempt_count, basis.attempts) = (0, Print(2)),
            "0 roster NeedsReview",
        ),
        (
            |basis| (basis.placement.team_column, basis.placement.team) = (None, None),
            "0 terms NeedsReview",
        ),
        (|_| {}, "0 judge NeedsReview"),
    ];
    for (edit, expected) in edits {
        let mut ledger = FakeLedger::new(PAST);
        ledger.grade(0.0, edit);
        assert_eq!(ledger.lines(), [expected]);
        assert_eq!(
            ledger.grade(0.0, |_| {}),
            0,
            "nothing is written when nothing has changed"
        );
    }
}

#[test]
fn only_a_settled_score_needs_review() {
    let mut ledger = FakeLedger::new(FUTURE);
    ledger.grade(50.0, |basis| basis.problem = Print(2));
    assert_eq!(ledger.lines(), ["50 problem Applied"]);

    let mut ledger = FakeLedger::new(PAST);
    ledger.grade(50.0, |basis| {
        basis.written_terms = Print(2);
        basis.own_terms = Print(2);
        basis.placement.deadline = Some(FUTURE);
    });
    assert_eq!(ledger.lines(), ["50 terms NeedsReview"]);
}

#[test]
fn an_edit_that_moved_no_score_is_not_blamed_for_a_later_change() {
    let mut ledger = FakeLedger::new(PAST);
    ledger.grade(100.0, |basis| basis.problem = Print(2));
    ledger.grade(50.0, |basis| basis.attempts = Print(2));
    assert_eq!(ledger.lines(), ["50 attempt Applied"]);
}

#[test]
fn going_back_closes_only_the_changes_that_it_undoes() {
    let mut ledger = FakeLedger::new(PAST);
    for (step, points) in [(2, 80.0), (3, 60.0), (4, 40.0), (5, 80.0)] {
        ledger.grade(points, |basis| basis.problem = Print(step));
    }
    assert_eq!(
        ledger.lines(),
        [
            "80 problem NeedsReview",
            "60 problem Applied",
            "40 problem Applied",
            "80 problem Applied"
        ]
    );
}

#[test]
fn a_frozen_score_has_one_held_change_at_most() {
    let mut ledger = FakeLedger::new(FUTURE);
    ledger.is_frozen = true;
    ledger.grade(50.0, |basis| basis.attempts = Print(2));
    ledger.grade(20.0, |basis| basis.problem = Print(2));
    assert_eq!(ledger.lines(), ["20 attempt+problem Held"]);
    assert_eq!(ledger.grade(20.0, |_| {}), 0);
    assert_eq!(
        ledger
            .account()
            .published()
            .unwrap()
            .after
            .points()
            .as_f64(),
        100.0
    );
    ledger.grade(100.0, |basis| basis.attempts = Print(3));
    assert_eq!(ledger.lines(), [""; 0]);
}

#[test]
fn a_move_after_the_deadline_holds_even_a_later_change() {
    let mut ledger = FakeLedger::new(PAST);
    ledger.grade(100.0, |basis| basis.placement.team = Some(TeamId(2)));
    assert_eq!(ledger.grade(100.0, |_| {}), 0);
    ledger.grade(0.0, |basis| basis.problem = Print(2));
    assert_eq!(ledger.lines(), ["0 problem+roster Held"]);
    ledger.grade(0.0, |basis| basis.placement.team = Some(TeamId(1)));
    assert_eq!(ledger.lines(), ["0 problem NeedsReview"]);
}

#[test]
fn a_move_before_the_deadline_applies() {
    let mut ledger = FakeLedger::new(FUTURE);
    ledger.grade(0.0, |basis| basis.placement.team = Some(TeamId(2)));
    assert_eq!(ledger.lines(), ["0 roster Applied"]);
}

#[test]
fn a_fault_of_the_judge_does_not_lower_a_settled_score() {
    let mut ledger = FakeLedger::new(PAST);
    ledger.basis.has_judge_error = true;
    assert_eq!(ledger.grade(0.0, |basis| basis.problem = Print(2)), 0);
}

#[test]
fn a_removed_problem_scores_nothing_until_it_comes_back() {
    let mut ledger = FakeLedger::new(PAST);
    for writes in [1, 0] {
        let edits = ledger.account().remove(Absence::Removed, NOW);
        assert_eq!(ledger.store(edits), writes);
    }
    assert_eq!(ledger.lines(), ["0 problem NeedsReview"]);
    ledger.grade(100.0, |_| {});
    assert_eq!(ledger.lines(), ["0 problem Applied", "100 problem Applied"]);
}
