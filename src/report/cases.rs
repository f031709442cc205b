//! Works out the hints, the remarks and the explanation of each case.
//!
//! Nothing here knows who the reader is. For a student, `secrecy` chooses the [`Visibility`], and
//! then takes from the result only what the student may see.

use std::sync::Arc;

use super::view::{CaseView, Details, Explanation};
use crate::check::{Diagnosis, JudgedOutput, Suspect};
use crate::grading::{CaseRecord, ProblemRecord, SearchState};
use crate::model::message::{Insight, Remark, Slip};
use crate::model::{Ending, Hint, Message, Verdict};
use crate::text;
use crate::workspace::quick_hash;

/// This limit and the next three apply to all of one problem's cases together, to keep a report
/// small. Once the diff rows are used up, a wrong case shows only its diff's summary.
const MAX_DIFF_ROWS: usize = 1200;
const MAX_PICTURES: usize = 6;
const MAX_CHECKER_LINES: usize = 200;
const MAX_LOGS: usize = 3;
const MAX_INPUT_LINES: usize = 20;
const MAX_INPUT_LINE_LETTERS: usize = 100;

/// Which parts of a record the hints and explanations may be worked out from.
#[derive(Clone, Copy)]
pub(super) struct Visibility<'a> {
    /// Only an open case is explained, is used as evidence for a known mistake, or is named in
    /// another case's hint.
    pub is_open: fn(&CaseRecord) -> bool,
    pub search: &'a SearchState,
}

/// What is worked out once for a problem, and then used for each of its cases.
struct CaseViewBuilder<'a> {
    record: &'a ProblemRecord,
    search: &'a SearchState,
    open: Vec<&'a CaseRecord>,
    diagnosis: Diagnosis,
    /// Whether every case that took too long has an input that is too slow for recursion without
    /// memoisation.
    may_be_plain_recursion: bool,
}

/// The teacher's view of each case, in which nothing is secret.
pub fn for_teacher(record: &ProblemRecord, details: Details) -> Vec<CaseView> {
    of(
        record,
        Visibility {
            is_open: |_| true,
            search: &record.search,
        },
        details,
    )
}

/// Returns one view for each of the record's cases, in the same order.
pub(super) fn of(
    record: &ProblemRecord,
    visibility: Visibility,
    details: Details,
) -> Vec<CaseView> {
    let Visibility { is_open, search } = visibility;
    let open: Vec<_> = record.cases.iter().filter(|case| is_open(case)).collect();
    let mut slow = record
        .cases
        .iter()
        .filter(|case| case.verdict() == Verdict::TimeLimit);
    let may_be_plain_recursion = slow.all(|case| {
        case.key
            .puzzle_input()
            .is_some_and(|input| input.defeats_plain_recursion())
    });
    let diagnosis = diagnose(record, &open, search);
    let builder = CaseViewBuilder {
        record,
        search,
        open,
        diagnosis,
        may_be_plain_recursion,
    };
    let mut views: Vec<_> = record.cases.iter().map(|case| builder.view(case)).collect();

    let is_explained = |(_, case): &(usize, &CaseRecord)| {
        case.judged.has_details() && is_open(case) && (details.is_wanted)(&record.id, &case.id)
    };
    let mut explained: Vec<_> = record
        .cases
        .iter()
        .enumerate()
        .filter(is_explained)
        .collect();
    explained.sort_by_cached_key(|(_, case)| (urgency(case.verdict()), case.key.size()));
    let mut shown = ShownSoFar::default();
    for (rank, (at, case)) in explained.into_iter().enumerate() {
        views[at].explanation = builder
            .explain(case, rank, details, &mut shown)
            .map(Box::new);
    }
    views
}

/// A key that sorts verdicts into the order in which a report explains them. A wrong answer or a
/// crash comes before an exceeded limit, since making a wrong program faster is wasted work.
pub(super) fn urgency(verdict: Verdict) -> impl Ord {
    (!verdict.is_failure(), !verdict.is_wrong_or_crashed())
}

