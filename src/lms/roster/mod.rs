//! Reads the list of enrolled students.

mod split_names;

use std::collections::{BTreeMap, HashMap};

use super::roster_status;
use super::sheet::{self, Row};
use crate::model::{Notice, ShownPath};
use crate::names::{self, RosterRow, RosterStatus, TeamColumn};
use crate::text::{self, Region};

const ID_HEADERS: [&str; 5] = ["id", "student id", "id number", "학번", "id 번호"];
const NAME_HEADERS: [&str; 7] = [
    "name",
    "full name",
    "student name",
    "student",
    "이름",
    "성명",
    "전체 이름",
];
const SECTION_HEADERS: [&str; 2] = ["section", "분반"];
const TEAM_HEADERS: [&str; 3] = ["team", "팀", "조"];
/// The title of the column in which Moodle's participants page lists each person's groups.
const MOODLE_GROUP_HEADERS: [&str; 3] = ["groups", "모둠", "그룹"];
const NO_ID_NUMBERS: &str = "this looks like Moodle's participants page, but it has no ID numbers. Ask Moodle's administrator to \
    tick \"ID number\" under Site administration > Users > Permissions > User policies > Show user identity, and download the \
    page again. Or add a column `id` yourself";
const MAX_STUDENTS: usize = 100_000;
const MAX_NOTICES: usize = 20;

#[derive(Default)]
pub struct Roster {
    /// The cells of the header, as they were written. Empty if no header was found.
    pub titles: Vec<String>,
    pub rows: Vec<RosterRow>,
    /// The columns that a problem may take its teams from, even those that are empty.
    pub team_columns: Vec<TeamColumn>,
    pub notices: Vec<Notice>,
}

/// Reads a roster from a CSV file. A faulty row gets a notice, and the other rows are still read.
pub fn read(path: &ShownPath, bytes: &[u8], region: Region) -> Roster {
    let decoded = text::decode(bytes, region);
    let fault = |message: &str| Roster {
        notices: vec![Notice::error(path.clone(), message)],
        ..Roster::default()
    };
    let document = decoded.document();
    let has_split_names = || {
        let mut rows = sheet::readings(&document).flatten();
        rows.any(|row| split_names::Columns::among(&titles_in(&row)).is_some())
    };
    let with_header = sheet::readings(&document).find_map(|mut rows| {
        let (at, columns) = rows
            .iter()
            .enumerate()
            .find_map(|(at, row)| Some((at, Columns::in_header(row)?)))?;
        Some((columns, rows.split_off(at + 1)))
    });
    match with_header {
        None if bytes.starts_with(b"PK\x03\x04") => {
            fault("this is an Excel workbook; save the roster as CSV")
        }
        None if has_split_names() => fault(NO_ID_NUMBERS),
        None => fault(
            "found no row with the headers `id` and `name`; put them above those two columns, and save as CSV",
        ),
        Some((_, rows)) if rows.len() > MAX_STUDENTS => {
            fault("a roster may have 100,000 rows at most; is this the right file?")
        }
        Some((columns, rows)) if columns.lacks_id_numbers(&rows) => fault(
            "nobody on this list has an ID number; fill in that column, or ask Moodle's administrator to set the students' ID numbers",
        ),
        Some((columns, rows)) => columns.read(path, &rows),
    }
}

/// The position of each column in the header.
struct Columns {
    id: usize,
    name: NameColumns,
    section: Option<usize>,
    status: Option<usize>,
    /// Each column that could hold teams, with its position. A column with a usual title for teams,
    /// such as `팀`, is listed twice: under its own title, and as `team`.
    teams: Vec<(usize, TeamColumn)>,
    /// Moodle's column of groups, if it stands in for the column `team`.
    moodle_groups: Option<usize>,
    titles: Vec<String>,
}

/// Where a row has the student's name.
#[derive(Clone, Copy)]
enum NameColumns {
    Whole(usize),
    Split(split_names::Columns),
}

impl NameColumns {
    fn includes(self, column: usize) -> bool {
        match self {
            Self::Whole(at) => column == at,
            Self::Split(split) => column == split.given || column == split.family,
        }
    }

    fn name_in(self, row: &Row) -> String {
        match self {
            Self::Whole(at) => tidy(row.cell(at)),
            Self::Split(split) => {
                split_names::joined(&tidy(row.cell(split.given)), &tidy(row.cell(split.family)))
            }
        }
    }
}

/// The first row with a given id. A later row with the same id is compared with it.
struct FirstMention {
    line: usize,
    name: String,
    /// The student's position in [`Roster::rows`].
    position: usize,
}

