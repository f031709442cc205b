//! Finds an input that a program fails, and then smaller ones.

use std::collections::{HashMap, HashSet};

use super::examiner::{Examiner, Stop, Tried};
use super::text_shrink;
use crate::check::Suspect;
use crate::grading::{Case, ExplainSpec};
use crate::model::{Digest, RunSpec, Verdict};

/// A program that hangs, floods or hoards this often is asked no more.
const MAX_RUNAWAYS: usize = 2;
/// An open case that is larger is no place to start.
const MAX_START_BYTES: u64 = 64 << 10;

pub struct Search<'a> {
    pub examiner: Examiner<'a>,
    pub spec: &'a ExplainSpec,
    /// By their inputs' digests. `None` is an input that is of no use.
    tried: HashMap<Digest, Option<Tried>>,
    /// A fresh input may happen to be a secret one.
    secret: HashSet<Digest>,
    runaways: usize,
    /// Those that were made to tell the known mistakes apart, and not shrunk.
    pub telling: Vec<Tried>,
    ruled_out: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(examiner: Examiner<'a>, spec: &'a ExplainSpec) -> Self {
        let inputs = |is_secret| {
            examiner
                .problem
                .cases
                .iter()
                .filter(move |case| case.is_secret == is_secret)
                .map(|case| case.key.input_blob.digest)
        };
        let secret = &inputs(true).collect::<HashSet<_>>() - &inputs(false).collect();
        Self {
            examiner,
            spec,
            tried: HashMap::new(),
            secret,
            runaways: 0,
            telling: Vec::new(),
            ruled_out: Vec::new(),
        }
    }

    /// The cases that it failed, each with its verdict, the smallest first.
    pub fn failed_cases(&self) -> Vec<(&'a Case, Verdict)> {
        let verdicts: HashMap<_, _> = self
            .spec
            .failures
            .iter()
            .map(|(case, verdict)| (case, *verdict))
            .collect();
        let cases = self.examiner.problem.cases.iter();
        let mut failed: Vec<_> = cases
            .filter_map(|case| Some((case, *verdicts.get(&case.id)?)))
            .collect();
        failed.sort_by_key(|(case, _)| case.key.size());
        failed
    }

    /// Fresh inputs are tried until they are as large as an open case that it is known to fail.
    pub fn find_failure(&mut self) -> Result<Option<Tried>, Stop> {
        let is_usable = |(case, verdict): &(&Case, Verdict)| {
            !case.is_secret
                && verdict.is_wrong_or_crashed()
                && case.key.input_blob.size <= MAX_START_BYTES
        };
        let open = self
            .failed_cases()
            .into_iter()
            .find(is_usable)
            .map(|(case, _)| case);
        for position in 0.. {
            let Some(input) = self.examiner.fresh_input(position, 0)? else {
                break;
            };
            let Some(input) = input else { continue };
            let Some(tried) = self.try_input(&input)? else {
                continue;
            };
            if open.is_some_and(|open| tried.case.key.size() > open.key.size()) {
                break;
            }
            if tried.verdict().is_wrong_or_crashed() && self.examiner.is_valid(&input)? {
                return Ok(Some(tried));
            }
        }
        let tried = open.map(|case| self.try_case(case)).transpose()?;
        Ok(tried.filter(|tried| tried.verdict().is_wrong_or_crashed()))
    }

    /// `None` if nothing smaller fails. A teacher's input is cut only where their validator vouches for what is left.
    pub fn shrink_once(&mut self, failure: &Tried) -> Result<Option<Tried>, Stop> {
        let candidates = match failure.case.key.puzzle_input() {
            Some(input) => input.smaller(failure.wrong_line(), &failure.given_text()),
            None if self.examiner.roles.validators.is_empty() => Vec::new(),
            None => text_shrink::smaller(&String::from_utf8_lossy(&failure.case.key.input)),
        };
        for input in candidates.iter().map(String::as_bytes) {
            if self.tried.contains_key(&Digest::of(input)) {
                continue;
            }
            if !self.examiner.is_valid(input)? {
                self.tried.insert(Digest::of(input), None);
            } else if let Some(tried) = self
                .try_input(input)?
                .filter(|tried| tried.verdict().is_wrong_or_crashed())
            {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    /// Whether the same input gives the same result again. Each `round` takes that many runs.
    pub fn is_steady(&mut self, first: &Tried, round: u32) -> Result<bool, Stop> {
        for repeat in round..2 * round {
            let again = self.examiner.try_on(
                &RunSpec {
                    repeat,
                    ..self.spec.program.clone()
                },
                &first.case,
            )?;
            let is_same = again.verdict() == first.verdict() && again.given == first.given;
            if !is_same && !is_runaway(again.verdict()) {
                self.ruled_out
                    .extend(self.suspects().iter().map(Suspect::name));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// For as long as some known mistake fits every run so far.
    pub fn try_telling_inputs(&mut self, most: u64) -> Result<(), Stop> {
        let Some(puzzle) = self.examiner.roles.solver else {
            return Ok(());
        };
        for input in
            (1..=most).filter_map(|number| puzzle.generate(Examiner::fresh_seed(number)).next())
        {
            if self.ruled_out().len() >= puzzle.mistakes().len() {
                break;
            }
            let tried = self.try_input(input.text.as_bytes())?;
            self.telling.extend(tried);
        }
        Ok(())
    }

    /// Rules out those that do otherwise on this input.
    pub fn try_teachers_mistakes(&mut self, failure: &Tried) -> Result<(), Stop> {
        for mistake in self
            .examiner
            .roles
            .mistakes
            .iter()
            .filter(|_| failure.verdict() == Verdict::WrongAnswer)
        {
            let theirs = self
                .examiner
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

    pub fn ruled_out(&self) -> Vec<String> {
        let outputs = || {
            self.tried
                .values()
                .flatten()
                .filter_map(|tried| Some((&tried.case.key, tried.judged.finding.fingerprint?)))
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

    /// `None` if the input is secret, or has no answer.
    pub fn try_input(&mut self, input: &[u8]) -> Result<Option<Tried>, Stop> {
        let digest = Digest::of(input);
        if let Some(tried) = self.tried.get(&digest) {
            return Ok(tried.clone());
        }
        let case = if self.secret.contains(&digest) {
            None
        } else {
            self.examiner.case_for(input)?
        };
        self.tried.insert(digest, None);
        case.map(|case| self.try_case(&case)).transpose()
    }

    fn try_case(&mut self, case: &Case) -> Result<Tried, Stop> {
        if self.runaways >= MAX_RUNAWAYS {
            return Err(Stop::Spent);
        }
        let tried = self.examiner.try_on(&self.spec.program, case)?;
        self.runaways += usize::from(is_runaway(tried.verdict()));
        self.tried
            .insert(case.key.input_blob.digest, Some(tried.clone()));
        Ok(tried)
    }

    fn suspects(&self) -> Vec<Suspect<'a>> {
        Suspect::all(
            self.examiner.roles.solver,
            &self.examiner.problem.mistakes,
            &[],
        )
    }
}

fn is_runaway(verdict: Verdict) -> bool {
    matches!(
        verdict,
        Verdict::TimeLimit | Verdict::OutputLimit | Verdict::MemoryLimit
    )
}
