//! The scores as a table, for a spreadsheet or for Canvas.

use super::sheet::{self, as_text};
use crate::model::{Points, ProblemId, StudentId};
use crate::text;

pub struct Gradebook {
    /// Each with the points that it is worth.
    pub problems: Vec<(ProblemId, f64)>,
    pub rows: Vec<GradebookRow>,
    pub has_roster: bool,
}

pub struct GradebookRow {
    pub student: StudentId,
    /// From the roster.
    pub name: Option<String>,
    pub canvas_id: Option<String>,
    pub moodle_ids: Vec<String>,
    /// In the order of the problems.
    pub points: Vec<f64>,
}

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
    pub fn csv(&self) -> Vec<u8> {
        let leading = if self.has_roster { 3 } else { 1 };
        let mut header = self.header(&["student", "id", "name"][..leading]);
        header.push("total".into());
        let rows = self.rows.iter().map(|row| {
            let student = row.student.as_str();
            let (id, name) = row.name.as_deref().map_or(("", ""), |name| (student, name));
            let mut cells = row.cells(&[student, id, name][..leading]);
            cells.push(row.total().to_string());
            cells
        });
        sheet::write([header].into_iter().chain(rows))
    }

    pub fn canvas(&self) -> Export {
        let possible = ["Points Possible", "", ""].map(String::from).into_iter();
        let possible = possible.chain(self.problems.iter().map(|(_, points)| points.to_string())).collect();
        let rows = self.rows.iter().map(|row| {
            row.cells(&[
                row.name.as_deref().unwrap_or(row.student.as_str()),
                row.canvas_id.as_deref().unwrap_or(""),
                "",
            ])
        });
        let bytes =
            sheet::write([self.header(&["Student", "ID", "Section"]), possible].into_iter().chain(rows));
        let unknown =
            text::list(self.rows.iter().filter(|row| row.canvas_id.is_none()).map(|row| &row.student), 10);
        let warning = (!unknown.is_empty())
            .then(|| format!("no Canvas id is known for {unknown}; fill in their `ID` before uploading"));
        Export { bytes, warnings: warning.into_iter().collect() }
    }

    fn header(&self, leading: &[&str]) -> Vec<String> {
        let titles = leading.iter().copied().chain(self.problems.iter().map(|(problem, _)| problem.as_str()));
        titles.map(|title| as_text(title).into()).collect()
    }
}
