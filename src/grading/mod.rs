//! The grader, which works out one student's verdicts and points on one problem.
//!
//! [`grade`] is a pure function: it reads no file and no clock, and runs no program. It is given
//! the [`Facts`] known so far, which are the results of comparisons and runs. It returns a record,
//! and a [`Need`] for each fact that it lacked. The caller gets those facts and calls it again, and
//! until then the affected cases are `PENDING`.
//!
//! `problem` defines what goes in, and `record` what comes out. For each slot, this file asks
//! `policy` which attempt counts, and has `judging` give that attempt its verdicts. `judging` uses
//! `trial` for each case, `checkers` and `testlib` for the teacher's checker, and `skipping` to
//! leave out runs that cannot earn anything. `scoring` then adds up the points. `favours` repeats all of this so
//! that an extension never lowers a score. `vetting` and `examples` test the teacher's own programs
//! through the same facts and needs, and `gathering` is the loop that meets the needs.

pub mod alone;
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
pub mod slip_days;
mod submission_folder;
mod testlib;
#[cfg(test)]
mod tests;
mod trial;
mod vetting;

pub use facts::{CompareSpec, ExplainSpec, Facts, Need};
pub use favours::grade;
pub use gathering::FactSource;
pub use judging::Judged;
pub use policy::{Counts, DeadlineOf, LateWork, Policy, Revision, Standing};
pub use problem::{
    Attempts, Case, CaseSetup, Checker, CheckerProgram, CheckerStyle, Explaining, Problem,
    ProgramRules, Scored, Task, Terms, Timer, Tool,
};
pub use record::{
    CaseRecord, Concern, FirstVerdict, GroupScore, Lateness, PassedOver, ProblemRecord, Score,
    SearchState, SlipBalance, SlipInputs, StudentRecord, Tally,
};
pub use scoring::Scoring;
pub use vetting::{
    TIMING_LIMIT_MS, TeacherPrograms, TimedExample, Timing, ToolFault, Validator, Vetted, Vetting,
    WrongProgram, generate, try_mistakes, vet, vet_case,
};

use std::borrow::Cow;

use crate::check::Finding;
use crate::model::message::{Names, Term};
use crate::model::{Attempt, Clock, Content, Origin, Points, RunSpec, Verdict};
use crate::names;
use facts::Inquiry;
use policy::{AttemptSummary, Cost};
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
        days_late: None,
    };
    match problem.task {
        Task::Outputs(_) => {
            for case in problem.cases.chunks(1) {
                grader.grade_slot(
                    case,
                    attempts.outputs.get(&case[0].id).map_or(&[], Vec::as_slice),
                );
            }
        }
        Task::Programs(..) | Task::Interactive(..) => {
            grader.grade_slot(&problem.cases, &attempts.programs)
        }
    }
    let Grader {
        mut record,
        credits,
        days_late,
        inquiry,
        ..
    } = grader;
    let has_programs = !attempts.programs.is_empty();
    let has_outputs = !attempts.outputs.is_empty();
    let has_only_the_other_kind = if problem.task.program_rules().is_some() {
        has_outputs && !has_programs
    } else {
        has_programs && !has_outputs
    };
    if has_only_the_other_kind {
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
        .add_up(scored().map(|(case, credit)| (&case.id, case_result(&case.judged, *credit))));
    let passed = scored()
        .filter(|(case, _)| case.verdict() == Verdict::Accepted)
        .count();
    let total = scored().count();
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
            ..Score::default()
        },
    });
    let earned = Points::rounded(problem.points * whole.share());
    let lateness = days_late.map(|days| {
        let results = scored().map(|(case, _)| (&case.id, case_result(&case.judged, 1.0)));
        let (on_time, _) = problem.scoring.add_up(results);
        Lateness {
            points_if_on_time: Points::rounded(problem.points * on_time.share()),
            days,
        }
    });
    record.lateness = lateness;
    record.groups = groups.collect();
    record.score = Score {
        passed,
        total,
        points: match terms.is_excused {
            true => Points::default(),
            false => terms.points.unwrap_or(earned),
        },
        slip_days: scoring_policy.slip_days,
        ..record.score
    };
    record.earned = earned;
    (record, inquiry.needs)
}

