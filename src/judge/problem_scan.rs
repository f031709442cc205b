//! Reads `problems/` and writes the expected outputs. A large case takes a while to read or solve,
//! so this is a job for the background, and students are graded against the problems as they were
//! until it ends.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::background::Unmet;
use super::blobs::Blobs;
use super::needs::Resolver;
use super::{Course, publish};
use crate::config::default_workers;
use crate::grading::Vetting;
use crate::model::{Blob, ProblemId, ShownPath};
use crate::problems::{
    Library, Loader, NameHistory, ReadCatalog, ToolRuns, VettedCatalog, VettingStep,
};
use crate::runner::catch_panic;
use crate::store::{Changes, Store};
use crate::workspace::{ReadRules, RenderCache, lock};

const MAX_THREADS: usize = 4;

pub struct ScanTask {
    /// The course as it was before the scan.
    pub course: Course,
    pub rules: ReadRules,
    pub render_cache: Arc<RenderCache>,
    pub loader: Arc<Mutex<Loader>>,
}

/// What one scan found.
pub struct ProblemScan {
    pub catalog: VettedCatalog,
    /// The runs of the teacher's programs that each problem is waiting for.
    pub unmet: HashMap<ProblemId, Vec<Unmet>>,
    pub new_answers: Vec<ShownPath>,
    /// Whether the inputs and expected outputs could be written under `results/`.
    pub written: Result<()>,
}

impl ScanTask {
    pub fn perform(&self) -> Result<ProblemScan> {
        let Course {
            config,
            catalog: before,
            store,
            ..
        } = &self.course;
        let catalog = self.load().context("the problems could not be read")?;
        let mut runs = StoredRuns::new(store);
        let catalog = catalog.vet(&config.paths, before, &mut runs)?;
        store.save(&runs.learned.iter().collect::<Vec<_>>())?;
        let mut new_answers = Vec::new();
        let written = publish::cases(&config.paths, &catalog, &self.render_cache, |answer| {
            new_answers.push(config.paths.shown(answer))
        });
        Ok(ProblemScan {
            catalog,
            unmet: runs.unmet,
            new_answers,
            written,
        })
    }

    /// Reads the problems. The loader reads cases in parallel, and by default would compete for
    /// rayon's global threads, which grade students. So it gets a few threads of its own for this
    /// call.
    fn load(&self) -> Result<ReadCatalog> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(default_workers().min(MAX_THREADS))
            .thread_name(|_| "problem scan".into())
            .build()
            .context("cannot start a thread; check the limit on processes (`ulimit -u`)")?;
        let config = &self.course.config;
        let names = NameHistory::read(config, &self.course.store)?;
        // The loader is put back only if it does not panic, so that a half-updated one is never
        // used again.
        let mut loader = std::mem::take(&mut *lock(&self.loader));
        let catalog = catch_panic(|| threads.install(|| loader.load(config, &self.rules, &names)))?;
        *lock(&self.loader) = loader;
        Ok(catalog)
    }
}

/// Vets problems with the runs that are stored already. It runs nothing, and records which runs are
/// missing.
pub struct StoredRuns<'a> {
    store: &'a Arc<Store>,
    unmet: HashMap<ProblemId, Vec<Unmet>>,
    /// The comparisons that were made along the way, for the caller to store.
    learned: Vec<Changes>,
}

impl<'a> StoredRuns<'a> {
    pub fn new(store: &'a Arc<Store>) -> Self {
        Self {
            store,
            unmet: HashMap::new(),
            learned: Vec::new(),
        }
    }
}

impl ToolRuns for StoredRuns<'_> {
    fn vet(
        &mut self,
        problem: &ProblemId,
        library: &Arc<Library>,
        step: VettingStep,
    ) -> Result<Vetting> {
        let blobs = Blobs::new(library, self.store);
        let faults = HashMap::new();
        let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
        let (vetting, needs) = resolver.settle_for_teacher(problem, step)?;
        self.unmet.entry(problem.clone()).or_default().extend(needs);
        self.learned.push(resolver.changes);
        Ok(vetting)
    }

    fn read(&mut self, output: Blob) -> Result<Vec<u8>> {
        self.store.bytes(output.digest)
    }
}
