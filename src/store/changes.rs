//! What a pass has to write. It is gathered first, so that the database is held only for the writing itself.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::{PersonalCase, Replace, SeenFile, Store, Transaction};
use crate::check::Judgement;
use crate::grading::{CompareSpec, FirstVerdict};
use crate::ledger::Edit;
use crate::model::{Attempt, AttemptId, Content, Digest, FolderId, ProblemId, RunRecord};

#[derive(Default)]
pub struct Changes {
    pub contents: HashMap<Digest, Vec<u8>>,
    /// In the order of their provisional ids.
    pub attempts: Vec<Attempt>,
    /// Files that could not be read when they arrived, and now can.
    pub filled_in: Vec<(AttemptId, Content)>,
    /// Each with its path below `submissions/`, as it is on disk.
    pub seen: Vec<(PathBuf, ProblemId, SeenFile)>,
    pub gone: Vec<PathBuf>,
    pub comparisons: HashMap<CompareSpec, Judgement>,
    pub runs: Vec<(Digest, RunRecord, Replace)>,
    pub personal_cases: Vec<PersonalCase>,
    pub ledger: Vec<(FolderId, ProblemId, Edit)>,
    pub(super) verdicts: Vec<FirstVerdict>,
}

impl Changes {
    pub fn add_verdict(&mut self, first: FirstVerdict) {
        match self
            .attempts
            .binary_search_by_key(&first.attempt, |attempt| attempt.id)
        {
            Ok(at) => {
                (self.attempts[at].verdict, self.attempts[at].judged_by) =
                    (Some(first.verdict), Some(first.judged_by))
            }
            Err(_) => self.verdicts.push(first),
        }
    }

    pub fn is_empty(&self) -> bool {
        let Self {
            contents,
            attempts,
            filled_in,
            seen,
            gone,
            comparisons,
            runs,
            personal_cases,
            ledger,
            verdicts,
        } = self;
        contents.len()
            + attempts.len()
            + filled_in.len()
            + seen.len()
            + gone.len()
            + comparisons.len()
            + runs.len()
            + personal_cases.len()
            + ledger.len()
            + verdicts.len()
            == 0
    }

    /// Writes all but the contents, and returns the ids of the new attempts.
    pub fn apply(&self, to: &Transaction) -> Result<Vec<AttemptId>> {
        let ids = self
            .attempts
            .iter()
            .map(|attempt| to.add_attempt(attempt))
            .collect::<Result<_>>()?;
        self.filled_in
            .iter()
            .try_for_each(|(id, content)| to.fill_in_content(*id, content))?;
        self.personal_cases
            .iter()
            .try_for_each(|case| to.add_personal_case(case))?;
        self.verdicts
            .iter()
            .try_for_each(|first| to.set_verdict(first))?;
        self.ledger
            .iter()
            .try_for_each(|(student, problem, edit)| to.edit_ledger(student, problem, edit))?;
        self.gone.iter().try_for_each(|raw| to.forget_file(raw))?;
        self.seen
            .iter()
            .try_for_each(|(raw, problem, file)| to.remember_file(raw, problem, file))?;
        self.comparisons
            .iter()
            .try_for_each(|(spec, judgement)| to.add_comparison(spec.key(), judgement))?;
        self.runs
            .iter()
            .try_for_each(|(key, record, replace)| to.add_run(*key, record, *replace))?;
        Ok(ids)
    }
}

impl Store {
    /// Stores all of the changes, synced to disk, or none of them.
    pub fn save(&self, all: &[&Changes]) -> Result<()> {
        self.save_and_number(all).map(drop)
    }

    /// Like [`Self::save`], and returns the ids that the attempts of each of the changes were given.
    pub fn save_and_number(&self, all: &[&Changes]) -> Result<Vec<Vec<AttemptId>>> {
        if all.iter().all(|changes| changes.is_empty()) {
            return Ok(vec![Vec::new(); all.len()]);
        }
        // Classmates' right answers are the same bytes.
        let contents: HashMap<_, _> = all.iter().flat_map(|changes| &changes.contents).collect();
        contents
            .iter()
            .try_for_each(|(digest, bytes)| self.add_later_parts(**digest, bytes))?;
        self.write(|to| {
            contents
                .iter()
                .try_for_each(|(digest, bytes)| to.add_first_part(**digest, bytes))?;
            all.iter().map(|changes| changes.apply(to)).collect()
        })
    }
}
