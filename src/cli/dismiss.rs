//! `dropjudge dismiss`: hides warnings that the teacher has read and accepts.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Exit, grade, output};
use crate::config::Config;
use crate::judge::{Depth, open_store};
use crate::model::WarningId;
use crate::text::count;

/// Hide a warning that you have read and accept
///
/// With no code, this lists the warnings and their codes. A dismissed warning comes
/// back if its file or its words change. Students still see the warnings about their
/// own files. An error cannot be dismissed.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge dismiss\n  dropjudge dismiss 3f2a9c01d4"
)]
pub struct Args {
    /// The codes of the warnings
    codes: Vec<String>,
    /// Show these warnings again
    #[arg(long, requires = "codes")]
    undo: bool,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let config = Config::load(config)?;
        let class = grade::with_progress(config.clone(), Depth::Verdicts)?;
        let warnings = class.dismissible_warnings();
        if self.codes.is_empty() {
            for (id, warning) in &warnings {
                let state = if class.dismissed.contains(id) {
                    "(dismissed) "
                } else {
                    ""
                };
                output::print(format!("{id}  {state}{warning}\n"))?;
            }
            if warnings.is_empty() {
                output::print("No warnings.\n")?;
            }
            return Ok(Exit::Fine);
        }
        let ids: Vec<_> = self.codes.iter().map(WarningId::new).collect();
        for id in &ids {
            ensure!(
                warnings.iter().any(|(known, _)| known == id),
                "no warning has the code `{id}`; `dropjudge dismiss` lists the codes"
            );
        }
        open_store(&config)?.write(|to| {
            ids.iter().try_for_each(|id| match self.undo {
                true => to.restore_warning(id),
                false => to.dismiss_warning(id),
            })
        })?;
        grade::with_progress(config, Depth::Verdicts)?;
        let done = if self.undo { "Restored" } else { "Dismissed" };
        output::print(format!("{done} {}.\n", count(ids.len(), "warning")))?;
        Ok(Exit::Fine)
    }
}
