//! The puzzles and files that a command line names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output;
use crate::problems::MAX_INPUT_BYTES;
use crate::puzzle::{self, Input, Puzzle};
use crate::text;

pub const STANDARD_INPUT: &str = "-";

pub fn puzzle_parser() -> impl TypedValueParser<Value = &'static dyn Puzzle> {
    PossibleValuesParser::new(puzzle::names())
        .try_map(|name| puzzle::named(&name).ok_or("no such puzzle"))
}

pub fn read_input(puzzle: &dyn Puzzle, file: &Path) -> Result<Box<dyn Input>> {
    let (name, bytes) = (name_of(file), read_within(file, MAX_INPUT_BYTES)?);
    let reading = puzzle.read(text::decode(&bytes, Default::default()).bytes());
    let reading = reading
        .map_err(|error| anyhow!("{name}:{}: column {}: {error}", error.line, error.column))?;
    reading
        .over_limit
        .iter()
        .for_each(|remark| output::warn(&format!("{name}:{}: {}", remark.line, remark.message)));
    Ok(reading.input)
}

pub fn read_within(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = read_past(file, limit)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "{} is larger than the limit of {} MiB; is it the right file?",
        name_of(file),
        limit >> 20
    );
    Ok(bytes)
}

/// One byte more than `limit`, if the file has it.
pub fn read_past(file: &Path, limit: u64) -> Result<Vec<u8>> {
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

pub fn name_of(file: &Path) -> String {
    if file == STANDARD_INPUT {
        "standard input".into()
    } else {
        text::visible(&file.to_string_lossy()).into()
    }
}
