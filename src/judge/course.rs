//! [`Course`]: the settings, the problems and the students at one moment. A course can be read
//! without holding the writer's lock.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::background::Unmet;
use super::batch::BYTES_IN_A_TURN;
use super::blobs::Blobs;
use super::needs::Resolver;
use super::personal::{Available, ClaimedInputs, PersonalCaseLoader};
use super::problem_scan::StoredRuns;
use super::scorekeeping::Scorekeeper;
use super::slip_days::SlipPlanner;
use super::{concerns, rule_warnings, traces};

use crate::config::Config;
use crate::grading::{self, Attempts, Problem, ProblemRecord, StudentRecord};
use crate::intake::{Enrolled, Enrolment, History, Submissions};
use crate::model::{CaseId, Digest, Notice, ProblemId};
use crate::problems::{Access, Catalog, NameHistory, ProblemFolder};
use crate::report::view::Details;
use crate::report::{AttemptView, Audience, StudentView};
use crate::store::{Changes, Store};
use crate::workspace::ReadRules;

/// Everything that a student is graded against. It is cheap to clone, so background jobs and the
/// web server each take a copy.
#[derive(Clone)]
pub struct Course {
    pub config: Arc<Config>,
    pub catalog: Arc<Catalog>,
    pub enrolment: Arc<Enrolment>,
    pub store: Arc<Store>,
    pub(super) claimed_inputs: Arc<ClaimedInputs>,
}

/// One student's results and attempts, worked out from the store alone.
pub struct StudentHistory {
    pub view: StudentView,
    /// The attempts, oldest first.
    pub attempts: Vec<AttemptView>,
}

impl Course {
    /// Reads the course from the workspace. This writes nothing, so it may run beside a daemon.
    pub fn read(config: Config) -> Result<Self> {
        super::opening::refuse_lost_history(&config.paths)?;
        let store = Arc::new(crate::upgrade::open_to_read(&config)?);
        let names = NameHistory::read(&config, &store)?;
        let catalog = Catalog::read_with_history(&config, &names).vet(
            &config.paths,
            &Catalog::default(),
            &mut StoredRuns::new(&store),
        )?;
        let catalog = catalog.read_history(&store)?;
        let enrolment = Enrolment::read(
            &config,
            &store,
            &ReadRules::default(),
            &Enrolment::default(),
        )?;
        Ok(Self {
            config: Arc::new(config),
            catalog: Arc::new(catalog),
            enrolment: Arc::new(enrolment),
            store,
            claimed_inputs: Arc::default(),
        })
    }

