//! The output of `dropjudge rejudge`: which verdicts and scores changed when programs ran again.

use std::collections::HashMap;

use super::{Ink, Table, Tone};
use crate::report::Class;
use crate::text::{count, list};

pub fn rejudged(programs: usize, before: &Class, after: &Class, ink: Ink) -> String {
    let before: HashMap<_, _> = before
        .students
        .iter()
        .map(|view| (&view.student.id, view))
        .collect();
    let mut table = Table::default();
    let mut changed = 0;
    for (student, now) in after
        .students
        .iter()
        .flat_map(|view| view.problems.iter().map(|it| (&view.student.id, it)))
    {
        let Some(then) = before.get(student).and_then(|view| view.problem(&now.id)) else {
            continue;
        };
        let cases = then
            .cases
            .iter()
            .zip(&now.cases)
            .filter(|(then, now)| then.verdict != now.verdict);
        let cases = list(
            cases.map(|(then, now)| format!("{} {} → {}", now.id, then.verdict, now.verdict)),
            3,
        );
        if !cases.is_empty() || then.score.points != now.score.points {
            changed += 1;
            let points = format!("{} → {} points", then.score.points, now.score.points);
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
