//! Writes the files of a download into students' folders under `submissions/`.
//!
//! [`plan`](mod@plan) decides where each file goes. [`earlier_files`] compares a student's files with
//! those of earlier downloads, and takes back the files that the student has since deleted.
//! [`renamed_groups`] finds those earlier files for a group that has a new name, and
//! [`student_folder`] makes the changes on disk.

mod earlier_files;
mod plan;
mod renamed_groups;
mod student_folder;

pub use student_folder::WITHDRAWN_FOLDER;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;

use anyhow::{Context, Result};

use super::download::{Download, LeftOut, Unpacked};
use super::entry_name::{NameContext, System};
use super::worksheet::Identified;
use super::{Accounts, Worksheet};
use crate::config::Config;
use crate::model::{CaseId, Digest, FolderId, Origin, ProblemId, StudentId, Target};
use crate::names::Directory;
use crate::store::{ImportState, ImportedFile, Store, Transaction};
use crate::workspace::{Folder, ImportLock};
use earlier_files::{EarlierFiles, Missing, Submission};
use plan::{Plan, StudentFiles, plan, problem_named};
use student_folder::{place, wake_daemon};

/// The problem that a download is imported for.
pub struct Destination<'a> {
    pub problem: &'a ProblemId,
    /// The names that the problem had before it was renamed. Earlier imports are stored under them.
    pub former_names: Vec<ProblemId>,
    pub cases: Vec<&'a CaseId>,
    pub all_problems: Vec<&'a ProblemId>,
    pub name_context: NameContext<'a>,
    /// What a file would be handed in for, given its path below the problem's folder.
    pub target_of: &'a dyn Fn(&str) -> Option<Target>,
}

#[derive(Clone, Copy)]
pub struct ImportOptions<'a> {
    /// The grading worksheet of the same Moodle assignment.
    pub worksheet: Option<&'a Worksheet>,
    pub order: Order,
    pub missing_files: MissingFiles,
}

/// How to tell whether a download is the newest. A zip does not say when it was made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The download is the newest unless it has been imported before.
    ByFirstImport,
    /// The teacher says that the download is the newest.
    Latest,
}

/// What becomes of a student's earlier files that the newest download lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingFiles {
    Withdraw,
    Keep,
}

/// What an import did, for the summary that the teacher sees.
#[derive(Default)]
pub struct Imported {
    /// The folders of the students who have files in the download.
    pub folders: Vec<FolderId>,
    /// How many files were written.
    pub filed: usize,
    pub already_there: usize,
    /// How many files were skipped because the download has a later upload of the same name.
    pub superseded: usize,
    /// How many files were skipped because a newer download has replaced or withdrawn them.
    pub outdated: usize,
    pub late: usize,
    pub systems: BTreeSet<System>,
    pub left_out: Vec<LeftOut>,
    pub missing: Missing,
    /// The folders whose earlier files were all kept, because some of their new files were left out.
    pub incomplete: Vec<FolderId>,
    /// The folders that have work from an earlier download, and whose students are not in this one.
    pub absent: Vec<FolderId>,
    pub identified: Identified,
}

impl Destination<'_> {
    /// Every name that the problem has had.
    fn names(&self) -> impl Iterator<Item = &ProblemId> {
        self.former_names.iter().chain([self.problem])
    }
}

/// Unpacks the zip into students' folders, and records where each file came from. Importing the
/// same zip again for the same problem replaces no file, and brings back none that was withdrawn.
pub fn import(
    zip: &Path,
    to: &Destination,
    options: ImportOptions,
    config: &Config,
    store: &Store,
) -> Result<Imported> {
    let (digest, mut download) = open(zip, to, config, &Accounts::read(store)?)
        .with_context(|| format!("cannot import {}", zip.display()))?;
    let mut imported = Imported {
        left_out: std::mem::take(&mut download.left_out),
        ..Imported::default()
    };
    let plan = plan(&download, to, &mut imported);
    for file in plan.values().flat_map(BTreeMap::values) {
        imported.late += usize::from(file.hand_in.origin == Origin::ImportedLate);
        imported.systems.insert(file.hand_in.system);
    }
    imported.folders = plan.keys().copied().cloned().collect();
    let submissions = &config.paths.submissions;
    let root = fs::create_dir_all(submissions).and_then(|()| Folder::open(submissions));
    let root = root.with_context(|| {
        format!(
            "cannot open {}; check its permissions",
            submissions.display()
        )
    })?;
    let mut was_imported = false;
    for name in to.names().filter(|_| options.order != Order::Latest) {
        was_imported |= store.has_download(digest, name)?;
    }

    // Record the files before writing them. Otherwise a running daemon could see a file first, take
    // the present time as its arrival, and mark it late.
    store.write(|transaction| record(&plan, was_imported, transaction))?;
    let mut import = Import {
        download: &download,
        to,
        options,
        config,
        store,
        root,
        was_imported,
        is_whole: true,
        imported,
    };
    import.identify_folders()?;
    let (accounts, directory) = import.read_owners()?;
    let mut other_folders = import.other_folders(&plan, &accounts, &directory)?;
    for (folder, files) in &plan {
        let others = other_folders.remove(&directory.student(folder.as_str()));
        import.file_student(folder, files, &others.unwrap_or_default())?;
    }
    if options.missing_files == MissingFiles::Withdraw {
        other_folders.retain(|student, _| !directory.has_dropped(student));
        import.check_folders_without_files(
            other_folders.into_values().flatten().collect(),
            &accounts,
        )?;
    }
    if import.is_whole {
        store.write(|transaction| transaction.add_download(digest, to.problem))?;
    }
    Ok(import.imported)
}