/// Finds the known mistakes that would produce the student's outputs on the open cases.
///
/// A run that ended without an answer, such as a crash, is ignored. A file that could not be read,
/// or a run that is still to come, counts as an output that no mistake reproduces. While the search
/// is running no mistake is named, because the search may still rule it out.
fn diagnose(record: &ProblemRecord, open: &[&CaseRecord], search: &SearchState) -> Diagnosis {
    let wrong = open
        .iter()
        .find(|case| case.verdict() == Verdict::WrongAnswer);
    let Some(wrong) = wrong.filter(|_| !matches!(search, SearchState::Pending)) else {
        return Diagnosis::default();
    };
    let is_evidence = |case: &&&CaseRecord| {
        !matches!(case.verdict(), Verdict::Missing | Verdict::Skipped)
            && (case.judged.finding.fingerprint.is_some() || case.judged.finding.usage.is_none())
    };
    let outputs = open.iter().filter(is_evidence).map(|case| JudgedOutput {
        key: &case.key,
        finding: &case.judged.finding,
    });
    let ruled_out = search
        .findings()
        .map_or(&[][..], |findings| &findings.ruled_out);
    Diagnosis::of(
        &outputs.collect::<Vec<_>>(),
        &Suspect::all(wrong.key.puzzle(), &record.mistakes, ruled_out),
        record.program.is_none(),
    )
}

/// How much one problem's explanations have shown so far.
#[derive(Default)]
struct ShownSoFar {
    rows: usize,
    pictures: usize,
    lines_for_student: usize,
    lines_for_teacher: usize,
    logs: Vec<Arc<str>>,
}

