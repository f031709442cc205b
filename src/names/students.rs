//! Which student a folder belongs to.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::model::{FolderId, StudentId};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RosterRow {
    pub id: StudentId,
    pub name: String,
    pub section: Option<String>,
}

#[derive(Default)]
pub struct Directory {
    aliases: BTreeMap<String, String>,
    roster: Vec<RosterRow>,
    /// Positions in the roster, by id in lower case.
    positions: HashMap<String, usize>,
    /// A Moodle folder's number is not a person's id, and may equal someone else's.
    moodle_folders: HashSet<FolderId>,
}

impl Directory {
    pub fn new(
        aliases: BTreeMap<String, String>,
        roster: Vec<RosterRow>,
        moodle_folders: HashSet<FolderId>,
    ) -> Self {
        let positions =
            roster.iter().enumerate().map(|(at, row)| (row.id.as_str().to_lowercase(), at)).collect();
        Self { aliases, roster, positions, moodle_folders }
    }

    /// The student meant by a folder's name, or by a name that the teacher typed.
    pub fn student(&self, name: &str) -> StudentId {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        let row = self.row(name).or_else(|| self.row(self.canvas_id(&FolderId::new(name))?));
        row.map_or_else(|| StudentId::new(name), |row| row.id.clone())
    }

    /// Whether only the number at its end says whose the folder is.
    pub fn is_joined_by_number(&self, folder: &FolderId) -> bool {
        let name = folder.as_str();
        !self.aliases.contains_key(name)
            && self.row(name).is_none()
            && self.canvas_id(folder).is_some_and(|id| self.row(id).is_some())
    }

    pub fn roster(&self) -> &[RosterRow] {
        &self.roster
    }

    pub fn row(&self, id: &str) -> Option<&RosterRow> {
        if self.roster.is_empty() {
            return None;
        }
        self.positions.get(&id.to_lowercase()).map(|at| &self.roster[*at])
    }

    pub fn canvas_id<'a>(&self, folder: &'a FolderId) -> Option<&'a str> {
        lms_id(folder).filter(|_| !self.moodle_folders.contains(folder))
    }
}

/// The number that ends a folder made by `import`.
pub fn lms_id(folder: &FolderId) -> Option<&str> {
    let (_, id) = folder.as_str().rsplit_once('_')?;
    (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())).then_some(id)
}

/// Whether a typed id can name a folder under `results/students/`.
pub fn is_usable_id(id: &str) -> bool {
    (1..=super::MAX_NAME_BYTES).contains(&id.len()) && !id.starts_with('.') && !id.contains(['/', '\0'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_find_their_student() {
        let roster = ["ABC123", "007", "41"].map(|id| RosterRow {
            id: StudentId::new(id),
            name: String::new(),
            section: None,
        });
        let aliases = [("alcie", "alice"), ("typo", "abc123")].map(|(folder, to)| (folder.into(), to.into()));
        let directory = Directory::new(aliases.into(), roster.into(), [FolderId::new("Ann Lee_41")].into());
        for (folder, student) in [
            ("abc123", "ABC123"),
            ("alcie", "alice"),
            ("typo", "ABC123"),
            ("7", "7"),
            ("leeann_41", "41"),
            ("Ann Lee_41", "Ann Lee_41"),
            ("stranger_9", "stranger_9"),
        ] {
            assert_eq!(directory.student(folder).as_str(), student);
        }
    }
}
