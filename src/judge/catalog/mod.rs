//! The problems and their cases, as `problems/` has them now.

mod case;
mod layout;
mod loader;
mod revisions;

pub use case::MAX_INPUT_BYTES;
pub use loader::Loader;

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use crate::check::AnswerKey;
use crate::config::{Accepts, Config, ProblemSettings};
use crate::model::{CaseId, Notice, ProblemId, RevisionId, ShownPath};
use crate::names::{self, CaseIndex};
use crate::scoring::Revision;
use crate::text;
use crate::workspace::{ReadRules, Wait};

#[derive(Default)]
pub struct Catalog {
    pub problems: Vec<Problem>,
    pub notices: Vec<Notice>,
    /// Set if a file was not ready to be read.
    pub wait: Option<Wait>,
    /// Changes whenever a student's results could.
    pub change_hash: u64,
}

pub struct Problem {
    pub id: ProblemId,
    pub folder: PathBuf,
    pub settings: ProblemSettings,
    /// Where the settings are, or would be.
    pub settings_path: ShownPath,
    /// The valid ones, in order. There are none while the settings are broken.
    pub cases: Vec<Case>,
    /// All of them, valid or set aside, so that files for a broken case are still stored on time.
    pub known: Vec<(CaseId, Option<RevisionId>)>,
    pub index: CaseIndex,
}

pub struct Case {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    pub input_path: ShownPath,
    /// The teacher's own.
    pub answer_file: Option<PathBuf>,
    /// Oldest first.
    pub revisions: Vec<Revision>,
    /// When its input file last changed.
    changed: Timestamp,
    /// When the folders between the problem and the input last changed, by their part of the id.
    folders_changed: Vec<(String, Timestamp)>,
}

impl Catalog {
    /// As it is now, with no history.
    pub fn read(config: &Config) -> Self {
        Loader::default().load(config, &ReadRules::default())
    }

    /// In any letter case, where only one fits.
    pub fn problem(&self, name: &str) -> Option<&Problem> {
        names::find_by_name(&self.problems, name, |problem| problem.id.as_str())
    }

    /// A problem by a name that the teacher typed.
    pub fn find(&self, typed: &str) -> anyhow::Result<&Problem> {
        self.problem(typed.trim_end_matches('/')).ok_or_else(|| {
            let known = text::list(self.problems.iter().map(|problem| &problem.id), 20);
            let remedy = if known.is_empty() {
                "make its folder first".into()
            } else {
                format!("the problems are {known}")
            };
            anyhow::anyhow!("there is no problem `{}`; {remedy}", text::visible(typed))
        })
    }

    /// The problems that students have results for.
    pub fn graded(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| !problem.cases.is_empty())
    }

    pub fn cases(&self) -> impl Iterator<Item = (&Problem, &Case)> {
        self.problems.iter().flat_map(|problem| problem.cases.iter().map(move |case| (problem, case)))
    }
}

impl Problem {
    pub fn takes_programs(&self) -> bool {
        self.settings.accepts == Accepts::Programs
    }
}
