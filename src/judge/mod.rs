//! The grading pass: load the problems, take in new files, grade, meet the grader's needs, and
//! publish. Results depend only on the folders and the stored attempts, and a file event only says
//! where to look again.
//!
//! A [`Judge`] drives the pass in three steps:
//!
//! - [`Judge::scan_problems`] reads the problems and the class list into a [`Course`].
//! - [`Judge::grade`] takes some students through the rest of the pass (`batch.rs`). The grader's
//!   needs are met at once where possible (`needs.rs`), and otherwise become jobs in `background/`.
//!   Scores go through the ledger (`scorekeeping.rs`) before reports are written (`publish.rs`).
//! - [`Judge::collect`] stores the results of finished jobs, and says who needs grading again.
//!
//! The `grade` command runs these steps for everyone (`pass.rs`), and the daemon runs them for the
//! students whose files have changed.

mod activities;
mod attempt_report;
mod background;
mod basis;
mod batch;
mod blobs;
mod class;
mod concerns;
mod course;
mod earlier_attempts;
mod grants;
mod needs;
mod opening;
mod outbox_report;
mod pass;
mod personal;
mod problem_scan;
mod publish;
mod review;
mod reviewed_scores;
mod rule_warnings;
mod scorekeeping;
mod slip_days;
mod staff_views;
mod team_attempts;
mod terms;
mod tool_runner;
mod traces;
mod tries;
mod uploads;

pub use batch::LiveReport;
pub use course::{Course, StudentHistory};
pub use grants::{GrantRequest, find_grant, grant, list_grants, revoke};
pub use opening::open_store;
pub use outbox_report::OutboxReport;
pub use pass::{Progress, grade_everything};
pub use publish::class as publish_class;
pub use review::{Selection, accept_changes, freeze, list_changes, mark_exported, rejudge};
pub use reviewed_scores::ReviewedScore;
pub use tool_runner::ToolRunner;
pub use tries::{Try, TryRequester};
pub use uploads::StoredUpload;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::config::Config;
use crate::intake::Enrolment;
use crate::model::{ProblemId, ShownPath, StudentId};
use crate::report::{Class, News, StudentView};
use crate::runner::{OWN_FAULT, Owner};
use crate::workspace::{ReadRules, RenderCache, Wait, WriterLock};
use background::Background;
use basis::ProblemPrints;
use batch::{Batch, NewsDetail, Next, StudentResult};
use blobs::Blobs;
use problem_scan::ProblemScan;
use team_attempts::NewestTeamAttempts;

/// How many students are stored in one transaction: enough to share the cost of syncing to disk,
/// and few enough to be graded in a moment.
pub const BATCH: usize = 32;
/// When more students than this are graded at once, their new verdicts are only summarised, so no
/// diffs are fetched for them.
const MAX_STUDENTS_EXPLAINED: usize = 12;

/// Which background work a command waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Only the work that decides verdicts.
    Verdicts,
    /// The verdicts, and also the searches for why programs fail.
    Explanations,
}

/// The state of grading in one workspace. It holds the writer's lock, so only one exists at a time.
pub struct Judge {
    depth: Depth,
    news_detail: NewsDetail,
    course: Course,
    /// The ledger's digests of the problems in `course`. The two are always replaced together.
    prints: ProblemPrints,
    render_cache: Arc<RenderCache>,
    /// Set if another problem scan is due once the one under way has ended.
    wants_problem_scan: bool,
    /// Set while the problems are read a second time, for the sake of a renamed problem's set.
    is_rereading_sets: bool,
    /// The rules that the latest problem scan was asked to read by, for any scan that follows it.
    scan_rules: ReadRules,
    background: Background,
    /// Each student's latest results, as the teacher sees them.
    views: HashMap<StudentId, Arc<StudentView>>,
    team_attempts: NewestTeamAttempts,
    /// The first failure to write under `results/` that has not been reported yet.
    write_fault: Option<anyhow::Error>,
    _writer: Arc<WriterLock>,
}

/// What a problem scan or finished background work has changed.
#[derive(Default)]
pub struct Changed {
    /// Every student if the problems have changed, and otherwise empty.
    pub whole_class: Vec<StudentId>,
    /// The students who need grading for a reason of their own, such as a finished run.
    pub students: Vec<StudentId>,
    /// The files of expected output that were just written.
    pub new_answers: Vec<ShownPath>,
    /// Whether a problem scan ended.
    pub has_new_catalog: bool,
}

