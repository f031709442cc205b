//! A new, empty database in place of a lost one would make every file look freshly handed in, and so change grades.

use anyhow::{Result, ensure};

use crate::config::Paths;
use crate::report::json;
use crate::store::Store;

/// Makes the database only for a workspace that never had attempts.
pub fn open_store(paths: &Paths) -> Result<Store> {
    refuse(paths)?;
    Store::open(&paths.state)
}

pub fn refuse(paths: &Paths) -> Result<()> {
    let had_attempts = || {
        // The class's file may lag behind the students' own.
        let reports = paths
            .reports_root()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|student| student.path().join("report.json"));
        [paths.results.join("results.json")]
            .into_iter()
            .chain(reports)
            .any(|file| json::shows_attempts(&file))
    };
    let (state, results) = (paths.shown(&paths.state), paths.shown(&paths.results));
    ensure!(
        Store::exists(&paths.state) || !had_attempts(),
        "the history in {state}/ is gone, but {results}/ shows that it held attempts. Without it, attempts and their times are \
         lost, and grades would change. Restore {state}/ from a backup, or delete {results}/ to start afresh."
    );
    Ok(())
}
