//! Tells the staff what a grant has done.

use std::fmt::Write;

use anyhow::Result;

use crate::intake::Enrolled;
use crate::judge::Course;
use crate::model::{Grant, Scope};
use crate::report::Class;

/// Says what the grant gives, and which of the student's deadlines it has moved.
pub fn confirmation(course: &Course, student: &Enrolled, grant: &Grant) -> Result<String> {
    let Grant {
        id, effects, scope, ..
    } = grant;
    let mut said = format!(
        "Grant {id} gives {} {effects} for {scope}.\n",
        student.student.id
    );
    let allowances = course.allowances(student)?;
    for problem in course
        .problems_in(scope)
        .into_iter()
        .filter(|_| *scope != Scope::WholeTerm)
    {
        let with = course.circumstances(problem, student, &allowances);
        let without = with.with_grants(|it| it.id != *id);
        let [now, before] = [with, without].map(|it| problem.settings.terms(&it).policy.deadline);
        if let Some(deadline) = now.filter(|_| now != before) {
            _ = writeln!(said, "Their deadline for {} is now {deadline}.", problem.id);
        }
    }
    Ok(said)
}

/// Warnings about a grant for a problem or a set that does less than it seems to.
pub fn parts_without_effect(
    course: &Course,
    student: &Enrolled,
    grant: &Grant,
) -> Result<Vec<String>> {
    let Grant {
        id, effects, scope, ..
    } = grant;
    if *scope == Scope::WholeTerm {
        return Ok(Vec::new());
    }
    let allowances = course.allowances(student)?;
    let mut moves_a_deadline = false;
    let mut has_limit = false;
    let mut is_timed = false;
    for problem in course.problems_in(scope) {
        let with = course.circumstances(problem, student, &allowances);
        let without = with.with_grants(|it| it.id != *id);
        let [now, before] = [with, without].map(|it| problem.settings.terms(&it).policy);
        moves_a_deadline |= now.deadline != before.deadline;
        has_limit |= now.max_attempts.is_some();
        is_timed |= problem.settings.is_timed();
    }
    let gives_time = effects.extend.is_some() || effects.deadline.is_some();
    let warnings = [
        (
            gives_time && !moves_a_deadline,
            "moves no deadline for now, as the student has no earlier one there",
        ),
        (
            effects.attempts.is_some() && !has_limit,
            "adds no attempts for now, as there is no `max_attempts`",
        ),
        (
            effects.time_factor.is_some() && !is_timed,
            "multiplies no time for now, as there is no `duration`",
        ),
        (
            effects.slip_days.is_some(),
            "gives slip days, which may be spent on any problem of the term",
        ),
    ];
    let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
    Ok(warnings
        .map(|(_, words)| format!("grant {id} {words}"))
        .collect())
}

/// One line for each score that differs between two results of the class.
pub fn moved_scores(before: &Class, after: &Class) -> String {
    let mut lines = String::new();
    for view in &after.students {
        let student = &view.student.id;
        let Ok(at) = before
            .students
            .binary_search_by_key(&student, |it| &it.student.id)
        else {
            continue;
        };
        for problem in &view.problems {
            let old = before.students[at]
                .problem(&problem.id)
                .map(|it| it.score.points);
            let new = problem.score.points;
            if let Some(old) = old.filter(|old| *old != new) {
                _ = writeln!(
                    lines,
                    "{student}'s score on {} goes from {old} to {new}.",
                    problem.id
                );
            }
        }
    }
    lines
}
