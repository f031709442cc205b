//! The engine: the one thread that grades.
//!
//! The engine works in turns. Each turn does the tasks that are due, stores the waiting uploads
//! ([`uploads`]), and grades one batch of students. It then answers the commands that are waiting
//! for results ([`catch_up`]), and reports what is new ([`announce`]). Grading only a batch at a
//! time lets new work be noticed during a scan of a large class.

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
use super::inbox::{DueWork, Inbox, Task};
use super::publisher::Publisher;
use super::score_sender::ScoreSender;
use super::settings::{self, Reloaded};
use super::watcher::Watcher;
use super::{WebFrontend, systemd};
use crate::config::Config;
use crate::judge::{Changed, Depth, Graded, Judge};
use crate::model::{Notice, StudentId};
use crate::report::text;
use crate::workspace::{Pace, ReadRules, Wait, WriterLock};
use announce::Announcements;
use catch_up::Waiter;

/// How long a turn waits for `problems/` to be read. If reading takes longer, it goes on in the
/// background, and students are graded against the previous problems meanwhile.
const PROBLEM_SCAN_TIMEOUT: Duration = Duration::from_millis(50);
/// The first scan waits for the settle time, but no longer than this. The wait lets files that were
/// saved just before the start settle, so that the first pass includes them.
const MAX_START_DELAY: Duration = Duration::from_millis(250);
/// The longest wait before checking whether a problem has opened. Timers do not follow the wall
/// clock, which may be adjusted during a long wait.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);
/// How soon after a fault everything is scanned again.
const FAULT_RETRY: Duration = Duration::from_secs(2);
/// The first delay before looking again at a file that was not ready. The delay doubles with each
/// try, up to [`SLOWEST_RETRY`].
const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);

pub struct Engine {
    judge: Judge,
    inbox: Arc<Inbox>,
    health: Arc<Health>,
    console: Console,
    web_frontend: Arc<dyn WebFrontend>,
    publisher: Publisher,
    score_sender: ScoreSender,
    watcher: Watcher,
    backlog: Backlog,
    announcements: Announcements,
    waiters: Vec<Waiter>,
    /// The latest retry delay of each task that found a file not ready to be read.
    retries: HashMap<Task, Duration>,
    scan: ScanState,
    /// The notice about `config.toml`, while the file cannot be used.
    settings_fault: Option<Notice>,
    /// A notice for each site that could not start.
    web_faults: Vec<Notice>,
}

/// How the current full scan is going.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScanState {
    /// No full scan is under way.
    Idle,
    /// A full scan is under way, and has met no fault so far.
    Clean,
    /// A full scan is under way, and has met a fault.
    Faulty,
}

impl Engine {
    pub fn open(
        config: Config,
        writer: Arc<WriterLock>,
        inbox: Arc<Inbox>,
        health: Arc<Health>,
        console: Console,
        web_frontend: Arc<dyn WebFrontend>,
    ) -> Result<Self> {
        let watcher = Watcher::start(&config, &inbox);
        inbox.post_after(Task::Scan, config.settle.min(MAX_START_DELAY));
        let runs_inbox = inbox.clone();
        let judge = Judge::open(config, writer, Depth::Explanations, move || {
            runs_inbox.post_now(Task::Wake)
        })?;
        judge.course().store.check_integrity()?;
        Ok(Self {
            publisher: Publisher::start(
                judge.render_cache().clone(),
                inbox.clone(),
                health.clone(),
                console.clone(),
                web_frontend.clone(),
            )?,
            judge,
            inbox,
            health,
            console,
            web_frontend,
            score_sender: ScoreSender::default(),
            watcher,
            backlog: Backlog::default(),
            announcements: Announcements::default(),
            waiters: Vec::new(),
            retries: HashMap::new(),
            scan: ScanState::Idle,
            settings_fault: None,
            web_faults: Vec::new(),
        })
    }

    /// Takes turns until a stop is requested. Fails if the database is moved or removed.
    pub fn run(mut self) -> Result<()> {
        loop {
            let work = if self.backlog.is_empty() {
                self.inbox.wait()
            } else {
                self.inbox.take()
            };
            if work.tasks.contains(&Task::Stop) {
                self.shut_down();
                return Ok(());
            }
            ensure!(
                self.judge.course().store.is_in_place(),
                "the database in {} was moved or removed while in use, so new attempts would be lost. Put it back, and start again.",
                self.config().paths.state.display()
            );
            self.turn(work);
        }
    }

