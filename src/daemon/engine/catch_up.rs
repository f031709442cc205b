//! A `grade` beside the daemon gets what a pass of its own would have given.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::{Engine, Scan};
use crate::daemon::inbox::CatchUp;
use crate::runner::Owner;
use crate::workspace::{Pace, ReadRules};

pub struct Waiter {
    asked: CatchUp,
    /// Those who were waiting for work in the background when it asked. Later ones do not hold it up.
    owners: HashSet<Owner>,
    /// Whether the problems were still being made ready, which may give everyone more to wait for.
    awaits_problems: bool,
}

impl Engine {
    pub(super) fn catch_up(&mut self, asked: Vec<CatchUp>) {
        let outcome = self.scan_at_once();
        self.check(outcome);
        if !self.judge.has_large_files() {
            self.finish_scan();
        }
        let awaits_problems = self.judge.is_preparing();
        self.waiters.extend(asked.into_iter().map(|asked| Waiter {
            owners: self.judge.waiting(asked.depth),
            asked,
            awaits_problems,
        }));
    }

    pub(super) fn answer_waiters(&mut self) {
        if self.waiters.is_empty() {
            return;
        }
        let fault = self.health.fault();
        let is_settled = !self.judge.is_preparing() && self.backlog.sweep.is_empty();
        for waiter in &mut self.waiters {
            let waiting = self.judge.waiting(waiter.asked.depth);
            if waiter.awaits_problems {
                waiter.owners.extend(waiting.iter().cloned());
                waiter.awaits_problems = !is_settled;
            }
            waiter.owners.retain(|owner| {
                waiting.contains(owner)
                    || matches!(owner, Owner::Student(student) if self.backlog.arrivals.contains(student))
            });
        }
        let served: Vec<_> = self
            .waiters
            .extract_if(.., |waiter| {
                waiter.owners.is_empty() && !waiter.awaits_problems || fault.is_some()
            })
            .collect();
        if !served.is_empty() {
            let reply = fault.map_or_else(
                || self.publish_now(None).map_err(|fault| format!("{fault:#}")),
                Err,
            );
            served
                .iter()
                .for_each(|waiter| _ = waiter.asked.reply.send(reply.clone()));
        }
    }

    fn scan_at_once(&mut self) -> Result<()> {
        let rules = ReadRules {
            pace: Pace::OnePass,
            ..self.read_rules()
        };
        self.begin_scan(&rules, Duration::MAX)?;
        while self.scan == Scan::Clean && !self.backlog.is_empty() {
            self.show_life();
            let batch = self.backlog.next_batch();
            self.grade(&batch, &rules)?;
        }
        self.judge.take_write_fault()
    }
}
