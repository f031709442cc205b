//! Checks an upload by the rules for dropped files, and gets it ready to be dropped. What would only earn a dropped
//! file a warning refuses the whole upload, since the student is there to hear it.

use std::collections::HashMap;
use std::io::Cursor;

use jiff::Timestamp;
use zip::ZipArchive;

use super::filing::Filing;
use super::history::reckoned;
use super::sorting::{self, STUDENT_FOLDER};
use super::{Enrolled, History, Submissions, programs};
use crate::config::Config;
use crate::model::message::{FileWarning, UploadRefusal, ZipFault};
use crate::model::{CaseId, Digest, Slot, Target};
use crate::names::{self, CaseMatch};
use crate::problems::ProblemFolder;
use crate::sources::{MAX_FILES, UploadedFile};
use crate::text;
use crate::workspace::archive::{self, MAX_ENTRIES_IN_STUDENT_ZIP};
use crate::workspace::scan;

pub const MAX_UPLOADED_FILES: usize = 5_000;

/// The files of one request.
pub struct Upload<'a> {
    /// Each with the name that the student gave it.
    pub files: Vec<(&'a str, &'a [u8])>,
    pub problem: &'a ProblemFolder,
    pub enrolled: &'a Enrolled,
    /// When its last byte came.
    pub arrived: Timestamp,
}

/// An output file whose name has been checked, and whose bytes have yet to be read.
struct Output<'a> {
    path: String,
    case: &'a CaseId,
    /// Its position among the upload's files, and within that one if it is a zip.
    at: (usize, Option<usize>),
}

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

struct Stager<'a> {
    upload: &'a Upload<'a>,
    config: &'a Config,
    filing: Filing,
    /// What the student's history or folder, whichever is larger, would take.
    used: u64,
    unpacked: u64,
}

impl<'a> Upload<'a> {
    /// Writes the files beside their places, under hidden names.
    pub fn stage(&'a self, submissions: &'a Submissions, history: &History) -> Result<Filing, UploadRefusal> {
        let config = submissions.config;
        let homes = self.enrolled.homes.iter().map(|home| config.paths.submissions.join(&home.raw));
        let listed: Vec<_> =
            homes.flat_map(|home| scan(&home, STUDENT_FOLDER, config.region).entries).collect();
        if listed.len() + self.files.len() >= STUDENT_FOLDER.entries {
            return Err(UploadRefusal::HistoryFull);
        }
        let used = history
            .bytes_used()
            .max(listed.iter().map(|file| file.stamp.size.min(config.max_file_bytes)).sum());
        let filing = Filing::new(self, submissions)?;
        let mut stager = Stager { upload: self, config, filing, used, unpacked: 0 };
        if self.problem.takes_programs() { stager.program() } else { stager.outputs(submissions) }?;
        Ok(stager.filing)
    }
}

impl<'a> Stager<'a> {
    /// Beside source code, other files are only the rest of a project.
    fn program(&mut self) -> Result<(), UploadRefusal> {
        let (Upload { files, problem, .. }, config) = (self.upload, self.config);
        let mut sources = HashMap::new();
        let mut zipped = Vec::new();
        for (name, bytes) in files {
            let path = checked_path(name)?;
            if is_junk(&path) || !sorting::is_for_a_program(&path, config) {
                continue;
            }
            self.check_size(&path, bytes.len() as u64)?;
            let digests = if names::is_zip(&path) {
                let inside = programs::unzip(&path, bytes, config)
                    .map_err(|fault| stray(&path, FileWarning::BadZip(fault)))?;
                self.used += inside.iter().map(|file| file.bytes.len() as u64).sum::<u64>();
                let digests = inside.iter().map(|file| Digest::of(&file.bytes)).collect();
                zipped.extend(inside);
                digests
            } else {
                vec![Digest::of(bytes)]
            };
            if sources.insert(path.clone(), (bytes, digests)).is_some() {
                return Err(UploadRefusal::SameName { name: path });
            }
        }
        let loose = sources.iter().filter(|(path, _)| !names::is_zip(path));
        let loose = loose.map(|(path, (bytes, _))| UploadedFile { path, bytes, date: None });
        let uploaded: Vec<_> = loose.chain(zipped.iter().map(programs::Zipped::as_uploaded)).collect();
        if let Err(refusal @ UploadRefusal::SourceTooLarge { .. }) =
            programs::uploaded_program(&uploaded, None, problem, config)
        {
            return Err(refusal);
        }
        match (sources.len(), files.first()) {
            (_, None) => Err(UploadRefusal::NoFile),
            (0, Some((name, _))) => Err(stray(name, sorting::not_source(problem, config))),
            (count, _) if count > MAX_FILES => Err(UploadRefusal::TooManyFiles { limit: MAX_FILES }),
            _ => sources
                .into_iter()
                .try_for_each(|(path, (bytes, digests))| self.add(&path, Target::Program, bytes, digests)),
        }
    }

