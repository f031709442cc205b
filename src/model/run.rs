//! A run as plain data: what to run, and what came of it. Files are named by digest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blob, Digest, Ending, Language, RunLimits, Usage};
use crate::text::{Guess, Region};

#[derive(Debug, PartialEq)]
pub struct Program {
    pub language: Arc<Language>,
    pub source: Blob,
    /// For reading the source. It is no part of the digest, as it seldom matters; see [`RunRecord::read_as`].
    pub region: Region,
    pub digest: Digest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunSpec {
    pub program: Arc<Program>,
    pub stdin: Blob,
    /// The language's additions come on top.
    pub limits: RunLimits,
    pub output_bytes: u64,
}

/// It is stored as JSON, so a field that is added needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunRecord {
    /// The judge failed, with the cause and the remedy. It says nothing about the program.
    Fault(String),
    /// The compiler's run.
    NotBuilt(Run),
    Ran(Run),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub ending: Ending,
    pub usage: Usage,
    pub stdout: Blob,
    /// The start and the end of standard error, safe to show.
    pub log: Option<Arc<str>>,
    pub read_as: Option<Guess>,
}

impl Program {
    pub fn new(language: Arc<Language>, source: Blob, region: Region) -> Self {
        Self { digest: Digest::of_value(&(&language, source)), language, source, region }
    }
}

impl RunSpec {
    /// What its record is stored under. The answer is no part of it, so a corrected answer needs no new run.
    pub fn key(&self) -> Digest {
        Digest::of_value(&(self.program.digest, self.stdin, self.limits, self.output_bytes))
    }
}

impl RunRecord {
    /// How the source was read, if by a guess. Such a record holds only for that guess's region.
    pub fn read_as(&self) -> Option<&Guess> {
        match self {
            Self::Fault(_) => None,
            Self::NotBuilt(run) | Self::Ran(run) => run.read_as.as_ref(),
        }
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Fault(_))
    }
}
