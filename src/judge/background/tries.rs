//! Runs students' tries, in the time that runs for verdicts leave spare.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::runs::ProgramRunner;
use super::task::Task;
use crate::config::Config;
use crate::judge::{Try, TryRequester};
use crate::model::RunRecord;
use crate::report::TryView;
use crate::runner::{Limits, Turn};

pub struct TryTask {
    pub runner: Arc<ProgramRunner>,
    pub tried: Try,
    pub requester: TryRequester,
}

/// Tries get half as many threads as there are workers. A run that has begun cannot be interrupted,
/// so this keeps the rest free for an attempt that arrives meanwhile.
pub fn limits(config: &Config) -> Limits {
    Limits::of((config.programs.workers / 2).max(1))
}

impl TryTask {
    pub fn perform(&self, turn: &Turn<Task>) -> Result<TryView> {
        let is_awaited = || self.requester.interest.strong_count() > 0;
        let is_wanted = || is_awaited() && turn.is_wanted();
        // The handles keep each program compiled from one case to the next.
        let mut builds = HashMap::new();
        self.tried.perform(&mut |spec, read| {
            builds
                .entry(spec.program.digest)
                .or_insert_with(|| self.runner.reserve(spec));
            turn.in_spare_time(|| {
                if !is_awaited() {
                    return None;
                }
                let began = Instant::now();
                let ran = self.runner.run(&[spec], read, &is_wanted).pop()?;
                if let RunRecord::Fault(cause) = &ran.record {
                    tracing::warn!("a try by {} could not be run: {cause}", self.tried.student);
                }
                Some((ran, began.elapsed()))
            })?
        })
    }
}
