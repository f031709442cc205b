//! Matches the rows of a worksheet to students, to decide whose grade goes into each row.
//!
//! There are two ways to match. A folder from a Moodle download has a participant's number and name,
//! or a group's name. The roster has an id and a name, which serve for students who have no such
//! folder, such as the members of a team and those who used the portal.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::columns::NAME_COLUMN;
use super::{Participant, Worksheet, number_of};
use crate::lms::moodle::Label;
use crate::lms::{Accounts, Gradebook};
use crate::model::{Student, StudentId};
use crate::names::{Directory, RosterRow, RosterStatus, label_key, name_key, sorted_words};

/// What is known of the class, apart from its grades.
#[derive(Clone, Copy)]
pub struct People<'a> {
    pub accounts: &'a Accounts,
    pub directory: &'a Directory,
    pub dropped: &'a [&'a Student],
}

impl<'a> People<'a> {
    /// The labels of the student's folders from Moodle.
    fn labels_of(self, student: &'a Student) -> impl Iterator<Item = Label<'a>> {
        let folders = student.folders.iter();
        folders.filter_map(|folder| self.accounts.in_moodle(folder))
    }
}

/// The rows of a worksheet, indexed for matching. A row is named by its position.
pub struct Participants<'a> {
    worksheet: &'a Worksheet,
    by_number: HashMap<&'a str, usize>,
    /// The rows that hold each value, by the value's [`name_key`] and then by the column that it is
    /// in.
    by_cell: HashMap<String, HashMap<usize, Vec<usize>>>,
    /// How many rows have each name, by its [`sorted_words`].
    name_counts: HashMap<Vec<String>, usize>,
    /// How many rows have each ID number or username.
    id_counts: HashMap<&'a str, usize>,
}

/// Who matches one row.
#[derive(Clone, Default)]
pub struct Claim {
    /// Positions in the gradebook. The row gets a grade only if all of these have the same total.
    pub students: BTreeSet<usize>,
    pub download: Option<FolderKind>,
    /// Whether the row is that of a student who has dropped the class.
    pub is_dropped: bool,
}

/// Whose folder in a download matches a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FolderKind {
    Participant,
    Group,
}

pub struct Matches {
    /// One claim for each row of the worksheet.
    pub claims: Vec<Claim>,
    /// The positions in the gradebook of the students who have a grade that no row gets.
    pub unplaced: Vec<usize>,
}

impl<'a> Participants<'a> {
    pub fn new(worksheet: &'a Worksheet) -> Self {
        let mut this = Self {
            worksheet,
            by_number: HashMap::new(),
            by_cell: HashMap::new(),
            name_counts: HashMap::new(),
            id_counts: HashMap::new(),
        };
        let grade = worksheet.columns.grade;
        let group = worksheet.columns.group.filter(|column| *column > grade);
        for (at, participant) in worksheet.participants().enumerate() {
            for column in (NAME_COLUMN..grade).chain(group) {
                let key = name_key(participant.row.cell(column));
                if !key.is_empty() {
                    let columns = this.by_cell.entry(key).or_default();
                    columns.entry(column).or_default().push(at);
                }
            }
            this.by_number
                .extend(number_of(participant.row).map(|number| (number, at)));
            let name = sorted_words(participant.name());
            *this.name_counts.entry(name).or_default() += 1;
            for id in BTreeSet::from_iter(participant.ids()) {
                *this.id_counts.entry(id).or_default() += 1;
            }
        }
        this
    }

    /// How a message names the participant in a row.
    pub fn title(&self, at: usize) -> String {
        let participant = self.worksheet.participant(at);
        participant.title(self.name_counts[&sorted_words(participant.name())] > 1)
    }

    pub fn match_to(&self, gradebook: &Gradebook, people: People) -> Matches {
        let mut claims = vec![Claim::default(); self.worksheet.rows.len()];
        let mut placed = HashSet::new();
        let mut has_own_row = HashSet::new();
        for (position, entry) in gradebook.rows.iter().enumerate() {
            for label in people.labels_of(&entry.student) {
                let own_row = self.participant_row(label);
                for at in self.rows_for_label(label) {
                    let kind = if own_row == Some(at) {
                        has_own_row.insert(position);
                        FolderKind::Participant
                    } else {
                        FolderKind::Group
                    };
                    // A row that matches both kinds of folder is the participant's own.
                    if claims[at].download != Some(FolderKind::Participant) {
                        claims[at].download = Some(kind);
                    }
                    claims[at].students.insert(position);
                    placed.insert(position);
                }
            }
        }
        // The name of each group whose folder was matched, with that folder's total.
        let mut group_totals = HashMap::new();
        for (participant, claim) in self.worksheet.participants().zip(&claims) {
            if let (Some(FolderKind::Group), Some(first)) = (claim.download, claim.students.first())
            {
                let total = gradebook.rows[*first].total();
                group_totals.insert(label_key(participant.group()), total);
            }
        }

        let positions: HashMap<&StudentId, usize> = (gradebook.rows.iter().enumerate())
            .filter(|(position, entry)| entry.has_grade() && !has_own_row.contains(position))
            .map(|(position, entry)| (&entry.student.id, position))
            .collect();
        for (at, student) in self.roster_rows(people.directory) {
            let claim = &mut claims[at];
            if claim.download == Some(FolderKind::Participant) {
                continue;
            }
            claim.is_dropped = student.status == RosterStatus::Dropped;
            if let Some(&position) = positions.get(&student.id) {
                // A member's score can differ from the group's, as when their points were set by
                // hand. The member's own score is the one that goes to Moodle.
                if self.is_in_group_of(student, at) {
                    claim.students.clear();
                }
                claim.students.insert(position);
                placed.insert(position);
            }
        }
        let labels = people.dropped.iter().flat_map(|it| people.labels_of(it));
        for at in labels.filter_map(|label| self.participant_row(label)) {
            claims[at].is_dropped = true;
        }

        // A member whose row was not found still gets the right grade from their group's folder,
        // unless their score differs from the group's.
        let gets_groups_grade = |position: usize| {
            let entry = &gradebook.rows[position];
            let student = people.directory.row(entry.student.id.as_str());
            let mut teams = student.into_iter().flat_map(|it| it.teams.values());
            teams.any(|team| group_totals.get(&label_key(team)) == Some(&entry.total()))
        };
        let unplaced = (0..gradebook.rows.len()).filter(|position| {
            gradebook.rows[*position].has_grade()
                && !placed.contains(position)
                && !gets_groups_grade(*position)
        });
        Matches {
            claims,
            unplaced: unplaced.collect(),
        }
    }

