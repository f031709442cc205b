//! Access to the file system, where students may be changing files at any moment.
//!
//! `scan` lists a tree within bounds, and `read` reads a file once its writer has finished.
//! `folder` reads and writes in a student's folder without following links, and `archive` reads
//! zips. `teacher_file` turns a failed read into a notice. `write` replaces the judge's own files
//! atomically, and `render_cache` skips those that would not change. `locks` coordinates processes,
//! and `system` and `user` query the operating system.

pub mod archive;
mod folder;
mod locks;
mod read;
mod render_cache;
mod scan;
mod system;
pub mod teacher_file;
mod user;
mod write;

pub use folder::Folder;
pub use locks::{DaemonLock, ImportLock, OutboxLock, WriterLock};
pub use read::{Pace, ReadRules, Snapshot, Wait, read_trusted};
pub use render_cache::{RenderCache, Rendered, quick_hash};
pub use scan::{Bounds, Entry, Identity, Kind, Listing, Stamp, scan, scan_skipping};
pub use system::{allow_open_files, is_network_mount, new_secret};
pub use user::User;
pub use write::{make_private_folder, prune, write_if_changed, write_new, write_with};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even if a panic has poisoned it. A fault in one student's grading must not stop
/// the rest of the class.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
