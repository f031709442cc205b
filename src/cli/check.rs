use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::operands::{STANDARD_INPUT, name_of, puzzle_parser, read_input, read_past};
use super::{Exit, output};
use crate::check::{AnswerKey, Comparison, Finding, Judgement, Solved};
use crate::config::DEFAULT_MAX_FILE_MIB;
use crate::grading::{CaseRecord, CompareSpec, Judged, ProblemRecord, Tally};
use crate::model::{CaseId, ProblemId, Verdict};
use crate::puzzle::Puzzle;
use crate::report::view::Details;
use crate::report::{cases, text};

/// Judge one output file. Needs no workspace
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ./a.out < sample.in | dropjudge check boggle sample.in -")]
pub struct Args {
    #[arg(value_parser = puzzle_parser(), ignore_case = true)]
    puzzle: &'static dyn Puzzle,
    input: PathBuf,
    /// `-` for standard input
    output: PathBuf,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let solved = Solved::new(self.puzzle, read_input(self.puzzle, &self.input)?);
        let key = Arc::new(AnswerKey::from_solver(solved, Comparison::Lines, Default::default()));
        let Judgement { finding, diff } = judge(&key, &self.output)?;
        let exit = Exit::found_if(finding.verdict != Verdict::Accepted);
        let spec = CompareSpec { key: key.digest, output: key.answer_blob };
        let judged = Judged { diff: Some(spec), ..finding.into() };
        let id = CaseId::new(name_of(&self.output));
        let record = CaseRecord {
            id,
            key,
            is_secret: false,
            is_scored: true,
            is_first_verdict: false,
            is_new: true,
            tally: Tally::default(),
            judged,
        };
        let record = ProblemRecord::of_one_case(ProblemId::new(self.puzzle.name()), record);
        let views = cases::for_teacher(&record, Details::all(&|_| diff.clone()));
        output::print(
            views.iter().map(|view| text::case(view.id.as_str(), view, output::ink())).collect::<String>(),
        )?;
        Ok(exit)
    }
}

fn judge(key: &AnswerKey, file: &Path) -> Result<Judgement> {
    let is_own_stream = file == STANDARD_INPUT || file == "/dev/stdin" || file.starts_with("/dev/fd");
    if !is_own_stream && file.metadata().is_ok_and(|file| !file.is_file()) {
        return Ok(Finding::bare(Verdict::Invalid).into());
    }
    let limit = DEFAULT_MAX_FILE_MIB << 20;
    let bytes = read_past(file, limit)?;
    let too_large = || {
        Finding::remarking(Verdict::OutputLimit, format!("The limit is {DEFAULT_MAX_FILE_MIB} MiB.")).into()
    };
    Ok(if bytes.len() as u64 > limit { too_large() } else { key.judge(&bytes) })
}
