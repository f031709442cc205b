//! Notices that a student's folder has been renamed, so that the student's history can follow it.
//!
//! A rename is certain if the folder has the same [`Identity`] on disk as a folder that was seen
//! before. If a new folder merely holds the same files as one that has gone, the teacher gets a
//! warning that suggests an alias.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use anyhow::Result;

use super::{Enrolled, Enrolment, History};
use crate::config::Paths;
use crate::model::{AttemptId, Digest, FolderId, Notice};
use crate::store::{Store, StoredStudentFolder};
use crate::workspace::Identity;

/// A student folder that has attempts on record but no longer exists.
pub(super) struct DepartedFolder {
    folder: FolderId,
    /// The newest attempt that was handed in from the folder.
    newest: AttemptId,
    /// The digest of each file that the folder held, with the file's mtime in seconds.
    files: HashSet<(Digest, i64)>,
}

/// How a folder's change of name is interpreted.
enum Move {
    /// The same student has a new name, and their history follows.
    Rename,
    /// The new name already belonged to another student. The attempts stay under the old name,
    /// unless the teacher adds an alias.
    ToAnotherStudent,
    /// The old name is still in the class, usually because it is on the roster. If the teacher
    /// changes it there too, a later pass treats this as a rename.
    Undecided,
}

impl Enrolment {
    /// Records the student folders that exist now. If a folder is certainly an old one under a new
    /// name, its history is renamed with it. Returns true if that happened, in which case the class
    /// list must be read again.
    pub fn record_student_folders(&mut self, paths: &Paths, store: &Store) -> Result<bool> {
        let mut by_identity = HashMap::<_, Vec<_>>::new();
        for student_folder in self.stored_folders.values() {
            by_identity
                .entry(&student_folder.identity)
                .or_default()
                .push(student_folder);
        }
        by_identity.remove(&None);
        let newest_attempt = store.newest_attempt()?;
        let mut changed = Vec::new();
        let mut unrelated = Vec::new();
        let mut renamed = Vec::new();
        for enrolled in self.listed() {
            for student_folder in &enrolled.student_folders {
                let stored = self.stored_folders.get(&student_folder.raw);
                // If the folder has been renamed again since it was listed, its identity cannot be
                // read, and the stored identity is kept.
                let identity = Identity::of(&paths.submissions.join(&student_folder.raw))
                    .or_else(|| stored?.identity.clone());
                let now = StoredStudentFolder {
                    raw: student_folder.raw.clone(),
                    id: student_folder.id.clone(),
                    identity,
                    after: stored.map_or(newest_attempt, |stored| stored.after),
                };
                let is_first_sight = stored.is_none_or(|stored| stored.identity != now.identity);
                for old in by_identity
                    .get(&now.identity)
                    .into_iter()
                    .flatten()
                    .filter(|old| old.raw != now.raw)
                {
                    match self.kind_of_move(old, &now, enrolled, is_first_sight, store)? {
                        Move::Rename => renamed.push((*old, now.clone(), is_first_sight)),
                        Move::ToAnotherStudent => unrelated.push(StoredStudentFolder {
                            identity: None,
                            ..(*old).clone()
                        }),
                        Move::Undecided => {}
                    }
                }
                if stored != Some(&now) {
                    changed.push(now);
                }
            }
        }
        if changed.is_empty() && renamed.is_empty() {
            return Ok(false);
        }
        store.write(|to| {
            unrelated
                .iter()
                .try_for_each(|student_folder| to.set_student_folder(student_folder))?;
            for (old, new, is_first_sight) in &renamed {
                to.rename_student(&old.id, &new.id)?;
                if *is_first_sight {
                    to.rename_student_folder(old, new)
                } else {
                    to.forget_student_folder(old)
                }?;
            }
            changed
                .iter()
                .try_for_each(|student_folder| to.set_student_folder(student_folder))
        })?;
        let renamed: Vec<_> = renamed
            .into_iter()
            .map(|(old, new, _)| (old.id.clone(), new.id))
            .collect();
        renamed
            .iter()
            .for_each(|(old, new)| tracing::info!("{old} is now {new}; the attempts follow"));
        self.renamed.extend(renamed.iter().cloned());
        Ok(!renamed.is_empty())
    }

