//! Writes the class files and tells the viewer, apart from the engine: their cost follows the size of the class,
//! and no student's report should wait for it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::console::Console;
use super::health::Health;
use super::inbox::Inbox;
use crate::config::Config;
use crate::judge::{Course, publish_class};
use crate::model::Notice;
use crate::report::{Class, News, text};
use crate::workspace::{Outbox, lock};

/// The rest after a write is a multiple of its time, up to this.
const MAX_REST: Duration = Duration::from_millis(700);

/// The class at one moment.
pub struct Bulletin {
    pub course: Course,
    pub class: Class,
    /// The latest verdicts, oldest first.
    pub feed: Vec<News>,
}

/// Whatever shows the class live. Neither call may wait on a client.
pub trait Viewer: Send + Sync {
    /// Starts, moves or stops to fit the settings, and gives the address to open.
    fn configure(&self, config: &Config) -> Result<Option<String>>;

    fn show(&self, bulletin: Arc<Bulletin>);
}

pub struct Publisher {
    shared: Arc<Shared>,
    wake: mpsc::SyncSender<()>,
}

struct Shared {
    latest: Mutex<Option<Bulletin>>,
    /// Held for the whole of a write, so that an older class never lands on a newer.
    printed: Mutex<HashSet<Notice>>,
    outbox: Arc<Outbox>,
    health: Arc<Health>,
    console: Console,
    viewer: Arc<dyn Viewer>,
}

impl Publisher {
    pub fn start(
        outbox: Arc<Outbox>,
        inbox: Arc<Inbox>,
        health: Arc<Health>,
        console: Console,
        viewer: Arc<dyn Viewer>,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            latest: Mutex::default(),
            printed: Mutex::default(),
            outbox,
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

    pub fn publish_soon(&self, bulletin: Bulletin) {
        *lock(&self.shared.latest) = Some(bulletin);
        _ = self.wake.try_send(());
    }

    pub fn publish_now(&self, bulletin: Bulletin) -> Result<()> {
        self.shared.write(Some(bulletin))
    }
}

impl Shared {
    fn write(&self, newest: Option<Bulletin>) -> Result<()> {
        let mut printed = lock(&self.printed);
        let Some(bulletin) = newest.or(lock(&self.latest).take()).map(Arc::new) else { return Ok(()) };
        let (class, notices) = (&bulletin.class, bulletin.class.notices());
        let new = notices.iter().copied().filter(|notice| !printed.contains(notice));
        self.console.print(text::notices(new, self.console.ink));
        self.health.update(|status| {
            (status.students, status.problems, status.cases) =
                (class.students.len(), class.problems.len(), class.cases);
            status.errors = notices.iter().filter(|notice| notice.is_error()).count();
            status.warnings = notices.len() - status.errors;
        });
        *printed = notices.into_iter().cloned().collect();
        self.viewer.show(bulletin.clone());
        publish_class(class, &bulletin.course.config.paths, &self.outbox)
    }
}
