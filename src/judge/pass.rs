//! Grades the whole class once and waits for all background work, for commands that run without a
//! daemon.

use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;

use super::{BATCH, Depth, Judge, NewsDetail, publish};
use crate::config::Config;
use crate::report::Class;
use crate::workspace::{ReadRules, WriterLock};

/// How many students are graded at once. Nobody is waiting for a single verdict here, so several
/// batches run in parallel, and one can work while another syncs to disk.
const LARGE_BATCH: usize = 32 * BATCH;

/// What a command is waiting for, to be shown as its progress.
pub enum Progress {
    WaitingForDaemon,
    WaitingForPass,
    LargeFiles,
    Explaining { students: usize },
    Students { done: usize, total: usize },
    Runs { done: usize, total: usize },
}

/// Grades everyone, waits for the background work that `depth` asks for, and writes the class's
/// results.
pub fn grade_everything(
    config: Config,
    writer: WriterLock,
    depth: Depth,
    on_progress: impl Fn(Progress),
) -> Result<Class> {
    let (wake, woken) = mpsc::sync_channel(1);
    let mut judge = Judge::open(config, writer.into(), depth, move || _ = wake.try_send(()))?;
    judge.news_detail = NewsDetail::Nothing;
    let rules = ReadRules::default();
    judge.scan_problems(&rules, Duration::MAX)?;
    let mut total = 0;
    let mut wait = |judge: &mut Judge| {
        let left = judge.queued_runs();
        total = total.max(left);
        on_progress(match left {
            0 if judge.waiting(Depth::Verdicts).is_empty() && !judge.is_preparing() => {
                Progress::Explaining {
                    students: judge.waiting(depth).len(),
                }
            }
            0 => Progress::LargeFiles,
            _ => Progress::Runs {
                done: total - left,
                total,
            },
        });
        woken.recv()?;
        judge.collect()
    };
    while judge.is_preparing() {
        wait(&mut judge)?;
    }
    let everyone = judge.everyone();
    for (number, batch) in everyone.chunks(LARGE_BATCH).enumerate() {
        on_progress(Progress::Students {
            done: number * LARGE_BATCH,
            total: everyone.len(),
        });
        judge.grade(batch, &rules)?;
    }
    while !judge.waiting(depth).is_empty() {
        let students = wait(&mut judge)?.students;
        judge.grade(&students, &rules)?;
    }
    let class = judge.class();
    judge.take_write_fault()?;
    publish::class(&class, &judge.course.config.paths, &judge.render_cache)?;
    judge.save_render_cache().map(|()| class)
}
