//! The names and the bytes of an upload's files, loose or in a zip.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Cursor;

use zip::ZipArchive;

use crate::model::message::{FileWarning, UploadRefusal, ZipFault};
use crate::workspace::archive::{self, MAX_ENTRIES_IN_STUDENT_ZIP};
use crate::{names, text};

/// A file as the student sent it. Its name has not been checked, and is empty if the form gave it
/// none.
pub struct SentFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file whose name has been checked. It holds no bytes, so that a large zip is never unpacked all
/// at once.
pub struct AcceptedFile {
    /// The path below the student's folder for the problem.
    pub path: String,
    /// The index of the [`SentFile`] that is this file, or is the zip that contains it.
    pub sent: usize,
    /// The file's index in the zip, if it comes from a zip.
    pub zip_entry: Option<usize>,
}

pub type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Reads accepted files, and opens each zip only once.
pub struct Unpacker<'a> {
    sent: &'a [SentFile],
    max_file_bytes: u64,
    zips: HashMap<usize, Zip<'a>>,
}

impl<'a> Unpacker<'a> {
    pub fn new(sent: &'a [SentFile], max_file_bytes: u64) -> Self {
        Self {
            sent,
            max_file_bytes,
            zips: HashMap::new(),
        }
    }

    /// Opens the sent file at this position as a zip.
    pub fn zip(&mut self, position: usize) -> Result<&mut Zip<'a>, UploadRefusal> {
        Ok(match self.zips.entry(position) {
            Entry::Occupied(opened) => opened.into_mut(),
            Entry::Vacant(place) => place.insert(open_zip(&self.sent[position])?),
        })
    }

    /// Returns a file's bytes, and unpacks them if they are in a zip. A file that exceeds the size
    /// limit is refused.
    pub fn read(&mut self, file: &AcceptedFile) -> Result<Cow<'a, [u8]>, UploadRefusal> {
        let limit = self.max_file_bytes;
        let bad_zip = |fault| UploadRefusal::BadZip {
            name: file.path.clone(),
            fault,
        };
        let mut claimed_size = 0;
        let bytes = match file.zip_entry {
            None => Cow::Borrowed(&self.sent[file.sent].bytes[..]),
            Some(index) => {
                let entry = self
                    .zip(file.sent)?
                    .by_index(index)
                    .map_err(archive::fault)
                    .map_err(bad_zip)?;
                if entry.is_symlink() {
                    return Err(bad_zip(ZipFault::Link));
                }
                claimed_size = entry.size();
                Cow::Owned(archive::start_of(entry, limit + 1).map_err(bad_zip)?)
            }
        };
        if bytes.len() as u64 > limit {
            return Err(UploadRefusal::FileTooLarge {
                name: file.path.clone(),
                bytes: claimed_size.max(bytes.len() as u64),
                limit_mib: limit >> 20,
            });
        }
        Ok(bytes)
    }
}

fn open_zip(file: &SentFile) -> Result<Zip<'_>, UploadRefusal> {
    let zip =
        ZipArchive::new(Cursor::new(&file.bytes[..])).map_err(|error| UploadRefusal::BadZip {
            name: text::clip(&file.name, 100),
            fault: archive::fault(error),
        })?;
    if zip.len() > MAX_ENTRIES_IN_STUDENT_ZIP {
        return Err(UploadRefusal::TooManyFiles {
            limit: MAX_ENTRIES_IN_STUDENT_ZIP,
        });
    }
    Ok(zip)
}

/// Turns a name from an upload into a path. It refuses a name that would lead outside the student's
/// folder for the problem, or that is too long for a file system.
pub fn checked_path(name: &str) -> Result<String, UploadRefusal> {
    let path = names::composed(name.strip_prefix("./").unwrap_or(name)).replace('\\', "/");
    let is_sound = archive::stays_inside(&path).is_ok()
        && path
            .split('/')
            .all(|part| part.len() <= names::MAX_NAME_BYTES);
    if is_sound || path.is_empty() {
        Ok(path)
    } else {
        Err(UploadRefusal::BadName {
            name: text::clip(name, 100),
        })
    }
}

pub fn is_junk(path: &str) -> bool {
    path.split('/').any(names::is_junk)
}

/// The refusal for a file that would not be graded.
pub fn stray(name: &str, why: FileWarning) -> UploadRefusal {
    UploadRefusal::Stray {
        name: text::clip(name, 100),
        why: Box::new(why),
    }
}
