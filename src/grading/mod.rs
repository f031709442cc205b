//! The grader: a pure function from a problem, a student's terms and attempts, and the known facts to a record and a
//! list of needs. It reads no file and no clock, and is called again when a need has been met.

mod checkers;
pub mod examples;
mod facts;
mod favours;
mod gathering;
mod judging;
mod policy;
mod problem;
mod record;
pub mod scoring;
mod skipping;
#[cfg(test)]
mod tests;
mod trial;
mod vetting;

pub use facts::{CompareSpec, ExplainSpec, Facts, Need};
pub use favours::grade;
pub use gathering::FactSource;
pub use judging::Judged;
pub use policy::{DeadlineOf, LateWork, Policy, Revision, Standing};
pub use problem::{
    Attempts, Case, CaseSetup, Checker, CheckerProgram, CheckerStyle, Explaining, Problem,
    ProgramRules, Scored, Task, Terms, Tool,
};
pub use record::{
    CaseRecord, Concern, FirstVerdict, GroupScore, ProblemRecord, Score, SearchState,
    StudentRecord, Tally,
};
pub use scoring::Scoring;
pub use vetting::{
    Roles, Timing, ToolFault, Validator, Vetted, Vetting, WrongProgram, generate, try_mistakes,
    vet, vet_case,
};

use std::borrow::Cow;

use crate::check::Finding;
use crate::model::message::{Names, Term};
use crate::model::{Attempt, Clock, Content, Origin, Points, RunSpec, Verdict};
use crate::names;
use facts::Inquiry;
use policy::{Cost, Try};
use scoring::CaseResult;

/// Grades with `scoring_policy`, which is the student's own policy or one of [`Terms::unfavoured`].
fn grade_by(
    scoring_policy: &Policy,
    problem: &Problem,
    terms: &Terms,
    attempts: &Attempts,
    known: &Facts,
) -> (ProblemRecord, Vec<Need>) {
    let record = ProblemRecord::blank(problem, terms);
    let mut grader = Grader {
        problem,
        own_policy: &terms.policy,
        scoring_policy,
        inquiry: Inquiry::new(known),
        record,
        credits: Vec::new(),
    };
    match problem.task {
        Task::Outputs(_) => {
            for case in problem.cases.chunks(1) {
                grader.slot(
                    case,
                    attempts.outputs.get(&case[0].id).map_or(&[], Vec::as_slice),
                );
            }
        }
        Task::Programs(..) | Task::Interactive(..) => {
            grader.slot(&problem.cases, &attempts.programs)
        }
    }
    let Grader {
        mut record,
        credits,
        inquiry,
        ..
    } = grader;
    if attempts.programs.is_empty() != attempts.outputs.is_empty()
        && attempts.programs.is_empty() == problem.task.program_rules().is_some()
    {
        record.raise(Concern::OtherKind);
    }
    let scored = || {
        record
            .cases
            .iter()
            .zip(&credits)
            .filter(|(case, _)| case.is_scored)
    };
    let (whole, groups) = problem
        .scoring
        .add_up(scored().map(|(case, credit)| (&case.id, outcome(&case.judged, *credit))));
    let (passed, total) = (
        scored()
            .filter(|(case, _)| case.verdict() == Verdict::Accepted)
            .count(),
        scored().count(),
    );
    let scaled = |score: f64| {
        Points::rounded(if whole.best > 0.0 {
            problem.points * score / whole.best
        } else {
            0.0
        })
    };
    let groups = groups.into_iter().map(|(name, it)| GroupScore {
        name,
        score: Score {
            passed: it.passed,
            total: it.total,
            points: scaled(it.score),
            worth: scaled(it.best),
        },
    });
    let earned = Points::rounded(problem.points * whole.share());
    record.groups = groups.collect();
    record.score = Score {
        passed,
        total,
        points: terms.points.unwrap_or(earned),
        ..record.score
    };
    record.earned = earned;
    (record, inquiry.needs)
}

