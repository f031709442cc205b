//! `problems/` in, the problems and their cases out.

mod case;
mod case_cache;
mod definition;
mod examples;
mod files;
mod handout;
mod layout;
mod loader;
mod package;
mod plan;
mod programs;
mod renames;
mod revisions;
mod vetting;

pub use case::MAX_INPUT_BYTES;
pub use examples::{Example, Examples};
pub use loader::Loader;
pub use renames::Aliases;
pub use revisions::PERSONAL_REVISION;
pub use vetting::VettingStep;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::check::AnswerKey;
use crate::config::{Config, Languages, ProblemSettings};
use crate::grading::{Case, Problem, Roles, Task};
use crate::model::{CaseId, Digest, Handout, Moment, Notice, ProblemId, RevisionId, ShownPath, Target};
use crate::names::{self, CaseIndex};
use crate::text::{self, Guess};
use crate::workspace::{Identity, ReadRules, Wait};

#[derive(Default)]
pub struct Catalog {
    pub folders: Vec<ProblemFolder>,
    pub notices: Vec<Notice>,
    /// The files that were neither UTF-8 nor marked.
    pub guesses: Vec<(ShownPath, Guess)>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
    /// Changes whenever a student's results could.
    pub change_hash: u64,
    /// Earlier names of problems, under which attempts are stored or students have folders.
    pub aliases: Aliases,
    pub library: Arc<Library>,
}

/// What a need may name, by digest.
#[derive(Clone, Default)]
pub struct Library {
    pub keys: HashMap<Digest, Arc<AnswerKey>>,
    pub blobs: HashMap<Digest, Arc<[u8]>>,
}

impl Library {
    pub fn add(&mut self, key: &Arc<AnswerKey>) {
        self.keys.insert(key.digest, key.clone());
        self.blobs.extend([
            (key.input_blob.digest, key.input.clone()),
            (key.answer_blob.digest, key.answer.clone()),
        ]);
    }
}

/// A problem, and the folder that it was read from.
pub struct ProblemFolder {
    pub id: ProblemId,
    pub path: PathBuf,
    pub settings: ProblemSettings,
    /// Where the settings are, or would be.
    pub settings_path: ShownPath,
    /// It has no cases while it is set aside.
    pub problem: Problem,
    /// False while it is set aside.
    pub has_personal_cases: bool,
    pub roles: Roles,
    pub examples: Examples,
    pub handout: Handout,
    /// Whether one of its files, or a run of the teacher's programs, has yet to be finished.
    pub is_waiting: bool,
    /// False before `opens`, and while its settings cannot be read. Students then hear nothing of it.
    pub is_open: bool,
    /// Every case, valid or set aside, so that files for a broken case are still stored on time.
    pub known: Vec<KnownCase>,
    pub index: CaseIndex,
    /// The input that each case has now.
    pub revisions: HashMap<CaseId, RevisionId>,
    pub first_release_languages: Languages,
    identity: Option<Identity>,
}

pub struct KnownCase {
    pub id: CaseId,
    pub input_path: ShownPath,
    /// The teacher's own.
    pub answer_file: Option<PathBuf>,
    /// What its input is known by, if that could be read.
    input: Option<Digest>,
    /// When its input file last changed.
    changed: Timestamp,
    /// When the folders between the problem and the input last changed, by their part of the id.
    folders_changed: Vec<(String, Timestamp)>,
}

impl Catalog {
    /// As it is now, with no history, and before the teacher's programs have vetted it.
    pub fn read(config: &Config) -> Self {
        Loader::default().load(config, &ReadRules::default())
    }

    /// In any letter case, where only one fits.
    pub fn named(&self, name: &str) -> Option<&ProblemFolder> {
        names::find_by_name(&self.folders, name, |folder| folder.id.as_str())
    }

    /// The problem that a folder of a student's is for, which may bear an earlier name.
    pub fn for_folder(&self, name: &str) -> Option<&ProblemFolder> {
        self.named(name).or_else(|| self.named(self.aliases.for_folder(name)?.as_str()))
    }

