//! The result of trying a program on one case, and the counterexample that is made from it.

use std::sync::Arc;

use crate::check::diff::Diff;
use crate::check::{AnswerStatus, Counterexample, ExtraText, Finding, JudgedOutput};
use crate::grading::{Case, Judged};
use crate::model::Verdict;
use crate::model::message::Insight;
use crate::text;

/// The limit on a counterexample's input and answer together.
const MAX_SHOWN_BYTES: usize = 8 << 10;
/// An output that is longer than its answer by more than this many bytes is shown abridged.
const MAX_SHOWN_SURPLUS_BYTES: usize = 16 << 10;
/// An abridged output keeps this many lines at each end, since the answer is often the last line.
const LINES_AT_EACH_END: usize = 8;
const MAX_LINE_LETTERS: usize = 200;

#[derive(Clone)]
pub struct TriedCase {
    pub case: Case,
    pub judged: Judged,
    /// What the program printed.
    pub given: Arc<[u8]>,
    pub diff: Option<Diff>,
    /// Set if the output was rejected, and holds prompts, timings or debugging lines.
    pub extra: Option<ExtraText>,
    /// The finding for the answer alone, if that can be told from the extra text.
    answer_finding: Option<Finding>,
}

/// How a program did on a case, if the extra text in its output is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Right,
    Wrong,
    Crashed,
    /// The program exceeded a limit, or its answer cannot be told from its extra text.
    Unknown,
}

impl TriedCase {
    pub(super) fn new(case: Case, judged: Judged, given: Arc<[u8]>, diff: Option<Diff>) -> Self {
        let mut tried = Self {
            // A checker may accept other answers than the key's, so a comparison with the key says
            // nothing about an output that a checker has judged.
            diff: diff.filter(|_| judged.diff.is_some()),
            case,
            judged,
            given,
            extra: None,
            answer_finding: None,
        };
        if tried.verdict() == Verdict::WrongAnswer && tried.judged.diff.is_some() {
            let key = &tried.case.key;
            let expected = String::from_utf8_lossy(&key.answer);
            tried.extra = ExtraText::find(
                &key.comparison,
                key.puzzle(),
                &expected,
                &tried.given_text(),
            );
            tried.answer_finding = tried
                .extra
                .as_ref()
                .filter(|extra| extra.status != AnswerStatus::Unclear)
                .and_then(|extra| extra.answer.as_ref())
                .map(|answer| key.judge(answer.as_bytes()).finding);
        }
        tried
    }

    pub fn verdict(&self) -> Verdict {
        self.judged.finding.verdict
    }

    pub(super) fn outcome(&self) -> Outcome {
        match (self.extra.as_ref().map(|it| it.status), self.verdict()) {
            (Some(AnswerStatus::Right), _) | (_, Verdict::Accepted) => Outcome::Right,
            (Some(AnswerStatus::Unclear), _) => Outcome::Unknown,
            (_, Verdict::RuntimeError) => Outcome::Crashed,
            (_, verdict) if verdict.is_wrong_or_crashed() => Outcome::Wrong,
            _ => Outcome::Unknown,
        }
    }

    /// Whether `again`, another run on the same case, shows that the program's answer varies.
    pub(super) fn is_contradicted_by(&self, again: &Self) -> bool {
        let count_tokens = |text: &str| text.split_whitespace().count();
        let answer_tokens = count_tokens(&String::from_utf8_lossy(&self.case.key.answer));
        let has_surplus =
            |it: &Self| it.extra.is_some() || count_tokens(&it.given_text()) > answer_tokens;
        if self.verdict() != again.verdict() {
            true
        } else if self.outcome() == Outcome::Crashed {
            // The output of a crashed run is not an answer.
            false
        } else if has_surplus(self) && has_surplus(again) {
            // The surplus may be a running time or an address, which differs in every run.
            self.outcome() == Outcome::Wrong && again.outcome() == Outcome::Right
        } else {
            self.given != again.given
        }
    }

    /// The output to match with known mistakes, which print no extra text.
    pub(super) fn as_evidence(&self) -> JudgedOutput<'_> {
        JudgedOutput {
            key: &self.case.key,
            finding: self.answer_finding.as_ref().unwrap_or(&self.judged.finding),
        }
    }

    fn given_text(&self) -> String {
        text::decode(&self.given, Default::default())
            .text
            .into_owned()
    }

    /// What the program printed, without the extra text if that can be told from the answer.
    pub(super) fn given_answer(&self) -> String {
        let answer = self.extra.as_ref().and_then(|extra| extra.answer.clone());
        answer.unwrap_or_else(|| self.given_text())
    }

    /// The number, from 1, of the first line of the answer that the program got wrong. If the
    /// program got every line right, it is the number after the last.
    pub(super) fn wrong_line(&self) -> usize {
        let expected = String::from_utf8_lossy(&self.case.key.answer);
        let given = self.given_answer();
        let given = given.lines().filter(|line| !line.trim().is_empty());
        1 + expected
            .lines()
            .zip(given)
            .take_while(|(a, b)| a.split_whitespace().eq(b.split_whitespace()))
            .count()
    }

    /// Turns this result into a counterexample to show. Returns `None` if the case is too large for
    /// a student to follow. The answer is set apart from other text only if the program is known to
    /// print extra text, because a wrong answer of another form can look like such text.
    pub(super) fn as_counterexample(&self, prints_extra: bool) -> Option<Counterexample> {
        let key = &self.case.key;
        if key.input.len() + key.answer.len() > MAX_SHOWN_BYTES {
            return None;
        }
        let judged = &self.judged;
        // If there are too many lines that look like answers, some may be debugging lines too.
        let answer_lines = text::lines(&key.answer).count();
        let is_too_long = |answer: &String| answer.lines().count() > answer_lines;
        let extra = self.extra.as_ref().filter(|extra| {
            prints_extra
                && extra.status == AnswerStatus::Wrong
                && !extra.answer.as_ref().is_some_and(is_too_long)
        });
        let is_flood = |text: &str| text.len() > key.answer.len() + MAX_SHOWN_SURPLUS_BYTES;
        let given_answer = extra
            .and_then(|extra| extra.answer.clone())
            .filter(|answer| !is_flood(answer));
        let diff = match &given_answer {
            Some(answer) => key.judge(answer.as_bytes()).diff,
            None => self.diff.clone(),
        };
        let mut given = self.given_text();
        if extra.is_some() || is_flood(&given) {
            given = abridged(&given);
        }
        Some(Counterexample {
            input: String::from_utf8_lossy(&key.input).into(),
            expected: String::from_utf8_lossy(&key.answer).into(),
            given,
            given_answer,
            verdict: self.verdict(),
            remarks: judged
                .remarks()
                .chain(extra.map(|_| Insight::WrongBesidesExtra.into()))
                .collect(),
            pictures: diff
                .as_ref()
                .map(|diff| key.evidence(diff, None))
                .unwrap_or_default(),
            diff,
            log: judged.log.clone(),
            checker: judged.for_student.clone(),
        })
    }
}

/// Returns the first and the last lines of an output.
fn abridged(output: &str) -> String {
    let mut lines: Vec<_> = output.lines().collect();
    if lines.len() > 2 * LINES_AT_EACH_END + 1 {
        lines.splice(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END, ["…"]);
    }
    lines
        .iter()
        .map(|line| text::clip(line, MAX_LINE_LETTERS) + "\n")
        .collect()
}
