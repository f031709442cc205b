//! The grading pass. Results are a function of the folders and the stored attempts; an event only says where to
//! look again.
//!
//! [`Judge::survey`] reads the problems and the class list, and [`Judge::grade`] takes any students through scan,
//! store and report. `grade` calls them once for everyone, and the daemon for whoever has changed.

mod assess;
mod batch;
mod catalog;
mod course;
mod enrolment;
mod intake;
mod ledger;
mod marker;
mod pass;
mod publish;
mod reader;
mod rivals;
mod runs;
mod sorting;
mod teacher_file;

pub use catalog::{Catalog, MAX_INPUT_BYTES, Problem};
pub use course::{Course, StudentHistory};
pub use pass::{Progress, grade_everything};
pub use publish::class as publish_class;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::config::Config;
use crate::model::{Points, ShownPath, StudentId};
use crate::report::{Class, News, StudentView};
use crate::runner::sandbox::Sandbox;
use crate::store::Store;
use crate::workspace::{ReadRules, RenderCache, Wait};
use batch::Batch;
use catalog::Loader;
use enrolment::Enrolment;
use reader::Submissions;
use runs::Pool;

/// Students in one transaction: enough to share the cost of a sync, and few enough to be done in a moment.
pub const BATCH: usize = 32;
const MAX_DEFAULT_WORKERS: usize = 16;

/// Its owner must hold the workspace's writer lock.
pub struct Judge {
    course: Course,
    store: Store,
    render_cache: Arc<RenderCache>,
    loader: Loader,
    views: HashMap<StudentId, Arc<StudentView>>,
    /// Started when the first program needs it.
    pool: Option<Pool>,
    on_run_finished: Arc<dyn Fn() + Send + Sync>,
    write_fault: Option<anyhow::Error>,
}

#[derive(Default)]
pub struct Surveyed {
    /// Those whose results may have changed.
    pub students: Vec<StudentId>,
    pub new_answers: Vec<ShownPath>,
}

#[derive(Default)]
pub struct Graded {
    pub news: Vec<News>,
    /// Those who have a file that was not ready.
    pub waiting: HashMap<StudentId, Wait>,
}

impl Judge {
    /// `on_run_finished` is called from another thread when [`Self::collect_runs`] has something.
    pub fn open(config: Config, on_run_finished: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let store = Store::open(&config.paths.state)?;
        _ = std::fs::remove_dir_all(config.paths.builds());
        Ok(Self {
            course: Course::empty(config),
            render_cache: Arc::new(RenderCache::new(store.render_cache()?)),
            store,
            loader: Loader::default(),
            views: HashMap::new(),
            pool: None,
            on_run_finished: Arc::new(on_run_finished),
            write_fault: None,
        })
    }

