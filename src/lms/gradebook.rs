//! Writes the scores as a CSV table, for a spreadsheet or for Canvas.

use std::collections::HashMap;

use super::Accounts;
use super::sheet::{self, as_text};
use crate::model::{Points, SetId, Student};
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
    pub columns: Vec<GradebookColumn>,
    pub rows: Vec<GradebookRow>,
    pub has_roster: bool,
}

/// A problem, or a whole set.
pub struct GradebookColumn {
    pub title: String,
    pub worth: f64,
    pub set: Option<SetId>,
}

pub struct GradebookRow {
    pub student: Student,
    /// Whether the student has handed in anything for any of the gradebook's problems.
    pub has_handed_in: bool,
    /// The student's points in each column, or `None` where they are excused.
    pub points: Vec<Option<f64>>,
}

/// An exported file, with its warnings.
pub struct Export {
    pub bytes: Vec<u8>,
    /// What the teacher should check before uploading.
    pub warnings: Vec<String>,
}

impl GradebookRow {
    pub fn total(&self) -> f64 {
        Points::rounded(self.points.iter().flatten().sum()).as_f64()
    }

    /// Whether there is anything to send to an LMS. A student who has handed in nothing may still
    /// have been given points, or have been excused.
    pub fn has_grade(&self) -> bool {
        self.has_handed_in || self.total() > 0.0 || self.is_excused()
    }

    /// Whether the student is excused in every column.
    pub fn is_excused(&self) -> bool {
        !self.points.is_empty() && self.points.iter().all(Option::is_none)
    }

    /// `excused` is what to write where the student is excused.
    fn cells(&self, leading: &[&str], excused: &str) -> Vec<String> {
        let cell = |points: &Option<f64>| points.map_or(excused.into(), |it| it.to_string());
        leading
            .iter()
            .map(|cell| as_text(cell).into())
            .chain(self.points.iter().map(cell))
            .collect()
    }
}

impl Gradebook {
    /// Adds up the columns of each set. A student is excused from a set only if they are excused from
    /// all of it.
    pub fn by_set(mut self) -> Self {
        let groups = self.column_groups();
        for row in &mut self.rows {
            let sum = |group: &Vec<usize>| {
                let points = group.iter().filter_map(|at| row.points[*at]);
                points.reduce(|a, b| Points::rounded(a + b).as_f64())
            };
            row.points = groups.iter().map(sum).collect();
        }
        let merged = groups.iter().map(|group| {
            let GradebookColumn { title, set, .. } = &self.columns[group[0]];
            let worth = group.iter().map(|at| self.columns[*at].worth).sum();
            GradebookColumn {
                title: set.as_ref().map_or(title.as_str(), SetId::as_str).into(),
                worth: Points::rounded(worth).as_f64(),
                set: set.clone(),
            }
        });
        self.columns = merged.collect();
        self
    }

    /// Warns of the students who are excused from only a part of some set. Their sum for that set is
    /// out of fewer points, which its column cannot show.
    pub fn warning_about_partly_excused_sets(&self) -> Option<String> {
        let groups = self.column_groups();
        let affected = self.rows.iter().filter(|row| {
            let has = |group: &[usize], is_excused| {
                group
                    .iter()
                    .any(|at| row.points[*at].is_none() == is_excused)
            };
            groups
                .iter()
                .any(|group| has(group, true) && has(group, false))
        });
        let names = text::list(affected.map(|row| &row.student.id), 10);
        (!names.is_empty()).then(|| {
            format!("{names}: excused from only part of a set, whose column is still out of the whole set's points; scale that grade by hand")
        })
    }

    /// The positions of each set's columns, and of each column that is in no set.
    fn column_groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (at, column) in self.columns.iter().enumerate() {
            let is_own = |group: &&mut Vec<usize>| {
                column.set.is_some() && self.columns[group[0]].set == column.set
            };
            match groups.iter_mut().find(is_own) {
                Some(group) => group.push(at),
                None => groups.push(vec![at]),
            }
        }
        groups
    }

    /// The table for a spreadsheet: one row for each student, and one column for each problem.
    pub fn csv(&self) -> Vec<u8> {
        let has_sections = self.rows.iter().any(|row| row.student.section.is_some());
        let leading = if self.has_roster {
            3 + usize::from(has_sections)
        } else {
            1
        };
        let titles = self.columns.iter().map(|column| column.title.as_str());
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
            let mut cells = row.cells(
                &[student.as_str(), id, name, section.as_deref().unwrap_or("")][..leading],
                "",
            );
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
            .columns
            .iter()
            .map(|column| match as_text(&column.title) {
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
            .chain(self.columns.iter().map(|column| column.worth.to_string()))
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
            row.cells(
                &[
                    name.as_deref().unwrap_or(student.as_str()),
                    id.unwrap_or(""),
                    section.as_deref().unwrap_or(""),
                ],
                "EX",
            )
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
