//! Everything that the judge found out about one student, secrets included.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Terms;
use crate::check::{AnswerKey, Finding};
use crate::model::{CaseId, Digest, Notice, Points, ProblemId, StudentId};

pub struct StudentRecord {
    pub student: Student,
    pub problems: Vec<ProblemRecord>,
    /// About the student's own files.
    pub notices: Vec<Notice>,
    pub teacher_notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Student {
    pub id: StudentId,
    /// From the roster.
    pub name: Option<String>,
    pub canvas_id: Option<String>,
    pub moodle_ids: Vec<String>,
}

pub struct ProblemRecord {
    pub id: ProblemId,
    pub score: Score,
    pub terms: Terms,
    /// The source file that counts, where the problem takes programs.
    pub program: Option<String>,
    pub cases: Vec<CaseRecord>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Score {
    pub passed: usize,
    pub total: usize,
    pub points: Points,
    pub worth: Points,
}

pub struct CaseRecord {
    pub id: CaseId,
    pub key: Arc<AnswerKey>,
    pub is_secret: bool,
    /// False for a case that came after the deadline.
    pub is_scored: bool,
    pub tally: Tally,
    pub finding: Finding,
    /// What the judgement's detail is kept under, if it has any.
    pub judgement: Option<Digest>,
}

/// The attempts at one case, or at one problem that takes programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Tally {
    pub stored: u32,
    pub counted: Option<Counted>,
    /// Late ones that came after the one that counts.
    pub late_since: u32,
    pub over_limit: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Counted {
    /// From 1.
    pub number: u32,
    pub is_late: bool,
    /// Only where the time was held against a deadline.
    pub arrived: Option<Timestamp>,
}

impl Tally {
    pub fn is_late(&self) -> bool {
        self.counted.is_some_and(|counted| counted.is_late)
    }
}