/// Judges one program on one case, which need not be one of the problem's own. `base_spec` says how
/// the program is run, and does not yet name a case's input.
pub fn try_case(
    problem: &Problem,
    base_spec: &RunSpec,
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
    (trial.program(base_spec, case), inquiry.needs)
}

/// Whether each attempt in one slot is on time, late or over the limit. `attempts` is oldest first.
pub fn standings(attempts: &[Attempt], policy: &Policy) -> Vec<Standing> {
    policy.standings(summaries(attempts, policy))
}

/// Reduces each attempt to what the policy needs. An attempt is free, and so does not count towards
/// the limit, if it is blank or refused, if the judge could not judge it, or if it is a compile
/// error that the policy forgives.
fn summaries(
    attempts: &[Attempt],
    policy: &Policy,
) -> impl DoubleEndedIterator<Item = AttemptSummary> {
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
        AttemptSummary {
            arrival: attempt.arrival,
            cost,
            revision: attempt.revision,
        }
    })
}

/// The state of grading one student on one problem under one policy.
struct Grader<'a> {
    problem: &'a Problem,
    /// Decides which attempts are judged at all, and how many the student has left.
    own_policy: &'a Policy,
    /// Decides which attempt counts, and what it earns. It is never more lenient than `own_policy`.
    scoring_policy: &'a Policy,
    inquiry: Inquiry<'a>,
    record: ProblemRecord,
    /// For each case in `record`, the fraction of its points that remains after any late penalty.
    credits: Vec<f64>,
    /// The most days after the deadline that any attempt which counts came, if any came late.
    days_late: Option<u32>,
}

