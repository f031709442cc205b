//! `dropjudge backup`: saves the workspace in one archive, and reports what was left out.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, grade, output};
use crate::commands::backup;
use crate::config::Config;
use crate::text::{count, list};

/// Save the whole workspace in one file
///
/// The file holds the settings, the roster, the problems, the submissions and the
/// history of attempts. To restore the workspace, unpack the file anywhere. You
/// need not stop the daemon first.
#[derive(clap::Args)]
#[command(
    verbatim_doc_comment,
    after_help = "Example:\n  dropjudge backup ../course.tar.gz"
)]
pub struct Args {
    /// The file to write. It holds every answer, so keep it away from students
    #[arg(value_name = "FILE.tar.gz")]
    file: PathBuf,
}

impl Args {
    pub(super) fn run(self, config: &Path) -> Result<Exit> {
        let backup = backup::save(Config::load(config)?, &self.file, grade::with_progress)?;

        if let Some(fault) = &backup.grading_fault {
            output::warn(&format!(
                "the newest files may have no arrival time in this backup, as grading failed: {fault:#}"
            ));
        }
        if !backup.left_out.is_empty() {
            output::warn(&format!(
                "left out {} that the judge does not read either, such as links and giant files: {}",
                count(backup.left_out.len(), "file"),
                list(&backup.left_out, 5)
            ));
        }
        output::print(format!(
            "Saved {} ({}). Unpacked anywhere, it is a whole workspace.\n",
            self.file.display(),
            indicatif::HumanBytes(backup.bytes)
        ))?;
        Ok(Exit::Fine)
    }
}
