//! Writes the class files and tells the viewer, apart from the engine: their cost follows the size of the class,
//! and no student's report should wait for it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::console::Console;
use super::health::Health;
use super::inbox::Inbox;
use super::{ClassSnapshot, Viewer};
use crate::judge::publish_class;
use crate::model::Notice;
use crate::report::text;
use crate::workspace::{RenderCache, lock};

/// The rest after a write is a multiple of its time, up to this.
const MAX_REST: Duration = Duration::from_millis(700);

pub struct Publisher {
    shared: Arc<Shared>,
    wake: mpsc::SyncSender<()>,
}

struct Shared {
    latest: Mutex<Option<ClassSnapshot>>,
    /// Held for the whole of a write, so that an older class never lands on a newer.
    printed: Mutex<HashSet<Notice>>,
    render_cache: Arc<RenderCache>,
    health: Arc<Health>,
    console: Console,
    viewer: Arc<dyn Viewer>,
}

impl Publisher {
    pub fn start(
        render_cache: Arc<RenderCache>,
        inbox: Arc<Inbox>,
        health: Arc<Health>,
        console: Console,
        viewer: Arc<dyn Viewer>,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            latest: Mutex::default(),
            printed: Mutex::default(),
            render_cache,
            health,
            console,
            viewer,
        });
        let (wake, woken) = mpsc::sync_channel(1);
        let publisher = Self { shared: shared.clone(), wake };
        super::spawn("publisher", move || {
            for () in woken {
                let started = Instant::now();
                shared.write(None).unwrap_or_else(|fault| inbox.post_fault(fault));
                std::thread::sleep((started.elapsed() * 4).min(MAX_REST));
            }
        })?;
        Ok(publisher)
    }

    pub fn publish_soon(&self, snapshot: ClassSnapshot) {
        *lock(&self.shared.latest) = Some(snapshot);
        _ = self.wake.try_send(());
    }

    pub fn publish_now(&self, snapshot: ClassSnapshot) -> Result<()> {
        self.shared.write(Some(snapshot))
    }
}

impl Shared {
    fn write(&self, newest: Option<ClassSnapshot>) -> Result<()> {
        let mut printed = lock(&self.printed);
        let Some(snapshot) = newest.or(lock(&self.latest).take()).map(Arc::new) else { return Ok(()) };
        let (class, notices) = (&snapshot.class, snapshot.class.notices());
        let new = notices.iter().copied().filter(|notice| !printed.contains(notice));
        self.console.print(text::notices(new, self.console.ink));
        self.health.update(|status| {
            (status.students, status.problems, status.cases) =
                (class.students.len(), class.problems.len(), class.cases);
            status.errors = notices.iter().filter(|notice| notice.is_error()).count();
            status.warnings = notices.len() - status.errors;
        });
        *printed = notices.into_iter().cloned().collect();
        self.viewer.show_class(snapshot.clone());
        publish_class(class, &snapshot.course.config.paths, &self.render_cache)
    }
}
