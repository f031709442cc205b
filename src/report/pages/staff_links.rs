//! The links between the dashboard's pages of figures, cases and attempts.

use super::{Frame, url_encoded};
use crate::model::{AttemptId, CaseId, ProblemId, StudentId};

impl Frame<'_> {
    pub(super) fn figures_link(
        &self,
        problem: Option<&ProblemId>,
        section: Option<&str>,
    ) -> String {
        let problem = problem.map(ProblemId::as_str);
        self.staff_link("figures", &[("problem", problem), ("section", section)])
    }

    /// Returns the link to a case's input and answer. A personal case needs its `student`.
    pub(super) fn case_link(
        &self,
        problem: &ProblemId,
        case: &CaseId,
        student: Option<&StudentId>,
    ) -> String {
        let query = [
            ("id", student.map(StudentId::as_str)),
            ("problem", Some(problem.as_str())),
            ("case", Some(case.as_str())),
        ];
        self.staff_link("case", &query)
    }

    /// Returns the link to the class page, filtered to the students who got a case wrong.
    pub(super) fn failures_link(
        &self,
        problem: &ProblemId,
        case: &CaseId,
        section: Option<&str>,
    ) -> String {
        let case = format!("{problem}/{case}");
        self.staff_link("./", &[("case", Some(&case)), ("section", section)]) + "#students"
    }

    /// Returns the link to the page with an attempt's results and files.
    pub(super) fn work_link(&self, student: &StudentId, AttemptId(attempt): &AttemptId) -> String {
        let attempt = attempt.to_string();
        let query = [("id", Some(student.as_str())), ("attempt", Some(&attempt))];
        self.staff_link("work", &query)
    }

    fn staff_link(&self, path: &str, query: &[(&str, Option<&str>)]) -> String {
        let mut link = format!("{path}?");
        for (name, value) in query {
            link.extend(value.map(|value| format!("{name}={}&", url_encoded(value))));
        }
        link + "token=" + self.token().unwrap_or_default()
    }
}
