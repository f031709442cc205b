//! The grading pass: load, take in, grade, meet needs, publish. Results are a function of the folders and the stored
//! attempts; an event only says where to look again.
//!
//! [`Judge::scan_problems`] reads the problems and the class list, [`Judge::grade`] takes any students through the rest, and
//! [`Judge::collect`] says whom finished work concerns. `grade` calls them for everyone, and the daemon for whoever
//! has changed.

mod background;
mod basis;
mod batch;
mod blobs;
mod class;
mod concerns;
mod course;
mod needs;
mod opening;
mod pass;
mod personal;
mod problem_scan;
mod publish;
mod review;
mod scorekeeping;
mod team_work;
mod tool_runner;
mod traces;
mod uploads;

pub use batch::OwnReport;
pub use course::{Course, StudentHistory};
pub use opening::open_store;
pub use pass::{Progress, grade_everything};
pub use publish::class as publish_class;
pub use review::{Selection, accept_changes, freeze, list_changes, mark_exported};
pub use tool_runner::ToolRunner;
pub use uploads::StoredUpload;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;

use crate::config::Config;
use crate::intake::Enrolment;
use crate::model::{ShownPath, StudentId};
use crate::report::{Class, News, StudentView};
use crate::runner::{OWN_FAULT, Owner};
use crate::workspace::{ReadRules, RenderCache, Wait, WriterLock};
use background::Background;
use basis::ProblemPrints;
use batch::{Batch, NewsDetail, Next, StudentResult};
use blobs::Blobs;
use problem_scan::ProblemScan;
use team_work::TeamWork;

/// Students in one transaction: enough to share the cost of a sync, and few enough to be done in a moment.
pub const BATCH: usize = 32;
/// A larger batch is only summed up, so its news needs no diffs.
const MAX_STUDENTS_EXPLAINED: usize = 12;

/// How far a command waits for work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Verdicts,
    /// The searches for why programs fail, too.
    Explanations,
}

pub struct Judge {
    depth: Depth,
    news_detail: NewsDetail,
    course: Course,
    /// Always those of the course's problems.
    prints: ProblemPrints,
    render_cache: Arc<RenderCache>,
    /// Set if another problem scan is due once the one under way has ended.
    wants_problem_scan: bool,
    /// Those of the latest problem scan.
    scan_rules: ReadRules,
    background: Background,
    views: HashMap<StudentId, Arc<StudentView>>,
    team_work: TeamWork,
    write_fault: Option<anyhow::Error>,
    _writer: Arc<WriterLock>,
}

#[derive(Default)]
pub struct Changed {
    /// Those who need grading because the problems have changed.
    pub whole_class: Vec<StudentId>,
    /// Those who need grading for a reason of their own.
    pub students: Vec<StudentId>,
    pub new_answers: Vec<ShownPath>,
    /// Whether a problem scan ended.
    pub has_new_catalog: bool,
}

#[derive(Default)]
pub struct Graded {
    pub news: Vec<News>,
    /// Those who have a file that was not ready.
    pub waiting: HashMap<StudentId, Wait>,
    pub reports: Vec<OwnReport>,
}

impl Judge {
    /// `on_finish` is called from another thread when [`Self::collect`] has something.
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
                claims: Arc::default(),
            },
            prints: ProblemPrints::default(),
            wants_problem_scan: false,
            scan_rules: ReadRules::default(),
            background: Background::new(builds, on_finish),
            views: HashMap::new(),
            team_work: TeamWork::default(),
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

    /// Everyone needs grading again after this.
    pub fn reconfigure(&mut self, config: Config) {
        if (&config.paths, &config.programs)
            != (&self.course.config.paths, &self.course.config.programs)
        {
            self.background.stop_runs();
        }
        self.course.config = Arc::new(config);
    }

    /// Reads the problems and the class list. If the problems take longer than `timeout`, they come with a later
    /// [`Self::collect`].
    pub fn scan_problems(&mut self, rules: &ReadRules, timeout: Duration) -> Result<Changed> {
        let mut changed = Changed::default();
        if timeout == Duration::MAX {
            self.finish_problem_scan(timeout, &mut changed)?;
        }
        (self.scan_rules, self.wants_problem_scan) = (rules.clone(), self.background.is_scanning());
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

    /// Reads the class list alone, and gives the students who are new or whose folders have changed.
    pub fn enrol(&mut self, rules: &ReadRules) -> Result<Vec<StudentId>> {
        let Course {
            config,
            store,
            enrolment,
            ..
        } = &self.course;
        let mut now = Enrolment::read(config, store, rules, enrolment)?;
        // Another folder may have been renamed by the time that the list is read again.
        while now.record_homes(&config.paths, store)? {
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
            self.note(publish::remove_former_students(&self.course));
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

    /// False for an empty class, which may only be one that could not be read.
    pub fn has_graded_everyone(&self) -> bool {
        !self.views.is_empty() && self.views.len() == self.course.enrolment.students.len()
    }

    /// Nothing is reported that was not stored first. No student may be named twice.
    pub fn grade(&mut self, students: &[StudentId], rules: &ReadRules) -> Result<Graded> {
        let (mut graded, mut due) = (Graded::default(), students.to_owned());
        while !due.is_empty() {
            let teams = self.team_work.watch(&due, &self.course)?;
            self.grade_each(&due, rules, &mut graded)?;
            due = self.team_work.members_behind(teams, &self.course.store)?;
        }
        Ok(graded)
    }

    fn grade_each(
        &mut self,
        students: &[StudentId],
        rules: &ReadRules,
        graded: &mut Graded,
    ) -> Result<()> {
        let (course, background) = (self.course.clone(), &self.background);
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

        for (
            StudentResult {
                next,
                wait,
                published,
            },
            (enrolled, blobs),
        ) in outcomes.into_iter().flatten().zip(&enrolled)
        {
            let student = &enrolled.student.id;
            self.background.stalled.remove(student);
            match next {
                Next::TakeInLargeFiles => self.background.take_in(student, &course, rules)?,
                Next::Meet(unmet) => {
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
                self.note(published.written);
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

    /// Whether the problems are still being read, or the teacher's programs run.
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

    /// What ended in JE is tried again when its student is next graded.
    pub fn retry_faults(&mut self) {
        self.background.retry_faults();
    }

    pub fn class(&self) -> Class {
        let students = self.course.enrolment.students.keys();
        self.course.class(
            students
                .filter_map(|student| self.views.get(student).cloned())
                .collect(),
        )
    }

    /// Remembers which generated files are up to date, so that the next process need not render them.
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

    /// The first failure to write under `results/` since this was last asked. Attempts are stored regardless.
    pub fn take_write_fault(&mut self) -> Result<()> {
        self.write_fault.take().map_or(Ok(()), Err)
    }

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
        self.note(written);
        let catalog = catalog.record_history(&self.course.store)?;
        if catalog.change_hash != self.course.catalog.change_hash {
            changed.whole_class = self.everyone();
        }
        self.prints = ProblemPrints::of(&catalog);
        self.course.catalog = Arc::new(catalog);
        let (config, blobs) = (&self.course.config, self.course.blobs());
        // A problem that has gone, or has no programs now, waits for nothing.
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

    fn note(&mut self, written: Result<()>) {
        self.write_fault = self.write_fault.take().or(written.err());
    }
}