impl CaseViewBuilder<'_> {
    fn view(&self, case: &CaseRecord) -> CaseView {
        let judged = &case.judged;
        let mut hints = if case.verdict().is_failure() {
            self.hints(case)
        } else {
            Vec::new()
        };
        // For a program, "out of step" is shown as a remark and not as a hint. The search's runs
        // show more reliably whether state is left over from one board to the next.
        let out_of_step = hints.extract_if(.., |hint| {
            self.record.program.is_some() && *hint.message == Slip::OutOfStep.into()
        });
        let remarks = judged
            .remarks()
            .chain(out_of_step.map(|hint| Message::clone(&hint.message)))
            .collect();
        CaseView {
            id: case.id.clone(),
            verdict: case.verdict(),
            is_secret: case.is_secret,
            is_scored: case.is_scored,
            tally: case.tally,
            hints,
            remarks,
            usage: judged.finding.usage,
            revision: if judged.has_details() {
                quick_hash((judged.diff, &judged.log, &judged.for_student))
            } else {
                0
            },
            explanation: None,
        }
    }

    fn hints(&self, case: &CaseRecord) -> Vec<Hint> {
        let finding = &case.judged.finding;
        let mut hints: Vec<_> = finding
            .slip
            .iter()
            .cloned()
            .chain(self.time_limit_hint(case))
            .collect();
        if finding.verdict == Verdict::WrongAnswer {
            let is_explained = !self.diagnosis.exceptions.contains(&case.key.digest);
            let is_firmly_explained = self.diagnosis.is_firm && is_explained;
            let is_output_file = finding.usage.is_none();
            if is_output_file && !is_firmly_explained {
                hints.extend(self.other_case_hint(case));
            }
            if is_explained {
                hints.extend(self.diagnosis.hints.iter().cloned());
            }
        }
        let of_the_search = self
            .search
            .findings()
            .into_iter()
            .flat_map(|findings| &findings.hints);
        if finding.verdict.is_wrong_or_crashed() || finding.verdict == Verdict::MemoryLimit {
            for hint in of_the_search {
                // The search's hint is shown once for the whole program, so the same hint about
                // this one output would only repeat it.
                hints.retain(|own| own.is_about_the_program() || own.code != hint.code);
                hints.push(hint.clone());
            }
        }
        hints
    }

    fn time_limit_hint(&self, case: &CaseRecord) -> Option<Hint> {
        match *case.judged.finding.remark.as_ref()? {
            Message::Remark(Remark::RunEnded {
                ending: Ending::CpuLimit,
                cpu_ms,
                ..
            }) => Some(Hint::about_the_program(
                "too-slow",
                Insight::TooSlow {
                    cpu_ms,
                    may_be_plain_recursion: self.may_be_plain_recursion,
                },
            )),
            Message::Remark(Remark::RunEnded {
                ending: Ending::ClockLimit,
                cpu_ms,
                ..
            }) => Some(Hint::about_the_program(
                "waited",
                Insight::Waited { cpu_ms },
            )),
            _ => None,
        }
    }

    /// Returns a hint if the wrong output is the right answer to another open case, which suggests
    /// that the files were mixed up.
    fn other_case_hint(&self, case: &CaseRecord) -> Option<Hint> {
        let print = case
            .judged
            .finding
            .fingerprint
            .filter(|print| *print != case.key.answer_fingerprint)?;
        let other = self
            .open
            .iter()
            .find(|other| other.key.answer_fingerprint == print && !other.key.answer.is_empty())?;
        Some(Slip::OtherCase(other.id.clone()).into())
    }

    /// Makes a case's explanation within the problem's limits, and adds what it uses to `shown`.
    fn explain(
        &self,
        case: &CaseRecord,
        rank: usize,
        details: Details,
        shown: &mut ShownSoFar,
    ) -> Option<Explanation> {
        let mut diff = case.judged.diff.and_then(details.diff);
        if let Some(diff) = &mut diff {
            shown.rows += diff.rows.len();
            if shown.rows > MAX_DIFF_ROWS {
                diff.drop_rows();
            }
        }
        let drawable = diff
            .as_ref()
            .filter(|_| shown.pictures < MAX_PICTURES && case.verdict() == Verdict::WrongAnswer);
        let mistake = self
            .diagnosis
            .likeliest
            .filter(|_| !self.diagnosis.exceptions.contains(&case.key.digest));
        let pictures = drawable
            .map(|diff| case.key.evidence(diff, mistake))
            .unwrap_or_default();
        shown.pictures += pictures.len();
        let log = case
            .judged
            .log
            .clone()
            .filter(|log| shown.logs.len() < MAX_LOGS && !shown.logs.contains(log));
        shown.logs.extend(log.clone());
        let for_student = quote(&case.judged.for_student, &mut shown.lines_for_student);
        let for_teacher = quote(&case.judged.for_teacher, &mut shown.lines_for_teacher);
        let has_counterexample = self
            .search
            .findings()
            .is_some_and(|findings| findings.counterexample.is_some());
        let leads = rank == 0 && case.verdict().is_wrong_or_crashed() && !has_counterexample;
        let input = leads.then(|| excerpt(&case.key.input));
        let explanation = Explanation {
            rank,
            input,
            diff,
            pictures,
            log,
            for_student,
            for_teacher,
        };
        (!explanation.is_empty()).then_some(explanation)
    }
}

/// Returns a checker's words and adds their lines to `lines_shown`, unless enough lines have been
/// shown already.
fn quote(words: &Option<Arc<str>>, lines_shown: &mut usize) -> Option<Arc<str>> {
    let words = words.clone().filter(|_| *lines_shown < MAX_CHECKER_LINES)?;
    *lines_shown += words.lines().count();
    Some(words)
}

/// Returns the start of an input or an output, with invisible characters made visible.
pub fn excerpt(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]);
    let mut lines = start.lines();
    let shown = lines
        .by_ref()
        .take(MAX_INPUT_LINES)
        .map(|line| text::clip(&text::visible_lines(line), MAX_INPUT_LINE_LETTERS));
    let mut shown: Vec<_> = shown.collect();
    shown.extend(lines.next().map(|_| "…".to_owned()));
    shown.join("\n")
}
