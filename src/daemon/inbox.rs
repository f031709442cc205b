//! What the engine has to do, and when. Repeats merge, so a flood of events takes no more room than one.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use super::Receipt;
use crate::intake::CheckedUpload;
use crate::judge::Depth;
use crate::model::StudentId;
use crate::report::Class;
use crate::workspace::lock;

/// A folder that never goes quiet is looked at this long after it should have.
const MAX_PUT_OFF: Duration = Duration::from_secs(1);
const MAX_UNCLOSED: usize = 4096;
/// Not every write is followed by a close event: `truncate` by name is not.
const UNCLOSED_EXPIRY: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Chore {
    /// Something changed in this folder under `submissions/`.
    Folder(OsString),
    /// One of their files was not ready.
    Student(StudentId),
    ClassList,
    Problems,
    /// A problem's time to open has come.
    Opening,
    Settings,
    /// Events may have been lost, or may have stopped.
    Rewatch,
    Scan,
    Announce,
    /// Only what every turn does: check the database, tell the watchdog, collect finished work.
    Wake,
    Stop,
}

/// Where a `grade` that waits for the daemon gets its answer.
pub struct CatchUp {
    pub depth: Depth,
    pub reply: mpsc::Sender<Result<Class, String>>,
}

/// An upload, and where its answer goes.
pub struct HandIn {
    pub upload: CheckedUpload,
    pub reply: Box<dyn FnOnce(Receipt) + Send>,
}

#[derive(Default)]
pub struct Mail {
    pub chores: HashSet<Chore>,
    pub catch_ups: Vec<CatchUp>,
    pub hand_ins: Vec<HandIn>,
    /// From other threads.
    pub fault: Option<anyhow::Error>,
}

pub struct Inbox {
    state: Mutex<State>,
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    settle: Duration,
    timers: HashMap<Chore, Timer>,
    mail: Mail,
    /// With the time of the last write.
    unclosed: HashMap<PathBuf, Instant>,
}

struct Timer {
    due: Instant,
    latest: Instant,
}

impl Inbox {
    pub fn new(settle: Duration) -> Self {
        Self {
            state: Mutex::new(State {
                settle,
                ..State::default()
            }),
            has_news: Condvar::new(),
        }
    }

    pub fn set_settle(&self, settle: Duration) {
        lock(&self.state).settle = settle;
    }

    /// Due once no repeat has come for the settle time.
    pub fn post_when_quiet(&self, chore: Chore) {
        let mut state = lock(&self.state);
        let due = Instant::now() + state.settle;
        self.set_timer(
            &mut state,
            chore,
            Timer {
                due,
                latest: due + MAX_PUT_OFF,
            },
        );
    }

    /// Due after `delay`, unless it is due sooner already.
    pub fn post_after(&self, chore: Chore, delay: Duration) {
        let mut state = lock(&self.state);
        let due = Instant::now() + delay;
        let due = state
            .timers
            .get(&chore)
            .map_or(due, |timer| timer.due.min(due));
        self.set_timer(&mut state, chore, Timer { due, latest: due });
    }

    pub fn post_now(&self, chore: Chore) {
        self.post_after(chore, Duration::ZERO);
    }

    pub fn post_catch_up(&self, asked: CatchUp) {
        lock(&self.state).mail.catch_ups.push(asked);
        self.has_news.notify_one();
    }

    pub fn post_hand_in(&self, hand_in: HandIn) {
        lock(&self.state).mail.hand_ins.push(hand_in);
        self.has_news.notify_one();
    }

    pub fn post_fault(&self, fault: anyhow::Error) {
        lock(&self.state).mail.fault = Some(fault);
        self.has_news.notify_one();
    }

    /// Says whether it was there.
    pub fn withdraw(&self, chore: &Chore) -> bool {
        lock(&self.state).timers.remove(chore).is_some()
    }

    /// Whether students' files are still arriving.
    pub fn is_settling(&self) -> bool {
        lock(&self.state)
            .timers
            .keys()
            .any(|chore| matches!(chore, Chore::Folder(_)))
    }

    /// Whatever is due, which may be nothing.
    pub fn take(&self) -> Mail {
        lock(&self.state).take_due()
    }

    pub fn wait(&self) -> Mail {
        let mut state = lock(&self.state);
        loop {
            let mail = state.take_due();
            if !mail.chores.is_empty()
                || !mail.catch_ups.is_empty()
                || !mail.hand_ins.is_empty()
                || mail.fault.is_some()
            {
                return mail;
            }
            let sleeps = state
                .timers
                .values()
                .map(|timer| timer.due.saturating_duration_since(Instant::now()));
            let sleep = sleeps.min().unwrap_or(Duration::MAX);
            state = self
                .has_news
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

    /// For when close events may have been lost.
    pub fn forget_unclosed(&self) {
        lock(&self.state).unclosed.clear();
    }

    pub fn unclosed(&self) -> HashSet<PathBuf> {
        let unclosed = &mut lock(&self.state).unclosed;
        unclosed.retain(|_, written| written.elapsed() < UNCLOSED_EXPIRY);
        unclosed.keys().cloned().collect()
    }

    fn set_timer(&self, state: &mut State, chore: Chore, wanted: Timer) {
        let old = state.timers.get(&chore);
        let latest = old.map_or(wanted.latest, |old| old.latest.min(wanted.latest));
        let due = wanted.due.min(latest);
        if old.is_none_or(|old| due < old.due) {
            self.has_news.notify_one();
        }
        state.timers.insert(chore, Timer { due, latest });
    }
}

impl State {
    fn take_due(&mut self) -> Mail {
        let now = Instant::now();
        let chores = self
            .timers
            .extract_if(|_, timer| timer.due <= now)
            .map(|(chore, _)| chore)
            .collect();
        Mail {
            chores,
            ..std::mem::take(&mut self.mail)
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
        inbox.post_when_quiet(Chore::Folder("ann".into()));
        inbox.post_now(Chore::Problems);
        assert_eq!(inbox.wait().chores, [Chore::Problems].into());
        assert!(inbox.is_settling());
    }

    #[test]
    fn what_is_due_cannot_be_put_off() {
        let inbox = Inbox::new(HOUR);
        inbox.post_now(Chore::Scan);
        inbox.post_after(Chore::Scan, HOUR);
        inbox.post_when_quiet(Chore::Scan);
        assert_eq!(inbox.take().chores, [Chore::Scan].into());
        assert!(inbox.take().chores.is_empty());
    }
}
