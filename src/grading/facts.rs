//! What the grader knows, and what it asks for.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::check::{Finding, Findings};
use crate::model::{Blob, CaseId, Digest, RunRecord, RunSpec, Verdict};

#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    Compare(CompareSpec),
    Run(RunSpec),
    /// The record of this run, if there is one. It is not worth running.
    Recall(RunSpec),
    /// It decides no verdict.
    Explain(ExplainSpec),
}

/// A program that has failed, to be asked why.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExplainSpec {
    /// How it is run, on no case yet.
    pub program: RunSpec,
    pub failures: Vec<(CaseId, Verdict)>,
    /// See [`super::Explaining::digest`].
    pub problem: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CompareSpec {
    /// The digest of the answer key.
    pub key: Digest,
    pub output: Blob,
}

#[derive(Default)]
pub struct Facts {
    pub comparisons: HashMap<CompareSpec, Finding>,
    /// By their specs' keys.
    pub runs: HashMap<Digest, RunRecord>,
    /// Outputs whose bytes were too large to keep. Only a new run brings one back.
    pub dropped: HashSet<Digest>,
    /// By their specs' keys.
    pub findings: HashMap<Digest, Arc<Findings>>,
}

impl Need {
    /// The key under which the fact is stored.
    pub fn key(&self) -> Digest {
        match self {
            Self::Compare(spec) => spec.key(),
            Self::Run(spec) | Self::Recall(spec) => spec.key(),
            Self::Explain(spec) => spec.key(),
        }
    }

    /// The outputs whose bytes it takes.
    pub fn outputs(&self) -> Vec<Blob> {
        match self {
            Self::Compare(spec) => vec![spec.output],
            Self::Run(spec) | Self::Recall(spec) => spec.outputs().collect(),
            Self::Explain(_) => Vec::new(),
        }
    }
}

impl ExplainSpec {
    /// Raise this when a search may come out differently, so that stored findings are made again.
    const RULES_VERSION: u32 = 1;

    pub fn key(&self) -> Digest {
        Digest::of_value(&(Self::RULES_VERSION, self))
    }

    pub fn has_wrong_answers_or_crashes(&self) -> bool {
        self.failures
            .iter()
            .any(|(_, verdict)| verdict.is_wrong_or_crashed())
    }
}

impl CompareSpec {
    /// What its result is stored under.
    pub fn key(&self) -> Digest {
        Digest::of_parts(&[&self.key.0, &self.output.digest.0])
    }
}

/// Looks facts up, and notes those that are lacking.
pub(super) struct Inquiry<'a> {
    pub known: &'a Facts,
    pub needs: Vec<Need>,
}

impl<'a> Inquiry<'a> {
    pub fn new(known: &'a Facts) -> Self {
        Self {
            known,
            needs: Vec::new(),
        }
    }

    pub fn comparison(&mut self, spec: CompareSpec) -> Option<&'a Finding> {
        let finding = self.known.comparisons.get(&spec);
        if finding.is_none() && !self.known.dropped.contains(&spec.output.digest) {
            self.needs.push(Need::Compare(spec));
        }
        finding
    }

    /// A fault stands as the answer while the run is asked for again.
    pub fn run(&mut self, spec: &RunSpec, ask: fn(RunSpec) -> Need) -> Option<&'a RunRecord> {
        let record = self.known.runs.get(&spec.key());
        if record.is_none_or(RunRecord::is_fault) {
            self.needs.push(ask(spec.clone()));
        }
        record
    }
}
