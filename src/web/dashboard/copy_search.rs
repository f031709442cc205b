//! Keeps the dashboard's list of similar programs up to date, without holding up grading or a page.
//!
//! Nothing is compared while nobody looks at the dashboard. A page gets the last result that there
//! is. If programs have arrived since, one background thread compares again, and then tells open
//! pages to update. The thread rests between comparisons, so one comparison covers many saved
//! files.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::sync::watch;

use super::Latest;
use crate::commands::copies::{Finder, SimilarPrograms, change_hash};
use crate::daemon::ClassSnapshot;
use crate::report::Copies;
use crate::runner::catch_panic;
use crate::similarity::MinSimilarity;
use crate::workspace::lock;

/// After a comparison the thread rests for this many times as long as the comparison took, within
/// the two limits below.
const REST_FACTOR: u32 = 20;
const MIN_REST: Duration = Duration::from_secs(2);
const MAX_REST: Duration = Duration::from_secs(120);
/// How long after the first comparison starts a page waits for its result. That is enough for a
/// small class, whose first page is then complete.
const FIRST_WAIT: Duration = Duration::from_millis(500);

pub struct CopySearch {
    latest: watch::Sender<Option<Latest>>,
    finder: Mutex<Finder>,
    state: Mutex<State>,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    found: Arc<SimilarPrograms>,
    /// The change hash of the class that `found` is about.
    compared: Option<u64>,
    is_running: bool,
    rests_until: Option<Instant>,
}

impl CopySearch {
    pub(super) fn new(latest: watch::Sender<Option<Latest>>) -> Self {
        Self {
            latest,
            finder: Mutex::new(Finder::new(MinSimilarity::DEFAULT)),
            state: Mutex::default(),
            finished: Condvar::new(),
        }
    }

    pub fn copies(self: &Arc<Self>, snapshot: &ClassSnapshot) -> Copies {
        let (found, is_current) = self.last_found(snapshot);
        let mut copies = found.with_exact_matches(&snapshot.class);
        // Without the second test, an empty panel would come and go with every saved program.
        copies.is_incomplete =
            !is_current && (!copies.matches.is_empty() || lock(&self.state).rests_until.is_none());
        copies
    }

    pub fn similar_programs(self: &Arc<Self>, snapshot: &ClassSnapshot) -> Arc<SimilarPrograms> {
        self.last_found(snapshot).0
    }

    /// Returns the last result, and whether it is true of `snapshot`. If it is not, a new
    /// comparison is started.
    fn last_found(self: &Arc<Self>, snapshot: &ClassSnapshot) -> (Arc<SimilarPrograms>, bool) {
        let wanted = Some(change_hash(&snapshot.course, &snapshot.class));
        let mut state = lock(&self.state);
        if state.compared != wanted && !state.is_running {
            let search = self.clone();
            let rests_until = state.rests_until;
            let thread = std::thread::Builder::new().name("copies".into());
            state.is_running = thread.spawn(move || search.run(rests_until)).is_ok();
            if rests_until.is_none() {
                (state, _) = self
                    .finished
                    .wait_timeout_while(state, FIRST_WAIT, |state| state.is_running)
                    .unwrap_or_else(PoisonError::into_inner);
            }
        }
        (state.found.clone(), state.compared == wanted)
    }

    fn run(&self, rests_until: Option<Instant>) {
        if let Some(time) = rests_until {
            std::thread::sleep(time.saturating_duration_since(Instant::now()));
        }
        let started = Instant::now();
        let outcome = catch_panic(|| self.compare()).flatten();
        let mut state = lock(&self.state);
        let rest = match outcome {
            Ok((found, hash)) => {
                state.found = Arc::new(found);
                state.compared = Some(hash);
                (started.elapsed() * REST_FACTOR).clamp(MIN_REST, MAX_REST)
            }
            Err(fault) => {
                tracing::warn!("cannot compare the programs for the dashboard: {fault:#}");
                MAX_REST
            }
        };
        state.is_running = false;
        state.rests_until = Some(Instant::now() + rest);
        drop(state);
        self.finished.notify_all();
        self.latest.send_modify(|_| {});
    }

    fn compare(&self) -> Result<(SimilarPrograms, u64)> {
        let latest = self.latest.borrow().clone();
        let snapshot = latest.context("the class is not graded yet")?.snapshot;
        let ClassSnapshot { course, class, .. } = &*snapshot;
        // Grading uses Rayon's global pool, and must not wait behind this work.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        let found = pool.install(|| lock(&self.finder).compare(course, class, None))?;
        Ok((found, change_hash(course, class)))
    }
}
