//! Takes in, and compares, what is too large to do while classmates wait.

use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::check::{Finding, Judgement};
use crate::grading::CompareSpec;
use crate::intake::{Allowance, History, Taken, take_in};
use crate::judge::blobs::Blobs;
use crate::judge::{Course, OWN_FAULT, needs};
use crate::model::{Notice, StudentId, Verdict};
use crate::runner::Worker;
use crate::workspace::{FilingLock, ReadRules, Wait};

/// Each holds whole files in memory.
pub const MAX_THREADS: usize = 4;
/// Then another student with large files has a turn.
const TURN: Allowance = Allowance::About(8 << 20);

pub struct LargeFiles;

pub enum Task {
    Compare(CompareSpec, Arc<Blobs>),
    TakeIn { student: StudentId, course: Course, rules: ReadRules },
}

pub enum Done {
    Compared(CompareSpec, Box<Judgement>),
    /// `Some` if another turn would do no more.
    TakenIn(StudentId, Result<Option<Stalled>>),
}

/// Why the files that are left could not be taken in.
pub struct Stalled {
    pub notices: Vec<Notice>,
    pub wait: Option<Wait>,
}

impl LargeFiles {
    fn work_on(&self, task: &Task) -> Done {
        match task {
            Task::Compare(spec, blobs) => {
                let judged = blobs.read(spec.output).map(|output| blobs.key(spec.key).judge(&output));
                Done::Compared(*spec, Box::new(judged.unwrap_or_else(|fault| needs::judge_error(&fault).into())))
            }
            Task::TakeIn { student, course, rules } => {
                Done::TakenIn(student.clone(), take_a_turn(student, course, rules))
            }
        }
    }
}

impl Worker for LargeFiles {
    type Task = Task;
    type Done = Done;

    fn perform(&self, tasks: &[&Self::Task], _: &dyn Fn() -> bool) -> Vec<Self::Done> {
        tasks.iter().map(|task| self.work_on(task)).collect()
    }

    fn after_panic(task: &Task) -> Done {
        match task {
            Task::Compare(spec, _) => {
                Done::Compared(*spec, Box::new(Finding::remarking(Verdict::JudgeError, OWN_FAULT).into()))
            }
            Task::TakeIn { student, .. } => Done::TakenIn(student.clone(), Err(anyhow!(OWN_FAULT))),
        }
    }

    fn size(_: &Done) -> u64 {
        0
    }
}

fn take_a_turn(student: &StudentId, course: &Course, rules: &ReadRules) -> Result<Option<Stalled>> {
    let Some(enrolled) = course.enrolment.students.get(student) else { return Ok(None) };
    let store = &course.store;
    let scanning = FilingLock::to_scan(&course.config.paths.state)?;
    let mut history = History::load(&enrolled.student.folders, &course.catalog.aliases, store)?;
    let Taken { changes, notices, wait, .. } =
        take_in(&course.submissions(rules), store, enrolled, &mut history, TURN)?;
    drop(scanning);
    store.save(&[&changes])?;
    Ok(changes.is_empty().then_some(Stalled { notices, wait }))
}
