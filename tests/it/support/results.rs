//! Reads verdicts, points and notices out of the JSON results.

use std::collections::BTreeMap;

use serde_json::Value;

/// The JSON results of a class or of one student. A row is the result of one student on one case,
/// and its key is `student/problem/case`.
pub struct Results(pub Value);

impl Results {
    /// Parses results. Anything but JSON panics, an empty text included.
    #[track_caller]
    pub fn parse(json: &str) -> Self {
        match serde_json::from_str(json) {
            Ok(value) => Self(value),
            Err(error) => panic!("the results are not JSON ({error}): {json:?}"),
        }
    }

    pub fn rows(&self) -> BTreeMap<String, &Value> {
        let key = |row: &Value| {
            ["student", "problem", "case"]
                .map(|field| row[field].as_str().unwrap())
                .join("/")
        };
        self.all("results").map(|row| (key(row), row)).collect()
    }

    /// Returns the row with this key, or JSON null if there is none.
    pub fn row(&self, key: &str) -> Value {
        self.rows().remove(key).cloned().unwrap_or_default()
    }

    /// Returns each row as a text such as `ann/1941/1 AC`, sorted by key.
    pub fn verdicts(&self) -> Vec<String> {
        self.rows()
            .iter()
            .map(|(key, row)| format!("{key} {}", row["verdict"].as_str().unwrap()))
            .collect()
    }

    /// Returns the codes of the hints in one row.
    pub fn hints(&self, key: &str) -> Vec<String> {
        let row = self.row(key);
        row["hints"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hint| hint["code"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Returns a student's points, added up over all problems. Panics if the student has no score
    /// at all, so that an absent student cannot be taken for a student with 0 points.
    #[track_caller]
    pub fn points(&self, student: &str) -> f64 {
        let points: Vec<f64> = self
            .all("scores")
            .filter(|score| score["student"] == student)
            .map(|score| score["points"].as_f64().unwrap())
            .collect();
        assert!(!points.is_empty(), "{student} has no score in {}", self.0);
        points.iter().sum()
    }

    /// Returns the points for each pair of a student and a problem.
    pub fn scores(&self) -> BTreeMap<(String, String), f64> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let entry = |row: &Value| {
            (
                (text(&row["student"]), text(&row["problem"])),
                row["points"].as_f64().unwrap(),
            )
        };
        self.all("scores").map(entry).collect()
    }

    /// Returns the notices as text, with one line for each in the form `level path:line: message`.
    pub fn notices(&self) -> String {
        let line = |notice: &Value| {
            let [level, path, message] =
                ["level", "path", "message"].map(|field| notice[field].as_str().unwrap());
            format!(
                "{level} {path}{}: {message}\n",
                notice["line"]
                    .as_u64()
                    .map(|line| format!(":{line}"))
                    .unwrap_or_default()
            )
        };
        self.all("notices").map(line).collect()
    }

    fn all(&self, field: &str) -> impl Iterator<Item = &Value> {
        match self.0[field].as_array() {
            Some(items) => items.iter(),
            None => panic!("there is no list `{field}` in {}", self.0),
        }
    }
}
