//! Baekjoon 1941, "소문난 칠공주" (the seven princesses). Each cell of a five-by-five grid holds S or Y.
//! How many connected sets of seven cells hold at least four S?
//!
//! `input` parses a grid, and `sets` lists the sets of seven cells. From those lists `solve` counts
//! the right answer, and `mistakes` the known wrong ones. `generate` makes new grids, `shrink`
//! makes a failing grid smaller, and `evidence` picks a set to show the student.

mod evidence;
mod generate;
mod input;
mod mistakes;
mod sets;
mod shrink;
mod solve;

pub use solve::count_groups;

use super::{
    Evidence, Generated, Input, InputError, LineKind, Mistake, MistakeId, Placement, Puzzle,
    Reading, grid,
};
use crate::model::RunLimits;
use input::Classroom;
use mistakes::CATALOGUE;

pub struct Princesses;

impl Puzzle for Princesses {
    fn name(&self) -> &'static str {
        "1941"
    }

    fn limits(&self) -> RunLimits {
        RunLimits {
            cpu_ms: 2_000,
            memory_mib: 256,
        }
    }

    fn read(&self, text: &[u8]) -> Result<Reading, InputError> {
        input::read(text)
    }

    fn line_kind(&self, line: &str) -> LineKind {
        if line.trim().parse::<i128>().is_ok() {
            LineKind::Answer
        } else {
            LineKind::Other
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

impl Input for Classroom {
    fn clean_text(&self) -> String {
        grid::rows(&self.letters(), "\n") + "\n"
    }

    fn answer(&self) -> String {
        format!("{}\n", count_groups(self.s_cells))
    }

    fn mistaken_answer(&self, mistake: MistakeId) -> String {
        format!("{}\n", CATALOGUE[mistake.0].count(self.s_cells))
    }

    fn evidence(&self, _: usize, _: &str, diagnosis: Option<MistakeId>) -> Option<Evidence> {
        diagnosis
            .and_then(|mistake| evidence::of_mistake(&CATALOGUE[mistake.0], self))
            .or_else(|| Some(evidence::of_grid(self)))
    }

    fn size(&self) -> usize {
        count_groups(self.s_cells) as usize
    }

    fn smaller(&self, _: usize, given: &str) -> Vec<String> {
        Classroom::smaller(self, given.trim().parse().ok())
            .iter()
            .map(Self::clean_text)
            .collect()
    }

    fn placements(&self) -> Vec<Placement> {
        Classroom::placements(self)
    }
}
