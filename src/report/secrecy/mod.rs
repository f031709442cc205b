//! The one place that decides what a student is shown of their record.
//!
//! [`student_view`] builds the view from the parts that it names, and leaves out everything else.
//! To keep it so, this file never uses `..` to fill a struct, and never uses `_` to match a
//! variant. A new field of a view, or a new kind of message, then fails to compile until someone
//! decides here who may see it.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::cases::{self, Visibility};
use super::view::{CaseView, Details, Explanation, ProblemView, StudentView};
use crate::check::{Counterexample, Findings};
use crate::grading::{CaseRecord, ProblemRecord, SearchState, StudentRecord};
use crate::model::message::{Insight, Slip, Trouble};
use crate::model::{Hint, Message, Verdict};

/// Makes the view that a student's reports and pages are rendered from.
pub(super) fn student_view(record: &StudentRecord, details: Details) -> StudentView {
    StudentView {
        student: record.student.clone(),
        problems: record
            .problems
            .iter()
            .map(|problem| problem_view(problem, details))
            .collect(),
        notices: record.notices.clone(),
        own_notices: record.notices.len(),
    }
}

impl ProblemView {
    /// Makes a student's view of a record that stands alone, such as that of a try.
    pub fn for_student(record: &ProblemRecord, details: Details) -> Self {
        problem_view(record, details)
    }
}

fn problem_view(record: &ProblemRecord, details: Details) -> ProblemView {
    let search = search_state(record);
    let cases = cases::of(
        record,
        Visibility {
            is_open,
            search: &search,
        },
        details,
    );
    let cases = cases.into_iter().zip(&record.cases).map(|(view, case)| {
        if is_open(case) {
            open_case(view, record)
        } else {
            secret_case(view, record)
        }
    });
    ProblemView {
        id: record.id.clone(),
        set: record.terms.set.clone(),
        score: record.score,
        groups: record.groups.clone(),
        terms: super::terms::sentences(record),
        program: record.program.clone().map(Box::new),
        cases: cases.collect(),
        search,
        wrong_outputs: None,
        traces: None,
    }
}

/// Whether the student may see a case's details. A compile error is shown even on a secret case,
/// because the compiler never saw the case.
fn is_open(case: &CaseRecord) -> bool {
    !case.is_secret || case.verdict() == Verdict::CompileError
}

fn secret_case(view: CaseView, record: &ProblemRecord) -> CaseView {
    let hints = view
        .hints
        .into_iter()
        .filter(|hint| record.hints_at_secret_cases && hint.holds_nothing_of_a_case());
    CaseView {
        id: view.id,
        verdict: view.verdict,
        is_secret: view.is_secret,
        is_scored: view.is_scored,
        tally: view.tally,
        hints: hints.collect(),
        remarks: Box::default(),
        // A program could spell out the input in the time or the memory that it uses.
        usage: None,
        revision: 0,
        explanation: None,
    }
}

fn open_case(view: CaseView, record: &ProblemRecord) -> CaseView {
    // The cause of a judge's error may name the teacher's files.
    let remarks = if view.verdict == Verdict::JudgeError {
        Vec::new()
    } else {
        view.remarks.into()
    };
    CaseView {
        id: view.id,
        verdict: view.verdict,
        is_secret: view.is_secret,
        is_scored: view.is_scored,
        tally: view.tally,
        hints: open_hints(view.hints),
        remarks: open_messages(remarks).into(),
        usage: view.usage,
        revision: view.revision,
        explanation: view
            .explanation
            .and_then(|whole| explanation(*whole, record))
            .map(Box::new),
    }
}

/// Returns `None` if the explanation held only words for the teacher.
fn explanation(whole: Explanation, record: &ProblemRecord) -> Option<Explanation> {
    let shown = Explanation {
        rank: whole.rank,
        input: whole.input.filter(|_| record.shows_inputs),
        diff: whole.diff,
        pictures: whole.pictures,
        log: whole.log,
        for_student: whole.for_student,
        for_teacher: None,
    };
    (!shown.is_empty()).then_some(shown)
}

fn search_state(record: &ProblemRecord) -> SearchState {
    if !record.hints_at_secret_cases {
        return SearchState::NotCalledFor;
    }
    match &record.search {
        SearchState::NotCalledFor => SearchState::NotCalledFor,
        SearchState::Pending => SearchState::Pending,
        SearchState::Done(whole) => SearchState::Done(Arc::new(findings(whole))),
    }
}

