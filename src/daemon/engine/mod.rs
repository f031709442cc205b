//! The one thread that grades. Each turn does the chores that are due, and then one batch of students.

mod announce;
mod catch_up;
mod uploads;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::backlog::Backlog;
use super::console::Console;
use super::health::Health;
use super::inbox::{Chore, Inbox, Mail};
use super::publisher::Publisher;
use super::settings::{self, Reloaded};
use super::watcher::Watcher;
use super::{Viewer, systemd};
use crate::config::Config;
use crate::judge::{Changed, Depth, Graded, Judge};
use crate::model::{Notice, StudentId};
use crate::report::text;
use crate::workspace::{Pace, ReadRules, Wait, WriterLock};
use announce::Announcements;
use catch_up::Waiter;

/// For the problems to be read. Past it, students are graded against them as they were.
const PROBLEM_SCAN_TIMEOUT: Duration = Duration::from_millis(50);
/// Files put in place just before the start should make the first pass.
const MAX_START_DELAY: Duration = Duration::from_millis(250);
/// The clock may be set meanwhile.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
const FAULT_RETRY: Duration = Duration::from_secs(2);
const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);

pub struct Engine {
    judge: Judge,
    inbox: Arc<Inbox>,
    health: Arc<Health>,
    console: Console,
    viewer: Arc<dyn Viewer>,
    publisher: Publisher,
    watcher: Watcher,
    backlog: Backlog,
    announcements: Announcements,
    waiters: Vec<Waiter>,
    /// The last delay of each chore that found a file not ready.
    retries: HashMap<Chore, Duration>,
    scan: Scan,
    settings_fault: Option<Notice>,
    viewer_faults: Vec<Notice>,
}

/// How the current look at everything is going.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scan {
    None,
    Clean,
    Faulty,
}

impl Engine {
    pub fn open(
        config: Config,
        writer: Arc<WriterLock>,
        inbox: Arc<Inbox>,
        health: Arc<Health>,
        console: Console,
        viewer: Arc<dyn Viewer>,
    ) -> Result<Self> {
        let watcher = Watcher::start(&config, &inbox);
        inbox.post_after(Chore::Scan, config.settle.min(MAX_START_DELAY));
        let runs_inbox = inbox.clone();
        let judge = Judge::open(config, writer, Depth::Explanations, move || {
            runs_inbox.post_now(Chore::Wake)
        })?;
        judge.course().store.check_integrity()?;
        Ok(Self {
            publisher: Publisher::start(
                judge.render_cache().clone(),
                inbox.clone(),
                health.clone(),
                console.clone(),
                viewer.clone(),
            )?,
            judge,
            inbox,
            health,
            console,
            viewer,
            watcher,
            backlog: Backlog::default(),
            announcements: Announcements::default(),
            waiters: Vec::new(),
            retries: HashMap::new(),
            scan: Scan::None,
            settings_fault: None,
            viewer_faults: Vec::new(),
        })
    }

    pub fn run(mut self) -> Result<()> {
        loop {
            let mail = if self.backlog.is_empty() {
                self.inbox.wait()
            } else {
                self.inbox.take()
            };
            if mail.chores.contains(&Chore::Stop) {
                self.sign_off();
                return Ok(());
            }
            ensure!(
                self.judge.course().store.is_in_place(),
                "the database in {} was moved or removed while in use, so new attempts would be lost. Put it back, and start again.",
                self.config().paths.state.display()
            );
            self.turn(mail);
        }
    }

    fn turn(&mut self, mut mail: Mail) {
        self.show_life();
        self.check(mail.fault.take().map_or(Ok(()), Err));
        if !mail.catch_ups.is_empty() {
            self.catch_up(std::mem::take(&mut mail.catch_ups));
        }
        let rules = self.read_rules();
        let outcome = self.do_chores(&mail, &rules);
        self.check(outcome);
        self.take_uploads(std::mem::take(&mut mail.hand_ins), &rules);
        let batch = self.backlog.next_batch();
        let outcome = self.grade(&batch, &rules);
        self.check(outcome);
        // The first class files must leave nobody out.
        let awaits_large_files = !self.announcements.is_open
            && !self.judge.has_graded_everyone()
            && (self.judge.has_large_files() || !self.backlog.is_empty());
        if self.scan != Scan::None && self.backlog.sweep.is_empty() && !awaits_large_files {
            self.finish_scan();
        }
        self.answer_waiters();
        self.announce(mail.chores.contains(&Chore::Announce));
    }

