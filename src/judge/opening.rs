//! Opens the database for a command that writes to it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::config::{Config, Paths};
use crate::report::json;
use crate::store::Store;
use crate::upgrade;
use crate::workspace::WriterLock;

/// How long a command waits for another process to finish upgrading the database.
const UPGRADE_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);

/// Opens the database for the process that grades, and upgrades it if it is from an earlier
/// release.
pub fn open_as_writer(config: &Config, writer: &WriterLock) -> Result<Store> {
    refuse_lost_history(&config.paths)?;
    upgrade::upgrade_database(config, writer)?;
    Store::open(&config.paths.state)
}

/// Opens the database for a command, such as `import`, that may run beside the daemon. Only the
/// holder of the writer's lock may upgrade, so the command takes that lock for as long as an
/// upgrade lasts.
pub fn open_store(config: &Config) -> Result<Store> {
    let state = &config.paths.state;
    let started = Instant::now();
    while Store::is_outdated(state)? {
        if let Some(writer) = WriterLock::try_take(state)? {
            return open_as_writer(config, &writer);
        }
        ensure!(
            started.elapsed() < UPGRADE_TIMEOUT,
            "the database must be upgraded, but another dropjudge is using it. If that is an older daemon, stop it \
             with `dropjudge stop`. Then try again."
        );
        std::thread::sleep(POLL);
    }
    refuse_lost_history(&config.paths)?;
    Store::open(state)
}

/// Fails if the database is gone although the results show that it held attempts. With a new, empty
/// database every file would look freshly handed in, which would change grades.
pub fn refuse_lost_history(paths: &Paths) -> Result<()> {
    let had_attempts = || {
        // `results.json` may lag behind the students' own reports, so those are checked too.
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
    let state = paths.shown(&paths.state);
    let results = paths.shown(&paths.results);
    ensure!(
        Store::exists(&paths.state) || !had_attempts(),
        "the history in {state}/ is gone, but {results}/ shows that it held attempts. Without it, attempts and their times are \
         lost, and grades would change. Restore {state}/ from a backup, or delete {results}/ to start afresh."
    );
    Ok(())
}
