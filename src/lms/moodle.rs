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