    fn do_chores(&mut self, mail: &Mail, rules: &ReadRules) -> Result<()> {
        let is_due = |chore| mail.chores.contains(&chore);
        let folders = || {
            mail.chores.iter().filter_map(|chore| {
                if let Chore::Folder(name) = chore {
                    Some(name)
                } else {
                    None
                }
            })
        };
        self.backlog
            .arrivals
            .add(mail.chores.iter().filter_map(|chore| match chore {
                Chore::Student(student) => Some(student.clone()),
                _ => None,
            }));
        if is_due(Chore::Rewatch) {
            self.watcher = Watcher::start(self.config(), &self.inbox);
        }
        let has_new_settings = is_due(Chore::Settings) && self.reload_settings(rules);
        // Before the first scan no case is known, and there is nothing to grade a student against.
        let is_first = !self.announcements.is_open && self.scan == Scan::None;
        if is_first || has_new_settings || is_due(Chore::Scan) || is_due(Chore::Rewatch) {
            self.begin_scan(
                rules,
                if is_first || has_new_settings {
                    Duration::MAX
                } else {
                    PROBLEM_SCAN_TIMEOUT
                },
            )?;
        // A file that follows a new case closely is judged against that case.
        } else if is_due(Chore::Problems)
            || is_due(Chore::Opening)
            || folders().next().is_some() && self.inbox.withdraw(&Chore::Problems)
        {
            self.scan_problems(rules, PROBLEM_SCAN_TIMEOUT)?;
        } else if is_due(Chore::ClassList)
            || folders().any(|name| self.judge.course().enrolment.owner_of(name).is_none())
        {
            self.backlog.arrivals.add(self.judge.enrol(rules)?);
            self.retry(Chore::ClassList, self.judge.course().enrolment.wait);
        }
        let enrolment = &self.judge.course().enrolment;
        self.backlog
            .arrivals
            .add(folders().filter_map(|name| enrolment.owner_of(name).cloned()));
        // In every turn, as the one that finished work woke may have ended in a fault before this.
        let changed = self.judge.collect()?;
        self.backlog.arrivals.add(changed.students.iter().cloned());
        self.take_up(changed);
        Ok(())
    }

    /// Says whether they changed.
    fn reload_settings(&mut self, rules: &ReadRules) -> bool {
        let reloaded = settings::reload(self.config(), rules);
        self.retry(
            Chore::Settings,
            if let Reloaded::Later(wait) = reloaded {
                Some(wait)
            } else {
                None
            },
        );
        match reloaded {
            Reloaded::Later(_) => {}
            Reloaded::Same => self.settings_fault = None,
            Reloaded::Broken(notice) => self.settings_fault = Some(notice),
            Reloaded::Changed(config) => {
                tracing::info!("the settings are reloaded");
                self.inbox.set_settle(config.settle);
                self.watcher = Watcher::start(&config, &self.inbox);
                self.judge.reconfigure(*config);
                self.settings_fault = None;
                return true;
            }
        }
        false
    }

    fn begin_scan(&mut self, rules: &ReadRules, timeout: Duration) -> Result<()> {
        self.inbox.withdraw(&Chore::Scan);
        self.scan = Scan::Clean;
        if !self.reload_settings(rules) && self.watcher.is_stale() {
            self.watcher = Watcher::start(self.config(), &self.inbox);
        }
        self.configure_viewer();
        self.judge.retry_faults();
        self.scan_problems(rules, timeout)?;
        self.backlog.sweep.add(self.judge.everyone());
        Ok(())
    }

    fn finish_scan(&mut self) {
        if std::mem::replace(&mut self.scan, Scan::None) == Scan::Clean {
            let outcome = self.announce_clean_scan();
            self.check(outcome);
        }
        // Even if reports cannot be written, the dashboard and `status` can show the class.
        self.announcements.is_open |= self.judge.has_graded_everyone();
        self.announce_ready();
        self.inbox
            .post_after(Chore::Scan, self.watcher.scan_interval(self.config()));
    }

    fn scan_problems(&mut self, rules: &ReadRules, timeout: Duration) -> Result<()> {
        let changed = self.judge.scan_problems(rules, timeout)?;
        self.backlog.sweep.add(changed.students.iter().cloned());
        self.take_up(changed);
        self.retry(Chore::ClassList, self.judge.course().enrolment.wait);
        Ok(())
    }

