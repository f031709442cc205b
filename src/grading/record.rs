//! The grader's results for one student. A record includes secret cases, so a student is only ever
//! shown a filtered view of it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::scoring::{Group, Rule, Scoring};
use super::{Attempts, Case, Judged, LateWork, Policy, Problem, Standing, Task, Terms};
use crate::check::{AnswerKey, Findings, TeachersMistake};
use crate::model::message::Term;
use crate::model::{
    Attempt, AttemptId, CaseId, Message, Moment, Notice, Points, Print, ProblemId, Student, Target,
    Traces, Verdict,
};

/// One student's results on every problem.
pub struct StudentRecord {
    pub student: Student,
    pub problems: Vec<ProblemRecord>,
    /// The student's personal cases.
    pub inputs: Vec<(ProblemId, Case)>,
    /// Notices about the student's own files.
    pub notices: Vec<Notice>,
    /// Notices about this student that only the teacher sees.
    pub teacher_notices: Vec<Notice>,
}

/// One student's results on one problem.
#[derive(Default)]
pub struct ProblemRecord {
    pub id: ProblemId,
    pub terms: Terms,
    /// Set if the score comes from one of [`Terms::unfavoured`], because the work earns more under
    /// that policy.
    pub scored_without_favour: Option<Policy>,
    pub score: Score,
    /// The points that the cases earned. They differ from `score` if the teacher replaced the
    /// score.
    pub earned: Points,
    /// Set if work that counts came after the deadline.
    pub lateness: Option<Lateness>,
    /// The student's slip days, if they have any and may spend them on this problem.
    pub slip_balance: Option<SlipBalance>,
    /// Whether the score may yet change when a run for another problem ends, since that run decides
    /// how many slip days are left for this one.
    pub awaits_slip_days: bool,
    /// Set if the problem has late work that slip days might help.
    pub slip_inputs: Option<SlipInputs>,
    /// For a problem that takes programs, says which files count and how they are built.
    pub program: Option<Message>,
    pub groups: Vec<GroupScore>,
    pub is_all_or_nothing: bool,
    pub cases: Vec<CaseRecord>,
    /// The attempts that count, at most one for each slot.
    pub counted: Vec<AttemptId>,
    /// The verdicts given for the first time in this grading, which the caller stores.
    pub first_verdicts: Vec<FirstVerdict>,
    pub concerns: Vec<Concern>,
    pub search: SearchState,
    pub mistakes: Arc<[TeachersMistake]>,
    pub hints_at_secret_cases: bool,
    /// Whether an open case's input may be shown. False for an interactive problem, whose input is
    /// what the program has to find out.
    pub shows_inputs: bool,
    /// Fingerprints for finding copied work. The `judge` module fills this in after grading.
    pub traces: Option<Box<Traces>>,
    /// What the ledger has to tell the student about this score. The `judge` module fills this in
    /// after grading.
    pub ledger_notes: Vec<Term>,
}

/// How late the work that counts is, and what it would have earned on time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lateness {
    pub points_if_on_time: Points,
    /// The days after the student's deadline, before slip days are taken off. If several files
    /// count, this is for the latest.
    pub days: u32,
}

/// A student's slip days for the term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlipBalance {
    pub left: u32,
    pub budget: u32,
}

/// Digests of the attempts and the grants that slip days were worked out from. They include those of
/// other problems and of teammates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlipInputs {
    pub attempts: Print,
    pub grants: Print,
}

/// The state of the search for why the student's program fails.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub enum SearchState {
    #[default]
    NotCalledFor,
    Pending,
    Done(Arc<Findings>),
}

/// `passed` of `total` cases are right, which earns `points` out of `worth`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Score {
    pub passed: usize,
    pub total: usize,
    pub points: Points,
    pub worth: Points,
    /// How many slip days the score relies on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slip_days: u32,
    /// Whether the problem is left out of the student's total. `points` is then zero.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_excused: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Score {
    /// What the problem adds to the most that the student can have in total.
    pub fn worth_in_total(&self) -> Points {
        if self.is_excused {
            Points::default()
        } else {
            self.worth
        }
    }
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct GroupScore {
    pub name: String,
    pub score: Score,
}

/// One student's result on one case.
pub struct CaseRecord {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    /// False if the case's input appeared only after the deadline, so that the case is left out of
    /// the score.
    pub is_scored: bool,
    /// Whether the latest attempt at the case has only just arrived.
    pub is_new: bool,
    /// Whether an attempt at the case got its first verdict in this grading.
    pub is_first_verdict: bool,
    pub tally: Tally,
    pub judged: Judged,
}

