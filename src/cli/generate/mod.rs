mod catching;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Exit, output};
use crate::config::Config;
use crate::grading::{Need, Tool};
use crate::judge::ToolRunner;
use crate::model::{Digest, Ending, RunRecord};
use crate::problems::{Catalog, ReadCatalog, ReadProblem, ToolRuns};
use crate::puzzle::{self, Puzzle};
use crate::report::text::{Table, Tone};
use crate::text;
use crate::workspace::write_new;

const DEFAULT_SEED: u64 = 1;
const MAX_SIZE: usize = 100;
/// For inputs that come out the same as another.
const MAX_ROUNDS: usize = 20;

/// Add strong cases to a problem. Overwrites nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge gen boggle --count 10 --secret")]
pub struct Args {
    /// A problem with a `generator`, or a built-in puzzle, whose folder is made if need be
    problem: String,
    /// How many; for a built-in puzzle, ten catch every known mistake and tell them all apart
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// The same seed gives the same cases [default: 1, or a random one with --secret]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Put them under secret/, where students see only the verdict
    #[arg(long)]
    secret: bool,
}

enum Source<'a> {
    BuiltIn(&'static dyn Puzzle),
    Teachers(&'a ReadProblem, &'a Tool),
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let mut catalog = Catalog::read(&config);
        let problem = catalog.find(&self.problem).ok();
        let (source, home) = match (problem, puzzle::named(&self.problem)) {
            (Some(problem), _) => (source(problem, &catalog)?, problem.path.clone()),
            (None, Some(puzzle)) => (Source::BuiltIn(puzzle), config.paths.problems.join(puzzle.name())),
            (None, None) => bail!(no_generator(&self.problem)),
        };
        let folder = self.folder_within(home);
        // Students have the binary too, and could make the secret cases from a seed that they can guess.
        let unguessable =
            || getrandom::u64().ok().context("the system gives no random numbers; choose a --seed");
        let seed =
            self.seed.map_or_else(|| if self.secret { unguessable() } else { Ok(DEFAULT_SEED) }, Ok)?;

        let mut known: HashSet<_> =
            problem.iter().flat_map(|it| &it.unvetted.cases).map(|case| case.key.input_blob.digest).collect();
        let (mut is_new, count) = (|input: &[u8]| known.insert(Digest::of(input)), usize::from(self.count));
        let mut inputs: Vec<_> = match source {
            Source::BuiltIn(puzzle) => {
                let inputs =
                    puzzle.generate(seed).map(|input| (input.text.into_bytes(), input.purpose.to_owned()));
                inputs.filter(|(input, _)| is_new(input)).take(count).collect()
            }
            Source::Teachers(problem, generator) => generate(
                &mut ToolRunner::new(&config),
                &catalog,
                problem,
                generator,
                seed,
                count,
                &mut is_new,
            )?,
        };
        let names = free_names(problem, &folder);
        if let Some(id) = problem.filter(|it| !it.roles.mistakes.is_empty()).map(|it| it.id.clone()) {
            catalog.folders.retain(|folder| folder.id == id);
            let mut runner = ToolRunner::new(&config);
            let catalog = catalog.vet(&config.paths, &Catalog::default(), &mut runner)?;
            catching::catch_mistakes(&mut runner, &catalog, &catalog.folders[0], seed, &mut inputs)?;
        }
        let mut table = Table::default();
        let added = text::count(inputs.len(), "case");
        for ((input, purpose), file) in inputs.into_iter().zip(names) {
            ensure!(write_new(&file, &input)?, "{} appeared meanwhile; run this again", file.display());
            table.add([(Tone::Normal, config.paths.shown(&file).to_string()), (Tone::Faint, purpose)]);
        }
        output::print(format!("{}Added {added}, from seed {seed}.\n", table.render("", output::ink())))
            .map(|()| Exit::Fine)
    }

    fn folder_within(&self, home: PathBuf) -> PathBuf {
        let is_package = ["data/sample", "data/secret"].iter().any(|folder| home.join(folder).is_dir());
        match (is_package, self.secret) {
            (true, true) => home.join("data/secret"),
            (true, false) => home.join("data/sample"),
            (false, true) => home.join("secret"),
            (false, false) => home,
        }
    }
}

