//! Reads the list of enrolled students.

use std::collections::{BTreeMap, HashMap};

use super::roster_status;
use super::sheet::{self, Row};
use crate::model::{Notice, ShownPath};
use crate::names::{self, RosterRow, RosterStatus, TeamColumn};
use crate::text::{self, Region};

const ID_HEADERS: [&str; 4] = ["id", "student id", "id number", "학번"];
const NAME_HEADERS: [&str; 6] = [
    "name",
    "full name",
    "student name",
    "student",
    "이름",
    "성명",
];
const SECTION_HEADERS: [&str; 2] = ["section", "분반"];
const TEAM_HEADERS: [&str; 3] = ["team", "팀", "조"];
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
    let with_header = sheet::readings(&decoded.document()).find_map(|mut rows| {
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
        None => fault(
            "found no row with the headers `id` and `name`; put them above those two columns, and save as CSV",
        ),
        Some((_, rows)) if rows.len() > MAX_STUDENTS => {
            fault("a roster may have 100,000 rows at most; is this the right file?")
        }
        Some((columns, rows)) => columns.read(path, &rows),
    }
}

/// The position of each column in the header.
struct Columns {
    id: usize,
    name: usize,
    section: Option<usize>,
    status: Option<usize>,
    /// Each column that could hold teams, with its position. A column with a usual title for teams,
    /// such as `팀`, is listed twice: under its own title, and as `team`.
    teams: Vec<(usize, TeamColumn)>,
    titles: Vec<String>,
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
        let titles: Vec<_> = row
            .cells
            .iter()
            .map(|cell| tidy(cell).to_lowercase())
            .collect();
        let find = |headers: &[&str]| {
            headers
                .iter()
                .find_map(|header| titles.iter().position(|title| title == header))
        };
        let id = find(&ID_HEADERS)?;
        let name = find(&NAME_HEADERS)?;
        let mut teams =
            BTreeMap::from_iter(find(&TEAM_HEADERS).map(|at| (TeamColumn::usual(), at)));
        for (at, title) in titles.iter().enumerate() {
            if at != id && at != name && !title.is_empty() {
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
            titles: row.cells.clone(),
        })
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
            let name = tidy(row.cell(self.name));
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

    /// A warning about a row that was read, but perhaps not as the teacher meant it.
    fn warning_about(&self, row: &Row) -> Option<&'static str> {
        if (self.titles.len()..row.cells.len()).any(|column| !row.cell(column).is_empty()) {
            Some(
                "this row has more cells than the header; put quotes around a name with a comma in it",
            )
        } else if row.cell(self.name).contains('\n') {
            Some(
                "this name runs over several lines; if a quote was left open, the students below are missing",
            )
        } else if row.cell(self.name).is_empty() {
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
mod tests {
    use super::*;

    fn read_all(bytes: &[u8]) -> (Vec<String>, Vec<String>) {
        let roster = read(&ShownPath::new("roster.csv"), bytes, Region::default());
        let rows = roster
            .rows
            .iter()
            .map(|row| format!("{}={}", row.id, row.name));
        (
            rows.collect(),
            roster
                .notices
                .iter()
                .map(|notice| format!("{} {}", notice.level.name(), notice.place()))
                .collect(),
        )
    }

    #[test]
    fn rosters_are_read_as_excel_saves_them() {
        let utf16: Vec<u8> = "\u{FEFF}ID\tName\r\n007\t김, 민수\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            "id,name\n007,\"김, 민수\"".as_bytes(),
            "\u{FEFF}Class 2, spring;;\r\n;;\r\nNAME ;mail; Id\r\n\r\n김,\u{A0}민수;a@b;=\"007\"\r\n"
                .as_bytes(),
            "sep=;\r학번;이름\r'007;김, 민수\r".as_bytes(),
            b"id;name\r\n007;\xB1\xE8, \xB9\xCE\xBC\xF6\r\n",
            &utf16,
        ] {
            assert_eq!(read_all(bytes), (vec!["007=김, 민수".to_owned()], vec![]));
        }
    }

    #[test]
    fn a_faulty_row_is_named_and_the_rest_are_read() {
        let (rows, notices) =
            read_all(b"id,name\n\na1,Ann\nA1,Bob\n\n\n../x,Cho\n2.02E+09,Dan\n,Eve\nb,Lee, Jr\n");
        assert_eq!(rows, ["a1=Ann", "b=Lee"]);
        let expected = [
            "error roster.csv:4",
            "error roster.csv:7",
            "error roster.csv:8",
            "warning roster.csv:9",
            "warning roster.csv:10",
        ];
        assert_eq!(notices, expected);
    }

    #[test]
    fn an_id_that_was_saved_as_a_number_is_mended_or_refused() {
        let (rows, notices) =
            read_all(b"id;name\n2027001.0;Ann\n2027002,00;Bob\n12e4;Cho\n2027001;Ann\n");
        assert_eq!(rows, ["2027001=Ann", "2027002=Bob", "12e4=Cho"]);
        assert_eq!(notices, ["warning roster.csv:5"]);
        for id in ["2.027E+06", "2.027e+06", "2,027E+06", "2.027E6", "2E+06"] {
            let read = read_all(format!("id;name\n{id};Ann\n").as_bytes());
            assert_eq!(
                read,
                (vec![], vec!["error roster.csv:2".to_owned()]),
                "{id}"
            );
        }
    }

    #[test]
    fn a_row_keeps_its_team_in_every_column() {
        let bytes = "id,name,조,Final  Project,lab,\na,Ann,Otters,7,-,\n".as_bytes();
        let roster = read(&ShownPath::new("roster.csv"), bytes, Region::default());
        assert_eq!(
            roster.team_columns,
            ["team", "조", "final project", "lab"].map(TeamColumn::new)
        );
        let team = |title| {
            roster.rows[0]
                .teams
                .get(&TeamColumn::new(title))
                .map(String::as_str)
        };
        assert_eq!(
            ["team", "final project", "lab"].map(team),
            [Some("Otters"), Some("7"), None]
        );
    }

    #[test]
    fn no_header_is_an_error() {
        assert_eq!(
            read_all(b"007,Ann\n"),
            (vec![], vec!["error roster.csv".to_owned()])
        );
    }
}