impl Columns {
    /// Finds the columns, or returns `None` if the row is not a header with an id and a name.
    fn in_header(row: &Row) -> Option<Self> {
        let titles = titles_in(row);
        let find = |headers: &[&str]| {
            headers
                .iter()
                .find_map(|header| titles.iter().position(|title| title == header))
        };
        let id = find(&ID_HEADERS)?;
        // In Korean, `이름` is the whole name, unless a column `성` holds the family name.
        let name = match (find(&NAME_HEADERS), split_names::Columns::among(&titles)) {
            (Some(whole), Some(split)) if whole == split.given => NameColumns::Split(split),
            (Some(whole), _) => NameColumns::Whole(whole),
            (None, split) => NameColumns::Split(split?),
        };
        let usual_teams = find(&TEAM_HEADERS);
        let moodle_groups = find(&MOODLE_GROUP_HEADERS)
            .filter(|_| usual_teams.is_none() && matches!(name, NameColumns::Split(_)));
        let usual_teams = usual_teams.or(moodle_groups);
        let mut teams = BTreeMap::from_iter(usual_teams.map(|at| (TeamColumn::usual(), at)));
        for (at, title) in titles.iter().enumerate() {
            if at != id && !name.includes(at) && !title.is_empty() {
                teams.entry(TeamColumn::new(title)).or_insert(at);
            }
        }
        let mut teams: Vec<_> = teams.into_iter().map(|(column, at)| (at, column)).collect();
        teams.sort();
        Some(Self {
            id,
            name,
            section: find(&SECTION_HEADERS),
            status: find(&roster_status::HEADERS),
            teams,
            moodle_groups,
            titles: row.cells.clone(),
        })
    }

    /// Whether this is a participants page from a site that shows ID numbers, but has none to show.
    fn lacks_id_numbers(&self, rows: &[Row]) -> bool {
        matches!(self.name, NameColumns::Split(_))
            && !rows.is_empty()
            && rows.iter().all(|row| row.cell(self.id).is_empty())
    }

    fn read(&self, path: &ShownPath, rows: &[Row]) -> Roster {
        let mut roster = Roster {
            titles: self.titles.clone(),
            team_columns: self
                .teams
                .iter()
                .map(|(_, column)| column.clone())
                .collect(),
            ..Roster::default()
        };
        let mut first_seen: HashMap<String, FirstMention> = HashMap::new();
        let rows: Vec<_> = rows
            .iter()
            .filter(|row| Self::in_header(row).is_none())
            .collect();
        for row in &rows {
            let written_id = tidy(row.cell(self.id));
            let id = names::without_zero_decimals(&written_id);
            let name = self.name.name_in(row);
            let shown = text::clip(&written_id, 40);
            let error = |message: String| Some(Notice::error(path.clone(), message));
            let warning = |message: &str| Some(Notice::warning(path.clone(), message));
            let notice = match first_seen.get(&id.to_lowercase()) {
                _ if id.is_empty() => warning("this row has no id, so it was left out"),
                _ if !names::is_usable_id(id) => error(format!(
                    "`{shown}` cannot be an id, which names a folder; take out any slash or leading dot"
                )),
                _ if is_rounded_number(id) => error(format!(
                    "the spreadsheet has rounded an id to `{shown}`; format the column as text, and enter it again"
                )),
                Some(first) if first.name == name => warning(merge(
                    &mut roster.rows[first.position],
                    self.student(row, id, &name),
                )),
                Some(first) => error(format!(
                    "the id `{shown}` is on line {} too, with another name; correct one of them",
                    first.line
                )),
                None => {
                    roster.rows.push(self.student(row, id, &name));
                    first_seen.insert(
                        id.to_lowercase(),
                        FirstMention {
                            line: row.line,
                            name,
                            position: roster.rows.len() - 1,
                        },
                    );
                    self.warning_about(row).and_then(warning)
                }
            };
            roster
                .notices
                .extend(notice.map(|notice| notice.at_line(row.line)));
        }
        roster.notices.extend(self.status_warnings(path, &rows));
        roster
            .notices
            .extend(self.several_groups_warning(path, &rows));
        roster.notices.sort();
        roster.notices.truncate(MAX_NOTICES);
        roster
    }

    fn student(&self, row: &Row, id: &str, name: &str) -> RosterRow {
        let section = self
            .section
            .map(|at| tidy(row.cell(at)))
            .filter(|section| !section.is_empty());
        let teams = (self.teams.iter())
            .take_while(|(at, _)| *at < row.cells.len())
            .map(|(at, column)| (column.clone(), tidy(row.cell(*at))))
            // People write a dash for a student who has no team.
            .filter(|(_, team)| team.contains(char::is_alphanumeric));
        RosterRow {
            section,
            status: (self.status)
                .and_then(|at| roster_status::parse(&tidy(row.cell(at))))
                .unwrap_or_default(),
            teams: teams.collect(),
            ..RosterRow::new(id, name)
        }
    }

