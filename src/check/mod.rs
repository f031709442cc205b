//! Judging one output against one case: the verdict, the diff and the likely reason.
//!
//! The verdict comes from the comparison alone. Diffs and hints only explain it.

mod compare;
mod diagnose;
pub mod diff;
mod findings;
mod icpc;
mod key;
mod slips;

pub use compare::Comparison;
pub use diagnose::{Diagnosis, JudgedOutput, Suspect, TeachersMistake};
pub use findings::{Counterexample, Findings};
pub use icpc::IcpcFlags;
pub use key::{AnswerKey, Solved};

use serde::{Deserialize, Serialize};

use crate::model::{Digest, Hint, Message, Usage, Verdict};
use crate::text::Guess;

/// The small part of a judgement, which every pass needs.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// The output's fingerprint, if there was an output to compare.
    #[serde(alias = "print")]
    pub fingerprint: Option<Digest>,
    pub slip: Option<Hint>,
    /// What happened, in a sentence, where the verdict does not say it all.
    pub remark: Option<Message>,
    /// Set if the file was neither UTF-8 nor marked.
    #[serde(default)]
    pub read_as: Option<Guess>,
    pub usage: Option<Usage>,
}

impl Finding {
    pub fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            fingerprint: None,
            slip: None,
            remark: None,
            read_as: None,
            usage: None,
        }
    }

    pub fn remarking(verdict: Verdict, remark: impl Into<Message>) -> Self {
        Self {
            remark: Some(remark.into()),
            ..Self::bare(verdict)
        }
    }
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub finding: Finding,
    /// Only a report needs it. Its size is bounded whatever the output's.
    pub diff: Option<diff::Diff>,
}

impl From<Finding> for Judgement {
    fn from(finding: Finding) -> Self {
        Self {
            finding,
            diff: None,
        }
    }
}
