//! Everything that the grader found out about one student, secrets included.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::scoring::{Group, Rule, Scoring};
use super::{Case, Judged, LateWork, Policy, Problem, Standing, Task, Terms};
use crate::check::{AnswerKey, Findings, TeachersMistake};
use crate::model::message::Term;
use crate::model::{
    Attempt, AttemptId, CaseId, Message, Moment, Notice, Points, ProblemId, Student, Target,
    Traces, Verdict,
};

pub struct StudentRecord {
    pub student: Student,
    pub problems: Vec<ProblemRecord>,
    /// The student's personal cases.
    pub inputs: Vec<(ProblemId, Case)>,
    /// About the student's own files.
    pub notices: Vec<Notice>,
    pub teacher_notices: Vec<Notice>,
}

#[derive(Default)]
pub struct ProblemRecord {
    pub id: ProblemId,
    pub terms: Terms,
    /// Set if the score comes from one of [`Terms::unfavoured`], because the work earns more under that policy.
    pub scored_without_favour: Option<Policy>,
    pub score: Score,
    /// What the cases earned, which the terms may have replaced.
    pub earned: Points,
    /// The files that count and how they are built, where the problem takes programs.
    pub program: Option<Message>,
    pub groups: Vec<GroupScore>,
    pub is_all_or_nothing: bool,
    pub cases: Vec<CaseRecord>,
    pub counted: Vec<AttemptId>,
    pub first_verdicts: Vec<FirstVerdict>,
    pub concerns: Vec<Concern>,
    pub search: SearchState,
    pub mistakes: Arc<[TeachersMistake]>,
    pub hints_at_secret_cases: bool,
    /// Whether an open case's input may be shown. An interactor's is the secret itself.
    pub shows_inputs: bool,
    /// The judge adds these.
    pub traces: Option<Box<Traces>>,
    /// What the ledger has to tell the student about this score. The judge adds these too.
    pub ledger_notes: Vec<Term>,
}

/// The search for why the program that counts fails.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub enum SearchState {
    #[default]
    NotCalledFor,
    Pending,
    Done(Arc<Findings>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Score {
    pub passed: usize,
    pub total: usize,
    pub points: Points,
    pub worth: Points,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: Score,
}

pub struct CaseRecord {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    /// False for a case that came after the deadline.
    pub is_scored: bool,
    /// Whether its last attempt has only just come.
    pub is_new: bool,
    /// Whether one of its attempts has only now been given a verdict.
    pub is_first_verdict: bool,
    pub tally: Tally,
    pub judged: Judged,
}

/// The verdict that an attempt's history keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstVerdict {
    pub attempt: AttemptId,
    pub verdict: Verdict,
    pub judged_by: i64,
}

/// What the teacher may need to hear.
#[derive(Clone, Debug, PartialEq)]
pub enum Concern {
    JudgeFault(Option<Message>),
    /// An attempt counts as late by this ctime, which copying a folder would have changed.
    LateByCtime(Timestamp),
    /// An attempt counts as late on a download's word, which knows nothing of the student's extension.
    MayBeOnTime,
    /// There are attempts of the kind that the problem no longer accepts, and none of the kind that it does.
    OtherKind,
    /// An earlier attempt was called wrong and is right now, while the one that counts is wrong.
    Misled {
        target: Target,
        right: AttemptId,
    },
}

/// The attempts in one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Tally {
    pub stored: u32,
    pub counted: Option<Counted>,
    /// Late ones that came after the one that counts.
    pub late_since: u32,
    pub over_limit: u32,
    /// How many more would be judged, where there is a limit.
    pub left: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Counted {
    /// From 1.
    pub number: u32,
    pub is_late: bool,
    /// Only where the time was held against a deadline.
    pub arrived: Option<Moment>,
}

impl ProblemRecord {
    pub(super) fn blank(problem: &Problem, terms: &Terms) -> Self {
        Self {
            id: problem.id.clone(),
            terms: terms.clone(),
            score: Score {
                worth: Points::rounded(problem.points),
                ..Score::default()
            },
            is_all_or_nothing: matches!(
                problem.scoring,
                Scoring::Groups(Group {
                    rule: Rule::Worst(_),
                    ..
                })
            ),
            cases: Vec::with_capacity(problem.cases.len()),
            mistakes: problem.mistakes.clone(),
            hints_at_secret_cases: problem.explaining.hints_at_secret_cases,
            shows_inputs: !matches!(problem.task, Task::Interactive(..)),
            ..Self::default()
        }
    }

    /// For a file that is judged outside any course.
    pub fn of_one_case(id: ProblemId, case: CaseRecord) -> Self {
        Self {
            id,
            cases: vec![case],
            ..Self::default()
        }
    }

    /// Whether some case is still waiting for its verdict.
    pub fn is_pending(&self) -> bool {
        self.cases
            .iter()
            .any(|case| case.verdict() == Verdict::Pending)
    }

    /// Whether the attempt counts, and is scored as late work because the score was worked out without an extension.
    pub fn is_late_without_favour(&self, attempt: &Attempt) -> bool {
        self.scored_without_favour
            .is_some_and(|policy| policy.is_late(&attempt.arrival))
            && self.counted.contains(&attempt.id)
    }

    pub(super) fn raise(&mut self, concern: Concern) {
        if self.concerns.last() != Some(&concern) {
            self.concerns.push(concern);
        }
    }
}

impl SearchState {
    pub fn findings(&self) -> Option<&Findings> {
        if let Self::Done(findings) = self {
            Some(findings)
        } else {
            None
        }
    }
}

impl CaseRecord {
    pub fn verdict(&self) -> Verdict {
        self.judged.finding.verdict
    }
}

impl Tally {
    /// `standings` go by the student's own policy, and `policy` is the one that the counted attempt is scored by.
    pub(super) fn of(
        attempts: &[Attempt],
        standings: &[Standing],
        counted: Option<usize>,
        policy: &Policy,
        left: Option<u32>,
    ) -> Self {
        let how_many = |standings: &[Standing], wanted| {
            standings.iter().filter(|it| **it == wanted).count() as u32
        };
        let is_waived = policy.late_work == LateWork::Waived;
        Self {
            stored: attempts.len() as u32,
            counted: counted.map(|at| {
                let arrival = attempts[at].arrival;
                let deadline = policy
                    .deadline
                    .filter(|_| arrival.origin.is_timed() && !is_waived);
                let is_late = policy.is_late(&arrival) && !is_waived;
                Counted {
                    number: at as u32 + 1,
                    is_late,
                    arrived: deadline
                        .map(|deadline| deadline.in_same_zone(arrival.time(policy.clock))),
                }
            }),
            late_since: counted.map_or(0, |at| how_many(&standings[at + 1..], Standing::Late)),
            over_limit: how_many(standings, Standing::OverLimit),
            left,
        }
    }

    pub fn is_late(&self) -> bool {
        self.counted.is_some_and(|counted| counted.is_late)
    }
}