/// One program on one case, which need not be among the problem's. `usual` says how it is run, on no case yet.
pub fn try_case(
    problem: &Problem,
    usual: &RunSpec,
    case: &Case,
    known: &Facts,
) -> (Judged, Vec<Need>) {
    let mut inquiry = Inquiry::new(known);
    let mut trial = trial::Trial {
        task: &problem.task,
        region: problem.region,
        ask: Need::Run,
        inquiry: &mut inquiry,
    };
    (trial.program(usual, case), inquiry.needs)
}

/// The standing of each of one slot's attempts, oldest first.
pub fn standings(attempts: &[Attempt], policy: &Policy) -> Vec<Standing> {
    policy.standings(tries(attempts, policy))
}

fn tries(attempts: &[Attempt], policy: &Policy) -> impl DoubleEndedIterator<Item = Try> {
    attempts.iter().map(|attempt| {
        let is_free = matches!(
            attempt.content,
            Content::Stored { is_blank: true, .. } | Content::Refused(_)
        ) || attempt.is_free
            || policy.free_compile_errors && attempt.verdict == Some(Verdict::CompileError)
            || attempt.verdict == Some(Verdict::JudgeError);
        let cost = if is_free {
            Cost::Free
        } else {
            Cost::OneAttempt
        };
        Try {
            arrival: attempt.arrival,
            cost,
            revision: attempt.revision,
        }
    })
}

struct Grader<'a> {
    problem: &'a Problem,
    /// Decides which attempts are judged at all, and how many the student has left.
    own_policy: &'a Policy,
    /// Decides which attempt counts, and what it earns. It is never kinder than `own_policy`.
    scoring_policy: &'a Policy,
    inquiry: Inquiry<'a>,
    record: ProblemRecord,
    /// For each case, the fraction of its points that lateness leaves.
    credits: Vec<f64>,
}

