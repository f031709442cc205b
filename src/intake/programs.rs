//! Takes in a program, whose files may be loose or in a zip. The module `sources` chooses which
//! files make up the program. This module decides whether the program is new, and when it arrived.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use zip::ZipArchive;

use super::reader::Reading;
use super::sorting::Candidate;
use super::{Intake, MustWait};
use crate::config::Config;
use crate::model::message::{FileWarning, ZipFault};
use crate::model::{Arrival, Attempt, Blob, Content, NamedFile, Notice, ShownPath, Slot};
use crate::problems::ProblemFolder;
use crate::sources::{self, MAX_FILES, Project, Recency, Role, SourceFile, UploadedFile};
use crate::workspace::archive::{self, MAX_ENTRIES_IN_STUDENT_ZIP};
use crate::{names, text};

/// The limit on the total size of the source files in one zip.
const MAX_UNPACKED_BYTES: u64 = 16 << 20;

/// A source file, loose or from a zip.
struct Source {
    /// The index of the [`DiskFile`] that is this source file, or is the zip that contains it.
    disk_file: usize,
    path: String,
    content: Content,
    bytes: Vec<u8>,
    text: Option<String>,
    /// The mtime of the file on disk and, for a file from a zip, its date in the zip.
    date: (Timestamp, Option<Timestamp>),
}

impl Source {
    fn as_file(&self, recency: Recency, config: &Config) -> SourceFile<'_> {
        SourceFile {
            path: &self.path,
            blob: match self.content {
                Content::Stored { blob, .. } => Some(blob),
                _ => None,
            },
            text: self.text.as_deref(),
            has_language: config.languages.of_file(&self.path).is_some(),
            recency,
        }
    }
}

/// A file in the student's folder that has been read: a source file, or a zip of source files.
struct DiskFile<'a> {
    file: &'a Candidate<'a>,
    reading: Reading,
    arrival: Arrival,
    is_new: bool,
    is_late: bool,
}

impl DiskFile<'_> {
    fn recency(&self) -> Recency {
        if self.is_new {
            Recency::Saved
        } else {
            Recency::Earlier
        }
    }
}

