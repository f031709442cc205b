//! Safe access to a folder that a student may control.
//!
//! Every operation starts from an open handle, and follows no symbolic link in any part of a path.
//! So a student cannot redirect a read or a write, even by swapping in a link while the judge is
//! working.

use std::ffi::OsStr;
use std::fs::{File, FileTimes, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::read::{FOR_READING, ReadRules, Snapshot, snapshot};

const AS_FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);

/// An open folder, below which no symbolic link is followed.
pub struct Folder {
    handle: File,
    path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    pub user: u32,
    pub group: u32,
}

impl Folder {
    /// Opens a folder. The teacher chose this path, so links in it are followed.
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            handle: rustix::fs::open(path, AS_FOLDER, Mode::empty())?.into(),
            path: path.to_owned(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn metadata(&self) -> io::Result<std::fs::Metadata> {
        self.handle.metadata()
    }

    pub fn owner(&self) -> io::Result<Owner> {
        self.handle.metadata().map(|folder| Owner {
            user: folder.uid(),
            group: folder.gid(),
        })
    }

    /// Returns the folder's owner, or `None` if the judge's own user owns it.
    pub fn other_owner(&self) -> io::Result<Option<Owner>> {
        Ok(Some(self.owner()?).filter(|owner| owner.user != rustix::process::geteuid().as_raw()))
    }

    /// Opens the subfolder `name`. If it is missing, it is made so that no other user can look
    /// inside, as a student's folder should be.
    pub fn make_private(&self, name: &OsStr) -> io::Result<Self> {
        match rustix::fs::mkdirat(&self.handle, name, Mode::from(0o700)) {
            Ok(()) | Err(Errno::EXIST) => self.child(name),
            Err(error) => Err(error.into()),
        }
    }

    /// Opens a folder below this one. The path must not contain `..` or a link.
    pub fn below(&self, relative: &Path) -> io::Result<Self> {
        self.descend(relative, Self::child)
    }

    /// Like [`Self::below`], but makes any missing folders. The new folders are given to `owner`,
    /// if the judge has the right to do so.
    pub fn make_below(&self, relative: &Path, owner: Option<Owner>) -> io::Result<Self> {
        self.descend(relative, |parent, name| {
            match rustix::fs::mkdirat(&parent.handle, name, Mode::from(0o777)) {
                Err(Errno::EXIST) => parent.child(name),
                made => {
                    made?;
                    parent
                        .child(name)
                        .and_then(|child| hand_over(&child.handle, owner, 0o755).map(|()| child))
                }
            }
        })
    }

    pub fn read(&self, name: &OsStr, limit: u64, rules: &ReadRules) -> io::Result<Snapshot> {
        let file = rustix::fs::openat(
            &self.handle,
            name,
            FOR_READING | OFlags::NOFOLLOW,
            Mode::empty(),
        )?;
        snapshot(file.into(), &self.path.join(name), limit, rules)
    }

    pub fn has(&self, name: &OsStr) -> bool {
        rustix::fs::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
    }

    /// Replaces a file atomically, unless it already holds these bytes. Returns true if the file
    /// was written.
    pub fn replace(
        &self,
        name: &OsStr,
        bytes: &[u8],
        owner: Option<Owner>,
        mtime: Option<jiff::Timestamp>,
    ) -> io::Result<bool> {
        let old = self.read(name, bytes.len() as u64, &ReadRules::default());
        if matches!(old, Ok(Snapshot::Whole(old, _)) if old == bytes) {
            return Ok(false);
        }
        self.put_in_place(".dropjudge.part".as_ref(), name, bytes, owner, mtime)
            .map(|()| true)
    }

    /// Writes a file under the name `scratch`, and then renames it to `name`, so that nobody sees a
    /// half-written file.
    ///
    /// The `tempfile` crate is not used here, because it works with paths, which a student could
    /// redirect with a link.
    pub fn put_in_place(
        &self,
        scratch: &OsStr,
        name: &OsStr,
        bytes: &[u8],
        owner: Option<Owner>,
        mtime: Option<jiff::Timestamp>,
    ) -> io::Result<()> {
        // A student may have put a link or a pipe under the scratch name, so whatever is there is
        // removed and never opened.
        _ = self.remove(scratch);
        let write = || {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(rustix::fs::openat(
                &self.handle,
                scratch,
                flags,
                Mode::from(0o666),
            )?);
            file.write_all(bytes)?;
            hand_over(&file, owner, 0o644)?;
            _ = mtime
                .map(|mtime| file.set_modified(UNIX_EPOCH + mtime.as_duration().unsigned_abs()));
            drop(file);
            Ok(rustix::fs::renameat(
                &self.handle,
                scratch,
                &self.handle,
                name,
            )?)
        };
        write().inspect_err(|_| _ = self.remove(scratch))
    }

    /// Sets the folder's times to the present, which raises a file event for it.
    pub fn touch(&self) -> io::Result<()> {
        let now = SystemTime::now();
        self.handle
            .set_times(FileTimes::new().set_accessed(now).set_modified(now))
    }

    pub fn remove(&self, name: &OsStr) -> io::Result<()> {
        Ok(rustix::fs::unlinkat(&self.handle, name, AtFlags::empty())?)
    }

    fn child(&self, name: &OsStr) -> io::Result<Self> {
        let handle = rustix::fs::openat(
            &self.handle,
            name,
            AS_FOLDER | OFlags::NOFOLLOW,
            Mode::empty(),
        )?;
        Ok(Self {
            handle: handle.into(),
            path: self.path.join(name),
        })
    }

    /// Walks down `relative`, and opens each of its parts with `step`.
    fn descend(
        &self,
        relative: &Path,
        step: impl Fn(&Self, &OsStr) -> io::Result<Self>,
    ) -> io::Result<Self> {
        let mut reached = None;
        for part in relative.components() {
            let Component::Normal(name) = part else {
                return Err(io::ErrorKind::InvalidFilename.into());
            };
            reached = Some(step(reached.as_ref().unwrap_or(self), name)?);
        }
        reached.map_or_else(|| self.child(".".as_ref()), Ok)
    }
}

/// Gives a new file or folder to `owner`, and sets its mode so that the student can read it
/// whatever the judge's umask is. The permissions on the student's own folder keep classmates out.
fn hand_over(file: &File, owner: Option<Owner>, mode: u32) -> io::Result<()> {
    let Some(owner) = owner else { return Ok(()) };
    // Only root may give a file away, and some mounts have no owners or modes to set.
    _ = std::os::unix::fs::fchown(file, Some(owner.user), Some(owner.group));
    file.set_permissions(Permissions::from_mode(mode))
        .or_else(|error| match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
}
