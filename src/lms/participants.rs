//! Matches the rows of a Moodle worksheet to students, to decide whose grade goes into each row.

use std::collections::{BTreeSet, HashMap};

use super::Gradebook;
use super::accounts::Accounts;
use super::moodle::Label;
use super::sheet::Row;
use crate::model::Student;
use crate::names::name_key;

const GROUP_HEADERS: [&str; 8] = [
    "group", "그룹", "모둠", "gruppe", "groupe", "grupo", "gruppo", "groep",
];
const ID_HEADERS: [&str; 5] = ["id number", "username", "학번", "id 번호", "사용자 아이디"];
const NAME_COLUMN: usize = 1;

/// The rows of a worksheet, indexed for matching.
pub struct Participants<'a> {
    rows: &'a [Row],
    /// The position of each row, by its participant number.
    by_number: HashMap<&'a str, usize>,
    /// The positions of the rows that hold each value, by the value's [`name_key`] and then by the
    /// column that it is in.
    by_cell: HashMap<String, HashMap<usize, Vec<usize>>>,
    group_column: Option<usize>,
    id_column: Option<usize>,
    /// The grade's column. From here on the cells hold grades and comments, and not names.
    end_column: usize,
}

impl<'a> Participants<'a> {
    pub fn new(header: &Row, rows: &'a [Row], grade_column: usize) -> Self {
        let group_column = header.find_column(&GROUP_HEADERS);
        let mut by_cell = HashMap::<_, HashMap<_, Vec<_>>>::new();
        for (at, row) in rows.iter().enumerate() {
            for column in
                (NAME_COLUMN..grade_column).chain(group_column.filter(|it| *it > grade_column))
            {
                let key = Some(name_key(row.cell(column))).filter(|key| !key.is_empty());
                key.into_iter().for_each(|key| {
                    by_cell
                        .entry(key)
                        .or_default()
                        .entry(column)
                        .or_default()
                        .push(at)
                });
            }
        }
        let by_number = rows
            .iter()
            .enumerate()
            .filter_map(|(at, row)| Some((number_of(row)?, at)))
            .collect();
        Self {
            rows,
            by_number,
            by_cell,
            group_column,
            id_column: header.find_column(&ID_HEADERS),
            end_column: grade_column,
        }
    }

    /// For each row of the worksheet, the positions in the gradebook of the students who match it.
    /// A student is matched by their folders from Moodle, or failing that by the roster.
    pub fn claims(&self, gradebook: &Gradebook, accounts: &Accounts) -> Vec<BTreeSet<usize>> {
        let mut claims = vec![BTreeSet::new(); self.rows.len()];
        let mut namesakes = HashMap::<_, usize>::new();
        let mut unplaced = Vec::new();
        for (at, entry) in gradebook.rows.iter().enumerate() {
            let labels = entry
                .student
                .folders
                .iter()
                .filter_map(|folder| accounts.in_moodle(folder));
            let rows: Vec<_> = labels
                .flat_map(|label| self.rows_for_label(label))
                .collect();
            rows.iter().for_each(|row| _ = claims[*row].insert(at));
            if let Some(name) = entry.student.name.as_deref().map(name_key) {
                *namesakes.entry(name.clone()).or_default() += 1;
                unplaced.extend((rows.is_empty() && entry.has_handed_in).then_some((at, name)));
            }
        }
        // Students who handed in some other way, such as through the portal, are matched by their
        // roster id, or else by a name that is unique in both lists.
        let is_claimed: Vec<_> = claims.iter().map(|claims| !claims.is_empty()).collect();
        for (at, name) in unplaced {
            let id = name_key(gradebook.rows[at].student.id.as_str());
            let by_id = self.id_column.and_then(|column| self.only_row(&id, column));
            let by_name = || {
                self.only_row(&name, NAME_COLUMN)
                    .filter(|_| namesakes[&name] == 1)
            };
            if let Some(row) = by_id.or_else(by_name).filter(|row| !is_claimed[*row]) {
                claims[row].insert(at);
            }
        }
        claims
    }

    /// The position of the row of a student who has dropped the class. The row is found by the
    /// student's own folder, by their id, or by a name that nobody in the gradebook shares.
    pub fn row_of_dropped(
        &self,
        student: &Student,
        gradebook: &Gradebook,
        accounts: &Accounts,
    ) -> Option<usize> {
        let mut labels = student
            .folders
            .iter()
            .filter_map(|folder| accounts.in_moodle(folder));
        let by_id = || self.only_row(&name_key(student.id.as_str()), self.id_column?);
        let by_name = || {
            let name = name_key(student.name.as_deref()?);
            let row = self.only_row(&name, NAME_COLUMN)?;
            let mut others = gradebook
                .rows
                .iter()
                .filter_map(|it| it.student.name.as_deref());
            others.all(|other| name_key(other) != name).then_some(row)
        };
        labels
            .find_map(|label| self.participant_row(label))
            .or_else(by_id)
            .or_else(by_name)
    }

    /// The row that has both the label's number and its name.
    fn participant_row(&self, label: Label) -> Option<usize> {
        let at = *self.by_number.get(label.number)?;
        self.has_name_of(&self.rows[at], label).then_some(at)
    }

    /// The rows that a folder from a Moodle download stands for: one participant's row, or the rows
    /// of all the members of a group.
    fn rows_for_label(&self, label: Label) -> Vec<usize> {
        let spellings = label.spellings();
        let columns = spellings
            .iter()
            .find_map(|name| self.by_cell.get(&name_key(name)));
        let as_group = |column: usize| {
            let members = columns?.get(&column)?;
            // Two groups, such as `Team 1` and `Team-1`, can have the same key. Then neither is
            // matched.
            let is_one_group = members
                .iter()
                .all(|at| self.rows[*at].cell(column) == self.rows[members[0]].cell(column));
            Some(if is_one_group {
                members.clone()
            } else {
                Vec::new()
            })
        };
        let as_participant = || self.participant_row(label).map(|at| vec![at]);
        // If the group column's header is in a language that we do not know, look for the group's
        // name in every column between the participant's name and the grade.
        let in_any_column = || (NAME_COLUMN + 1..self.end_column).rev().find_map(as_group);
        let found = match self.group_column {
            Some(column) => as_group(column).or_else(as_participant),
            None => as_participant().or_else(in_any_column),
        };
        found.unwrap_or_default()
    }

    /// Whether the row has the label's name, with its words in any order. A matching number is not
    /// enough, because the label's number may be a group's.
    ///
    /// With blind marking the label is like `Participant_41`, and matches the row's first cell.
    fn has_name_of(&self, row: &Row, label: Label) -> bool {
        label.has_name(row.cell(NAME_COLUMN))
            || name_key(row.cell(0)) == name_key(label.name) + label.number
    }

    /// The row that has this key in this column, if exactly one row does.
    fn only_row(&self, key: &str, column: usize) -> Option<usize> {
        if let [only] = self.by_cell.get(key)?.get(&column)?[..] {
            Some(only)
        } else {
            None
        }
    }
}

/// The number in a first cell such as `Participant 41` or `Teilnehmer/in41`.
pub fn number_of(row: &Row) -> Option<&str> {
    let cell = row.cell(0);
    let word = cell.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (row.cells.len() > 1 && !row.cell(1).is_empty() && word.len() < cell.len())
        .then(|| &cell[word.len()..])
}