    /// Acts on a problem scan that has ended.
    fn take_up(&mut self, changed: Changed) {
        self.console
            .print(text::new_answers(&changed.new_answers, self.console.ink));
        self.backlog.sweep.add(changed.whole_class);
        if changed.has_new_catalog {
            self.retry(Chore::Problems, self.judge.course().catalog.wait);
            if let Some(next) = self
                .judge
                .course()
                .catalog
                .upcoming()
                .map(|(_, opens)| opens.at)
                .min()
            {
                let left =
                    Duration::try_from(next.duration_since(Timestamp::now())).unwrap_or_default();
                self.inbox
                    .post_after(Chore::Opening, left.min(LONGEST_SLEEP));
            }
        }
    }

    fn grade(&mut self, students: &[StudentId], rules: &ReadRules) -> Result<()> {
        let graded = if students.is_empty() {
            Ok(Graded::default())
        } else {
            self.judge.grade(students, rules)
        };
        let outcome = graded.map(
            |Graded {
                 news,
                 waiting,
                 reports,
             }| {
                for student in students {
                    self.retry(
                        Chore::Student(student.clone()),
                        waiting.get(student).copied(),
                    );
                }
                if !students.is_empty() {
                    tracing::debug!(
                        waiting = waiting.len(),
                        "graded {}",
                        crate::text::list(students, 3)
                    );
                }
                self.announcements.add(news);
                self.viewer.show_reports(self.judge.course(), reports);
            },
        );
        outcome.and_then(|()| self.judge.take_write_fault())
    }

    /// An event usually comes first. This is for when none does.
    fn retry(&mut self, chore: Chore, wait: Option<Wait>) {
        match wait {
            None => _ = self.retries.remove(&chore),

            Some(_) => {
                let delay = self
                    .retries
                    .get(&chore)
                    .map_or(FIRST_RETRY, |last| (*last * 2).min(SLOWEST_RETRY));
                self.retries.insert(chore.clone(), delay);
                self.inbox
                    .post_after(chore, delay.max(self.config().settle));
            }
        }
    }

    /// Whatever a fault left undone, the next scan does.
    fn check(&mut self, outcome: Result<()>) {
        if let Err(fault) = outcome {
            self.health.record_fault(format!("{fault:#}"));
            self.scan = if self.scan == Scan::None {
                Scan::None
            } else {
                Scan::Faulty
            };
            self.inbox.post_after(Chore::Scan, FAULT_RETRY);
        }
    }

    fn show_life(&self) {
        if !self.announcements.is_ready {
            systemd::tell_starting();
        }
        if let Some(interval) = systemd::heartbeat() {
            systemd::tell_alive();
            self.inbox.post_after(Chore::Wake, interval);
        }
    }

    fn read_rules(&self) -> ReadRules {
        ReadRules {
            pace: Pace::Watching(self.config().settle),
            unclosed: self.inbox.unclosed(),
        }
    }

    fn config(&self) -> &Config {
        &self.judge.course().config
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::daemon::{Addresses, ClassSnapshot, UploadSender};
    use crate::judge::{Course, OwnReport};
    use crate::workspace::write_new;

    #[test]
    fn a_chore_before_the_first_scan_grades_nobody_against_no_cases() {
        let folder = tempfile::tempdir().unwrap();
        let grid = "SSSSS\n".repeat(5);
        for (path, content) in [
            ("config.toml", "[watch]\nsettle_ms = 0"),
            ("problems/1941/1.in", &grid),
            ("submissions/ann/1941/1.out", "3546"),
        ] {
            write_new(&folder.path().join(path), content.as_bytes()).unwrap();
        }
        let config = Config::load(&folder.path().join("config.toml")).unwrap();
        let writer = Arc::new(WriterLock::wait_for(&config.paths.state).unwrap());
        let (inbox, (console, _flush)) = (
            Arc::new(Inbox::new(config.settle)),
            Console::in_log_file(&config.paths.state).unwrap(),
        );
        let mut engine = Engine::open(
            config,
            writer,
            inbox,
            Arc::new(Health::new(None)),
            console,
            Arc::new(NoViewer),
        )
        .unwrap();
        engine.turn(Mail {
            chores: [Chore::ClassList].into(),
            ..Mail::default()
        });
        assert_eq!(engine.judge.class().students[0].points().as_f64(), 100.0);
    }

    struct NoViewer;

    impl Viewer for NoViewer {
        fn configure(&self, _: &Config, _: &UploadSender) -> Addresses {
            Addresses {
                dashboard: Ok(None),
                portal: Ok(None),
            }
        }

        fn show_class(&self, _: Arc<ClassSnapshot>) {}

        fn show_reports(&self, _: &Course, _: Vec<OwnReport>) {}

        fn sample_link(&self, _: &Course) -> Option<String> {
            None
        }
    }
}
