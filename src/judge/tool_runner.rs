//! Runs the teacher's programs for a command that waits for the results, such as `audit` or `gen`.
//!
//! Needs are met just as they are for students, except that the caller blocks until the background
//! work is done. A daemon may be running at the same time, and the two share their runs through the
//! store.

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
use crate::grading::{Facts, Need, Vetting};
use crate::model::{Blob, Language, ProblemId};
use crate::problems::{Library, ToolRuns, VettingStep};
use crate::runner::Owner;
use crate::runner::sandbox::Sandbox;
use crate::store::{Changes, Store};

pub struct ToolRunner<'a> {
    config: &'a Config,
    started: Option<Started>,
}

/// What is needed to run programs. It is set up on first use, so that a command which runs no
/// program creates no database.
struct Started {
    store: Arc<Store>,
    background: Background,
    builds: TempDir,
}

impl<'a> ToolRunner<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            started: None,
        }
    }

    /// Calls `ask` until every need that can be met has been, and returns its last result.
    pub fn settle<T>(
        &mut self,
        problem: &ProblemId,
        library: &Arc<Library>,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<T> {
        let config = self.config;
        let Started {
            store, background, ..
        } = self.start()?;
        let owner = Owner::Problem(problem.clone());
        let faults = HashMap::new();
        loop {
            let blobs = Blobs {
                spool: background.spool(&owner),
                ..Blobs::new(library, store)
            };
            let mut resolver = Resolver::new(&blobs, &faults, u64::MAX, Changes::default());
            let (result, unmet) = resolver.settle_for_teacher(problem, &ask)?;
            store.save(&[&resolver.changes])?;
            background.submit(config, None, &owner, &blobs, unmet)?;
            if background.waiting(Depth::Verdicts).is_empty() {
                return Ok(result);
            }
            background.wait();
            background.collect(store)?;
        }
    }

    /// Calls `work` with a [`Lab`], for a chain of runs in which each result chooses the next run.
    pub fn in_lab<T>(
        &mut self,
        library: &Arc<Library>,
        work: impl FnOnce(&mut dyn Lab) -> T,
    ) -> Result<T> {
        let config = self.config;
        let Started {
            store, background, ..
        } = self.start()?;
        let runner = background.runner(config)?;
        Ok(work(&mut StoringLab::new(
            &runner,
            Blobs::new(library, store),
        )))
    }

    /// Whether the sandbox can find every tool that the language needs.
    pub fn is_installed(&mut self, language: &Language) -> Result<bool> {
        let builds = self.start()?.builds.path().to_owned();
        let sandbox = Sandbox::new(&self.config.paths.private(), builds);
        language.tools().try_fold(true, |so_far, tool| {
            Ok(so_far && sandbox.finds(tool, &language.mounts)?)
        })
    }

    fn start(&mut self) -> Result<&mut Started> {
        let started = match self.started.take() {
            Some(started) => started,
            None => {
                let builds =
                    tempfile::tempdir().context("cannot make a temporary folder; check TMPDIR")?;
                let background = Background::new(builds.path().to_owned(), || {});
                Started {
                    store: open_store(self.config)?.into(),
                    background,
                    builds,
                }
            }
        };
        Ok(self.started.insert(started))
    }
}

impl ToolRuns for ToolRunner<'_> {
    fn vet(
        &mut self,
        problem: &ProblemId,
        library: &Arc<Library>,
        step: VettingStep,
    ) -> Result<Vetting> {
        self.settle(problem, library, step)
    }

    fn read(&mut self, output: Blob) -> Result<Vec<u8>> {
        self.start()?.store.bytes(output.digest)
    }
}
