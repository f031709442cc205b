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

impl Enrolment {
    /// Records the folders that are there. A folder that is certainly an old one under a new name takes its history
    /// along. Says whether any did, in which case the class list must be read again.
    pub fn record_homes(&mut self, paths: &Paths, store: &Store) -> Result<bool> {
        let homes = || self.students.values().flat_map(|enrolled| &enrolled.homes);
        let by_identity: HashMap<_, _> =
            self.stored_homes.values().filter_map(|home| Some((home.identity.as_ref()?, home))).collect();
        let (after, with_history) =
            (store.newest_attempt()?, HashSet::<FolderId>::from_iter(store.folders()?));
        let (mut changed, mut renamed) = (Vec::new(), Vec::new());
        for home in homes() {
            let (stored, identity) =
                (self.stored_homes.get(&home.raw), Identity::of(&paths.submissions.join(&home.raw)));
            // It may have been renamed since the listing.
            let identity = identity.or_else(|| stored?.identity.clone());
            let now = StoredHome {
                raw: home.raw.clone(),
                folder: home.folder.clone(),
                identity,
                after: stored.map_or(after, |it| it.after),
            };
            if stored == Some(&now) {
                continue;
            }
            // If the old name is still a student's, as on a roster, only the teacher knows whose the attempts are.
            let has_left = |old: &&&StoredHome| {
                !self.students.contains_key(&self.directory.student(old.folder.as_str()))
            };
            let old = now.identity.as_ref().and_then(|identity| by_identity.get(identity)).filter(has_left);
            renamed
                .extend(old.filter(|_| !with_history.contains(&now.folder)).map(|old| (*old, now.clone())));
            changed.push(now);
        }
        if !changed.is_empty() {
            store.write(|to| {
                renamed.iter().try_for_each(|(old, new)| to.rename_home(old, new))?;
                changed.iter().try_for_each(|home| to.set_home(home))
            })?;
        }
        renamed.iter().for_each(|(old, new)| {
            tracing::info!("{} is now {}; the attempts follow", old.folder, new.folder)
        });
        let renamed: Vec<_> =
            renamed.into_iter().map(|(old, new)| (old.folder.clone(), new.folder)).collect();
        self.renamed.extend(renamed.iter().cloned());
        Ok(!renamed.is_empty())
    }

    /// Warns if the student has handed in, as their own, all that a folder which has gone held.
    pub fn doubt_newcomer(&self, enrolled: &Enrolled, history: &History, paths: &Paths) -> Option<Notice> {
        let home = enrolled.homes.first().filter(|_| !self.departed.is_empty())?;
        let appeared = self.appeared(&home.raw);
        let attempts = history.slots().flatten();
        let own: HashSet<_> =
            attempts.filter_map(|it| Some((it.content.digest()?, it.arrival.mtime.as_second()))).collect();
        let is_theirs = |old: &&Departed| {
            old.newest <= appeared
                && old.files.is_subset(&own)
                && !enrolled.student.folders.contains(&old.folder)
        };
        let (old, new) = (&self.departed.iter().find(is_theirs)?.folder, &enrolled.student.id);
        let message = format!(
            "this holds the files of {old}, whose folder has gone. If it was renamed, add the alias \"{old}\" = \"{new}\" under \
             [class.aliases] in config.toml, so that its earlier attempts and their times count"
        );
        Some(Notice::warning(paths.shown(&paths.submissions).join(home.folder.as_str()), message))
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
                        .filter_map(|(_, it)| Some((it.content.digest()?, it.stamp.modified().as_second())))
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
        self.stored_homes.get(raw).map_or(AttemptId(i64::MAX), |home| home.after)
    }
}