/// The state of one call of [`import`].
struct Import<'a> {
    download: &'a Download,
    to: &'a Destination<'a>,
    options: ImportOptions<'a>,
    config: &'a Config,
    store: &'a Store,
    /// The folder `submissions/`.
    root: Folder,
    /// Whether this download has been imported before, so that a newer one may have followed it.
    was_imported: bool,
    /// Whether every file so far could be written.
    is_whole: bool,
    imported: Imported,
}

impl Import<'_> {
    /// Reads whose each folder is, including the folders that this import has just recorded.
    fn read_owners(&self) -> Result<(Accounts, Directory)> {
        let accounts = Accounts::read(self.store)?;
        let roster = self.to.name_context.directory.roster();
        let clues = accounts.clues(roster);
        let directory = Directory::new(self.config.aliases.clone(), roster.into(), clues);
        Ok((accounts, directory))
    }

    fn identify_folders(&mut self) -> Result<()> {
        if let Some(worksheet) = self.options.worksheet {
            let (_, directory) = self.read_owners()?;
            self.imported.identified = worksheet.identify_folders(&directory, self.store)?;
            for (folder, _) in &self.imported.identified.owners {
                wake_daemon(&self.root, folder);
            }
        }
        Ok(())
    }

    /// The folders that earlier downloads from the same system made, and that this download does
    /// not write to, by their owner. A student who is in this download can have such a folder too,
    /// if the folder was renamed or the student's name has changed.
    fn other_folders<'f>(
        &self,
        plan: &Plan,
        accounts: &'f Accounts,
        directory: &Directory,
    ) -> Result<HashMap<StudentId, Vec<&'f FolderId>>> {
        let in_download = plan.keys().copied().collect();
        let newer = renamed_groups::newer_folders(&in_download, accounts, directory, self.store)?;
        let submitters = self.download.submitters.values();
        let systems: BTreeSet<_> = submitters.map(|submitter| submitter.system).collect();
        let mut by_owner = HashMap::<_, Vec<_>>::new();
        for (folder, system) in &accounts.systems {
            if system.gives_whole_submissions()
                && systems.contains(system)
                && !plan.contains_key(folder)
            {
                let owner = directory.student(newer.get(folder).unwrap_or(&folder).as_str());
                by_owner.entry(owner).or_default().push(folder);
            }
        }
        Ok(by_owner)
    }

    /// Writes one student's files into `folder`, and takes back the earlier files that they no longer
    /// have, there and in their `other_folders`. No scan sees a state between the two steps.
    fn file_student(
        &mut self,
        folder: &FolderId,
        files: &StudentFiles,
        other_folders: &[&FolderId],
    ) -> Result<()> {
        let _filing = ImportLock::to_write(&self.config.paths.state)?;
        let folders = other_folders.iter().copied().chain([folder]);
        let earlier = folders.map(|folder| EarlierFiles::read(folder, self.to, self.store));
        let earlier: Vec<_> = earlier.collect::<Result<_>>()?;
        let is_written = self.write_files(folder, files, &earlier)?;
        self.is_whole &= is_written;
        if self.was_imported {
            return Ok(());
        }
        let is_whole_submission =
            (files.values()).all(|file| file.hand_in.system.gives_whole_submissions());
        let mut newest = Submission::new(folder, files, self.to);
        if !is_whole_submission || self.options.missing_files == MissingFiles::Keep {
            newest = newest.into_addition();
        } else if !is_written || self.download.is_incomplete(folder) {
            newest = newest.into_addition();
            if earlier.iter().any(|it| it.has_file_missing_from(&newest)) {
                self.imported.incomplete.push(folder.clone());
            }
        }
        earlier.iter().try_for_each(|it| self.give_way(it, &newest))
    }

    /// Returns false if some file could not be written.
    fn write_files(
        &mut self,
        folder: &FolderId,
        files: &StudentFiles,
        earlier: &[EarlierFiles],
    ) -> Result<bool> {
        // Write the files in order of upload, so that the student's latest program is also the
        // newest file on disk.
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by_key(|(_, file)| (file.hand_in.upload, file.date));
        let mut is_written = true;
        for (path, file) in files {
            // A download that is imported again restores only the files that still belong here.
            let holders = || {
                earlier
                    .iter()
                    .filter(|it| it.has_current(path, file.digest))
            };
            if self.was_imported && !holders().any(|holder| holder.folder == folder) {
                match holders().next() {
                    Some(_) => self.imported.already_there += 1,
                    None => self.imported.outdated += 1,
                }
                continue;
            }
            match place(
                &self.root,
                folder,
                Path::new(path),
                &self.download.bytes(file)?,
                file.date,
                self.was_imported,
            ) {
                Ok(true) => self.imported.filed += 1,
                Ok(false) => self.imported.already_there += 1,
                Err(error) => {
                    self.imported.left_out.push(LeftOut {
                        entry: file.entry.clone(),
                        reason: format!("it cannot be written to {folder}/{path} ({error})"),
                    });
                    is_written = false;
                }
            }
        }
        Ok(is_written)
    }

    /// Looks at the folders that have work from an earlier download, but get no file from this one.
    ///
    /// If the student is in the download with nothing for this problem, their work is withdrawn. If
    /// they are not in it at all, they may have removed their submission, or the teacher may have
    /// downloaded only some of the class. Their work is then withdrawn only if the worksheet says
    /// that they have no submission.
    fn check_folders_without_files(
        &mut self,
        folders: BTreeSet<&FolderId>,
        accounts: &Accounts,
    ) -> Result<()> {
        let worksheet_test = (self.options.worksheet).map(Worksheet::has_no_submission_from);
        for folder in folders {
            let _filing = ImportLock::to_write(&self.config.paths.state)?;
            let earlier = EarlierFiles::read(folder, self.to, self.store)?;
            if !earlier.has_current_file() {
                continue;
            }
            let was_removed = (worksheet_test.as_ref().zip(accounts.in_moodle(folder)))
                .is_some_and(|(has_no_submission, label)| has_no_submission(label));
            match self.download.submitters.get(folder) {
                // A newer download may have followed this one, so nothing is withdrawn.
                _ if self.was_imported => {
                    (self.imported.absent).extend(was_removed.then(|| folder.clone()))
                }
                Some(submitter) if submitter.is_incomplete => {
                    self.imported.incomplete.push(folder.clone())
                }
                Some(submitter) => self.give_way(&earlier, &Submission::empty(submitter.origin))?,
                None if was_removed => {
                    self.give_way(&earlier, &Submission::empty(Origin::Imported))?
                }
                None => self.imported.absent.push(folder.clone()),
            }
        }
        Ok(())
    }

    fn give_way(&mut self, earlier: &EarlierFiles, newest: &Submission) -> Result<()> {
        let missing = &mut self.imported.missing;
        earlier.give_way_to(newest, &self.root, self.config, self.store, missing)
    }
}

