//! Reads `problems/` and writes the expected outputs. A large case takes a while to read or solve, so this is a job for
//! the background, and students are graded against the problems as they were until it ends.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::background::Unmet;
use super::blobs::Blobs;
use super::needs::Resolver;
use super::{Course, publish};
use crate::config::{Config, default_workers};
use crate::model::{ProblemId, ShownPath};
use crate::problems::{Catalog, Library, Loader, ProblemFolder, VettingStep};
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
    pub catalog: Catalog,
    /// The runs of the teacher's programs that each problem is waiting for.
    pub unmet: HashMap<ProblemId, Vec<Unmet>>,
    pub new_answers: Vec<ShownPath>,
    /// Whether the inputs and expected outputs could be written under `results/`.
    pub written: Result<()>,
}

impl ScanTask {
    pub fn perform(&self) -> Result<ProblemScan> {
        let Course { config, catalog: before, store, .. } = &self.course;
        let mut catalog = self.load().context("the problems could not be read")?;
        let (unmet, learned) = vet(&mut catalog, config, before, store)?;
        store.save(&learned.iter().collect::<Vec<_>>())?;
        let mut new_answers = Vec::new();
        let written = publish::cases(&config.paths, &catalog, &self.render_cache, |answer| {
            new_answers.push(config.paths.shown(answer))
        });
        Ok(ProblemScan { catalog, unmet, new_answers, written })
    }

    /// The loader reads cases in parallel. Left alone it would use rayon's global threads, which grade students, so it
    /// gets a few threads that last only for this call.
    fn load(&self) -> Result<Catalog> {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(default_workers().min(MAX_THREADS))
            .thread_name(|_| "problem scan".into())
            .build()
            .context("cannot start a thread; check the limit on processes (`ulimit -u`)")?;
        // The loader is put back only if it does not panic, so that a half-updated one is never used again.
        let mut loader = std::mem::take(&mut *lock(&self.loader));
        let catalog = catch_panic(|| threads.install(|| loader.load(&self.course.config, &self.rules)))?;
        *lock(&self.loader) = loader;
        Ok(catalog)
    }
}

type Vetted = (HashMap<ProblemId, Vec<Unmet>>, Vec<Changes>);

/// Vets the problems with the runs that are stored. Returns the runs that are lacking, and what there is to store.
pub fn vet(catalog: &mut Catalog, config: &Config, before: &Catalog, store: &Arc<Store>) -> Result<Vetted> {
    let mut unmet = HashMap::<_, Vec<_>>::new();
    let mut learned = Vec::new();
    let mut vet = |step: VettingStep, folder: &ProblemFolder, library: &Arc<Library>| {
        let blobs = Blobs::new(library, store);
        let faults = HashMap::new();
        let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
        let (vetting, needs) =
            resolver.settle(folder, |known| step(&folder.problem, &folder.roles, known))?;
        unmet.entry(folder.id.clone()).or_default().extend(needs);
        learned.push(resolver.changes);
        Ok(vetting)
    };
    catalog.vet(&config.paths, before, &mut vet, &|blob| store.bytes(blob.digest))?;
    Ok((unmet, learned))
}
