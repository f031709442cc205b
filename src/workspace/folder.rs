//! An open folder that a student may control. Nothing reached through it follows a link, in any component,
//! even if the student swaps one in meanwhile.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::read::{FOR_READING, ReadRules, Snapshot, snapshot};

const AS_FOLDER: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);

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
    /// The path is the teacher's, so links in it are followed.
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

    /// Its owner, unless that is the judge's own user.
    pub fn other_owner(&self) -> io::Result<Option<Owner>> {
        Ok(Some(self.owner()?).filter(|owner| owner.user != rustix::process::geteuid().as_raw()))
    }

    /// A student's own folder. If it has to be made, no other user can look in it.
    pub fn make_private(&self, name: &OsStr) -> io::Result<Self> {
        match rustix::fs::mkdirat(&self.handle, name, Mode::from(0o700)) {
            Ok(()) | Err(Errno::EXIST) => self.child(name),
            Err(error) => Err(error.into()),
        }
    }

    pub fn below(&self, relative: &Path) -> io::Result<Self> {
        self.descend(relative, Self::child)
    }

    /// As [`Self::below`], making what is missing. New folders go to `owner` where the judge may give them.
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

    /// Puts a new file in place at once, unless one with these bytes is there. Says whether it wrote.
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

    /// Writes a file under the name `scratch`, and then gives it its real name, so that nobody sees half of it.
    ///
    /// The crate `tempfile` goes by paths, which a student could redirect with a link, so it is not used here.
    pub fn put_in_place(
        &self,
        scratch: &OsStr,
        name: &OsStr,
        bytes: &[u8],
        owner: Option<Owner>,
        mtime: Option<jiff::Timestamp>,
    ) -> io::Result<()> {
        // Whatever has the scratch name may be a trap, so it is removed and never opened.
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

/// Lets the student read what the judge wrote, whatever the umask. Their own folder keeps classmates out.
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
