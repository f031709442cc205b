//! `dropjudge copies`: prints the signs that students have copied from each other.

use std::path::Path;

use anyhow::Result;

use super::{Exit, grade, output};
use crate::commands::copies;
use crate::config::Config;
use crate::judge::{Course, Depth};
use crate::problems::Catalog;
use crate::report::{json, text};
use crate::similarity::MinSimilarity;

/// List work that may have been copied
///
/// Lists the programs that are alike, even with other names and literals or with
/// their functions in another order, and the outputs that answer a classmate's
/// personal cases. Likeness is a reason to look, and not proof. No grade is changed.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge copies boggle"
)]
pub struct Args {
    /// Look only at this problem
    problem: Option<String>,
    /// List programs that are at least this alike, from 0 to 1; 0 lists every pair [default: 0.6]
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    min_similarity: Option<MinSimilarity>,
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
        let class = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let least = self.min_similarity.unwrap_or(MinSimilarity::DEFAULT);
        let copies = copies::find(&Course::read(config)?, &class, chosen.as_ref(), least)?;
        output::print(if self.json {
            json::copies(&copies)
        } else {
            text::copies(&copies, output::ink()).into()
        })?;
        Ok(Exit::Fine)
    }
}
