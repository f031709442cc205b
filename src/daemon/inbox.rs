//! The work that is waiting for the engine, and when each task is due.
//!
//! Any thread can post a task. A task that is posted again while it waits is merged with the first,
//! so a flood of events for one folder takes no more memory than a single event.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::Receipt;
use crate::intake::CheckedUpload;
use crate::judge::{Depth, Try, TryRequester};
use crate::model::{StudentId, UserId};
use crate::report::Class;
use crate::workspace::lock;

/// The longest that repeats can postpone a task past the time when it was first due. Without this
/// limit, a folder that changes constantly would never be graded.
const MAX_POSTPONEMENT: Duration = Duration::from_secs(1);
/// The most files that are tracked as written but not yet closed.
const MAX_UNCLOSED: usize = 4096;
/// How long after its last write a file stops counting as open. Some writes, such as `truncate` on
/// a path, are never followed by a close event.
const UNCLOSED_EXPIRY: Duration = Duration::from_secs(300);

/// Something that the engine has to do, now or after a delay.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// Grade the owner of this folder under `submissions/`, because something in it changed.
    Folder(OsString),
    /// Grade this student again, because one of their files was not ready to be read, or because they
    /// have started a timed problem.
    Student(StudentId),
    /// Read the roster and the list of students' folders again.
    ClassList,
    /// Try again to send this person's scores, because they have just come in from the platform.
    Launched(UserId),
    /// Read the platform's lists of members and columns soon, because they may have changed.
    PlatformLists,
    /// Read `problems/` again.
    Problems,
    /// Read `problems/` again, because a problem's `opens` time may have come.
    ProblemOpens,
    /// Reload `config.toml`.
    Settings,
    /// Replace the watcher and scan everything, because events may have been lost or have stopped.
    RestartWatcher,
    /// Read the settings, the problems and every student's folder again.
    Scan,
    /// Print the news and publish the class files now, even if more files are arriving.
    Announce,
    /// Do only what every turn does: check that the database is in place, send systemd a heartbeat,
    /// and collect finished background work.
    Wake,
    /// Write the last results, and stop the daemon.
    Stop,
}

/// A request to bring the results up to date, from a command such as `grade`, which waits for the
/// reply.
pub struct CatchUpRequest {
    pub depth: Depth,
    pub reply: mpsc::Sender<Result<Class, String>>,
}

/// An upload from the portal, with the function to call once it has been stored or refused.
pub struct QueuedUpload {
    pub upload: CheckedUpload,
    pub reply: Box<dyn FnOnce(Receipt) + Send>,
}

/// The work that the engine takes from the inbox for one turn.
#[derive(Default)]
pub struct DueWork {
    pub tasks: HashSet<Task>,
    pub catch_ups: Vec<CatchUpRequest>,
    pub uploads: Vec<QueuedUpload>,
    pub tries: Vec<(Try, TryRequester)>,
    /// The latest fault on another thread, for the engine to record.
    pub fault: Option<anyhow::Error>,
}

pub struct Inbox {
    state: Mutex<State>,
    has_work: Condvar,
}

#[derive(Default)]
struct State {
    /// How long a task from a file event waits for further events: the `settle_ms` setting.
    settle: Duration,
    timers: HashMap<Task, Timer>,
    /// The requests, uploads and fault that are waiting. They are always due at once. Tasks wait in
    /// `timers` instead.
    immediate: DueWork,
    /// The files that were written to and not yet closed, each with the time of its last write.
    unclosed: HashMap<PathBuf, Instant>,
}

struct Timer {
    due: Instant,
    /// Repeats of the task cannot move `due` past this time.
    latest: Instant,
}

impl Inbox {
    pub fn new(settle: Duration) -> Self {
        Self {
            state: Mutex::new(State {
                settle,
                ..State::default()
            }),
            has_work: Condvar::new(),
        }
    }

    pub fn set_settle(&self, settle: Duration) {
        lock(&self.state).settle = settle;
    }

    /// Posts a task that becomes due once it has not been posted again for the settle time. A burst
    /// of events, as when a folder is copied, then leads to one task.
    pub fn post_when_quiet(&self, task: Task) {
        let mut state = lock(&self.state);
        let due = Instant::now() + state.settle;
        self.set_timer(
            &mut state,
            task,
            Timer {
                due,
                latest: due + MAX_POSTPONEMENT,
            },
        );
    }

