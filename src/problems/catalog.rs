//! All of the problems at one step of loading, and the ways to look one up.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::steps::AnyStep;
use super::{Aliases, Loader, NameHistory, ProblemFolder, ReadProblem, SetCheck, VettedProblem};
use crate::check::AnswerKey;
use crate::config::Config;
use crate::grading::Case;
use crate::model::{Digest, Moment, Notice, ProblemId, ShownPath};
use crate::names;
use crate::text::{self, Guess};
use crate::workspace::{ReadRules, Wait};

/// The problems of a course. A plain `Catalog` has been through every step, and is what students
/// are graded against.
pub struct Catalog<P = ProblemFolder> {
    pub folders: Vec<P>,
    pub notices: Vec<Notice>,
    /// The files whose encoding had to be guessed, because they were not UTF-8 and had no byte
    /// order mark.
    pub guesses: Vec<(ShownPath, Guess)>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
    /// Changes whenever a student's results could.
    pub change_hash: u64,
    /// The former names of problems, under which attempts may be stored or students may have
    /// folders. This is filled in by the last step.
    pub aliases: Aliases,
    pub sets: SetCheck,
    pub library: Arc<Library>,
}

pub type ReadCatalog = Catalog<ReadProblem>;
pub type VettedCatalog = Catalog<VettedProblem>;

/// The answer keys and the teacher's files, by digest. The grader's needs name files only by
/// digest, and are resolved here.
#[derive(Clone, Default)]
pub struct Library {
    pub keys: HashMap<Digest, Arc<AnswerKey>>,
    pub blobs: HashMap<Digest, Arc<[u8]>>,
}

impl Library {
    /// Adds an answer key, with its input and its answer.
    pub fn add(&mut self, key: &Arc<AnswerKey>) {
        self.keys.insert(key.digest, key.clone());
        self.blobs.insert(key.input_blob.digest, key.input.clone());
        self.blobs
            .insert(key.answer_blob.digest, key.answer.clone());
    }
}

impl<P> Default for Catalog<P> {
    fn default() -> Self {
        Self {
            folders: Vec::new(),
            notices: Vec::new(),
            guesses: Vec::new(),
            wait: None,
            change_hash: 0,
            aliases: Aliases::default(),
            sets: SetCheck::default(),
            library: Arc::default(),
        }
    }
}

impl<P: AnyStep> Catalog<P> {
    /// Finds the problem with this name. Letter case is ignored, provided that only one problem
    /// then fits.
    pub fn named(&self, name: &str) -> Option<&P> {
        names::find_by_name(&self.folders, name, |folder| folder.source().id.as_str())
    }

    /// Finds a problem by a name that the teacher typed. The error lists the problems that there
    /// are.
    pub fn find(&self, typed: &str) -> Result<&P> {
        self.named(typed.trim_end_matches('/')).ok_or_else(|| {
            let names = || {
                self.folders
                    .iter()
                    .map(|folder| folder.source().id.as_str())
            };
            let remedy = match text::nearest(typed, names()) {
                Some(nearest) if text::is_alike(typed, nearest) => {
                    format!("did you mean `{}`?", text::visible(nearest))
                }
                Some(_) => format!("the problems are {}", text::list(names(), 20)),
                None => "make its folder first".into(),
            };
            anyhow!("there is no problem `{}`; {remedy}", text::visible(typed))
        })
    }

    /// Like [`Self::find`], but refuses a problem that has no results because it has yet to open.
    pub fn find_opened(&self, typed: &str) -> Result<&P> {
        let found = self.find(typed)?;
        let id = &found.source().id;
        match self
            .upcoming()
            .find(|(folder, _)| folder.source().id == *id)
        {
            Some((_, opens)) => bail!("{id} has no results until it opens, at {opens}"),
            None => Ok(found),
        }
    }

    /// The problems that have cases but have yet to open, each with the time at which it opens.
    pub fn upcoming(&self) -> impl Iterator<Item = (&P, Moment)> {
        let unopened = self
            .folders
            .iter()
            .filter(|folder| !folder.source().is_open && folder.has_cases());
        unopened.filter_map(|folder| Some((folder, folder.source().settings.first_opening()?)))
    }

    /// Takes the problems out, and returns them with an empty catalog for the next step to fill.
    pub(super) fn begin_step<Next>(self) -> (Vec<P>, Catalog<Next>) {
        let Self {
            folders,
            notices,
            guesses,
            wait,
            change_hash,
            aliases,
            sets,
            library,
        } = self;
        (
            folders,
            Catalog {
                folders: Vec::new(),
                notices,
                guesses,
                wait,
                change_hash,
                aliases,
                sets,
                library,
            },
        )
    }
}

impl ReadCatalog {
    /// Reads `problems/` once. This runs no program, and does not open the store.
    pub fn read(config: &Config) -> Self {
        Self::read_with_history(config, &NameHistory::default())
    }

    /// Like [`Self::read`], but a problem that has been renamed also stays in its set.
    pub fn read_with_history(config: &Config, names: &NameHistory) -> Self {
        Loader::default().load(config, &ReadRules::default(), names)
    }

    /// Like [`Self::read`], but as if no problem had groups. A group with no cases would set its
    /// problem aside, and `gen` must be able to make that group's first cases.
    pub fn read_without_groups(config: &Config) -> Self {
        Loader::ignoring_scorings().load(config, &ReadRules::default(), &NameHistory::default())
    }
}

impl Catalog {
    /// Finds the problem that a student's folder is named after. The folder may have a former name
    /// of the problem.
    pub fn for_folder(&self, name: &str) -> Option<&ProblemFolder> {
        self.named(name)
            .or_else(|| self.named(self.aliases.for_folder(name)?.as_str()))
    }

    /// Whether a set lists a name that led to no problem while the problems were read, and has since
    /// turned out to be a problem's former name.
    pub fn has_stale_sets(&self) -> bool {
        let is_renamed = |name: &ProblemId| self.aliases.for_folder(name.as_str()).is_some();
        self.sets.missing.iter().any(is_renamed)
    }

    pub fn open(&self) -> impl Iterator<Item = &ProblemFolder> {
        self.folders.iter().filter(|folder| folder.is_open)
    }

    /// The problems that students have results for.
    pub fn graded(&self) -> impl Iterator<Item = &ProblemFolder> {
        self.open().filter(|folder| folder.has_cases())
    }

    /// The sound shared cases of every problem.
    pub fn cases(&self) -> impl Iterator<Item = (&ProblemFolder, &Case)> {
        self.folders
            .iter()
            .flat_map(|folder| folder.problem.cases.iter().map(move |case| (folder, case)))
    }

    /// The answer files that the teacher wrote, including those of cases that are set aside.
    pub fn answer_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders
            .iter()
            .flat_map(|folder| &folder.known)
            .filter_map(|case| case.answer_file.as_ref())
    }
}
