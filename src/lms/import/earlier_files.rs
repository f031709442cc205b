//! Takes back the files of earlier downloads that a student's newest download no longer has.
//!
//! A download from Canvas or Moodle holds all of a student's current submission. An earlier file that
//! is missing from it is moved out of the problem's folder. If the download has another file for the
//! same case or program, that file simply becomes the next attempt. Otherwise the earlier file is
//! *withdrawn*: its attempts stay in the database, but no longer count.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Destination;
use super::plan::StudentFiles;
use super::student_folder::{Found, set_aside, wake_daemon};
use crate::config::Config;
use crate::model::{Digest, FolderId, Origin, Target};
use crate::sources;
use crate::store::{ImportState, ImportedFile, Store};
use crate::workspace::Folder;

/// The files that have been imported into one folder for one problem.
pub struct EarlierFiles<'a> {
    pub folder: &'a FolderId,
    files: Vec<ImportedFile>,
    to: &'a Destination<'a>,
}

/// A student's files in the newest download, indexed for comparison with earlier files.
#[derive(Default)]
pub struct Submission<'a> {
    folder: Option<&'a FolderId>,
    /// Each file's digest, by its path below the student's folder.
    digests: HashMap<&'a str, Digest>,
    /// Each file's path below the problem's folder.
    names: HashSet<&'a str>,
    /// The cases that the files answer, or the program that they make up.
    targets: HashSet<Target>,
    is_late: bool,
    /// Whether the files add to the student's earlier work, instead of being the whole of it.
    is_addition: bool,
}

/// The paths below `submissions/` of the earlier files that a download no longer has.
#[derive(Default)]
pub struct Missing {
    /// The files that no longer count.
    pub removed: BTreeSet<String>,
    /// The files that stay because somebody has changed them since they were imported.
    pub kept_as_changed: BTreeSet<String>,
    /// The files that were on time, and stay because the new submission is late.
    pub kept_as_on_time: BTreeSet<String>,
}

impl Missing {
    /// An earlier release did not record which version of a file was the newest, so one path may be
    /// noted once for each version. The path has been removed if any version was found there.
    fn note(&mut self, path: String, found: Found) {
        if found == Found::Changed && !self.removed.contains(&path) {
            self.kept_as_changed.insert(path);
        } else {
            self.kept_as_changed.remove(&path);
            self.removed.insert(path);
        }
    }
}

impl<'a> Submission<'a> {
    pub fn new(folder: &'a FolderId, files: &'a StudentFiles, to: &Destination) -> Self {
        let names: HashSet<_> = files.keys().map(|path| below_problem(path)).collect();
        // A header alone is no program, so it cannot take the place of one.
        let answers = names.iter().filter(|name| !sources::is_header(name));
        Self {
            folder: Some(folder),
            digests: (files.iter())
                .map(|(path, file)| (path.as_str(), file.digest))
                .collect(),
            targets: answers.filter_map(|name| (to.target_of)(name)).collect(),
            names,
            is_late: (files.values()).any(|file| file.hand_in.origin == Origin::ImportedLate),
            is_addition: false,
        }
    }

    /// A submission with no file for the problem. `origin` says whether it was late.
    pub fn empty(origin: Origin) -> Self {
        Self {
            is_late: origin == Origin::ImportedLate,
            ..Self::default()
        }
    }

    pub fn into_addition(self) -> Self {
        Self {
            is_addition: true,
            ..self
        }
    }

    /// The digest of the file that the download puts at this place, if any.
    fn digest_at(&self, folder: &FolderId, path: &str) -> Option<Digest> {
        let digest = self.digests.get(path).copied();
        digest.filter(|_| self.folder == Some(folder))
    }

    /// Whether one of these files takes the place of the earlier file at `path`.
    fn replaces(&self, path: &str, to: &Destination) -> bool {
        let name = below_problem(path);
        self.names.contains(name)
            || (to.target_of)(name).is_some_and(|it| self.targets.contains(&it))
    }
}

impl<'a> EarlierFiles<'a> {
    pub fn read(folder: &'a FolderId, to: &'a Destination, store: &Store) -> Result<Self> {
        // After a problem is renamed, a file counts for that problem whatever folder it is in.
        let moved: HashMap<_, _> = (store.seen_files(folder)?.into_iter())
            .filter_map(|(raw, seen)| Some((PathBuf::from(raw), seen.moved_to?)))
            .collect();
        let mut files = store.imported_files(folder)?;
        files.retain(|file| {
            let problem = match moved.get(&below_submissions(folder, &file.path)) {
                Some(problem) => problem.as_str(),
                None => file.path.split('/').next().unwrap_or_default(),
            };
            to.names().any(|name| name.as_str() == problem)
        });
        Ok(Self { folder, files, to })
    }