/// Unpacks the zip. Its digest is returned too, to recognise a download that is imported again.
fn open(
    zip: &Path,
    to: &Destination,
    config: &Config,
    accounts: &Accounts,
) -> Result<(Digest, Download)> {
    let mut file = File::open(zip)?;
    let digest = Digest(
        blake3::Hasher::new()
            .update_reader(&mut file)?
            .finalize()
            .into(),
    );
    file.rewind()?;
    let starts_a_case = |folder: &str| to.cases.iter().any(|case| case.is_below(folder));
    let is_kept = |folder: &str| {
        starts_a_case(folder)
            || problem_named(to, folder).is_some_and(|problem| problem != to.problem)
    };
    let spool = tempfile::tempfile_in(&config.paths.state)?;
    Ok((
        digest,
        Download::unpack(
            BufReader::new(file),
            spool,
            config,
            to.name_context,
            is_kept,
            accounts,
        )?,
    ))
}

/// Records the files that are not on record yet. A download that `was_imported` has such files only
/// after a rename, and they must not pass for the student's current work.
fn record(plan: &Plan, was_imported: bool, transaction: &Transaction) -> Result<()> {
    let state = if was_imported {
        ImportState::Replaced
    } else {
        ImportState::Current
    };
    for (folder, files) in plan {
        for (
            path,
            Unpacked {
                hand_in, digest, ..
            },
        ) in files
        {
            transaction.add_imported_file(
                folder,
                &ImportedFile {
                    path: path.clone(),
                    digest: *digest,
                    origin: hand_in.origin,
                    state,
                },
            )?;
        }
        if let Some(file) = files.values().next() {
            transaction.set_folder_source(folder, &file.hand_in.system)?;
        }
    }
    Ok(())
}
