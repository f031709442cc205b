//! Reads a file only once it is whole.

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

/// Non-blocking, so that a pipe cannot hang the judge.
pub(super) const FOR_READING: OFlags = OFlags::RDONLY
    .union(OFlags::NONBLOCK)
    .union(OFlags::NOCTTY)
    .union(OFlags::CLOEXEC);

/// A file up to this size is read while its lease is held, so it cannot change meanwhile. A larger file would keep a
/// writer waiting, so it is read without the lease and checked afterwards.
const MAX_BYTES_UNDER_LEASE: u64 = 64 << 10;

/// When a file is ready to be read.
#[derive(Clone, Default)]
pub struct ReadRules {
    pub pace: Pace,
    /// Files that events show as written to and not yet closed.
    pub unclosed: HashSet<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    /// A closed file is read at once, and an open one gets a notice, as nothing will come back for it.
    #[default]
    OnePass,
    /// A file is left until it has been unchanged for this long, and is then looked at again.
    Watching(Duration),
}

pub enum Snapshot {
    Whole(Vec<u8>, Metadata),
    TooLarge(Metadata),
    NotPlain,
    Later(Wait),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// It changed a moment ago.
    Unsettled,
    /// Its writer holds it open.
    StillOpen,
    /// The system failed to read it.
    Fault,
}

impl ReadRules {
    /// A ctime in the future is a server's wrong clock, and no reason to wait.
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
        // A new hard link looks to events like a file that is never closed.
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
