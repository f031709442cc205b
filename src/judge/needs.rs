//! Meets the needs that can be met at once: from the store, or by a small comparison. The rest go to the background.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::background::Unmet;
use super::blobs::Blobs;
use super::first_release;
use crate::check::diff::Diff;
use crate::check::{Finding, Judgement};
use crate::grading::{CompareSpec, Facts, Need};
use crate::model::{Blob, Digest, ProblemId, Purpose, RunRecord, RunSpec, Verdict};
use crate::problems::ProblemFolder;
use crate::store::{Changes, Replace};

pub struct Resolver<'a> {
    pub blobs: &'a Blobs,
    /// Comparisons that the background could not make.
    faults: &'a HashMap<CompareSpec, Finding>,
    /// How many more bytes may be compared here.
    allowance: u64,
    facts: Facts,
    tried: HashSet<Digest>,
    /// Runs whose stored records were made for another region.
    outdated: HashSet<Digest>,
    /// The runs of students' programs that were looked up.
    pub submissions: Vec<(ProblemId, Digest)>,
    /// What has been learned, and is not stored yet.
    pub changes: Changes,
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
            tried: HashSet::new(),
            outdated: HashSet::new(),
            submissions: Vec::new(),
            changes,
        }
    }

    /// Calls `ask` until it has been told all that is at hand. Gives its last result, and the needs that remain.
    pub fn settle<T>(
        &mut self,
        problem: &ProblemFolder,
        ask: impl Fn(&Facts) -> (T, Vec<Need>),
    ) -> Result<(T, Vec<Unmet>)> {
        loop {
            let (result, needs) = ask(&self.facts);
            let mut has_learned = false;
            for need in &needs {
                has_learned |= match need {
                    Need::Compare(spec) => self.tried.insert(spec.key()) && self.compare(*spec)?,
                    Need::Run(spec) | Need::Recall(spec) => {
                        self.tried.insert(spec.key()) && self.recall(problem, spec)?
                    }
                    Need::Explain(spec) => {
                        self.tried.insert(spec.key()) && self.recall_findings(spec.key())?
                    }
                };
            }
            if !has_learned {
                let unmet = needs.into_iter().filter_map(|need| {
                    let replace = match &need {
                        Need::Recall(_) => return None,
                        Need::Run(spec) => self.replaces(spec),
                        Need::Compare(_) | Need::Explain(_) => Replace::Nothing,
                    };
                    Some(Unmet { problem: problem.id.clone(), need, replace })
                });
                return Ok((result, unmet.collect()));
            }
        }
    }

    /// Whether a new record of this run takes the place of one that is stored.
    fn replaces(&self, spec: &RunSpec) -> Replace {
        if self.outdated.contains(&spec.key()) || self.facts.runs.contains_key(&spec.key()) {
            Replace::Anything
        } else {
            Replace::Nothing
        }
    }

    /// Bytes that may not be stored yet.
    pub fn read(&self, blob: Blob) -> Result<Arc<[u8]>> {
        self.changes
            .contents
            .get(&blob.digest)
            .map_or_else(|| self.blobs.read(blob), |bytes| Ok(bytes[..].into()))
    }

    pub fn diff(&self, spec: CompareSpec) -> Option<Diff> {
        let fresh = self.changes.comparisons.get(&spec).map(|judgement| judgement.diff.clone());
        fresh.unwrap_or_else(|| self.blobs.store.diff(spec.key()).ok().flatten())
    }

    /// Says whether anything was learned.
    fn compare(&mut self, spec: CompareSpec) -> Result<bool> {
        if let Some(finding) =
            self.blobs.store.finding(spec.key())?.or_else(|| self.faults.get(&spec).cloned())
        {
            return Ok(self.facts.comparisons.insert(spec, finding).is_none());
        }
        let (key, unstored) = (self.blobs.key(spec.key), self.changes.contents.get(&spec.output.digest));
        if unstored.is_none() && !self.blobs.has(spec.output)? {
            return Ok(self.facts.dropped.insert(spec.output.digest));
        }
        let Some(left) = self.allowance.checked_sub(spec.output.size + key.answer_blob.size) else {
            return Ok(false);
        };
        self.allowance = left;
        let judgement = unstored.map_or_else(|| compare(self.blobs, spec), |bytes| key.judge(bytes));
        self.facts.comparisons.insert(spec, judgement.finding.clone());
        if judgement.finding.verdict != Verdict::JudgeError {
            self.changes.comparisons.insert(spec, judgement);
        }
        Ok(true)
    }

    /// Says whether anything was learned.
    fn recall_findings(&mut self, search: Digest) -> Result<bool> {
        let findings = self.blobs.store.findings(search)?;
        Ok(findings.is_some_and(|findings| self.facts.findings.insert(search, findings.into()).is_none()))
    }

    /// Says whether anything was learned.
    fn recall(&mut self, problem: &ProblemFolder, spec: &RunSpec) -> Result<bool> {
        let stored = self.blobs.store.run(spec.key())?;
        self.submissions
            .extend(matches!(spec.purpose, Purpose::Submission(_)).then(|| (problem.id.clone(), spec.key())));
        let mut has_learned = false;
        for output in spec.outputs().filter(|_| stored.as_ref().is_none_or(RunRecord::is_fault)) {
            let is_at_hand = self.changes.contents.contains_key(&output.digest) || self.blobs.has(output)?;
            has_learned |= !is_at_hand && self.facts.dropped.insert(output.digest);
        }
        let record = match stored {
            Some(record) if record.read_as().is_some_and(|guess| guess.region != spec.program.region) => {
                self.outdated.insert(spec.key());
                return Ok(false);
            }
            Some(record) => record,
            None => {
                let Some((record, comparison)) = first_release::adopt(&self.blobs.store, problem, spec)?
                else {
                    return Ok(has_learned);
                };
                self.facts
                    .comparisons
                    .extend(comparison.iter().map(|(spec, judgement)| (*spec, judgement.finding.clone())));
                self.changes.comparisons.extend(comparison);
                self.changes.runs.push((spec.key(), record.clone(), Replace::Nothing));
                record
            }
        };
        Ok(self.facts.runs.insert(spec.key(), record).is_none())
    }
}

/// Bytes that cannot be read back make it the judge's fault.
pub fn compare(blobs: &Blobs, spec: CompareSpec) -> Judgement {
    match blobs.read(spec.output) {
        Ok(bytes) => blobs.key(spec.key).judge(&bytes),
        Err(error) => Finding::remarking(Verdict::JudgeError, format!("{error:#}")).into(),
    }
}