impl Intake<'_> {
    /// Takes in the files for one problem's program, and warns of those that the student's last
    /// attempt does not use.
    pub(super) fn take_program(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        mut files: Vec<Candidate>,
    ) {
        if files.len() > MAX_FILES {
            files.sort_by_key(|file| Reverse(file.entry.stamp.ctime_ns));
            self.result.notices.push(Notice::warning(
                self.shown(&files[MAX_FILES]),
                FileWarning::TooManySources { limit: MAX_FILES },
            ));
            files.truncate(MAX_FILES);
        }
        let mut unused: Vec<_> = files
            .iter()
            .filter(|file| file.seen.is_some())
            .map(|file| (file, file.seen.map(|seen| seen.content)))
            .collect();
        // A zip that could not be opened is never remembered as seen. It therefore counts as
        // changed in every pass, and its warning is given again.
        if files.iter().any(|file| self.reader.may_have_changed(file)) {
            let Ok(disk_files) = self.take_changes(slot, problem, &files) else {
                return;
            };
            unused = disk_files
                .iter()
                .map(|disk_file| (disk_file.file, Some(disk_file.reading.content)))
                .collect();
        }
        let Some(last) = self.history.own_last(slot) else {
            return;
        };
        let used: HashSet<_> = last
            .sources
            .iter()
            .flat_map(|it| it.files())
            .map(|file| file.blob.digest)
            .chain(last.content.digest())
            .collect();
        unused.retain(|(file, content)| {
            let is_used = Path::new(&last.path).starts_with(&file.entry.path)
                || content
                    .and_then(|it| it.digest())
                    .is_some_and(|digest| used.contains(&digest));
            let is_filler = matches!(content, Some(Content::Stored { is_blank: true, .. }))
                || file.entry.name().contains("-info.java");
            !is_used && !is_filler && !self.needs_no_removal(file, last)
        });
        let warning = FileWarning::Outranked {
            case: None,
            winner: ShownPath::new(last.folder.as_str()).join(&last.path),
        };
        let notices: Vec<_> = unused
            .iter()
            .map(|(file, _)| Notice::warning(self.shown(file), warning.clone()))
            .collect();
        self.result.notices.extend(notices);
    }

    /// Reads all of the slot's files, and adds an attempt if they make up a new program. Returns
    /// the files that were read, except for zips that could not be opened.
    fn take_changes<'f>(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        files: &'f [Candidate<'f>],
    ) -> Result<Vec<DiskFile<'f>>, MustWait> {
        self.reader.begin_slot();
        let mut disk_files = Vec::new();
        let mut sources = Vec::new();
        for file in files {
            let Some(mut reading) = self.read(file)? else {
                continue;
            };
            match self.sources_in(disk_files.len(), file, &mut reading) {
                Ok(found) => sources.extend(found),
                Err(fault) => {
                    self.result.notices.push(Notice::warning(
                        self.shown(file),
                        FileWarning::BadZip(fault),
                    ));
                    continue;
                }
            }
            let arrival = self.arrival(file, &reading);
            let is_new = self.is_new(slot, problem, file, &reading);
            disk_files.push(DiskFile {
                file,
                reading,
                arrival,
                is_new,
                is_late: self.terms(problem).policy.is_late(&arrival),
            });
        }
        let unpacked = sources
            .iter()
            .filter(|source| source.date.1.is_some())
            .map(|source| source.content.size())
            .sum();
        if !self.reader.spend(unpacked) {
            self.result.is_partial = true;
            return Err(MustWait);
        }
        let last = self
            .history
            .own_last(slot)
            .map(|last| (last.path.clone(), last.arrival.ctime));
        // The likeliest entry points come first: files that were saved since the last attempt, and
        // then that attempt's own entry point. Ties go to the higher copy number, as in
        // `main (2).c`, and then to the newer file.
        sources.sort_by_cached_key(|source| {
            let DiskFile {
                file,
                is_new,
                arrival,
                ..
            } = &disk_files[source.disk_file];
            let is_news = *is_new && last.as_ref().is_none_or(|(_, then)| arrival.ctime >= *then);
            let is_current = last.as_ref().is_some_and(|(path, _)| *path == source.path);
            (
                !is_news,
                !is_news && !is_current,
                Reverse(if file.seen.is_none() { file.copy } else { 0 }),
                Reverse(source.date),
                source.path.clone(),
            )
        });
        sources.truncate(MAX_FILES);

        // If any new file is late, a first round considers only the files that came on time.
        // Otherwise a late program would hide an on-time program that is taken in by the same pass.
        let has_late_news = disk_files
            .iter()
            .any(|disk_file| disk_file.is_new && disk_file.is_late);
        let on_time = |source: &Source| !disk_files[source.disk_file].is_late;
        let rounds: [&dyn Fn(&Source) -> bool; 2] = [&on_time, &|_| true];
        let mut is_stored = true;
        for may_count in rounds.into_iter().skip(usize::from(!has_late_news)) {
            is_stored &= self.add_program(slot, problem, &disk_files, &sources, may_count);
        }
        disk_files
            .iter()
            .filter(|_| is_stored)
            .for_each(|disk_file| self.remember(slot, disk_file.file, &disk_file.reading));
        Ok(disk_files)
    }

    /// Adds an attempt for the first program whose files all `may_count`, if that program has
    /// changed. Returns false if the student's history has no room for the attempt.
    fn add_program(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        disk_files: &[DiskFile],
        sources: &[Source],
        may_count: &dyn Fn(&Source) -> bool,
    ) -> bool {
        let config = self.submissions.config;
        let disk_file = |file: usize| &disk_files[sources[file].disk_file];
        let project = Project::new(
            sources
                .iter()
                .map(|it| it.as_file(disk_files[it.disk_file].recency(), config)),
        );
        let Some(entry) = project.entry_among(|at| may_count(&sources[at])) else {
            return true;
        };
        let mut selection = project.select(entry, problem.roles.rules.source_bytes);
        if selection
            .parts()
            .iter()
            .any(|part| part.role == Role::Named && !may_count(&sources[part.file]))
        {
            return true;
        }
        selection.retain(|part| may_count(&sources[part.file]));

        // A program arrives when the last file that it needs has arrived, and is late if any of
        // those files is late.
        let needed = selection
            .parts()
            .iter()
            .filter(|part| part.role != Role::Spare);
        let news = needed
            .map(|part| disk_file(part.file))
            .filter(|disk_file| disk_file.is_new);
        let Some(last) = news.max_by_key(|it| (it.is_late, it.arrival.ctime)) else {
            return true;
        };
        // A spare file, which the program shows no sign of using, does not affect the arrival time.
        // So a late spare file is left out unless the program is at least as late, or it could
        // smuggle in late work.
        selection.retain(|part| {
            let DiskFile {
                is_late, arrival, ..
            } = disk_file(part.file);
            part.role != Role::Spare
                || !is_late
                || last.is_late && arrival.ctime <= last.arrival.ctime
        });
        let is_present = |file: &NamedFile| {
            (sources.iter()).any(|source| source.content.digest() == Some(file.blob.digest))
        };
        let is_repeat = |previous: &Attempt| {
            // A download holds the whole of a program, so an imported program that has lost a file
            // is a new program.
            let has_lost_a_file =
                || !last.arrival.origin.is_timed() && !previous.files().iter().all(is_present);
            // A teammate can withdraw an imported program, so this student's copy must be stored too.
            let may_be_withdrawn =
                !previous.arrival.origin.is_timed() && !self.history.is_own(previous);
            selection.repeats(previous) && !has_lost_a_file() && !may_be_withdrawn
        };
        if self.history.attempts(slot).last().is_some_and(is_repeat) {
            return true;
        }
        let DiskFile { file, reading, .. } = disk_file(entry);
        let attempt = Attempt {
            path: sources[entry].path.clone(),
            content: sources[entry].content,
            sources: selection.sources().map(Arc::new),
            arrival: last.arrival,
            ..self.draft(slot, problem, file, reading)
        };
        let used = selection.parts().iter().map(|part| &sources[part.file]);
        let contents = used
            .filter_map(|source| Some((source.content.digest()?, source.bytes.clone())))
            .collect();
        self.add_attempt(attempt, file, reading.stamp, contents)
    }

    /// The source files that `file` provides: the file itself, or its contents if it is a zip.
    fn sources_in(
        &self,
        disk_file: usize,
        file: &Candidate,
        reading: &mut Reading,
    ) -> Result<Vec<Source>, ZipFault> {
        let config = self.submissions.config;
        let bytes = std::mem::take(&mut reading.bytes);
        let modified = reading.stamp.modified();
        let source = |path: String, content: Content, bytes: Vec<u8>, date| {
            let text = content
                .digest()
                .and_then(|_| sources::text_if_small(&bytes, config.region));
            Source {
                disk_file,
                path,
                content,
                bytes,
                text,
                date: (modified, date),
            }
        };
        if !names::is_zip(&file.entry.path) {
            return Ok(vec![source(
                file.entry.path.clone(),
                reading.content,
                bytes,
                None,
            )]);
        }
        if let Content::TooLarge { .. } = reading.content {
            return Err(ZipFault::TooLarge {
                limit_mib: config.max_file_bytes >> 20,
            });
        }
        let sources = unzip(&file.entry.path, &bytes, config)?.into_iter().map(
            |Zipped { path, bytes, date }| {
                let content = Content::Stored {
                    blob: Blob::of(&bytes),
                    is_blank: text::is_blank(&bytes),
                };
                source(path, content, bytes, Some(date))
            },
        );
        Ok(sources.collect())
    }
}