    /// The student on the roster whose id is the row's ID number or username. A value that two rows
    /// share identifies nobody.
    pub fn student_by_id<'d>(&self, at: usize, directory: &'d Directory) -> Option<&'d RosterRow> {
        let ids = self.worksheet.participant(at).ids();
        ids.filter(|id| self.id_counts[id] == 1)
            .find_map(|id| directory.row(id))
    }

    /// Pairs rows with students on the roster: first by id, then by name, and then by name and
    /// group. A pair is made only if the row fits no other student, and the student no other row.
    fn roster_rows<'d>(&self, directory: &'d Directory) -> HashMap<usize, &'d RosterRow> {
        let by_id = |at: usize| Vec::from_iter(self.student_by_id(at, directory));
        let by_name = |at: usize| {
            let name = self.worksheet.participant(at).name();
            let mut namesakes = directory.called_in_either_order(name);
            // A student who has dropped is usually gone from Moodle too.
            if namesakes.iter().any(|it| it.status == RosterStatus::Active) {
                namesakes.retain(|it| it.status == RosterStatus::Active);
            }
            namesakes
        };
        let by_name_and_group = |at: usize| {
            let name = self.worksheet.participant(at).name();
            let mut namesakes = directory.called_in_either_order(name);
            namesakes.retain(|student| self.is_in_group_of(student, at));
            namesakes
        };
        let rounds: [&dyn Fn(usize) -> Vec<&'d RosterRow>; 3] =
            [&by_id, &by_name, &by_name_and_group];
        let mut pairs = HashMap::<usize, &RosterRow>::new();
        for candidates_for in rounds {
            let taken: HashSet<_> = pairs.values().map(|student| &student.id).collect();
            let mut rows_of = HashMap::<&StudentId, usize>::new();
            let mut proposed = Vec::new();
            for at in (0..self.worksheet.rows.len()).filter(|at| !pairs.contains_key(at)) {
                let mut candidates = candidates_for(at);
                candidates.retain(|student| !taken.contains(&student.id));
                for student in &candidates {
                    *rows_of.entry(&student.id).or_default() += 1;
                }
                if let [only] = candidates[..] {
                    proposed.push((at, only));
                }
            }
            pairs.extend(proposed.into_iter().filter(|(_, it)| rows_of[&it.id] == 1));
        }
        pairs
    }

    /// Whether the roster puts the student in a team that has the name of the row's group.
    fn is_in_group_of(&self, student: &RosterRow, at: usize) -> bool {
        let participant = self.worksheet.participant(at);
        let mut groups = self.group_columns().map(|it| participant.row.cell(it));
        groups.any(|group| {
            let group = label_key(group);
            student.teams.values().any(|team| label_key(team) == group)
        })
    }

    /// The columns that may hold a row's group. If the header is in a language that we do not know,
    /// that is any column between the participant's name and the grade.
    fn group_columns(&self) -> impl Iterator<Item = usize> {
        let columns = &self.worksheet.columns;
        let range = columns
            .group
            .map_or(NAME_COLUMN + 1..columns.grade, |at| at..at + 1);
        range.rev()
    }

    /// The row that has both the label's number and its name.
    pub fn participant_row(&self, label: Label) -> Option<usize> {
        let at = *self.by_number.get(label.number)?;
        has_name_of(self.worksheet.participant(at), label).then_some(at)
    }

    /// The rows that a folder from a Moodle download stands for: one participant's row, or the rows
    /// of all the members of a group.
    pub fn rows_for_label(&self, label: Label) -> Vec<usize> {
        let rows = &self.worksheet.rows;
        let in_column = |column: usize| {
            let spellings = label.spellings();
            let members = (spellings.iter())
                .find_map(|name| self.by_cell.get(&name_key(name))?.get(&column))?;
            // Two groups, such as `Team 1` and `Team-1`, can have the same key. Then neither is
            // matched.
            let is_one_group = members
                .iter()
                .all(|at| rows[*at].cell(column) == rows[members[0]].cell(column));
            Some(if is_one_group {
                members.clone()
            } else {
                Vec::new()
            })
        };
        let as_group = || self.group_columns().find_map(in_column);
        let as_participant = || self.participant_row(label).map(|at| vec![at]);
        let found = match self.worksheet.columns.group {
            Some(_) => as_group().or_else(as_participant),
            None => as_participant().or_else(as_group),
        };
        found.unwrap_or_default()
    }
}

/// Whether the row has the label's name. A matching number is not enough, because the label's number
/// may be a group's.
///
/// With blind marking the label is like `Participant_41`, and matches the row's first cell.
fn has_name_of(participant: Participant, label: Label) -> bool {
    label.has_name(participant.name())
        || name_key(participant.identifier()) == name_key(label.name) + label.number
}
