//! A run's spec in, its record out.

mod builds;
mod pool;
pub mod sandbox;

pub use builds::BuildHandle;
pub use pool::{Finished, Job, Owner, Pool, Worker};

use std::sync::Arc;

use crate::config::Paths;
use crate::model::{Blob, Program, Run, RunRecord, RunSpec};
use crate::text::{self, Guess};
use builds::Builds;
use sandbox::{Compiled, Execution, Fault, Sandbox};

/// Kept of a log, at each end.
const LOG_LINES: usize = 15;
const LOG_LINE_LETTERS: usize = 200;

/// Gives the bytes that a spec names.
pub type ReadBlob<'a> = &'a dyn Fn(Blob) -> anyhow::Result<Arc<[u8]>>;

pub struct Runner {
    sandbox: Sandbox,
    builds: Builds,
}

impl Runner {
    pub fn new(paths: &Paths) -> Self {
        Self { sandbox: Sandbox::new(paths), builds: Builds::default() }
    }

    /// The program is compiled at most once while this is held.
    pub fn reserve(&self, program: &Program) -> BuildHandle {
        self.builds.handle(program)
    }

    /// The record, and the bytes of the outputs that it names.
    pub fn run(&self, spec: &RunSpec, read: ReadBlob) -> (RunRecord, Vec<Vec<u8>>) {
        self.try_run(spec, read).unwrap_or_else(|fault| (RunRecord::Fault(fault.0), Vec::new()))
    }

    fn try_run(&self, spec: &RunSpec, read: ReadBlob) -> Result<(RunRecord, Vec<Vec<u8>>), Fault> {
        let read = |blob| read(blob).map_err(|error| Fault(format!("{error:#}")));
        let program = &spec.program;
        let handle = self.reserve(program);
        let (compiled, read_as) = self.builds.get_or_compile(&handle, || {
            let source = read(program.source)?;
            let decoded = text::decode(&source, program.region);
            Ok((self.sandbox.compile(&program.language, &decoded.document())?, decoded.guess()))
        })?;
        match compiled {
            Compiled::Failed(compiler) => {
                let log = excerpt(&compiler.stderr).or_else(|| excerpt(&compiler.stdout));
                Ok((RunRecord::NotBuilt(Run { log, ..record(compiler, read_as) }), Vec::new()))
            }
            Compiled::Built(build) => {
                let execution =
                    self.sandbox.run(build, &read(spec.stdin)?, spec.limits, spec.output_bytes)?;
                Ok((RunRecord::Ran(record(&execution, read_as)), vec![execution.stdout]))
            }
        }
    }
}

fn record(execution: &Execution, read_as: &Option<Guess>) -> Run {
    let Execution { ending, usage, stdout, stderr } = execution;
    let log = execution.has_failed().then(|| excerpt(stderr)).flatten();
    Run { ending: *ending, usage: *usage, stdout: Blob::of(stdout), log, read_as: read_as.clone() }
}

fn excerpt(said: &[u8]) -> Option<Arc<str>> {
    let said = text::visible_lines(&text::with_unix_line_ends(&String::from_utf8_lossy(said)));
    let mut lines: Vec<_> = said.trim_end().lines().map(|line| text::clip(line, LOG_LINE_LETTERS)).collect();
    if lines.len() > 2 * LOG_LINES + 1 {
        lines.splice(LOG_LINES..lines.len() - LOG_LINES, ["...".to_owned()]);
    }
    (!lines.is_empty()).then(|| lines.join("\n").into())
}
