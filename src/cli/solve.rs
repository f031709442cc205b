//! `dropjudge solve`: prints a built-in solver's answer for one input.

use std::path::PathBuf;

use anyhow::Result;

use super::operands::{STANDARD_INPUT, puzzle_parser, read_input};
use super::{Exit, output};
use crate::puzzle::Puzzle;

/// Print the right answer for an input of a built-in puzzle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge solve boggle problems/boggle/sample.in")]
pub struct Args {
    /// The built-in puzzle
    #[arg(value_parser = puzzle_parser(), ignore_case = true)]
    puzzle: &'static dyn Puzzle,
    /// The input file [default: standard input]
    file: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let input = read_input(self.puzzle, &self.file.unwrap_or(STANDARD_INPUT.into()))?;
        output::print(input.answer()).map(|()| Exit::Fine)
    }
}