    /// Whether any of the files is still part of the student's work.
    pub fn has_current_file(&self) -> bool {
        self.current().next().is_some()
    }

    /// Whether these bytes are still part of the student's work, under the name that ends `path`.
    /// The problem's folder is not compared, because the problem may have been renamed.
    pub fn has_current(&self, path: &str, digest: Digest) -> bool {
        self.current()
            .any(|file| file.digest == digest && below_problem(&file.path) == below_problem(path))
    }

    /// Whether the student's work has a file that `newest` does not.
    pub fn has_file_missing_from(&self, newest: &Submission) -> bool {
        self.current()
            .any(|file| newest.digest_at(self.folder, &file.path).is_none())
    }

    fn current(&self) -> impl Iterator<Item = &ImportedFile> {
        (self.files.iter()).filter(|file| file.state == ImportState::Current)
    }

    /// Makes `newest` the student's imported work. Its files must be in place already, and the
    /// caller must hold the import lock.
    pub fn give_way_to(
        &self,
        newest: &Submission,
        root: &Folder,
        config: &Config,
        store: &Store,
        missing: &mut Missing,
    ) -> Result<()> {
        let withdrawn = ImportState::Withdrawn {
            up_to: store.newest_attempt()?,
        };
        let mut new_states = Vec::new();
        let mut removed = Vec::new();
        for file in &self.files {
            let shown = || format!("{}/{}", self.folder, file.path);
            let is_current = file.state == ImportState::Current;
            let state = match newest.digest_at(self.folder, &file.path) {
                Some(digest) if digest == file.digest => ImportState::Current,
                _ if matches!(file.state, ImportState::Withdrawn { .. }) => continue,
                Some(_) => ImportState::Replaced,
                None if newest.is_addition => continue,
                // Late work never takes away what was handed in on time.
                None if newest.is_late && file.origin == Origin::Imported => {
                    if is_current && !newest.replaces(&file.path, self.to) {
                        missing.kept_as_on_time.insert(shown());
                    }
                    continue;
                }
                None => {
                    let found = set_aside(root, self.folder, file, config.max_file_bytes)
                        .with_context(|| {
                            format!("cannot move {}; check its permissions", shown())
                        })?;
                    removed.extend((found == Found::Unchanged).then_some(file));
                    if is_current && !newest.names.contains(below_problem(&file.path)) {
                        missing.note(shown(), found);
                    }
                    if newest.replaces(&file.path, self.to) {
                        ImportState::Replaced
                    } else {
                        withdrawn
                    }
                }
            };
            if state != file.state {
                new_states.push((file, state));
            }
        }
        if new_states.is_empty() && removed.is_empty() {
            return Ok(());
        }
        store.write(|transaction| {
            for (file, state) in &new_states {
                transaction.set_import_state(self.folder, file, *state)?;
            }
            let mut to_read_again = self.paths_to_read_again(&removed, newest).into_iter();
            to_read_again.try_for_each(|path| transaction.forget_file(&path))
        })?;
        wake_daemon(root, self.folder);
        Ok(())
    }

    /// The paths that grading must forget having seen, now that the `removed` files have gone.
    ///
    /// Those are the removed files, so that each is handed in anew if it comes back. They are also
    /// the remaining files for the same case or program. For example, once `helper.c` has gone, the
    /// unchanged `main.c` is a new program by itself.
    fn paths_to_read_again(&self, removed: &[&ImportedFile], newest: &Submission) -> Vec<PathBuf> {
        let target_of = |path: &str| (self.to.target_of)(below_problem(path));
        let targets: HashSet<_> = removed
            .iter()
            .filter_map(|it| target_of(&it.path))
            .collect();
        let remaining = (newest.digests.keys())
            .filter(|path| target_of(path).is_some_and(|it| targets.contains(&it)))
            .filter_map(|path| Some(below_submissions(newest.folder?, path)));
        let removed = removed.iter();
        let removed = removed.map(|file| below_submissions(self.folder, &file.path));
        removed.chain(remaining).collect()
    }
}

fn below_submissions(folder: &FolderId, path: &str) -> PathBuf {
    Path::new(folder.as_str()).join(path)
}

/// Strips the problem's folder from a path below the student's folder.
fn below_problem(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, name)| name)
}
