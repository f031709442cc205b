//! Which of a problem's known mistakes the cases catch.

use std::fmt::Write;

use crate::check::Suspect;
use crate::grading::Problem;
use crate::locale::Locale;
use crate::model::CaseId;
use crate::model::message::Diagnosis;
use crate::report::text::{Ink, Table, Tone};
use crate::text::{count, list, visible};

const MAX_CASES_LISTED: usize = 5;

/// One form of a mistake, and the cases that a program with it fails.
struct Trial<'a> {
    suspect: Suspect<'a>,
    caught_by: Vec<&'a CaseId>,
}

/// With whether any survives, or `None` if no mistake is known. `lists_all` adds those that are caught.
pub fn section(
    problem: &Problem,
    suspects: Vec<Suspect>,
    can_generate: bool,
    lists_all: bool,
    ink: Ink,
) -> Option<(String, bool)> {
    let trials: Vec<_> = suspects.into_iter().map(|suspect| Trial::of(suspect, problem)).collect();
    let mistakes: Vec<_> = trials.chunk_by(|a, b| a.suspect.code() == b.suspect.code()).collect();
    let surviving: Vec<_> = mistakes.iter().filter(|forms| forms.iter().any(Trial::survives)).collect();
    let (caught, cases) = (mistakes.len() - surviving.len(), count(problem.cases.len(), "case"));
    let title =
        format!("{}: {caught} of {} known mistakes are caught by {cases}", problem.id, mistakes.len());
    let mut out = ink.paint(Tone::Strong, title) + "\n";
    for forms in &surviving {
        let uncaught = list(
            forms.iter().filter(|form| form.survives()).filter_map(|form| form.suspect.form()),
            forms.len(),
        );
        let uncaught = if uncaught.is_empty() { uncaught } else { format!(" ({uncaught})") };
        _ = writeln!(out, "  {}  {}{uncaught}", ink.paint(Tone::Bad, "survives"), forms[0].suspect.code());
        _ = match forms[0].suspect {
            Suspect::BuiltIn(_, it) => writeln!(
                out,
                "            A program that {} gets full marks.\n            Add {}.",
                Diagnosis::habit(it.code, Locale::ENGLISH),
                it.caught_by
            ),
            Suspect::Teachers(it) => {
                writeln!(out, "            Its program gets full marks. Its hint is: {}", visible(&it.hint))
            }
        };
    }
    let mut table = Table::default();
    for Trial { suspect, caught_by } in trials.iter().filter(|trial| lists_all && !trial.survives()) {
        table.add([
            (Tone::Good, "caught  ".into()),
            (Tone::Normal, suspect.name()),
            (Tone::Faint, list(caught_by, MAX_CASES_LISTED)),
        ]);
    }
    out += &table.render("  ", ink);
    if !surviving.is_empty() && can_generate {
        _ = writeln!(out, "  `dropjudge gen {}` adds cases that catch them all.", problem.id);
    }
    (!trials.is_empty()).then_some((out, !surviving.is_empty()))
}

impl<'a> Trial<'a> {
    fn of(suspect: Suspect<'a>, problem: &'a Problem) -> Self {
        let catching = problem.cases.iter().filter(|case| suspect.is_caught_by(&case.key));
        Self { suspect, caught_by: catching.map(|case| &case.id).collect() }
    }

    fn survives(&self) -> bool {
        self.caught_by.is_empty()
    }
}
