//! A member of the class.

use serde::{Deserialize, Serialize};

use super::{FolderId, StudentId};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Student {
    pub id: StudentId,
    /// The student's name in the roster.
    pub name: Option<String>,
    pub section: Option<String>,
    /// Every folder name that the student's attempts may be stored under, whether or not the folder
    /// still exists.
    pub folders: Vec<FolderId>,
}

impl Student {
    /// The heading of the student's own pages: `Name (id)`, or the id alone if there is no name.
    pub fn title(&self) -> String {
        let name = self.name.as_deref().filter(|name| !name.is_empty());
        name.map_or(self.id.to_string(), |name| {
            format!("{} ({})", crate::text::visible(name), self.id)
        })
    }
}