    /// Warns once of each unknown status, at the first row that has it.
    fn status_warnings(&self, path: &ShownPath, rows: &[&Row]) -> Vec<Notice> {
        let Some(column) = self.status else {
            return Vec::from_iter(self.misplaced_status_warning(path, rows));
        };
        let mut unknown = HashMap::<String, Vec<&Row>>::new();
        for row in rows {
            let cell = tidy(row.cell(column));
            if roster_status::parse(&cell).is_none() {
                unknown
                    .entry(roster_status::word_in(&cell))
                    .or_default()
                    .push(row);
            }
        }
        let warnings = unknown.into_values().map(|rows| {
            let message =
                roster_status::unknown_word_warning(&tidy(rows[0].cell(column)), rows.len());
            Notice::warning(path.clone(), message).at_line(rows[0].line)
        });
        warnings.collect()
    }

    /// In a roster that has no column `status`, warns of the first cell that says `dropped` or the
    /// like. The title of its column is probably misspelt.
    fn misplaced_status_warning(&self, path: &ShownPath, rows: &[&Row]) -> Option<Notice> {
        rows.iter().find_map(|row| {
            let (at, _) = self.teams.iter().take_while(|(at, _)| *at < row.cells.len()).find(|(at, _)| {
                roster_status::parse(row.cell(*at)) == Some(RosterStatus::Dropped)
            })?;
            let message = format!(
                "this student stays in the class, because `{}` is under the title `{}`; put it in a column with the title `status`",
                text::clip(row.cell(*at), 40),
                text::clip(&tidy(&self.titles[*at]), 40)
            );
            Some(Notice::warning(path.clone(), message).at_line(row.line))
        })
    }

    /// Warns of the first person who is in several of Moodle's groups. The participants page lists
    /// them in one cell, as in `Monday, Team 3`, and does not say which of them is the team.
    fn several_groups_warning(&self, path: &ShownPath, rows: &[&Row]) -> Option<Notice> {
        let column = self.moodle_groups?;
        let row = rows.iter().find(|row| row.cell(column).contains(", "))?;
        let message = format!(
            "`{}` lists several groups, and is taken for the name of one team. If a problem has teams, keep only the team's name in each cell of this column",
            text::clip(row.cell(column), 60)
        );
        Some(Notice::warning(path.clone(), message).at_line(row.line))
    }

    /// A warning about a row that was read, but perhaps not as the teacher meant it.
    fn warning_about(&self, row: &Row) -> Option<&'static str> {
        if (self.titles.len()..row.cells.len()).any(|column| !row.cell(column).is_empty()) {
            Some(
                "this row has more cells than the header; put quotes around a name with a comma in it",
            )
        } else if (0..row.cells.len())
            .any(|at| self.name.includes(at) && row.cell(at).contains('\n'))
        {
            Some(
                "this name runs over several lines; if a quote was left open, the students below are missing",
            )
        } else if self.name.name_in(row).is_empty() {
            Some("this row has no name; remove it if it is not a student")
        } else {
            None
        }
    }
}

/// Chooses between two rows for one student, and returns the warning about them. The first row
/// holds, unless only the second keeps the student in the class. A school lists a student in that
/// way when they have dropped one section and joined another.
fn merge(first: &mut RosterRow, second: RosterRow) -> &'static str {
    if first.status == second.status {
        return "this student is listed twice";
    }
    if second.status == RosterStatus::Active {
        *first = second;
    }
    "this student is listed twice, and stays in the class because only one of the rows says that they have dropped; remove the wrong row"
}

/// The cells of a row that may be the header, in the form in which titles are compared.
fn titles_in(row: &Row) -> Vec<String> {
    let cells = row.cells.iter();
    cells.map(|cell| tidy(cell).to_lowercase()).collect()
}

/// Removes odd spaces, and the marks that tell a spreadsheet to keep leading zeros, as in `="007"`
/// and `'007`.
fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{FEFF}' | '\u{200B}')
    });
    let quoted = |open| cell.strip_prefix(open)?.strip_suffix('"');
    let forced = cell
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    let bare = quoted("=\"").or(quoted("\"")).or(forced).unwrap_or(cell);
    names::composed(&bare.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Whether the id is in scientific notation, such as `2.027E+06`, which may have lost its last
/// digits. An id such as `12e4` has neither a sign nor a decimal point, so no spreadsheet wrote it.
fn is_rounded_number(id: &str) -> bool {
    id.contains(['E', 'e'])
        && id.contains(['+', '.', ','])
        && id.replace(',', ".").parse::<f64>().is_ok()
}

#[cfg(test)]
mod tests;