/// The outcome of grading some students.
#[derive(Default)]
pub struct Graded {
    pub news: Vec<News>,
    /// The students who have a file that was not ready to be read, with the reason.
    pub waiting: HashMap<StudentId, Wait>,
    pub reports: Vec<LiveReport>,
}

impl Judge {
    /// Opens the database, and upgrades it if need be. `on_finish` is called from another thread
    /// whenever [`Self::collect`] has something to collect.
    pub fn open(
        config: Config,
        writer: Arc<WriterLock>,
        depth: Depth,
        on_finish: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let store = opening::open_as_writer(&config, &writer)?;
        let builds = config.paths.builds();
        _ = std::fs::remove_dir_all(&builds);
        Ok(Self {
            depth,
            news_detail: NewsDetail::VerdictsAndDiffs,
            render_cache: Arc::new(RenderCache::new(store.render_cache()?)),
            course: Course {
                config: config.into(),
                catalog: Arc::default(),
                enrolment: Arc::default(),
                store: store.into(),
                claimed_inputs: Arc::default(),
            },
            prints: ProblemPrints::default(),
            wants_problem_scan: false,
            is_rereading_sets: false,
            scan_rules: ReadRules::default(),
            background: Background::new(builds, on_finish),
            views: HashMap::new(),
            team_attempts: NewestTeamAttempts::default(),
            write_fault: None,
            _writer: writer,
        })
    }

    pub fn course(&self) -> &Course {
        &self.course
    }

    pub fn render_cache(&self) -> &Arc<RenderCache> {
        &self.render_cache
    }

    /// Switches to new settings. The caller must grade everyone again afterwards.
    pub fn reconfigure(&mut self, config: Config) {
        if (&config.paths, &config.programs)
            != (&self.course.config.paths, &self.course.config.programs)
        {
            self.background.stop_runs();
        }
        self.course.config = Arc::new(config);
    }

    /// Reads the problems and the class list. If reading the problems takes longer than `timeout`,
    /// it goes on in the background, and a later [`Self::collect`] picks up the result.
    pub fn scan_problems(&mut self, rules: &ReadRules, timeout: Duration) -> Result<Changed> {
        let mut changed = Changed::default();
        if timeout == Duration::MAX {
            self.finish_problem_scan(timeout, &mut changed)?;
        }
        self.scan_rules = rules.clone();
        self.wants_problem_scan = self.background.is_scanning();
        if !self.wants_problem_scan {
            self.background.start_scan(
                self.course.clone(),
                rules.clone(),
                self.render_cache.clone(),
            )?;
            self.finish_problem_scan(timeout, &mut changed)?;
        }
        changed.students = self.enrol(rules)?;
        Ok(changed)
    }

    /// Reads the class list but not the problems. Returns the students who are new, or whose
    /// folders, teams or details in the roster have changed.
    pub fn enrol(&mut self, rules: &ReadRules) -> Result<Vec<StudentId>> {
        let Course {
            config,
            store,
            enrolment,
            ..
        } = &self.course;
        let mut now = Enrolment::read(config, store, rules, enrolment)?;
        // Following a rename means reading the list again, and by then another folder may have been
        // renamed.
        while now.record_student_folders(&config.paths, store)? {
            now = Enrolment::read(config, store, rules, &now)?;
        }
        now.record_teams(&self.course.catalog, store)?;
        let now = Arc::new(now);
        let before = std::mem::replace(&mut self.course.enrolment, now.clone());
        for (gone, _) in self
            .views
            .extract_if(|student, _| !now.students.contains_key(student))
        {
            self.background.cancel(&gone);
        }
        if now.is_complete {
            self.note_write_fault(publish::remove_former_students(&self.course));
        }
        let changed = now
            .students
            .iter()
            .filter(|(id, enrolled)| before.students.get(id) != Some(enrolled));
        Ok(changed.map(|(id, _)| id.clone()).collect())
    }

    pub fn everyone(&self) -> Vec<StudentId> {
        self.course.enrolment.students.keys().cloned().collect()
    }

    /// Whether every student in the class has results. It is false for an empty class, since that
    /// may only mean that the class list could not be read.
    pub fn has_graded_everyone(&self) -> bool {
        !self.views.is_empty() && self.views.len() == self.course.enrolment.students.len()
    }

