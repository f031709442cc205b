//! Uses a worksheet's ID numbers to tell whose an imported folder is.
//!
//! A folder from Moodle has only a name and a participant number, so the roster cannot place it if
//! two students share the name, or if Moodle spells the name differently. The worksheet has the same
//! participant number beside the student's ID number.

use anyhow::Result;

use super::Worksheet;
use super::participants::Participants;
use crate::lms::Accounts;
use crate::model::{FolderId, StudentId};
use crate::names::{Clue, Directory};
use crate::store::Store;
use crate::text;

/// What a worksheet has shown about the owners of folders.
#[derive(Default)]
pub struct Identified {
    /// The folders that belong to a student from now on.
    pub owners: Vec<(FolderId, StudentId)>,
    /// A warning for each folder whose name or alias gives another student than its ID number.
    pub warnings: Vec<String>,
}

impl Identified {
    /// The line that tells the teacher of the new owners, if there are any.
    pub fn summary(&self) -> Option<String> {
        let owners = (self.owners.iter()).map(|(folder, owner)| format!("{folder} is {owner}"));
        let owners = text::list(owners, 20);
        let owners = text::visible(&owners);
        (!owners.is_empty()).then(|| format!("By the worksheet's ID numbers, {owners}.\n"))
    }
}

impl Worksheet {
    /// Records the owner of each folder from Moodle that only its ID number can place. The class list
    /// must be read again afterwards.
    pub fn identify_folders(&self, directory: &Directory, store: &Store) -> Result<Identified> {
        let accounts = Accounts::read(store)?;
        let participants = Participants::new(self);
        let mut identified = Identified::default();
        for (folder, label) in accounts.moodle_folders() {
            let row = participants.participant_row(label);
            let Some(student) = row.and_then(|at| participants.student_by_id(at, directory)) else {
                continue;
            };
            let owner = directory.student(folder.as_str());
            if owner == student.id {
                continue;
            }
            // An ID number from an earlier worksheet gives way, since it may have been corrected.
            let has_owner = owner.as_str() != folder.as_str()
                && !matches!(directory.clue(folder), Some(Clue::Id(_)));
            if has_owner || directory.has_alias(folder) {
                identified.warnings.push(format!(
                    "the folder {folder} counts for {owner}, but the worksheet gives it the ID number {id}. If the \
                     worksheet is right, set the alias \"{folder}\" = \"{id}\" under [class.aliases]",
                    id = student.id
                ));
            } else {
                identified.owners.push((folder.clone(), student.id.clone()));
            }
        }
        if !identified.owners.is_empty() {
            let mut owners = identified.owners.iter();
            store.write(|to| owners.try_for_each(|(folder, id)| to.set_id_number(folder, id)))?;
        }
        Ok(identified)
    }
}
