//! Asks the system for file events, and knows when they cannot be relied on.
//!
//! The two trees have a queue each, so a student who floods one cannot hide a new case or a new setting.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::events::{Interpreter, Tree, TreeKind, landmarks};
use super::health::WatchMode;
use super::inbox::{Chore, Inbox};
use crate::config::{Config, Paths};
use crate::model::Notice;
use crate::workspace::{is_network_mount, lock};

/// How often the folders are scanned while events fall short.
const STAND_IN_SCANS: Duration = Duration::from_secs(2);
const MAX_UNWATCHED: usize = 1024;
const BARRIER_PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Watcher {
    /// Each root, with its device and inode if it was there.
    roots: Vec<(PathBuf, Option<(u64, u64)>)>,
    barriers: Vec<mpsc::Sender<Signal>>,
    shortfall: Arc<Mutex<Option<Notice>>>,
}

enum Signal {
    NewFolder,
    Close,
}

impl Watcher {
    /// Everything must be scanned after this.
    pub fn start(config: &Config, inbox: &Arc<Inbox>) -> Self {
        let (mut watcher, paths) = (Self::default(), &config.paths);
        inbox.forget_unclosed();
        let trees = [
            (TreeKind::Problems, &paths.problems),
            (TreeKind::Submissions, &paths.submissions),
        ];
        for (kind, root) in trees.into_iter().filter(|_| config.use_events) {
            watcher.roots.push((root.clone(), identity(root)));
            let tree = Tree {
                kind,
                named: root.clone(),
                real: root.canonicalize().unwrap_or(root.clone()),
            };
            if let Err(error) = watcher.watch(tree, paths, inbox) {
                *lock(&watcher.shortfall) = Some(shortfall(&error, root, paths));
            } else if is_network_mount(root) {
                let message = "this is a network mount, which sends no events for other machines' writes, so it is \
                               scanned every few seconds. Set `events = false` and `rescan_seconds` under [watch]";
                *lock(&watcher.shortfall) = Some(Notice::warning(paths.shown(root), message));
            }
        }
        watcher
    }

    /// A root that was swapped, or mounted over, goes silent.
    pub fn is_stale(&self) -> bool {
        self.roots
            .iter()
            .any(|(root, watched)| identity(root) != *watched)
    }

    pub fn notice(&self) -> Option<Notice> {
        lock(&self.shortfall).clone()
    }

    pub fn mode(&self) -> WatchMode {
        match (self.roots.is_empty(), self.notice()) {
            (true, _) => WatchMode::Scans,
            (false, Some(_)) => WatchMode::Degraded,
            (false, None) => WatchMode::Events,
        }
    }

    pub fn scan_interval(&self, config: &Config) -> Duration {
        if self.mode() == WatchMode::Degraded {
            config.rescan.min(STAND_IN_SCANS)
        } else {
            config.rescan
        }
    }

    fn watch(&mut self, tree: Tree, paths: &Paths, inbox: &Arc<Inbox>) -> notify::Result<()> {
        let is_teachers = tree.kind == TreeKind::Problems;
        let landmarks = if is_teachers {
            landmarks(paths)
        } else {
            Vec::new()
        };
        let parents: HashSet<PathBuf> = landmarks
            .iter()
            .filter_map(|(landmark, _)| landmark.ancestors().skip(1).find(|folder| folder.is_dir()))
            .filter(|parent| !parent.starts_with(&tree.real))
            .map(Path::to_owned)
            .collect();
        let (root, (signal, signals)) = (tree.real.clone(), mpsc::channel());
        let mut listener = Listener {
            unwatched: HashSet::new(),
            interpreter: Interpreter { tree, landmarks },
            inbox: inbox.clone(),
            paths: paths.clone(),
            shortfall: self.shortfall.clone(),
            after_barrier: Arc::default(),
            signal: signal.clone(),
        };
        let (inbox, after_barrier) = (inbox.clone(), listener.after_barrier.clone());
        // By default the judge's own reads raise events, and a student's link is followed.
        let options = notify::Config::default()
            .with_follow_symlinks(is_teachers)
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut events = RecommendedWatcher::new(move |event| listener.hear(event), options)?;
        // Without these a change of settings waits for the next scan, which is no reason to warn.
        parents
            .iter()
            .for_each(|parent| _ = events.watch(parent, RecursiveMode::NonRecursive));
        let watched = if root.is_dir() {
            events.watch(&root, RecursiveMode::Recursive)
        } else {
            Ok(())
        };
        self.barriers.push(signal);
        super::spawn("barrier", move || {
            hold_barrier(&events, &signals, &after_barrier, &inbox)
        })
        .map_err(|error| notify::Error::generic(&error.to_string()))?;
        watched
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.barriers
            .iter()
            .for_each(|barrier| _ = barrier.send(Signal::Close));
    }
}