impl Grader<'_> {
    /// Grades one slot, and adds its cases to the record. `cases` are those that each attempt
    /// answers: one case for an output file, and all of them for a program.
    fn grade_slot(&mut self, cases: &[Case], attempts: &[Attempt]) {
        let own_policy = self.own_policy;
        let policy = self.scoring_policy;
        let verdicts_before = self.record.first_verdicts.len();
        let mut with_verdicts = self.with_costs_known(cases, attempts);
        let own_standings = standings(&with_verdicts, own_policy);
        let standings = if policy == own_policy {
            Cow::from(&own_standings)
        } else {
            standings(&with_verdicts, policy).into()
        };
        let credit = |at: usize| policy.credit(standings[at], &attempts[at].arrival);
        let worth = |at: usize| self.on_time_worth(cases, &attempts[at]);
        let counted = policy.counted(&standings, credit, worth);
        let judged = match counted {
            Some(at) => self.judge(cases, &attempts[at]),
            None => vec![Finding::bare(Verdict::Missing).into(); cases.len()],
        };
        if let Some(at) = counted {
            self.note_counted(&attempts[at]);
            self.judge_uncounted_outputs(cases, attempts, &own_standings, at);
            self.request_explanation(cases, &attempts[at], &judged);
            if judging::overall_verdict(&judged).is_some_and(Verdict::is_failure) {
                self.check_for_misjudged_attempt(cases, &attempts[..=at], &standings);
            }
        }
        let first_verdicts = &self.record.first_verdicts[verdicts_before..];
        let is_first_verdict = !first_verdicts.is_empty();
        // The last attempt's verdict may only now have shown that it is free, which affects how
        // many attempts are left.
        let last = attempts
            .last()
            .filter(|_| own_policy.max_attempts.is_some())
            .map(|last| last.id);
        if let Some(first) = first_verdicts
            .iter()
            .find(|first| Some(first.attempt) == last)
        {
            with_verdicts.to_mut()[attempts.len() - 1].verdict = Some(first.verdict);
        }
        let revision = cases
            .first()
            .and_then(|case| case.revisions.last())
            .filter(|_| self.problem.task.program_rules().is_none());
        let left = own_policy.attempts_left(
            summaries(&with_verdicts, own_policy),
            revision.map(|revision| revision.id),
        );
        let tally = Tally {
            passed_over: passed_over(attempts, &own_standings, counted, own_policy),
            ..Tally::of(attempts, &own_standings, counted, policy, left)
        };
        // A dropped file is graded before it is stored. An upload is stored first, so the only sign
        // that it is new is that it has just got its first verdict.
        let is_new = attempts.last().is_some_and(|last| {
            !last.id.is_stored() || last.arrival.origin == Origin::Uploaded && is_first_verdict
        });
        for (case, judged) in cases.iter().zip(judged) {
            let is_scored = self.problem.task.program_rules().is_some()
                || !policy.came_too_late(&case.revisions);
            self.record.cases.push(CaseRecord {
                id: case.id.clone(),
                key: case.key.clone(),
                is_secret: case.is_secret,
                is_scored,
                is_new,
                is_first_verdict,
                tally,
                judged,
            });
            self.credits.push(counted.map_or(0.0, credit));
        }
    }

    /// Judges an attempt on each case. Also notes in the record the problem's first judge error,
    /// and the attempt's first verdict if it had none or had only a judge error.
    fn judge(&mut self, cases: &[Case], attempt: &Attempt) -> Vec<Judged> {
        let mut judged =
            judging::judge_attempt(self.problem, cases, attempt, Need::Run, &mut self.inquiry);
        let lacks_verdict = matches!(attempt.verdict, None | Some(Verdict::JudgeError));
        if lacks_verdict && self.own_policy.max_attempts.is_some() {
            judging::withhold_while_free(&mut judged, &self.problem.task);
        }
        let has_reported_fault = self
            .record
            .concerns
            .iter()
            .any(|concern| matches!(concern, Concern::JudgeFault(_)));
        if let Some(fault) = judged
            .iter()
            .find(|it| !has_reported_fault && it.finding.verdict == Verdict::JudgeError)
        {
            self.record
                .raise(Concern::JudgeFault(fault.finding.remark.clone()));
        }
        if let Some(verdict) = judging::overall_verdict(&judged)
            .filter(|it| lacks_verdict && Some(*it) != attempt.verdict)
        {
            self.record.first_verdicts.push(FirstVerdict {
                attempt: attempt.id,
                verdict,
                judged_by: judged_by(self.problem, cases),
            });
        }
        judged
    }

    /// Returns the attempts with the missing verdicts of the earlier ones filled in, where those
    /// matter.
    ///
    /// An attempt's verdict can decide whether it counts towards the limit, as with a free compile
    /// error. So an attempt must be judged even if the next one arrived before it got a verdict.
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
                attempts.to_mut()[at].verdict =
                    judging::overall_verdict(&self.judge(cases, &attempts[at]));
            }
        }
        attempts
    }

    /// What an attempt would earn if it were on time. The value serves only to compare attempts
    /// within one slot.
    fn on_time_worth(&mut self, cases: &[Case], attempt: &Attempt) -> f64 {
        let judged = self.judge(cases, attempt);
        match (&self.problem.task, &judged[..]) {
            (Task::Outputs(_), [only]) => {
                f64::from(case_result(only, 1.0).is_right) * only.score.unwrap_or(1.0)
            }
            _ => {
                let results = cases
                    .iter()
                    .zip(&judged)
                    .map(|(case, it)| (&case.id, case_result(it, 1.0)));
                let (whole, _) = self.problem.scoring.add_up(results);
                whole.share()
            }
        }
    }

    /// Records that this attempt counts, and raises a concern if its lateness is in doubt.
    fn note_counted(&mut self, attempt: &Attempt) {
        let policy = self.scoring_policy;
        let arrival = &attempt.arrival;
        self.record.counted.push(attempt.id);
        self.record.program = self
            .problem
            .task
            .program_rules()
            .map(|rules| describe_program(rules, attempt).into());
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
        let has_missed_deadline = match policy.slip_days {
            0 => policy.is_late(arrival),
            _ => policy.with_slip_days(0).is_late(arrival),
        };
        if has_missed_deadline && policy.late_work != LateWork::Waived {
            self.days_late = self.days_late.max(Some(policy.days_after(arrival)));
            let do_days_matter = matches!(policy.late_work, LateWork::PerDay(_))
                || policy.slip_days > 0
                || policy.cutoff.is_some();
            if do_days_matter && arrival.origin == Origin::ImportedLate {
                self.record.raise(Concern::DaysLateUnknown);
            }
        }
    }

    /// Asks for the search that explains why a program fails, or records the search's findings if
    /// they are known. Does nothing until all of the program's verdicts are in.
    fn request_explanation(&mut self, cases: &[Case], attempt: &Attempt, judged: &[Judged]) {
        let problem = self.problem;
        let has_failed = judging::overall_verdict(judged).is_some_and(Verdict::is_failure);
        let (Some(rules), Content::Stored { blob, .. }, true) =
            (problem.task.program_rules(), attempt.content, has_failed)
        else {
            return;
        };
        let Ok(program) = judging::submission_spec(rules, attempt, blob, problem.region) else {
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

    /// Gives a verdict to output files that have just arrived but do not count, such as late ones,
    /// so that the student's history shows it. A program is not run for that purpose alone.
    fn judge_uncounted_outputs(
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

    /// Raises a concern if an earlier attempt was called wrong, but is right by today's answers. A
    /// faulty answer key may then have led the student to replace correct work.
    ///
    /// The last of `attempts` is the one that counts. Only stored runs are used, and no program is
    /// run.
    fn check_for_misjudged_attempt(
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
                && self.scoring_policy.credit(standings[at], &attempt.arrival) > 0.0;
            if !may_have_been_misjudged {
                continue;
            }
            let judged = judging::judge_attempt(
                self.problem,
                cases,
                attempt,
                Need::Recall,
                &mut self.inquiry,
            );
            if judging::overall_verdict(&judged) == Some(Verdict::Accepted) {
                return self.record.raise(Concern::Misled {
                    target: attempt.slot.target.clone(),
                    right: attempt.id,
                });
            }
        }
    }
}

/// Describes a slot's newest attempt, unless it is the one that counts.
fn passed_over(
    attempts: &[Attempt],
    standings: &[Standing],
    counted: Option<usize>,
    policy: &Policy,
) -> Option<PassedOver> {
    let newest = attempts
        .last()
        .filter(|_| counted != Some(attempts.len() - 1))?;
    let standing = match *standings.last()? {
        Standing::Late if policy.late_work == LateWork::Waived => Standing::OnTime,
        standing => standing,
    };
    let will_be_judged = policy.credit(standing, &newest.arrival) > 0.0;
    Some(PassedOver {
        verdict: newest
            .verdict
            .or(will_be_judged.then_some(Verdict::Pending)),
        standing,
    })
}

/// Reduces a judged case to what scoring needs. `credit` is the fraction left after a late penalty.
fn case_result(judged: &Judged, credit: f64) -> CaseResult {
    CaseResult {
        is_right: judged.finding.verdict == Verdict::Accepted,
        score: judged.score,
        credit,
    }
}

/// Tells the student which files make up the program that counts, and how it is compiled.
fn describe_program(rules: &ProgramRules, attempt: &Attempt) -> Term {
    let others = Names::of(
        attempt
            .sources
            .iter()
            .flat_map(|sources| sources.files().skip(1))
            .map(|file| &file.name),
    );
    let compile = names::language_of(&attempt.path, &rules.languages)
        .map_or(&[][..], |language| &language.compile);
    // `-J` and `-XD` options only tune the compiler, so they are left out. A word with a
    // `{placeholder}` is shown as "…".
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

/// A short hash of the checker and the cases' answer keys. It is stored with an attempt's verdict,
/// to tell later whether any of them has changed.
fn judged_by(problem: &Problem, cases: &[Case]) -> i64 {
    let checker = problem
        .task
        .checker_program()
        .map_or(0, |checker| checker.tool.program.digest.short());
    cases.iter().fold(checker, |sum, case| {
        sum.wrapping_add(case.key.digest.short())
    })
}
