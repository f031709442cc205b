//! The file locks that keep processes in one workspace out of each other's way. The system releases
//! a lock when its process ends, so a crash never leaves a stale lock.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use rustix::fs::FlockOperation;
use rustix::io::Errno;
use rustix::process::{Flock, FlockType};

use super::make_private_folder;

const DAEMON_LOCK: &str = "daemon.lock";
const FILING_LOCK: &str = "filing.lock";
const OUTBOX_LOCK: &str = "outbox.lock";
const WRITER_LOCK: &str = "writer.lock";

/// Held by the daemon, so that a workspace has only one. It is a POSIX record lock, because only
/// that kind can report which process holds it.
pub struct DaemonLock {
    _file: File,
}

/// Held by the process that grades, which is the daemon or a command that makes a single pass.
pub struct WriterLock {
    _file: File,
}

/// Keeps scans out while an import writes a student's files, so that a scan never sees only some of
/// those files. A scan holds the lock until its attempts are stored, so that an import which
/// withdraws a file knows of every attempt that came from it.
pub struct ImportLock {
    _file: File,
}

impl ImportLock {
    /// Waits for the lock, and takes it exclusively.
    pub fn to_write(state: &Path) -> Result<Self> {
        let file = open(state, FILING_LOCK)?;
        file.lock()
            .with_context(|| cannot_lock(state))
            .map(|()| Self { _file: file })
    }

    /// Waits for the lock, and takes it in a way that other scans can share.
    pub fn to_scan(state: &Path) -> Result<Self> {
        let file = open(state, FILING_LOCK)?;
        file.lock_shared()
            .with_context(|| cannot_lock(state))
            .map(|()| Self { _file: file })
    }
}

/// Held by whoever changes the outbox or sends from it, which is the daemon or `lti sync`. If both
/// sent at once, an older score could overtake a newer one.
pub struct OutboxLock {
    _file: File,
}

impl OutboxLock {
    pub fn wait_for(state: &Path) -> Result<Self> {
        let file = open(state, OUTBOX_LOCK)?;
        file.lock()
            .with_context(|| cannot_lock(state))
            .map(|()| Self { _file: file })
    }
}

/// The id of the process that holds a lock. It is `None` if that process cannot be seen from here,
/// as when the daemon runs in another container.
pub type Holder = Option<rustix::process::Pid>;

impl DaemonLock {
    pub fn take(state: &Path) -> Result<Self> {
        let file = open(state, DAEMON_LOCK)?;
        loop {
            match rustix::fs::fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
                Ok(()) => return Ok(Self { _file: file }),
                Err(Errno::AGAIN | Errno::ACCESS) => Self::ensure_free(state)?,
                Err(error) => return Err(error).with_context(|| cannot_lock(state)),
            }
        }
    }

    /// Fails, with a message for the teacher, if a daemon is running.
    pub fn ensure_free(state: &Path) -> Result<()> {
        Self::holder(state)?.map_or(Ok(()), |holder| {
            let pid =
                holder.map_or("in another container".into(), |pid| format!("pid {}", pid.as_raw_nonzero()));
            Err(anyhow!(
                "a daemon is already running here ({pid}). Stop it with `dropjudge stop`, or use that one."
            ))
        })
    }

    /// Returns the holder of the lock, or `None` if no daemon is running.
    ///
    /// Never call this in the daemon itself. Closing any handle on the file would release the
    /// daemon's record lock.
    pub fn holder(state: &Path) -> Result<Option<Holder>> {
        let file = match File::open(state.join(DAEMON_LOCK)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            file => file.with_context(|| cannot_lock(state))?,
        };
        let held = rustix::process::fcntl_getlk(&file, &Flock::from(FlockType::WriteLock));
        Ok(held
            .with_context(|| cannot_lock(state))?
            .map(|lock| lock.pid))
    }
}

impl WriterLock {
    /// Takes the lock, or returns `None` if another process holds it.
    pub fn try_take(state: &Path) -> Result<Option<Self>> {
        let file = open(state, WRITER_LOCK)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| cannot_lock(state)),
        }
    }

    pub fn wait_for(state: &Path) -> Result<Self> {
        if let Some(lock) = Self::try_take(state)? {
            return Ok(lock);
        }
        tracing::info!("waiting for another command to finish grading");
        let file = open(state, WRITER_LOCK)?;
        file.lock()
            .with_context(|| cannot_lock(state))
            .map(|()| Self { _file: file })
    }
}

fn open(state: &Path, name: &str) -> Result<File> {
    let open = || {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(state.join(name))
    };
    make_private_folder(state)
        .and_then(|()| open())
        .with_context(|| cannot_lock(state))
}

fn cannot_lock(state: &Path) -> String {
    format!(
        "cannot use {}; run this as the user who owns it, and keep it on a local disk with free space",
        state.display()
    )
}
