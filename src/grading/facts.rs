//! Facts, which are the results that the grader knows, and needs, which are those that it asks for.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::check::{Finding, Findings};
use crate::model::{Blob, CaseId, Digest, RunRecord, RunSpec, Verdict};

/// A fact that the grader lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    /// Compare an output with a case's answer.
    Compare(CompareSpec),
    /// Run a program, unless the run's record is already stored.
    Run(RunSpec),
    /// Look up the record of this run. If none is stored, the run is not worth making.
    Recall(RunSpec),
    /// Make this run again some time, because a teacher's program failed in it twice. Meanwhile the
    /// stored record gives a judge error.
    Retry(RunSpec),
    /// Search for why a program fails. No verdict depends on the result.
    Explain(ExplainSpec),
}

/// Describes a search for why a program fails.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExplainSpec {
    /// How the program is run. The spec does not yet name a case's input.
    pub program: RunSpec,
    pub failures: Vec<(CaseId, Verdict)>,
    /// See [`super::Explaining::digest`].
    pub problem: Digest,
}

/// Describes a comparison of one output with one case's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CompareSpec {
    /// The digest of the answer key.
    pub key: Digest,
    pub output: Blob,
}

/// The results of comparisons, runs and searches that are known so far.
#[derive(Default)]
pub struct Facts {
    pub comparisons: HashMap<CompareSpec, Finding>,
    /// The records of runs, by [`RunSpec::key`].
    pub runs: HashMap<Digest, RunRecord>,
    /// The digests of outputs that were too large to keep. To check such an output again, the
    /// program must be run again.
    pub dropped: HashSet<Digest>,
    /// The results of searches, by [`ExplainSpec::key`].
    pub findings: HashMap<Digest, Arc<Findings>>,
}

impl Need {
    /// The key under which the fact is stored.
    pub fn key(&self) -> Digest {
        match self {
            Self::Compare(spec) => spec.key(),
            Self::Run(spec) | Self::Recall(spec) | Self::Retry(spec) => spec.key(),
            Self::Explain(spec) => spec.key(),
        }
    }

    /// The students' outputs whose bytes are required to meet this need.
    pub fn outputs(&self) -> Vec<Blob> {
        match self {
            Self::Compare(spec) => vec![spec.output],
            Self::Run(spec) | Self::Recall(spec) | Self::Retry(spec) => spec.outputs().collect(),
            Self::Explain(_) => Vec::new(),
        }
    }
}

impl ExplainSpec {
    /// Raise this whenever a change to the code could alter a search's result, so that the stored
    /// searches are made again.
    const RULES_VERSION: u32 = 2;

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
    /// The key that the comparison's result is stored under.
    pub fn key(&self) -> Digest {
        Digest::of_parts(&[&self.key.0, &self.output.digest.0])
    }
}

/// Looks up facts, and records a need for each one that is missing.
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

    /// Looks up a comparison. A missing one is asked for, unless the output's bytes were not kept.
    pub fn comparison(&mut self, spec: CompareSpec) -> Option<&'a Finding> {
        let finding = self.known.comparisons.get(&spec);
        if finding.is_none() && !self.known.dropped.contains(&spec.output.digest) {
            self.needs.push(Need::Compare(spec));
        }
        finding
    }

    /// Looks up a run. If it is missing, `ask` makes the need for it: [`Need::Run`] or
    /// [`Need::Recall`]. A fault of the judge is returned, but the run is also asked for again.
    pub fn run(&mut self, spec: &RunSpec, ask: fn(RunSpec) -> Need) -> Option<&'a RunRecord> {
        let record = self.known.runs.get(&spec.key());
        if record.is_none_or(RunRecord::is_fault) {
            self.needs.push(ask(spec.clone()));
        }
        record
    }

    /// Like [`Self::run`], for a run that involves a teacher's program. If `has_failed` says that
    /// this program failed, the run is made once more, since the cause may have been chance. Returns
    /// the spec of the try that counts, with its record.
    pub fn run_with_second_try(
        &mut self,
        spec: RunSpec,
        ask: fn(RunSpec) -> Need,
        has_failed: impl Fn(&RunRecord) -> bool,
    ) -> (RunSpec, Option<&'a RunRecord>) {
        let spec = match self.run(&spec, ask) {
            Some(record) if has_failed(record) => spec.second_try(),
            record => return (spec, record),
        };
        let record = self.run(&spec, ask);
        (spec, record)
    }

    /// Asks for a failed run to be made again later, unless `ask` only looks runs up.
    pub fn retry_later(&mut self, spec: RunSpec, ask: fn(RunSpec) -> Need) {
        if let Need::Run(spec) = ask(spec) {
            self.needs.push(Need::Retry(spec));
        }
    }
}
