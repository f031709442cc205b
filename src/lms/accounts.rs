//! What the folders that `import` made say of the people behind them.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::canvas;
use super::entry_name::System;
use super::moodle::Label;
use crate::model::FolderId;
use crate::names::{self, Clue};
use crate::store::Store;

#[derive(Default)]
pub struct Accounts {
    pub(super) systems: HashMap<FolderId, System>,
    /// Names that two participants had in one problem's downloads, and that so stand for two people.
    namesakes: HashSet<String>,
}

impl Accounts {
    pub fn read(store: &Store) -> Result<Self> {
        let sources = store.folder_sources::<System>()?;
        let mut this = Self {
            systems: sources.into_iter().collect(),
            namesakes: HashSet::new(),
        };
        let mut seen = HashSet::new();
        for (folder, problem) in store.imported_problems()? {
            let Some(name) = this
                .in_moodle(&folder)
                .map(|label| names::name_key(label.name))
            else {
                continue;
            };
            if !seen.insert((name.clone(), problem)) {
                this.namesakes.insert(name);
            }
        }
        Ok(this)
    }

    pub fn is_imported(&self, folder: &FolderId) -> bool {
        self.systems.contains_key(folder)
    }

    /// For the folders whose closing number is not a person's id.
    pub fn clues(&self) -> HashMap<FolderId, Clue> {
        let clues = self.systems.keys().filter_map(|folder| {
            let clue = match self.in_moodle(folder) {
                Some(Label { name, .. }) if self.namesakes.contains(&names::name_key(name)) => {
                    Clue::SharedName(name.into())
                }
                Some(Label { name, .. }) => Clue::Name(name.into()),
                None if self.in_canvas(folder).is_none() => Clue::Nothing,
                None => return None,
            };
            Some((folder.clone(), clue))
        });
        clues.collect()
    }

    /// A folder that was made by hand may bear a user's id too.
    pub(super) fn in_canvas<'a>(&self, folder: &'a FolderId) -> Option<&'a str> {
        canvas::user_id(folder).filter(|_| {
            self.systems
                .get(folder)
                .is_none_or(|system| *system == System::Canvas)
        })
    }

    pub(super) fn in_moodle<'a>(&self, folder: &'a FolderId) -> Option<Label<'a>> {
        Label::of(folder).filter(|_| self.systems.get(folder) == Some(&System::Moodle))
    }
}