    /// Takes in the students' new files, grades the students, and publishes their reports. If a
    /// team gains an attempt, or a member's slip days change, all of its members are graded again.
    ///
    /// Everything is stored before it is reported. `students` must not name a student twice.
    pub fn grade(&mut self, students: &[StudentId], rules: &ReadRules) -> Result<Graded> {
        let mut graded = Graded::default();
        let mut due = students.to_owned();
        while !due.is_empty() {
            let teams = self.team_attempts.watch(&due, &self.course)?;
            let before: Vec<_> = due.iter().map(|it| self.slip_days_of(it)).collect();
            self.grade_each(&due, rules, &mut graded)?;
            let spenders = due
                .iter()
                .zip(before)
                .filter(|(it, before)| self.slip_days_of(it) != *before);
            let spenders = spenders.filter_map(|(it, _)| self.course.enrolment.students.get(it));
            let teammates = spenders
                .flat_map(|it| &it.teams)
                .flat_map(|team| &team.members);
            let teammates: Vec<_> = teammates.map(|member| member.id.clone()).collect();
            due = self
                .team_attempts
                .members_behind(teams, &self.course.store)?;
            due.extend(teammates);
            due.sort();
            due.dedup();
        }
        Ok(graded)
    }

    /// The slip days that the student's latest results spend, by problem.
    fn slip_days_of(&self, student: &StudentId) -> Vec<(ProblemId, u32)> {
        let problems = self
            .views
            .get(student)
            .into_iter()
            .flat_map(|view| &view.problems);
        let spending = problems.filter(|problem| problem.score.slip_days > 0);
        spending
            .map(|it| (it.id.clone(), it.score.slip_days))
            .collect()
    }

    /// Grades each of the students once, and queues the background work that they need.
    fn grade_each(
        &mut self,
        students: &[StudentId],
        rules: &ReadRules,
        graded: &mut Graded,
    ) -> Result<()> {
        let course = self.course.clone();
        let background = &self.background;
        let free = students
            .iter()
            .filter(|student| !background.is_taking_in(student));
        let enrolled = free.filter_map(|student| {
            let blobs = Blobs {
                spool: background.spool(&Owner::Student(student.clone())),
                ..course.blobs()
            };
            Some((course.enrolment.students.get(student)?, blobs))
        });
        let enrolled: Vec<_> = enrolled.collect();
        let batch = Batch {
            course: &course,
            prints: &self.prints,
            submissions: course.submissions(rules),
            background,
            render_cache: &self.render_cache,
            before: &self.views,
            news_detail: match self.news_detail {
                NewsDetail::VerdictsAndDiffs if enrolled.len() > MAX_STUDENTS_EXPLAINED => {
                    NewsDetail::Verdicts
                }
                detail => detail,
            },
        };
        let outcomes: Vec<_> = enrolled
            .par_chunks(BATCH)
            .map(|students| batch.grade(students))
            .collect::<Result<_>>()?;

        for (outcome, (enrolled, blobs)) in outcomes.into_iter().flatten().zip(&enrolled) {
            let StudentResult {
                next,
                wait,
                published,
            } = outcome;
            let student = &enrolled.student.id;
            self.background.stalled.remove(student);
            match next {
                Next::TakeInLargeFiles => self.background.take_in(student, &course, rules)?,
                Next::MeetNeeds(unmet) => {
                    let catalog = (self.depth == Depth::Explanations).then_some(&course.catalog);
                    let owner = Owner::Student(student.clone());
                    self.background
                        .submit(&course.config, catalog, &owner, blobs, unmet)?
                }
            }
            graded
                .waiting
                .extend(wait.map(|wait| (student.clone(), wait)));
            if let Some(published) = published {
                self.note_write_fault(published.written);
                graded.news.extend(published.news);
                graded.reports.extend(published.report);
                self.views.insert(student.clone(), Arc::new(published.view));
            }
        }
        Ok(())
    }

    /// Stores the work that has finished in the background, and says who now needs grading again.
    pub fn collect(&mut self) -> Result<Changed> {
        let mut changed = Changed::default();
        self.finish_problem_scan(Duration::ZERO, &mut changed)?;
        if !changed.whole_class.is_empty() {
            self.course
                .enrolment
                .record_teams(&self.course.catalog, &self.course.store)?;
        }
        for owner in self.background.collect(&self.course.store)? {
            match owner {
                Owner::Student(student) => changed.students.push(student),
                Owner::Problem(_) | Owner::Course => self.wants_problem_scan = true,
            }
        }
        if self.wants_problem_scan && !self.background.is_scanning() {
            self.wants_problem_scan = false;
            self.background.start_scan(
                self.course.clone(),
                self.scan_rules.clone(),
                self.render_cache.clone(),
            )?;
        }
        Ok(changed)
    }

