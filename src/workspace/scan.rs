//! Lists a tree within bounds, without opening any file in it.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::cursor::{Cursor, CursorEntry};
use walkdir::os::unix::MetadataExt;

use crate::names;
use crate::text::Region;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub depth: usize,
    pub entries: usize,
    /// Only for the teacher's own folders.
    pub follow_links: bool,
}

#[derive(Default)]
pub struct Listing {
    /// Junk is left out.
    pub entries: Vec<Entry>,
    /// What could not be listed, by its path below the root.
    pub faults: Vec<(String, io::Error)>,
    /// Whether there was more than [`Bounds::entries`].
    pub overflowed: bool,
}

pub struct Entry {
    /// Below the root, as it is on disk.
    pub raw: PathBuf,
    /// The same, decoded.
    pub path: String,
    pub kind: Kind,
    pub stamp: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// What changes whenever a file does. `cp -p` keeps the size and mtime, but not the ctime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub mtime_ns: i64,
    pub ctime_ns: i64,
}

/// What a folder keeps when it is renamed, and no other folder ever has: its inode and its time of birth.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity(pub String);

impl Identity {
    /// `None` where the disk keeps no time of birth, as an inode alone is soon used again.
    pub fn of(folder: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let folder = folder.metadata().ok()?;
        let born = folder
            .created()
            .ok()?
            .duration_since(std::time::UNIX_EPOCH)
            .ok()?
            .as_nanos();
        (born > 0).then(|| Self(format!("{} {born}", folder.ino())))
    }
}

impl Listing {
    pub fn is_complete(&self) -> bool {
        self.faults.is_empty() && !self.overflowed
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn depth(&self) -> usize {
        self.path.split('/').count()
    }
}

impl Stamp {
    /// The coarsest step of a file system's clock (FAT's).
    const CLOCK_STEP_NS: i64 = 2_000_000_000;

    pub fn of(file: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::new(
            file.ino(),
            file.size(),
            (file.mtime(), file.mtime_nsec()),
            (file.ctime(), file.ctime_nsec()),
        )
    }

    fn new(inode: u64, size: u64, mtime: (i64, i64), ctime: (i64, i64)) -> Self {
        let nanoseconds = |(seconds, fraction): (i64, i64)| {
            seconds
                .saturating_mul(1_000_000_000)
                .saturating_add(fraction)
        };
        Self {
            inode,
            size,
            mtime_ns: nanoseconds(mtime),
            ctime_ns: nanoseconds(ctime),
        }
    }

    pub fn changed(&self) -> Timestamp {
        crate::model::time_from_ns(self.ctime_ns)
    }

    pub fn modified(&self) -> Timestamp {
        crate::model::time_from_ns(self.mtime_ns)
    }

    /// Whether any write from `now` on must change this stamp. A newer one can be kept by a second write in the
    /// same tick of the clock, so its file is read once more.
    pub fn is_reliable_at(&self, now: Timestamp) -> bool {
        now.as_nanosecond() - i128::from(self.ctime_ns) > i128::from(Self::CLOCK_STEP_NS)
    }

    /// Whether it is the same file unwritten, though it may have been renamed or linked.
    pub fn same_data(&self, other: &Self) -> bool {
        (self.inode, self.size, self.mtime_ns) == (other.inode, other.size, other.mtime_ns)
    }
}

/// A fault at the root itself has an empty path.
pub fn scan(root: &Path, bounds: Bounds, region: Region) -> Listing {
    scan_but(root, bounds, region, |_| false)
}

/// As [`scan`], without the folders whose paths `is_skipped`.
pub fn scan_but(
    root: &Path,
    bounds: Bounds,
    region: Region,
    is_skipped: impl Fn(&str) -> bool,
) -> Listing {
    let mut listing = Listing::default();
    let builder = Cursor::builder()
        .follow_links(bounds.follow_links)
        .follow_root_links(bounds.follow_links);
    let mut cursor = builder.min_depth(1).max_depth(bounds.depth).build(root);
    let mut visited = 0;
    while let Some(found) = cursor.next() {
        visited += 1;
        if visited > bounds.entries {
            listing.overflowed = true;
            break;
        }
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                let below = error
                    .path()
                    .and_then(|path| path.strip_prefix(root).ok())
                    .unwrap_or(Path::new(""));
                let path = names::decode_path(below.as_os_str().as_bytes(), region);
                let cause = error
                    .into_io_error()
                    .unwrap_or_else(|| io::Error::other("a link leads back to its own folder"));
                if !path.split('/').any(names::is_junk) {
                    listing.faults.push((path, cause));
                }
                continue;
            }
        };
        let raw = last_parts(found.dir_entry().path(), found.dir_entry().depth());
        let path = names::decode_path(raw.as_os_str().as_bytes(), region);
        let is_folder = found.dir_entry().file_type().is_dir();
        if names::is_junk(path.rsplit('/').next().unwrap_or_default())
            || is_folder && is_skipped(&path)
        {
            if is_folder {
                cursor.skip_current_dir();
            }
            continue;
        }
        match inspect(&found, bounds) {
            Ok((kind, stamp)) => listing.entries.push(Entry {
                raw: raw.to_owned(),
                path,
                kind,
                stamp,
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => listing.faults.push((path, error)),
        }
    }
    listing
}

/// The last `count` parts of a path. This goes by bytes, because `Path::strip_prefix` is slow enough to show in a pass.
fn last_parts(path: &Path, count: usize) -> &Path {
    let bytes = path.as_os_str().as_bytes();
    let length: usize = bytes
        .rsplit(|byte| *byte == b'/')
        .take(count)
        .map(|part| part.len() + 1)
        .sum();
    Path::new(OsStr::from_bytes(&bytes[bytes.len() + 1 - length..]))
}

fn inspect(found: &CursorEntry, bounds: Bounds) -> io::Result<(Kind, Stamp)> {
    let entry = found.dir_entry();
    let file = match found.parent() {
        Some(parent) if !bounds.follow_links => parent.symlink_metadata(entry.file_name())?,
        _ => walkdir::metadata(entry.path())?,
    };
    let kind = match file.file_type() {
        kind if kind.is_file() => Kind::File,
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_symlink() => Kind::Link,
        _ => Kind::Special,
    };
    Ok((
        kind,
        Stamp::new(
            file.ino(),
            file.size(),
            (file.mtime(), file.mtime_nsec()),
            (file.ctime(), file.ctime_nsec()),
        ),
    ))
}
