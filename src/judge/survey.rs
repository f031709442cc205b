//! Reads `problems/` and writes the expected outputs, on threads of its own. A large case takes a while, and students
//! are graded against the problems as they were until it is done.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::background::Unmet;
use super::blobs::Blobs;
use super::needs::Resolver;
use super::{Course, OWN_FAULT, publish};
use crate::config::Config;
use crate::model::{ProblemId, ShownPath};
use crate::problems::{Catalog, Library, Loader, ProblemFolder, VettingStep};
use crate::store::{Changes, Store};
use crate::workspace::{ReadRules, RenderCache};

const MAX_THREADS: usize = 4;

pub struct Surveyor {
    threads: rayon::ThreadPool,
    /// The survey that is under way has it.
    loader: Loader,
    under_way: Option<mpsc::Receiver<Reply>>,
    on_finish: Arc<dyn Fn() + Send + Sync>,
}

/// `None` after a panic.
type Reply = Option<(Loader, Result<Survey>)>;

pub struct Survey {
    pub catalog: Catalog,
    /// The runs of the teacher's programs that each problem is waiting for.
    pub unmet: HashMap<ProblemId, Vec<Unmet>>,
    pub new_answers: Vec<ShownPath>,
    pub written: Result<()>,
}

impl Surveyor {
    pub fn new(on_finish: Arc<dyn Fn() + Send + Sync>) -> Result<Self> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "survey".into()).build();
        let threads = threads.context("cannot start a thread; check the limit on processes (`ulimit -u`)")?;
        Ok(Self { threads, loader: Loader::default(), under_way: None, on_finish })
    }

    pub fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    pub fn start(&mut self, course: Course, rules: ReadRules, render_cache: Arc<RenderCache>) {
        let (mut loader, on_finish) = (std::mem::take(&mut self.loader), self.on_finish.clone());
        let (reply, replied) = mpsc::channel();
        self.under_way = Some(replied);
        self.threads.spawn(move || {
            let survey = catch_unwind(AssertUnwindSafe(|| {
                let Course { config, catalog: before, store, .. } = &course;
                let (mut catalog, mut new_answers) = (loader.load(config, &rules), Vec::new());
                let (unmet, learned) = vet(&mut catalog, config, before, store)?;
                store.save(&learned.iter().collect::<Vec<_>>())?;
                let written = publish::cases(&config.paths, &catalog, &render_cache, |answer| {
                    new_answers.push(config.paths.shown(answer))
                });
                Ok(Survey { catalog, unmet, new_answers, written })
            }));
            _ = reply.send(survey.ok().map(|survey| (loader, survey)));
            on_finish();
        });
    }

    /// `None` if no survey is under way, or it has not ended within `timeout`.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Survey>> {
        let Some(reply) = self.under_way.as_ref().and_then(|replied| replied.recv_timeout(timeout).ok())
        else {
            return Ok(None);
        };
        self.under_way = None;
        let (loader, survey) = reply.ok_or_else(|| anyhow!("the problems could not be read: {OWN_FAULT}"))?;
        self.loader = loader;
        survey.map(Some)
    }
}

type Vetted = (HashMap<ProblemId, Vec<Unmet>>, Vec<Changes>);

/// Vets the problems with the runs that are stored. Gives those that are lacking, and what was learned meanwhile.
pub fn vet(catalog: &mut Catalog, config: &Config, before: &Catalog, store: &Arc<Store>) -> Result<Vetted> {
    let (mut unmet, mut learned) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    let mut vet = |step: VettingStep, folder: &ProblemFolder, library: &Arc<Library>| {
        let (blobs, faults) = (Blobs::new(library, store), HashMap::new());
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
