//! The grader: a pure function from a problem, a student's terms and attempts, and the known facts to a record and a
//! list of needs. It reads no file and no clock, and is called again when a need has been met.

mod facts;
mod judging;
mod policy;
mod problem;
mod record;
#[cfg(test)]
mod tests;

pub use facts::{CompareSpec, Facts, Need};
pub use judging::Judged;
pub use policy::{LateWork, Policy, Revision, Standing};
pub use problem::{Attempts, Case, Checker, Problem, ProgramRules, Task, Terms};
pub use record::{CaseRecord, Concern, Counted, FirstVerdict, ProblemRecord, Score, StudentRecord, Tally};

use crate::check::Finding;
use crate::model::message::{Names, Term};
use crate::model::{Attempt, Clock, Content, Origin, Points, Verdict};
use crate::names;
use facts::Inquiry;
use judging::Effort;
use policy::{Cost, Try};

pub fn grade(
    problem: &Problem,
    terms: &Terms,
    attempts: &Attempts,
    known: &Facts,
) -> (ProblemRecord, Vec<Need>) {
    let record = ProblemRecord::blank(problem, terms);
    let mut grader =
        Grader { problem, policy: &terms.policy, inquiry: Inquiry::new(known), record, credits: Vec::new() };
    match problem.task {
        Task::Outputs(_) => {
            for case in problem.cases.chunks(1) {
                grader.slot(case, attempts.outputs.get(&case[0].id).map_or(&[], Vec::as_slice));
            }
        }
        Task::Programs(..) => grader.slot(&problem.cases, &attempts.programs),
    }
    let Grader { mut record, credits, inquiry, .. } = grader;
    if attempts.programs.is_empty() != attempts.outputs.is_empty()
        && attempts.programs.is_empty() == problem.task.program_rules().is_some()
    {
        record.raise(Concern::OtherKind);
    }
    let scored = || record.cases.iter().zip(&credits).filter(|(case, _)| case.is_scored);
    let passed = || scored().filter(|(case, _)| case.verdict() == Verdict::Accepted);
    let total = scored().count();
    let earned = Points::rounded(
        problem.points * passed().map(|(_, credit)| credit).sum::<f64>() / total.max(1) as f64,
    );
    record.score =
        Score { passed: passed().count(), total, points: terms.points.unwrap_or(earned), ..record.score };
    record.earned = earned;
    (record, inquiry.needs)
}

/// The standing of each of one slot's attempts, oldest first.
pub fn standings(attempts: &[Attempt], policy: &Policy) -> Vec<Standing> {
    policy.standings(attempts.iter().map(|attempt| {
        let is_free = matches!(attempt.content, Content::Stored { is_blank: true, .. } | Content::Refused(_))
            || attempt.is_free
            || attempt.verdict == Some(Verdict::JudgeError);
        let cost = if is_free { Cost::Free } else { Cost::OneAttempt };
        Try { arrival: attempt.arrival, cost, revision: attempt.revision }
    }))
}

struct Grader<'a> {
    problem: &'a Problem,
    policy: &'a Policy,
    inquiry: Inquiry<'a>,
    record: ProblemRecord,
    /// For each case, the fraction of its points that lateness leaves.
    credits: Vec<f64>,
}

