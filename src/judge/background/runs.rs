//! Runs one program, and decides what is kept of its output.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use crate::config::Paths;
use crate::judge::blobs::Blobs;
use crate::model::{Digest, RunRecord, RunSpec};
use crate::runner::{self, BuildHandle, Runner, Worker};
use crate::store::Replace;

/// A longer output is dropped once it has been checked, so that programs cannot fill the database.
const MAX_KEPT_BYTES: usize = 16 << 10;

pub struct Runs {
    pub runner: Runner,
    spool: PathBuf,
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
    pub fn new(paths: &Paths, folder: PathBuf) -> Self {
        Self { runner: Runner::new(&paths.private(), folder.clone()), spool: folder }
    }

    fn put_away(
        &self,
        runner::Output { bytes, must_be_kept }: runner::Output,
    ) -> std::io::Result<(Digest, Output)> {
        let digest = Digest::of(&bytes);
        if must_be_kept || bytes.len() <= MAX_KEPT_BYTES {
            return Ok((digest, Output::Kept(bytes)));
        }
        let mut file = NamedTempFile::new_in(&self.spool)?;
        file.write_all(&bytes).map(|()| (digest, Output::Spooled(file.into_temp_path().into())))
    }
}

impl Worker for Runs {
    type Task = RunTask;
    type Done = Ran;

    fn perform(&self, task: &RunTask) -> Ran {
        let runner::Ran { record, outputs } = self.runner.run(&task.spec, &|blob| task.blobs.read(blob));
        let bytes = outputs.iter().map(|output| output.bytes.len() as u64).sum();
        match outputs.into_iter().map(|output| self.put_away(output)).collect() {
            Ok(outputs) => Ran { record, outputs, bytes },
            Err(error) => fault(format!(
                "cannot keep a program's output ({error}). Check the free space in the state folder"
            )),
        }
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
