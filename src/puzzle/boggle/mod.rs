//! Algospot's BOGGLE, by JongMan: can a pen spell each word by moving between neighbouring cells?

mod evidence;
mod generate;
mod input;
mod mistakes;
mod solve;

pub use solve::Board;

use super::{Evidence, Generated, Input, InputError, Mistake, MistakeId, Puzzle, Reading, grid};
use crate::model::message::DiffNote;
use crate::model::{Message, RunLimits};
use input::Rounds;
use mistakes::CATALOGUE;

pub struct Boggle;

impl Puzzle for Boggle {
    fn name(&self) -> &'static str {
        "boggle"
    }

    fn limits(&self) -> RunLimits {
        RunLimits { cpu_ms: 10_000, memory_mib: 64 }
    }

    fn read(&self, text: &[u8]) -> Result<Reading, InputError> {
        input::read(text)
    }

    fn mistakes(&self) -> Vec<(MistakeId, &'static Mistake)> {
        (0..).map(MistakeId).zip(CATALOGUE.iter().map(|wrong| &wrong.mistake)).collect()
    }

    fn generate(&self, seed: u64) -> Box<dyn Iterator<Item = Generated>> {
        Box::new(generate::inputs(seed))
    }

    fn speed_advice(&self) -> &'static str {
        "Plain recursion reaches the same cell at the same position in the word over and over, up to 8 ways \
         for each letter. Remember the result for each (cell, position), and work it out only once."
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
        Some(DiffNote::Board { number, rows: grid::rows(board.letters(), " ") }.into())
    }

    fn evidence(&self, line: usize, given: &str, _: Option<MistakeId>) -> Option<Evidence> {
        let (number, board, word) = self.question(line)?;
        evidence::against(given, number, board, word)
    }
}