impl Grader<'_> {
    /// `cases` are those that each of the attempts answers.
    fn slot(&mut self, cases: &[Case], attempts: &[Attempt]) {
        let policy = self.policy;
        let standings = standings(attempts, policy);
        let counted = policy.counted(&standings, |at| {
            self.judge(cases, &attempts[at])
                .iter()
                .filter(|it| it.finding.verdict == Verdict::Accepted)
                .count() as f64
        });
        let judged = match counted {
            Some(at) => self.judge(cases, &attempts[at]),
            None => vec![Finding::bare(Verdict::Missing).into(); cases.len()],
        };
        if let Some(at) = counted {
            self.note_counted(&attempts[at]);
            self.judge_for_the_history(cases, attempts, &standings, at);
            if judging::overall(&judged).is_some_and(Verdict::is_failure) {
                self.look_for_a_right_one(cases, &attempts[..=at], &standings);
            }
        }
        let tally = Tally::of(attempts, &standings, counted, policy);
        let is_new = attempts.last().is_some_and(|last| !last.id.is_stored());
        for (case, judged) in cases.iter().zip(judged) {
            let is_scored =
                self.problem.task.program_rules().is_some() || !policy.came_too_late(&case.revisions);
            let (id, key, is_secret) = (case.id.clone(), case.key.clone(), case.is_secret);
            self.record.cases.push(CaseRecord { id, key, is_secret, is_scored, is_new, tally, judged });
            self.credits.push(counted.map_or(0.0, |at| policy.credit(standings[at])));
        }
    }

    fn judge(&mut self, cases: &[Case], attempt: &Attempt) -> Vec<Judged> {
        let judged = judging::attempt(self.problem, cases, attempt, Effort::Full, &mut self.inquiry);
        if let Some(fault) = judged.iter().find(|it| it.finding.verdict == Verdict::JudgeError) {
            self.record.raise(Concern::JudgeFault(fault.finding.remark.clone()));
        }
        let is_open = matches!(attempt.verdict, None | Some(Verdict::JudgeError));
        if let Some(verdict) = judging::overall(&judged).filter(|it| is_open && Some(*it) != attempt.verdict)
        {
            self.record.first_verdicts.push(FirstVerdict {
                attempt: attempt.id,
                verdict,
                judged_by: judged_by(cases),
            });
        }
        judged
    }

    fn note_counted(&mut self, attempt: &Attempt) {
        let (policy, arrival) = (self.policy, &attempt.arrival);
        self.record.counted.push(attempt.id);
        self.record.program = self.problem.task.program_rules().map(|rules| describe(rules, attempt).into());
        if policy.clock == Clock::Changed && arrival.origin == Origin::Dropped && policy.is_late(arrival) {
            self.record.raise(Concern::LateByCtime(arrival.ctime));
        }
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
            let is_fresh = attempt.verdict.is_none() && (!attempt.id.is_stored() || at + 1 == attempts.len());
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
    fn look_for_a_right_one(&mut self, cases: &[Case], attempts: &[Attempt], standings: &[Standing]) {
        let Some((counted, earlier)) = attempts.split_last() else { return };
        for (at, attempt) in earlier.iter().enumerate().rev() {
            let may_have_been_misjudged = attempt.verdict.is_some_and(Verdict::is_failure)
                && attempt.revision == counted.revision
                && attempt.judged_by != Some(judged_by(cases))
                && self.policy.credit(standings[at]) > 0.0;
            if !may_have_been_misjudged {
                continue;
            }
            let judged = judging::attempt(self.problem, cases, attempt, Effort::NoNewRuns, &mut self.inquiry);
            if judging::overall(&judged) == Some(Verdict::Accepted) {
                return self
                    .record
                    .raise(Concern::Misled { target: attempt.slot.target.clone(), right: attempt.id });
            }
        }
    }
}

fn describe(rules: &ProgramRules, attempt: &Attempt) -> Term {
    let others =
        Names::of(attempt.sources.iter().flat_map(|sources| sources.files().skip(1)).map(|file| &file.name));
    let compile =
        names::language_of(&attempt.path, &rules.languages).map_or(&[][..], |language| &language.compile);
    // The JVM's own options only tune the compiler.
    let words = compile
        .iter()
        .filter(|word| !word.starts_with("-J"))
        .map(|word| if word.contains('{') { "…" } else { word });
    Term::Program { entry: attempt.path.clone(), others, command: words.collect::<Vec<_>>().join(" ") }
}

fn judged_by(cases: &[Case]) -> i64 {
    cases.iter().fold(0, |sum, case| sum.wrapping_add(case.key.digest.short()))
}
