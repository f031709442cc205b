//! Unpacks a download, and any students' zips inside it, within limits on size. The limits are
//! checked against the bytes actually read, because a zip can lie about its sizes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use super::entry_name::{EntryNames, HandIn, NameContext, System};
use super::{Accounts, moodle};
use crate::config::Config;
use crate::model::{Digest, FolderId, Origin};
use crate::names::{self, is_zip};
use crate::text::Region;
use crate::workspace::archive::{self, MAX_ENTRIES_IN_STUDENT_ZIP, entries, stays_inside};

const MAX_ENTRIES: usize = 200_000;
const MAX_TOTAL_BYTES: u64 = 4 << 30;

/// An entry of the download that was not imported, and why.
pub struct LeftOut {
    pub entry: String,
    pub reason: String,
}

/// One unpacked file. [`Download::bytes`] reads its contents.
pub struct Unpacked {
    pub hand_in: HandIn,
    /// The file's path in the download, for messages to the teacher.
    pub entry: String,
    pub digest: Digest,
    /// The file's date, if it came from a student's own zip.
    pub date: Option<jiff::Timestamp>,
    /// Where the file starts in the download's `spool`.
    offset: u64,
    size: usize,
}

/// A student or a group that has an entry in the download, even if no file came of that entry.
pub struct Submitter {
    pub system: System,
    pub origin: Origin,
    /// Whether one of their files was left out, so that the unpacked files lack some of their work.
    pub is_incomplete: bool,
}

pub struct Download {
    pub files: Vec<Unpacked>,
    pub left_out: Vec<LeftOut>,
    pub submitters: HashMap<FolderId, Submitter>,
    /// A temporary file with the contents of all the unpacked files, one after another, so that
    /// they need not all be in memory.
    spool: File,
    spooled: u64,
    /// How many bytes have been unpacked for each student.
    unpacked_for: HashMap<FolderId, u64>,
    max_file_bytes: u64,
    max_student_bytes: u64,
    region: Region,
}

impl Download {
    /// Unpacks every entry whose owner is certain, and lists the others in `left_out`.
    ///
    /// A folder that wraps all the files of a student's zip is normally stripped from their paths.
    /// `is_case_folder` names the folders that must be kept, such as `secret` in `secret/07.out`.
    pub fn unpack(
        zip: impl Read + Seek,
        spool: File,
        config: &Config,
        name_context: NameContext,
        is_case_folder: impl Fn(&str) -> bool,
        accounts: &Accounts,
    ) -> Result<Self> {
        let mut archive =
            ZipArchive::new(zip).context("it is not a whole zip file; download it again")?;
        ensure!(
            archive.len() <= MAX_ENTRIES,
            "it has more than {MAX_ENTRIES} entries; download it in parts"
        );
        let mut download = Self {
            files: Vec::new(),
            left_out: Vec::new(),
            submitters: HashMap::new(),
            spool,
            spooled: 0,
            unpacked_for: HashMap::new(),
            max_file_bytes: config.max_file_bytes,
            max_student_bytes: config.max_hand_in_bytes(),
            region: config.region,
        };
        let entries = entries(&archive, config.region);
        let entry_names = EntryNames::new(
            name_context,
            entries.iter().map(|(_, entry)| entry.as_str()),
        );
        let with_known_folder = accounts.folder_reuser();
        for (index, entry) in entries {
            let hand_in = stays_inside(&entry)
                .map_err(String::from)
                .and_then(|()| entry_names.read(&entry));
            let hand_in = match hand_in.and_then(|it| Ok(stays_inside(&it.path).map(|()| it)?)) {
                Err(reason) => {
                    if let Some(typed) = moodle::online_text(&entry) {
                        download.submitter(&with_known_folder(typed));
                    }
                    download.leave_out(entry, reason);
                    continue;
                }
                Ok(hand_in) => with_known_folder(hand_in),
            };
            download.submitter(&hand_in);
            if hand_in.path.split('/').any(names::is_junk) {
                continue;
            }
            let left_out_before = download.left_out.len();
            match download.read(&mut archive, index, &hand_in.folder) {
                Ok(bytes) if is_zip(&entry) => {
                    download.unpack_own_zip(&entry, &hand_in, bytes, &is_case_folder)?
                }
                Ok(bytes) => download.keep(entry, hand_in.clone(), None, &bytes)?,
                Err(reason) => download.leave_out(entry, reason),
            }
            if download.left_out.len() > left_out_before {
                download.submitter(&hand_in).is_incomplete = true;
            }
        }
        Ok(download)
    }

    /// Whether a file for this folder was left out.
    pub fn is_incomplete(&self, folder: &FolderId) -> bool {
        (self.submitters.get(folder)).is_some_and(|submitter| submitter.is_incomplete)
    }

