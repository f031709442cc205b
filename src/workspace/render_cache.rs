//! Remembers what each generated file was made from, so that a file that would not change is not
//! rendered again. A file that was deleted, edited, or damaged by a power cut is made again.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;

use super::{Stamp, lock};

/// One entry of the cache, as it is saved between runs.
#[derive(Clone, Copy)]
pub struct Rendered {
    /// A hash of the paths of a group of files.
    pub files: u64,
    /// A hash of what the files were made from, their sizes and mtimes, and the binary that made
    /// them.
    pub state: u64,
}

pub struct RenderCache {
    entries: Mutex<HashMap<u64, u64>>,
    unsaved: Mutex<Vec<Rendered>>,
    /// The size and mtime of the running binary, since another version may render the same data
    /// differently.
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
                .and_then(|binary| size_and_mtime(&binary)),
        }
    }

    /// Calls `write` to make `files`, unless they were last made from this same `source` and have
    /// not been touched since.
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
                files
                    .iter()
                    .map(|file| size_and_mtime(file))
                    .collect::<Vec<_>>(),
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

    /// Takes the entries that were made since the last call, for saving. If they are lost, the
    /// files are merely rendered once more.
    pub fn take_unsaved(&self) -> Vec<Rendered> {
        std::mem::take(&mut lock(&self.unsaved))
    }
}

/// Returns a fast hash for noticing changes. The hash may differ between builds of dropjudge, so no
/// verdict may depend on it.
pub fn quick_hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn size_and_mtime(file: &std::path::Path) -> Option<(u64, i64)> {
    file.symlink_metadata()
        .ok()
        .map(|file| Stamp::of(&file))
        .map(|stamp| (stamp.size, stamp.mtime_ns))
}
