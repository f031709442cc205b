//! Builds a program from an upload, on top of the files of the student's last attempt.
//!
//! A student who uploads cannot remove a file. So an earlier file must never break an upload that
//! is complete by itself, and yet an upload of only the changed file must work.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::overlay::{LaidFile, Overlay};
use super::paths::{file_name, is_test, stem};
use super::{MAX_FILES, Project, Recency, Role, SourceFile, text_if_small};
use crate::model::{Attempt, Blob, Content, Digest, Language, Sources};
use crate::names;
use crate::text::{self, Region};

/// A source file or a header.
pub struct UploadedFile<'a> {
    /// The name that the student gave the file. A file from a zip has a path such as
    /// `work.zip/src/main.c`.
    pub path: &'a str,
    pub bytes: &'a [u8],
    /// The date that a zip gives the file. Of two programs in a zip, the newer one counts.
    pub date: Option<Timestamp>,
}

#[derive(Clone, Copy)]
pub struct LastProgram<'a> {
    pub attempt: &'a Attempt,
    /// The bytes of [`Attempt::files`]. A file whose bytes are missing is left out.
    pub contents: &'a HashMap<Digest, Vec<u8>>,
}

pub struct UploadRules<'a> {
    /// The folder below the student's own that uploads for this problem belong in, without a final
    /// slash.
    pub folder: &'a str,
    pub languages: &'a [Arc<Language>],
    pub region: Region,
    /// The most source code that the program may have.
    pub max_bytes: u64,
}

/// The program that an upload results in. The first three fields are those of its [`Attempt`].
#[derive(Debug)]
pub struct UploadedProgram {
    pub path: String,
    pub content: Content,
    pub sources: Option<Arc<Sources>>,
    /// Whether the upload hands in nothing that the last attempt did not. It then needs no attempt
    /// of its own.
    pub repeats_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UploadFault {
    /// No uploaded file has an entry point, and the last program uses none of them.
    NotInProgram,
    /// The program has more than [`UploadRules::max_bytes`].
    TooLarge,
}

/// Builds the program to grade from the uploaded `files` and the `last` attempt. Every file of the
/// result comes from one of the two.
pub fn program_from_upload(
    files: &[UploadedFile],
    last: Option<LastProgram>,
    rules: &UploadRules,
) -> Result<UploadedProgram, UploadFault> {
    let files = in_order_of_preference(files, last);
    let overlay = overlay(&files, last, rules);
    let project = project(&overlay.uploaded, &overlay.earlier, rules);
    let entry = match overlay.uploaded_entry {
        Some(entry) if !overlay.is_module_of_earlier_files(entry) => entry,
        _ => project.entry().ok_or(UploadFault::NotInProgram)?,
    };
    let mut selection = project.select(entry, rules.max_bytes);
    if selection.size() > rules.max_bytes {
        selection.drop_doubtful_earlier_files();
    }
    if selection.size() > rules.max_bytes {
        return Err(UploadFault::TooLarge);
    }

    let entry_file = overlay
        .uploaded
        .get(entry)
        .unwrap_or_else(|| &overlay.earlier[entry - files.len()]);
    let repeats_last = last.is_some_and(|last| selection.repeats(last.attempt));
    let uses_upload = selection
        .parts()
        .iter()
        .any(|part| part.file < files.len() && part.role != Role::Spare);
    if !uses_upload {
        return Err(UploadFault::NotInProgram);
    }
    let path = match (files.get(entry), last) {
        (Some(file), _) => format!("{}/{}", rules.folder, file.path),
        (None, Some(last)) if last.attempt.content.digest() == Some(entry_file.blob.digest) => {
            last.attempt.path.clone()
        }
        (None, _) => format!("{}/{}", rules.folder, entry_file.path),
    };
    Ok(UploadedProgram {
        path,
        content: Content::Stored {
            blob: entry_file.blob,
            is_blank: entry_file.is_blank,
        },
        sources: selection.sources().map(Arc::new),
        repeats_last,
    })
}

/// Sorts the files: loose files first, and then files from zips, newest first. Among files of one
/// date, the likeliest entry point comes first.
fn in_order_of_preference<'a>(
    files: &'a [UploadedFile<'a>],
    last: Option<LastProgram>,
) -> Vec<&'a UploadedFile<'a>> {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|file| {
        let was_entry =
            last.is_some_and(|last| file_name(&last.attempt.path) == file_name(file.path));
        let is_called_main = stem(file.path).eq_ignore_ascii_case("main");
        (
            file.date.map(Reverse),
            !was_entry,
            !is_called_main,
            file.path,
        )
    });
    files.truncate(MAX_FILES);
    files
}

/// Lays the uploaded files over those of the last attempt. The uploaded files keep their order.
fn overlay(files: &[&UploadedFile], last: Option<LastProgram>, rules: &UploadRules) -> Overlay {
    let laid = |path: &str, bytes: &[u8], recency| LaidFile {
        path: names::without_txt(path).to_owned(),
        blob: Blob::of(bytes),
        is_blank: text::is_blank(bytes),
        text: text_if_small(bytes, rules.region),
        recency,
    };
    let zip = only_zip(files).unwrap_or_default();
    let uploaded: Vec<_> = files
        .iter()
        .map(|file| laid(&file.path[zip.len()..], file.bytes, Recency::Uploaded))
        .collect();
    let programs = project(&uploaded, &[], rules).programs();
    let uploaded_entry = programs
        .into_iter()
        .find(|at| !is_test(&uploaded[*at].path));
    let mut overlay = Overlay {
        uploaded,
        earlier: Vec::new(),
        uploaded_entry,
    };
    let Some(LastProgram { attempt, contents }) = last else {
        return overlay;
    };

    let stored = attempt.files().into_iter().take(MAX_FILES);
    let earlier = stored.filter_map(|it| {
        Some(laid(
            &it.name,
            contents.get(&it.blob.digest)?,
            Recency::Kept,
        ))
    });
    overlay.earlier = earlier.collect();
    // The last attempt's entry point is not marked as kept, so it stays out of a program that has a
    // new entry point and does not use the old one.
    if let Some(entry) = overlay
        .earlier
        .first_mut()
        .filter(|file| file.outline().has_entry_point)
    {
        entry.recency = Recency::Earlier;
    }
    overlay.line_up(&attempt.path);
    overlay.replace();
    overlay.drop_intruders();
    overlay
}

/// The start of every path, such as `work.zip/`, if all of the files come from one zip.
fn only_zip<'a>(files: &[&UploadedFile<'a>]) -> Option<&'a str> {
    let first = files.first()?.path;
    let zip = &first[..=first.find('/')?];
    let is_zip = names::is_zip(zip.trim_end_matches('/'));
    (is_zip && files.iter().all(|file| file.path.starts_with(zip))).then_some(zip)
}

fn project<'a>(
    uploaded: &'a [LaidFile],
    earlier: &'a [LaidFile],
    rules: &UploadRules,
) -> Project<'a> {
    Project::new(uploaded.iter().chain(earlier).map(|file| SourceFile {
        path: &file.path,
        blob: Some(file.blob),
        text: file.text.as_deref(),
        has_language: names::language_of(&file.path, rules.languages).is_some(),
        recency: file.recency,
    }))
}
