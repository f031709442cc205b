//! Gathers the scores that make up one student's grade in a column.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::grading::{Score, Terms};
use crate::intake::{Allowances, Enrolled};
use crate::judge::{Course, ReviewedScore};
use crate::model::platform::Activity;
use crate::model::{Points, ProblemId};
use crate::problems::{Access, ProblemFolder};

pub struct StudentScores<'a> {
    course: &'a Course,
    enrolled: &'a Enrolled,
    allowances: Allowances,
    pub by_problem: BTreeMap<ProblemId, ReviewedScore>,
}

impl<'a> StudentScores<'a> {
    pub fn load(course: &'a Course, enrolled: &'a Enrolled) -> Result<Self> {
        Ok(Self {
            course,
            enrolled,
            allowances: course.allowances(enrolled)?,
            by_problem: course.reviewed_scores(enrolled)?,
        })
    }

    /// The score on each of the activity's problems. Returns `None` if one of them has yet to be
    /// graded, since a sum without it would be too low.
    pub fn of_activity(&self, activity: &Activity) -> Option<BTreeMap<ProblemId, ReviewedScore>> {
        let mut found = BTreeMap::new();
        for problem in self.course.problems_of(activity) {
            found.insert(problem.id.clone(), self.of_problem(problem)?);
        }
        // A problem whose folder or cases are gone stays in its set while the ledger keeps its score.
        for (id, score) in &self.by_problem {
            let is_kept = score.is_frozen || score.score.points > Points::default();
            if is_kept
                && self
                    .course
                    .set_of(id)
                    .is_some_and(|set| Activity::Set(set) == *activity)
            {
                found.entry(id.clone()).or_insert(*score);
            }
        }
        Some(found)
    }

    fn of_problem(&self, problem: &ProblemFolder) -> Option<ReviewedScore> {
        let recorded = self.by_problem.get(&problem.id).copied();
        let mut notices = self.course.catalog.notices.iter();
        if notices.any(|it| it.is_error() && it.path == problem.settings_path) {
            // Neither the deadline nor the points can be trusted while the settings have an error.
            return recorded;
        }
        let terms = self.course.terms(problem, self.enrolled, &self.allowances);
        let policy = &terms.policy;
        // The ledger may still have the deadline of a section that the student has left.
        let deadline = policy
            .deadline
            .map(|it| policy.grace.after(it, policy.zone.as_ref()).at);
        let score = recorded.or_else(|| unopened(problem, &terms))?;
        Some(ReviewedScore { deadline, ..score })
    }
}

/// The score on a problem that has yet to open for the student, and so is not in the ledger.
fn unopened(problem: &ProblemFolder, terms: &Terms) -> Option<ReviewedScore> {
    (problem.access(terms) == Access::Closed).then(|| ReviewedScore {
        score: Score {
            worth: Points::rounded(problem.problem.points),
            is_excused: terms.is_excused,
            ..Score::default()
        },
        is_first: true,
        ..ReviewedScore::default()
    })
}
