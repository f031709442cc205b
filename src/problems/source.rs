//! What a problem's folder says. Everything here is known once the folder is read, and no later
//! step changes it.

use std::path::PathBuf;

use jiff::Timestamp;

use super::Examples;
use super::layout::CaseOrder;
use crate::config::ProblemSettings;
use crate::grading::TeacherPrograms;
use crate::model::{CaseId, Digest, Handout, ProblemId, ShownPath};
use crate::names::CaseIndex;
use crate::workspace::Identity;

/// The part of a problem that is the same at every step, and is valid even while the problem is set
/// aside.
pub struct ProblemSource {
    pub id: ProblemId,
    pub path: PathBuf,
    /// If `problem.toml` has a fault, these are the settings that could be salvaged from it.
    pub settings: ProblemSettings,
    /// The path of `problem.toml`, whether or not that file exists.
    pub settings_path: ShownPath,
    /// The teacher's programs, and the rules by which they are run.
    pub roles: TeacherPrograms,
    pub examples: Examples,
    /// The statement and the attachments.
    pub handout: Handout,
    /// False before `opens`, and while the settings cannot be read. Students then hear nothing of
    /// the problem.
    pub is_open: bool,
    /// Every case, even one that is set aside, so that files for a broken case are still stored on
    /// time.
    pub known: Vec<KnownCase>,
    pub order: CaseOrder,
    /// Finds the case that a student's file name refers to.
    pub index: CaseIndex,
    /// The folder's identity on disk, by which it is recognised after a rename.
    pub(super) identity: Option<Identity>,
}

/// A case that has an input file, whether or not the case is valid.
pub struct KnownCase {
    pub id: CaseId,
    pub input_path: ShownPath,
    /// The answer file, if the teacher wrote one.
    pub answer_file: Option<PathBuf>,
    /// The digest of the input, or `None` if the input could not be read.
    pub(super) input: Option<Digest>,
    /// When the input file last changed.
    pub(super) changed: Timestamp,
    /// When each folder above the input last changed. A folder is named by the prefix that it gives
    /// to case ids, such as `secret/`.
    pub(super) folders_changed: Vec<(String, Timestamp)>,
}

impl ProblemSource {
    /// The ids of all cases, shared and personal, including those that are set aside.
    pub fn case_ids(&self) -> impl Iterator<Item = &CaseId> {
        self.known
            .iter()
            .map(|case| &case.id)
            .chain(&self.settings.personal)
    }

    /// Whether the portal shows the problem. A problem that is set aside still takes files, so that
    /// they are on time.
    pub fn is_offered(&self) -> bool {
        self.is_open && self.case_ids().next().is_some()
    }

    /// The date that problems are sorted by: the deadline, or else the opening.
    pub fn date(&self) -> Option<Timestamp> {
        self.settings
            .deadline
            .or(self.settings.opens)
            .map(|moment| moment.at)
    }
}
