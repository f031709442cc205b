//! Meets the needs that can be met at once, from the store or by a small comparison. The caller
//! sends the rest to the background.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::background::Unmet;
use super::blobs::Blobs;
use crate::check::diff::Diff;
use crate::check::{Finding, Judgement};
use crate::grading::{CompareSpec, ExplainSpec, FactSource, Facts, Need};
use crate::model::{Blob, Digest, ProblemId, Purpose, RunRecord, RunSpec, Verdict};
use crate::problems::ProblemFolder;
use crate::store::{Changes, Replace};

/// Gathers the facts for one student, or for one problem's own programs. It runs no program and
/// writes nothing.
pub struct Resolver<'a> {
    pub blobs: &'a Blobs,
    /// Comparisons that the background could not make, each with the `JE` that stands in for it.
    faults: &'a HashMap<CompareSpec, Finding>,
    /// How many more bytes may be compared on this thread.
    allowance: u64,
    facts: Facts,
    /// Runs whose stored records were made for another region, and so must be made again.
    outdated: HashSet<Digest>,
    /// The keys of the runs of students' programs that were looked up, each with its problem.
    pub submission_runs: Vec<(ProblemId, Digest)>,
    /// What is waiting to be stored. The resolver adds the comparisons that it makes.
    pub changes: Changes,
}

/// The [`FactSource`] that a resolver uses while it works on one problem.
struct Lookup<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    /// The problem that a student is being graded on, or `None` if the runs are of the teacher's
    /// own programs.
    graded: Option<&'r ProblemFolder>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        blobs: &'a Blobs,
        faults: &'a HashMap<CompareSpec, Finding>,
        allowance: u64,
        changes: Changes,
    ) -> Self {
        Self {
            blobs,
            faults,
            allowance,
            facts: Facts::default(),
            outdated: HashSet::new(),
            submission_runs: Vec::new(),
            changes,
        }
    }

    /// Calls `ask` repeatedly, each time with the further facts that it needed and that are
    /// available at once. Returns the last result of `ask`, and the needs that remain.
    pub fn settle<T>(
        &mut self,
        problem: &ProblemFolder,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<(T, Vec<Unmet>)> {
        self.gather(&problem.id, Some(problem), ask)
    }

    /// Like [`Self::settle`], but for the teacher's own programs, which also run before a problem
    /// is ready.
    pub fn settle_for_teacher<T>(
        &mut self,
        problem: &ProblemId,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<(T, Vec<Unmet>)> {
        self.gather(problem, None, ask)
    }

    fn gather<T>(
        &mut self,
        problem: &ProblemId,
        graded: Option<&ProblemFolder>,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<(T, Vec<Unmet>)> {
        let mut facts = std::mem::take(&mut self.facts);
        let gathered = facts.gather(
            &mut Lookup {
                resolver: self,
                graded,
            },
            ask,
        );
        self.facts = facts;
        let (result, needs) = gathered?;
        let unmet = needs.into_iter().map(|need| Unmet {
            problem: problem.clone(),
            replace: self.replaces(need.key()),
            need,
        });
        Ok((result, unmet.collect()))
    }

    /// Whether a needed run is to replace its stored record. A run that has a record is needed
    /// again only if the record is a fault, is outdated, or refers to an output that was too large
    /// to keep. In each case the new record must replace it.
    fn replaces(&self, key: Digest) -> Replace {
        if self.outdated.contains(&key) || self.facts.runs.contains_key(&key) {
            Replace::Anything
        } else {
            Replace::Nothing
        }
    }

    /// Reads a blob, even one that has just been taken in and is not stored yet.
    pub fn read(&self, blob: Blob) -> Result<Arc<[u8]>> {
        self.changes
            .contents
            .get(&blob.digest)
            .map_or_else(|| self.blobs.read(blob), |bytes| Ok(bytes[..].into()))
    }

    fn has(&self, blob: Blob) -> Result<bool> {
        Ok(self.changes.contents.contains_key(&blob.digest) || self.blobs.has(blob)?)
    }

    /// The diff from a comparison, whether that has just been made or is stored.
    pub fn diff(&self, spec: CompareSpec) -> Option<Diff> {
        let fresh = self
            .changes
            .comparisons
            .get(&spec)
            .map(|judgement| judgement.diff.clone());
        fresh.unwrap_or_else(|| self.blobs.store.diff(spec.key()).ok().flatten())
    }
}

impl FactSource for Lookup<'_, '_> {
    type Error = anyhow::Error;

    fn supply_comparison(&mut self, spec: CompareSpec, facts: &mut Facts) -> Result<()> {
        let resolver = &mut *self.resolver;
        let stored = resolver.blobs.store.finding(spec.key())?;
        if let Some(finding) = stored.or_else(|| resolver.faults.get(&spec).cloned()) {
            facts.comparisons.insert(spec, finding);
            return Ok(());
        }
        if !resolver.has(spec.output)? {
            facts.dropped.insert(spec.output.digest);
            return Ok(());
        }
        let key = resolver.blobs.key(spec.key);
        let Some(left) = resolver
            .allowance
            .checked_sub(spec.output.size + key.answer_blob.size)
        else {
            return Ok(());
        };
        resolver.allowance = left;
        let judgement: Judgement = match resolver.read(spec.output) {
            Ok(output) => key.judge(&output),
            Err(fault) => judge_error(&fault).into(),
        };
        facts.comparisons.insert(spec, judgement.finding.clone());
        if judgement.finding.verdict != Verdict::JudgeError {
            resolver.changes.comparisons.insert(spec, judgement);
        }
        Ok(())
    }

    fn supply_run(&mut self, spec: &RunSpec, facts: &mut Facts) -> Result<()> {
        let Self { resolver, graded } = self;
        let key = spec.key();
        let stored = resolver.blobs.store.run(key)?;
        if matches!(spec.purpose, Purpose::Submission(_)) {
            resolver
                .submission_runs
                .extend(graded.map(|problem| (problem.id.clone(), key)));
        }
        // A checker that has yet to run needs the output that it checks, which may have been too
        // large to keep. So does a checker's second try, which is made again if it failed.
        if stored.as_ref().is_none_or(RunRecord::is_fault) || spec.repeat > 0 {
            for output in spec.outputs() {
                if !resolver.has(output)? {
                    facts.dropped.insert(output.digest);
                }
            }
        }
        match stored {
            Some(record)
                if record
                    .read_as()
                    .is_some_and(|guess| guess.region != spec.program.region) =>
            {
                resolver.outdated.insert(key);
            }
            Some(record) => _ = facts.runs.insert(key, record),
            None => {}
        }
        Ok(())
    }

    fn supply_findings(&mut self, spec: &ExplainSpec, facts: &mut Facts) -> Result<()> {
        let key = spec.key();
        if let Some(findings) = self.resolver.blobs.store.findings(key)? {
            facts.findings.insert(key, findings.into());
        }
        Ok(())
    }
}

/// The finding for a comparison that could not be made, as when the output cannot be read back. It
/// is never stored.
pub fn judge_error(fault: &anyhow::Error) -> Finding {
    Finding::remarking(Verdict::JudgeError, format!("{fault:#}"))
}
