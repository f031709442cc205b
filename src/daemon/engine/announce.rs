//! What the engine tells the world: new verdicts, the class files, and its own state.

use std::time::Duration;

use anyhow::Result;

use super::Engine;
use crate::daemon::health::{Status, WatchMode};
use crate::daemon::inbox::Chore;
use crate::daemon::{Addresses, ClassSnapshot, UploadSender, systemd};
use crate::model::Notice;
use crate::report::{Class, News, text};

/// While files keep arriving, news is gathered for this long, so that a large batch is summed up.
const GATHERING: Duration = Duration::from_millis(700);
const FEED_LENGTH: usize = 30;

#[derive(Default)]
pub struct Announcements {
    unprinted: Vec<News>,
    feed: Vec<News>,
    /// Whether every student has been graded once. Class files written before that would leave some out.
    pub is_open: bool,
    /// Whether the first scan is over, well or badly.
    pub is_ready: bool,
}

impl Announcements {
    pub fn add(&mut self, news: Vec<News>) {
        self.feed
            .extend(news.iter().filter_map(News::on_new_attempts));
        self.feed
            .drain(..self.feed.len().saturating_sub(FEED_LENGTH));
        self.unprinted.extend(news);
    }
}

impl Engine {
    pub(super) fn announce(&mut self, is_overdue: bool) {
        let queued_runs = self.judge.queued_runs();
        self.health.update(|status| {
            (status.queued_students, status.queued_runs) = (self.backlog.len(), queued_runs);
            (status.mode, status.scan_seconds) = (
                self.watcher.mode(),
                self.watcher.scan_interval(self.config()).as_secs(),
            );
        });
        if !is_overdue && (!self.backlog.is_empty() || self.inbox.is_settling()) {
            return self.inbox.post_after(Chore::Announce, GATHERING);
        }
        self.inbox.withdraw(&Chore::Announce);
        self.print_news();
        if self.announcements.is_open {
            self.publisher
                .publish_soon(self.snapshot(self.health.fault()));
        }
    }

    /// A scan that met no fault shows that any earlier one is over.
    pub(super) fn announce_clean_scan(&mut self) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.announcements.is_open, true);
        if is_first || self.health.fault().is_some() {
            let class = self.publish_now(None)?;
            if is_first {
                self.console
                    .print(format!("\n{}\n", text::standings(&class, self.console.ink)));
            }
        }
        self.judge.save_render_cache()?;
        self.health.record_recovery();
        Ok(())
    }

    pub(super) fn announce_ready(&mut self) {
        if std::mem::replace(&mut self.announcements.is_ready, true) {
            return;
        }
        self.announce(true);
        let (paths, how) = (
            &self.config().paths,
            if self.watcher.mode() == WatchMode::Scans {
                "scanning"
            } else {
                "watching"
            },
        );
        tracing::info!(
            "{how} {}/ and {}/",
            paths.shown(&paths.problems),
            paths.shown(&paths.submissions)
        );
        self.console
            .print("`dropjudge show STUDENT` explains any student's verdicts.\n".into());
        self.print_addresses();
        self.health.update(|status| status.is_ready = true);
        systemd::tell_ready();
    }

    pub(super) fn publish_now(&mut self, fault: Option<String>) -> Result<Class> {
        self.print_news();
        let snapshot = self.snapshot(fault);
        let class = snapshot.class.clone();
        self.publisher.publish_now(snapshot).map(|()| class)
    }

    /// A busy port is tried again with each scan.
    pub(super) fn configure_viewer(&mut self) {
        let Addresses { dashboard, portal } = self
            .viewer
            .configure(self.config(), &UploadSender(self.inbox.clone()));
        let (settings, before) = (
            self.config().paths.shown(&self.config().paths.config),
            self.health.status(),
        );
        let faults = [&dashboard, &portal]
            .into_iter()
            .filter_map(|outcome| outcome.as_ref().err());
        self.viewer_faults = faults
            .map(|fault| Notice::warning(settings.clone(), format!("{fault:#}")))
            .collect();
        let now = (dashboard.unwrap_or_default(), portal.unwrap_or_default());
        let has_moved = now != (before.dashboard, before.portal);
        self.health
            .update(|status| (status.dashboard, status.portal) = now);
        if has_moved && self.announcements.is_ready {
            self.print_addresses();
        }
    }

    pub(super) fn sign_off(&mut self) {
        systemd::tell_stopping();
        if self.announcements.is_open && self.judge.course().store.is_in_place() {
            let outcome = self
                .publish_now(self.health.fault())
                .and_then(|_| self.judge.save_render_cache());
            let outcome = self.judge.save_runs().and(outcome);
            self.check(outcome);
        }
        self.print_news();
        tracing::info!("stopped");
    }

    fn print_news(&mut self) {
        self.console.print(text::news(
            &std::mem::take(&mut self.announcements.unprinted),
            self.console.ink,
        ));
    }

    fn print_addresses(&self) {
        let Status {
            dashboard,
            portal,
            log_file,
            ..
        } = self.health.status();
        let is_logged = log_file.is_some() || systemd::is_journalled();
        let sample = portal
            .as_ref()
            .filter(|_| !is_logged)
            .and_then(|_| self.viewer.sample_link(self.judge.course()));
        let lines = [
            dashboard.map(|address| format!("Dashboard: {address}\n")),
            portal.map(|address| {
                format!("Portal: {address}; `dropjudge links` gives each student's own link.\n")
            }),
            sample.map(|link| format!("What a sample student sees: {link}\n")),
        ];
        self.console.print(lines.into_iter().flatten().collect());
    }

    fn snapshot(&self, fault: Option<String>) -> ClassSnapshot {
        let (mut class, paths) = (self.judge.class(), &self.config().paths);
        let fault = fault.map(|fault| {
            Notice::error(
                paths.shown(&paths.results),
                format!("these may be out of date: {fault}"),
            )
        });
        let own = [fault, self.settings_fault.clone(), self.watcher.notice()];
        class.own_notices.extend(
            own.into_iter()
                .flatten()
                .chain(self.viewer_faults.iter().cloned()),
        );
        ClassSnapshot {
            course: self.judge.course().clone(),
            class,
            feed: self.announcements.feed.clone(),
        }
    }
}
