//! Which of a puzzle's known mistakes the cases catch.

use std::fmt::Write;

use crate::model::CaseId;
use crate::problems::ProblemFolder;
use crate::puzzle::{Mistake, Puzzle};
use crate::report::text::{Ink, Table, Tone};
use crate::text::{count, list};

const MAX_CASES_LISTED: usize = 5;

/// One form of a mistake, and the cases that a program with it fails.
struct Trial<'a> {
    mistake: &'static Mistake,
    caught_by: Vec<&'a CaseId>,
}

/// With whether any survives. `lists_all` adds those that are caught.
pub fn section(problem: &ProblemFolder, puzzle: &dyn Puzzle, lists_all: bool, ink: Ink) -> (String, bool) {
    let trials = trials(problem, puzzle);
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
    for Trial { mistake, caught_by } in trials.iter().filter(|trial| lists_all && !trial.survives()) {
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
    (out, !surviving.is_empty())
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
