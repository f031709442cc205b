//! Notices that a student's folder has been renamed.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use anyhow::Result;

use super::{Enrolled, Enrolment, History};
use crate::config::Paths;
use crate::model::{AttemptId, Digest, FolderId, Notice};
use crate::store::{Store, StoredHome};
use crate::workspace::Identity;

/// A folder with history that has gone, and the files that it held, each with its mtime in seconds.
pub(super) struct Departed {
    folder: FolderId,
    newest: AttemptId,
    files: HashSet<(Digest, i64)>,
}

/// What it means that a folder has a new name.
enum Move {
    /// The student has a new name.
    Rename,
    /// The new name was already another student's. The attempts stay where they are, unless the teacher adds an alias.
    ToAnotherStudent,
    /// The old name is still on the roster. If the teacher changes it there too, this was a rename.
    Undecided,
}

impl Enrolment {
    /// Records the folders that are there. A folder that is certainly an old one under a new name takes its history
    /// along. Returns true if any did, in which case the class list must be read again.
    pub fn record_homes(&mut self, paths: &Paths, store: &Store) -> Result<bool> {
        let mut by_identity = HashMap::<_, Vec<_>>::new();
        for home in self.stored_homes.values() {
            by_identity.entry(&home.identity).or_default().push(home);
        }
        by_identity.remove(&None);
        let newest_attempt = store.newest_attempt()?;
        let mut changed = Vec::new();
        let mut unrelated = Vec::new();
        let mut renamed = Vec::new();
        for enrolled in self.students.values() {
            for home in &enrolled.homes {
                let stored = self.stored_homes.get(&home.raw);
                // The folder may have been renamed again since it was listed.
                let identity = Identity::of(&paths.submissions.join(&home.raw))
                    .or_else(|| stored?.identity.clone());
                let now = StoredHome {
                    raw: home.raw.clone(),
                    folder: home.folder.clone(),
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
                        Move::ToAnotherStudent => unrelated.push(StoredHome {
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
            unrelated.iter().try_for_each(|home| to.set_home(home))?;
            for (old, new, is_first_sight) in &renamed {
                to.rename_student(&old.folder, &new.folder)?;
                if *is_first_sight {
                    to.rename_home(old, new)
                } else {
                    to.forget_home(old)
                }?;
            }
            changed.iter().try_for_each(|home| to.set_home(home))
        })?;
        let renamed: Vec<_> = renamed
            .into_iter()
            .map(|(old, new, _)| (old.folder.clone(), new.folder))
            .collect();
        renamed
            .iter()
            .for_each(|(old, new)| tracing::info!("{old} is now {new}; the attempts follow"));
        self.renamed.extend(renamed.iter().cloned());
        Ok(!renamed.is_empty())
    }

    /// `new` is the same folder on disk as `old` was, and belongs to `owner`.
    fn kind_of_move(
        &self,
        old: &StoredHome,
        new: &StoredHome,
        owner: &Enrolled,
        is_first_sight: bool,
        store: &Store,
    ) -> Result<Move> {
        let has_left = !self
            .students
            .contains_key(&self.directory.student(old.folder.as_str()));
        let is_on_roster = owner.student.name.is_some();
        let has_own_attempts =
            || anyhow::Ok(store.newest_attempt_from(&new.folder)? != AttemptId::default());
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

    /// Warns if the student has handed in, as their own, all that a folder which has gone held.
    pub fn doubt_newcomer(
        &self,
        enrolled: &Enrolled,
        history: &History,
        paths: &Paths,
    ) -> Option<Notice> {
        let home = enrolled
            .homes
            .first()
            .filter(|_| !self.departed.is_empty())?;
        let appeared = self.appeared(&home.raw);
        let attempts = history.slots().flatten();
        let own: HashSet<_> = attempts
            .filter_map(|it| Some((it.content.digest()?, it.arrival.mtime.as_second())))
            .collect();
        let is_theirs = |old: &&Departed| {
            old.newest <= appeared
                && old.files.is_subset(&own)
                && !enrolled.student.folders.contains(&old.folder)
        };
        let (old, new) = (
            &self.departed.iter().find(is_theirs)?.folder,
            &enrolled.student.id,
        );
        let message = format!(
            "this holds the files of {old}, whose folder has gone. If it was renamed, add the alias \"{old}\" = \"{new}\" under \
             [class.aliases] in config.toml, so that its earlier attempts and their times count"
        );
        Some(Notice::warning(
            paths.shown(&paths.submissions).join(home.folder.as_str()),
            message,
        ))
    }

    pub(super) fn find_departed(&self, store: &Store) -> Result<Vec<Departed>> {
        let homes = self.students.values().flat_map(|enrolled| &enrolled.homes);
        let Some(latest_arrival) = homes.map(|home| self.appeared(&home.raw)).max() else {
            return Ok(Vec::new());
        };
        let mut departed = Vec::new();
        for enrolled in self.students.values().chain(self.former.values()) {
            for folder in enrolled
                .student
                .folders
                .iter()
                .filter(|folder| enrolled.homes.iter().all(|home| home.folder != **folder))
            {
                let newest = store.newest_attempt_from(folder)?;
                if newest <= latest_arrival {
                    // An unreadable row is reported when its own student is graded.
                    let files = store.seen_files(folder).unwrap_or_default().into_iter();
                    let files: HashSet<_> = files
                        .filter_map(|(_, it)| {
                            Some((it.content.digest()?, it.stamp.modified().as_second()))
                        })
                        .collect();
                    departed.extend((!files.is_empty()).then(|| Departed {
                        folder: folder.clone(),
                        newest,
                        files,
                    }));
                }
            }
        }
        Ok(departed)
    }

    /// The newest of anyone's attempts when this folder appeared.
    fn appeared(&self, raw: &OsString) -> AttemptId {
        self.stored_homes
            .get(raw)
            .map_or(AttemptId(i64::MAX), |home| home.after)
    }
}
