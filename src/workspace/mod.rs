//! The file system: bounded scans, reads that distrust what they open, and atomic writes.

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
pub use locks::{DaemonLock, FilingLock, WriterLock};
pub use read::{Pace, ReadRules, Snapshot, Wait, read_trusted};
pub use render_cache::{RenderCache, Rendered, quick_hash};
pub use scan::{Bounds, Entry, Identity, Kind, Listing, Stamp, scan, scan_but};
pub use system::{allow_open_files, is_network_mount, new_secret};
pub use user::User;
pub use write::{make_private_folder, prune, write_if_changed, write_new, write_with};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even after a panic elsewhere: one student's fault must not stop the class.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
