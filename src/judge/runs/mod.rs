//! Programs waiting to be run, and the threads that run them.

mod outcome;
mod pool;

pub use pool::Pool;

use std::collections::VecDeque;
use std::sync::Arc;

use crate::check::AnswerKey;
use crate::config::Language;
use crate::model::{Digest, RunLimits};

/// A source file, with all else that bears on how it runs.
pub struct Program {
    pub digest: Digest,
    language: Language,
    limits: RunLimits,
    output_bytes: u64,
}

/// One program, and the cases that it has yet to be run on.
pub struct Job {
    pub program: Arc<Program>,
    pub source: Arc<[u8]>,
    pub cases: VecDeque<Arc<AnswerKey>>,
}

impl Program {
    pub fn new(source: Digest, language: &Language, limits: RunLimits, output_bytes: u64) -> Self {
        let conditions =
            serde_json::to_vec(&(language, limits, output_bytes)).expect("plain data always serializes");
        Self {
            digest: Digest::of_parts(&[&source.0, &conditions]),
            language: language.clone(),
            limits,
            output_bytes,
        }
    }

    /// What its run on a case is stored under.
    pub fn run_key(&self, case: &AnswerKey) -> Digest {
        Digest::of_parts(&[b"run", &self.digest.0, &case.digest.0])
    }
}
