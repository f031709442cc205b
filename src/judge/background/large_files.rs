//! Takes in a student's files when they are too large to read while classmates wait.

use anyhow::Result;

use crate::intake::{Allowance, IntakeResult, take_in};
use crate::judge::Course;
use crate::model::{Notice, StudentId};
use crate::workspace::{ImportLock, ReadRules, Wait};

/// The most threads that read or compare large files. They are few because each holds whole files
/// in memory.
pub const MAX_THREADS: usize = 4;
/// How much is read for one student before another student with large files has a turn.
const TURN: Allowance = Allowance::About(8 << 20);

/// Why a student's remaining files could not be taken in.
pub struct StalledIntake {
    pub notices: Vec<Notice>,
    pub wait: Option<Wait>,
}

/// Reads and stores some of the student's new files. If there was nothing to store, returns the
/// reasons, so that the student is not given another turn in vain.
pub fn take_a_turn(
    student: &StudentId,
    course: &Course,
    rules: &ReadRules,
) -> Result<Option<StalledIntake>> {
    let Some(enrolled) = course.enrolment.students.get(student) else {
        return Ok(None);
    };
    let store = &course.store;
    let scanning = ImportLock::to_scan(&course.config.paths.state)?;
    let mut history = course.history(enrolled)?;
    let IntakeResult {
        changes,
        notices,
        wait,
        ..
    } = take_in(
        &course.submissions(rules),
        store,
        enrolled,
        &mut history,
        TURN,
    )?;
    store.save(&[&changes])?;
    drop(scanning);
    Ok(changes
        .is_empty()
        .then_some(StalledIntake { notices, wait }))
}
