//! Serves the commands, such as `grade`, that need up-to-date results while the daemon runs. Such a
//! command gets the same results as if it had made a grading pass itself.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;

use super::{Engine, ScanState};
use crate::daemon::inbox::CatchUpRequest;
use crate::runner::Owner;
use crate::workspace::{Pace, ReadRules};

/// A command that has asked the daemon to catch up, and has no reply yet.
pub struct Waiter {
    request: CatchUpRequest,
    /// The owners of the background work that was unfinished when the command asked. The reply
    /// waits for these owners only, so that other students' later work cannot delay it.
    owners: HashSet<Owner>,
    /// Whether the problems are still being prepared. Preparing them may start more background
    /// work, so `owners` keeps growing until it is over.
    awaits_problems: bool,
}

impl Engine {
    /// Scans and grades everything now, and adds the requests to those that wait for a reply.
    pub(super) fn catch_up(&mut self, requests: Vec<CatchUpRequest>) {
        let outcome = self.scan_at_once();
        self.record_if_failed(outcome);
        if !self.judge.has_large_files() {
            self.finish_scan();
        }
        let awaits_problems = self.judge.is_preparing();
        self.waiters
            .extend(requests.into_iter().map(|request| Waiter {
                owners: self.judge.waiting(request.depth),
                request,
                awaits_problems,
            }));
    }

    /// Replies to each command whose work has finished. If the daemon has a fault, every waiting
    /// command gets that fault as its reply.
    pub(super) fn answer_waiters(&mut self) {
        if self.waiters.is_empty() {
            return;
        }
        let fault = self.health.fault();
        let is_settled = !self.judge.is_preparing() && self.backlog.sweep.is_empty();
        for waiter in &mut self.waiters {
            let waiting = self.judge.waiting(waiter.request.depth);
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
                .for_each(|waiter| _ = waiter.request.reply.send(reply.clone()));
        }
    }

    /// Does a full scan within this turn. As in a single pass, files are read without waiting for
    /// them to settle.
    fn scan_at_once(&mut self) -> Result<()> {
        let rules = ReadRules {
            pace: Pace::OnePass,
            ..self.read_rules()
        };
        self.begin_scan(&rules, Duration::MAX)?;
        while self.scan == ScanState::Clean && !self.backlog.is_empty() {
            self.send_heartbeat();
            let batch = self.backlog.next_batch();
            self.grade(&batch, &rules)?;
        }
        self.judge.take_write_fault()
    }
}
