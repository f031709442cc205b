//! Reads a file only once it has been completely written, so that half of a file is never graded.

use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rustix::fs::{Mode, OFlags};

use super::Stamp;
use super::system::{Lease, end_lease, take_lease};

/// The flags for opening a file to read. `NONBLOCK` keeps a named pipe from hanging the judge.
pub(super) const FOR_READING: OFlags = OFlags::RDONLY
    .union(OFlags::NONBLOCK)
    .union(OFlags::NOCTTY)
    .union(OFlags::CLOEXEC);

/// A file up to this size is read while its lease is held, so it cannot change meanwhile. A larger
/// file would keep a writer waiting, so it is read without the lease and checked afterwards.
const MAX_BYTES_UNDER_LEASE: u64 = 64 << 10;

/// The rules that decide whether a file is ready to be read.
#[derive(Clone, Default)]
pub struct ReadRules {
    pub pace: Pace,
    /// The files that have had a write event but no close event yet. They count as open where the
    /// kernel grants no lease.
    pub unclosed: HashSet<PathBuf>,
}

/// Whether the judge can come back to a file later.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    /// There is only one pass, so a closed file is read at once. A file that is still open gets a
    /// notice, because nothing will come back for it.
    #[default]
    OnePass,
    /// The daemon is watching, so a file is read only after it has been unchanged for this long.
    Watching(Duration),
}

/// The result of trying to read a file.
pub enum Snapshot {
    Whole(Vec<u8>, Metadata),
    TooLarge(Metadata),
    /// The path names a folder, a pipe or a device, and not a plain file.
    NotPlain,
    Later(Wait),
}

/// Why a file has to be read again later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// The file changed a moment ago, and may still be changing.
    Unsettled,
    /// A process still has the file open for writing.
    StillOpen,
    /// The system failed to read the file.
    Fault,
}

impl ReadRules {
    /// Whether the file changed too recently to be read. A ctime in the future comes from a file
    /// server's wrong clock, and is no reason to wait.
    pub fn is_unsettled(&self, stamp: &Stamp) -> bool {
        let Pace::Watching(settle) = self.pace else {
            return false;
        };
        let age = Duration::try_from(Timestamp::now().duration_since(stamp.changed()));
        age.is_ok_and(|age| age < settle)
    }
}

/// Reads one of the teacher's files, following links.
pub fn read_trusted(path: &Path, limit: u64, rules: &ReadRules) -> io::Result<Snapshot> {
    let file = rustix::fs::open(path, FOR_READING, Mode::empty())?;
    snapshot(file.into(), path, limit, rules)
}

/// Reads an open file, if it is a plain file of at most `limit` bytes that nobody is writing.
pub(super) fn snapshot(
    file: File,
    path: &Path,
    limit: u64,
    rules: &ReadRules,
) -> io::Result<Snapshot> {
    let lease = take_lease(&file);
    let before = file.metadata()?;
    if !before.is_file() {
        return Ok(Snapshot::NotPlain);
    }
    let is_still_open = match lease {
        Lease::Held => false,
        Lease::HasWriter => true,
        // A new hard link raises a create event but never a close event, so the events are not
        // believed for a file with several links.
        Lease::Unavailable => before.nlink() == 1 && rules.unclosed.contains(path),
    };
    if is_still_open {
        return Ok(Snapshot::Later(Wait::StillOpen));
    }
    if rules.is_unsettled(&Stamp::of(&before)) {
        return Ok(Snapshot::Later(Wait::Unsettled));
    }
    if before.len() > limit {
        return Ok(Snapshot::TooLarge(before));
    }
    let cannot_change = lease == Lease::Held && before.len() <= MAX_BYTES_UNDER_LEASE;
    if lease == Lease::Held && !cannot_change {
        end_lease(&file);
    }
    let mut bytes = Vec::with_capacity(before.len() as usize);
    (&file).take(before.len()).read_to_end(&mut bytes)?;
    if !cannot_change && Stamp::of(&file.metadata()?) != Stamp::of(&before) {
        return Ok(Snapshot::Later(Wait::Unsettled));
    }
    Ok(Snapshot::Whole(bytes, before))
}
