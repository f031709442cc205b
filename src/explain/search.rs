//! Finds an input that a program fails, and then looks for smaller inputs that it also fails.

use std::collections::{HashMap, HashSet};

use super::case_tester::{CaseTester, Stop};
use super::text_shrink;
use super::tried_case::{Outcome, TriedCase};
use crate::check::Suspect;
use crate::grading::{Case, ExplainSpec};
use crate::model::{Digest, RunSpec, Verdict};

/// The search tries no more inputs once the program has exceeded a limit on time, output or memory
/// this many times.
const MAX_RUNAWAYS: usize = 2;
/// The largest input of an open (not secret) case that the search will start from.
const MAX_START_BYTES: u64 = 64 << 10;
/// How many open cases the search tries to start from. A program that prints debugging lines fails
/// every case, although its answer may be wrong on only a few.
const MAX_OPEN_STARTS: usize = 20;
/// The search tries no more inputs once the program has printed this much in all. Every output is
/// kept until the search ends.
const MAX_PRINTED_BYTES: usize = 64 << 20;
/// The fewest words or sets that an input needs to support a diagnosis, if it was not made to tell
/// mistakes apart. Different bugs often agree on smaller inputs.
const MIN_EVIDENCE_SIZE: u64 = 10;

/// The kind of failure that a search looks for, and keeps while it shrinks an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// A crash, or an answer that is wrong even without the extra text around it.
    WrongOrCrashed,
    Wrong,
    /// Any output that the judge rejects, even if only for its extra text.
    Rejected,
}

impl Target {
    fn is_met_by(self, tried: &TriedCase) -> bool {
        match self {
            Self::WrongOrCrashed => matches!(tried.outcome(), Outcome::Wrong | Outcome::Crashed),
            Self::Wrong => tried.outcome() == Outcome::Wrong,
            Self::Rejected => tried.verdict().is_wrong_or_crashed(),
        }
    }
}

