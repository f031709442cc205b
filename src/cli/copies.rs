//! `dropjudge copies`: prints the signs that students have copied from each other.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::Depth;
use crate::problems::Catalog;
use crate::report::{json, text};

/// List work that may have been copied
///
/// Lists the programs that are the same apart from spacing and comments, and the
/// outputs that answer a classmate's personal cases. No grade is changed.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge copies boggle"
)]
pub struct Args {
    /// Look only at this problem
    problem: Option<String>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let find = |typed| {
            Catalog::read(&config)
                .find_opened(typed)
                .map(|problem| problem.id.clone())
        };
        let chosen = self.problem.as_deref().map(find).transpose()?;
        let mut class = grade::with_progress(config, Depth::Verdicts)?;
        class
            .problems
            .retain(|problem| chosen.as_ref().is_none_or(|chosen| *chosen == problem.id));
        let copies = class.copies();
        output::print(if self.json {
            json::copies(&copies)
        } else {
            text::copies(&copies, output::ink()).into()
        })?;
        Ok(Exit::Fine)
    }
}
