//! Works out which student a folder under `submissions/` belongs to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::TeamColumn;
use crate::model::{FolderId, StudentId};

/// A name of more words than this is compared only in the order in which it was written. This bounds
/// the time spent on a cell that holds a whole paragraph.
const MAX_REORDERED_WORDS: usize = 8;

/// One student on the roster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RosterRow {
    pub id: StudentId,
    pub name: String,
    pub section: Option<String>,
    pub status: RosterStatus,
    /// The student's team in each column where they have one. A problem may take its teams from any
    /// column except the id and the name, so this holds the cells of all other columns.
    pub teams: BTreeMap<TeamColumn, String>,
}

/// Whether a student on the roster is still in the class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RosterStatus {
    #[default]
    Active,
    /// The roster says `dropped`, `withdrawn` or `inactive`, which all have the same effect.
    Dropped,
}

/// What is known of the owner of an imported folder whose trailing number is not a student's id.
/// For example, the 41 in Moodle's `Ann Lee_41` is Moodle's own number, and is not on the
/// roster.
pub enum Clue {
    /// The student's id, as a worksheet gave it for this folder.
    Id(StudentId),
    /// The name of a person or of a team.
    Name(String),
    /// A name that two people are known to share, so it identifies neither.
    SharedName(String),
    /// The folder's name does not identify its owner.
    Nothing,
}

/// Matches folders and names to students, using the aliases and the roster.
#[derive(Default)]
pub struct Directory {
    /// Maps a folder's name to a student, as `[class.aliases]` does.
    aliases: BTreeMap<String, String>,
    roster: Vec<RosterRow>,
    /// Positions in the roster, by id in lower case.
    by_id: HashMap<String, usize>,
    /// Positions in the roster, by the [`name_key`] of the student's name.
    by_name: HashMap<String, Vec<usize>>,
    /// Positions in the roster, by each of the [`keys_in_either_order`] of the student's name.
    by_name_in_either_order: HashMap<String, Vec<usize>>,
    clues: HashMap<FolderId, Clue>,
}

impl RosterRow {
    pub fn new(id: &str, name: &str) -> Self {
        Self {
            id: StudentId::new(id),
            name: name.to_owned(),
            section: None,
            status: RosterStatus::Active,
            teams: BTreeMap::new(),
        }
    }
}

impl Directory {
    pub fn new(
        aliases: BTreeMap<String, String>,
        roster: Vec<RosterRow>,
        clues: HashMap<FolderId, Clue>,
    ) -> Self {
        let mut by_id = HashMap::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut by_name_in_either_order = HashMap::<_, Vec<_>>::new();
        for (at, row) in roster.iter().enumerate() {
            for key in keys_in_either_order(&row.name) {
                by_name_in_either_order.entry(key).or_default().push(at);
            }
            by_id.insert(row.id.as_str().to_lowercase(), at);
            by_name.entry(name_key(&row.name)).or_default().push(at);
        }
        by_name.remove("");
        Self {
            aliases,
            roster,
            by_id,
            by_name,
            by_name_in_either_order,
            clues,
        }
    }

    /// Returns the student who owns the folder `name`.
    ///
    /// Any alias is applied first. The result is looked up in the roster as an id, and then by its
    /// [`Clue`] or, if it has no clue, by its trailing number. If no row fits, the name itself is
    /// the student's id.
    pub fn student(&self, name: &str) -> StudentId {
        let name = self.aliases.get(name).map_or(name, String::as_str);
        let row = self
            .row(name)
            .or_else(|| match self.clue(&FolderId::new(name)) {
                None => self.row(trailing_number(name)?),
                Some(Clue::Id(id)) => self.row(id.as_str()),
                Some(Clue::Name(name)) => match self.called_in_either_order(name)[..] {
                    [only] => Some(only),
                    _ => None,
                },
                Some(Clue::SharedName(_) | Clue::Nothing) => None,
            });
        row.map_or_else(|| StudentId::new(name), |row| row.id.clone())
    }

    /// Whether a folder is matched to a student only by the number at the end of its name. Such a
    /// match may be a coincidence.
    pub fn is_joined_by_number(&self, folder: &FolderId) -> bool {
        let name = folder.as_str();
        !self.aliases.contains_key(name)
            && self.clue(folder).is_none()
            && self.row(name).is_none()
            && trailing_number(name).is_some_and(|id| self.row(id).is_some())
    }

    pub fn has_alias(&self, folder: &FolderId) -> bool {
        self.aliases.contains_key(folder.as_str())
    }

    pub fn clue(&self, folder: &FolderId) -> Option<&Clue> {
        self.clues.get(folder)
    }

    pub fn roster(&self) -> &[RosterRow] {
        &self.roster
    }

    /// The row with this id, in any letter case. The roster's `41.0` is read as `41`, so a folder
    /// or a setting that copied `41.0` from the roster finds that row too.
    pub fn row(&self, id: &str) -> Option<&RosterRow> {
        if self.roster.is_empty() {
            return None;
        }
        self.by_id
            .get(&super::without_zero_decimals(id).to_lowercase())
            .map(|at| &self.roster[*at])
    }

    /// Like [`Self::row`], but any alias is applied first. Nothing looser is tried.
    pub fn row_or_alias(&self, id: &str) -> Option<&RosterRow> {
        self.row(self.aliases.get(id).map_or(id, String::as_str))
    }

