//! Reads the ledger, as `dropjudge changes` prints it.

use serde::Deserialize;

use super::Course;

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Change {
    pub id: i64,
    pub student: String,
    pub problem: String,
    pub before: Option<f64>,
    pub after: f64,
    pub causes: Vec<String>,
    pub held: bool,
}

impl Course {
    /// `options` follow the command's name.
    #[track_caller]
    pub fn changes(&self, options: &str) -> Vec<Change> {
        serde_json::from_value(self.json(&format!("changes {options}"))["changes"].take()).unwrap()
    }

    /// Each change as `student problem before>after causes`, and then `held` if it is.
    #[track_caller]
    pub fn change_lines(&self, options: &str) -> Vec<String> {
        let line = |change: Change| {
            let Change {
                student,
                problem,
                before,
                after,
                causes,
                held,
                ..
            } = change;
            let before = before.map_or("-".into(), |before: f64| before.to_string());
            let causes = causes.join("+");
            format!(
                "{student} {problem} {before}>{after} {causes}{}",
                if held { " held" } else { "" }
            )
        };
        self.changes(options).into_iter().map(line).collect()
    }

    /// The changes that need review or are held, in the order of the students.
    #[track_caller]
    pub fn to_review(&self) -> Vec<String> {
        let mut lines = self.change_lines("");
        lines.sort_by_key(|line| line.split(' ').next().map(str::to_owned));
        lines
    }
}