    /// Grades one student from their stored attempts, without reading their folder or storing
    /// anything.
    ///
    /// Only the cases for which `is_wanted` returns true get details such as diffs. If the audience
    /// is the student, large comparisons that are not stored yet are skipped, so that the student
    /// is not kept waiting.
    pub fn history_of(
        &self,
        enrolled: &Enrolled,
        audience: Audience,
        is_wanted: impl Fn(&ProblemId, &CaseId) -> bool,
    ) -> Result<StudentHistory> {
        let history = self.history(enrolled)?;
        let blobs = self.blobs();
        let faults = HashMap::new();
        let allowance = if audience == Audience::Student {
            BYTES_IN_A_TURN
        } else {
            u64::MAX
        };
        let mut resolver = Resolver::new(&blobs, &faults, allowance, Changes::default());
        let (mut record, _) = self.grade(enrolled, &history, &mut resolver)?;
        Scorekeeper::load(self, enrolled)?.apply_to(&mut record);
        let view = StudentView::of(
            &record,
            audience,
            Details {
                is_wanted: &is_wanted,
                diff: &|spec| resolver.diff(spec),
            },
        );

        let counted: HashSet<_> = record
            .problems
            .iter()
            .flat_map(|problem| &problem.counted)
            .collect();
        let mut attempts = Vec::new();
        for slot in history.slots() {
            let problem = self
                .catalog
                .folders
                .iter()
                .find(|problem| problem.id == slot[0].slot.problem);
            let graded = record
                .problems
                .iter()
                .find(|graded| graded.id == slot[0].slot.problem);
            let terms = problem
                .map(|problem| self.terms(problem, enrolled, &history.allowances))
                .unwrap_or_default()
                .with_slip_days(graded.map_or(0, |graded| graded.terms.policy.slip_days));
            let is_hidden = problem.is_none_or(|problem| problem.access(&terms) != Access::Open);
            if audience == Audience::Student && is_hidden {
                continue;
            }
            // The attempts are sorted by `latest`, which never decreases. So the attempts of one
            // slot keep their stored order, even if a clock was put back.
            let mut latest = jiff::Timestamp::MIN;
            for (attempt, standing) in slot.iter().zip(grading::standings(slot, &terms.policy)) {
                let arrived = attempt.arrival.time(self.config.clock);
                let is_counted = counted.contains(&attempt.id);
                latest = latest.max(arrived);
                let is_scored_late =
                    graded.is_some_and(|graded| graded.is_late_without_favour(attempt));
                let standing = if is_scored_late {
                    grading::Standing::Late
                } else {
                    standing
                };
                attempts.push((
                    latest,
                    AttemptView {
                        attempt: attempt.clone(),
                        arrived,
                        standing,
                        is_counted,
                        is_for_former_team: false,
                        moment: terms.policy.shown(arrived),
                    },
                ));
            }
        }
        for attempt in history
            .left_behind()
            .iter()
            .filter(|_| audience == Audience::Teacher)
        {
            let arrived = attempt.arrival.time(self.config.clock);
            attempts.push((arrived, AttemptView::left_behind(attempt.clone(), arrived)));
        }
        attempts.sort_by_key(|(time, view)| (*time, view.attempt.id));
        Ok(StudentHistory {
            view,
            attempts: attempts.into_iter().map(|(_, view)| view).collect(),
        })
    }

    /// The keys of the runs that a student's results depend on, each with its problem.
    pub fn runs_of(&self, enrolled: &Enrolled) -> Result<Vec<(ProblemId, Digest)>> {
        let blobs = self.blobs();
        let faults = HashMap::new();
        let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
        self.grade(enrolled, &self.history(enrolled)?, &mut resolver)?;
        Ok(resolver.submission_runs)
    }

    pub fn history(&self, enrolled: &Enrolled) -> Result<History> {
        History::load(enrolled, &self.enrolment, &self.catalog, &self.store)
    }

    /// The notices about the problems and the class list, as opposed to those from grading one
    /// student.
    pub fn notices(&self) -> Vec<Notice> {
        let adjustments = self
            .catalog
            .folders
            .iter()
            .flat_map(|problem| {
                [
                    concerns::about_adjustments,
                    concerns::about_sections,
                    concerns::about_teams,
                ]
                .map(|about| about(problem, &self.enrolment))
            })
            .flatten();
        self.catalog
            .notices
            .iter()
            .chain(&self.enrolment.notices)
            .chain(self.enrolment.folder_warnings(&self.catalog))
            .cloned()
            .chain(adjustments)
            .chain(rule_warnings::about_course(self))
            .collect()
    }