fn source<'a>(problem: &'a ReadProblem, catalog: &ReadCatalog) -> Result<Source<'a>> {
    if let Some(fault) =
        catalog.notices.iter().find(|notice| notice.is_error() && notice.path == problem.settings_path)
    {
        return Err(fault.clone().into());
    }
    let own = problem.roles.generator.as_ref().map(|generator| Source::Teachers(problem, generator));
    own.or(problem.settings.solver.map(Source::BuiltIn)).with_context(|| no_generator(problem.id.as_str()))
}

fn no_generator(problem: &str) -> String {
    let (problem, puzzles) = (text::visible(problem), text::list(puzzle::names(), 20));
    format!(
        "`{problem}` has no generator and no built-in solver. Name a built-in puzzle ({puzzles}), or set `generator` or `solver` in its problem.toml"
    )
}

/// Inputs from the teacher's generator, each with a word on how it was made. Their sizes rise evenly to the largest.
fn generate(
    tool_runner: &mut ToolRunner,
    catalog: &ReadCatalog,
    problem: &ReadProblem,
    generator: &Tool,
    seed: u64,
    count: usize,
    is_new: &mut dyn FnMut(&[u8]) -> bool,
) -> Result<Vec<(Vec<u8>, String)>> {
    let mut inputs = Vec::new();
    let mut sizes: Vec<_> = (0..count)
        .map(|at| if count == 1 { MAX_SIZE } else { 1 + at * (MAX_SIZE - 1) / (count - 1) })
        .collect();
    for round in 0..MAX_ROUNDS {
        let spec = |(at, size): (usize, &usize)| {
            generator.generating(Digest::of_value(&(seed, round, at)), *size as u8)
        };
        let specs: Vec<_> = sizes.iter().enumerate().map(spec).collect();
        let records = tool_runner.settle(&problem.id, &catalog.library, |known| {
            let records: Vec<_> = specs.iter().map(|spec| known.runs.get(&spec.key()).cloned()).collect();
            let lacking = specs
                .iter()
                .zip(&records)
                .filter(|(_, record)| record.as_ref().is_none_or(RunRecord::is_fault));
            let needs = lacking.map(|(spec, _)| Need::Run(spec.clone())).collect();
            (records, needs)
        })?;
        let mut repeated = Vec::new();
        for ((spec, record), size) in specs.iter().zip(records).zip(sizes) {
            let call = spec.args.join(" ");
            let input = match record.context("the generator was not run")? {
                RunRecord::Ran(run) if run.ending == Ending::Exited(0) => tool_runner.read(run.stdout)?,
                RunRecord::Ran(run) => {
                    bail!("{}, given `{call}`. No case was added", generator.failure(&run))
                }
                other => bail!(generator.why_unrun(&other)),
            };
            ensure!(
                !text::is_blank(&input),
                "{} printed nothing, given `{call}`. It must print one input",
                generator.name
            );
            if is_new(&input) {
                inputs.push((size, input, format!("{} {call}", generator.name)));
            } else {
                repeated.push((size + MAX_SIZE / MAX_ROUNDS).min(MAX_SIZE));
            }
        }
        sizes = repeated;
        if sizes.is_empty() {
            inputs.sort_by_key(|(size, ..)| *size);
            return Ok(inputs.into_iter().map(|(_, input, call)| (input, call)).collect());
        }
    }
    bail!(
        "{} gave only {} of {count} new inputs, so none was added. Does it use its first argument as its seed?",
        generator.name,
        inputs.len()
    )
}

/// Free in every folder of the problem, so that a student's file can bear the last part alone.
fn free_names<'a>(
    problem: Option<&ReadProblem>,
    folder: &'a Path,
) -> impl Iterator<Item = PathBuf> + use<'a> {
    let taken: HashSet<_> =
        problem.iter().flat_map(|it| it.case_ids()).map(|case| case.last_part().to_lowercase()).collect();
    let names = (1..).map(|number| format!("gen{number:02}")).filter(move |name| !taken.contains(name));
    let files = names.map(|name| folder.join(name).with_extension("in"));
    files.filter(|file| {
        ["in", "ans", "out"]
            .iter()
            .all(|extension| file.with_extension(extension).symlink_metadata().is_err())
    })
}
