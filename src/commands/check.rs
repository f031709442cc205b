//! `check`: judges one output for a built-in puzzle, with no workspace.

use std::sync::Arc;

use crate::check::{AnswerKey, Comparison, Finding, Judgement, Solved};
use crate::config::DEFAULT_MAX_FILE_MIB;
use crate::grading::{CaseRecord, CompareSpec, Judged, ProblemRecord, Tally};
use crate::model::{CaseId, ProblemId, Verdict};
use crate::puzzle::{Input, Puzzle};
use crate::report::view::Details;
use crate::report::{CaseView, cases};

/// The size limit that a workspace has by default.
pub const MAX_OUTPUT_BYTES: u64 = DEFAULT_MAX_FILE_MIB << 20;

pub enum Output {
    /// The contents of the output. If the output is too large, the caller need only read one byte
    /// more than [`MAX_OUTPUT_BYTES`].
    Bytes(Vec<u8>),
    /// The path names a folder, a device or the like, which is not read.
    NotAFile,
}

/// Gives the verdict, diff and hints that the output would get in a course. `name` labels the
/// result.
pub fn check_output(
    puzzle: &'static dyn Puzzle,
    input: Box<dyn Input>,
    name: &str,
    output: &Output,
) -> CaseView {
    let key = AnswerKey::from_solver(
        Solved::new(puzzle, input),
        Comparison::Lines,
        Default::default(),
    );
    let Judgement { finding, diff } = judge(&key, output);
    // A case refers to its diff by a `CompareSpec`. The lookup below always returns the one diff
    // that there is, so any value will do here.
    let comparison = CompareSpec {
        key: key.digest,
        output: key.answer_blob,
    };
    let case = CaseRecord {
        id: CaseId::new(name),
        key: Arc::new(key),
        is_secret: false,
        is_scored: true,
        is_first_verdict: false,
        is_new: true,
        tally: Tally::default(),
        judged: Judged {
            diff: Some(comparison),
            ..finding.into()
        },
    };
    let record = ProblemRecord::of_one_case(ProblemId::new(puzzle.name()), case);
    let mut views = cases::for_teacher(&record, Details::all(&|_| diff.clone()));
    views.remove(0)
}

fn judge(key: &AnswerKey, output: &Output) -> Judgement {
    match output {
        Output::NotAFile => Finding::bare(Verdict::Invalid).into(),
        Output::Bytes(bytes) if bytes.len() as u64 > MAX_OUTPUT_BYTES => Finding::remarking(
            Verdict::OutputLimit,
            format!("The limit is {DEFAULT_MAX_FILE_MIB} MiB."),
        )
        .into(),
        Output::Bytes(bytes) => key.judge(bytes),
    }
}