/// A source file from a zip.
pub(super) struct Zipped {
    /// The zip's own path, followed by the file's path within the zip.
    path: String,
    pub bytes: Vec<u8>,
    date: Timestamp,
}

impl Zipped {
    pub fn as_uploaded(&self) -> UploadedFile<'_> {
        UploadedFile {
            path: &self.path,
            bytes: &self.bytes,
            date: Some(self.date),
        }
    }
}

/// Unpacks the source files and headers in a zip, and skips everything else.
pub(super) fn unzip(zip_path: &str, zip: &[u8], config: &Config) -> Result<Vec<Zipped>, ZipFault> {
    let mut zip = ZipArchive::new(Cursor::new(zip)).map_err(archive::fault)?;
    if zip.len() > MAX_ENTRIES_IN_STUDENT_ZIP {
        return Err(ZipFault::TooManyEntries {
            limit: MAX_ENTRIES_IN_STUDENT_ZIP,
        });
    }
    let mut entries = archive::entries(&zip, config.region);
    entries.retain(|(_, path)| {
        archive::stays_inside(path).is_ok()
            && !archive::is_litter(path, |_| false)
            && (config.languages.of_file(path).is_some() || sources::is_header(path))
    });
    let mut found = Vec::new();
    let mut room = MAX_UNPACKED_BYTES;
    for (index, path) in entries {
        let bytes = archive::start_of(zip.by_index(index).map_err(archive::fault)?, room + 1)?;
        room = room
            .checked_sub(bytes.len() as u64)
            .ok_or(ZipFault::SourcesTooLarge {
                limit_mib: MAX_UNPACKED_BYTES >> 20,
            })?;
        let path = format!("{zip_path}/{path}");
        found.push(Zipped {
            path,
            bytes,
            date: archive::date(&zip, index).unwrap_or_default(),
        });
    }
    if found.is_empty() {
        Err(ZipFault::NoSources)
    } else {
        Ok(found)
    }
}
