use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Exit, output};
use crate::config::Config;
use crate::model::Digest;
use crate::problems::{Catalog, ProblemFolder};
use crate::puzzle::{self, Puzzle};
use crate::report::text::{Table, Tone};
use crate::text;
use crate::workspace::write_new;

const DEFAULT_SEED: u64 = 1;

/// Add strong cases to a problem. Overwrites nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge gen boggle --count 10 --secret")]
pub struct Args {
    /// A problem with a built-in solver; its folder is made if need be
    problem: String,
    /// How many; ten catch every known mistake and tell them all apart
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// The same seed gives the same cases [default: 1, or a random one with --secret]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Put them under secret/, where students see only the verdict
    #[arg(long)]
    secret: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let catalog = Catalog::read(&config);
        let problem = catalog.find(&self.problem).ok();
        let (puzzle, home) = match (problem, puzzle::named(&self.problem)) {
            (Some(problem), _) => (solver(problem, &catalog)?, problem.path.clone()),
            (None, Some(puzzle)) => (puzzle, config.paths.problems.join(puzzle.name())),
            (None, None) => bail!(no_solver(&self.problem)),
        };
        let folder = self.folder_within(home);
        // Students have the binary too, and could make the secret cases from a seed that they can guess.
        let unguessable =
            || getrandom::u64().ok().context("the system gives no random numbers; choose a --seed");
        let seed =
            self.seed.map_or_else(|| if self.secret { unguessable() } else { Ok(DEFAULT_SEED) }, Ok)?;

        let mut known: HashSet<_> =
            problem.iter().flat_map(|it| &it.problem.cases).map(|case| case.key.input_blob.digest).collect();
        let inputs = puzzle.generate(seed).filter(|input| known.insert(Digest::of(input.text.as_bytes())));
        let mut table = Table::default();
        for (input, file) in inputs.take(self.count.into()).zip(free_names(problem, &folder)) {
            ensure!(
                write_new(&file, input.text.as_bytes())?,
                "{} appeared meanwhile; run this again",
                file.display()
            );
            table.add([
                (Tone::Normal, config.paths.shown(&file).to_string()),
                (Tone::Faint, input.purpose.into()),
            ]);
        }
        let added = text::count(self.count.into(), "case");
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

fn solver(problem: &ProblemFolder, catalog: &Catalog) -> Result<&'static dyn Puzzle> {
    match catalog.notices.iter().find(|notice| notice.is_error() && notice.path == problem.settings_path) {
        Some(fault) => Err(fault.clone().into()),
        None => problem.settings.solver.with_context(|| no_solver(problem.id.as_str())),
    }
}

fn no_solver(problem: &str) -> String {
    let solvers = text::list(puzzle::names(), 20);
    format!(
        "`{}` has no built-in solver. Name one ({solvers}), or set `solver` in its problem.toml",
        text::visible(problem)
    )
}

/// Free in every folder of the problem, so that a student's file can bear the last part alone.
fn free_names(problem: Option<&ProblemFolder>, folder: &Path) -> impl Iterator<Item = PathBuf> {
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