    /// Whether the roster says that this student has dropped the class.
    pub fn has_dropped(&self, student: &StudentId) -> bool {
        self.row(student.as_str())
            .is_some_and(|row| row.status == RosterStatus::Dropped)
    }

    /// Lists the students who have this name, compared by [`name_key`].
    pub fn called(&self, name: &str) -> Vec<&RosterRow> {
        self.by_name
            .get(&name_key(name))
            .into_iter()
            .flatten()
            .map(|at| &self.roster[*at])
            .collect()
    }

    /// Lists the students who have this name, with the family name either first or last. Moodle
    /// chooses that order by the language of the teacher who downloads a file.
    pub fn called_in_either_order(&self, name: &str) -> Vec<&RosterRow> {
        let keys = keys_in_either_order(name);
        let found = keys
            .iter()
            .filter_map(|key| self.by_name_in_either_order.get(key));
        let positions: BTreeSet<_> = found.flatten().collect();
        positions.into_iter().map(|at| &self.roster[*at]).collect()
    }

    /// Finds the student who has this name, provided that there is exactly one.
    pub fn only_with_name(&self, name: &str) -> Option<&RosterRow> {
        if let [only] = self.called(name)[..] {
            Some(only)
        } else {
            None
        }
    }
}

/// Returns the digits after the last underscore, such as `41` in `name_41`.
pub fn trailing_number(folder: &str) -> Option<&str> {
    let (_, id) = folder.rsplit_once('_')?;
    (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit())).then_some(id)
}

/// Returns the key by which people's names are compared: the letters and digits, in lower case.
/// `Cho O'Neil` and `cho_oneil` have the same key, so a name still matches after it has been
/// retyped or made into a file name.
pub fn name_key(name: &str) -> String {
    super::composed(name)
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The [`name_key`] of each word of a name, sorted. Two names that differ only in the order of their
/// words give the same list.
pub fn sorted_words(name: &str) -> Vec<String> {
    let mut words = word_keys(name);
    words.sort();
    words
}

/// The [`name_key`] of a name, and the keys that it has when its first words are moved to the end.
/// `Ann Lee` gives `annlee` and `leeann`. A key has no spaces, so `민수 김` also matches `김민수`.
fn keys_in_either_order(name: &str) -> BTreeSet<String> {
    let words = word_keys(name);
    let starts = match words.len() {
        count @ ..=MAX_REORDERED_WORDS => 0..count,
        _ => 0..1,
    };
    starts
        .map(|start| words[start..].concat() + &words[..start].concat())
        .collect()
}

fn word_keys(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| letter.is_whitespace() || letter == ',');
    words.map(name_key).filter(|key| !key.is_empty()).collect()
}

/// Whether a typed id can name a folder under `results/students/`.
pub fn is_usable_id(id: &str) -> bool {
    (1..=super::MAX_NAME_BYTES).contains(&id.len())
        && !id.starts_with('.')
        && !id.contains(['/', '\0'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_find_their_student() {
        let roster = [
            ("ABC123", "Cho O'Neil"),
            ("007", "Bob"),
            ("41", "Bob"),
            ("9", "Dan"),
        ];
        let roster = roster.map(|(id, name)| RosterRow::new(id, name));
        let aliases =
            [("alcie", "alice"), ("typo", "abc123")].map(|(folder, to)| (folder.into(), to.into()));
        let clues = [
            ("Ann Lee_41", Clue::Name("Ann Lee".into())),
            ("Cho ONeil_41", Clue::Name("Cho ONeil".into())),
            ("Bob_5", Clue::Name("Bob".into())),
            ("Dan_6", Clue::SharedName("Dan".into())),
        ];
        let clues = clues.map(|(folder, clue)| (FolderId::new(folder), clue));
        let directory = Directory::new(aliases.into(), roster.into(), clues.into());
        for (folder, student) in [
            ("abc123", "ABC123"),
            ("alcie", "alice"),
            ("typo", "ABC123"),
            ("7", "7"),
            ("41.0", "41"),
            ("leeann_41", "41"),
            ("Ann Lee_41", "Ann Lee_41"),
            ("Cho ONeil_41", "ABC123"),
            ("Bob_5", "Bob_5"),
            ("Dan_6", "Dan_6"),
            ("stranger_8", "stranger_8"),
        ] {
            assert_eq!(directory.student(folder).as_str(), student);
        }
    }

    #[test]
    fn a_name_from_a_download_matches_in_either_order_if_only_one_student_fits() {
        let roster = [
            ("1", "학가나"),
            ("2", "Ann Mary Lee"),
            ("3", "O'Neil, Zoë"),
            ("4", "Kim Park"),
            ("5", "Park Kim"),
        ];
        for (name, student) in [
            ("가나 학", "1"),
            ("학 가나", "1"),
            ("Lee Ann Mary", "2"),
            ("Zoë ONeil", "3"),
            ("ONeil Zoë", "3"),
            ("Kim Park", "folder"),
            ("나가 학", "folder"),
            ("Ann Lee", "folder"),
            ("?", "folder"),
        ] {
            let rows = roster.map(|(id, name)| RosterRow::new(id, name));
            let clues = [(FolderId::new("folder"), Clue::Name(name.into()))];
            let directory = Directory::new(BTreeMap::new(), rows.into(), clues.into());
            assert_eq!(directory.student("folder").as_str(), student, "{name}");
        }
    }
}