    fn turn(&mut self, mut work: DueWork) {
        self.send_heartbeat();
        self.record_if_failed(work.fault.take().map_or(Ok(()), Err));
        if !work.catch_ups.is_empty() {
            self.catch_up(std::mem::take(&mut work.catch_ups));
        }
        let rules = self.read_rules();
        let outcome = self.do_tasks(&work, &rules);
        self.record_if_failed(outcome);
        self.take_uploads(std::mem::take(&mut work.uploads), &rules);
        let batch = self.backlog.next_batch();
        let outcome = self.grade(&batch, &rules);
        self.record_if_failed(outcome);
        // Tries are queued after grading, so that the runs of this turn's attempts are ahead of them.
        for (tried, requester) in std::mem::take(&mut work.tries) {
            if let Err(fault) = self.judge.start_try(tried, requester) {
                tracing::warn!("a try could not be started: {fault:#}");
            }
        }
        // The first scan stays open until everyone is graded, including students whose large files
        // are still being read. Otherwise the first class files would leave them out.
        let awaits_large_files = !self.announcements.can_publish_class
            && !self.judge.has_graded_everyone()
            && (self.judge.has_large_files() || !self.backlog.is_empty());
        if self.scan != ScanState::Idle && self.backlog.sweep.is_empty() && !awaits_large_files {
            self.finish_scan();
        }
        self.answer_waiters();
        self.score_sender.note_tasks(&work.tasks);
        if self.announcements.can_publish_class {
            let outcome = self.score_sender.show(self.judge.course(), &self.inbox);
            self.record_if_failed(outcome);
        }
        self.announce(work.tasks.contains(&Task::Announce));
    }

    /// Does the tasks that are due, and adds the students who need grading to the backlog.
    fn do_tasks(&mut self, work: &DueWork, rules: &ReadRules) -> Result<()> {
        let is_due = |task| work.tasks.contains(&task);
        let folders = || {
            work.tasks.iter().filter_map(|task| {
                if let Task::Folder(name) = task {
                    Some(name)
                } else {
                    None
                }
            })
        };
        self.backlog
            .arrivals
            .add(work.tasks.iter().filter_map(|task| match task {
                Task::Student(student) => Some(student.clone()),
                _ => None,
            }));
        if is_due(Task::RestartWatcher) {
            self.watcher = Watcher::start(self.config(), &self.inbox);
        }
        let has_new_settings = is_due(Task::Settings) && self.reload_settings(rules);
        // Whatever task comes first starts a full scan. Until then no case is known, so there would
        // be nothing to grade a student against.
        let is_first = !self.announcements.can_publish_class && self.scan == ScanState::Idle;
        if is_first || has_new_settings || is_due(Task::Scan) || is_due(Task::RestartWatcher) {
            let timeout = if is_first || has_new_settings {
                Duration::MAX
            } else {
                PROBLEM_SCAN_TIMEOUT
            };
            self.begin_scan(rules, timeout)?;
        } else if is_due(Task::Problems)
            || is_due(Task::ProblemOpens)
            || folders().next().is_some() && self.inbox.withdraw(&Task::Problems)
        {
            // If a student's folder is due while a change to the problems is still settling, the
            // problems are read early. A file that arrives just after a new case is then judged
            // against that case.
            self.scan_problems(rules, PROBLEM_SCAN_TIMEOUT)?;
        } else if is_due(Task::ClassList)
            || folders().any(|name| self.judge.course().enrolment.owner_of(name).is_none())
        {
            self.backlog.arrivals.add(self.judge.enrol(rules)?);
            self.retry(Task::ClassList, self.judge.course().enrolment.wait);
        }
        let enrolment = &self.judge.course().enrolment;
        self.backlog
            .arrivals
            .add(folders().filter_map(|name| enrolment.owner_of(name).cloned()));
        // Collect finished background work on every turn. The turn that was woken for it may have
        // failed before it got here.
        let changed = self.judge.collect()?;
        self.backlog.arrivals.add(changed.students.iter().cloned());
        self.apply_problem_changes(changed);
        Ok(())
    }

