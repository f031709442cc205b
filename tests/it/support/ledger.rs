//! Reads the ledger, as `dropjudge changes` prints it.

use serde::Deserialize;

use super::Course;

/// One change of a student's score on a problem. `before` is `None` for a first score.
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
    /// Runs `dropjudge changes` with these options, such as `ann --all`.
    #[track_caller]
    pub fn changes(&self, options: &str) -> Vec<Change> {
        serde_json::from_value(self.json(&format!("changes {options}"))["changes"].take()).unwrap()
    }

    /// Returns each change as a line such as `ann sum 100>0 problem held`: the student, the
    /// problem, the points before and after, the causes joined with `+`, and `held` if the change
    /// is held. A first score has `-` for the points before, as in `->100`.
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

    /// Returns the lines of the changes that need review or are held, sorted by student.
    #[track_caller]
    pub fn to_review(&self) -> Vec<String> {
        let mut lines = self.change_lines("");
        lines.sort_by_key(|line| line.split(' ').next().map(str::to_owned));
        lines
    }
}
