//! Lists the files and folders in a tree, up to a limit on depth and on their number. No file is
//! opened.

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
    /// Whether to follow symbolic links. Set this only for the teacher's own folders.
    pub follow_links: bool,
}

#[derive(Default)]
pub struct Listing {
    /// What was found, except for junk such as editors' backups.
    pub entries: Vec<Entry>,
    /// What could not be listed, each by its path relative to the root.
    pub faults: Vec<(String, io::Error)>,
    /// Whether the scan stopped early because the tree has more than [`Bounds::entries`] entries.
    pub overflowed: bool,
}

pub struct Entry {
    /// The path relative to the root, with the exact bytes that it has on disk.
    pub raw: PathBuf,
    /// The same path, decoded as text.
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

/// The metadata that shows whether a file has changed, without reading the file. It includes the
/// ctime, because a copy by `cp -p` can keep both the size and the mtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub mtime_ns: i64,
    pub ctime_ns: i64,
}

/// Identifies a folder across renames, by its inode and its time of creation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity(pub String);

impl Identity {
    /// Returns `None` if the file system records no time of creation. The inode alone is not
    /// enough, because inodes are soon reused.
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
    /// The coarsest resolution of any file system's timestamps, which is FAT's two seconds.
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

    /// Whether any write from `now` on is certain to change this stamp. A second write in the same
    /// tick of the file system's clock could leave a very recent stamp unchanged, so such a file
    /// has to be read once more.
    pub fn is_reliable_at(&self, now: Timestamp) -> bool {
        now.as_nanosecond() - i128::from(self.ctime_ns) > i128::from(Self::CLOCK_STEP_NS)
    }

    /// Whether both stamps are of the same file with no write in between. The ctime is ignored,
    /// because renaming or linking a file changes it too.
    pub fn same_data(&self, other: &Self) -> bool {
        (self.inode, self.size, self.mtime_ns) == (other.inode, other.size, other.mtime_ns)
    }
}

/// Lists the tree under `root`. If the root itself cannot be listed, the fault has an empty path.
pub fn scan(root: &Path, bounds: Bounds, region: Region) -> Listing {
    scan_skipping(root, bounds, region, |_| false)
}

/// Like [`scan`], but leaves out each folder whose relative path satisfies `is_skipped`.
pub fn scan_skipping(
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

/// Returns the last `count` parts of a path. It works on bytes, because `Path::strip_prefix` is
/// slow enough to show in the time of a grading pass.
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
