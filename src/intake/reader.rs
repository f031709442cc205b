//! Reads the files in students' folders. A student controls these files, so no link is followed,
//! every read is bounded, and a hard link to someone else's file is refused.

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

/// A file up to this size is read again in every pass while its stamp is unreliable. Such a file
/// can be rewritten within one tick of the clock, which leaves its stamp unchanged, and it costs
/// little to read.
const ALWAYS_CHECKED_BYTES: u64 = 64 << 10;

/// The `submissions/` folder, with the settings, problems and class list that a batch of students'
/// files are read against.
pub struct Submissions<'a> {
    pub config: &'a Config,
    pub catalog: &'a Catalog,
    pub enrolment: &'a Enrolment,
    pub rules: &'a ReadRules,
    root: OnceLock<Option<Folder>>,
    /// The device and inode of each file that holds an expected answer. They are gathered only when
    /// a student's file turns out to have several hard links.
    answer_files: OnceLock<HashSet<(u64, u64)>>,
}

/// How many bytes of one student's files may be read in one call of [`super::take_in`].
#[derive(Clone, Copy)]
pub enum Allowance {
    /// A strict limit, for when classmates are waiting. A file that would exceed it is left unread.
    AtMost(u64),
    /// A loose limit. No further slot is begun once it is reached, but the current slot is read in
    /// full, so that even a very large file is read eventually.
    About(u64),
}

/// Reads one student's files, within an [`Allowance`].
pub struct Reader<'a> {
    submissions: &'a Submissions<'a>,
    /// The folder of the last file that was read, with its path below `submissions/`. It stays open
    /// because the next file is usually in the same folder.
    last_folder: Option<(OsString, Folder)>,
    allowance: Allowance,
    bytes_read: u64,
    bytes_read_before_slot: u64,
}

/// What was found when a file was read.
pub struct Reading {
    pub content: Content,
    /// Empty unless `content` is [`Content::Stored`].
    pub bytes: Vec<u8>,
    pub stamp: Stamp,
    pub is_reliable: bool,
}

/// Why a file was not read this time.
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

    /// Whether a file is a hard link to an expected answer, or to a file that does not belong to
    /// the owner of the student's folder. A hard link looks like a plain file, so a student could
    /// otherwise hand in a file that they cannot even read.
    fn is_foreign_hard_link(&self, file: &Metadata, raw: &Path) -> io::Result<bool> {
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
        let student_folder = self
            .root()?
            .below(raw.iter().next().unwrap_or_default().as_ref())?;
        Ok(answer_files.contains(&(file.dev(), file.ino()))
            || student_folder.owner()?.user != file.uid())
    }
}

impl Reader<'_> {
    /// Marks the start of a slot's files, for [`Allowance::About`].
    pub fn begin_slot(&mut self) {
        self.bytes_read_before_slot = self.bytes_read;
    }

    /// Whether a file needs reading, because it is new, has changed, or could not be read before.
    pub fn may_have_changed(&self, file: &Candidate) -> bool {
        let stamp = file.entry.stamp;
        let most = self.submissions.config.max_file_bytes;
        let has_changed = file.seen.is_none_or(|seen| match seen.content {
            Content::TooLarge { size } if size <= most => true,
            Content::Refused(Refusal::Unreadable) => true,
            _ => seen.stamp != stamp,
        });
        // A stamp that was taken just after a write may hide a second write in the same tick of the
        // clock. Such a file is read again: at once if that is cheap, and otherwise when its stamp
        // is old enough to rely on.
        let is_in_doubt = || {
            let is_cheap = stamp.size <= ALWAYS_CHECKED_BYTES && self.has_room_for(stamp.size);
            file.seen.is_some_and(|seen| !seen.is_reliable)
                && (is_cheap || stamp.is_reliable_at(Timestamp::now()))
        };
        has_changed || is_in_doubt()
    }

    /// Counts extra work, such as unpacking a zip, against the allowance. Returns false if the
    /// allowance does not cover it.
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

    /// Reads a file, or returns `None` if it no longer exists. A file that is refused or too large
    /// still gives a [`Reading`], whose content says so.
    pub fn read(&mut self, file: &Candidate) -> Result<Option<Reading>, NotRead> {
        let now = Timestamp::now();
        let listed = file.entry.stamp;
        let unread = |content, stamp: Stamp| Reading {
            content,
            bytes: Vec::new(),
            stamp,
            is_reliable: stamp.is_reliable_at(now),
        };
        let refused = |refusal| Ok(Some(unread(Content::Refused(refusal), listed)));
        // A refused hard link stays refused until it is rewritten. Otherwise, removing the original
        // would make the link look like a file of the student's own.
        let was_refused_as_link = file.seen.is_some_and(|seen| {
            seen.content == Content::Refused(Refusal::HardLink) && seen.stamp.same_data(&listed)
        });
        match file.entry.kind {
            Kind::Link => return refused(Refusal::Link),
            Kind::Special | Kind::Folder => return refused(Refusal::Special),
            Kind::File if was_refused_as_link => return refused(Refusal::HardLink),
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
                    .is_foreign_hard_link(&metadata, &file.raw)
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
                // The file, or a folder above it, has been replaced by something else since the
                // scan.
                Some(Errno::LOOP | Errno::NOTDIR | Errno::NXIO) => {
                    Err(NotRead::Later(Wait::Unsettled))
                }
                // Another process holds a lease on the file.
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
