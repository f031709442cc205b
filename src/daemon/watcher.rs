//! Subscribes to file events, and detects when events cannot be relied on.
//!
//! `problems/` and `submissions/` each have their own event queue. A student who floods the queue
//! for `submissions/` therefore cannot make the daemon miss a new case or a new setting.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::events::{Interpreter, Tree, TreeKind, top_level_paths};
use super::health::WatchMode;
use super::inbox::{Inbox, Task};
use crate::config::{Config, Paths};
use crate::model::Notice;
use crate::workspace::{is_network_mount, lock};

/// How often the folders are scanned while some changes raise no event.
const DEGRADED_SCAN_INTERVAL: Duration = Duration::from_secs(2);
/// The most unreadable folders that are remembered.
const MAX_UNWATCHED: usize = 1024;
/// The pause between rounds of [`repost_once_watched`], so that many new folders share a round.
const BARRIER_PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Watcher {
    /// The root of each watched tree, with its device and inode if it existed at the start.
    roots: Vec<(PathBuf, Option<(u64, u64)>)>,
    /// A channel to each tree's barrier thread, which runs [`repost_once_watched`] and keeps the
    /// system's watcher alive.
    barriers: Vec<mpsc::Sender<Signal>>,
    /// The warning for the teacher, if some changes raise no event.
    coverage_warning: Arc<Mutex<Option<Notice>>>,
}

/// A message to a barrier thread.
enum Signal {
    NewFolder,
    Close,
}

impl Watcher {
    /// Starts watching, if the settings turn events on. The caller must scan everything afterwards,
    /// because changes from before the start raise no event.
    pub fn start(config: &Config, inbox: &Arc<Inbox>) -> Self {
        let mut watcher = Self::default();
        let paths = &config.paths;
        inbox.forget_unclosed();
        let trees = [
            (TreeKind::Problems, &paths.problems),
            (TreeKind::Submissions, &paths.submissions),
        ];
        for (kind, root) in trees.into_iter().filter(|_| config.use_events) {
            watcher.roots.push((root.clone(), identity(root)));
            let tree = Tree {
                kind,
                configured: root.clone(),
                real: root.canonicalize().unwrap_or(root.clone()),
            };
            if let Err(error) = watcher.watch(tree, paths, inbox) {
                *lock(&watcher.coverage_warning) = Some(coverage_warning(&error, root, paths));
            } else if is_network_mount(root) {
                let message = "this is a network mount, which sends no events for other machines' writes, so it is \
                               scanned every few seconds. Set `events = false` and `rescan_seconds` under [watch]";
                *lock(&watcher.coverage_warning) =
                    Some(Notice::warning(paths.shown(root), message));
            }
        }
        watcher
    }

    /// Whether a root is now a different folder from the one being watched, because it was replaced
    /// or mounted over. The new folder raises no events.
    pub fn is_stale(&self) -> bool {
        self.roots
            .iter()
            .any(|(root, watched)| identity(root) != *watched)
    }

