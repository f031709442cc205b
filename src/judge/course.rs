//! The settings, the problems and the students at one moment. It can be read without holding the workspace.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use super::assess::assess;
use super::catalog::{Catalog, Problem};
use super::enrolment::{Enrolled, Enrolment};
use super::ledger::{self, Ledger};
use super::marker::Marker;
use crate::config::{Adjustment, Config};
use crate::model::{CaseId, Notice, ProblemId, RevisionId};
use crate::report::{AttemptView, Audience, StudentView};
use crate::scoring::Policy;
use crate::store::Store;
use crate::workspace::ReadRules;

#[derive(Clone)]
pub struct Course {
    pub config: Arc<Config>,
    pub catalog: Arc<Catalog>,
    pub enrolment: Arc<Enrolment>,
}

/// The teacher's view of one student, from the stored attempts.
pub struct StudentHistory {
    pub view: StudentView,
    /// Oldest first.
    pub attempts: Vec<AttemptView>,
}

impl Course {
    pub(super) fn empty(config: Config) -> Self {
        Self { config: Arc::new(config), catalog: Arc::default(), enrolment: Arc::default() }
    }

    /// Writes nothing, so it may run beside a daemon.
    pub fn read(config: Config, store: &Store) -> Result<Self> {
        let rules = ReadRules::default();
        let mut catalog = Catalog::read(&config);
        catalog.add_revisions(store, |_, _, _| Ok(RevisionId(0)))?;
        let enrolment = Enrolment::read(&config, store, &rules, &Enrolment::default())?;
        Ok(Self { config: Arc::new(config), catalog: Arc::new(catalog), enrolment: Arc::new(enrolment) })
    }

    /// Only the cases that `is_wanted` are explained.
    pub fn history_of(
        &self,
        enrolled: &Enrolled,
        store: &Store,
        is_wanted: impl Fn(&ProblemId, &CaseId) -> bool,
    ) -> Result<StudentHistory> {
        let ledger = Ledger::load(&enrolled.folders, store)?;
        let mut marker = Marker::new(store, &self.config);
        let assessment = assess(self, enrolled, &ledger, &mut marker, store.created)?;
        let details = |problem: &_, case: &_, key| is_wanted(problem, case).then(|| marker.detail(key))?;
        let view = StudentView::of(&assessment.record, Audience::Teacher, &details);

        let counted: HashSet<_> = assessment.counted.into_iter().collect();
        let mut attempts = Vec::new();
        for (slot, own) in ledger.slots() {
            let problem = self.catalog.problems.iter().find(|problem| problem.id == slot.problem);
            let policy = problem.map(|problem| self.policy(problem, enrolled)).unwrap_or_default();
            // Within one case the stored order holds, even if a clock was put back.
            let mut latest = jiff::Timestamp::MIN;
            for (attempt, standing) in own.iter().zip(ledger::standings(own, &policy)) {
                let arrived = attempt.arrival.time(self.config.clock);
                latest = latest.max(arrived);
                attempts.push((
                    latest,
                    AttemptView {
                        attempt: attempt.clone(),
                        arrived,
                        standing,
                        is_counted: counted.contains(&attempt.id),
                    },
                ));
            }
        }
        attempts.sort_by_key(|(time, view)| (*time, view.attempt.id));
        Ok(StudentHistory { view, attempts: attempts.into_iter().map(|(_, view)| view).collect() })
    }

    /// Those that belong to no student.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = [&self.catalog.notices[..], &self.enrolment.notices].concat();
        for problem in &self.catalog.problems {
            let mut adjusted = HashSet::new();
            for Adjustment { student, line, .. } in &problem.settings.adjustments {
                let id = self.enrolment.directory.student(student);
                let message = if !self.enrolment.students.contains_key(&id) {
                    format!(
                        "this does nothing, as there is no student `{student}`{}",
                        self.enrolment.suggestion(student)
                    )
                } else if !adjusted.insert(id.clone()) {
                    format!("this does nothing, as another table is for {id} too; merge the two")
                } else {
                    continue;
                };
                notices.push(
                    Notice::warning(problem.settings_path.clone(), message).at_line(*line).about(&problem.id),
                );
            }
        }
        notices
    }

    pub(super) fn adjustment<'p>(&self, problem: &'p Problem, enrolled: &Enrolled) -> Option<&'p Adjustment> {
        problem
            .settings
            .adjustments
            .iter()
            .find(|it| self.enrolment.directory.student(&it.student) == enrolled.student.id)
    }

    pub(super) fn policy(&self, problem: &Problem, enrolled: &Enrolled) -> Policy {
        problem.settings.policy(self.adjustment(problem, enrolled), self.config.clock)
    }
}
