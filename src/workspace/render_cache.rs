//! Remembers what each generated file was made from, so that an unchanged one is not even rendered, and one
//! that was deleted, edited or torn by a power cut is made again.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;

use super::{Stamp, lock};

/// A group of files, and the state in which they were left. Both are quick hashes.
#[derive(Clone, Copy)]
pub struct Rendered {
    pub files: u64,
    pub state: u64,
}

pub struct RenderCache {
    entries: Mutex<HashMap<u64, u64>>,
    unsaved: Mutex<Vec<Rendered>>,
    /// Another build may render the same facts differently.
    build: Option<(u64, i64)>,
}

impl RenderCache {
    pub fn new(entries: Vec<Rendered>) -> Self {
        let entries = Mutex::new(
            entries
                .iter()
                .map(|entry| (entry.files, entry.state))
                .collect(),
        );
        Self {
            entries,
            unsaved: Mutex::default(),
            build: std::env::current_exe()
                .ok()
                .and_then(|binary| outline(&binary)),
        }
    }

    /// Calls `write` unless `files` are as it left them when last given this `source`.
    pub fn refresh(
        &self,
        files: &[PathBuf],
        source: impl Hash,
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let key = quick_hash(files);
        let state = || {
            quick_hash((
                self.build,
                &source,
                files.iter().map(|file| outline(file)).collect::<Vec<_>>(),
            ))
        };
        let known = lock(&self.entries).get(&key).copied();
        if known.is_none_or(|known| known != state()) {
            write()?;
            let entry = Rendered {
                files: key,
                state: state(),
            };
            lock(&self.entries).insert(key, entry.state);
            lock(&self.unsaved).push(entry);
        }
        Ok(())
    }

    /// Entries made since the last call. Losing them costs only a rendering.
    pub fn take_unsaved(&self) -> Vec<Rendered> {
        std::mem::take(&mut lock(&self.unsaved))
    }
}

/// A quick hash for noticing change. It may differ between builds, so no verdict ever rests on one.
pub fn quick_hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn outline(file: &std::path::Path) -> Option<(u64, i64)> {
    file.symlink_metadata()
        .ok()
        .map(|file| Stamp::of(&file))
        .map(|stamp| (stamp.size, stamp.mtime_ns))
}