    /// Reloads `config.toml`, and returns true if any setting changed.
    fn reload_settings(&mut self, rules: &ReadRules) -> bool {
        let reloaded = settings::reload(self.config(), rules);
        let wait = match reloaded {
            Reloaded::Later(wait) => Some(wait),
            _ => None,
        };
        self.retry(Task::Settings, wait);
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

    /// Starts a full scan: reloads the settings, reads the problems, and queues every student.
    /// `timeout` limits the wait for the problems.
    fn begin_scan(&mut self, rules: &ReadRules, timeout: Duration) -> Result<()> {
        self.inbox.withdraw(&Task::Scan);
        self.scan = ScanState::Clean;
        if !self.reload_settings(rules) && self.watcher.is_stale() {
            self.watcher = Watcher::start(self.config(), &self.inbox);
        }
        self.configure_web_frontend();
        self.judge.retry_faults();
        self.scan_problems(rules, timeout)?;
        self.backlog.sweep.add(self.judge.everyone());
        Ok(())
    }

    /// Ends the full scan, and schedules the next one.
    fn finish_scan(&mut self) {
        if std::mem::replace(&mut self.scan, ScanState::Idle) == ScanState::Clean {
            let outcome = self.announce_clean_scan();
            self.record_if_failed(outcome);
        }
        // Allow publishing even after a fault. If reports cannot be written, the dashboard and
        // `status` can still show the class.
        self.announcements.can_publish_class |= self.judge.has_graded_everyone();
        self.announce_ready();
        self.inbox
            .post_after(Task::Scan, self.watcher.scan_interval(self.config()));
    }

    fn scan_problems(&mut self, rules: &ReadRules, timeout: Duration) -> Result<()> {
        let changed = self.judge.scan_problems(rules, timeout)?;
        self.backlog.sweep.add(changed.students.iter().cloned());
        self.apply_problem_changes(changed);
        self.retry(Task::ClassList, self.judge.course().enrolment.wait);
        Ok(())
    }

    /// Acts on changes to the problems: prints the new answers, queues the students affected, and
    /// sets a timer for the next problem to open.
    fn apply_problem_changes(&mut self, changed: Changed) {
        self.console
            .print(text::new_answers(&changed.new_answers, self.console.ink));
        self.backlog.sweep.add(changed.whole_class);
        if changed.has_new_catalog {
            self.retry(Task::Problems, self.judge.course().catalog.wait);
            let problems = self.judge.course().catalog.folders.iter();
            if let Some(next) = problems.filter_map(|it| it.next_opening()).min() {
                let left =
                    Duration::try_from(next.duration_since(Timestamp::now())).unwrap_or_default();
                self.inbox
                    .post_after(Task::ProblemOpens, left.min(LONGEST_SLEEP));
            }
        }
    }

    /// Grades the students and passes on their news and reports. A student with a file that was not
    /// ready is scheduled for a retry.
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
                        Task::Student(student.clone()),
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
                // The reports may include teammates who were graded along with these students.
                let reported = reports.iter().map(|report| &report.student);
                self.score_sender
                    .note_graded(students.iter().chain(reported).cloned());
                self.web_frontend.show_reports(self.judge.course(), reports);
            },
        );
        outcome.and_then(|()| self.judge.take_write_fault())
    }

    /// Schedules the task again if it found a file not ready, with a longer delay each time. If
    /// `wait` is `None`, the delay is reset. A file event usually prompts another look sooner; the
    /// retry is for when no event comes.
    fn retry(&mut self, task: Task, wait: Option<Wait>) {
        match wait {
            None => _ = self.retries.remove(&task),

            Some(_) => {
                let delay = self
                    .retries
                    .get(&task)
                    .map_or(FIRST_RETRY, |last| (*last * 2).min(SLOWEST_RETRY));
                self.retries.insert(task.clone(), delay);
                self.inbox.post_after(task, delay.max(self.config().settle));
            }
        }
    }

    /// If the outcome is a fault, records it and schedules a full scan, which will redo whatever
    /// the fault left undone.
    fn record_if_failed(&mut self, outcome: Result<()>) {
        if let Err(fault) = outcome {
            self.health.record_fault(format!("{fault:#}"));
            self.scan = if self.scan == ScanState::Idle {
                ScanState::Idle
            } else {
                ScanState::Faulty
            };
            self.inbox.post_after(Task::Scan, FAULT_RETRY);
        }
    }

    /// Tells systemd that the daemon is making progress, and makes sure that another turn comes in
    /// time for the next heartbeat.
    fn send_heartbeat(&self) {
        if !self.announcements.is_ready {
            systemd::tell_starting();
        }
        if let Some(interval) = systemd::heartbeat() {
            systemd::tell_alive();
            self.inbox.post_after(Task::Wake, interval);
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
    use crate::daemon::{Addresses, ClassSnapshot, EngineHandle};
    use crate::judge::{Course, LiveReport};
    use crate::workspace::write_new;

    #[test]
    fn a_task_before_the_first_scan_loads_the_cases_before_grading() {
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
        let inbox = Arc::new(Inbox::new(config.settle));
        let (console, _flush) = Console::in_log_file(&config.paths.state).unwrap();
        let mut engine = Engine::open(
            config,
            writer,
            inbox,
            Arc::new(Health::new(None)),
            console,
            Arc::new(NoWebFrontend),
        )
        .unwrap();
        engine.turn(DueWork {
            tasks: [Task::ClassList].into(),
            ..DueWork::default()
        });
        assert_eq!(engine.judge.class().students[0].points().as_f64(), 100.0);
    }

    struct NoWebFrontend;

    impl WebFrontend for NoWebFrontend {
        fn configure(&self, _: &Config, _: &EngineHandle) -> Addresses {
            Addresses {
                dashboard: Ok(None),
                portal: Ok(None),
            }
        }

        fn show_class(&self, _: Arc<ClassSnapshot>) {}

        fn show_reports(&self, _: &Course, _: Vec<LiveReport>) {}

        fn sample_link(&self, _: &Course) -> Option<String> {
            None
        }
    }
}
