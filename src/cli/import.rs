use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, output};
use crate::config::Config;
use crate::judge::open_store;
use crate::lms::{self, Destination, Imported};
use crate::problems::{Catalog, ProblemFolder};
use crate::report::text::{Ink, Tone};
use crate::text::{clip, count, visible};

const MAX_NAME_LETTERS: usize = 300;

/// File a Canvas or Moodle download under submissions/
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge import submissions.zip --problem boggle")]
pub struct Args {
    #[arg(value_name = "FILE.zip")]
    file: PathBuf,
    /// The problem that the download is for
    #[arg(long, value_name = "P")]
    problem: String,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let catalog = Catalog::read(&config);
        let problem = catalog.find(&self.problem)?;
        let destination = Destination {
            problem: &problem.id,
            cases: problem.case_ids().collect(),
            all_problems: catalog.folders.iter().map(|problem| &problem.id).collect(),
        };
        let imported = lms::import(&self.file, &destination, &config, &open_store(&config.paths)?)?;
        output::print(summary(&imported, problem, output::ink()))?;
        Ok(Exit::found_if(!imported.left_out.is_empty()))
    }
}

fn summary(imported: &Imported, problem: &ProblemFolder, ink: Ink) -> String {
    let Imported { students, filed, already_there, superseded, late, from_moodle, left_out } = imported;
    let mut out =
        format!("Filed {} from {} for {}.\n", count(*filed, "file"), count(*students, "student"), problem.id);
    let lateness = if problem.settings.deadline.is_some() {
        "Marked late"
    } else {
        "Marked late, but on time as there is no deadline"
    };
    for (label, files) in
        [("Already there", already_there), ("Replaced by a later upload", superseded), (lateness, late)]
    {
        if *files > 0 {
            _ = writeln!(out, "{label}: {}.", count(*files, "file"));
        }
    }
    if *from_moodle {
        out += "Moodle marks nothing as late, so all of its files count as on time.\n";
    }
    for it in left_out {
        _ = writeln!(
            out,
            "{} {}: {}",
            ink.paint(Tone::Bad, "Left out:"),
            clip(&visible(&it.entry), MAX_NAME_LETTERS),
            visible(&it.reason)
        );
    }
    if left_out.is_empty() {
        out += "Nothing was left out.\n";
    }
    out
}
