//! `dropjudge gen`: adds generated cases to a problem, and lists them.

use std::path::Path;

use anyhow::Result;

use super::{Exit, output};
use crate::commands::generate::{self, Request, Visibility};
use crate::config::Config;
use crate::report::text::{Table, Tone};
use crate::text::count;

/// Generate new test cases for a problem
///
/// The inputs come from the problem's `generator` or from a built-in puzzle, and
/// are chosen to catch the problem's known mistakes. No existing file is
/// overwritten.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge gen boggle --count 10 --secret"
)]
pub struct Args {
    /// A problem that has a `generator`, or a built-in puzzle, whose folder is made if missing
    problem: String,
    /// How many cases to add. For a built-in puzzle, ten catch every known mistake and tell the
    /// mistakes apart
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// The same seed gives the same cases [default: 1, or a random one with --secret]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Put the cases in secret/, so that students see only their verdicts
    #[arg(long)]
    secret: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let request = Request {
            problem: &self.problem,
            count: self.count.into(),
            seed: self.seed,
            visibility: if self.secret {
                Visibility::Secret
            } else {
                Visibility::Open
            },
        };
        let added = generate::add_cases(&Config::load(config)?, &request)?;

        for code in &added.uncaught_mistakes {
            output::warn(&format!(
                "no input was found that catches {code}; write one by hand"
            ));
        }
        let mut table = Table::default();
        for case in &added.cases {
            table.add([
                (Tone::Normal, case.path.to_string()),
                (Tone::Faint, case.purpose.clone()),
            ]);
        }
        let table = table.render("", output::ink());
        output::print(format!(
            "{table}Added {}, from seed {}.\n",
            count(added.cases.len(), "case"),
            added.seed
        ))?;
        Ok(Exit::Fine)
    }
}