    /// A problem by a name that the teacher typed.
    pub fn find(&self, typed: &str) -> anyhow::Result<&ProblemFolder> {
        self.named(typed.trim_end_matches('/')).ok_or_else(|| {
            let known = text::list(self.folders.iter().map(|folder| &folder.id), 20);
            let remedy = if known.is_empty() {
                "make its folder first".into()
            } else {
                format!("the problems are {known}")
            };
            anyhow::anyhow!("there is no problem `{}`; {remedy}", text::visible(typed))
        })
    }

    /// The problems that students have results for.
    pub fn graded(&self) -> impl Iterator<Item = &ProblemFolder> {
        self.open().filter(|folder| folder.has_cases())
    }

    pub fn open(&self) -> impl Iterator<Item = &ProblemFolder> {
        self.folders.iter().filter(|folder| folder.is_open)
    }

    /// The problems that are ready and have yet to open, each with its time.
    pub fn upcoming(&self) -> impl Iterator<Item = (&ProblemFolder, Moment)> {
        let shut = self.folders.iter().filter(|folder| !folder.is_open && folder.has_cases());
        shut.filter_map(|folder| Some((folder, folder.settings.opens?)))
    }

    /// As [`Self::find`], for a command that needs its results.
    pub fn find_opened(&self, typed: &str) -> anyhow::Result<&ProblemFolder> {
        let found = self.find(typed)?;
        match self.upcoming().find(|(folder, _)| folder.id == found.id) {
            Some((_, opens)) => anyhow::bail!("{} has no results until it opens, at {opens}", found.id),
            None => Ok(found),
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = (&ProblemFolder, &Case)> {
        self.folders.iter().flat_map(|folder| folder.problem.cases.iter().map(move |case| (folder, case)))
    }

    /// The teacher's own.
    pub fn answer_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().flat_map(|folder| &folder.known).filter_map(|case| case.answer_file.as_ref())
    }
}

impl ProblemFolder {
    pub fn takes_programs(&self) -> bool {
        self.problem.task.program_rules().is_some()
    }

    /// A program gets its secret inputs only as it runs, and an interactor's input is the secret itself.
    pub fn hands_out(&self, case: &Case) -> bool {
        self.is_open
            && match self.problem.task {
                Task::Outputs(_) => true,
                Task::Programs(..) => !case.is_secret,
                Task::Interactive(..) => false,
            }
    }

    /// Whether the portal shows it. One that is set aside still takes files, so that they are on time.
    pub fn is_offered(&self) -> bool {
        self.is_open && self.case_ids().next().is_some()
    }

    /// What problems are listed by: the deadline, or else the opening.
    pub fn date(&self) -> Option<Timestamp> {
        self.settings.deadline.or(self.settings.opens).map(|moment| moment.at)
    }

    /// False while the problem, or that case, is set aside or not open.
    pub fn can_judge(&self, target: &Target) -> bool {
        let cases = &self.problem.cases;
        match target {
            _ if !self.is_open => false,
            Target::Output(id) if self.settings.personal.contains(id) => self.has_personal_cases,
            Target::Output(_) if cases.len() == self.known.len() => true,
            Target::Output(id) => cases.binary_search_by(|case| case.id.cmp(id)).is_ok(),
            Target::Program => self.has_cases(),
        }
    }

    pub fn case_ids(&self) -> impl Iterator<Item = &CaseId> {
        self.known.iter().map(|case| &case.id).chain(&self.settings.personal)
    }

    /// Those that are not set aside.
    pub fn valid_case_ids(&self) -> impl Iterator<Item = &CaseId> {
        let personal = self.settings.personal.iter().filter(|_| self.has_personal_cases);
        self.problem.cases.iter().map(|case| &case.id).chain(personal)
    }

    pub fn has_cases(&self) -> bool {
        self.valid_case_ids().next().is_some()
    }
}