    /// The owners who are waiting for work in the background.
    pub fn waiting(&self, depth: Depth) -> HashSet<Owner> {
        self.background.waiting(depth)
    }

    /// Whether the problems are still being read, or the teacher's programs are still being run.
    pub fn is_preparing(&self) -> bool {
        self.background.is_scanning()
            || self.wants_problem_scan
            || self
                .waiting(Depth::Verdicts)
                .iter()
                .any(|owner| matches!(owner, Owner::Problem(_)))
    }

    pub fn queued_runs(&self) -> usize {
        self.background.queued_runs()
    }

    /// Whether some reports are waiting for large files.
    pub fn has_large_files(&self) -> bool {
        self.background.has_large_files()
    }

    /// Lets runs and comparisons that ended in a fault of the judge (JE) be tried again when their
    /// students are next graded.
    pub fn retry_faults(&mut self) {
        self.background.retry_faults();
    }

    /// The class's results, made from each student's latest results.
    pub fn class(&self) -> Class {
        let students = self.course.enrolment.students.keys();
        self.course.class(
            students
                .filter_map(|student| self.views.get(student).cloned())
                .collect(),
        )
    }

    /// Remembers which generated files are up to date, so that the next process need not render
    /// them.
    pub fn save_render_cache(&self) -> Result<()> {
        let entries = self.render_cache.take_unsaved();
        if entries.is_empty() {
            Ok(())
        } else {
            self.course.store.write(|to| to.save_render_cache(&entries))
        }
    }

    /// Stores every run that has finished, so that the next process need not repeat it.
    pub fn save_runs(&mut self) -> Result<()> {
        self.background.flush();
        self.background.collect(&self.course.store).map(drop)
    }

    /// Returns the first failure to write under `results/` since the last call. Such a failure does
    /// not stop attempts from being stored.
    pub fn take_write_fault(&mut self) -> Result<()> {
        self.write_fault.take().map_or(Ok(()), Err)
    }

    /// Waits up to `timeout` for the scan under way. If the scan has ended, switches to its catalog
    /// and queues the runs of the teacher's programs that it asks for.
    fn finish_problem_scan(&mut self, timeout: Duration, changed: &mut Changed) -> Result<()> {
        let Some(ProblemScan {
            catalog,
            mut unmet,
            new_answers,
            written,
        }) = self.background.finish_scan(timeout)?
        else {
            return Ok(());
        };
        self.note_write_fault(written);
        let catalog = catalog.record_history(&self.course.store)?;
        // A rename may be recognised only now, after the problem was read without its set's terms.
        self.is_rereading_sets = catalog.has_stale_sets() && !self.is_rereading_sets;
        if self.is_rereading_sets {
            let rules = self.scan_rules.clone();
            (self.background).start_scan(self.course.clone(), rules, self.render_cache.clone())?;
            return self.finish_problem_scan(timeout, changed);
        }
        if catalog.change_hash != self.course.catalog.change_hash {
            changed.whole_class = self.everyone();
        }
        self.prints = ProblemPrints::of(&catalog);
        self.course.catalog = Arc::new(catalog);
        let config = &self.course.config;
        let blobs = self.course.blobs();
        // A waiting problem may have been removed, or may no longer have programs. Submitting an
        // empty list of needs for it cancels its jobs.
        for owner in self.background.waiting(Depth::Verdicts) {
            if let Owner::Problem(problem) = owner {
                unmet.entry(problem).or_default();
            }
        }
        unmet.into_iter().try_for_each(|(problem, unmet)| {
            self.background
                .submit(config, None, &Owner::Problem(problem), &blobs, unmet)
        })?;
        changed.new_answers.extend(new_answers);
        changed.has_new_catalog = true;
        Ok(())
    }

    /// Keeps a failure to write for [`Self::take_write_fault`], unless there is an earlier one.
    fn note_write_fault(&mut self, written: Result<()>) {
        self.write_fault = self.write_fault.take().or(written.err());
    }
}
