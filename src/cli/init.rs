use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, output};
use crate::commands::init;
use crate::text::{count, visible};

/// Make a workspace with sample cases and submissions. Overwrites nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge init course")]
pub struct Args {
    /// The folder that holds the settings if absent, which is usually this one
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
