//! What a file event asks of the engine. An event is never trusted for more than where to look.

use std::path::{Path, PathBuf};

use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Event, EventKind};

use super::inbox::{Chore, Inbox};
use crate::config::Paths;
use crate::names;

/// A watched tree. Events name it by its real path, and the judge by the one in the settings.
#[derive(Clone)]
pub struct Tree {
    pub kind: TreeKind,
    pub named: PathBuf,
    pub real: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeKind {
    Problems,
    Submissions,
}

pub struct Interpreter {
    pub tree: Tree,
    /// Paths outside the tree, each with the chore for when it, or a folder above it, changes.
    pub landmarks: Vec<(PathBuf, Chore)>,
}

/// The places in a workspace that matter as a whole.
pub fn landmarks(paths: &Paths) -> Vec<(PathBuf, Chore)> {
    let fixed = [
        (&paths.problems, Chore::Rewatch),
        (&paths.submissions, Chore::Rewatch),
        (&paths.config, Chore::Settings),
        (&paths.results, Chore::Scan),
        (&paths.state, Chore::Wake),
    ];
    let all = fixed
        .into_iter()
        .chain(paths.roster.iter().map(|roster| (roster, Chore::ClassList)));
    all.map(|(path, chore)| (path.clone(), chore)).collect()
}

impl Interpreter {
    /// Posts the event's chores. Those that it returns must be posted again once a new folder is being watched.
    pub fn interpret(&self, event: &Event, inbox: &Inbox) -> Vec<Chore> {
        if event.need_rescan() {
            inbox.post_when_quiet(Chore::Rewatch);
        }
        if matches!(event.kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
        {
            return Vec::new();
        }
        let mut again = Vec::new();
        for path in &event.paths {
            let chores = match path.strip_prefix(&self.tree.real) {
                Ok(below) if below.as_os_str().is_empty() => vec![Chore::Rewatch],
                Ok(below) if is_junk(below) && !below.ends_with(".timelimit") => continue,
                Ok(below) => {
                    track_writer(event.kind, self.tree.named.join(below), inbox);
                    self.within_tree(event.kind, path, below)
                }
                Err(_) => self.at_landmark(event.kind, path, inbox),
            };
            if brings_folder(event.kind, path) {
                again.extend(chores.iter().cloned());
            }
            chores
                .into_iter()
                .for_each(|chore| inbox.post_when_quiet(chore));
        }
        again
    }

    fn within_tree(&self, kind: EventKind, path: &Path, below: &Path) -> Vec<Chore> {
        let mut parts = below.iter();
        let folder = Chore::Folder(parts.next().unwrap_or_default().to_owned());
        match self.tree.kind {
            // A new link to a folder is not watched by itself.
            TreeKind::Problems if kind.is_create() && path.is_symlink() => vec![Chore::Rewatch],
            TreeKind::Problems => vec![Chore::Problems],
            TreeKind::Submissions if parts.next().is_none() => vec![Chore::ClassList, folder],
            TreeKind::Submissions => vec![folder],
        }
    }

    fn at_landmark(&self, kind: EventKind, path: &Path, inbox: &Inbox) -> Vec<Chore> {
        let touched = self
            .landmarks
            .iter()
            .filter(|(landmark, _)| landmark.starts_with(path));
        let chores = touched.filter_map(|(landmark, chore)| match chore {
            _ if landmark != path => Some(Chore::Rewatch),
            // The judge makes `results/` itself, so only its going is news.
            Chore::Scan if kind.is_create() => None,
            Chore::Settings | Chore::ClassList => {
                track_writer(kind, path.to_owned(), inbox);
                Some(chore.clone())
            }
            _ => Some(chore.clone()),
        });
        chores.collect()
    }
}

fn is_junk(below: &Path) -> bool {
    below
        .iter()
        .any(|name| names::is_junk(&name.to_string_lossy()))
}

fn brings_folder(kind: EventKind, path: &Path) -> bool {
    match kind {
        EventKind::Create(kind) => kind == CreateKind::Folder,
        EventKind::Modify(ModifyKind::Name(_)) => path.is_dir(),
        _ => false,
    }
}

/// Only Linux tells of a close.
fn track_writer(kind: EventKind, file: PathBuf, inbox: &Inbox) {
    // SFTP renames by linking, which creates a full file that nobody will close.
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
            named: "/course/in".into(),
            real: "/share".into(),
        };
        let interpreter = Interpreter {
            tree,
            landmarks: vec![("/course/results".into(), Chore::Scan)],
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
        let (made, removed) = (
            EventKind::Create(CreateKind::Folder),
            EventKind::Remove(RemoveKind::Folder),
        );
        let ann = Chore::Folder("ann".into());
        for (event, chores) in [
            (event(WRITTEN, "/share/ann/1941/1.out"), vec![ann.clone()]),
            (event(made, "/share/ann"), vec![Chore::ClassList, ann]),
            (event(WRITTEN, "/share/ann/_feedback/report.txt"), vec![]),
            (event(removed, "/share"), vec![Chore::Rewatch]),
            (event(made, "/course/results"), vec![]),
            (event(removed, "/course/results"), vec![Chore::Scan]),
            (
                Event::new(EventKind::Other).set_flag(Flag::Rescan),
                vec![Chore::Rewatch],
            ),
        ] {
            assert_eq!(
                after(std::slice::from_ref(&event)).take().chores,
                HashSet::from_iter(chores),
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
