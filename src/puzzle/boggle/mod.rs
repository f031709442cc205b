//! Algospot's BOGGLE, by JongMan: can a pen spell each word by moving between neighbouring cells of
//! a five-by-five board? The pen may return to a cell that it has already used.
//!
//! `input` parses the boards and their words. `solve` gives the right answers, and `mistakes` the
//! known wrong ones. `generate` makes new inputs, `shrink` makes a failing input smaller, and
//! `evidence` draws a word's path for the student.

mod evidence;
mod generate;
mod input;
mod mistakes;
mod shrink;
mod solve;

pub use solve::Board;

use super::{
    Evidence, Generated, Input, InputError, LineKind, Mistake, MistakeId, Placement, Puzzle,
    Reading, grid,
};
use crate::model::message::{DiffNote, Insight, Slip};
use crate::model::{Message, RunLimits};
use input::Rounds;
use mistakes::CATALOGUE;

pub struct Boggle;

impl Puzzle for Boggle {
    fn name(&self) -> &'static str {
        "boggle"
    }

    fn limits(&self) -> RunLimits {
        RunLimits {
            cpu_ms: 10_000,
            memory_mib: 64,
        }
    }

    fn read(&self, text: &[u8]) -> Result<Reading, InputError> {
        input::read(text)
    }

    fn line_kind(&self, line: &str) -> LineKind {
        let is_verdict = |token: &str| {
            ["YES", "NO"]
                .iter()
                .any(|it| token.eq_ignore_ascii_case(it))
        };
        // A program that has lost its place in the input may take a number for a word.
        let is_word = |token: &str| {
            token
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        };
        match line.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            [word, verdict] if is_word(word) && is_verdict(verdict) => LineKind::Answer,
            [verdict] if is_verdict(verdict) => LineKind::PartOfAnswer,
            _ => LineKind::Other,
        }
    }

    fn mistakes(&self) -> Vec<(MistakeId, &'static Mistake)> {
        (0..)
            .map(MistakeId)
            .zip(CATALOGUE.iter().map(|wrong| &wrong.mistake))
            .collect()
    }

    fn generate(&self, seed: u64) -> Box<dyn Iterator<Item = Generated>> {
        Box::new(generate::inputs(seed))
    }

    fn personal(&self, seed: u64) -> String {
        generate::personal(seed)
    }

    fn probes(&self, seed: u64) -> Vec<String> {
        generate::probes(seed)
    }
}

impl Input for Rounds {
    fn clean_text(&self) -> String {
        self.to_string()
    }

    fn answer(&self) -> String {
        self.answer_by(Board::spells)
    }

    fn mistaken_answer(&self, mistake: MistakeId) -> String {
        (CATALOGUE[mistake.0].solve)(self)
    }

    fn section(&self, line: usize) -> Option<Message> {
        let (number, board, _) = self.question(line)?;
        Some(
            DiffNote::Board {
                number,
                rows: grid::rows(board.letters(), " "),
            }
            .into(),
        )
    }

    fn evidence(&self, line: usize, given: &str, _: Option<MistakeId>) -> Option<Evidence> {
        let (number, board, word) = self.question(line)?;
        evidence::of_wrong_line(given, number, board, word)
    }

    fn size(&self) -> usize {
        self.word_count()
    }

    fn smaller(&self, wrong_line: usize, _: &str) -> Vec<String> {
        Rounds::smaller(self, wrong_line)
            .iter()
            .map(Self::clean_text)
            .collect()
    }

    fn apart(&self, wrong_line: usize) -> Option<(Vec<String>, Insight)> {
        Rounds::apart(self, wrong_line)
            .map(|(inputs, insight)| (inputs.iter().map(Self::clean_text).collect(), insight))
    }

    fn placements(&self) -> Vec<Placement> {
        Rounds::placements(self)
    }

    /// Recognises an output that is right for board 1, and then answers words that board 2 does not
    /// ask about. A program does this when it fails to clear its list of words between boards.
    fn slip(&self, given: &str) -> Option<Slip> {
        let [first, second, ..] = &self.0[..] else {
            return None;
        };
        let mut lines = given
            .lines()
            .map(|line| line.split_whitespace().take(3).collect::<Vec<_>>())
            .filter(|line| !line.is_empty());
        let answer = |word: &[u8]| {
            if first.board.spells(word) {
                "YES"
            } else {
                "NO"
            }
        };
        let is_first_right = first.words.iter().all(|word| {
            lines
                .next()
                .is_some_and(|line| line == [&*String::from_utf8_lossy(word), answer(word)])
        });
        let (_, line) = second
            .words
            .iter()
            .zip(lines)
            .find(|(word, line)| line[0].as_bytes() != *word)?;
        (is_first_right && matches!(line[..], ["YES" | "NO"] | [_, "YES" | "NO"]))
            .then_some(Slip::OutOfStep)
    }

    fn defeats_plain_recursion(&self) -> bool {
        const HOPELESS_STEPS: f64 = 2e8;
        let steps = self.0.iter().flat_map(|round| {
            round
                .words
                .iter()
                .map(|word| round.board.plain_recursion_steps(word))
        });
        steps.sum::<f64>() > HOPELESS_STEPS
    }
}
