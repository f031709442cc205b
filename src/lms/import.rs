//! Writes the files of a download into students' folders under `submissions/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;

use anyhow::{Context, Result};

use super::download::{Download, LeftOut, Unpacked};
use super::entry_name::{NameContext, System};
use crate::config::Config;
use crate::model::{CaseId, Digest, FolderId, Origin, ProblemId};
use crate::store::{ImportedFile, Store, Transaction};
use crate::workspace::{Folder, ImportLock};

/// The problem that a download is imported for.
pub struct Destination<'a> {
    pub problem: &'a ProblemId,
    pub cases: Vec<&'a CaseId>,
    pub all_problems: Vec<&'a ProblemId>,
    pub name_context: NameContext<'a>,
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
    pub late: usize,
    pub systems: BTreeSet<System>,
    pub left_out: Vec<LeftOut>,
}

/// Each student's files, by their path below the student's folder.
type Plan<'a> = BTreeMap<&'a FolderId, BTreeMap<String, &'a Unpacked>>;

/// Unpacks the zip into students' folders, and records where each file came from. Importing the
/// same zip again for the same problem replaces no file.
pub fn import(zip: &Path, to: &Destination, config: &Config, store: &Store) -> Result<Imported> {
    let (digest, mut download) =
        open(zip, to, config).with_context(|| format!("cannot import {}", zip.display()))?;
    let mut imported = Imported {
        left_out: std::mem::take(&mut download.left_out),
        ..Imported::default()
    };
    let plan = plan(&download, to, &mut imported);
    let submissions = &config.paths.submissions;
    let root = fs::create_dir_all(submissions).and_then(|()| Folder::open(submissions));
    let root = root.with_context(|| {
        format!(
            "cannot open {}; check its permissions",
            submissions.display()
        )
    })?;

    // Record the files before writing them. Otherwise a running daemon could see a file first, take
    // the present time as its arrival, and mark it late.
    store.write(|transaction| record(&plan, transaction))?;
    let was_imported = store.has_download(digest, to.problem)?;
    let mut is_whole = true;
    for (folder, files) in &plan {
        let _filing = ImportLock::to_write(&config.paths.state)?;
        // Write the files in order of upload, so that the student's latest program is also the
        // newest file on disk.
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by_key(|(_, file)| (file.hand_in.upload, file.date));
        for (path, file) in files {
            match place(
                &root,
                folder,
                Path::new(path),
                &download.bytes(file)?,
                file.date,
                was_imported,
            ) {
                Ok(true) => imported.filed += 1,
                Ok(false) => imported.already_there += 1,
                Err(error) => {
                    let reason = format!("it cannot be written to {folder}/{path} ({error})");
                    imported.left_out.push(LeftOut {
                        entry: file.entry.clone(),
                        reason,
                    });
                    is_whole = false;
                }
            }
        }
    }
    if is_whole {
        store.write(|transaction| transaction.add_download(digest, to.problem))?;
    }
    let hand_ins = || {
        plan.values()
            .flat_map(BTreeMap::values)
            .map(|file| &file.hand_in)
    };
    Ok(Imported {
        folders: plan.keys().copied().cloned().collect(),
        late: hand_ins()
            .filter(|hand_in| hand_in.origin == Origin::ImportedLate)
            .count(),
        systems: hand_ins().map(|hand_in| hand_in.system).collect(),
        ..imported
    })
}

/// Unpacks the zip. Its digest is returned too, to recognise a download that is imported again.
fn open(zip: &Path, to: &Destination, config: &Config) -> Result<(Digest, Download)> {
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
        )?,
    ))
}

fn problem_named<'a>(to: &Destination<'a>, folder: &str) -> Option<&'a ProblemId> {
    to.all_problems
        .iter()
        .copied()
        .find(|problem| problem.as_str().eq_ignore_ascii_case(folder))
}

/// Decides where each file goes. Of two uploads with the same path, the later one is kept. A file
/// in a folder named after another problem is left out.
fn plan<'a>(download: &'a Download, to: &Destination, imported: &mut Imported) -> Plan<'a> {
    let mut files: Vec<_> = download.files.iter().collect();
    files.sort_by_key(|file| file.hand_in.upload);
    let mut plan = Plan::new();
    for file in files {
        let path = file.hand_in.path.as_str();
        let path = match path
            .split_once('/')
            .and_then(|(folder, rest)| Some((problem_named(to, folder)?, rest)))
        {
            None => path,
            Some((problem, rest)) if problem == to.problem => rest,
            Some((other, _)) => {
                let reason =
                    format!("it is for {other}; import the download again with --problem {other}");
                imported.left_out.push(LeftOut {
                    entry: file.entry.clone(),
                    reason,
                });
                continue;
            }
        };
        let own = plan.entry(&file.hand_in.folder).or_default();
        imported.superseded += usize::from(
            own.insert(format!("{}/{path}", to.problem.as_str()), file)
                .is_some(),
        );
    }
    plan
}

fn record(plan: &Plan, transaction: &Transaction) -> Result<()> {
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
                },
            )?;
        }
        if let Some(file) = files.values().next() {
            transaction.set_folder_source(folder, &file.hand_in.system)?;
        }
    }
    Ok(())
}

/// Writes one file into a student's folder, and returns true if anything was written.
///
/// If this download `was_imported` before, an existing file is left alone, because it is either the
/// same file or a newer one.
fn place(
    root: &Folder,
    student: &FolderId,
    path: &Path,
    bytes: &[u8],
    date: Option<jiff::Timestamp>,
    was_imported: bool,
) -> std::io::Result<bool> {
    let home = root.make_private(student.as_str().as_ref())?;
    let owner = home.other_owner()?;
    let folder = home.make_below(path.parent().unwrap_or(path), owner)?;
    let name = path.file_name().unwrap_or_default();
    if was_imported && folder.has(name) {
        Ok(false)
    } else {
        folder.replace(name, bytes, owner, date)
    }
}
