//! Runs programs, here or through the queue, and decides what is kept of their output.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use crate::config::Config;
use crate::judge::blobs::Blobs;
use crate::model::{Digest, RunRecord, RunSpec};
use crate::runner::queue::{Dispatcher, Station};
use crate::runner::{self, BuildHandle, Capacity, ReadBlob, Runner, Worker};
use crate::store::Replace;
use crate::workspace::make_private_folder;

/// A longer output is dropped once it has been checked, so that programs cannot fill the database.
const MAX_KEPT_BYTES: usize = 16 << 10;

/// Each thread waits for one job in the queue. A student's program in a language that no worker has must not hold up
/// their others, and nothing tells how busy the workers are, so searches wait until no verdict does.
const THROUGH_THE_QUEUE: Capacity = Capacity { threads: 128, for_one_student: 3, lends_below: 1 };

pub struct Runs {
    site: Site,
    spool: PathBuf,
}

enum Site {
    Here(Box<Runner>),
    Queue(Box<Dispatcher>),
}

pub struct RunTask {
    pub spec: RunSpec,
    pub replace: Replace,
    pub blobs: Arc<Blobs>,
    pub _builds: Vec<BuildHandle>,
}

pub struct Ran {
    pub record: RunRecord,
    pub outputs: Vec<(Digest, Output)>,
    bytes: u64,
}

pub enum Output {
    Kept(Vec<u8>),
    Spooled(Arc<TempPath>),
}

impl Runs {
    pub fn new(config: &Config, folder: PathBuf) -> anyhow::Result<Self> {
        let (private, workers) = (config.paths.private(), config.programs.workers);
        let site = match &config.programs.queue {
            None => Site::Here(Runner::new(&private, folder.clone()).into()),
            Some(queue) => {
                let mounts = config.languages.iter().flat_map(|language| language.mounts.clone()).collect();
                let station = (workers > 0).then(|| Station::new(&private, folder.clone(), workers, mounts));
                Site::Queue(Dispatcher::start(queue.clone(), station)?.into())
            }
        };
        Ok(Self { site, spool: folder })
    }

    pub fn capacity(config: &Config) -> Capacity {
        if config.programs.queue.is_some() {
            THROUGH_THE_QUEUE
        } else {
            Capacity::of(config.programs.workers)
        }
    }

    pub fn reserve(&self, spec: &RunSpec) -> Vec<BuildHandle> {
        if let Site::Here(runner) = &self.site { runner.reserve(spec) } else { Vec::new() }
    }

    /// One program's runs go to one worker together, or each worker would compile it.
    pub fn batch_of(&self, spec: &RunSpec) -> Option<Digest> {
        let programs = || spec.and_partner().map(|spec| spec.program.digest).collect::<Vec<_>>();
        matches!(self.site, Site::Queue(_)).then(|| Digest::of_value(&programs()))
    }

    /// For the specs of one batch: the first few, or none if they cease to be wanted.
    pub fn run(&self, specs: &[&RunSpec], read: ReadBlob, is_wanted: &dyn Fn() -> bool) -> Vec<runner::Ran> {
        match &self.site {
            Site::Here(runner) => specs.iter().map(|spec| runner.run(spec, read)).collect(),
            Site::Queue(dispatcher) => dispatcher.run(specs, read, is_wanted),
        }
    }

    fn keep(&self, runner::Ran { record, outputs }: runner::Ran) -> Ran {
        let bytes = outputs.iter().map(|output| output.bytes.len() as u64).sum();
        match outputs.into_iter().map(|output| self.put_away(output)).collect() {
            Ok(outputs) => Ran { record, outputs, bytes },
            Err(error) => fault(format!(
                "cannot keep a program's output ({error}). Check the free space in the state folder"
            )),
        }
    }

    fn put_away(
        &self,
        runner::Output { bytes, must_be_kept }: runner::Output,
    ) -> std::io::Result<(Digest, Output)> {
        let digest = Digest::of(&bytes);
        if must_be_kept || bytes.len() <= MAX_KEPT_BYTES {
            return Ok((digest, Output::Kept(bytes)));
        }
        let mut file = make_private_folder(&self.spool).and_then(|()| NamedTempFile::new_in(&self.spool))?;
        file.write_all(&bytes).map(|()| (digest, Output::Spooled(file.into_temp_path().into())))
    }
}

impl Worker for Runs {
    type Task = RunTask;
    type Done = Ran;

    fn perform(&self, tasks: &[&RunTask], is_wanted: &dyn Fn() -> bool) -> Vec<Ran> {
        // The last to be asked for has the others' files at hand too.
        let (specs, blobs) =
            (tasks.iter().map(|task| &task.spec).collect::<Vec<_>>(), &tasks[tasks.len() - 1].blobs);
        self.run(&specs, &|blob| blobs.read(blob), is_wanted).into_iter().map(|ran| self.keep(ran)).collect()
    }

    fn after_panic(_: &RunTask) -> Ran {
        fault(crate::judge::OWN_FAULT.into())
    }

    fn has_run_out_of_time(done: &Ran) -> bool {
        done.record.is_out_of_time()
    }

    fn size(done: &Ran) -> u64 {
        done.bytes
    }
}

fn fault(cause: String) -> Ran {
    Ran { record: RunRecord::Fault(cause), outputs: Vec::new(), bytes: 0 }
}