/// Keeps what a student may see of a search's findings. A search mostly runs open cases and fresh
/// inputs. Only its `hints` can come from a secret case, which it runs under sanitizers, so they
/// are filtered as if they did.
fn findings(whole: &Findings) -> Findings {
    Findings {
        counterexample: whole.counterexample.clone().map(counterexample),
        observations: open_messages(whole.observations.clone()),
        hints: whole
            .hints
            .iter()
            .filter(|hint| hint.holds_nothing_of_a_case())
            .cloned()
            .collect(),
        diagnosis: open_hints(whole.diagnosis.clone()),
        // No report prints these names. They only stop those mistakes from being suggested.
        ruled_out: whole.ruled_out.clone(),
    }
}

fn counterexample(whole: Counterexample) -> Counterexample {
    Counterexample {
        input: whole.input,
        expected: whole.expected,
        given: whole.given,
        given_answer: whole.given_answer,
        verdict: whole.verdict,
        remarks: open_messages(whole.remarks),
        diff: whole.diff,
        pictures: whole.pictures,
        log: whole.log,
        checker: whole.checker,
    }
}

/// What a hint or a remark was worked out from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    /// A case, or a fresh input, that the student may see.
    OpenCase,
    SecretCase,
}

impl Hint {
    /// Whether a student may be shown this hint for a secret case.
    pub fn holds_nothing_of_a_case(&self) -> bool {
        may_be_shown(&self.message, Subject::SecretCase)
    }
}

/// Keeps the hints that a student may be shown for an open case.
fn open_hints(mut hints: Vec<Hint>) -> Vec<Hint> {
    hints.retain(|hint| may_be_shown(&hint.message, Subject::OpenCase));
    hints
}

/// Keeps the messages that a student may be shown for an open case.
fn open_messages(mut messages: Vec<Message>) -> Vec<Message> {
    messages.retain(|message| may_be_shown(message, Subject::OpenCase));
    messages
}

/// Whether a student may read `message` as a hint or a remark about `subject`. A message may be
/// shown for a secret case only if it holds nothing of the case's input, its answer or the
/// student's output.
fn may_be_shown(message: &Message, subject: Subject) -> bool {
    let only_if_open = subject == Subject::OpenCase;
    match message {
        Message::NotJudged { cause: _ } => false,
        Message::Slip(slip) => match slip {
            Slip::Empty | Slip::OnlySpaces | Slip::NotText(_) | Slip::ByteOrderMark => true,
            Slip::NulBytes
            | Slip::InputSubmitted
            | Slip::LetterCase
            | Slip::CutShort
            | Slip::ExtraOutput
            | Slip::ExtraLines
            | Slip::OtherCase(_)
            | Slip::OutOfStep => only_if_open,
        },
        Message::Insight(insight) => match insight {
            // These give only the problem's limit, and a guess at the cause.
            Insight::TooSlow {
                cpu_ms: _,
                may_be_plain_recursion: _,
            }
            | Insight::Waited { cpu_ms: _ } => true,
            // A search finds these on open cases and fresh inputs alone.
            Insight::RightAlone { word: _, after: _ }
            | Insight::OnlyAt {
                place: _,
                fails_there: _,
                tried: _,
            }
            | Insight::PrintsExtra { line: _ }
            | Insight::WrongBesidesExtra
            | Insight::Unsteady
            | Insight::Searching => true,
            Insight::TeachersMistake {
                hint: _,
                is_sure: _,
            } => only_if_open,
            Insight::Trouble(trouble) => match trouble {
                // These quote only the student's own source code.
                Trouble::LocalFile { name: _ }
                | Trouble::MemoryError {
                    fault: _,
                    at: _,
                    code: _,
                } => true,
                Trouble::ThreadCrashed
                | Trouble::TooManyThreads { limit: _ }
                | Trouble::HugeGlobals { mib: _ }
                | Trouble::ShortCharArray { name: _, size: _ } => only_if_open,
            },
        },
        Message::Remark(_)
        | Message::Diagnosis(_)
        | Message::Diff(_)
        | Message::Caption(_)
        | Message::Verbatim(_) => only_if_open,
        // These are never about a case.
        Message::File(_)
        | Message::Term(_)
        | Message::Upload(_)
        | Message::Receipt(_)
        | Message::Obstacle(_)
        | Message::Launch(_) => false,
    }
}
