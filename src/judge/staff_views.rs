//! Reads what the dashboard shows besides results: a case's files, and when work was handed in.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::Course;
use super::needs::Resolver;
use crate::grading::{Attempts, Case};
use crate::intake::Enrolled;
use crate::model::{CaseId, ProblemId};
use crate::report::figures::{HandIn, HandIns};
use crate::store::Changes;

impl Course {
    /// Finds a case of a problem that is being graded. A personal case is found only if `enrolled`
    /// says whose it is.
    pub fn find_case(
        &self,
        problem: &ProblemId,
        case: &CaseId,
        enrolled: Option<&Enrolled>,
    ) -> Result<Option<Case>> {
        let Some(folder) = self.catalog.graded().find(|it| it.id == *problem) else {
            return Ok(None);
        };
        let among = |cases: &[Case]| cases.iter().find(|it| it.id == *case).cloned();
        let shared = among(&folder.problem.cases);
        let Some(enrolled) = enrolled.filter(|_| shared.is_none()) else {
            return Ok(shared);
        };
        let history = self.history(enrolled)?;
        let none = Attempts::default();
        let attempts = history.at_problem(problem).unwrap_or(&none);
        let blobs = self.blobs();
        let faults = HashMap::new();
        let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
        let own = self.problem_for(folder, enrolled, attempts, &mut resolver, &mut Vec::new())?;
        Ok(own.ok().and_then(|problem| among(&problem.cases)))
    }

    /// Whether each student has their own input for this case.
    pub fn is_personal_case(&self, problem: &ProblemId, case: &CaseId) -> bool {
        let mut graded = self.catalog.graded();
        graded.any(|folder| folder.id == *problem && folder.settings.personal.contains(case))
    }

    /// Returns when these students handed in work, for one problem or else for all of them.
    ///
    /// The files that one student hands in for one problem within the same minute are one hand-in.
    /// A team's hand-in is given once, and an excused student's not at all.
    pub fn hand_ins<'a>(
        &self,
        students: impl IntoIterator<Item = &'a Enrolled>,
        problem: Option<&ProblemId>,
    ) -> Result<HandIns> {
        let mut timed = BTreeMap::new();
        let mut has_imports = false;
        for enrolled in students {
            let history = match self.history(enrolled) {
                // An error on the class page already names a student whose rows cannot be read.
                Err(fault) if fault.is::<crate::store::UnreadableRow>() => continue,
                history => history?,
            };
            let folders = self.catalog.graded();
            for folder in folders.filter(|it| problem.is_none_or(|id| it.id == *id)) {
                let Some(attempts) = history.at_problem(&folder.id) else {
                    continue;
                };
                let terms = self.terms(folder, enrolled, &history.allowances);
                for attempt in attempts.slots().flatten().filter(|_| !terms.is_excused) {
                    if !attempt.arrival.origin.is_timed() {
                        has_imports = true;
                        continue;
                    }
                    let at = attempt.arrival.time(self.config.clock);
                    let is_late = terms.policy.is_late(&attempt.arrival);
                    let minute = at.as_second().div_euclid(60);
                    timed
                        .entry((minute, attempt.folder.clone(), &folder.id, is_late))
                        .or_insert(HandIn { at, is_late });
                }
            }
        }
        Ok(HandIns {
            timed: timed.into_values().collect(),
            has_imports,
        })
    }
}