    /// Posts a task that is due after `delay`. If the task is already due sooner, it keeps that
    /// time.
    pub fn post_after(&self, task: Task, delay: Duration) {
        let mut state = lock(&self.state);
        let due = Instant::now() + delay;
        let due = state
            .timers
            .get(&task)
            .map_or(due, |timer| timer.due.min(due));
        self.set_timer(&mut state, task, Timer { due, latest: due });
    }

    pub fn post_now(&self, task: Task) {
        self.post_after(task, Duration::ZERO);
    }

    pub fn post_catch_up(&self, request: CatchUpRequest) {
        lock(&self.state).immediate.catch_ups.push(request);
        self.has_work.notify_one();
    }

    pub fn post_upload(&self, upload: QueuedUpload) {
        lock(&self.state).immediate.uploads.push(upload);
        self.has_work.notify_one();
    }

    pub fn post_try(&self, tried: Try, requester: TryRequester) {
        lock(&self.state).immediate.tries.push((tried, requester));
        self.has_work.notify_one();
    }

    pub fn post_fault(&self, fault: anyhow::Error) {
        lock(&self.state).immediate.fault = Some(fault);
        self.has_work.notify_one();
    }

    /// Cancels a task, and returns true if it was waiting.
    pub fn withdraw(&self, task: &Task) -> bool {
        lock(&self.state).timers.remove(task).is_some()
    }

    /// Whether students' files are still arriving.
    pub fn is_settling(&self) -> bool {
        lock(&self.state)
            .timers
            .keys()
            .any(|task| matches!(task, Task::Folder(_)))
    }

    /// Takes the work that is due, which may be none, without waiting.
    pub fn take(&self) -> DueWork {
        lock(&self.state).take_due()
    }

    /// Blocks until some work is due, and takes it.
    pub fn wait(&self) -> DueWork {
        let mut state = lock(&self.state);
        loop {
            let work = state.take_due();
            if !work.tasks.is_empty()
                || !work.catch_ups.is_empty()
                || !work.uploads.is_empty()
                || !work.tries.is_empty()
                || work.fault.is_some()
            {
                return work;
            }
            let sleeps = state
                .timers
                .values()
                .map(|timer| timer.due.saturating_duration_since(Instant::now()));
            let sleep = sleeps.min().unwrap_or(Duration::MAX);
            state = self
                .has_work
                .wait_timeout(state, sleep)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    pub fn note_written(&self, file: PathBuf) {
        let unclosed = &mut lock(&self.state).unclosed;
        if unclosed.len() < MAX_UNCLOSED || unclosed.contains_key(&file) {
            unclosed.insert(file, Instant::now());
        }
    }

    pub fn note_closed(&self, file: &Path) {
        lock(&self.state).unclosed.remove(file);
    }

    /// Stops counting any file as open. Call this when close events may have been lost.
    pub fn forget_unclosed(&self) {
        lock(&self.state).unclosed.clear();
    }

    /// The files that a writer probably still has open.
    pub fn unclosed(&self) -> HashSet<PathBuf> {
        let unclosed = &mut lock(&self.state).unclosed;
        unclosed.retain(|_, written| written.elapsed() < UNCLOSED_EXPIRY);
        unclosed.keys().cloned().collect()
    }

    fn set_timer(&self, state: &mut State, task: Task, wanted: Timer) {
        let old = state.timers.get(&task);
        let latest = old.map_or(wanted.latest, |old| old.latest.min(wanted.latest));
        let due = wanted.due.min(latest);
        if old.is_none_or(|old| due < old.due) {
            self.has_work.notify_one();
        }
        state.timers.insert(task, Timer { due, latest });
    }
}

impl State {
    fn take_due(&mut self) -> DueWork {
        let now = Instant::now();
        let tasks = self
            .timers
            .extract_if(|_, timer| timer.due <= now)
            .map(|(task, _)| task)
            .collect();
        DueWork {
            tasks,
            ..std::mem::take(&mut self.immediate)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn an_event_waits_for_quiet_and_holds_nothing_else_up() {
        let inbox = Inbox::new(HOUR);
        inbox.post_when_quiet(Task::Folder("ann".into()));
        inbox.post_now(Task::Problems);
        assert_eq!(inbox.wait().tasks, [Task::Problems].into());
        assert!(inbox.is_settling());
    }

    #[test]
    fn what_is_due_cannot_be_put_off() {
        let inbox = Inbox::new(HOUR);
        inbox.post_now(Task::Scan);
        inbox.post_after(Task::Scan, HOUR);
        inbox.post_when_quiet(Task::Scan);
        assert_eq!(inbox.take().tasks, [Task::Scan].into());
        assert!(inbox.take().tasks.is_empty());
    }
}
