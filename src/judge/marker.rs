//! Gives the finding for an attempt on a case, doing no work that was done before.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::catalog::{Case, Problem};
use super::runs::{Job, Program};
use crate::check::{AnswerKey, Detail, Finding, Judgement};
use crate::config::Config;
use crate::model::{Attempt, Content, Digest, Refusal, Verdict};
use crate::store::Store;

const MAX_SOURCE_BYTES: u64 = 1 << 20;

pub struct Marker<'a> {
    store: &'a Store,
    config: &'a Config,
    /// Made here, and not stored yet.
    fresh: HashMap<Digest, Judgement>,
    /// The runs that findings are waiting for.
    pub jobs: Vec<Job>,
}

#[derive(Clone)]
pub struct Marked {
    pub finding: Finding,
    /// Where its detail is kept.
    pub judgement: Option<Digest>,
}

impl From<Finding> for Marked {
    fn from(finding: Finding) -> Self {
        Self { finding, judgement: None }
    }
}

impl<'a> Marker<'a> {
    pub fn new(store: &'a Store, config: &'a Config) -> Self {
        Self { store, config, fresh: HashMap::new(), jobs: Vec::new() }
    }

    /// One finding for each of the cases.
    pub fn mark(&mut self, problem: &Problem, cases: &[Case], attempt: &Attempt) -> Result<Vec<Marked>> {
        match attempt.slot.case {
            Some(_) => cases.iter().map(|case| self.mark_output(case, &attempt.content, None)).collect(),
            None => self.mark_program(problem, cases, attempt),
        }
    }

    pub fn mark_output(&mut self, case: &Case, content: &Content, bytes: Option<&[u8]>) -> Result<Marked> {
        let digest = match self.readable(content) {
            Ok(digest) if digest == case.key.answer_digest => return Ok(case.key.accepted().into()),
            Ok(digest) => digest,
            Err(finding) => return Ok((*finding).into()),
        };
        let key = Digest::of_parts(&[&case.key.digest.0, &digest.0]);
        let finding = match self.known(key)? {
            Some(finding) => finding,
            None => match bytes.map_or_else(
                || self.store.bytes(digest).map(|bytes| case.key.judge(&bytes)),
                |bytes| Ok(case.key.judge(bytes)),
            ) {
                Ok(judgement) => self.fresh.entry(key).or_insert(judgement).finding.clone(),
                Err(error) => return Ok(Finding::remarking(Verdict::JudgeError, error.to_string()).into()),
            },
        };
        Ok(marked(key, finding))
    }

    pub fn detail(&self, key: Digest) -> Option<Detail> {
        self.fresh.get(&key).map(|fresh| fresh.detail.clone()).or_else(|| self.store.detail(key).ok()?)
    }

    pub fn save(&self) -> Result<()> {
        self.fresh.iter().try_for_each(|(key, judgement)| self.store.save_judgement(*key, judgement))
    }

    fn mark_program(&mut self, problem: &Problem, cases: &[Case], attempt: &Attempt) -> Result<Vec<Marked>> {
        let throughout = |finding: Finding| Ok(vec![finding.into(); cases.len()]);
        let source = match self.readable(&attempt.content) {
            Ok(_) if attempt.content.size() > MAX_SOURCE_BYTES => {
                return throughout(Finding::remarking(
                    Verdict::CompileError,
                    "A source file may be 1 MiB at most.",
                ));
            }
            Ok(source) => source,
            Err(finding) => return throughout(*finding),
        };
        let Some(language) = self.config.languages.of_file(&attempt.path) else {
            let remark = "a stored program's language is no longer set up. Restore it under [languages] in config.toml";
            return throughout(Finding::remarking(Verdict::JudgeError, remark));
        };
        let program = Program::new(source, language, problem.settings.limits, self.config.max_file_bytes);
        let (mut all, mut wanted) = (Vec::new(), Vec::<Arc<AnswerKey>>::new());
        for case in cases {
            let key = program.run_key(&case.key);
            let finding = self.known(key)?.unwrap_or(Finding::bare(Verdict::Pending));
            if matches!(finding.verdict, Verdict::Pending | Verdict::JudgeError) {
                wanted.push(case.key.clone());
            }
            all.push(marked(key, finding));
        }
        let is_queued = |job: &Job| {
            job.program.digest == program.digest
                && job.cases.iter().map(|case| case.digest).eq(wanted.iter().map(|case| case.digest))
        };
        if !wanted.is_empty() && !self.jobs.iter().any(is_queued) {
            match self.store.bytes(source) {
                Ok(source) => self.jobs.push(Job {
                    program: program.into(),
                    source: source.into(),
                    cases: wanted.into(),
                }),
                Err(error) => return throughout(Finding::remarking(Verdict::JudgeError, error.to_string())),
            }
        }
        Ok(all)
    }

    fn known(&self, key: Digest) -> Result<Option<Finding>> {
        self.fresh.get(&key).map_or_else(|| self.store.finding(key), |fresh| Ok(Some(fresh.finding.clone())))
    }

    fn readable(&self, content: &Content) -> Result<Digest, Box<Finding>> {
        let (verdict, remark) = match *content {
            Content::Stored { digest, .. } => return Ok(digest),
            Content::TooLarge { size } => {
                let (size, limit) = (size as f64 / f64::from(1 << 20), self.config.max_file_bytes >> 20);
                (
                    Verdict::OutputLimit,
                    format!(
                        "The file is {size:.1} MiB, and the limit is {limit} MiB. Does the program print without end?"
                    ),
                )
            }
            Content::Refused(refusal) => {
                let remark = match refusal {
                    Refusal::Link => "This is a link. Hand in the file itself.",
                    Refusal::HardLink => {
                        "This is a hard link to a file that is not the student's. Hand in a file of your own."
                    }
                    Refusal::Special => {
                        "This is a folder, a pipe, a socket or a device. Hand in a plain file."
                    }
                    Refusal::Unreadable => "The judge may not read this file. Check its permissions.",
                };
                (Verdict::Invalid, remark.to_owned())
            }
        };
        Err(Finding::remarking(verdict, remark).into())
    }
}

fn marked(key: Digest, finding: Finding) -> Marked {
    Marked { judgement: finding.verdict.is_failure().then_some(key), finding }
}
