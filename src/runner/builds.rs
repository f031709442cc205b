//! A cache of compiled programs, so that a program is compiled once for all of its runs.
//!
//! A build is kept while any waiting run holds a [`BuildHandle`] for it. The most recently used
//! builds are kept a little longer.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::failure_analysis::FailureAnalyser;
use super::recipe::Recipe;
use super::sandbox::{Compiled, Fault};
use crate::model::{Digest, Language, Program};
use crate::text::Region;
use crate::workspace::lock;

/// How many builds are kept although no run is waiting for them. This saves compiling a checker
/// again for each student.
const RECENT_BUILDS: usize = 32;
/// How long an unused build is kept. The time is short so that `rejudge` uses a compiler that was
/// upgraded in the meantime.
const RECENT_TIME: Duration = Duration::from_secs(60);

/// The result of compiling a program, with what is needed to run it and to analyse its runs.
pub(super) struct Built {
    pub compiled: Compiled,
    pub recipe: Recipe,
    pub analyser: FailureAnalyser,
}

/// Holds one program's build. The first run that needs the build fills the slot, while any others
/// wait.
type BuildSlot = OnceLock<Result<Built, Fault>>;

/// The name of a program's language, and the program's slot for as long as it is in use.
type HeldBuild = (String, Weak<BuildSlot>);

/// Keeps a program's build in the cache. The program may not have been compiled yet.
#[derive(Clone)]
pub struct BuildHandle(Arc<BuildSlot>);

#[derive(Default)]
pub(super) struct Builds {
    held: Mutex<HashMap<(Digest, Region), HeldBuild>>,
    recent: Mutex<VecDeque<(Arc<BuildSlot>, Instant)>>,
}

impl Builds {
    /// Returns the handle for a program's build, without compiling anything.
    pub fn handle(&self, program: &Program) -> BuildHandle {
        lock(&self.recent).retain(|(_, used)| used.elapsed() < RECENT_TIME);
        let mut held = lock(&self.held);
        let key = (program.digest, program.region);
        BuildHandle(
            held.get(&key)
                .and_then(|(_, slot)| slot.upgrade())
                .unwrap_or_else(|| {
                    held.retain(|_, (_, slot)| slot.strong_count() > 0);
                    let slot = Arc::default();
                    held.insert(key, (program.language.name.clone(), Arc::downgrade(&slot)));
                    slot
                }),
        )
    }

    /// Counts the programs in this language that runs are waiting for or have recently used.
    pub fn wanted_in(&self, language: &Language) -> usize {
        lock(&self.held)
            .values()
            .filter(|(name, slot)| *name == language.name && slot.strong_count() > 0)
            .count()
    }

    /// Returns the handle's build, and calls `compile` if there is none yet. A fault is forgotten
    /// when the last handle is dropped, so that a later run tries again.
    pub fn get_or_compile<'a>(
        &self,
        BuildHandle(slot): &'a BuildHandle,
        compile: impl FnOnce() -> Result<Built, Fault>,
    ) -> Result<&'a Built, Fault> {
        let built = slot.get_or_init(compile).as_ref().map_err(Fault::clone)?;
        let mut recent = lock(&self.recent);
        recent.retain(|(other, _)| !Arc::ptr_eq(other, slot));
        recent.push_front((slot.clone(), Instant::now()));
        recent.truncate(RECENT_BUILDS);
        Ok(built)
    }
}
