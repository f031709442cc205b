//! Writes the class files, such as `grades.csv`, and updates the dashboard, on a thread of its own.
//! That work grows with the size of the class, and no student's report should wait for it.
//!
//! The work is not a job for the background pool, because the engine needs no result from it, and
//! must sometimes write the same files itself without delay.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::console::Console;
use super::health::Health;
use super::inbox::Inbox;
use super::{ClassSnapshot, WebFrontend};
use crate::judge::publish_class;
use crate::model::Notice;
use crate::report::text;
use crate::runner::catch_panic;
use crate::workspace::{RenderCache, lock};

/// After a write the thread rests for this many times as long as the write took, to leave the
/// processor to grading.
const REST_FACTOR: u32 = 4;
const MAX_REST: Duration = Duration::from_millis(700);

pub struct Publisher {
    shared: Arc<Shared>,
    wake: mpsc::SyncSender<()>,
}

struct Shared {
    /// The snapshot that is waiting to be written. A newer one replaces it.
    latest: Mutex<Option<ClassSnapshot>>,
    /// The notices that the console has already shown. This lock is held for the whole of a write,
    /// so that an older snapshot never overwrites a newer one.
    printed: Mutex<HashSet<Notice>>,
    render_cache: Arc<RenderCache>,
    health: Arc<Health>,
    console: Console,
    web_frontend: Arc<dyn WebFrontend>,
}

impl Publisher {
    pub fn start(
        render_cache: Arc<RenderCache>,
        inbox: Arc<Inbox>,
        health: Arc<Health>,
        console: Console,
        web_frontend: Arc<dyn WebFrontend>,
    ) -> Result<Self> {
        let shared = Arc::new(Shared {
            latest: Mutex::default(),
            printed: Mutex::default(),
            render_cache,
            health,
            console,
            web_frontend,
        });
        let (wake, woken) = mpsc::sync_channel(1);
        let publisher = Self {
            shared: shared.clone(),
            wake,
        };
        super::spawn("publisher", move || {
            for () in woken {
                let started = Instant::now();
                if let Err(fault) = catch_panic(|| shared.write(None)).flatten() {
                    inbox.post_fault(fault);
                }
                std::thread::sleep((started.elapsed() * REST_FACTOR).min(MAX_REST));
            }
        })?;
        Ok(publisher)
    }

    /// Hands the snapshot to the publisher's thread, and returns without waiting.
    pub fn publish_soon(&self, snapshot: ClassSnapshot) {
        *lock(&self.shared.latest) = Some(snapshot);
        _ = self.wake.try_send(());
    }

    /// Writes the snapshot on the calling thread.
    pub fn publish_now(&self, snapshot: ClassSnapshot) -> Result<()> {
        self.shared.write(Some(snapshot))
    }
}

impl Shared {
    /// Writes `newest`, or else the snapshot that is waiting. Either way, no snapshot is left
    /// waiting.
    fn write(&self, newest: Option<ClassSnapshot>) -> Result<()> {
        let mut printed = lock(&self.printed);
        let Some(snapshot) = newest.or(lock(&self.latest).take()).map(Arc::new) else {
            return Ok(());
        };
        let class = &snapshot.class;
        let notices = class.notices();
        let new = notices
            .iter()
            .copied()
            .filter(|notice| !printed.contains(notice));
        self.console.print(text::notices(new, self.console.ink));
        self.health.update(|status| {
            status.students = class.students.len();
            status.problems = class.problems.len();
            status.cases = class.cases;
            status.errors = notices.iter().filter(|notice| notice.is_error()).count();
            status.warnings = notices.len() - status.errors;
        });
        *printed = notices.into_iter().cloned().collect();
        self.web_frontend.show_class(snapshot.clone());
        publish_class(class, &snapshot.course.config.paths, &self.render_cache)
    }
}
