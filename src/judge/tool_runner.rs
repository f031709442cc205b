//! Runs the teacher's programs for a command that waits for the results, such as `audit` or `gen`.
//!
//! Needs are met just as they are for students, except that the caller blocks until the background is done. A daemon may
//! be running at the same time, and the two share their runs through the store.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::background::{Background, StoringLab};
use super::blobs::Blobs;
use super::needs::Resolver;
use super::{Depth, open_store};
use crate::config::Config;
use crate::explain::Lab;
use crate::grading::{Facts, Need};
use crate::model::{Blob, Language};
use crate::problems::{Catalog, Library, ProblemFolder, VettingStep};
use crate::runner::Owner;
use crate::runner::sandbox::Sandbox;
use crate::store::{Changes, Store};

pub struct ToolRunner<'a> {
    config: &'a Config,
    store: Arc<Store>,
    background: Background,
    builds: TempDir,
}

impl<'a> ToolRunner<'a> {
    pub fn open(config: &'a Config) -> Result<Self> {
        let builds = tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
        let background = Background::new(builds.path().to_owned(), || {});
        Ok(Self { config, store: open_store(&config.paths)?.into(), background, builds })
    }

    pub fn vet(&mut self, catalog: &mut Catalog) -> Result<()> {
        let config = self.config;
        let store = self.store.clone();
        let mut vet = |step: VettingStep, folder: &ProblemFolder, library: &Arc<Library>| {
            self.settle(folder, library, |known| step(&folder.problem, &folder.roles, known))
        };
        catalog.vet(&config.paths, &Catalog::default(), &mut vet, &|blob| store.bytes(blob.digest))
    }

    /// Calls `ask` until every need that can be met has been, and returns its last result.
    pub fn settle<T>(
        &mut self,
        folder: &ProblemFolder,
        library: &Arc<Library>,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<T> {
        let owner = Owner::Problem(folder.id.clone());
        let faults = HashMap::new();
        loop {
            let blobs = Blobs { spool: self.background.spool(&owner), ..Blobs::new(library, &self.store) };
            let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
            let (result, unmet) = resolver.settle(folder, &ask)?;
            self.store.save(&[&resolver.changes])?;
            self.background.submit(self.config, None, &owner, &blobs, unmet)?;
            if self.background.waiting(Depth::Verdicts).is_empty() {
                return Ok(result);
            }
            self.background.wait();
            self.background.collect(&self.store)?;
        }
    }

    /// Lends `work` a lab, for a chain of runs in which each result chooses the next run.
    pub fn in_lab<T>(&mut self, library: &Arc<Library>, work: impl FnOnce(&mut dyn Lab) -> T) -> Result<T> {
        let runner = self.background.runner(self.config)?;
        Ok(work(&mut StoringLab::new(&runner, Blobs::new(library, &self.store))))
    }

    /// Reads the stored output of a generator or a solution.
    pub fn read(&self, output: Blob) -> Result<Vec<u8>> {
        self.store.bytes(output.digest)
    }

    pub fn is_installed(&self, language: &Language) -> Result<bool> {
        let sandbox = Sandbox::new(&self.config.paths.private(), self.builds.path().to_owned());
        language.tools().try_fold(true, |so_far, tool| Ok(so_far && sandbox.finds(tool, &language.mounts)?))
    }
}
