use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::config::Config;
use crate::model::CaseId;
use crate::problems::{Catalog, ProblemFolder};
use crate::puzzle::{Mistake, Puzzle};
use crate::report::text::{Ink, Table, Tone, notices};
use crate::text::{count, list};

const MAX_CASES_LISTED: usize = 5;

/// List the known mistakes that the cases fail to catch
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge audit 1941 --all")]
pub struct Args {
    /// Every problem with a built-in solver if absent
    problem: Option<String>,
    /// Also list the caught ones, with the cases that catch them
    #[arg(long)]
    all: bool,
}

/// One form of a mistake, and the cases that a program with it fails.
struct Trial<'a> {
    mistake: &'static Mistake,
    caught_by: Vec<&'a CaseId>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let catalog = Catalog::read(&Config::load(config)?);
        let chosen = self.problem.as_deref().map(|typed| catalog.find(typed)).transpose()?;
        let problems = catalog.folders.iter().filter(|problem| chosen.is_none_or(|it| it.id == problem.id));
        let (mut sections, mut has_survivor) = (Vec::new(), false);
        for (problem, puzzle) in problems.filter_map(|problem| Some((problem, problem.settings.solver?))) {
            let errors =
                catalog.notices.iter().filter(|it| it.is_error() && it.problem.as_ref() == Some(&problem.id));
            output::remark(&notices(errors, output::error_ink()));
            let trials = trials(problem, puzzle);
            has_survivor |= trials.iter().any(Trial::survives);
            sections.push(self.section(problem, &trials, output::ink()));
        }
        if sections.is_empty() {
            sections
                .push("Nothing to audit: only a problem with a built-in solver has known mistakes.\n".into());
        }
        output::print(sections.join("\n")).map(|()| Exit::found_if(has_survivor))
    }

    fn section(&self, problem: &ProblemFolder, trials: &[Trial], ink: Ink) -> String {
        let mistakes: Vec<_> = trials.chunk_by(|a, b| a.mistake.code == b.mistake.code).collect();
        let surviving: Vec<_> = mistakes.iter().filter(|forms| forms.iter().any(Trial::survives)).collect();
        let (caught, cases) = (mistakes.len() - surviving.len(), count(problem.problem.cases.len(), "case"));
        let title =
            format!("{}: {caught} of {} known mistakes are caught by {cases}", problem.id, mistakes.len());
        let mut out = ink.paint(Tone::Strong, title) + "\n";
        for forms in &surviving {
            let mistake = forms[0].mistake;
            let uncaught = list(
                forms.iter().filter(|form| form.survives()).filter_map(|form| form.mistake.form),
                forms.len(),
            );
            let uncaught = if uncaught.is_empty() { uncaught } else { format!(" ({uncaught})") };
            _ = writeln!(out, "  {}  {}{uncaught}", ink.paint(Tone::Bad, "survives"), mistake.code);
            _ = writeln!(out, "            A program that {} gets full marks.", mistake.habit);
            _ = writeln!(out, "            Add {}.", mistake.caught_by);
        }
        let mut table = Table::default();
        for Trial { mistake, caught_by } in trials.iter().filter(|trial| self.all && !trial.survives()) {
            let name = mistake.form.map_or(mistake.code.into(), |form| format!("{} ({form})", mistake.code));
            table.add([
                (Tone::Good, "caught  ".into()),
                (Tone::Normal, name),
                (Tone::Faint, list(caught_by, MAX_CASES_LISTED)),
            ]);
        }
        out += &table.render("  ", ink);
        if !surviving.is_empty() {
            _ = writeln!(out, "  `dropjudge gen {}` adds cases that catch them all.", problem.id);
        }
        out
    }
}

impl Trial<'_> {
    fn survives(&self) -> bool {
        self.caught_by.is_empty()
    }
}

fn trials<'a>(problem: &'a ProblemFolder, puzzle: &dyn Puzzle) -> Vec<Trial<'a>> {
    let trial = |(id, mistake)| {
        let catching = problem.problem.cases.iter().filter(|case| case.key.catches(id));
        Trial { mistake, caught_by: catching.map(|case| &case.id).collect() }
    };
    puzzle.mistakes().into_iter().map(trial).collect()
}