impl Grader<'_> {
    /// `cases` are those that each of the attempts answers.
    fn slot(&mut self, cases: &[Case], attempts: &[Attempt]) {
        let own_policy = self.own_policy;
        let policy = self.scoring_policy;
        let verdicts_before = self.record.first_verdicts.len();
        let mut costed = self.with_costs_known(cases, attempts);
        let own_standings = standings(&costed, own_policy);
        let standings = if policy == own_policy {
            Cow::from(&own_standings)
        } else {
            standings(&costed, policy).into()
        };
        let counted = policy.counted(&standings, |at| self.worth(cases, &attempts[at]));
        let judged = match counted {
            Some(at) => self.judge(cases, &attempts[at]),
            None => vec![Finding::bare(Verdict::Missing).into(); cases.len()],
        };
        if let Some(at) = counted {
            self.note_counted(&attempts[at]);
            self.judge_for_the_history(cases, attempts, &own_standings, at);
            self.ask_why(cases, &attempts[at], &judged);
            if judging::overall(&judged).is_some_and(Verdict::is_failure) {
                self.look_for_a_right_one(cases, &attempts[..=at], &standings);
            }
        }
        let first_verdicts = &self.record.first_verdicts[verdicts_before..];
        let is_first_verdict = !first_verdicts.is_empty();
        let last = attempts
            .last()
            .filter(|_| own_policy.max_attempts.is_some())
            .map(|last| last.id);
        if let Some(first) = first_verdicts
            .iter()
            .find(|first| Some(first.attempt) == last)
        {
            costed.to_mut()[attempts.len() - 1].verdict = Some(first.verdict);
        }
        let revision = cases
            .first()
            .and_then(|case| case.revisions.last())
            .filter(|_| self.problem.task.program_rules().is_none());
        let left = own_policy.attempts_left(
            tries(&costed, own_policy),
            revision.map(|revision| revision.id),
        );
        let tally = Tally::of(attempts, &own_standings, counted, policy, left);
        // An upload is stored before it is graded, so it is known to be new only by its first verdict.
        let is_new = attempts.last().is_some_and(|last| {
            !last.id.is_stored() || last.arrival.origin == Origin::Uploaded && is_first_verdict
        });
        for (case, judged) in cases.iter().zip(judged) {
            let is_scored = self.problem.task.program_rules().is_some()
                || !policy.came_too_late(&case.revisions);
            let (id, key, is_secret) = (case.id.clone(), case.key.clone(), case.is_secret);
            self.record.cases.push(CaseRecord {
                id,
                key,
                is_secret,
                is_scored,
                is_new,
                is_first_verdict,
                tally,
                judged,
            });
            self.credits
                .push(counted.map_or(0.0, |at| policy.credit(standings[at])));
        }
    }

    fn judge(&mut self, cases: &[Case], attempt: &Attempt) -> Vec<Judged> {
        let judged = judging::attempt(self.problem, cases, attempt, Need::Run, &mut self.inquiry);
        let has_one = self
            .record
            .concerns
            .iter()
            .any(|concern| matches!(concern, Concern::JudgeFault(_)));
        if let Some(fault) = judged
            .iter()
            .find(|it| !has_one && it.finding.verdict == Verdict::JudgeError)
        {
            self.record
                .raise(Concern::JudgeFault(fault.finding.remark.clone()));
        }
        let is_open = matches!(attempt.verdict, None | Some(Verdict::JudgeError));
        if let Some(verdict) =
            judging::overall(&judged).filter(|it| is_open && Some(*it) != attempt.verdict)
        {
            self.record.first_verdicts.push(FirstVerdict {
                attempt: attempt.id,
                verdict,
                judged_by: judged_by(self.problem, cases),
            });
        }
        judged
    }

    /// Whether an attempt uses one up can depend on its verdict, even if the next came before it was judged.
    fn with_costs_known<'s>(
        &mut self,
        cases: &[Case],
        attempts: &'s [Attempt],
    ) -> Cow<'s, [Attempt]> {
        let mut attempts = Cow::from(attempts);
        let may_be_free =
            self.own_policy.free_compile_errors || self.problem.task.checker_program().is_some();
        let earlier = if may_be_free && self.own_policy.max_attempts.is_some() {
            attempts.len().saturating_sub(1)
        } else {
            0
        };
        for at in 0..earlier {
            if attempts[at].verdict.is_none() {
                if standings(&attempts[..=at], self.own_policy)[at] == Standing::OverLimit {
                    continue;
                }
                attempts.to_mut()[at].verdict = judging::overall(&self.judge(cases, &attempts[at]));
            }
        }
        attempts
    }

    /// What an attempt would earn on time, in units that serve only to compare it with others in its slot.
    fn worth(&mut self, cases: &[Case], attempt: &Attempt) -> f64 {
        let judged = self.judge(cases, attempt);
        match (&self.problem.task, &judged[..]) {
            (Task::Outputs(_), [only]) => {
                f64::from(outcome(only, 1.0).is_right) * only.score.unwrap_or(1.0)
            }
            _ => self
                .problem
                .scoring
                .add_up(
                    cases
                        .iter()
                        .zip(&judged)
                        .map(|(case, it)| (&case.id, outcome(it, 1.0))),
                )
                .0
                .share(),
        }
    }

    fn note_counted(&mut self, attempt: &Attempt) {
        let policy = self.scoring_policy;
        let arrival = &attempt.arrival;
        self.record.counted.push(attempt.id);
        self.record.program = self
            .problem
            .task
            .program_rules()
            .map(|rules| describe(rules, attempt).into());
        if policy.clock == Clock::Changed
            && arrival.origin == Origin::Dropped
            && policy.is_late(arrival)
        {
            self.record.raise(Concern::LateByCtime(arrival.ctime));
        }
        let is_extended =
            policy.deadline_of == DeadlineOf::Extension && policy.late_work != LateWork::Waived;
        if is_extended && arrival.origin == Origin::ImportedLate && policy.is_late(arrival) {
            self.record.raise(Concern::MayBeOnTime);
        }
    }

    /// Once a failing program's verdicts are all in.
    fn ask_why(&mut self, cases: &[Case], attempt: &Attempt, judged: &[Judged]) {
        let (problem, has_failed) = (
            self.problem,
            judging::overall(judged).is_some_and(Verdict::is_failure),
        );
        let (Some(rules), Content::Stored { blob, .. }, true) =
            (problem.task.program_rules(), attempt.content, has_failed)
        else {
            return;
        };
        let Ok(program) = judging::submission(rules, attempt, blob, problem.region) else {
            return;
        };
        let failures = cases
            .iter()
            .zip(judged)
            .map(|(case, it)| (case.id.clone(), it.finding.verdict));
        let failures = failures.filter(|(_, verdict)| {
            verdict.is_wrong_or_crashed() || *verdict == Verdict::MemoryLimit
        });
        let spec = ExplainSpec {
            program,
            failures: failures.collect(),
            problem: problem.explaining.digest,
        };
        let may_find_more = problem.explaining.finds_counterexamples
            && spec.has_wrong_answers_or_crashes()
            || spec.program.program.language.has_sanitizers() && !spec.failures.is_empty();
        self.record.search = match self.inquiry.known.findings.get(&spec.key()) {
            _ if !may_find_more => SearchState::NotCalledFor,
            Some(findings) => SearchState::Done(findings.clone()),
            None => {
                self.inquiry.needs.push(Need::Explain(spec));
                SearchState::Pending
            }
        };
    }

    /// An output file that has just come gets its verdict even if another counts. A program is not run for that alone.
    fn judge_for_the_history(
        &mut self,
        cases: &[Case],
        attempts: &[Attempt],
        standings: &[Standing],
        counted: usize,
    ) {
        for (at, attempt) in attempts.iter().enumerate() {
            let is_fresh =
                attempt.verdict.is_none() && (!attempt.id.is_stored() || at + 1 == attempts.len());
            if is_fresh
                && at != counted
                && standings[at] != Standing::OverLimit
                && self.problem.task.program_rules().is_none()
            {
                self.judge(cases, attempt);
            }
        }
    }

    /// A wrong answer key may have told the student that a right attempt was wrong. The last of `attempts` counts.
    fn look_for_a_right_one(
        &mut self,
        cases: &[Case],
        attempts: &[Attempt],
        standings: &[Standing],
    ) {
        let Some((counted, earlier)) = attempts.split_last() else {
            return;
        };
        for (at, attempt) in earlier.iter().enumerate().rev() {
            let may_have_been_misjudged = attempt.verdict.is_some_and(Verdict::is_failure)
                && attempt.revision == counted.revision
                && attempt.judged_by != Some(judged_by(self.problem, cases))
                && self.scoring_policy.credit(standings[at]) > 0.0;
            if !may_have_been_misjudged {
                continue;
            }
            let judged = judging::attempt(
                self.problem,
                cases,
                attempt,
                Need::Recall,
                &mut self.inquiry,
            );
            if judging::overall(&judged) == Some(Verdict::Accepted) {
                return self.record.raise(Concern::Misled {
                    target: attempt.slot.target.clone(),
                    right: attempt.id,
                });
            }
        }
    }
}

fn outcome(judged: &Judged, credit: f64) -> CaseResult {
    CaseResult {
        is_right: judged.finding.verdict == Verdict::Accepted,
        score: judged.score,
        credit,
    }
}

fn describe(rules: &ProgramRules, attempt: &Attempt) -> Term {
    let others = Names::of(
        attempt
            .sources
            .iter()
            .flat_map(|sources| sources.files().skip(1))
            .map(|file| &file.name),
    );
    let compile = names::language_of(&attempt.path, &rules.languages)
        .map_or(&[][..], |language| &language.compile);
    // These options only tune the compiler.
    let words = compile
        .iter()
        .filter(|word| !word.starts_with("-J") && !word.starts_with("-XD"))
        .map(|word| if word.contains('{') { "…" } else { word });
    Term::Program {
        entry: attempt.path.clone(),
        others,
        command: words.collect::<Vec<_>>().join(" "),
    }
}

fn judged_by(problem: &Problem, cases: &[Case]) -> i64 {
    let checker = problem
        .task
        .checker_program()
        .map_or(0, |checker| checker.tool.program.digest.short());
    cases.iter().fold(checker, |sum, case| {
        sum.wrapping_add(case.key.digest.short())
    })
}
