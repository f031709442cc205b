//! `dropjudge init`: writes the example workspace, and says what to do next.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, output};
use crate::commands::init;
use crate::text::{count, visible};

/// Make a new workspace, with sample problems and submissions
///
/// A workspace is the folder for one course. It holds config.toml, problems/ and
/// submissions/. No existing file is overwritten.
#[derive(clap::Args)]
#[command(verbatim_doc_comment, after_help = "Example:\n  dropjudge init course")]
pub struct Args {
    /// Where to make the workspace [default: the folder of --config, normally the current one]
    dir: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let settings = self
            .dir
            .map_or(config.to_owned(), |dir| dir.join("config.toml"));
        let workspace = init::write_example(&settings)?;

        let kept = match workspace.files_kept {
            0 => String::new(),
            kept => format!(", and kept {kept} already there"),
        };
        output::print(format!(
            "Made {} in {}{kept}.\nRun `dropjudge` there to grade the sample class and keep watching.\n",
            count(workspace.files_made, "file"),
            visible(&workspace.folder.to_string_lossy())
        ))?;
        Ok(Exit::Fine)
    }
}
