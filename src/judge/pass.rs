//! One pass over everything, to the end.

use std::sync::mpsc;

use anyhow::Result;

use super::{BATCH, Judge, publish};
use crate::config::Config;
use crate::report::Class;
use crate::workspace::ReadRules;

/// Nobody is waiting for a single verdict here, so a batch can be larger than the daemon's.
const LARGE_BATCH: usize = 4 * BATCH;

pub enum Progress {
    WaitingForDaemon,
    WaitingForPass,
    Students { done: usize, total: usize },
    Runs { done: usize, total: usize },
}

/// The caller must hold the workspace's writer lock.
pub fn grade_everything(config: Config, on_progress: impl Fn(Progress)) -> Result<Class> {
    let (wake, woken) = mpsc::sync_channel(1);
    let mut judge = Judge::open(config, move || _ = wake.try_send(()))?;
    let rules = ReadRules::default();
    judge.survey(&rules)?;
    let everyone = judge.everyone();
    for (number, batch) in everyone.chunks(LARGE_BATCH).enumerate() {
        on_progress(Progress::Students { done: number * LARGE_BATCH, total: everyone.len() });
        judge.grade(batch, &rules)?;
    }
    let mut total = 0;
    while let left @ 1.. = judge.outstanding_runs().into_values().sum() {
        total = total.max(left);
        on_progress(Progress::Runs { done: total - left, total });
        woken.recv()?;
        let students = judge.collect_runs()?;
        judge.grade(&students, &rules)?;
    }
    let class = judge.class();
    judge.take_write_fault()?;
    publish::class(&class, &judge.course.config.paths, &judge.render_cache)?;
    judge.save_render_cache().map(|()| class)
}
