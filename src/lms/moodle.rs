//! Parses the names that Moodle gives to the files in a download.
//!
//! A name is `<name>_<number>_assignsubmission_<plugin>`, then `/`, `_/` or `_`, and then the
//! file's own name. The name and number belong either to a participant in this one assignment or to
//! a group, and the download does not say which.

use super::entry_name::{HandIn, Reading, System};
use crate::model::FolderId;
use crate::names;

/// The two parts of a folder name such as `Ann Lee_42`.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub name: &'a str,
    pub number: &'a str,
}

impl<'a> Label<'a> {
    pub fn of(folder: &'a FolderId) -> Option<Self> {
        let number = names::trailing_number(folder.as_str())?;
        Some(Self {
            name: folder.as_str().rsplit_once('_')?.0,
            number,
        })
    }

    /// The name as it stands in the folder's name, and then as it may have been in Moodle.
    ///
    /// Moodle escapes a group's name for HTML, and then removes each `&` from the file name. So the
    /// group `R&D` becomes `Ramp;D`. A name such as `Salt; Pepper` only looks as if it had been
    /// escaped, which is why the spelling in the folder's name comes first.
    pub fn spellings(self) -> [String; 2] {
        let unescaped = self
            .name
            .replace("amp;", "&")
            .replace("lt;", "<")
            .replace("gt;", ">");
        [self.name.to_owned(), unescaped]
    }

    /// Whether this is the label's name, with its words in any order.
    pub fn has_name(self, name: &str) -> bool {
        names::name_key(name) == names::name_key(self.name)
            || names::sorted_words(name) == names::sorted_words(self.name)
    }
}

/// Returns the owner of an entry that holds text which was typed into Moodle. Such text is never
/// imported, but it shows that its author is in the download.
pub fn online_text(entry: &str) -> Option<HandIn> {
    let (before, path) = entry.split_once("_assignsubmission_onlinetext")?;
    let folder = before.rsplit('/').next()?;
    Some(HandIn::on_time(System::Moodle, folder, path))
}

pub fn read(entry: &str) -> Reading {
    let (before, rest) = entry.split_once("_assignsubmission_")?;
    let folder = before.rsplit('/').next()?;
    let path = ["file_/", "file/", "file_"]
        .iter()
        .find_map(|start| rest.strip_prefix(start));
    Some(match (names::trailing_number(folder), path) {
        (None, _) => Err(
            "it is from students who are in no group; put them in one, and download again".into(),
        ),
        (_, None) => {
            Err("it was typed into Moodle, as online text or a comment; ask for a file".into())
        }
        (_, Some(path)) => Ok(HandIn::on_time(System::Moodle, folder, path)),
    })
}
