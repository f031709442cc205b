//! Recognises a Moodle group that has been renamed between two downloads.
//!
//! The group then has two folders, such as `Team 3_7` and `Owls_7`, and the work in both counts for
//! its team. The number alone does not prove that the folders are one group's, because Moodle numbers
//! participants and groups separately. So each folder must also be known to be a group's.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::lms::Accounts;
use crate::model::FolderId;
use crate::names::{Directory, label_key};
use crate::store::Store;

/// Maps each folder that a group had under a former name to the group's folder in `download`.
pub fn newer_folders<'a>(
    download: &HashSet<&'a FolderId>,
    accounts: &'a Accounts,
    directory: &Directory,
    store: &Store,
) -> Result<HashMap<&'a FolderId, &'a FolderId>> {
    let cells = directory.roster().iter().flat_map(|row| row.teams.values());
    let team_names: HashSet<_> = cells.map(|team| label_key(team)).collect();
    let is_a_students = |folder: &FolderId| {
        let owner = directory.student(folder.as_str());
        directory.row(owner.as_str()).is_some()
    };
    let mut groups_by_number = HashMap::new();
    for &folder in download.iter().filter(|folder| !is_a_students(folder)) {
        if let Some(label) = accounts.in_moodle(folder)
            && (label.spellings().iter()).any(|name| team_names.contains(&label_key(name)))
        {
            groups_by_number.insert(label.number, folder);
        }
    }
    let mut newer = HashMap::new();
    for (folder, label) in accounts.moodle_folders() {
        // If a folder belongs to no student and has attempts for a team, it must be that team's
        // folder.
        if let Some(&new_folder) = groups_by_number.get(label.number)
            && !download.contains(folder)
            && !is_a_students(folder)
            && store.attempts(folder)?.iter().any(|it| it.team.is_some())
        {
            newer.insert(folder, new_folder);
        }
    }
    Ok(newer)
}
