//! Works out the results of one attempt by itself, whether or not it is the attempt that counts.

use std::collections::HashMap;

use anyhow::Result;

use super::Course;
use super::batch::BYTES_IN_A_TURN;
use super::needs::Resolver;
use crate::grading::{self, Attempts, Problem, SearchState, Standing, StudentRecord, Tally, Terms};
use crate::intake::Enrolled;
use crate::model::{Attempt, AttemptId, Target, Verdict};
use crate::report::view::Details;
use crate::report::{AttemptReport, AttemptView, Audience, NoResults, ProblemView, StudentView};
use crate::store::Changes;

impl Course {
    /// Returns one of a student's attempts, with its verdicts and diffs by today's answers. Returns
    /// `None` if the attempt is not among those that `audience` sees in this student's history.
    ///
    /// Only stored runs are used. No program is run, and nothing is stored.
    pub fn report_of_attempt(
        &self,
        enrolled: &Enrolled,
        id: AttemptId,
        audience: Audience,
    ) -> Result<Option<AttemptReport>> {
        let attempts = self.history_of(enrolled, audience, |_, _| false)?.attempts;
        let Some(attempt) = attempts.into_iter().find(|it| it.attempt.id == id) else {
            return Ok(None);
        };
        let results = self.results_of_attempt(enrolled, &attempt, audience)?;
        Ok(Some(AttemptReport { attempt, results }))
    }

    pub(super) fn results_of_attempt(
        &self,
        enrolled: &Enrolled,
        view: &AttemptView,
        audience: Audience,
    ) -> Result<Result<ProblemView, NoResults>> {
        let attempt = &view.attempt;
        let mut graded = self.catalog.graded();
        let Some(folder) = graded.find(|folder| folder.id == attempt.slot.problem) else {
            return Ok(Err(NoResults::NotGradedNow));
        };
        let history = self.history(enrolled)?;
        let terms = self.terms(folder, enrolled, &history.allowances);
        if audience == Audience::Student && would_be_a_free_guess(view, &terms) {
            return Ok(Err(NoResults::NeverJudged));
        }
        let blobs = self.blobs();
        let faults = HashMap::new();
        let allowance = match audience {
            Audience::Student => BYTES_IN_A_TURN,
            Audience::Teacher => u64::MAX,
        };
        let mut resolver = Resolver::new(&blobs, &faults, allowance, Changes::default());
        let mut alone = Attempts::default();
        alone.of_mut(&attempt.slot.target).push(attempt.clone());
        let problem = self.problem_for(folder, enrolled, &alone, &mut resolver, &mut Vec::new())?;
        let Ok(problem) = problem else {
            return Ok(Err(NoResults::NotGradedNow));
        };
        if view.is_for_former_team && folder.has_personal_cases() {
            return Ok(Err(NoResults::InputChanged));
        }
        if let Some(reason) = mismatch(&problem, view) {
            return Ok(Err(reason));
        }

        let terms = without_adjustments(&terms);
        let (mut record, _) = resolver.settle(folder, |known| {
            grading::grade(&problem, &terms, &alone, known)
        })?;
        if let Some(answered) = attempt.slot.target.case() {
            record.cases.retain(|case| case.id == *answered);
            record.groups.clear();
        }
        let has_no_verdict = (record.cases.iter()).all(|case| case.verdict() == Verdict::Pending);
        if has_no_verdict && !view.is_counted {
            return Ok(Err(NoResults::NeverJudged));
        }
        // A tally says which attempt counts, and here it would count this attempt alone.
        for case in &mut record.cases {
            case.tally = Tally::default();
        }
        // Only the attempt that counts gets a search, so any other would wait for one for ever.
        if !view.is_counted && matches!(record.search, SearchState::Pending) {
            record.search = SearchState::NotCalledFor;
        }
        let record = StudentRecord {
            student: enrolled.student.clone(),
            problems: vec![record],
            inputs: Vec::new(),
            notices: Vec::new(),
            teacher_notices: Vec::new(),
        };
        let diff = |spec| resolver.diff(spec);
        let mut results = StudentView::of(&record, audience, Details::all(&diff))
            .problems
            .remove(0);
        results.terms.clear();
        Ok(Ok(results))
    }
}

/// Whether a report would tell the student about an attempt that their limit has not been charged
/// for.
fn would_be_a_free_guess(view: &AttemptView, terms: &Terms) -> bool {
    let Attempt {
        is_free, verdict, ..
    } = view.attempt;
    let is_uncharged = is_free || verdict == Some(Verdict::JudgeError);
    view.standing == Standing::OverLimit
        || is_uncharged && !view.is_counted && terms.policy.max_attempts.is_some()
}

/// Says why the attempt does not answer the problem as it is today, if it does not.
fn mismatch(problem: &Problem, view: &AttemptView) -> Option<NoResults> {
    let attempt = &view.attempt;
    match (&attempt.slot.target, problem.task.program_rules()) {
        (Target::Program, Some(_)) => None,
        (Target::Output(id), None) => {
            let Some(case) = problem.cases.iter().find(|case| case.id == *id) else {
                return Some(NoResults::NotGradedNow);
            };
            let input_then = (case.revisions.iter())
                .find(|revision| Some(revision.id) == attempt.revision)
                .map(|revision| revision.input);
            let input_now = case.revisions.last().map(|revision| revision.input);
            let has_changed = input_then.is_some() && input_then != input_now;
            (has_changed && !view.is_counted).then_some(NoResults::InputChanged)
        }
        (Target::Program, None) | (Target::Output(_), Some(_)) => Some(NoResults::OtherKind),
    }
}

/// Terms under which an attempt scores what its verdicts earn, with no deadline and no points set
/// by hand. The limit on attempts stays, since it decides what a judge error may reveal.
fn without_adjustments(terms: &Terms) -> Terms {
    let mut plain = Terms::default();
    plain.set.clone_from(&terms.set);
    plain.policy.max_attempts = terms.policy.max_attempts.map(|most| most.max(1));
    plain
}
