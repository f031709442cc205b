//! Turns file events into tasks for the engine. An event only says where to look again; the engine
//! always reads the folder to learn what has really changed.

use std::path::{Path, PathBuf};

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Event, EventKind};

use super::inbox::{Inbox, Task};
use crate::config::Paths;
use crate::names;

/// A folder that is watched, with everything below it.
#[derive(Clone)]
pub struct Tree {
    pub kind: TreeKind,
    /// The path as the settings give it, which is the path that the judge uses.
    pub configured: PathBuf,
    /// The path with links resolved, which is the path that events use.
    pub real: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeKind {
    Problems,
    Submissions,
}

/// Decides which tasks the events of one tree call for.
pub struct Interpreter {
    pub tree: Tree,
    /// Paths outside the tree, each with the task to post when that path changes. A change to a
    /// folder above one of the paths restarts the watcher.
    pub top_level_paths: Vec<(PathBuf, Task)>,
}

/// The workspace's top-level files and folders, each with the task to post when it is itself
/// changed, replaced or removed.
pub fn top_level_paths(paths: &Paths) -> Vec<(PathBuf, Task)> {
    let fixed = [
        (&paths.problems, Task::RestartWatcher),
        (&paths.submissions, Task::RestartWatcher),
        (&paths.config, Task::Settings),
        (&paths.results, Task::Scan),
        (&paths.state, Task::Wake),
    ];
    let all = fixed
        .into_iter()
        .chain(paths.roster.iter().map(|roster| (roster, Task::ClassList)));
    all.map(|(path, task)| (path.clone(), task)).collect()
}

impl Interpreter {
    /// Posts the tasks that the event calls for.
    ///
    /// If the event is about a new folder, the tasks are also returned. The caller must post them
    /// again once that folder is being watched, since files created before then raise no event.
    pub fn interpret(&self, event: &Event, inbox: &Inbox) -> Vec<Task> {
        if event.need_rescan() {
            inbox.post_when_quiet(Task::RestartWatcher);
        }
        if matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
        {
            return Vec::new();
        }
        let mut to_repost = Vec::new();
        for path in &event.paths {
            let tasks = match path.strip_prefix(&self.tree.real) {
                Ok(below) if below.as_os_str().is_empty() => vec![Task::RestartWatcher],
                // Junk such as dot files is ignored, except `.timelimit`, which holds the time
                // limit of an ICPC package.
                Ok(below) if is_junk(below) && !below.ends_with(".timelimit") => continue,
                Ok(below) => {
                    track_writer(event.kind, self.tree.configured.join(below), inbox);
                    self.within_tree(event.kind, path, below)
                }
                Err(_) => self.outside_tree(event.kind, path, inbox),
            };
            if brings_folder(event.kind, path) {
                to_repost.extend(tasks.iter().cloned());
            }
            tasks
                .into_iter()
                .for_each(|task| inbox.post_when_quiet(task));
        }
        to_repost
    }

    /// The tasks for an event inside the tree. `below` is `path` relative to the tree's root.
    fn within_tree(&self, kind: EventKind, path: &Path, below: &Path) -> Vec<Task> {
        let mut parts = below.iter();
        let folder = Task::Folder(parts.next().unwrap_or_default().to_owned());
        match self.tree.kind {
            // The watcher does not follow a link that is created after it started.
            TreeKind::Problems if kind.is_create() && path.is_symlink() => {
                vec![Task::RestartWatcher]
            }
            TreeKind::Problems => vec![Task::Problems],
            // An entry directly in `submissions/` may be a student who was added or removed.
            TreeKind::Submissions if parts.next().is_none() => vec![Task::ClassList, folder],
            TreeKind::Submissions => vec![folder],
        }
    }