    pub fn notice(&self) -> Option<Notice> {
        lock(&self.coverage_warning).clone()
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
            config.rescan.min(DEGRADED_SCAN_INTERVAL)
        } else {
            config.rescan
        }
    }

    /// Starts watching one tree. The watcher for `problems/` also covers the workspace's top-level
    /// paths, such as `config.toml`.
    fn watch(&mut self, tree: Tree, paths: &Paths, inbox: &Arc<Inbox>) -> notify::Result<()> {
        let is_teachers = tree.kind == TreeKind::Problems;
        let top_level_paths = if is_teachers {
            top_level_paths(paths)
        } else {
            Vec::new()
        };
        let parents: HashSet<PathBuf> = top_level_paths
            .iter()
            .filter_map(|(top_level_path, _)| {
                top_level_path
                    .ancestors()
                    .skip(1)
                    .find(|folder| folder.is_dir())
            })
            .filter(|parent| !parent.starts_with(&tree.real))
            .map(Path::to_owned)
            .collect();
        let root = tree.real.clone();
        let (signal, signals) = mpsc::channel();
        let mut listener = Listener {
            unwatched: HashSet::new(),
            interpreter: Interpreter {
                tree,
                top_level_paths,
            },
            inbox: inbox.clone(),
            paths: paths.clone(),
            coverage_warning: self.coverage_warning.clone(),
            after_barrier: Arc::default(),
            signal: signal.clone(),
        };
        let inbox = inbox.clone();
        let after_barrier = listener.after_barrier.clone();
        // Override two defaults. The judge's own reads must not raise events, and links in
        // students' folders must not be followed.
        let options = notify::Config::default()
            .with_follow_symlinks(is_teachers)
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut events =
            RecommendedWatcher::new(move |event| listener.handle_event(event), options)?;
        // Errors are ignored here. Without these watches, a change to the settings is only noticed
        // at the next scan, which is not worth a warning.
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
            repost_once_watched(&events, &signals, &after_barrier, &inbox)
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

/// Handles the events of one tree, on the `notify` crate's thread.
struct Listener {
    /// The folders that could not be watched, usually for lack of permission. The watcher is
    /// restarted when one of them becomes readable.
    unwatched: HashSet<PathBuf>,
    interpreter: Interpreter,
    inbox: Arc<Inbox>,
    paths: Paths,
    coverage_warning: Arc<Mutex<Option<Notice>>>,
    /// The tasks to post again once the newest folders are being watched.
    after_barrier: Arc<Mutex<HashSet<Task>>>,
    signal: mpsc::Sender<Signal>,
}

impl Listener {
    fn handle_event(&mut self, event: notify::Result<notify::Event>) {
        match event {
            Ok(event) => {
                if event
                    .paths
                    .iter()
                    .any(|path| self.unwatched.contains(path) && path.read_dir().is_ok())
                {
                    self.inbox.post_when_quiet(Task::RestartWatcher);
                }
                for task in self.interpreter.interpret(&event, &self.inbox) {
                    if lock(&self.after_barrier).insert(task) {
                        _ = self.signal.send(Signal::NewFolder);
                    }
                }
            }
            Err(error)
                if matches!(error.kind, ErrorKind::MaxFilesWatch) || error.paths.is_empty() =>
            {
                *lock(&self.coverage_warning) = Some(coverage_warning(
                    &error,
                    &self.interpreter.tree.configured,
                    &self.paths,
                ));
                self.inbox.post_when_quiet(Task::Scan);
            }
            // The error concerns particular folders, such as one that a student made unreadable.
            // That does not call for a scan of the whole class.
            Err(error) => {
                let room = MAX_UNWATCHED.saturating_sub(self.unwatched.len());
                self.unwatched.extend(error.paths.into_iter().take(room));
            }
        }
    }
}

/// Posts the tasks for new folders a second time, once those folders are being watched.
///
/// The event for a new folder arrives before `notify` has added a watch for it, and files created
/// in between raise no event. `notify` answers a query only after it has added the pending watches.
/// So `watched_paths` serves as a barrier: a scan after it returns misses nothing.
fn repost_once_watched(
    events: &RecommendedWatcher,
    signals: &mpsc::Receiver<Signal>,
    waiting: &Mutex<HashSet<Task>>,
    inbox: &Inbox,
) {
    while let Ok(Signal::NewFolder) = signals.recv() {
        let tasks = std::mem::take(&mut *lock(waiting));
        if !tasks.is_empty() {
            _ = events.watched_paths();
            tasks
                .into_iter()
                .for_each(|task| inbox.post_when_quiet(task));
            std::thread::sleep(BARRIER_PAUSE);
        }
    }
}

fn identity(root: &Path) -> Option<(u64, u64)> {
    root.metadata().ok().map(|root| (root.dev(), root.ino()))
}

/// The warning that part of `root` cannot be watched, with the cause and the remedy.
fn coverage_warning(error: &notify::Error, root: &Path, paths: &Paths) -> Notice {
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
        "part of this folder cannot be watched ({cause}), so it is scanned every few seconds. {remedy}, and restart"
    );
    Notice::warning(paths.shown(root), message)
}
