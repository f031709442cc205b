//! Takes in a program, loose or in a zip. `sources` chooses its files, and this module decides when it arrived.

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
use crate::model::{Arrival, Attempt, Blob, Content, Notice, ShownPath, Slot};
use crate::problems::ProblemFolder;
use crate::sources::{self, MAX_FILES, Project, Recency, Role, SourceFile, UploadedFile};
use crate::workspace::archive::{self, MAX_ENTRIES_IN_STUDENT_ZIP};
use crate::{names, text};

const MAX_UNPACKED_BYTES: u64 = 16 << 20;

/// A source file, loose or from a zip.
struct Source {
    /// The position of the file on disk that holds it.
    holder: usize,
    path: String,
    content: Content,
    bytes: Vec<u8>,
    text: Option<String>,
    /// Its holder's mtime, and then its date within that.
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

/// A file on disk, read.
struct Holder<'a> {
    file: &'a Candidate<'a>,
    reading: Reading,
    arrival: Arrival,
    is_new: bool,
    is_late: bool,
}

impl Holder<'_> {
    fn recency(&self) -> Recency {
        if self.is_new {
            Recency::Saved
        } else {
            Recency::Earlier
        }
    }
}

impl Intake<'_> {
    pub(super) fn take_program(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        mut files: Vec<Candidate>,
    ) {
        if files.len() > MAX_FILES {
            files.sort_by_key(|file| Reverse(file.entry.stamp.ctime_ns));
            self.taken.notices.push(Notice::warning(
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
        // A zip that could not be opened is not remembered, so its warning stays.
        if files.iter().any(|file| self.reader.may_have_changed(file)) {
            let Ok(holders) = self.take_changes(slot, problem, &files) else {
                return;
            };
            unused = holders
                .iter()
                .map(|holder| (holder.file, Some(holder.reading.content)))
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
        self.taken.notices.extend(notices);
    }

    /// Gives the files that are now accounted for.
    fn take_changes<'f>(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        files: &'f [Candidate<'f>],
    ) -> Result<Vec<Holder<'f>>, MustWait> {
        self.reader.begin_slot();
        let (mut holders, mut sources) = (Vec::new(), Vec::new());
        for file in files {
            let Some(mut reading) = self.read(file)? else {
                continue;
            };
            match self.sources_in(holders.len(), file, &mut reading) {
                Ok(found) => sources.extend(found),
                Err(fault) => {
                    self.taken.notices.push(Notice::warning(
                        self.shown(file),
                        FileWarning::BadZip(fault),
                    ));
                    continue;
                }
            }
            let (arrival, is_new) = (
                self.arrival(file, &reading),
                self.is_new(slot, problem, file, &reading),
            );
            holders.push(Holder {
                file,
                reading,
                arrival,
                is_new,
                is_late: self.policy(problem).is_late(&arrival),
            });
        }
        let unpacked = sources
            .iter()
            .filter(|source| source.date.1.is_some())
            .map(|source| source.content.size())
            .sum();
        if !self.reader.spend(unpacked) {
            self.taken.is_partial = true;
            return Err(MustWait);
        }
        let last = self
            .history
            .own_last(slot)
            .map(|last| (last.path.clone(), last.arrival.ctime));
        sources.sort_by_cached_key(|source| {
            let Holder {
                file,
                is_new,
                arrival,
                ..
            } = &holders[source.holder];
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

        // A late program must not cost the student another that came on time with it.
        let has_late_news = holders.iter().any(|holder| holder.is_new && holder.is_late);
        let on_time = |source: &Source| !holders[source.holder].is_late;
        let rounds: [&dyn Fn(&Source) -> bool; 2] = [&on_time, &|_| true];
        let mut is_stored = true;
        for may_count in rounds.into_iter().skip(usize::from(!has_late_news)) {
            is_stored &= self.add_program(slot, problem, &holders, &sources, may_count);
        }
        holders
            .iter()
            .filter(|_| is_stored)
            .for_each(|holder| self.remember(slot, holder.file, &holder.reading));
        Ok(holders)
    }

    /// Adds an attempt for the first program whose files all `may_count`, if that program has changed. Returns false if
    /// the student's history has no room for the attempt.
    fn add_program(
        &mut self,
        slot: &Slot,
        problem: &ProblemFolder,
        holders: &[Holder],
        sources: &[Source],
        may_count: &dyn Fn(&Source) -> bool,
    ) -> bool {
        let config = self.submissions.config;
        let holder = |file: usize| &holders[sources[file].holder];
        let project = Project::new(
            sources
                .iter()
                .map(|it| it.as_file(holders[it.holder].recency(), config)),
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

        // A program is whole when its last file has come, and is late if any of its files is.
        let needed = selection
            .parts()
            .iter()
            .filter(|part| part.role != Role::Spare);
        let news = needed
            .map(|part| holder(part.file))
            .filter(|holder| holder.is_new);
        let Some(last) = news.max_by_key(|it| (it.is_late, it.arrival.ctime)) else {
            return true;
        };
        // A spare file does not make the program later, so it must not bring in work that was done later either.
        selection.retain(|part| {
            let Holder {
                is_late, arrival, ..
            } = holder(part.file);
            part.role != Role::Spare
                || !is_late
                || last.is_late && arrival.ctime <= last.arrival.ctime
        });
        if self
            .history
            .attempts(slot)
            .last()
            .is_some_and(|previous| selection.repeats(previous))
        {
            return true;
        }
        let Holder { file, reading, .. } = holder(entry);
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

    /// The file itself, or what it holds if it is a zip.
    fn sources_in(
        &self,
        holder: usize,
        file: &Candidate,
        reading: &mut Reading,
    ) -> Result<Vec<Source>, ZipFault> {
        let (config, bytes, modified) = (
            self.submissions.config,
            std::mem::take(&mut reading.bytes),
            reading.stamp.modified(),
        );
        let source = |path: String, content: Content, bytes: Vec<u8>, date| {
            let text = content
                .digest()
                .and_then(|_| sources::legible_text(&bytes, config.region));
            Source {
                holder,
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
    /// The zip's own path, and then the file's path within the zip.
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

/// The source files in a zip.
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
    let (mut found, mut room) = (Vec::new(), MAX_UNPACKED_BYTES);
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
