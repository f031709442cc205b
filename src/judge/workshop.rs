//! Runs the teacher's programs for a command that waits for them, beside any daemon. Their records are shared with it.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::background::{Background, Bench};
use super::blobs::Blobs;
use super::needs::Resolver;
use super::{Depth, open_store};
use crate::config::Config;
use crate::explain::Lab;
use crate::grading::{Facts, Need};
use crate::model::{Blob, Digest, Language};
use crate::problems::{Catalog, Library, ProblemFolder, VettingStep};
use crate::runner::Owner;
use crate::runner::sandbox::Sandbox;
use crate::store::{Changes, Store};

pub struct Workshop<'a> {
    config: &'a Config,
    store: Arc<Store>,
    background: Background,
    woken: mpsc::Receiver<()>,
    builds: TempDir,
}

impl<'a> Workshop<'a> {
    pub fn open(config: &'a Config) -> Result<Self> {
        let (builds, (wake, woken)) = (
            tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?,
            mpsc::sync_channel(1),
        );
        let background = Background::new(builds.path().to_owned(), Arc::new(move || _ = wake.try_send(())));
        Ok(Self { config, store: open_store(&config.paths)?.into(), background, woken, builds })
    }

    pub fn vet(&mut self, catalog: &mut Catalog) -> Result<()> {
        let (config, store) = (self.config, self.store.clone());
        let mut vet = |step: VettingStep, folder: &ProblemFolder, library: &Arc<Library>| {
            self.settle(folder, library, |known| step(&folder.problem, &folder.roles, known))
        };
        catalog.vet(&config.paths, &Catalog::default(), &mut vet, &|blob| store.bytes(blob.digest))
    }

    /// Calls `ask` until every need that can be met has been, and gives its last result.
    pub fn settle<T>(
        &mut self,
        folder: &ProblemFolder,
        library: &Arc<Library>,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<T> {
        let (owner, faults) = (Owner::Problem(folder.id.clone()), HashMap::new());
        loop {
            let blobs = Blobs { spool: self.background.spool(&owner), ..Blobs::new(library, &self.store) };
            let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
            let (result, unmet) = resolver.settle(folder, &ask)?;
            self.store.save(&[&resolver.changes])?;
            self.background.submit(self.config, &owner, &blobs, unmet)?;
            if self.background.waiting(Depth::Verdicts).is_empty() {
                return Ok(result);
            }
            self.woken.recv()?;
            self.background.collect(&self.store)?;
        }
    }

    /// Lends a lab, for runs that depend on each other.
    pub fn in_lab<T>(&mut self, library: &Arc<Library>, work: impl FnOnce(&mut dyn Lab) -> T) -> Result<T> {
        let blobs = Blobs::new(library, &self.store);
        Ok(work(&mut Bench::new(&self.background.spare_time(self.config)?, blobs, Digest::of(b""), &|| true)))
    }

    /// The output of a run that makes something.
    pub fn read(&self, output: Blob) -> Result<Vec<u8>> {
        self.store.bytes(output.digest)
    }

    pub fn is_installed(&self, language: &Language) -> Result<bool> {
        let sandbox = Sandbox::new(&self.config.paths.private(), self.builds.path().to_owned());
        language.tools().try_fold(true, |so_far, tool| Ok(so_far && sandbox.finds(tool, &language.mounts)?))
    }
}
