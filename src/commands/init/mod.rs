//! `init`: writes the example workspace, without overwriting any file. `next_term` makes a
//! workspace from an old course instead.

pub mod next_term;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::Config;
use crate::workspace::{make_private_folder, write_new};

/// All of the example's files in one text, `config.toml` first. Each file starts with a line that
/// holds `==> ` and its path.
///
/// The repository's root has the same files, but they are not included from there. The root is a
/// working workspace, and someone who empties it must still be able to build.
const EXAMPLE: &str = include_str!("example.txt");

pub struct NewWorkspace {
    pub folder: PathBuf,
    pub files_made: usize,
    /// How many of the example's files were there already, and were left as they were.
    pub files_kept: usize,
}

/// Writes each file of the example that does not exist yet. If `config_file` exists already, the
/// example's problems and submissions go into the folders that it names.
pub fn write_example(config_file: &Path) -> Result<NewWorkspace> {
    let mut files = EXAMPLE
        .split("==> ")
        .filter_map(|entry| entry.split_once('\n'));
    let (_, settings) = files.next().context("the example has no settings")?;
    let mut written = vec![write_new(config_file, settings.as_bytes())?];
    let paths = Config::load(config_file)?.paths;
    for (path, content) in files {
        let file = match path
            .split_once('/')
            .context("the example has a stray file")?
        {
            ("problems", below) => paths.problems.join(below),
            (_, below) => {
                // Make the student's folder private, so that other users of a shared machine cannot
                // read their work.
                let student = paths
                    .submissions
                    .join(below.split('/').next().unwrap_or(below));
                _ = std::fs::create_dir_all(&paths.submissions)
                    .and_then(|()| make_private_folder(&student));
                paths.submissions.join(below)
            }
        };
        written.push(write_new(&file, content.as_bytes())?);
    }
    let files_made = written.iter().filter(|is_new| **is_new).count();
    Ok(NewWorkspace {
        folder: paths.workspace,
        files_made,
        files_kept: written.len() - files_made,
    })
}
