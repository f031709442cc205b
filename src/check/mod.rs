//! Judges one output against one case: the verdict, the diff and the likely reason.
//!
//! The entry point is [`AnswerKey::judge`]. The verdict comes from `compare` alone, which uses
//! `icpc` for that format's flags. The other parts only explain a verdict. `diff` shows the wrong
//! lines, `slips` recognises common mistakes in a single output, and `diagnose` matches all of a
//! student's outputs against known wrong programs. `extra_text` tells an answer from the debugging
//! lines around it. `findings` holds the result of the search for a failing program's cause.

mod compare;
mod diagnose;
pub mod diff;
mod extra_text;
mod findings;
mod icpc;
mod key;
mod slips;

pub use compare::Comparison;
pub use diagnose::{Diagnosis, JudgedOutput, Suspect, TeachersMistake};
pub use extra_text::{AnswerStatus, ExtraText};
pub use findings::{Counterexample, Findings};
pub use icpc::IcpcFlags;
pub use key::{AnswerKey, Solved};

use serde::{Deserialize, Serialize};

use crate::model::{Digest, Hint, Message, Usage, Verdict};
use crate::text::Guess;

/// A verdict with its short explanations. Every grading pass needs these, so they are kept apart
/// from the diff, which is larger and is needed only for reports.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// A hash of the output that ignores spacing, if there was an output to compare. It is used to
    /// match the output with known mistakes and with classmates' outputs.
    #[serde(alias = "print")]
    pub fingerprint: Option<Digest>,
    /// A hint at a common mistake, if one was recognised.
    pub slip: Option<Hint>,
    /// A sentence that adds to the verdict, such as the limit that a run went over.
    pub remark: Option<Message>,
    /// The encoding that was guessed, if the file was not UTF-8 and had no byte-order mark.
    #[serde(default)]
    pub read_as: Option<Guess>,
    pub usage: Option<Usage>,
}

impl Finding {
    /// A verdict with nothing to explain it.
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

/// The full result of comparing an output with an answer.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub finding: Finding,
    /// The wrong lines, for a report. A diff stays small however large the output is.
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
