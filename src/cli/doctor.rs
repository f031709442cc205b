//! `dropjudge doctor`: prints one line for each check of the machine and the workspace.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::commands::doctor::{self, Check};
use crate::report::text::{Ink, Tone};
use crate::text::{count, visible};

pub(super) fn run(config: &Path) -> Result<Exit> {
    let checks = doctor::check_all(config)?;

    let lines: String = checks
        .iter()
        .map(|check| line(check, output::ink()))
        .collect();
    let failed = checks
        .iter()
        .filter(|check| matches!(check, Check::Failed(_)))
        .count();
    let verdict = if failed == 0 {
        "All is well".into()
    } else {
        format!("{} failed", count(failed, "check"))
    };
    output::print(format!("{lines}\n{verdict}.\n"))?;
    Ok(Exit::found_if(failed > 0))
}

fn line(check: &Check, ink: Ink) -> String {
    let (tone, label, words) = match check {
        Check::Passed(words) => (Tone::Good, "ok  ", words),
        Check::Noted(words) => (Tone::Caution, "note", words),
        Check::Failed(words) => (Tone::Bad, "FAIL", words),
    };
    format!("{}  {}\n", ink.paint(tone, label), visible(words))
}
