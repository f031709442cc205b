//! What a student is shown of a try.

use std::fmt::Write;

use super::{CaseView, ProblemView};
use crate::locale::Locale;
use crate::model::{CaseId, Verdict};
use crate::text::{self, Region};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TriedOn {
    OpenCases,
    OwnInput,
}

pub struct TryView {
    pub tried_on: TriedOn,
    /// The student's own input stands here as one case, which is right if the program ran to its
    /// end.
    pub results: ProblemView,
    /// What the program printed on each case of `results`.
    pub printed: Vec<Printed>,
    /// How many open cases the try had no time for.
    pub not_run: usize,
}

/// The start of what a program printed.
#[derive(Default)]
pub struct Printed {
    pub text: String,
    pub is_cut: bool,
}

/// One run of a try.
pub struct TriedRun<'a> {
    /// `None` for the student's own input.
    pub case: Option<&'a CaseId>,
    /// `None` if the program ran to its end on the student's own input.
    pub verdict: Option<Verdict>,
    pub details: &'a CaseView,
    pub printed: &'a Printed,
}

impl Printed {
    pub fn start_of(output: &[u8], max_bytes: usize, region: Region) -> Self {
        let mut text = text::decode(output, region).document();
        let is_cut = text.len() > max_bytes;
        text.truncate(text.floor_char_boundary(max_bytes));
        text.shrink_to_fit();
        Self { text, is_cut }
    }

    /// The text with its invisible characters made visible.
    pub fn shown(&self) -> String {
        text::visible_lines(self.text.trim_end_matches('\n')) + if self.is_cut { "…" } else { "" }
    }
}

impl TriedRun<'_> {
    /// A diff already shows the output, and an empty output is news only on the student's own input.
    pub fn is_output_worth_showing(&self) -> bool {
        let explanation = self.details.explanation.as_ref();
        let has_diff = explanation.is_some_and(|it| it.diff.is_some());
        !has_diff && (!self.printed.text.is_empty() || self.verdict.is_none())
    }
}

impl TryView {
    /// The position of the first run that failed, or else of the first run.
    pub fn first_to_read(&self) -> usize {
        let mut verdicts = self.results.cases.iter().map(|case| case.verdict);
        verdicts.position(Verdict::is_failure).unwrap_or(0)
    }

    pub fn is_on_own_input(&self) -> bool {
        self.tried_on == TriedOn::OwnInput
    }

    pub fn runs(&self) -> impl Iterator<Item = TriedRun<'_>> {
        let is_own = self.is_on_own_input();
        let cases = self.results.cases.iter().zip(&self.printed);
        cases.map(move |(case, printed)| TriedRun {
            case: (!is_own).then_some(&case.id),
            verdict: Some(case.verdict).filter(|it| !is_own || *it != Verdict::Accepted),
            details: case,
            printed,
        })
    }

    /// The sentences that head the runs.
    pub fn summary(&self, locale: Locale) -> String {
        let score = self.results.score;
        let outcome = match self.tried_on {
            TriedOn::OwnInput => locale.say("tried-own-input"),
            TriedOn::OpenCases if score.total == 0 => locale.say("tried-no-case"),
            TriedOn::OpenCases => locale
                .say("tried-open-cases")
                .with("passed", score.passed)
                .with("total", score.total),
        };
        let not_run = locale.say("tried-not-all").with("count", self.not_run);
        let sentences = [
            Some(outcome),
            (self.not_run > 0).then_some(not_run),
            Some(locale.say("tried-is-no-attempt")),
        ];
        text::joined(sentences.into_iter().flatten(), " ")
    }

    /// The reply for a terminal.
    pub fn to_text(&self, locale: Locale) -> String {
        let mut out = self.summary(locale) + "\n";
        for run in self.runs() {
            let heading = [
                run.verdict.map(|verdict| verdict.to_string()),
                run.case.map(|case| case.to_string()),
            ];
            let explanation = run.details.explanation.as_ref();
            let remarks = run.details.remarks.iter().map(|it| it.words(locale));
            let lines = [text::joined(heading.into_iter().flatten(), " ")]
                .into_iter()
                .chain([run.printed.shown()])
                .chain(remarks)
                .chain(explanation.and_then(|it| Some(it.log.as_deref()?.to_owned())))
                .filter(|line| !line.is_empty());
            _ = writeln!(out, "\n{}", text::joined(lines, "\n"));
        }
        out
    }
}
