//! Finds out what a submitted file holds, trusting nothing about it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::OnceLock;

use jiff::Timestamp;
use rustix::io::Errno;

use super::Enrolment;
use super::sorting::Candidate;
use crate::config::Config;
use crate::model::{Blob, Content, Refusal};
use crate::problems::Catalog;
use crate::text::{self, Region};
use crate::workspace::{Folder, Kind, ReadRules, Snapshot, Stamp, Wait};

/// A file this small can be rewritten within one tick of the clock, and costs little to read again.
const ALWAYS_CHECKED_BYTES: u64 = 64 << 10;

/// The folders of a batch of students, and what they are read against.
pub struct Submissions<'a> {
    pub config: &'a Config,
    pub catalog: &'a Catalog,
    pub enrolment: &'a Enrolment,
    pub rules: &'a ReadRules,
    root: OnceLock<Option<Folder>>,
    /// Devices and inodes. Only a file with several links needs them.
    answer_files: OnceLock<HashSet<(u64, u64)>>,
}

/// How many bytes of one student's files are read in one turn.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// Classmates are waiting, so a file that would pass it is left.
    AtMost(u64),
    /// No slot is begun once it is passed.
    About(u64),
}

/// One student's turn at reading.
pub struct Reader<'a> {
    submissions: &'a Submissions<'a>,
    /// The folder of the last file that was read, with its path below `submissions/`.
    last_folder: Option<(OsString, Folder)>,
    allowance: Allowance,
    bytes_read: u64,
    bytes_read_before_slot: u64,
}

pub struct Reading {
    pub content: Content,
    pub bytes: Vec<u8>,
    pub stamp: Stamp,
    pub is_reliable: bool,
}

pub enum NotRead {
    PastAllowance,
    Later(Wait),
    Failed(io::Error),
}

impl<'a> Submissions<'a> {
    pub fn new(
        config: &'a Config,
        catalog: &'a Catalog,
        enrolment: &'a Enrolment,
        rules: &'a ReadRules,
    ) -> Self {
        Self {
            config,
            catalog,
            enrolment,
            rules,
            root: OnceLock::new(),
            answer_files: OnceLock::new(),
        }
    }

    pub(super) fn reader(&'a self, allowance: Allowance) -> Reader<'a> {
        Reader {
            submissions: self,
            last_folder: None,
            allowance,
            bytes_read: 0,
            bytes_read_before_slot: 0,
        }
    }

    pub fn root(&self) -> io::Result<&Folder> {
        let root = self
            .root
            .get_or_init(|| Folder::open(&self.config.paths.submissions).ok());
        root.as_ref()
            .ok_or_else(|| io::Error::other("the submissions folder cannot be opened"))
    }

    /// A hard link passes for a plain file, but need not be the student's work.
    fn is_borrowed(&self, file: &Metadata, raw: &Path) -> io::Result<bool> {
        if file.nlink() < 2 {
            return Ok(false);
        }
        let answer_files = self.answer_files.get_or_init(|| {
            let expected = self
                .catalog
                .cases()
                .map(|(problem, case)| self.config.paths.expected(&problem.id, &case.id));
            expected
                .chain(self.catalog.answer_files().cloned())
                .filter_map(|file| file.metadata().ok())
                .map(|file| (file.dev(), file.ino()))
                .collect()
        });
        let home = self
            .root()?
            .below(raw.iter().next().unwrap_or_default().as_ref())?;
        Ok(answer_files.contains(&(file.dev(), file.ino())) || home.owner()?.user != file.uid())
    }
}

impl Reader<'_> {
    pub fn begin_slot(&mut self) {
        self.bytes_read_before_slot = self.bytes_read;
    }

