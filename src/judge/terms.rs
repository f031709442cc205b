//! One student's terms, for the grader and for the pages, and the start of a timed problem.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;

use super::Course;
use super::batch::BYTES_IN_A_TURN;
use super::needs::Resolver;
use super::slip_days::{ImaginedWork, SlipPlanner};
use crate::config::Circumstances;
use crate::grading::{LateWork, Terms};
use crate::intake::{Allowances, Enrolled};
use crate::model::message::LateCost;
use crate::model::{Arrival, FolderId, Points, ProblemId, SetId, StudentId};
use crate::problems::{Access, ProblemFolder};
use crate::store::Changes;

impl Course {
    pub fn allowances(&self, enrolled: &Enrolled) -> Result<Allowances> {
        Allowances::load(enrolled, &self.enrolment, &self.catalog, &self.store)
    }

    pub fn circumstances<'a>(
        &'a self,
        problem: &'a ProblemFolder,
        enrolled: &Enrolled,
        allowances: &'a Allowances,
    ) -> Circumstances<'a> {
        allowances.circumstances(&self.config, &self.enrolment, problem, enrolled)
    }

    /// The student's terms, before any slip day is spent.
    pub fn terms(
        &self,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
        allowances: &Allowances,
    ) -> Terms {
        allowances.terms(&self.config, &self.enrolment, problem, enrolled)
    }

    /// The set of a problem, even of one whose folder is gone.
    pub fn set_of(&self, problem: &ProblemId) -> Option<SetId> {
        match self.catalog.named(problem.as_str()) {
            Some(folder) => folder.settings.set.clone(),
            None => {
                let mut listed = self.config.rules.listed_problems();
                let (set, _) = listed.find(|(_, name)| name.value == *problem)?;
                Some(set.id.value.clone())
            }
        }
    }

    /// What it would cost the student to hand in a right answer at `now`. Returns `None` if the work
    /// would be on time, or if lateness is waived.
    pub fn late_cost(
        &self,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
        now: Timestamp,
    ) -> Result<Option<LateCost>> {
        let arrival = Arrival::of_upload(now);
        let policy = self
            .terms(problem, enrolled, &self.allowances(enrolled)?)
            .policy;
        if !policy.is_late(&arrival) || policy.late_work == LateWork::Waived {
            return Ok(None);
        }
        let history = self.history(enrolled)?;
        let blobs = self.blobs();
        let faults = HashMap::new();
        let mut resolver = Resolver::new(&blobs, &faults, BYTES_IN_A_TURN, Changes::default());
        let mut plan = |work| {
            SlipPlanner::plan(
                self,
                enrolled,
                &history,
                work,
                &mut resolver,
                &mut Vec::new(),
            )
        };
        let as_it_is = plan(None)?;
        let with_the_work = plan(Some(ImaginedWork {
            problem: &problem.id,
            arrival,
        }))?;
        let slip_days = with_the_work.days.get(&problem.id).copied().unwrap_or(0);
        let loses_days = |(id, days): &(&ProblemId, &u32)| with_the_work.days.get(id) < Some(days);
        let credit = policy.with_slip_days(slip_days).credit_at(&arrival);
        Ok(Some(LateCost {
            days: policy.days_after(&arrival),
            slip_days,
            percent_off: Points::rounded(100.0 * (1.0 - credit)),
            takes_days_from: as_it_is
                .days
                .iter()
                .filter(loses_days)
                .map(|(id, _)| id.clone())
                .min(),
        }))
    }

    /// Starts the student's time on a timed problem and on the rest of its set, and their teammates'
    /// time too. Returns the students whose time has just started, which is nobody on a second start.
    pub fn start(
        &self,
        problem: &ProblemFolder,
        enrolled: &Enrolled,
        now: Timestamp,
    ) -> Result<BTreeSet<StudentId>> {
        let allowances = self.allowances(enrolled)?;
        let awaits_start = |it: &ProblemFolder| {
            it.access(&self.terms(it, enrolled, &allowances)) == Access::NotStarted
        };
        let mut started = BTreeSet::new();
        if !awaits_start(problem) {
            return Ok(started);
        }
        let set = &problem.settings.set;
        let is_included =
            |it: &&ProblemFolder| it.id == problem.id || set.is_some() && it.settings.set == *set;
        self.store.write(|to| {
            for problem in self
                .catalog
                .folders
                .iter()
                .filter(is_included)
                .filter(|it| awaits_start(it))
            {
                let team = enrolled
                    .team_at(problem)
                    .into_iter()
                    .flat_map(|it| &it.members);
                for student in team.chain([&enrolled.student]) {
                    to.add_start(&FolderId::from(&student.id), &problem.id, now)?;
                    started.insert(student.id.clone());
                }
            }
            Ok(())
        })?;
        Ok(started)
    }
}
