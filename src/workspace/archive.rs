//! Helpers for reading a zip that may be hostile. Neither the sizes nor the paths that a zip
//! declares are trusted.

use std::io::{Read, Seek};

use jiff::Timestamp;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::model::message::ZipFault;
use crate::names;
use crate::text::{self, Region};

pub const MAX_ENTRIES_IN_STUDENT_ZIP: usize = 20_000;
const MAX_FOLDER_DEPTH: usize = 12;

/// Lists the index and the decoded path of each file in a zip. Folders are left out, and so is what
/// macOS and Windows add by themselves, such as `__MACOSX/`.
pub fn entries(archive: &ZipArchive<impl Read + Seek>, region: Region) -> Vec<(usize, String)> {
    let named = (0..archive.len()).filter_map(|index| {
        let entry = archive.by_index_data(index).ok()?;
        // Old Windows tools separate folders with a backslash. Decode before replacing it, because
        // in an encoding such as Shift JIS the same byte can be half of a letter.
        let path = text::decode(entry.name_raw(), region)
            .text
            .replace('\\', "/");
        let name = names::decode_path(path.strip_prefix("./").unwrap_or(&path).as_bytes(), region);
        let is_litter = name.starts_with("__MACOSX/")
            || [".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name.as_str());
        (!name.is_empty() && !name.ends_with('/') && !is_litter).then_some((index, name))
    });
    named.collect()
}

/// Classifies an error from the `zip` crate, so that it can be explained to a person.
pub fn fault(error: ZipError) -> ZipFault {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ZipFault::Encrypted,
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            ZipFault::UnusualMethod
        }
        _ => ZipFault::Damaged,
    }
}

/// Unpacks at most `most` bytes of an entry, whatever size the zip declares for it.
pub fn start_of(entry: impl Read, most: u64) -> Result<Vec<u8>, ZipFault> {
    let mut bytes = Vec::new();
    entry
        .take(most)
        .read_to_end(&mut bytes)
        .map_err(|_| ZipFault::Damaged)?;
    Ok(bytes)
}

/// Checks that an entry's path is safe to create inside a student's folder. An error gives the
/// reason why it is not.
pub fn stays_inside(path: &str) -> Result<(), &'static str> {
    if path
        .split('/')
        .any(|part| matches!(part, "" | "." | "..") || part.contains('\0'))
    {
        Err("its path would leave the student's folder")
    } else if path.split('/').count() > MAX_FOLDER_DEPTH {
        Err("it is nested too many folders deep")
    } else {
        Ok(())
    }
}

/// Returns the time at which an entry was last modified. A zip stores no time zone, so the result
/// is only good for comparing entries of the same zip.
pub fn date(archive: &ZipArchive<impl Read + Seek>, index: usize) -> Option<Timestamp> {
    let modified = archive.by_index_data(index).ok()?.last_modified()?;
    let civil = jiff::civil::DateTime::new(
        modified.year() as i16,
        modified.month() as i8,
        modified.day() as i8,
        modified.hour() as i8,
        modified.minute() as i8,
        modified.second() as i8,
        0,
    )
    .ok()?;
    jiff::tz::Offset::UTC.to_timestamp(civil).ok()
}

/// Returns the length in bytes of the leading folders that all of the names share. For `hw/1.out`
/// and `hw/2.out` it is 3, the length of `hw/`. The prefix stops before a folder that is part of a
/// case's name.
pub fn wrapper_length<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    is_case_folder: impl Fn(&str) -> bool,
) -> usize {
    let first = names.clone().next().unwrap_or_default();
    let folders = first.split_inclusive('/').take_while(|part| {
        part.strip_suffix('/')
            .is_some_and(|name| !is_case_folder(name))
    });
    let ends = folders.scan(0, |end, folder| {
        *end += folder.len();
        Some(*end)
    });
    ends.take_while(|end| names.clone().all(|name| name.starts_with(&first[..*end])))
        .last()
        .unwrap_or(0)
}

/// Whether a path is junk, such as an editor's backup, or lies in a build folder. A folder for
/// which `is_case_folder` is true is part of a case's name, and never counts as a build folder.
pub fn is_litter(path: &str, is_case_folder: impl Fn(&str) -> bool) -> bool {
    path.split('/').any(names::is_junk)
        || path
            .rsplit('/')
            .skip(1)
            .any(|folder| names::is_build_folder(folder) && !is_case_folder(folder))
}
