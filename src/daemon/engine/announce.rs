//! Reports what the engine has done: prints new verdicts, publishes the class files, and updates
//! the daemon's status.

use std::time::Duration;

use anyhow::Result;

use super::Engine;
use crate::daemon::health::{Status, WatchMode};
use crate::daemon::inbox::Task;
use crate::daemon::{Addresses, ClassSnapshot, EngineHandle, systemd};
use crate::model::Notice;
use crate::report::{Class, News, text};

/// While files keep arriving, news is held back for up to this long, so that a large batch is
/// printed as one summary.
const MAX_NEWS_DELAY: Duration = Duration::from_millis(700);
/// How many of the latest verdicts the dashboard's feed shows.
const FEED_LENGTH: usize = 30;

#[derive(Default)]
pub struct Announcements {
    unprinted: Vec<News>,
    feed: Vec<News>,
    /// Whether the class files may be written. They would leave students out if they were written
    /// before everyone had been graded once.
    pub can_publish_class: bool,
    /// Whether the first scan is over, with or without a fault.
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
    /// Updates the status, and then prints the news and publishes the class. While more grading is
    /// expected, printing and publishing are put off, unless `is_overdue` says that they have
    /// waited long enough.
    pub(super) fn announce(&mut self, is_overdue: bool) {
        let queued_runs = self.judge.queued_runs();
        self.health.update(|status| {
            status.queued_students = self.backlog.len();
            status.queued_runs = queued_runs;
            status.mode = self.watcher.mode();
            status.scan_seconds = self.watcher.scan_interval(self.config()).as_secs();
        });
        if !is_overdue && (!self.backlog.is_empty() || self.inbox.is_settling()) {
            return self.inbox.post_after(Task::Announce, MAX_NEWS_DELAY);
        }
        self.inbox.withdraw(&Task::Announce);
        self.print_news();
        if self.announcements.can_publish_class {
            self.publisher
                .publish_soon(self.snapshot(self.health.fault()));
        }
    }

    /// Reports a full scan that met no fault, which shows that any earlier fault is over. After the
    /// first such scan, the standings of the class are printed.
    pub(super) fn announce_clean_scan(&mut self) -> Result<()> {
        let is_first = !std::mem::replace(&mut self.announcements.can_publish_class, true);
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

    /// Tells the teacher, `status` and systemd that the daemon is ready. Later calls do nothing.
    pub(super) fn announce_ready(&mut self) {
        if std::mem::replace(&mut self.announcements.is_ready, true) {
            return;
        }
        self.announce(true);
        let paths = &self.config().paths;
        let how = if self.watcher.mode() == WatchMode::Scans {
            "scanning"
        } else {
            "watching"
        };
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

    /// Prints the news, writes the class files on this thread, and returns the class.
    pub(super) fn publish_now(&mut self, fault: Option<String>) -> Result<Class> {
        self.print_news();
        let snapshot = self.snapshot(fault);
        let class = snapshot.class.clone();
        self.publisher.publish_now(snapshot).map(|()| class)
    }

    /// Starts, moves or stops the dashboard and the portal to match the settings. Every full scan
    /// calls this, so a site whose port was busy is tried again.
    pub(super) fn configure_web_frontend(&mut self) {
        let Addresses { dashboard, portal } = self
            .web_frontend
            .configure(self.config(), &EngineHandle(self.inbox.clone()));
        let settings = self.config().paths.shown(&self.config().paths.config);
        let before = self.health.status();
        let faults = [&dashboard, &portal]
            .into_iter()
            .filter_map(|outcome| outcome.as_ref().err());
        self.web_faults = faults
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

    /// Saves the finished work and writes the class files for the last time, before the daemon
    /// stops.
    pub(super) fn shut_down(&mut self) {
        systemd::tell_stopping();
        if self.announcements.can_publish_class && self.judge.course().store.is_in_place() {
            let outcome = self
                .publish_now(self.health.fault())
                .and_then(|_| self.judge.save_render_cache());
            let outcome = self.judge.save_runs().and(outcome);
            self.record_if_failed(outcome);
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
        // The sample link lets anyone act as that student, so it is kept out of logs.
        let is_logged = log_file.is_some() || systemd::is_journalled();
        let sample = portal
            .as_ref()
            .filter(|_| !is_logged)
            .and_then(|_| self.web_frontend.sample_link(self.judge.course()));
        let lines = [
            dashboard.map(|address| format!("Dashboard: {address}\n")),
            portal.map(|address| {
                format!("Portal: {address}; `dropjudge links` gives each student's own link.\n")
            }),
            sample.map(|link| format!("What a sample student sees: {link}\n")),
        ];
        self.console.print(lines.into_iter().flatten().collect());
    }

    /// The class as it is now, with the daemon's own notices added.
    fn snapshot(&self, fault: Option<String>) -> ClassSnapshot {
        let mut class = self.judge.class();
        let paths = &self.config().paths;
        let fault = fault.map(|fault| {
            Notice::error(
                paths.shown(&paths.results),
                format!("these results may be out of date: {fault}"),
            )
        });
        let own = [fault, self.settings_fault.clone(), self.watcher.notice()];
        class.own_notices.extend(
            own.into_iter()
                .flatten()
                .chain(self.web_faults.iter().cloned()),
        );
        ClassSnapshot {
            course: self.judge.course().clone(),
            class,
            feed: self.announcements.feed.clone(),
        }
    }
}