    /// Interprets a change of name. `old` and `new` are the same folder on disk, and its new name
    /// belongs to `owner`. `is_first_sight` is true unless an earlier pass has already recorded
    /// this folder under the new name.
    fn kind_of_move(
        &self,
        old: &StoredStudentFolder,
        new: &StoredStudentFolder,
        owner: &Enrolled,
        is_first_sight: bool,
        store: &Store,
    ) -> Result<Move> {
        let has_left = !self.is_listed(&self.directory.student(old.id.as_str()));
        let is_on_roster = owner.student.name.is_some();
        let has_own_attempts =
            || anyhow::Ok(store.newest_attempt_from(&new.id)? != AttemptId::default());
        Ok(
            if is_first_sight && (is_on_roster && !has_left || has_own_attempts()?) {
                Move::ToAnotherStudent
            } else if has_left {
                Move::Rename
            } else {
                Move::Undecided
            },
        )
    }

    /// Warns if the student's attempts include every file of a folder that has gone, with the same
    /// mtimes. The student's folder is then probably a copy of that folder under a new name.
    pub fn possible_rename_warning(
        &self,
        enrolled: &Enrolled,
        history: &History,
        paths: &Paths,
    ) -> Option<Notice> {
        let student_folder = enrolled
            .student_folders
            .first()
            .filter(|_| !self.departed.is_empty())?;
        let appeared = self.appeared(&student_folder.raw);
        let attempts = history.slots().flatten();
        let own: HashSet<_> = attempts
            .filter_map(|it| Some((it.content.digest()?, it.arrival.mtime.as_second())))
            .collect();
        let is_theirs = |old: &&DepartedFolder| {
            old.newest <= appeared
                && old.files.is_subset(&own)
                && !enrolled.student.folders.contains(&old.folder)
        };
        let old = &self.departed.iter().find(is_theirs)?.folder;
        let new = &enrolled.student.id;
        let message = format!(
            "this holds the files of {old}, whose folder has gone. If it was renamed, add the alias \"{old}\" = \"{new}\" under \
             [class.aliases] in config.toml, so that its earlier attempts and their times count"
        );
        Some(Notice::warning(
            paths
                .shown(&paths.submissions)
                .join(student_folder.id.as_str()),
            message,
        ))
    }

    /// Finds the folders that have gone, and whose last attempt came before some current folder
    /// appeared. Only those can be the original of a current folder.
    pub(super) fn find_departed(&self, store: &Store) -> Result<Vec<DepartedFolder>> {
        let student_folders = self
            .students
            .values()
            .flat_map(|enrolled| &enrolled.student_folders);
        let Some(latest_arrival) = student_folders
            .map(|student_folder| self.appeared(&student_folder.raw))
            .max()
        else {
            return Ok(Vec::new());
        };
        let mut departed = Vec::new();
        for enrolled in self.listed().chain(self.former.values()) {
            for folder in enrolled.student.folders.iter().filter(|folder| {
                enrolled
                    .student_folders
                    .iter()
                    .all(|student_folder| student_folder.id != **folder)
            }) {
                let newest = store.newest_attempt_from(folder)?;
                if newest <= latest_arrival {
                    // An unreadable row is reported when its own student is graded.
                    let files = store.seen_files(folder).unwrap_or_default().into_iter();
                    let files: HashSet<_> = files
                        .filter_map(|(_, it)| {
                            Some((it.content.digest()?, it.stamp.modified().as_second()))
                        })
                        .collect();
                    departed.extend((!files.is_empty()).then(|| DepartedFolder {
                        folder: folder.clone(),
                        newest,
                        files,
                    }));
                }
            }
        }
        Ok(departed)
    }

    /// The newest attempt in the whole class at the time when this folder appeared. A folder that
    /// is not on record yet counts as newer than every attempt.
    fn appeared(&self, raw: &OsString) -> AttemptId {
        self.stored_folders
            .get(raw)
            .map_or(AttemptId(i64::MAX), |student_folder| student_folder.after)
    }
}