    /// The tasks for an event outside the tree.
    fn outside_tree(&self, kind: EventKind, path: &Path, inbox: &Inbox) -> Vec<Task> {
        let touched = self
            .top_level_paths
            .iter()
            .filter(|(top_level_path, _)| top_level_path.starts_with(path));
        let tasks = touched.filter_map(|(top_level_path, task)| match task {
            _ if top_level_path != path => Some(Task::RestartWatcher),
            // The judge creates `results/` itself, so that event needs no scan.
            Task::Scan if kind.is_create() => None,
            Task::Settings | Task::ClassList => {
                track_writer(kind, path.to_owned(), inbox);
                Some(task.clone())
            }
            _ => Some(task.clone()),
        });
        tasks.collect()
    }
}

fn is_junk(below: &Path) -> bool {
    below
        .iter()
        .any(|name| names::is_junk(&name.to_string_lossy()))
}

/// Whether the event is about a folder that was created or moved in.
fn brings_folder(kind: EventKind, path: &Path) -> bool {
    match kind {
        EventKind::Create(kind) => kind == CreateKind::Folder,
        EventKind::Modify(ModifyKind::Name(_)) => path.is_dir(),
        _ => false,
    }
}

/// Keeps track of the files that have been written to but not yet closed. This is done only on
/// Linux, since other systems send no event for a close.
fn track_writer(kind: EventKind, file: PathBuf, inbox: &Inbox) {
    // A new file counts as open only if it is empty. SFTP renames a file by making a hard link,
    // which looks like the creation of a complete file, and no close event follows.
    let is_empty = || {
        file.symlink_metadata()
            .is_ok_and(|file| file.is_file() && file.len() == 0)
    };
    match kind {
        _ if !cfg!(target_os = "linux") => {}
        EventKind::Create(CreateKind::File) if is_empty() => inbox.note_written(file),
        EventKind::Modify(ModifyKind::Data(_)) => inbox.note_written(file),
        EventKind::Access(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
            inbox.note_closed(&file);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::time::Duration;

    use notify::event::{DataChange, Flag, RemoveKind};

    use super::*;

    const WRITTEN: EventKind = EventKind::Modify(ModifyKind::Data(DataChange::Any));

    fn after(events: &[Event]) -> Inbox {
        let tree = Tree {
            kind: TreeKind::Submissions,
            configured: "/course/in".into(),
            real: "/share".into(),
        };
        let interpreter = Interpreter {
            tree,
            top_level_paths: vec![("/course/results".into(), Task::Scan)],
        };
        let inbox = Inbox::new(Duration::ZERO);
        events
            .iter()
            .for_each(|event| _ = interpreter.interpret(event, &inbox));
        inbox
    }

    fn event(kind: EventKind, path: &str) -> Event {
        Event::new(kind).add_path(path.into())
    }

    #[test]
    fn each_event_says_where_to_look() {
        let made = EventKind::Create(CreateKind::Folder);
        let removed = EventKind::Remove(RemoveKind::Folder);
        let ann = Task::Folder("ann".into());
        for (event, tasks) in [
            (event(WRITTEN, "/share/ann/1941/1.out"), vec![ann.clone()]),
            (event(made, "/share/ann"), vec![Task::ClassList, ann]),
            (event(WRITTEN, "/share/ann/_feedback/report.txt"), vec![]),
            (event(removed, "/share"), vec![Task::RestartWatcher]),
            (event(made, "/course/results"), vec![]),
            (event(removed, "/course/results"), vec![Task::Scan]),
            (
                Event::new(EventKind::Other).set_flag(Flag::Rescan),
                vec![Task::RestartWatcher],
            ),
        ] {
            assert_eq!(
                after(std::slice::from_ref(&event)).take().tasks,
                HashSet::from_iter(tasks),
                "{event:?}"
            );
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_is_unclosed_from_a_write_until_its_close() {
        let closed = event(
            EventKind::Access(AccessKind::Close(AccessMode::Write)),
            "/share/ann/1.out",
        );
        let events = [
            event(WRITTEN, "/share/ann/1.out"),
            event(WRITTEN, "/share/ann/2.out"),
            closed,
        ];
        assert_eq!(
            after(&events).unclosed(),
            ["/course/in/ann/2.out".into()].into()
        );
    }
}
