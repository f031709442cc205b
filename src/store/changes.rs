//! The writes of a grading pass. They are gathered in memory first, so that the database is locked
//! only while they are written, and not while students are graded.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::{PersonalCase, Replace, SeenFile, Store, Transaction};
use crate::check::Judgement;
use crate::grading::{CompareSpec, FirstVerdict};
use crate::ledger::Edit;
use crate::model::{Attempt, AttemptId, Content, Digest, FolderId, ProblemId, RunRecord};

/// Everything that is waiting to be stored, usually for one student.
#[derive(Default)]
pub struct Changes {
    /// The bytes of new attempts and of programs' outputs, by digest.
    pub contents: HashMap<Digest, Vec<u8>>,
    /// New attempts, in the order of their provisional ids.
    pub attempts: Vec<Attempt>,
    /// Stored attempts whose files could not be read when they arrived, each with the content that
    /// has now been read.
    pub filled_in: Vec<(AttemptId, Content)>,
    /// The files to remember, each with its path below `submissions/` as it is spelled on disk.
    pub seen: Vec<(PathBuf, ProblemId, SeenFile)>,
    /// The paths of remembered files that no longer exist.
    pub gone: Vec<PathBuf>,
    pub comparisons: HashMap<CompareSpec, Judgement>,
    pub runs: Vec<(Digest, RunRecord, Replace)>,
    pub personal_cases: Vec<PersonalCase>,
    pub ledger: Vec<(FolderId, ProblemId, Edit)>,
    /// First verdicts for attempts that are already stored.
    pub(super) verdicts: Vec<FirstVerdict>,
}

impl Changes {
    /// Records an attempt's first verdict. If the attempt is itself waiting to be stored, the
    /// verdict is put into it, since its provisional id means nothing to the database.
    pub fn add_verdict(&mut self, first: FirstVerdict) {
        match self
            .attempts
            .binary_search_by_key(&first.attempt, |attempt| attempt.id)
        {
            Ok(at) => {
                self.attempts[at].verdict = Some(first.verdict);
                self.attempts[at].judged_by = Some(first.judged_by);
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

    /// Writes everything except `contents`, which [`Store::save`] writes, and returns the ids of
    /// the new attempts.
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

    /// Like [`Self::save`], but also returns the ids that the new attempts were given, with one
    /// list for each element of `all`.
    pub fn save_and_number(&self, all: &[&Changes]) -> Result<Vec<Vec<AttemptId>>> {
        if all.iter().all(|changes| changes.is_empty()) {
            return Ok(vec![Vec::new(); all.len()]);
        }
        // Classmates' right answers are often the same bytes, which need writing only once.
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
