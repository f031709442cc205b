//! Parses the puzzle names and reads the files that are given on the command line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output;
use crate::lms::{MAX_SHEET_BYTES, Worksheet};
use crate::problems::MAX_INPUT_BYTES;
use crate::puzzle::{self, Input, Puzzle};
use crate::text;

/// The file name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

pub fn puzzle_parser() -> impl TypedValueParser<Value = &'static dyn Puzzle> {
    PossibleValuesParser::new(puzzle::names())
        .try_map(|name| puzzle::named(&name).ok_or("no such puzzle"))
}

/// Reads and parses a puzzle's input. An input that exceeds the puzzle's stated limits is accepted,
/// with a warning.
pub fn read_input(puzzle: &dyn Puzzle, file: &Path) -> Result<Box<dyn Input>> {
    let name = name_of(file);
    let bytes = read_within(file, MAX_INPUT_BYTES)?;
    let reading = puzzle.read(text::decode(&bytes, Default::default()).bytes());
    let reading = reading
        .map_err(|error| anyhow!("{name}:{}: column {}: {error}", error.line, error.column))?;
    reading
        .over_limit
        .iter()
        .for_each(|remark| output::warn(&format!("{name}:{}: {}", remark.line, remark.message)));
    Ok(reading.input)
}

/// Reads Moodle's grading worksheet. `grade_header` is the teacher's choice of the column for grades.
pub fn read_worksheet(
    file: &Path,
    grade_header: Option<&str>,
    region: text::Region,
) -> Result<Worksheet> {
    let bytes = read_within(file, MAX_SHEET_BYTES)?;
    Worksheet::parse(&text::decode(&bytes, region).text, grade_header)
        .with_context(|| format!("cannot use the worksheet {}", name_of(file)))
}

/// Reads a whole file, and fails if it has more than `limit` bytes.
pub fn read_within(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = read_one_past_limit(file, limit)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is larger than the limit of {} MiB; is it the right file?",
        name_of(file),
        limit >> 20
    );
    Ok(bytes)
}

/// Reads at most `limit + 1` bytes. The extra byte tells the caller that the file is too large.
pub fn read_one_past_limit(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |from: &mut dyn Read| from.take(limit + 1).read_to_end(&mut bytes);
    let read = if file == STANDARD_INPUT {
        read(&mut std::io::stdin())
    } else {
        File::open(file).and_then(|mut file| read(&mut file))
    };
    read.with_context(|| {
        format!(
            "cannot read {}; check the path and its permissions",
            name_of(file)
        )
    })?;
    Ok(bytes)
}

/// The file's name for use in a message, made safe to show in a terminal.
pub fn name_of(file: &Path) -> String {
    if file == STANDARD_INPUT {
        "standard input".into()
    } else {
        text::visible(&file.to_string_lossy()).into()
    }
}
