//! Writes the scores as a CSV table, for a spreadsheet or for Canvas.

use std::collections::HashMap;

use super::Accounts;
use super::sheet::{self, as_text};
use crate::model::{Points, ProblemId, Student};
use crate::text;

/// The column titles that have a special meaning to Canvas. A problem with one of these names gets
/// ` problem` added to its title.
const CANVAS_COLUMNS: [&str; 9] = [
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Section",
    "Integration ID",
    "Root Account",
];

pub struct Gradebook {
    /// Each problem, with the points that it is worth.
    pub problems: Vec<(ProblemId, f64)>,
    pub rows: Vec<GradebookRow>,
    pub has_roster: bool,
}

pub struct GradebookRow {
    pub student: Student,
    /// Whether the student has handed in anything for any of the gradebook's problems.
    pub has_handed_in: bool,
    /// The student's points for each problem, in the order of [`Gradebook::problems`].
    pub points: Vec<f64>,
}

/// An exported file, with its warnings.
pub struct Export {
    pub bytes: Vec<u8>,
    /// What the teacher should check before uploading.
    pub warnings: Vec<String>,
}

impl GradebookRow {
    pub fn total(&self) -> f64 {
        Points::rounded(self.points.iter().sum()).as_f64()
    }

    fn cells(&self, leading: &[&str]) -> Vec<String> {
        leading
            .iter()
            .map(|cell| as_text(cell).into())
            .chain(self.points.iter().map(f64::to_string))
            .collect()
    }
}

impl Gradebook {
    /// The table for a spreadsheet: one row for each student, and one column for each problem.
    pub fn csv(&self) -> Vec<u8> {
        let has_sections = self.rows.iter().any(|row| row.student.section.is_some());
        let leading = if self.has_roster {
            3 + usize::from(has_sections)
        } else {
            1
        };
        let titles = self.problems.iter().map(|(problem, _)| problem.as_str());
        let header = ["student", "id", "name", "section"]
            .into_iter()
            .take(leading)
            .chain(titles)
            .chain(["total"]);
        let rows = self.rows.iter().map(|row| {
            let Student {
                id: student,
                name,
                section,
                ..
            } = &row.student;
            let (id, name) = name
                .as_deref()
                .map_or(("", ""), |name| (student.as_str(), name));
            let mut cells = row
                .cells(&[student.as_str(), id, name, section.as_deref().unwrap_or("")][..leading]);
            cells.push(row.total().to_string());
            cells
        });
        sheet::write(
            [header.map(|title| as_text(title).into()).collect()]
                .into_iter()
                .chain(rows),
        )
    }

    /// The table in the format that Canvas imports, which matches rows to students by `ID`.
    pub fn canvas(&self, accounts: &Accounts) -> Export {
        let titles = self
            .problems
            .iter()
            .map(|(problem, _)| match as_text(problem.as_str()) {
                title if CANVAS_COLUMNS.contains(&&*title) => format!("{title} problem"),
                title => title.into(),
            });
        let header = ["Student", "ID", "Section"]
            .map(String::from)
            .into_iter()
            .chain(titles)
            .collect();
        let possible = ["Points Possible", "", ""].map(String::from).into_iter();
        let possible = possible
            .chain(self.problems.iter().map(|(_, points)| points.to_string()))
            .collect();

        let ids: Vec<_> = self
            .rows
            .iter()
            .map(|row| canvas_id(&row.student, accounts))
            .collect();
        let mut uses = HashMap::<_, usize>::new();
        ids.iter()
            .flatten()
            .for_each(|id| *uses.entry(*id).or_default() += 1);
        let rows = self.rows.iter().zip(&ids).map(|(row, id)| {
            let Student {
                id: student,
                name,
                section,
                ..
            } = &row.student;
            row.cells(&[
                name.as_deref().unwrap_or(student.as_str()),
                id.unwrap_or(""),
                section.as_deref().unwrap_or(""),
            ])
        });
        let whose = |is_meant: &dyn Fn(Option<&str>) -> bool| {
            let rows = self.rows.iter().zip(&ids).filter(|(_, id)| is_meant(**id));
            Some(text::list(rows.map(|(row, _)| &row.student.id), 10))
                .filter(|names| !names.is_empty())
        };
        let warnings = [
            whose(&|id| id.is_none())
                .map(|who| format!("no Canvas id is known for {who}; fill in their `ID` before uploading")),
            whose(&|id| id.is_some_and(|id| uses[id] > 1)).map(|who| {
                format!(
                    "some of {who} share a Canvas id; use an alias to join the folders that belong to one student"
                )
            }),
        ];
        Export {
            bytes: sheet::write([header, possible].into_iter().chain(rows)),
            warnings: warnings.into_iter().flatten().collect(),
        }
    }
}

/// The student's Canvas user id: the number at the end of one of their folders' names, or else
/// their id on the roster. Only a student on the roster has a `name`.
fn canvas_id<'a>(student: &'a Student, accounts: &Accounts) -> Option<&'a str> {
    // Skip a folder that is simply named after the roster id. An id such as `cs_41` ends in a
    // number that is not a Canvas id.
    let folders = student
        .folders
        .iter()
        .filter(|folder| student.name.is_none() || folder.as_str() != student.id.as_str());
    folders
        .filter_map(|folder| accounts.in_canvas(folder))
        .next()
        .or(student.name.as_ref().map(|_| student.id.as_str()))
}
