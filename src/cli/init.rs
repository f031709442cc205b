use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Exit, output};
use crate::config::Config;
use crate::text::{count, visible};
use crate::workspace::{make_private_folder, write_new};

/// Each file follows a line of `==> ` and its path. The repository's root holds the same files, but they are a
/// workspace, and emptying that must not break the build.
const EXAMPLE: &str = include_str!("example.txt");

/// Make a workspace with sample cases and submissions. Overwrites nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  dropjudge init course")]
pub struct Args {
    /// The folder that holds the settings if absent, which is usually this one
    dir: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let settings = self.dir.map_or(config.to_owned(), |dir| dir.join("config.toml"));
        let mut files = EXAMPLE.split("==> ").filter_map(|entry| entry.split_once('\n'));
        let (_, example_settings) = files.next().context("the example has no settings")?;
        let mut written = vec![write_new(&settings, example_settings.as_bytes())?];
        let paths = Config::load(&settings)?.paths;
        for (path, content) in files {
            let file = match path.split_once('/').context("the example has a stray file")? {
                ("problems", below) => paths.problems.join(below),
                (_, below) => {
                    // On a shared machine, no student's work is for everyone to read.
                    let home = paths.submissions.join(below.split('/').next().unwrap_or(below));
                    _ = std::fs::create_dir_all(&paths.submissions).and_then(|()| make_private_folder(&home));
                    paths.submissions.join(below)
                }
            };
            written.push(write_new(&file, content.as_bytes())?);
        }
        let made = written.iter().filter(|is_new| **is_new).count();
        let kept = if made < written.len() {
            format!(", and kept {} already there", written.len() - made)
        } else {
            String::new()
        };
        let workspace = paths.workspace.to_string_lossy();
        output::print(format!(
            "Made {} in {}{kept}.\nRun `dropjudge` there to grade the sample class and keep watching.\n",
            count(made, "file"),
            visible(&workspace)
        ))?;
        Ok(Exit::Fine)
    }
}
