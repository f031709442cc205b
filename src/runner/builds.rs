//! Keeps each compiled program while runs are waiting for it, and the latest few for longer.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use super::autopsy::Traits;
use super::recipe::Recipe;
use super::sandbox::{Compiled, Fault};
use crate::model::{Digest, Language, Program};
use crate::text::Region;
use crate::workspace::lock;

/// A checker is wanted again by the next student, when no run may be waiting for it.
const RECENT_BUILDS: usize = 32;
/// After a pause, the compiler may be a new one, and `rejudge` should use it.
const RECENT_TIME: Duration = Duration::from_secs(60);

pub(super) struct Built {
    pub compiled: Compiled,
    pub recipe: Recipe,
    pub traits: Traits,
}

type Cell = OnceLock<Result<Built, Fault>>;

/// With the name of its language.
type Held = (String, Weak<Cell>);

#[derive(Clone)]
pub struct BuildHandle(Arc<Cell>);

#[derive(Default)]
pub(super) struct Builds {
    held: Mutex<HashMap<(Digest, Region), Held>>,
    recent: Mutex<VecDeque<(Arc<Cell>, Instant)>>,
}

impl Builds {
    pub fn handle(&self, program: &Program) -> BuildHandle {
        lock(&self.recent).retain(|(_, used)| used.elapsed() < RECENT_TIME);
        let (mut held, key) = (lock(&self.held), (program.digest, program.region));
        BuildHandle(
            held.get(&key)
                .and_then(|(_, cell)| cell.upgrade())
                .unwrap_or_else(|| {
                    held.retain(|_, (_, cell)| cell.strong_count() > 0);
                    let cell = Arc::default();
                    held.insert(key, (program.language.name.clone(), Arc::downgrade(&cell)));
                    cell
                }),
        )
    }

    /// How many programs in this language runs are waiting for, or have lately used.
    pub fn wanted_in(&self, language: &Language) -> usize {
        lock(&self.held)
            .values()
            .filter(|(name, cell)| *name == language.name && cell.strong_count() > 0)
            .count()
    }

    /// A fault is forgotten as soon as no run is waiting, so that the next one tries again.
    pub fn get_or_compile<'a>(
        &self,
        BuildHandle(cell): &'a BuildHandle,
        compile: impl FnOnce() -> Result<Built, Fault>,
    ) -> Result<&'a Built, Fault> {
        let built = cell.get_or_init(compile).as_ref().map_err(Fault::clone)?;
        let mut recent = lock(&self.recent);
        recent.retain(|(other, _)| !Arc::ptr_eq(other, cell));
        recent.push_front((cell.clone(), Instant::now()));
        recent.truncate(RECENT_BUILDS);
        Ok(built)
    }
}
