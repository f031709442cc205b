//! `dropjudge check`: judges one output for a built-in puzzle, and prints the verdict.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::operands::{STANDARD_INPUT, name_of, puzzle_parser, read_input, read_one_past_limit};
use super::{Exit, output};
use crate::commands::check::{self, MAX_OUTPUT_BYTES, Output};
use crate::model::Verdict;
use crate::puzzle::Puzzle;
use crate::report::text;

/// Judge one output for a built-in puzzle, without a workspace
///
/// Prints the verdict, the differences from the right answer, and any hints. The
/// exit status is 1 unless the output is right.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  ./a.out < sample.in | dropjudge check boggle sample.in -"
)]
pub struct Args {
    /// The built-in puzzle
    #[arg(value_parser = puzzle_parser(), ignore_case = true)]
    puzzle: &'static dyn Puzzle,
    /// The input file
    input: PathBuf,
    /// The output to judge, or `-` to read it from standard input
    output: PathBuf,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let input = read_input(self.puzzle, &self.input)?;
        let view = check::check_output(
            self.puzzle,
            input,
            &name_of(&self.output),
            &read_output(&self.output)?,
        );
        output::print(text::case(view.id.as_str(), &view, output::ink()))?;
        Ok(Exit::found_if(view.verdict != Verdict::Accepted))
    }
}

/// Reads the output if it is a regular file or one of this process's own streams. Anything else is
/// not opened, because reading a named pipe or a device might never end.
fn read_output(file: &Path) -> Result<Output> {
    let is_own_stream =
        file == STANDARD_INPUT || file == "/dev/stdin" || file.starts_with("/dev/fd");
    if !is_own_stream && file.metadata().is_ok_and(|file| !file.is_file()) {
        return Ok(Output::NotAFile);
    }
    read_one_past_limit(file, MAX_OUTPUT_BYTES).map(Output::Bytes)
}