    /// Returns the owner of an entry, and adds them to `submitters` if they are new.
    fn submitter(&mut self, hand_in: &HandIn) -> &mut Submitter {
        let entry = self.submitters.entry(hand_in.folder.clone());
        entry.or_insert(Submitter {
            system: hand_in.system,
            origin: hand_in.origin,
            is_incomplete: false,
        })
    }

    pub fn bytes(&self, file: &Unpacked) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; file.size];
        self.spool
            .read_exact_at(&mut bytes, file.offset)
            .map(|()| bytes)
    }

    /// Unpacks a zip that a student handed in. `outer` is that zip's path in the download.
    fn unpack_own_zip(
        &mut self,
        outer: &str,
        owner: &HandIn,
        zip: Vec<u8>,
        is_case_folder: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let mut archive = match ZipArchive::new(Cursor::new(zip)) {
            Ok(archive) if archive.len() <= MAX_ENTRIES_IN_STUDENT_ZIP => archive,
            opened => {
                let too_many = format!("it has more than {MAX_ENTRIES_IN_STUDENT_ZIP} entries");
                self.leave_out(
                    outer.into(),
                    opened.map_or_else(
                        |error| format!("it cannot be opened ({error})"),
                        |_| too_many,
                    ),
                );
                return Ok(());
            }
        };
        let mut inside = entries(&archive, self.region);
        inside.retain(|(_, name)| {
            stays_inside(name).is_err() || !archive::is_litter(name, &is_case_folder)
        });
        if inside.is_empty() {
            self.leave_out(outer.into(), "it holds no files");
        }
        let wrapper = archive::wrapper_length(
            inside
                .iter()
                .map(|(_, name)| name.as_str())
                .filter(|name| stays_inside(name).is_ok()),
            is_case_folder,
        );
        for (index, name) in inside {
            let entry = format!("{outer}/{name}");
            let allowed = if is_zip(&name) {
                Err("zips are opened only one level deep")
            } else {
                stays_inside(&name)
            };
            match allowed
                .map_err(String::from)
                .and_then(|()| self.read(&mut archive, index, &owner.folder))
            {
                Ok(bytes) => self.keep(
                    entry,
                    HandIn {
                        path: name[wrapper..].to_owned(),
                        ..owner.clone()
                    },
                    archive::date(&archive, index),
                    &bytes,
                )?,
                Err(reason) => self.leave_out(entry, reason),
            }
        }
        Ok(())
    }

    /// Reads one entry, and counts it against the student's allowance. An `Err` is the reason to
    /// leave the entry out.
    fn read(
        &mut self,
        archive: &mut ZipArchive<impl Read + Seek>,
        index: usize,
        folder: &FolderId,
    ) -> Result<Vec<u8>, String> {
        let unreadable = |error: &dyn std::fmt::Display| format!("it cannot be unpacked ({error})");
        let too_large = || {
            format!(
                "it is larger than max_file_mib ({} MiB)",
                self.max_file_bytes >> 20
            )
        };
        let file = archive
            .by_index(index)
            .map_err(|error| unreadable(&error))?;
        let unpacked = self.unpacked_for.entry(folder.clone()).or_default();
        let allowance = self.max_student_bytes;
        let too_much = || {
            format!(
                "this student's files unpack to more than {} MiB",
                allowance >> 20
            )
        };
        if file.is_symlink() {
            return Err("it is a link".into());
        } else if file.size() > self.max_file_bytes {
            return Err(too_large());
        } else if *unpacked + file.size() > allowance {
            return Err(too_much());
        } else if self.spooled >= MAX_TOTAL_BYTES {
            return Err(format!(
                "the download unpacks to more than {} GiB",
                MAX_TOTAL_BYTES >> 30
            ));
        }
        let mut bytes = Vec::new();
        let read = file.take(self.max_file_bytes + 1).read_to_end(&mut bytes);
        // Count at least one disk block for each file, so that many tiny files reach the limit too.
        *unpacked += bytes.len().max(4096) as u64;
        read.map_err(|error| unreadable(&error))?;
        if bytes.len() as u64 > self.max_file_bytes {
            Err(too_large())
        } else if *unpacked > allowance {
            Err(too_much())
        } else {
            Ok(bytes)
        }
    }

    fn keep(
        &mut self,
        entry: String,
        hand_in: HandIn,
        date: Option<jiff::Timestamp>,
        bytes: &[u8],
    ) -> Result<()> {
        self.spool
            .write_all(bytes)
            .context("cannot unpack it; check the free space in the state folder")?;
        self.files.push(Unpacked {
            hand_in,
            entry,
            date,
            digest: Digest::of(bytes),
            offset: self.spooled,
            size: bytes.len(),
        });
        self.spooled += bytes.len() as u64;
        Ok(())
    }

    fn leave_out(&mut self, entry: String, reason: impl Into<String>) {
        self.left_out.push(LeftOut {
            entry,
            reason: reason.into(),
        });
    }
}