    fn outputs(&mut self, submissions: &Submissions) -> Result<(), UploadRefusal> {
        let (files, mut outputs, mut zips) = (&self.upload.files, Vec::new(), HashMap::new());
        for (position, (name, bytes)) in files.iter().enumerate() {
            let path = checked_path(name)?;
            if names::is_zip(&path) {
                let zip = open_zip(&path, bytes)?;
                outputs.extend(self.outputs_in(&zip, &path, position, submissions)?);
                zips.insert(position, zip);
            } else if files.len() == 1 || !is_junk(&path) {
                self.check_size(&path, bytes.len() as u64)?;
                outputs.push(Output { case: self.case_for(&path)?, path, at: (position, None) });
            }
        }
        if outputs.is_empty() {
            return Err(UploadRefusal::NoFile);
        }
        if outputs.len() > MAX_UPLOADED_FILES {
            return Err(UploadRefusal::TooManyFiles { limit: MAX_UPLOADED_FILES });
        }
        let mut by_case = HashMap::new();
        for Output { path, case, .. } in &outputs {
            if let Some(first) = by_case.insert(case, path) {
                return Err(UploadRefusal::SameCase {
                    names: [first.clone(), path.clone()],
                    case: (*case).clone(),
                });
            }
        }
        outputs.into_iter().try_for_each(|Output { path, case, at: (position, index) }| {
            let unzipped = zips
                .get_mut(&position)
                .zip(index)
                .map(|(zip, index)| self.unzip(zip, index, &path))
                .transpose()?;
            let bytes = unzipped.as_deref().unwrap_or(files[position].1);
            self.add(&path, Target::Output(case.clone()), bytes, vec![Digest::of(bytes)])
        })
    }

    /// A zip is a folder as it was worked in, so what a dropped folder may hold beside the outputs is passed over.
    fn outputs_in(
        &self,
        zip: &Zip,
        name: &str,
        position: usize,
        submissions: &Submissions,
    ) -> Result<Vec<Output<'a>>, UploadRefusal> {
        let problem = self.upload.problem;
        let is_case_folder = |folder: &str| problem.case_ids().any(|case| case.is_below(folder));
        let is_another_problem = |folder: &str| {
            submissions.catalog.named(folder).is_some_and(|it| it.is_open && it.id != problem.id)
        };
        let mut entries = archive::entries(zip, self.config.region);
        entries.iter().try_for_each(|(_, path)| checked_path(path).map(drop))?;
        entries
            .retain(|(_, path)| !archive::is_litter(path, is_case_folder) && !sorting::is_by_product(path));
        let wrapper = archive::wrapper_length(entries.iter().map(|(_, path)| path.as_str()), |folder| {
            is_case_folder(folder) || is_another_problem(folder)
        });
        if entries.is_empty() {
            return Err(stray(name, sorting::fits_no_case(problem)));
        }
        let outputs = entries.into_iter().map(|(index, path)| {
            let path = path[wrapper..].to_owned();
            Ok(Output { case: self.case_for(&path)?, path, at: (position, Some(index)) })
        });
        outputs.collect()
    }

    fn case_for(&self, path: &str) -> Result<&'a CaseId, UploadRefusal> {
        let problem = self.upload.problem;
        match problem.index.find(path) {
            CaseMatch::One { case, .. } if !is_junk(path) => Ok(case),
            CaseMatch::Several(cases) => Err(stray(path, sorting::fits_several(cases))),
            _ => Err(stray(path, sorting::fits_no_case(problem))),
        }
    }

    fn unzip(&self, zip: &mut Zip, index: usize, name: &str) -> Result<Vec<u8>, UploadRefusal> {
        let bad = |fault| UploadRefusal::BadZip { name: name.into(), fault };
        let entry = zip.by_index(index).map_err(archive::fault).map_err(bad)?;
        if entry.is_symlink() {
            return Err(bad(ZipFault::Link));
        }
        let bytes = archive::start_of(entry, self.config.max_file_bytes + 1).map_err(bad)?;
        self.check_size(name, bytes.len() as u64).map(|()| bytes)
    }

    fn check_size(&self, name: &str, bytes: u64) -> Result<(), UploadRefusal> {
        let limit = self.config.max_file_bytes;
        if bytes > limit {
            Err(UploadRefusal::FileTooLarge { name: name.into(), limit_mib: limit >> 20 })
        } else {
            Ok(())
        }
    }

    fn add(
        &mut self,
        path: &str,
        target: Target,
        bytes: &[u8],
        digests: Vec<Digest>,
    ) -> Result<(), UploadRefusal> {
        self.unpacked += bytes.len() as u64;
        self.used += reckoned(bytes.len() as u64);
        if self.unpacked > self.config.max_hand_in_bytes() {
            return Err(UploadRefusal::TooLarge { limit_mib: self.config.max_hand_in_bytes() >> 20 });
        }
        if self.used > self.config.max_history_bytes {
            return Err(UploadRefusal::HistoryFull);
        }
        self.filing.add(path, Slot { problem: self.upload.problem.id.clone(), target }, bytes, digests)
    }
}

fn open_zip<'a>(name: &str, bytes: &'a [u8]) -> Result<Zip<'a>, UploadRefusal> {
    let zip = ZipArchive::new(Cursor::new(bytes));
    let zip =
        zip.map_err(|error| UploadRefusal::BadZip { name: name.into(), fault: archive::fault(error) })?;
    if zip.len() > MAX_ENTRIES_IN_STUDENT_ZIP {
        Err(UploadRefusal::TooManyFiles { limit: MAX_ENTRIES_IN_STUDENT_ZIP })
    } else {
        Ok(zip)
    }
}

/// A path that stays below the student's folder for the problem, and that a disk takes.
fn checked_path(name: &str) -> Result<String, UploadRefusal> {
    let path = names::composed(name.strip_prefix("./").unwrap_or(name)).replace('\\', "/");
    let is_sound = archive::stays_inside(&path).is_ok()
        && path.split('/').all(|part| part.len() <= names::MAX_NAME_BYTES);
    if is_sound || path.is_empty() {
        Ok(path)
    } else {
        Err(UploadRefusal::BadName { name: text::clip(name, 100) })
    }
}

fn is_junk(path: &str) -> bool {
    path.split('/').any(names::is_junk)
}

fn stray(name: &str, why: FileWarning) -> UploadRefusal {
    UploadRefusal::Stray { name: text::clip(name, 100), why: Box::new(why) }
}