    pub fn course(&self) -> &Course {
        &self.course
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn render_cache(&self) -> &Arc<RenderCache> {
        &self.render_cache
    }

    /// Everyone needs grading again after this.
    pub fn reconfigure(&mut self, config: Config) {
        self.pool.take_if(|_| {
            (&config.paths, config.workers) != (&self.course.config.paths, self.course.config.workers)
        });
        self.course.config = Arc::new(config);
    }

    /// Reads the problems and the class list, and writes the expected outputs.
    pub fn survey(&mut self, rules: &ReadRules) -> Result<Surveyed> {
        let mut catalog = self.loader.load(&self.course.config, rules);
        let store = &self.store;
        store.transaction(|| {
            catalog.add_revisions(store, |problem, case, revision| {
                store.add_revision(&problem.id, case, revision)
            })
        })?;
        let has_changed = catalog.change_hash != self.course.catalog.change_hash;
        self.course.catalog = Arc::new(catalog);

        let mut new_answers = Vec::new();
        let written = publish::cases(&self.course, &self.render_cache, |answer| {
            new_answers.push(self.course.config.paths.shown(answer))
        });
        self.note(written);
        let changed_students = self.enrol(rules)?;
        Ok(Surveyed { students: if has_changed { self.everyone() } else { changed_students }, new_answers })
    }

    /// Reads the class list alone, and gives the students who are new or whose folders have changed.
    pub fn enrol(&mut self, rules: &ReadRules) -> Result<Vec<StudentId>> {
        let now = Enrolment::read(&self.course.config, &self.store, rules, &self.course.enrolment)?;
        let before = std::mem::replace(&mut self.course.enrolment, Arc::new(now));
        let now = self.course.enrolment.clone();
        for (gone, _) in self.views.extract_if(|student, _| !now.students.contains_key(student)) {
            self.pool.iter().for_each(|pool| pool.submit(&gone, Vec::new()));
        }
        if now.is_complete {
            self.note(publish::remove_former_students(&self.course));
        }
        let changed = now.students.iter().filter(|(id, enrolled)| before.students.get(id) != Some(enrolled));
        Ok(changed.map(|(id, _)| id.clone()).collect())
    }

    pub fn everyone(&self) -> Vec<StudentId> {
        self.course.enrolment.students.keys().cloned().collect()
    }

    /// False for an empty class, which may only be one that could not be read.
    pub fn has_graded_everyone(&self) -> bool {
        !self.views.is_empty() && self.views.len() == self.course.enrolment.students.len()
    }

    /// On an error nothing was stored, and nothing reported. No student may be named twice.
    pub fn grade(&mut self, students: &[StudentId], rules: &ReadRules) -> Result<Graded> {
        let course = &self.course;
        let enrolled: Vec<_> =
            students.iter().filter_map(|student| course.enrolment.students.get(student)).collect();
        let submissions = Submissions::new(course, rules);
        let outcomes = Batch {
            course,
            store: &self.store,
            render_cache: &self.render_cache,
            submissions,
            before: &self.views,
        }
        .grade(&enrolled)?;
        let mut graded = Graded::default();
        for outcome in outcomes {
            let student = outcome.view.student.id.clone();
            if self.pool.is_some() || !outcome.jobs.is_empty() {
                self.pool()?.submit(&student, outcome.jobs);
            }
            self.note(outcome.written);
            graded.news.extend(outcome.news);
            graded.waiting.extend(outcome.wait.map(|wait| (student.clone(), wait)));
            self.views.insert(student, Arc::new(outcome.view));
        }
        Ok(graded)
    }

    /// Stores the runs that have finished, and gives the students who now need grading again.
    pub fn collect_runs(&mut self) -> Result<Vec<StudentId>> {
        let finished = self.pool.as_ref().map(Pool::collect).unwrap_or_default();
        if !finished.is_empty() {
            self.store.transaction(|| {
                finished.iter().try_for_each(|run| self.store.save_run(run.key, &run.judgement))
            })?;
        }
        let mut students: Vec<_> = finished.into_iter().map(|run| run.student).collect();
        students.sort();
        students.dedup();
        Ok(students)
    }

    /// How many runs each student is waiting for.
    pub fn outstanding_runs(&self) -> HashMap<StudentId, usize> {
        self.pool.as_ref().map(Pool::outstanding).unwrap_or_default()
    }

    /// Runs that ended in JE are tried again when their students are next graded.
    pub fn retry_judge_errors(&self) {
        self.pool.iter().for_each(Pool::forgive);
    }

    pub fn class(&self) -> Class {
        let Course { config, catalog, enrolment } = &self.course;
        Class {
            problems: catalog
                .graded()
                .map(|problem| (problem.id.clone(), Points::rounded(problem.settings.points)))
                .collect(),
            cases: catalog.cases().count(),
            students: enrolment
                .students
                .keys()
                .filter_map(|student| self.views.get(student).cloned())
                .collect(),
            own_notices: self.course.notices(),
            has_roster: config.paths.roster.is_some(),
        }
    }

    /// Remembers which generated files are up to date, so that the next process need not render them.
    pub fn save_render_cache(&self) -> Result<()> {
        let marks = self.render_cache.take_unsaved();
        if marks.is_empty() {
            Ok(())
        } else {
            self.store.transaction(|| self.store.save_render_cache(&marks))
        }
    }

    /// The first failure to write under `results/` since this was last asked. Attempts are stored regardless.
    pub fn take_write_fault(&mut self) -> Result<()> {
        self.write_fault.take().map_or(Ok(()), Err)
    }

    fn note(&mut self, written: Result<()>) {
        self.write_fault = self.write_fault.take().or(written.err());
    }

    fn pool(&mut self) -> Result<&Pool> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                let config = &self.course.config;
                let cores = std::thread::available_parallelism().map_or(1, usize::from);
                let workers = config.workers.unwrap_or(cores.min(MAX_DEFAULT_WORKERS));
                Pool::start(
                    workers,
                    Sandbox::new(&config.paths, config.paths.builds(), config.region),
                    self.on_run_finished.clone(),
                )
                .context("cannot start the threads that run programs; lower `workers` under [programs]")?
            }
        };
        Ok(self.pool.insert(pool))
    }
}