    /// Grades one student on every graded problem. Returns their record, and the needs that
    /// `resolver` could not meet.
    pub(super) fn grade(
        &self,
        enrolled: &Enrolled,
        history: &History,
        resolver: &mut Resolver,
    ) -> Result<(StudentRecord, Vec<Unmet>)> {
        let mut problems = Vec::new();
        let mut teacher_notices = Vec::new();
        let mut unmet = Vec::new();
        let none = Attempts::default();
        let mut inputs = Vec::new();
        let slip_plan = SlipPlanner::plan(self, enrolled, history, None, resolver, &mut unmet)?;
        for folder in self.catalog.graded() {
            let mut terms = self.terms(folder, enrolled, &history.allowances);
            let slip_days = slip_plan.days.get(&folder.id).copied();
            if let Some(days) = slip_days {
                terms = terms.with_slip_days(days);
            }
            let attempts = history.at_problem(&folder.id).unwrap_or(&none);
            let access = folder.access(&terms);
            if access != Access::Open && history.at_problem(&folder.id).is_some() {
                let student = &enrolled.student.id;
                teacher_notices.push(match terms.opens.filter(|_| access == Access::Closed) {
                    Some(opens) => concerns::about_early_work(folder, student, opens),
                    None => concerns::about_work_before_start(folder, student),
                });
            }
            if access == Access::Closed {
                continue;
            }
            // Personal cases are made before a timed start, so that they are ready at the start.
            let problem = self.problem_for(folder, enrolled, attempts, resolver, &mut unmet)?;
            if access == Access::NotStarted {
                problems.push(ProblemRecord::blank(&folder.problem, &terms));
                continue;
            }
            let problem = match problem {
                Ok(problem) => problem,
                Err(reason) => {
                    teacher_notices.push(concerns::about_personal_cases(folder, &reason));
                    continue;
                }
            };
            if folder.has_personal_cases() {
                let personal = problem
                    .cases
                    .iter()
                    .filter(|it| folder.settings.personal.contains(&it.id));
                inputs.extend(personal.map(|case| (folder.id.clone(), case.clone())));
            }
            let (record, needs) = resolver.settle(folder, |known| {
                grading::grade(&problem, &terms, attempts, known)
            })?;
            unmet.extend(needs);
            teacher_notices.extend(concerns::about_student(
                self,
                folder,
                &enrolled.student.id,
                &record,
            ));
            problems.push(ProblemRecord {
                traces: traces::of(&self.config, folder, enrolled, history, &record, resolver)?,
                slip_balance: slip_plan.balance.filter(|_| terms.max_slip_days != Some(0)),
                awaits_slip_days: slip_days.is_some() && slip_plan.is_provisional,
                slip_inputs: slip_days.map(|_| slip_plan.inputs),
                ..record
            });
        }
        for (folder, opens) in self.catalog.upcoming() {
            if history.at_problem(&folder.id).is_some() {
                teacher_notices.push(concerns::about_early_work(
                    folder,
                    &enrolled.student.id,
                    opens,
                ));
            }
        }
        teacher_notices.extend(self.enrolment.possible_rename_warning(
            enrolled,
            history,
            &self.config.paths,
        ));
        teacher_notices.sort();
        teacher_notices.dedup();
        Ok((
            StudentRecord {
                student: enrolled.student.clone(),
                problems,
                inputs,
                notices: Vec::new(),
                teacher_notices,
            },
            unmet,
        ))
    }

    /// The problem with the student's personal cases added, if it has any.
    pub(super) fn problem_for<'a>(
        &self,
        folder: &'a ProblemFolder,
        enrolled: &Enrolled,
        attempts: &Attempts,
        resolver: &mut Resolver,
        unmet: &mut Vec<Unmet>,
    ) -> Result<Available<Cow<'a, Problem>>> {
        if !folder.has_personal_cases() {
            return Ok(Ok(Cow::Borrowed(&folder.problem)));
        }
        let mut loader = PersonalCaseLoader {
            course: self,
            folder,
            enrolled,
            has_attempts: attempts.slots().any(|slot| !slot.is_empty()),
            resolver,
            unmet,
        };
        Ok(loader.cases()?.map(|cases| {
            let mut problem = folder.problem.clone();
            problem.cases.extend(cases);
            problem.cases.sort_by(|a, b| a.id.cmp(&b.id));
            Cow::Owned(problem)
        }))
    }

    pub(super) fn submissions<'a>(&'a self, rules: &'a ReadRules) -> Submissions<'a> {
        Submissions::new(&self.config, &self.catalog, &self.enrolment, rules)
    }

    pub(super) fn blobs(&self) -> Blobs {
        Blobs::new(&self.catalog.library, &self.store)
    }
}
