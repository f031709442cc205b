//! The changes that an import makes on disk, inside a student's folder.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::model::{Digest, FolderId};
use crate::store::ImportedFile;
use crate::workspace::{Folder, ReadRules, Snapshot};

/// The folder, inside a student's folder, that files are moved to when a download no longer has
/// them. Grading does not look there, because the name starts with a dot.
pub const WITHDRAWN_FOLDER: &str = ".withdrawn";

/// What [`set_aside`] found at an imported file's path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// The file was as the import had left it, and has now been moved.
    Unchanged,
    /// The path holds other bytes. Those are not from this import, so they stay where they are.
    Changed,
    Nothing,
}

/// Writes one file into a student's folder, and returns true if anything was written.
///
/// If this download `was_imported` before, an existing file is left alone, because it is either the
/// same file or a newer one.
pub fn place(
    root: &Folder,
    student: &FolderId,
    path: &Path,
    bytes: &[u8],
    date: Option<jiff::Timestamp>,
    was_imported: bool,
) -> io::Result<bool> {
    let home = root.make_private(student.as_str().as_ref())?;
    let owner = home.other_owner()?;
    let folder = home.make_below(path.parent().unwrap_or(path), owner)?;
    let name = path.file_name().unwrap_or_default();
    if was_imported && folder.has(name) {
        Ok(false)
    } else {
        folder.replace(name, bytes, owner, date)
    }
}

/// Moves an imported file into the student's [`WITHDRAWN_FOLDER`].
///
/// The file is not deleted, because the database may have no copy of it. For example, the database
/// stores neither a written report, nor any file that was imported after the last grading pass.
pub fn set_aside(
    root: &Folder,
    student: &FolderId,
    file: &ImportedFile,
    max_file_bytes: u64,
) -> io::Result<Found> {
    let path = Path::new(&file.path);
    let parent = path.parent().unwrap_or(path);
    let name = path.file_name().unwrap_or_default();
    let read = || -> io::Result<_> {
        let home = root.below(Path::new(student.as_str()))?;
        let folder = home.below(parent)?;
        let snapshot = folder.read(name, max_file_bytes, &ReadRules::default())?;
        Ok((home, folder, snapshot))
    };
    match read() {
        Ok((home, folder, Snapshot::Whole(bytes, _))) if Digest::of(&bytes) == file.digest => {
            // A student may withdraw several versions of one file, so each version has its own
            // folder, named after its digest.
            let version = &String::from(file.digest)[..8];
            let new_parent = Path::new(WITHDRAWN_FOLDER).join(version).join(parent);
            let owner = home.other_owner()?;
            let new_folder = home.make_below(&new_parent, owner)?;
            new_folder.replace(name, &bytes, owner, None)?;
            folder.remove(name)?;
            Ok(Found::Unchanged)
        }
        Ok(_) => Ok(Found::Changed),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
        Err(_) => Ok(Found::Nothing),
    }
}

/// Makes a running daemon read the class list and this folder again, which the daemon does whenever
/// a student's folder itself changes. A failure is ignored, because the daemon's next full scan
/// reads both anyway.
pub fn wake_daemon(root: &Folder, student: &FolderId) {
    _ = (root.below(Path::new(student.as_str()))).and_then(|folder| folder.touch());
}
