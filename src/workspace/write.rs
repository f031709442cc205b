//! Atomic writes: a file appears whole or not at all. Nothing is synced to disk, because everything
//! that is written this way can be made again.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const SCRATCH_NAME: &str = ".part";

/// Makes a folder, and any missing folders above it, that only the judge's user can enter.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Replaces a file unless it already holds these bytes, and returns true if it was written. Only
/// one thread may write to a folder at a time.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<bool> {
    let is_alike = |old: fs::Metadata| old.is_file() && old.len() == bytes.len() as u64;
    if fs::metadata(path).is_ok_and(is_alike) && fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(false);
    }
    write_with(path, |file| file.write_all(bytes)).map(|()| true)
}

/// Replaces `path` with a file that `fill` writes, and that only the judge's user can read. Only
/// one thread may write to a folder at a time, because all writes there share one scratch name.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    // The scratch file has a fixed name, so the next write clears away one that a crash left
    // behind.
    let create = || {
        tempfile::Builder::new()
            .prefix(SCRATCH_NAME)
            .rand_bytes(0)
            .tempfile_in(folder)
    };
    let write = || -> io::Result<()> {
        let mut scratch = create().or_else(|_| {
            _ = fs::remove_file(folder.join(SCRATCH_NAME));
            make_private_folder(folder).and_then(|()| create())
        })?;
        fill(scratch.as_file_mut())?;
        Ok(scratch.into_temp_path().persist(path)?)
    };
    write().with_context(|| cannot_write(path))
}

/// Creates a file, and any missing folders above it. If the name is already taken, nothing is
/// replaced and the result is false.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<bool> {
    let write = || {
        let folder = std::path::absolute(path)?
            .parent()
            .ok_or(io::ErrorKind::InvalidFilename)?
            .to_owned();
        fs::create_dir_all(&folder)?;
        let mut scratch = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        scratch.write_all(bytes)?;
        match scratch.into_temp_path().persist_noclobber(path) {
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            placed => placed.map(|()| true).map_err(io::Error::from),
        }
    };
    write().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!(
        "cannot write {}; check the free space, and the folder's permissions",
        path.display()
    )
}

/// Removes everything under `root` except the paths in `keep`, their contents, and the folders that
/// lead to them.
pub fn prune(root: &Path, keep: &HashSet<PathBuf>) -> Result<()> {
    let above: HashSet<&Path> = keep
        .iter()
        .flat_map(|path| path.ancestors().skip(1))
        .collect();
    prune_below(root, keep, &above).with_context(|| {
        format!(
            "cannot clear old files from {}; check its permissions",
            root.display()
        )
    })
}

fn prune_below(folder: &Path, keep: &HashSet<PathBuf>, above: &HashSet<&Path>) -> io::Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let path = entry.path();
        let removed = match entry.file_type()?.is_dir() {
            _ if keep.contains(&path) => Ok(()),
            true if above.contains(&*path) => prune_below(&path, keep, above),
            true => fs::remove_dir_all(&path),
            false => fs::remove_file(&path),
        };
        removed.or_else(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                Ok(())
            } else {
                Err(error)
            }
        })?;
    }
    Ok(())
}
