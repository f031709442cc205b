//! A member of the class.

use serde::{Deserialize, Serialize};

use super::{FolderId, StudentId};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Student {
    pub id: StudentId,
    /// From the roster.
    pub name: Option<String>,
    pub section: Option<String>,
    /// All that may hold their history, on disk or not.
    pub folders: Vec<FolderId>,
}

impl Student {
    /// What they are called on their own pages.
    pub fn title(&self) -> String {
        let name = self.name.as_deref().filter(|name| !name.is_empty());
        name.map_or(self.id.to_string(), |name| {
            format!("{} ({})", crate::text::visible(name), self.id)
        })
    }
}
