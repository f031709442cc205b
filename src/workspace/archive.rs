//! The entries of a zip. The sizes that it claims are not believed, nor the paths.

use std::io::{Read, Seek};

use jiff::Timestamp;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::model::message::ZipFault;
use crate::names;
use crate::text::{self, Region};

pub const MAX_ENTRIES_IN_STUDENT_ZIP: usize = 20_000;
const MAX_FOLDER_DEPTH: usize = 12;

/// The files, with their positions. What macOS and Windows add to any zip is dropped here.
pub fn entries(archive: &ZipArchive<impl Read + Seek>, region: Region) -> Vec<(usize, String)> {
    let named = (0..archive.len()).filter_map(|index| {
        let entry = archive.by_index_data(index).ok()?;
        // Old Windows tools separate folders with a backslash. Its byte can be half of a letter until it is decoded.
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

pub fn fault(error: ZipError) -> ZipFault {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ZipFault::Encrypted,
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            ZipFault::UnusualMethod
        }
        _ => ZipFault::Damaged,
    }
}

/// Unpacks no more than `most` bytes of an entry.
pub fn start_of(entry: impl Read, most: u64) -> Result<Vec<u8>, ZipFault> {
    let mut bytes = Vec::new();
    entry
        .take(most)
        .read_to_end(&mut bytes)
        .map_err(|_| ZipFault::Damaged)?;
    Ok(bytes)
}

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

/// A zip's dates have no time zone, so they serve only to compare its files.
pub fn date(archive: &ZipArchive<impl Read + Seek>, index: usize) -> Option<Timestamp> {
    let it = archive.by_index_data(index).ok()?.last_modified()?;
    let (day, time) = (
        [it.month(), it.day()].map(|part| part as i8),
        [it.hour(), it.minute(), it.second()].map(|part| part as i8),
    );
    let civil = jiff::civil::DateTime::new(
        it.year() as i16,
        day[0],
        day[1],
        time[0],
        time[1],
        time[2],
        0,
    )
    .ok()?;
    jiff::tz::Offset::UTC.to_timestamp(civil).ok()
}

/// How many bytes of every name are folders that wrap the whole zip.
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

/// Whether it is junk, or lies in a build folder. `is_case_folder` says which folders are part of case names.
pub fn is_litter(path: &str, is_case_folder: impl Fn(&str) -> bool) -> bool {
    path.split('/').any(names::is_junk)
        || path
            .rsplit('/')
            .skip(1)
            .any(|folder| names::is_build_folder(folder) && !is_case_folder(folder))
}
