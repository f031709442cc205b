//! The files of a new workspace. They are all listed first, and then written whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

/// A file or folder of the new workspace.
pub struct Part {
    /// The path relative to the new workspace.
    pub path: PathBuf,
    /// What the part stands for in the old course. The part gets the same permissions, so that
    /// answers which were private stay private.
    pub original: PathBuf,
    pub content: PartContent,
}

pub enum PartContent {
    Folder,
    Copy,
    Bytes(Vec<u8>),
}

/// Writes the parts into `folder`, which is made if it does not exist. If anything fails, whatever
/// was made is removed again. `old_workspace` gives a new folder its permissions.
pub fn write(parts: &[Part], folder: &Path, old_workspace: &Path) -> Result<()> {
    let missing: Vec<_> = folder
        .ancestors()
        .take_while(|above| !above.exists())
        .collect();
    let write_all = || {
        fs::create_dir_all(folder)?;
        if !missing.is_empty() {
            copy_permissions(old_workspace, folder)?;
        }
        let scratch = tempfile::Builder::new()
            .prefix(".init")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(folder)?;
        for part in parts {
            part.write_in(scratch.path())
                .with_context(|| format!("cannot copy {}", part.original.display()))?;
        }
        anyhow::Ok(move_into_place(parts, scratch.path(), folder)?)
    };
    write_all().inspect_err(|_| missing.iter().for_each(|made| _ = fs::remove_dir(made)))
}

/// The first part of a relative path, which names an entry of the workspace's own folder.
pub fn top_of(path: &Path) -> &Path {
    path.components()
        .next()
        .map(Component::as_os_str)
        .map_or(path, Path::new)
}

/// Makes a path absolute, and resolves its links as far as it exists.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            part => resolved.push(part),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    Ok(resolved)
}

impl Part {
    fn write_in(&self, root: &Path) -> io::Result<()> {
        let path = root.join(&self.path);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        match &self.content {
            PartContent::Folder => fs::create_dir_all(&path),
            PartContent::Copy => fs::copy(&self.original, &path).map(drop),
            PartContent::Bytes(bytes) => fs::write(&path, bytes),
        }?;
        copy_permissions(&self.original, &path)
    }
}

/// Gives `new` the permissions of `original`, if that exists. The owner may always write, since an
/// old course is often made read-only.
fn copy_permissions(original: &Path, new: &Path) -> io::Result<()> {
    let Ok(original) = original.metadata() else {
        return Ok(());
    };
    let for_owner = if new.is_dir() { 0o700 } else { 0o600 };
    let mode = original.permissions().mode() & 0o1777 | for_owner;
    fs::set_permissions(new, Permissions::from_mode(mode))
}

/// Moves the finished parts from `scratch` to `folder`, in the order of `parts`.
fn move_into_place(parts: &[Part], scratch: &Path, folder: &Path) -> io::Result<()> {
    let mut moved = BTreeSet::new();
    for top in parts.iter().map(|part| top_of(&part.path)) {
        if moved.contains(top) {
            continue;
        }
        if let Err(error) = fs::rename(scratch.join(top), folder.join(top)) {
            for top in moved {
                _ = fs::rename(folder.join(top), scratch.join(top));
            }
            return Err(error);
        }
        moved.insert(top);
    }
    Ok(())
}
