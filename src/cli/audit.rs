//! `dropjudge audit`: prints how well each problem's cases tell right programs from wrong ones.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::check::Suspect;
use crate::commands::audit::{self, ExampleAudit, MistakeAudit, MistakeTrial};
use crate::config::Config;
use crate::locale::Locale;
use crate::model::message::Diagnosis;
use crate::model::seconds;
use crate::problems::VettedProblem;
use crate::report::text::{Ink, Table, Tone, notices};
use crate::text::{count, list, visible};

const MAX_CASES_LISTED: usize = 5;

/// Check that a problem's cases catch wrong programs
///
/// Lists each known mistake that would still get full marks. Also runs the
/// problem's example programs, and lists each one whose verdict is not the one that
/// its folder names. The exit status is 1 if either is found.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge audit 1941 --all"
)]
pub struct Args {
    /// The problem to check [default: every problem]
    problem: Option<String>,
    /// Also list the mistakes that are caught, and the examples that behave as expected
    #[arg(long)]
    all: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let ink = output::ink();
        let mut has_printed = false;
        let mut has_findings = false;
        audit::audit(&Config::load(config)?, self.problem.as_deref(), |audit| {
            has_findings |= audit.has_findings();
            output::remark(&notices(audit.notices.iter().copied(), output::error_ink()));
            let mistakes = audit
                .mistakes
                .as_ref()
                .map(|it| self.mistakes_section(audit.problem, it, ink));
            let examples = audit
                .examples
                .as_ref()
                .map(|it| self.examples_section(audit.problem, it, ink));
            for section in mistakes.into_iter().chain(examples) {
                output::print(format!("{}{section}", if has_printed { "\n" } else { "" }))?;
                has_printed = true;
            }
            Ok(())
        })?;
        if !has_printed && !has_findings {
            output::print(
                "Nothing to audit. A problem needs cases, and also a built-in solver, named mistakes, or example programs in its submissions/accepted/.\n",
            )?;
        }
        Ok(Exit::found_if(has_findings))
    }

    fn mistakes_section(&self, vetted: &VettedProblem, audit: &MistakeAudit, ink: Ink) -> String {
        let id = &vetted.id;
        let known = audit.mistakes().count();
        let caught = known - audit.surviving().count();
        let cases = count(vetted.problem.cases.len(), "case");
        let title = format!("{id}: {caught} of {known} known mistakes are caught by {cases}");
        let mut out = ink.paint(Tone::Strong, title) + "\n";
        out.extend(audit.surviving().map(|forms| surviving_mistake(forms, ink)));

        let mut table = Table::default();
        for trial in audit
            .trials
            .iter()
            .filter(|trial| self.all && !trial.survives())
        {
            table.add([
                (Tone::Good, "caught  ".into()),
                (Tone::Normal, trial.suspect.name()),
                (Tone::Faint, list(&trial.caught_by, MAX_CASES_LISTED)),
            ]);
        }
        out += &table.render("  ", ink);
        let can_generate = vetted.roles.solver.is_some() || vetted.roles.generator.is_some();
        if caught < known && can_generate {
            _ = writeln!(
                out,
                "  `dropjudge gen {id}` adds cases that catch them all."
            );
        }
        out
    }

    fn examples_section(&self, vetted: &VettedProblem, audit: &ExampleAudit, ink: Ink) -> String {
        let examples = count(audit.results.len(), "example");
        let cases = count(vetted.problem.cases.len(), "case");
        let title = format!(
            "{}: {} of {examples} as expected, on {cases}",
            vetted.id,
            audit.agreeing()
        );
        let mut out = ink.paint(Tone::Strong, title) + "\n";
        for result in &audit.results {
            let name = visible(result.name);
            if let Some(surprise) = &result.surprise {
                _ = writeln!(
                    out,
                    "  {}  {name}: {}",
                    ink.paint(Tone::Bad, "differs"),
                    visible(surprise)
                );
            } else if self.all {
                _ = writeln!(out, "  {}  {name}", ink.paint(Tone::Good, "agrees "));
            }
        }
        if !audit.skipped.is_empty() {
            let skipped = list(audit.skipped.iter().map(|name| visible(name)), 20);
            _ = writeln!(
                out,
                "  Not run, as their languages are not set up here: {skipped}"
            );
        }
        if let Some((run, rules)) = audit
            .slowest_right_run
            .as_ref()
            .zip(vetted.problem.task.program_rules())
        {
            let origin = if vetted.roles.timing.is_some() {
                ", worked out from the right examples"
            } else {
                ""
            };
            _ = writeln!(
                out,
                "  The slowest right time is {:.2} s ({} on {}). The limit is {} s{origin}.",
                seconds(run.cpu_ms),
                visible(run.example),
                run.case,
                seconds(rules.limits.cpu_ms)
            );
        }
        out
    }
}

/// Describes a mistake that the cases miss: its code, the forms of it that get full marks, and a
/// hint at the case to add.
fn surviving_mistake(forms: &[MistakeTrial], ink: Ink) -> String {
    let suspect = forms[0].suspect;
    let uncaught = forms
        .iter()
        .filter(|form| form.survives())
        .filter_map(|form| form.suspect.form());
    let uncaught = list(uncaught, forms.len());
    let uncaught = if uncaught.is_empty() {
        uncaught
    } else {
        format!(" ({uncaught})")
    };
    let advice = match suspect {
        Suspect::BuiltIn(_, mistake) => format!(
            "A program that {} gets full marks.\n            Add {}.",
            Diagnosis::habit(mistake.code, Locale::ENGLISH),
            mistake.caught_by
        ),
        Suspect::Teachers(mistake) => {
            format!(
                "Its program gets full marks. Its hint is: {}",
                visible(&mistake.hint)
            )
        }
    };
    format!(
        "  {}  {}{uncaught}\n            {advice}\n",
        ink.paint(Tone::Bad, "survives"),
        suspect.code()
    )
}
