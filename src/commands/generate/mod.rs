//! `gen`: adds cases to a problem.
//!
//! The inputs come from a built-in puzzle or from the teacher's [`generator`]. If the teacher has
//! named mistakes, [`catching`] then makes sure that some case catches each of them. Nothing is
//! written until all inputs are made.

mod catching;
mod generator;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use crate::config::Config;
use crate::judge::ToolRunner;
use crate::model::{Digest, ShownPath};
use crate::problems::{Catalog, ReadCatalog, ReadProblem};
use crate::puzzle::{self, Puzzle};
use crate::text;
use crate::workspace::write_new;

const DEFAULT_SEED: u64 = 1;

pub struct Request<'a> {
    /// The name of a problem or of a built-in puzzle, as the teacher typed it.
    pub problem: &'a str,
    pub count: usize,
    pub seed: Option<u64>,
    pub visibility: Visibility,
}

#[derive(Clone, Copy)]
pub enum Visibility {
    Open,
    Secret,
}

pub struct AddedCases {
    pub cases: Vec<AddedCase>,
    /// The seed that makes the same cases again.
    pub seed: u64,
    /// The codes of the teacher's mistakes that no old or new case catches.
    pub uncaught_mistakes: Vec<Arc<str>>,
}

pub struct AddedCase {
    pub path: ShownPath,
    pub purpose: String,
}

/// An input that has yet to be written.
struct NewInput {
    bytes: Vec<u8>,
    /// A few words on what the input is for, or on how it was made.
    purpose: String,
}

/// The inputs that a problem has or is about to get, so that none is added twice.
#[derive(Default)]
struct SeenInputs(HashSet<Digest>);

impl SeenInputs {
    /// Returns true if the input had not been seen before.
    fn add(&mut self, input: &[u8]) -> bool {
        self.0.insert(Digest::of(input))
    }
}

pub fn add_cases(config: &Config, request: &Request) -> Result<AddedCases> {
    let seed = request.seed()?;
    let mut catalog = ReadCatalog::read_without_groups(config);
    let Ok(problem) = catalog.find(request.problem) else {
        let puzzle = puzzle::named(request.problem).ok_or_else(|| no_generator(request.problem))?;
        let inputs = from_puzzle(puzzle, seed, request.count, SeenInputs::default());
        let folder = request.folder_within(&config.paths.problems.join(puzzle.name()));
        let cases = write(config, inputs, free_paths(&folder, &HashSet::new()))?;
        return Ok(AddedCases {
            cases,
            seed,
            uncaught_mistakes: Vec::new(),
        });
    };
    let folder = request.folder_within(&problem.path);
    let taken = problem
        .case_ids()
        .map(|case| case.last_part().to_lowercase())
        .collect();

    let mut runner = ToolRunner::new(config);
    let mut inputs = new_inputs(&mut runner, &catalog, problem, seed, request.count)?;
    let mut uncaught_mistakes = Vec::new();
    if !problem.roles.mistakes.is_empty() {
        let id = problem.id.clone();
        catalog.folders.retain(|other| other.id == id);
        let vetted = catalog.vet(&config.paths, &Catalog::default(), &mut runner)?;
        uncaught_mistakes = catching::catch_mistakes(
            &mut runner,
            &vetted.library,
            &vetted.folders[0],
            seed,
            &mut inputs,
        )?;
    }
    let cases = write(config, inputs, free_paths(&folder, &taken))?;
    Ok(AddedCases {
        cases,
        seed,
        uncaught_mistakes,
    })
}

impl Request<'_> {
    fn seed(&self) -> Result<u64> {
        match (self.seed, self.visibility) {
            (Some(seed), _) => Ok(seed),
            (None, Visibility::Open) => Ok(DEFAULT_SEED),
            // Students can run dropjudge too, so a seed that they can guess would let them generate
            // the secret cases.
            (None, Visibility::Secret) => getrandom::u64()
                .ok()
                .context("the system gives no random numbers; choose a --seed"),
        }
    }

    /// The folder that the new cases go into. An ICPC package keeps its cases under `data/`.
    fn folder_within(&self, problem: &Path) -> PathBuf {
        let is_package = ["data/sample", "data/secret"]
            .iter()
            .any(|folder| problem.join(folder).is_dir());
        match self.visibility {
            Visibility::Secret if is_package => problem.join("data/secret"),
            Visibility::Open if is_package => problem.join("data/sample"),
            Visibility::Secret => problem.join("secret"),
            Visibility::Open => problem.to_owned(),
        }
    }
}

/// Makes inputs that the problem does not have yet. The teacher's generator is preferred to a
/// built-in one.
fn new_inputs(
    runner: &mut ToolRunner,
    catalog: &ReadCatalog,
    problem: &ReadProblem,
    seed: u64,
    count: usize,
) -> Result<Vec<NewInput>> {
    let settings_fault = catalog
        .notices
        .iter()
        .find(|notice| notice.is_error() && notice.path == problem.settings_path);
    if let Some(fault) = settings_fault {
        return Err(fault.clone().into());
    }
    let seen = SeenInputs(
        problem
            .unvetted
            .cases
            .iter()
            .map(|case| case.key.input_blob.digest)
            .collect(),
    );
    if let Some(tool) = &problem.roles.generator {
        let generator = generator::Generator {
            runner,
            problem: &problem.id,
            library: &catalog.library,
            tool,
        };
        return generator.make_inputs(seed, count, seen);
    }
    let puzzle = problem
        .settings
        .solver
        .ok_or_else(|| no_generator(problem.id.as_str()))?;
    Ok(from_puzzle(puzzle, seed, count, seen))
}

fn from_puzzle(
    puzzle: &dyn Puzzle,
    seed: u64,
    count: usize,
    mut seen: SeenInputs,
) -> Vec<NewInput> {
    puzzle
        .generate(seed)
        .map(|input| NewInput {
            bytes: input.text.into_bytes(),
            purpose: input.purpose.to_owned(),
        })
        .filter(|input| seen.add(&input.bytes))
        .take(count)
        .collect()
}

fn no_generator(problem: &str) -> anyhow::Error {
    anyhow!(
        "`{}` has no generator and no built-in solver. Name a built-in puzzle ({}), or set `generator` or `solver` in its problem.toml",
        text::visible(problem),
        text::list(puzzle::names(), 20)
    )
}

/// Gives `gen01.in`, `gen02.in` and so on, skipping the names that are in use.
///
/// `taken` holds the names of the cases in all of the problem's folders. If `gen01` and
/// `secret/gen01` both existed, a student's `gen01.out` could mean either.
fn free_paths(folder: &Path, taken: &HashSet<String>) -> impl Iterator<Item = PathBuf> {
    let is_free = |file: &PathBuf| {
        ["in", "ans", "out"]
            .iter()
            .all(|extension| file.with_extension(extension).symlink_metadata().is_err())
    };
    (1..)
        .map(|number| format!("gen{number:02}"))
        .filter(|name| !taken.contains(name))
        .map(|name| folder.join(name).with_extension("in"))
        .filter(is_free)
}

fn write(
    config: &Config,
    inputs: Vec<NewInput>,
    paths: impl Iterator<Item = PathBuf>,
) -> Result<Vec<AddedCase>> {
    let mut cases = Vec::new();
    for (input, file) in inputs.into_iter().zip(paths) {
        ensure!(
            write_new(&file, &input.bytes)?,
            "{} was created by something else while the cases were being made; run this again",
            file.display()
        );
        cases.push(AddedCase {
            path: config.paths.shown(&file),
            purpose: input.purpose,
        });
    }
    Ok(cases)
}