struct Listener {
    /// Folders that could not be read. Everything is watched again once one can.
    unwatched: HashSet<PathBuf>,
    interpreter: Interpreter,
    inbox: Arc<Inbox>,
    paths: Paths,
    shortfall: Arc<Mutex<Option<Notice>>>,
    after_barrier: Arc<Mutex<HashSet<Chore>>>,
    signal: mpsc::Sender<Signal>,
}

impl Listener {
    fn hear(&mut self, event: notify::Result<notify::Event>) {
        match event {
            Ok(event) => {
                if event
                    .paths
                    .iter()
                    .any(|path| self.unwatched.contains(path) && path.read_dir().is_ok())
                {
                    self.inbox.post_when_quiet(Chore::Rewatch);
                }
                for chore in self.interpreter.interpret(&event, &self.inbox) {
                    if lock(&self.after_barrier).insert(chore) {
                        _ = self.signal.send(Signal::NewFolder);
                    }
                }
            }
            Err(error)
                if matches!(error.kind, ErrorKind::MaxFilesWatch) || error.paths.is_empty() =>
            {
                *lock(&self.shortfall) =
                    Some(shortfall(&error, &self.interpreter.tree.named, &self.paths));
                self.inbox.post_when_quiet(Chore::Scan);
            }
            // One student's closed folder is no reason to scan the class.
            Err(error) => {
                let room = MAX_UNWATCHED.saturating_sub(self.unwatched.len());
                self.unwatched.extend(error.paths.into_iter().take(room));
            }
        }
    }
}

/// A folder's event comes before its watch is added, and files made in between raise none. Any question to the
/// watcher is answered only after it has added the watches, so a scan from then on misses nothing.
fn hold_barrier(
    events: &RecommendedWatcher,
    signals: &mpsc::Receiver<Signal>,
    waiting: &Mutex<HashSet<Chore>>,
    inbox: &Inbox,
) {
    while let Ok(Signal::NewFolder) = signals.recv() {
        let chores = std::mem::take(&mut *lock(waiting));
        if !chores.is_empty() {
            _ = events.watched_paths();
            chores
                .into_iter()
                .for_each(|chore| inbox.post_when_quiet(chore));
            std::thread::sleep(BARRIER_PAUSE);
        }
    }
}

fn identity(root: &Path) -> Option<(u64, u64)> {
    root.metadata().ok().map(|root| (root.dev(), root.ino()))
}

fn shortfall(error: &notify::Error, root: &Path, paths: &Paths) -> Notice {
    let (cause, remedy) = match &error.kind {
        ErrorKind::MaxFilesWatch => (
            "the limit on watches is reached".into(),
            "Raise the sysctl fs.inotify.max_user_watches",
        ),
        ErrorKind::Io(error) if error.raw_os_error() == Some(libc::EMFILE) => (
            "the limit on watchers is reached".into(),
            "Raise the sysctl fs.inotify.max_user_instances",
        ),
        _ => (error.to_string(), "Check the permissions"),
    };
    let message = format!(
        "some of this cannot be watched ({cause}), so it is scanned every few seconds. {remedy}, and restart"
    );
    Notice::warning(paths.shown(root), message)
}
