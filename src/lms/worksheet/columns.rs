//! Finds what each column of a worksheet holds. A column is found by its header if that is in a
//! language that we know, and otherwise by its cells and its position where that is possible.

use anyhow::{Context, Result, ensure};

use super::{NO_DATE, number, number_of};
use crate::lms::sheet::Row;
use crate::text;

const GRADE_HEADERS: [&str; 12] = [
    "grade",
    "성적",
    "점수",
    "bewertung",
    "note",
    "calificación",
    "nota",
    "valutazione",
    "cijfer",
    "оценка",
    "評点",
    "成绩",
];
const GROUP_HEADERS: [&str; 8] = [
    "group", "그룹", "모둠", "gruppe", "groupe", "grupo", "gruppo", "groep",
];
const ID_HEADERS: [&str; 7] = [
    "id number",
    "학번",
    "id 번호",
    "id-nummer",
    "número de id",
    "username",
    "사용자 아이디",
];
const SCALE_HEADERS: [&str; 6] = ["scale", "척도", "skala", "barème", "escala", "scala"];
const STATUS_HEADERS: [&str; 5] = ["status", "상태", "statut", "estado", "stato"];
const CAN_CHANGE_HEADERS: [&str; 1] = ["grade can be changed"];
const SUBMITTED_AT_HEADERS: [&str; 2] = ["last modified (submission)", "마지막 수정됨(제출)"];
const GRADED_AT_HEADERS: [&str; 2] = ["last modified (grade)", "마지막 수정됨(성적)"];
const COMMENT_HEADERS: [&str; 2] = ["feedback comments", "피드백 코멘트"];
pub const NAME_COLUMN: usize = 1;

/// The position of each column.
pub struct Columns {
    /// `None` under blind marking, where the status comes straight after the identifier.
    pub name: Option<usize>,
    /// The columns that may hold a roster id: the ID number and the username.
    pub ids: Vec<usize>,
    pub status: Option<usize>,
    pub group: Option<usize>,
    pub grade: usize,
    pub can_change: Option<usize>,
    pub submitted_at: Option<usize>,
    pub graded_at: Option<usize>,
    pub comments: Option<usize>,
}

impl Columns {
    /// `rows` must not be empty. `grade_header` is the teacher's choice of the column for grades.
    pub fn find(header: &Row, rows: &[Row], grade_header: Option<&str>) -> Result<Self> {
        let participants: Vec<_> = rows.iter().filter(|row| number_of(row).is_some()).collect();
        let grade = grade_column(header, &participants, grade_header).with_context(|| {
            format!(
                "cannot tell which column holds the grade; name one with --grade-column: {}",
                text::list(&header.cells, 30)
            )
        })?;
        ensure!(
            !is_scale(header, &participants, grade + 1),
            "this assignment is graded on a scale, which takes no points; set its grade type to Point, and download it again"
        );

        // In every language, a worksheet ends with the date of the submission, the date of the grade
        // and, if the assignment takes them, the comments.
        let mut dates = (grade + 1..header.cells.len())
            .rev()
            .filter(|column| participants.iter().all(|row| is_date(row.cell(*column))));
        let last_date = dates.next();
        let earlier_date = dates.next();
        let graded_at = header.find_column(&GRADED_AT_HEADERS).or(last_date);
        let after_dates = graded_at
            .map(|column| column + 1)
            .filter(|column| !header.cell(*column).is_empty());
        let status = header.find_column(&STATUS_HEADERS);
        let ids = ID_HEADERS.iter().filter_map(|it| header.find_column(&[it]));
        Ok(Self {
            name: (status != Some(NAME_COLUMN)).then_some(NAME_COLUMN),
            ids: ids.collect(),
            status,
            group: header.find_column(&GROUP_HEADERS),
            grade,
            can_change: header.find_column(&CAN_CHANGE_HEADERS),
            submitted_at: header.find_column(&SUBMITTED_AT_HEADERS).or(earlier_date),
            graded_at,
            comments: (header.find_column(&COMMENT_HEADERS).or(after_dates))
                .filter(|column| *column != grade),
        })
    }
}

/// Finds the column for grades: by the header that the teacher chose, or else by a known header, or
/// else by its position.
fn grade_column(header: &Row, participants: &[&Row], chosen: Option<&str>) -> Option<usize> {
    if let Some(chosen) = chosen {
        return header.find_column(&[chosen]);
    }
    // In every language, the grade's column is followed by the maximum grade, which is the same
    // decimal number in every row.
    let is_maximum = |column: usize| {
        let first = participants[0].cell(column);
        first.contains(['.', ','])
            && number(first).is_some()
            && participants.iter().all(|row| row.cell(column) == first)
    };
    let holds_grades = |column: usize| {
        participants
            .iter()
            .all(|row| row.cell(column).is_empty() || number(row.cell(column)).is_some())
    };
    let before_maximum =
        || (1..header.cells.len()).rfind(|column| is_maximum(column + 1) && holds_grades(*column));
    header.find_column(&GRADE_HEADERS).or_else(before_maximum)
}

/// Whether the column lists the steps of a scale. Such a column has one step on each line, and is
/// the same in every row.
fn is_scale(header: &Row, participants: &[&Row], column: usize) -> bool {
    let steps = participants[0].cell(column);
    header.find_column(&SCALE_HEADERS) == Some(column)
        || participants.len() > 1
            && steps.lines().count() > 1
            && participants.iter().all(|row| row.cell(column) == steps)
}

/// Whether a cell holds the dash that stands for no date, or has a year and other numbers beside it.
fn is_date(cell: &str) -> bool {
    let numbers = || {
        let parts = cell.split(|letter: char| !letter.is_ascii_digit());
        parts.filter(|digits| !digits.is_empty())
    };
    cell == NO_DATE || numbers().count() >= 4 && numbers().any(|digits| digits.len() == 4)
}
