//! Finds out what a submitted file holds, trusting nothing about it.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::OnceLock;

use jiff::Timestamp;
use rustix::io::Errno;

use super::Course;
use super::sorting::Candidate;
use crate::model::{Content, Digest, Refusal};
use crate::text;
use crate::workspace::{Folder, Kind, ReadRules, Snapshot, Stamp, Wait};

/// Shared by all of the students in a batch.
pub struct Submissions<'a> {
    course: &'a Course,
    pub rules: &'a ReadRules,
    root: OnceLock<Option<Folder>>,
    /// Devices and inodes. Only a file with several links needs them.
    answer_files: OnceLock<HashSet<(u64, u64)>>,
}

/// One student's turn at reading.
pub struct Reader<'a> {
    submissions: &'a Submissions<'a>,
    last_folder: Option<Folder>,
    bytes_read: u64,
}

pub struct Reading {
    pub content: Content,
    pub bytes: Vec<u8>,
    pub stamp: Stamp,
    pub is_reliable: bool,
}

pub enum NotRead {
    Gone,
    Later(Wait),
    Failed(io::Error),
}

impl<'a> Submissions<'a> {
    pub fn new(course: &'a Course, rules: &'a ReadRules) -> Self {
        Self { course, rules, root: OnceLock::new(), answer_files: OnceLock::new() }
    }

    pub fn reader(&'a self) -> Reader<'a> {
        Reader { submissions: self, last_folder: None, bytes_read: 0 }
    }

    pub fn root(&self) -> io::Result<&Folder> {
        let root = self.root.get_or_init(|| Folder::open(&self.course.config.paths.submissions).ok());
        root.as_ref().ok_or_else(|| io::Error::other("the submissions folder cannot be opened"))
    }

    /// A hard link passes for a plain file, but need not be the student's work.
    fn is_borrowed(&self, file: &Metadata, raw: &Path) -> io::Result<bool> {
        if file.nlink() < 2 {
            return Ok(false);
        }
        let answer_files = self.answer_files.get_or_init(|| {
            let paths = &self.course.config.paths;
            let files = self.course.catalog.cases().flat_map(|(problem, case)| {
                [Some(paths.expected(&problem.id, &case.id)), case.answer_file.clone()]
            });
            files
                .flatten()
                .filter_map(|file| file.metadata().ok())
                .map(|file| (file.dev(), file.ino()))
                .collect()
        });
        let home = self.root()?.below(raw.iter().next().unwrap_or_default().as_ref())?;
        Ok(answer_files.contains(&(file.dev(), file.ino())) || home.owner()?.user != file.uid())
    }
}

impl Reader<'_> {
    pub fn read(&mut self, file: &Candidate) -> Result<Reading, NotRead> {
        let (now, listed) = (Timestamp::now(), file.entry.stamp);
        let unread = |content, stamp: Stamp| Reading {
            content,
            bytes: Vec::new(),
            stamp,
            is_reliable: stamp.is_reliable_at(now),
        };
        let refused = |refusal| Ok(unread(Content::Refused(refusal), listed));
        // Removing the original would otherwise make a refused link look like a file of the student's own.
        let was_borrowed = file.seen.is_some_and(|seen| {
            seen.content == Content::Refused(Refusal::HardLink) && seen.stamp.same_data(&listed)
        });
        match file.entry.kind {
            Kind::Link => return refused(Refusal::Link),
            Kind::Special | Kind::Folder => return refused(Refusal::Special),
            Kind::File if was_borrowed => return refused(Refusal::HardLink),
            Kind::File => {}
        }
        let config = &self.submissions.course.config;
        if self.bytes_read >= self.submissions.rules.turn_bytes.unwrap_or(config.max_history_bytes) {
            return Err(NotRead::Later(Wait::NextTurn));
        }
        match self.open(&file.raw) {
            Ok(Snapshot::Whole(bytes, metadata)) => {
                // A file that is only being checked again takes no turn, or the same ones would fill every turn.
                self.bytes_read +=
                    if file.seen.is_some_and(|seen| seen.stamp == listed) { 0 } else { bytes.len() as u64 };
                if self.submissions.is_borrowed(&metadata, &file.raw).map_err(NotRead::Failed)? {
                    return refused(Refusal::HardLink);
                }
                let is_blank = text::is_blank(text::decode(&bytes, config.region).bytes());
                let content =
                    Content::Stored { digest: Digest::of(&bytes), size: bytes.len() as u64, is_blank };
                Ok(Reading { bytes, ..unread(content, Stamp::of(&metadata)) })
            }
            Ok(Snapshot::TooLarge(metadata)) => {
                Ok(unread(Content::TooLarge { size: metadata.len() }, Stamp::of(&metadata)))
            }
            Ok(Snapshot::NotPlain(_)) => refused(Refusal::Special),
            Ok(Snapshot::Later(wait)) => Err(NotRead::Later(wait)),
            Err(error) => match Errno::from_io_error(&error) {
                Some(Errno::ACCESS | Errno::PERM) if self.submissions.rules.is_unsettled(&listed) => {
                    Err(NotRead::Later(Wait::Unsettled))
                }
                Some(Errno::ACCESS | Errno::PERM) => refused(Refusal::Unreadable),
                Some(Errno::NOENT) => Err(NotRead::Gone),
                // Something else was put in its place since the scan.
                Some(Errno::LOOP | Errno::NOTDIR | Errno::NXIO) => Err(NotRead::Later(Wait::Unsettled)),
                // Its owner holds a lease on it.
                Some(Errno::AGAIN) => Err(NotRead::Later(Wait::StillOpen)),
                _ => Err(NotRead::Failed(error)),
            },
        }
    }

    fn open(&mut self, raw: &Path) -> io::Result<Snapshot> {
        let (parent, name) = raw.parent().zip(raw.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let root = self.submissions.root()?;
        let folder = match self.last_folder.take() {
            Some(last) if last.path() == root.path().join(parent) => last,
            _ => root.below(parent)?,
        };
        self.last_folder.insert(folder).read(
            name,
            self.submissions.course.config.max_file_bytes,
            self.submissions.rules,
        )
    }
}
