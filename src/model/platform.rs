//! What is known about the course on a *platform*, which is LTI's word for Moodle or Canvas: its
//! people, its gradebook's columns, and the scores on their way there.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{FolderId, Points, ProblemId, SetId, UserId};

/// Names one course on one platform. Everything that is stored about a platform is stored under
/// this key, so that another course never inherits people or columns from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CourseKey {
    pub issuer: String,
    pub client_id: String,
    /// The platform's id for the course.
    pub context: String,
}

/// The addresses of a course's services, and what the tool may do with them. Both are learned from
/// launches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Services {
    pub members_url: Option<String>,
    /// The list of the tool's columns in the gradebook.
    pub columns_url: Option<String>,
    /// The OAuth scopes that the platform offers for the gradebook.
    pub grade_scopes: BTreeSet<String>,
}

/// What a person is in the platform's course.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Learner,
    /// A teacher, an assistant, a course designer or an administrator.
    Teacher,
    /// The account that Canvas makes for a teacher's "Student View".
    TestStudent,
    /// For example a guest or an observer.
    Other,
}

/// A person, as a launch or the member list describes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub user: UserId,
    pub name: String,
    /// The school's own id for the person: Moodle's "ID number", or Canvas's "SIS ID".
    pub id_number: Option<String>,
    /// The custom parameter `user_id`, which only a launch carries.
    pub custom_id: Option<String>,
    pub role: Role,
}

/// All that is stored about a person in the platform's course.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Member {
    pub user: UserId,
    pub name: String,
    pub id_number: Option<String>,
    pub custom_id: Option<String>,
    /// The role in the member list, or `None` if no list has had this person.
    pub listed_role: Option<Role>,
    /// The role in the person's last launch, or `None` if they have not launched.
    pub launched_role: Option<Role>,
    /// Whether the latest member list lacked the person, or marked them as inactive.
    pub has_left: bool,
    /// The student whose page this person's launches open.
    pub student: Option<FolderId>,
}

impl Member {
    /// Whether the person is a learner according to both the list and their last launch. Neither is
    /// enough alone: Moodle lists a non-editing teacher as a learner, and gives the role of a
    /// learner to a teacher who is previewing the course as a student.
    pub fn is_learner(&self) -> bool {
        let mut roles = [self.listed_role, self.launched_role].into_iter().flatten();
        roles.all(|role| role == Role::Learner)
    }
}

/// What one activity on the platform opens, and what its column is graded on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    Problem(ProblemId),
    Set(SetId),
}

impl Activity {
    pub fn problem(&self) -> Option<&ProblemId> {
        match self {
            Self::Problem(id) => Some(id),
            Self::Set(_) => None,
        }
    }
}

impl std::fmt::Display for Activity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Problem(id) => write!(f, "the problem {id}"),
            Self::Set(id) => write!(f, "the set {id}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(pub i64);

/// A column of the platform's gradebook, which LTI calls a line item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub id: ColumnId,
    pub url: String,
    /// The name of a problem or a set, as the platform's activity gives it.
    pub written_name: String,
    /// What this name meant when the column was first seen. A problem has its current name here.
    pub activity: Option<Activity>,
}

/// What one cell of the platform's gradebook should show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grade {
    /// No grade. This takes back a score, for example a zero after the student got an extension.
    Blank,
    Score {
        points: Points,
        worth: Points,
    },
}

impl Grade {
    /// The share of the maximum. Platforms scale each score to their own column's maximum.
    pub fn fraction(self) -> Option<f64> {
        match self {
            Self::Blank => None,
            Self::Score { points, worth } => Some(points.as_f64() / worth.as_f64()),
        }
    }
}

impl std::fmt::Display for Grade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Blank => f.write_str("no grade"),
            Self::Score { points, worth } => write!(f, "{points} of {worth}"),
        }
    }
}

/// A grade, with the time at which the work that earned it was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DatedGrade {
    pub grade: Grade,
    /// `None` if the student has handed nothing in.
    pub handed_in: Option<Timestamp>,
}

/// Where a grade in the outbox stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Delivery {
    /// The grade stays here until the teacher runs `lti sync`, because `send_grades` is "manual".
    AwaitsSync,
    Waiting,
    /// The grade would undo one that was sent, for a reason that the ledger does not record.
    KeptBack,
    Sent,
    Refused,
    /// The platform shows a grade that dropjudge did not send, so that grade is left in place.
    ChangedByHand,
}

/// One person's grade in one column, and how sending it has gone. The outbox has one entry for each
/// cell of the gradebook, so a newer grade replaces an older one that was never sent.
#[derive(Clone, Debug, PartialEq)]
pub struct OutboxEntry {
    pub column: ColumnId,
    pub user: UserId,
    pub wanted: DatedGrade,
    pub delivery: Delivery,
    /// The earliest time for the next try.
    pub next_try: Timestamp,
    /// How many tries in a row have failed.
    pub failures: u32,
    /// Why the last try failed, in words for the teacher.
    pub reason: Option<String>,
    pub past: PastSends,
}

/// What earlier sends have left in one cell of the platform's gradebook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PastSends {
    /// The last grade that the platform confirmed.
    pub taken: Option<DatedGrade>,
    /// The fractions that the cell may show without anyone having changed it by hand: that of
    /// `taken`, and those of later sends whose replies may have been lost.
    pub own_fractions: Vec<f64>,
    pub last_time: Option<Timestamp>,
    /// For a set's column, the problems that `taken` was made of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems_in_set: Vec<ProblemId>,
}

/// A failure that concerns the whole platform, and so pauses all sending.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outage {
    pub cause: String,
    /// How many tries in a row have failed.
    pub failures: u32,
    /// When the daemon tries again.
    pub next_try: Timestamp,
    /// The end of a pause that the platform asked for. Not even `lti sync` sends before then.
    pub requested_pause: Option<Timestamp>,
}

/// How many grades in the outbox are in each state. It is part of `status --json`, so fields may be
/// added, but never renamed or removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct OutboxCounts {
    pub sent: usize,
    /// This includes the grades that wait for `lti sync`, and those that are kept back.
    pub waiting: usize,
    pub refused: usize,
    pub changed_by_hand: usize,
}

impl std::fmt::Display for OutboxCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sent = crate::text::count(self.sent, "score");
        write!(
            f,
            "{sent} sent, {} waiting, {} refused",
            self.waiting, self.refused
        )?;
        if self.changed_by_hand > 0 {
            write!(f, ", {} changed by hand", self.changed_by_hand)?;
        }
        Ok(())
    }
}