/// The state of the search for one program.
pub struct Search<'a> {
    pub tester: CaseTester<'a>,
    pub spec: &'a ExplainSpec,
    /// The result for each input so far, by the input's digest. `None` marks an input that cannot
    /// be used, because it is invalid or secret, or has no answer.
    tried: HashMap<Digest, Option<TriedCase>>,
    /// The digests of the secret inputs. A generated input may happen to equal one, and must then
    /// not be shown.
    secret: HashSet<Digest>,
    /// How many runs have exceeded a limit on time, output or memory.
    runaways: usize,
    printed_bytes: usize,
    /// The first result that shows for certain that the program prints more than its answer.
    pub with_extra_text: Option<TriedCase>,
    /// The results on the inputs that were generated to tell the puzzle's known mistakes apart. A
    /// run that ended without an answer is left out, since it is no evidence either way.
    pub distinguishing: Vec<TriedCase>,
    ruled_out: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(tester: CaseTester<'a>, spec: &'a ExplainSpec) -> Self {
        let inputs = |is_secret| {
            tester
                .problem
                .cases
                .iter()
                .filter(move |case| case.is_secret == is_secret)
                .map(|case| case.key.input_blob.digest)
        };
        let secret = &inputs(true).collect::<HashSet<_>>() - &inputs(false).collect();
        Self {
            tester,
            spec,
            tried: HashMap::new(),
            secret,
            runaways: 0,
            printed_bytes: 0,
            with_extra_text: None,
            distinguishing: Vec::new(),
            ruled_out: Vec::new(),
        }
    }

    /// Lists the teacher's cases that the program failed, smallest first, each with its verdict.
    pub fn failed_cases(&self) -> Vec<(&'a Case, Verdict)> {
        let verdicts: HashMap<_, _> = self
            .spec
            .failures
            .iter()
            .map(|(case, verdict)| (case, *verdict))
            .collect();
        let cases = self.tester.problem.cases.iter();
        let mut failed: Vec<_> = cases
            .filter_map(|case| Some((case, *verdicts.get(&case.id)?)))
            .collect();
        failed.sort_by_key(|(case, _)| case.key.size());
        failed
    }

    /// Finds a case on which the program fails in the way that `target` names. Generated inputs are
    /// tried first. If they run out, or grow larger than an open case that the program fails in
    /// that way, the open case is used.
    pub fn find_failure(&mut self, target: Target) -> Result<Option<TriedCase>, Stop> {
        let is_usable = |(case, verdict): &(&Case, Verdict)| {
            !case.is_secret
                && verdict.is_wrong_or_crashed()
                && case.key.input_blob.size <= MAX_START_BYTES
        };
        let mut open = self
            .failed_cases()
            .into_iter()
            .filter(is_usable)
            .map(|(case, _)| case)
            .take(MAX_OPEN_STARTS)
            .peekable();
        for position in 0.. {
            let Some(input) = self.tester.fresh_input(position, 0)? else {
                break;
            };
            let Some(input) = input else { continue };
            let Some(tried) = self.try_input(&input)? else {
                continue;
            };
            while let Some(case) = open.next_if(|case| case.key.size() < tried.case.key.size()) {
                let smaller = self.try_case(case)?;
                if target.is_met_by(&smaller) {
                    return Ok(Some(smaller));
                }
            }
            if target.is_met_by(&tried) && self.tester.is_valid(&input)? {
                return Ok(Some(tried));
            }
        }
        for case in open {
            let tried = self.try_case(case)?;
            if target.is_met_by(&tried) {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    /// Returns a smaller case that the program also fails, or `None` if none is found. An input
    /// that is not a built-in puzzle's is shrunk only if the teacher has a validator to check the
    /// smaller versions.
    pub fn shrink_once(
        &mut self,
        failure: &TriedCase,
        target: Target,
    ) -> Result<Option<TriedCase>, Stop> {
        let candidates = match failure.case.key.puzzle_input() {
            Some(input) => input.smaller(failure.wrong_line(), &failure.given_answer()),
            None if self.tester.roles.validators.is_empty() => Vec::new(),
            None => text_shrink::smaller(&String::from_utf8_lossy(&failure.case.key.input)),
        };
        for input in candidates.iter().map(String::as_bytes) {
            if self.tried.contains_key(&Digest::of(input)) {
                continue;
            }
            if !self.tester.is_valid(input)? {
                self.tried.insert(Digest::of(input), None);
            } else if let Some(tried) = self
                .try_input(input)?
                .filter(|tried| target.is_met_by(tried))
            {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    /// Runs the program on the same case again, and returns whether the result stays the same.
    /// Round 1 makes one run, and round 2 makes two more. If the result changes, every known
    /// mistake is ruled out.
    pub fn is_steady(&mut self, first: &TriedCase, round: u32) -> Result<bool, Stop> {
        for repeat in round..2 * round {
            let again = self.tester.try_on(
                &RunSpec {
                    repeat,
                    ..self.spec.program.clone()
                },
                &first.case,
            )?;
            if first.is_contradicted_by(&again) && !is_runaway(again.verdict()) {
                self.ruled_out
                    .extend(self.suspects().iter().map(Suspect::name));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Tries up to `most` inputs that tell the puzzle's known mistakes apart. Stops early once
    /// every mistake has been ruled out.
    pub fn try_distinguishing_inputs(&mut self, most: u64) -> Result<(), Stop> {
        let Some(puzzle) = self.tester.roles.solver else {
            return Ok(());
        };
        for input in
            (1..=most).filter_map(|number| puzzle.generate(CaseTester::fresh_seed(number)).next())
        {
            if self.ruled_out().len() >= puzzle.mistakes().len() {
                break;
            }
            let tried = self.try_input(input.text.as_bytes())?;
            self.distinguishing.extend(tried.filter(has_answer));
        }
        Ok(())
    }

    /// Tries the puzzle's larger probes until `wanted` inputs have given an answer to diagnose.
    /// This is for a program with a second bug, which crashes on the distinguishing inputs.
    pub fn replace_unanswered_inputs(&mut self, wanted: usize) -> Result<(), Stop> {
        let Some(puzzle) = self.tester.roles.solver else {
            return Ok(());
        };
        for input in puzzle.probes(CaseTester::fresh_seed(0)) {
            if self.distinguishing.len() >= wanted
                || self.ruled_out().len() >= puzzle.mistakes().len()
            {
                break;
            }
            let is_large = puzzle
                .read(input.as_bytes())
                .is_ok_and(|it| it.input.size() as u64 >= MIN_EVIDENCE_SIZE);
            if is_large {
                let tried = self.try_input(input.as_bytes())?;
                self.distinguishing.extend(tried.filter(has_answer));
            }
        }
        Ok(())
    }

    /// Whether the extra text that the program prints may itself be the bug, as when it prints a
    /// position and then `Not found`. That is ruled out if the problem is a built-in puzzle, or if
    /// every output so far was a right answer with other text beside it.
    pub fn may_extra_text_be_the_bug(&self) -> bool {
        let results = || self.tried.values().flatten();
        self.tester.roles.solver.is_none()
            && results().any(|it| it.extra.is_some())
            && results().any(|it| it.extra.is_none() || it.outcome() != Outcome::Right)
    }

    /// Runs the teacher's deliberately wrong programs on the failing case, and rules out each one
    /// whose output differs from the student's.
    pub fn try_teachers_mistakes(&mut self, failure: &TriedCase) -> Result<(), Stop> {
        for mistake in self
            .tester
            .roles
            .mistakes
            .iter()
            .filter(|_| failure.verdict() == Verdict::WrongAnswer)
        {
            let theirs = self
                .tester
                .try_on(&mistake.spec(), &failure.case)?
                .judged
                .finding
                .fingerprint;
            if theirs.is_some() && theirs != failure.judged.finding.fingerprint {
                self.ruled_out.push(mistake.code.to_string());
            }
        }
        Ok(())
    }

    /// Returns the names of the known mistakes that the runs so far have ruled out.
    pub fn ruled_out(&self) -> Vec<String> {
        let outputs = || {
            self.tried
                .values()
                .flatten()
                .map(TriedCase::as_evidence)
                .filter_map(|output| Some((output.key, output.finding.fingerprint?)))
        };
        let is_contradicted = |suspect: &&Suspect| {
            outputs().any(|(key, output)| suspect.output_on(key).is_some_and(|own| own != output))
        };
        let mut names: Vec<_> = self
            .suspects()
            .iter()
            .filter(is_contradicted)
            .map(Suspect::name)
            .chain(self.ruled_out.iter().cloned())
            .collect();
        names.sort();
        names.dedup();
        names
    }

    /// Runs the program on an input, unless that was done before. Returns `None` if the input is
    /// secret or has no answer.
    pub fn try_input(&mut self, input: &[u8]) -> Result<Option<TriedCase>, Stop> {
        let digest = Digest::of(input);
        if let Some(tried) = self.tried.get(&digest) {
            return Ok(tried.clone());
        }
        let case = if self.secret.contains(&digest) {
            None
        } else {
            self.tester.case_for(input)?
        };
        self.tried.insert(digest, None);
        case.map(|case| self.try_case(&case)).transpose()
    }

    fn try_case(&mut self, case: &Case) -> Result<TriedCase, Stop> {
        if self.runaways >= MAX_RUNAWAYS || self.printed_bytes >= MAX_PRINTED_BYTES {
            return Err(Stop::Spent);
        }
        let tried = self.tester.try_on(&self.spec.program, case)?;
        self.runaways += usize::from(is_runaway(tried.verdict()));
        self.printed_bytes += tried.given.len();
        // Only a puzzle's answers have a known form. For another problem, the text is surely extra
        // only if the rest of the output is the right answer.
        let is_certain = case.key.puzzle().is_some() || tried.outcome() == Outcome::Right;
        if tried.extra.is_some() && is_certain {
            self.with_extra_text.get_or_insert_with(|| tried.clone());
        }
        self.tried
            .insert(case.key.input_blob.digest, Some(tried.clone()));
        Ok(tried)
    }

    fn suspects(&self) -> Vec<Suspect<'a>> {
        Suspect::all(self.tester.roles.solver, &self.tester.problem.mistakes, &[])
    }
}

fn has_answer(tried: &TriedCase) -> bool {
    tried.judged.finding.fingerprint.is_some()
}

fn is_runaway(verdict: Verdict) -> bool {
    matches!(
        verdict,
        Verdict::TimeLimit | Verdict::OutputLimit | Verdict::MemoryLimit
    )
}