    pub fn may_have_changed(&self, file: &Candidate) -> bool {
        let (stamp, most) = (file.entry.stamp, self.submissions.config.max_file_bytes);
        let has_changed = file.seen.is_none_or(|seen| match seen.content {
            Content::TooLarge { size } if size <= most => true,
            Content::Refused(Refusal::Unreadable) => true,
            _ => seen.stamp != stamp,
        });
        // A stamp that was too young to rely on is checked once more, when it no longer is.
        let is_in_doubt = || {
            let is_cheap = stamp.size <= ALWAYS_CHECKED_BYTES && self.has_room_for(stamp.size);
            file.seen.is_some_and(|seen| !seen.is_reliable)
                && (is_cheap || stamp.is_reliable_at(Timestamp::now()))
        };
        has_changed || is_in_doubt()
    }

    /// Counts work that reading led to, and says whether the allowance covers it.
    pub fn spend(&mut self, bytes: u64) -> bool {
        let has_room = self.has_room_for(bytes);
        self.bytes_read += bytes;
        has_room
    }

    fn has_room_for(&self, bytes: u64) -> bool {
        match self.allowance {
            Allowance::AtMost(most) => self.bytes_read + bytes <= most,
            Allowance::About(about) => self.bytes_read_before_slot < about,
        }
    }

    /// `None` if the file has gone.
    pub fn read(&mut self, file: &Candidate) -> Result<Option<Reading>, NotRead> {
        let (now, listed) = (Timestamp::now(), file.entry.stamp);
        let unread = |content, stamp: Stamp| Reading {
            content,
            bytes: Vec::new(),
            stamp,
            is_reliable: stamp.is_reliable_at(now),
        };
        let refused = |refusal| Ok(Some(unread(Content::Refused(refusal), listed)));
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
        let config = &self.submissions.config;
        if listed.size <= config.max_file_bytes && !self.has_room_for(listed.size) {
            return Err(NotRead::PastAllowance);
        }
        match self.open(&file.raw) {
            Ok(Snapshot::Whole(bytes, metadata)) => {
                self.bytes_read += bytes.len() as u64;
                if self
                    .submissions
                    .is_borrowed(&metadata, &file.raw)
                    .map_err(NotRead::Failed)?
                {
                    return refused(Refusal::HardLink);
                }
                let content = content_of(&bytes, config.region);
                Ok(Some(Reading {
                    bytes,
                    ..unread(content, Stamp::of(&metadata))
                }))
            }
            Ok(Snapshot::TooLarge(metadata)) => Ok(Some(unread(
                Content::TooLarge {
                    size: metadata.len(),
                },
                Stamp::of(&metadata),
            ))),
            Ok(Snapshot::NotPlain) => refused(Refusal::Special),
            Ok(Snapshot::Later(wait)) => Err(NotRead::Later(wait)),
            Err(error) => match Errno::from_io_error(&error) {
                Some(Errno::ACCESS | Errno::PERM)
                    if self.submissions.rules.is_unsettled(&listed) =>
                {
                    Err(NotRead::Later(Wait::Unsettled))
                }
                Some(Errno::ACCESS | Errno::PERM) => refused(Refusal::Unreadable),
                Some(Errno::NOENT) => Ok(None),
                // Something else was put in its place since the scan.
                Some(Errno::LOOP | Errno::NOTDIR | Errno::NXIO) => {
                    Err(NotRead::Later(Wait::Unsettled))
                }
                // Its owner holds a lease on it.
                Some(Errno::AGAIN) => Err(NotRead::Later(Wait::StillOpen)),
                _ => Err(NotRead::Failed(error)),
            },
        }
    }

    fn open(&mut self, raw: &Path) -> io::Result<Snapshot> {
        let (parent, name) = raw
            .parent()
            .zip(raw.file_name())
            .ok_or(io::ErrorKind::InvalidFilename)?;
        let folder = match self.last_folder.take() {
            Some(last) if last.0 == parent.as_os_str() => last,
            _ => (parent.into(), self.submissions.root()?.below(parent)?),
        };
        let (_, folder) = self.last_folder.insert(folder);
        folder.read(
            name,
            self.submissions.config.max_file_bytes,
            self.submissions.rules,
        )
    }
}

/// What an output file with these bytes is stored as.
pub fn content_of(bytes: &[u8], region: Region) -> Content {
    Content::Stored {
        blob: Blob::of(bytes),
        is_blank: text::is_blank(text::decode(bytes, region).bytes()),
    }
}