/// The first verdict that an attempt was given. It is stored, and the attempt's history shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstVerdict {
    pub attempt: AttemptId,
    pub verdict: Verdict,
    /// See [`Attempt::judged_by`].
    pub judged_by: i64,
}

/// Something that came up in grading, and that the teacher may need to know.
#[derive(Clone, Debug, PartialEq)]
pub enum Concern {
    /// An attempt got a judge error, with this cause if one is known.
    JudgeFault(Option<Message>),
    /// The attempt that counts is late by this ctime. Copying a folder resets the ctime, so the
    /// work may really have been on time.
    LateByCtime(Timestamp),
    /// The attempt that counts is late only because an LMS download marked it so. That mark takes
    /// no account of the student's extension.
    MayBeOnTime,
    /// An LMS download marked the attempt that counts as late. It does not say by how many days,
    /// although that matters under these terms.
    DaysLateUnknown,
    /// The student has only output files where the problem now takes programs, or the reverse.
    OtherKind,
    /// The attempt that counts is wrong, while the earlier attempt `right` was called wrong and is
    /// right by today's answers.
    Misled { target: Target, right: AttemptId },
}

/// Counts of a student's attempts in one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Tally {
    pub stored: u32,
    pub counted: Option<Counted>,
    /// The number of late attempts that came after the one that counts.
    pub late_since: u32,
    pub over_limit: u32,
    /// How many more attempts would be judged. `None` if there is no limit.
    pub left: Option<u32>,
    /// Set if the newest attempt is not the one that counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub passed_over: Option<PassedOver>,
}

/// The newest attempt in a slot, where an earlier attempt counts instead.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct PassedOver {
    /// The attempt's own verdict. `None` if it is not going to be judged.
    pub verdict: Option<Verdict>,
    /// An attempt that is on time was passed over because an earlier one earns more.
    pub standing: Standing,
}

/// The attempt that counts in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Counted {
    /// The attempt's position in its slot, counted from 1.
    pub number: u32,
    pub is_late: bool,
    /// When the attempt arrived. Set only if that time was compared with a deadline.
    pub arrived: Option<Moment>,
}

impl ProblemRecord {
    /// A record with no cases, whose score is zero unless the teacher has set one.
    pub fn blank(problem: &Problem, terms: &Terms) -> Self {
        Self {
            id: problem.id.clone(),
            terms: terms.clone(),
            score: Score {
                worth: Points::rounded(problem.points),
                points: terms
                    .points
                    .filter(|_| !terms.is_excused)
                    .unwrap_or_default(),
                is_excused: terms.is_excused,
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

    /// A record for a single file that is judged outside any course.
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

    /// Whether the attempt counts, and is scored as late work because the score was worked out
    /// without an extension.
    pub fn is_late_without_favour(&self, attempt: &Attempt) -> bool {
        self.scored_without_favour
            .as_ref()
            .is_some_and(|policy| policy.is_late(&attempt.arrival))
            && self.counted.contains(&attempt.id)
    }

    /// Gives each attempt that was passed over the verdict that it has just got, if any.
    pub(super) fn update_passed_over(&mut self, attempts: &Attempts) {
        for case in &mut self.cases {
            let Some(passed_over) = &mut case.tally.passed_over else {
                continue;
            };
            let slot = match self.program {
                Some(_) => attempts.of(&Target::Program),
                None => attempts.of(&Target::Output(case.id.clone())),
            };
            let newest = slot.last().map(|attempt| attempt.id);
            let mut verdicts = self.first_verdicts.iter();
            if let Some(first) = verdicts.find(|first| Some(first.attempt) == newest) {
                passed_over.verdict = Some(first.verdict);
            }
        }
    }

    /// Adds a concern, unless it repeats the last one.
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
    /// Counts a slot's attempts. `standings` follow the student's own policy, whereas `policy` is
    /// the one that the counted attempt is scored by.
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
                    arrived: deadline.map(|_| policy.shown(arrival.time(policy.clock))),
                }
            }),
            late_since: counted.map_or(0, |at| how_many(&standings[at + 1..], Standing::Late)),
            over_limit: how_many(standings, Standing::OverLimit),
            left,
            passed_over: None,
        }
    }

    pub fn is_late(&self) -> bool {
        self.counted.is_some_and(|counted| counted.is_late)
    }
}
