//! `doctor`: checks the machine and the workspace, and changes neither.
//!
//! [`host`] checks what the machine provides, [`privacy`] checks who can read secrets, and
//! [`queue`] tries the queue. This file checks the settings, the database, the problems and the
//! daemon, and puts all the checks in order.

mod host;
mod privacy;
mod queue;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::config::Config;
use crate::daemon;
use crate::judge::Course;
use crate::text::{count, list};

const MAX_FILES_LISTED: usize = 50;
const MAX_FAULTS_LISTED: usize = 10;

/// What one check found.
pub enum Check {
    Passed(String),
    /// Something that is worth knowing, but is not a fault.
    Noted(String),
    /// A fault, followed by its remedy.
    Failed(String),
}

/// Runs every check. A fault in the settings is a failed check, but a missing settings file is an
/// error, since there is then no workspace to check.
pub fn check_all(config_file: &Path) -> Result<Vec<Check>> {
    match Config::load(config_file) {
        Ok(config) => Ok(examine(config)),
        Err(missing) if !config_file.exists() => Err(missing.into()),
        Err(fault) => Ok(vec![Check::Failed(fault.to_string())]),
    }
}

fn examine(config: Config) -> Vec<Check> {
    let paths = config.paths.clone();
    let mut checks = vec![Check::Passed("the settings are valid".into())];
    checks.extend(host::storage(&paths));
    match Course::read(config).and_then(|course| course.store.check_integrity().map(|()| course)) {
        Ok(course) => {
            checks.extend(database_rows(&course));
            checks.extend(problems_and_students(&course));
            checks.extend(encodings(&course));
            checks.extend(privacy::checks(&course));
            checks.extend(privacy::plain_http(&course.config));
            checks.push(host::events(&course));
            checks.extend(host::sandbox(&course));
            checks.extend(queue::checks(&course.config));
        }
        Err(fault) => checks.push(Check::Failed(format!("{fault:#}"))),
    }
    checks.push(daemon_health(&paths.state));
    checks
}

/// Checks that the rows of the database can be read.
fn database_rows(course: &Course) -> Vec<Check> {
    let faults = match course.store.unreadable_rows() {
        Ok(rows) => rows.into_iter().map(|(name, row)| match name {
            Some(name) => {
                format!(
                    "{} cannot be graded: {row}",
                    course.enrolment.directory.student(name.as_str())
                )
            }
            None => row.to_string(),
        }),
        Err(fault) => return vec![Check::Failed(format!("{fault:#}"))],
    };
    failures(faults, "the database is sound".into())
}

/// Reports the errors in the problems and the class list, and counts the warnings.
fn problems_and_students(course: &Course) -> Vec<Check> {
    let (errors, warnings): (Vec<_>, Vec<_>) = course
        .notices()
        .into_iter()
        .partition(|notice| notice.is_error());
    let cases = course.catalog.cases().count();
    let students = course.enrolment.students.len();
    let mut checks = failures(
        errors.iter().map(ToString::to_string),
        format!(
            "{} ready for {}",
            count(cases, "case"),
            count(students, "student")
        ),
    );
    if !warnings.is_empty() {
        checks.push(Check::Noted(format!(
            "{}; `dropjudge grade` lists them",
            count(warnings.len(), "warning")
        )));
    }
    checks
}

/// Lists the teacher's files that are not UTF-8, whose encoding had to be guessed.
fn encodings(course: &Course) -> Vec<Check> {
    let config = &course.config;
    let settings = config
        .guess
        .clone()
        .map(|guess| (config.paths.shown(&config.paths.config), guess));
    let mut by_encoding: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (file, guess) in settings
        .iter()
        .chain(&course.enrolment.guess)
        .chain(&course.catalog.guesses)
    {
        by_encoding.entry(&guess.encoding).or_default().push(file);
    }
    let notes = by_encoding.into_iter().map(|(encoding, files)| {
        Check::Noted(format!(
            "not UTF-8, so read as {encoding}, going by region = \"{}\" under [class]: {}. If the letters look wrong, change \
             that setting, or save them as UTF-8",
            config.region,
            list(files, MAX_FILES_LISTED)
        ))
    });
    notes.collect()
}

fn daemon_health(state: &Path) -> Check {
    match daemon::status(state) {
        Ok(None) => Check::Noted("no daemon runs here; `dropjudge start` starts one".into()),
        Ok(Some(status)) => match status.current_fault() {
            Some(fault) => Check::Failed(format!("the daemon is in trouble: {fault}")),
            None => Check::Passed(format!("the daemon runs, as pid {}", status.pid)),
        },
        Err(fault) => Check::Failed(format!("{fault:#}")),
    }
}

/// Makes a failed check of each of the first few faults, and counts the rest. If there are no
/// faults, returns one passed check with the words in `if_none`.
fn failures(faults: impl IntoIterator<Item = String>, if_none: String) -> Vec<Check> {
    let mut faults = faults.into_iter();
    let mut checks: Vec<_> = faults
        .by_ref()
        .take(MAX_FAULTS_LISTED)
        .map(Check::Failed)
        .collect();
    match faults.count() {
        0 if checks.is_empty() => checks.push(Check::Passed(if_none)),
        0 => {}
        more => checks.push(Check::Noted(format!("and {more} more of that kind"))),
    }
    checks
}
