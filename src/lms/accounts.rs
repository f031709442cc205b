//! Tells which Canvas or Moodle account an imported folder stands for.
//!
//! `import` names folders like `kim_41`. The meaning of the number depends on where the download
//! came from: Canvas gives a user's id, and Moodle a number that holds for one assignment only.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::canvas;
use super::entry_name::{HandIn, System};
use super::moodle::Label;
use crate::model::{FolderId, StudentId};
use crate::names::{self, Clue, RosterRow};
use crate::store::Store;

#[derive(Default)]
pub struct Accounts {
    /// The system that each imported folder came from.
    pub(super) systems: HashMap<FolderId, System>,
    /// The names that two Moodle participants had in the downloads for one problem, each as its
    /// [`names::sorted_words`]. Such a name belongs to two people, so it cannot identify a student.
    namesakes: HashSet<Vec<String>>,
    /// The roster ids that a Moodle worksheet gave for folders.
    id_numbers: HashMap<FolderId, StudentId>,
}

impl Accounts {
    pub fn read(store: &Store) -> Result<Self> {
        let sources = store.folder_sources::<System>()?;
        let mut this = Self {
            systems: sources.into_iter().collect(),
            namesakes: HashSet::new(),
            id_numbers: store.id_numbers()?.into_iter().collect(),
        };
        let mut first_numbers = HashMap::new();
        for (folder, problem) in store.imported_problems()? {
            let Some(label) = this.in_moodle(&folder) else {
                continue;
            };
            let name = names::sorted_words(label.name);
            let first_number = first_numbers
                .entry((name.clone(), problem))
                .or_insert_with(|| label.number.to_owned());
            if first_number != label.number {
                this.namesakes.insert(name);
            }
        }
        Ok(this)
    }

    pub fn is_imported(&self, folder: &FolderId) -> bool {
        self.systems.contains_key(folder)
    }

    /// What is known about the owner of each imported folder whose name does not end in a Canvas
    /// user id. For a folder from Moodle, that is the ID number from a worksheet, or else the name of
    /// the participant or the group.
    pub fn clues(&self, roster: &[RosterRow]) -> HashMap<FolderId, Clue> {
        let teams = LazyCell::new(|| {
            let cells = roster.iter().flat_map(|row| row.teams.values());
            HashSet::<_>::from_iter(cells.map(|team| names::label_key(team)))
        });
        let name_in = |label: Label| {
            let [written, unescaped] = label.spellings();
            let is_meant = written == unescaped || teams.contains(&names::label_key(&written));
            if is_meant { written } else { unescaped }
        };
        let ids = LazyCell::new(|| HashSet::<_>::from_iter(roster.iter().map(|row| &row.id)));
        let clues = self.systems.keys().filter_map(|folder| {
            if let Some(id) = self.id_numbers.get(folder).filter(|id| ids.contains(id)) {
                return Some((folder.clone(), Clue::Id(id.clone())));
            }
            let clue = match self.in_moodle(folder) {
                Some(label) if self.namesakes.contains(&names::sorted_words(label.name)) => {
                    Clue::SharedName(name_in(label))
                }
                Some(label) => Clue::Name(name_in(label)),
                None if self.in_canvas(folder).is_none() => Clue::Nothing,
                None => return None,
            };
            Some((folder.clone(), clue))
        });
        clues.collect()
    }

    /// The Canvas user id at the end of the folder's name. A folder that was not imported counts
    /// too, because a teacher may have named it that way by hand.
    pub(super) fn in_canvas<'a>(&self, folder: &'a FolderId) -> Option<&'a str> {
        canvas::user_id(folder).filter(|_| {
            self.systems
                .get(folder)
                .is_none_or(|system| *system == System::Canvas)
        })
    }

    /// Every folder that came from Moodle, with its label, in the order of the folders' names.
    pub(super) fn moodle_folders(&self) -> BTreeMap<&FolderId, Label<'_>> {
        let folders = self.systems.keys();
        folders
            .filter_map(|folder| Some((folder, self.in_moodle(folder)?)))
            .collect()
    }

    /// Returns a function that sends a file from Moodle to the folder that its participant already
    /// has. Moodle calls one person `Ann Lee_41` or `Lee Ann_41`, depending on the teacher's language.
    pub(super) fn folder_reuser(&self) -> impl Fn(HandIn) -> HandIn {
        let key = |label: Label| (label.number.to_owned(), names::sorted_words(label.name));
        let known: HashMap<_, _> = (self.moodle_folders().into_iter())
            .map(|(folder, label)| (key(label), folder))
            .collect();
        move |mut hand_in| {
            if hand_in.system == System::Moodle
                && !self.is_imported(&hand_in.folder)
                && let Some(folder) = Label::of(&hand_in.folder).and_then(|it| known.get(&key(it)))
            {
                hand_in.folder = (*folder).clone();
            }
            hand_in
        }
    }

    /// The name and number in the folder's name, if the folder came from Moodle.
    pub(super) fn in_moodle<'a>(&self, folder: &'a FolderId) -> Option<Label<'a>> {
        Label::of(folder).filter(|_| self.systems.get(folder) == Some(&System::Moodle))
    }
}
