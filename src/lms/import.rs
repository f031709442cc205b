//! Files a download under `submissions/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::Path;

use anyhow::{Context, Result};

use super::download::{Download, LeftOut, Unpacked};
use super::entry_name::{Setting, System};
use crate::config::Config;
use crate::model::{CaseId, Digest, FolderId, Origin, ProblemId};
use crate::store::{ImportedFile, Store, Transaction};
use crate::workspace::{FilingLock, Folder};

pub struct Destination<'a> {
    pub problem: &'a ProblemId,
    pub cases: Vec<&'a CaseId>,
    pub all_problems: Vec<&'a ProblemId>,
    pub setting: Setting<'a>,
}

#[derive(Default)]
pub struct Imported {
    pub students: usize,
    pub filed: usize,
    pub already_there: usize,
    /// Earlier uploads of a name that was uploaded again.
    pub superseded: usize,
    pub late: usize,
    pub systems: BTreeSet<System>,
    pub left_out: Vec<LeftOut>,
}

/// Each student's files, by their path below the student's folder.
type Plan<'a> = BTreeMap<&'a FolderId, BTreeMap<String, &'a Unpacked>>;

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

    // Recorded before any file appears, so that a running daemon never takes one for late.
    store.write(|transaction| record(&plan, transaction))?;
    let was_filed = store.has_download(digest, to.problem)?;
    let mut is_whole = true;
    for (folder, files) in &plan {
        let _filing = FilingLock::to_write(&config.paths.state)?;
        // In order of upload, so that the newest program is the newest file.
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by_key(|(_, file)| (file.hand_in.upload, file.date));
        for (path, file) in files {
            match place(
                &root,
                folder,
                Path::new(path),
                &download.bytes(file)?,
                file.date,
                was_filed,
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
        students: plan.len(),
        late: hand_ins()
            .filter(|hand_in| hand_in.origin == Origin::ImportedLate)
            .count(),
        systems: hand_ins().map(|hand_in| hand_in.system).collect(),
        ..imported
    })
}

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
        Download::unpack(BufReader::new(file), spool, config, to.setting, is_kept)?,
    ))
}

fn problem_named<'a>(to: &Destination<'a>, folder: &str) -> Option<&'a ProblemId> {
    to.all_problems
        .iter()
        .copied()
        .find(|problem| problem.as_str().eq_ignore_ascii_case(folder))
}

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

/// Says whether it wrote. A download that `was_filed` before replaces nothing: what is there now is newer.
fn place(
    root: &Folder,
    student: &FolderId,
    path: &Path,
    bytes: &[u8],
    date: Option<jiff::Timestamp>,
    was_filed: bool,
) -> std::io::Result<bool> {
    let home = root.make_private(student.as_str().as_ref())?;
    let owner = home.other_owner()?;
    let folder = home.make_below(path.parent().unwrap_or(path), owner)?;
    let name = path.file_name().unwrap_or_default();
    if was_filed && folder.has(name) {
        Ok(false)
    } else {
        folder.replace(name, bytes, owner, date)
    }
}
