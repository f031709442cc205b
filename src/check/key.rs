//! The answer key, which holds everything needed to judge outputs for one case.

use std::sync::{Arc, OnceLock};

use super::compare::{Comparison, fingerprint};
use super::diff::{Diff, Row};
use super::{Finding, Judgement, slips};
use crate::model::{Blob, Digest, Hint, Verdict};
use crate::puzzle::{Evidence, Input, MistakeId, Puzzle};
use crate::text::Region;

/// Raise this whenever a change to the code could alter a verdict, a slip or a diff. It is part of
/// every key's digest, so the stored comparisons are then made again.
const RULES_VERSION: u32 = 5;

/// A case's input and answer, with the way to compare outputs with that answer.
pub struct AnswerKey {
    pub input: Arc<[u8]>,
    pub answer: Arc<[u8]>,
    pub comparison: Comparison,
    /// Used to guess the encoding of an output that is not UTF-8.
    region: Region,
    /// Set if a built-in puzzle's solver made the answer.
    solved: Option<Solved>,
    pub input_blob: Blob,
    pub answer_blob: Blob,
    pub answer_fingerprint: Digest,
    /// A hash of everything that a judgement depends on. Stored comparisons are found by it.
    pub digest: Digest,
}

/// A parsed input of a built-in puzzle, which the puzzle's right and wrong solvers can answer.
pub struct Solved {
    puzzle: &'static dyn Puzzle,
    input: Box<dyn Input>,
    /// The fingerprint of each wrong solver's answer, worked out when it is first needed.
    mistaken_fingerprints: Vec<OnceLock<Digest>>,
}

impl Solved {
    pub fn new(puzzle: &'static dyn Puzzle, input: Box<dyn Input>) -> Self {
        Self {
            puzzle,
            input,
            mistaken_fingerprints: puzzle.mistakes().iter().map(|_| OnceLock::new()).collect(),
        }
    }
}

impl AnswerKey {
    pub fn from_solver(solved: Solved, comparison: Comparison, region: Region) -> Self {
        Self::new(
            solved.input.clean_text().into(),
            solved.input.answer().into(),
            comparison,
            region,
            Some(solved),
        )
    }

    /// A key whose answer does not come from a built-in solver. Both texts must already be decoded.
    pub fn from_teacher(
        input: Vec<u8>,
        answer: Vec<u8>,
        comparison: Comparison,
        region: Region,
    ) -> Self {
        Self::new(input, answer, comparison, region, None)
    }

    fn new(
        input: Vec<u8>,
        answer: Vec<u8>,
        comparison: Comparison,
        region: Region,
        solved: Option<Solved>,
    ) -> Self {
        let input_blob = Blob::of(&input);
        let answer_blob = Blob::of(&answer);
        let digest = digest(solved.as_ref(), comparison, region, input_blob, answer_blob);
        let answer_fingerprint = fingerprint(&answer);
        let input = input.into();
        let answer = answer.into();
        Self {
            input,
            answer,
            comparison,
            region,
            solved,
            input_blob,
            answer_blob,
            answer_fingerprint,
            digest,
        }
    }

    /// The digest that this key would have if its answer were `answer`.
    pub fn digest_with(&self, answer: Blob) -> Digest {
        digest(
            self.solved.as_ref(),
            self.comparison,
            self.region,
            self.input_blob,
            answer,
        )
    }

    pub fn puzzle(&self) -> Option<&'static dyn Puzzle> {
        self.solved.as_ref().map(|solved| solved.puzzle)
    }

    pub fn puzzle_input(&self) -> Option<&dyn Input> {
        self.solved.as_ref().map(|solved| &*solved.input)
    }

    /// A measure of the case's size, for choosing the case that is easiest to check by hand.
    pub fn size(&self) -> u64 {
        self.puzzle_input()
            .map_or(self.input_blob.size, |input| input.size() as u64)
    }

    /// The finding for an output that matches the answer.
    pub fn accepted(&self) -> Finding {
        Finding {
            fingerprint: Some(self.answer_fingerprint),
            ..Finding::bare(Verdict::Accepted)
        }
    }

    /// Judges an output. `output` is the file's raw bytes, which are decoded here.
    pub fn judge(&self, output: &[u8]) -> Judgement {
        let decoded = self.comparison.decode(output, self.region);
        let given = decoded.bytes();
        let verdict = self.comparison.verdict(&self.answer, given);
        if verdict == Verdict::Accepted {
            return self.accepted().into();
        }
        let slip = match verdict {
            Verdict::WrongAnswer => {
                let puzzle_slip = self
                    .puzzle_input()
                    .and_then(|input| input.slip(&decoded.text));
                puzzle_slip
                    .or_else(|| {
                        slips::find(&self.comparison, &self.input, &self.answer, output, given)
                    })
                    .map(Hint::from)
            }
            _ => None,
        };
        let section = |line| self.solved.as_ref()?.input.section(line);
        let diff = slips::file_format(output)
            .is_none()
            .then(|| Diff::new(&self.comparison, &self.answer, given, section));
        let finding = Finding {
            fingerprint: Some(fingerprint(given)),
            slip,
            read_as: decoded.guess(),
            ..Finding::bare(verdict)
        };
        Judgement { finding, diff }
    }

    pub(super) fn mistaken_fingerprint(&self, mistake: MistakeId) -> Option<Digest> {
        let solved = self.solved.as_ref()?;
        let compute = || fingerprint(solved.input.mistaken_answer(mistake).as_bytes());
        Some(*solved.mistaken_fingerprints[mistake.0].get_or_init(compute))
    }

    /// Pictures that explain the first wrong lines of a diff, with at most one of each kind of
    /// shape. Only a built-in puzzle has pictures.
    pub fn evidence(&self, diff: &Diff, diagnosis: Option<MistakeId>) -> Vec<Evidence> {
        let Some(solved) = &self.solved else {
            return Vec::new();
        };
        let mut pictures: Vec<Evidence> = Vec::new();
        for row in &diff.rows {
            if let Row::Changed {
                expected,
                given_tokens,
                ..
            } = row
                && let Some(picture) =
                    solved
                        .input
                        .evidence(expected.number, given_tokens, diagnosis)
                && !pictures.iter().any(|other| {
                    std::mem::discriminant(&other.shape) == std::mem::discriminant(&picture.shape)
                })
            {
                pictures.push(picture);
            }
        }
        pictures
    }
}

fn digest(
    solved: Option<&Solved>,
    comparison: Comparison,
    region: Region,
    input: Blob,
    answer: Blob,
) -> Digest {
    let solver = solved.map(|solved| solved.puzzle.name());
    Digest::of_value(&(
        RULES_VERSION,
        solver,
        comparison.identity(),
        region,
        input,
        answer,
    ))
}
