//! Reads one of the teacher's files, such as a case, a problem's settings or the roster, and turns
//! any failure into a notice.

use std::path::Path;

use super::{ReadRules, Snapshot, Wait, read_trusted};
use crate::config::Paths;
use crate::model::Notice;

/// Why a file was not read.
pub enum Unread {
    /// The file is not ready yet.
    Later(Wait),
    /// The teacher has to fix something.
    Faulty(Notice),
}

impl From<Notice> for Unread {
    fn from(notice: Notice) -> Self {
        Self::Faulty(notice)
    }
}

pub fn read(path: &Path, limit: u64, paths: &Paths, rules: &ReadRules) -> Result<Vec<u8>, Unread> {
    let fault = match read_trusted(path, limit, rules) {
        Ok(Snapshot::Whole(bytes, _)) => return Ok(bytes),
        Ok(Snapshot::Later(wait)) => return Err(Unread::Later(wait)),
        Ok(Snapshot::TooLarge(_)) => {
            format!(
                "this is larger than the limit of {} MiB; is it the right file?",
                limit >> 20
            )
        }
        Ok(Snapshot::NotPlain) => "this is not a plain file; replace it with one".to_owned(),
        Err(error) => format!("cannot read this: {error}. Check the path and its permissions"),
    };
    Err(Notice::error(paths.shown(path), fault).into())
}

/// Makes the notice for a folder that the workspace needs but that could not be listed.
pub fn unlisted(path: &Path, error: &std::io::Error, paths: &Paths) -> Notice {
    let remedy = match error.kind() {
        std::io::ErrorKind::NotFound => {
            "Create it, or mount the share that it is on; no history is lost meanwhile"
        }
        _ => "Check the path and its permissions",
    };
    Notice::error(
        paths.shown(path),
        format!("cannot list this: {error}. {remedy}"),
    )
}
