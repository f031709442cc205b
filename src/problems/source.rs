//! What a problem's folder says. Everything here is known once the folder is read, and no later
//! step changes it.

use std::path::PathBuf;

use jiff::Timestamp;

use super::Examples;
use super::layout::CaseOrder;
use crate::config::ProblemSettings;
use crate::grading::{TeacherPrograms, Terms};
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
    /// False until the problem opens for anyone, and while the settings cannot be read. Students then
    /// hear nothing of the problem. See also [`Self::access`].
    pub is_open: bool,
    /// The time that the opening times were compared with.
    pub(super) read_at: Timestamp,
    /// Every case, even one that is set aside, so that files for a broken case are still stored on
    /// time.
    pub known: Vec<KnownCase>,
    pub order: CaseOrder,
    /// Finds the case that a student's file name refers to.
    pub index: CaseIndex,
    /// The folder's identity on disk, by which it is recognised after a rename.
    pub(super) identity: Option<Identity>,
}

/// How much of a problem one student may see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The problem has not opened for them, so they hear nothing of it.
    Closed,
    /// The problem is timed, and they see only its name until they start.
    NotStarted,
    Open,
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

    pub fn access(&self, terms: &Terms) -> Access {
        if !self.is_open || terms.opens.is_some_and(|opens| opens.at > self.read_at) {
            Access::Closed
        } else if terms.awaits_start() {
            Access::NotStarted
        } else {
            Access::Open
        }
    }

    /// Whether every student may see the whole problem.
    pub fn is_public(&self) -> bool {
        self.is_open && !self.settings.is_timed() && self.next_opening().is_none()
    }

    /// The next time at which the problem opens for the class or for a section.
    pub fn next_opening(&self) -> Option<Timestamp> {
        let times = self.settings.written.openings().flatten().map(|it| it.at);
        times.filter(|time| *time > self.read_at).min()
    }

    /// The date that problems are sorted by: the deadline, or else the opening.
    pub fn date(&self) -> Option<Timestamp> {
        let date = self.settings.deadline().or(self.settings.first_opening());
        date.map(|moment| moment.at)
    }
}
