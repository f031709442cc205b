//! The output of `dropjudge rejudge`: which verdicts and scores changed when programs ran again.

use std::collections::HashMap;

use super::{Ink, Table, Tone};
use crate::model::{CaseId, Points, ProblemId, StudentId};
use crate::report::Class;
use crate::text::{count, list};

/// Each student's result on each problem, as it was before programs ran again.
pub type EarlierResults = HashMap<(StudentId, ProblemId), EarlierResult>;

#[derive(Default)]
pub struct EarlierResult {
    pub points: Points,
    /// The code of each case's verdict, such as `WA`.
    pub verdicts: HashMap<CaseId, String>,
}

pub fn rejudged(programs: usize, before: &EarlierResults, after: &Class, ink: Ink) -> String {
    let mut table = Table::default();
    let mut changed = 0;
    for (student, now) in after
        .students
        .iter()
        .flat_map(|view| view.problems.iter().map(|it| (&view.student.id, it)))
    {
        let Some(then) = before.get(&(student.clone(), now.id.clone())) else {
            continue;
        };
        let cases = now.cases.iter().filter_map(|case| {
            let earlier = then.verdicts.get(&case.id)?;
            let verdict = case.verdict.code();
            (earlier != verdict).then(|| format!("{} {earlier} → {verdict}", case.id))
        });
        let cases = list(cases, 3);
        if !cases.is_empty() || then.points != now.score.points {
            changed += 1;
            let points = format!("{} → {} points", then.points, now.score.points);
            table.add([
                (Tone::Strong, student.to_string()),
                (Tone::Normal, now.id.to_string()),
                (Tone::Normal, points),
                (Tone::Normal, cases),
            ]);
        }
    }
    match changed {
        0 => format!(
            "Ran {} again. Nothing changed.\n",
            count(programs, "program")
        ),
        _ => format!(
            "Ran {} again. {} changed:\n{}",
            count(programs, "program"),
            count(changed, "result"),
            table.render("  ", ink)
        ),
    }
}
