//! Warnings for the teacher about grades and settings that may not be what the teacher meant.

use std::collections::HashSet;

use super::Course;
use super::personal::Unavailable;
use crate::config::{Adjustment, Place, Source, Written};
use crate::grading::{Concern, ProblemRecord};
use crate::intake::{Enrolment, MAX_TEAM_MEMBERS, Team};
use crate::model::{Message, Moment, Notice, ShownPath, Student, StudentId};
use crate::names::{TeamColumn, label_key};
use crate::problems::ProblemFolder;
use crate::text;

/// The notices about one student's grade on one problem.
pub fn about_student(
    course: &Course,
    problem: &ProblemFolder,
    student: &StudentId,
    record: &ProblemRecord,
) -> Vec<Notice> {
    let paths = &course.config.paths;
    let id = &problem.id;
    let notices = record.concerns.iter().filter_map(|concern| match concern {
        Concern::JudgeFault(cause) => {
            let cause = cause.as_ref().map(ToString::to_string).unwrap_or_default();
            Some(Notice::error(paths.shown(&problem.path), Message::NotJudged { cause }))
        }
        Concern::OtherKind => {
            let (handed_in, setting) = if problem.takes_programs() { ("output files", "outputs") } else { ("programs", "programs") };
            let message = format!(
                "some students have handed in only {handed_in}, which earn nothing since `accepts` was changed. To count them \
                 again, set accepts = \"{setting}\"; nothing is lost. To take both kinds, make a second problem"
            );
            Some(Notice::warning(problem.settings_path.clone(), message))
        }
        Concern::LateByCtime(ctime) if *ctime > course.store.created => None,
        Concern::LateByCtime(_) => Some(Notice::warning(
            paths.shown(&paths.submissions),
            format!(
                "files for {id} were already late when the judge first ran here. If they were copied in after the deadline, set \
                 `trust_mtime = true` under [class] in config.toml"
            ),
        )),
        Concern::MayBeOnTime => {
            let message = format!(
                "{student} has an extension, and the download marks their file late without saying when it came, so it counts as \
                 late. If it came in time, set `waive_late = true` under [students.\"{student}\"]"
            );
            Some(Notice::warning(problem.settings_path.clone(), message))
        }
        Concern::DaysLateUnknown => {
            let message = format!(
                "the download marks {student}'s work for {id} late without saying when it came, so it counts as one day late. If \
                 it came later than that, set the score with `dropjudge grant {student} {id} --points N`"
            );
            (record.terms.points.is_none()).then(|| Notice::warning(problem.settings_path.clone(), message))
        }
        Concern::Misled { .. } if record.terms.points.is_some() => None,
        Concern::Misled { target, right } => {
            let subject = target.case().map_or(id.to_string(), |case| format!("{id}/{case}"));
            let message = format!(
                "{student} was told that a right answer for {subject} was wrong (id {} in `dropjudge history`), and the attempt \
                 that counts is wrong. To make up for it, set `points` under [students.\"{student}\"]",
                right.0
            );
            Some(Notice::warning(problem.settings_path.clone(), message))
        }
    });
    let is_unscored = record
        .cases
        .iter()
        .any(|case| !case.is_scored && problem.settings.personal.contains(&case.id));
    let unscored = is_unscored.then(|| {
        let message = "some personal cases were made after their student's deadline, so they earn and cost nothing. To score them, \
                       move the deadline. If config.toml names a `roster`, every student's cases are made at the start";
        Notice::warning(problem.settings_path.clone(), message)
    });
    notices
        .chain(unscored)
        .map(|notice| notice.about(id))
        .collect()
}

pub fn about_early_work(problem: &ProblemFolder, student: &StudentId, opens: Moment) -> Notice {
    let message = format!(
        "{student} has handed in work for {}, which does not open until {opens}. The work is stored, and will be graded \
         then. Check whether they could see the problem early",
        problem.id
    );
    Notice::warning(problem.settings_path.clone(), message).about(&problem.id)
}

pub fn about_work_before_start(problem: &ProblemFolder, student: &StudentId) -> Notice {
    let message = format!(
        "{student} has handed in work for {}, which is timed, without starting it. The work is stored, and will be graded \
         once they start on the portal. Check whether they could see the problem early",
        problem.id
    );
    Notice::warning(problem.settings_path.clone(), message).about(&problem.id)
}

/// The notice that personal cases are missing. It names no student, so that the identical notices
/// for many students merge into one.
pub fn about_personal_cases(problem: &ProblemFolder, reason: &Unavailable) -> Notice {
    let path = problem.settings_path.clone();
    let notice = match reason {
        Unavailable::Waiting => Notice::warning(
            path,
            "personal cases are still being made, so some students have no results for this problem yet",
        ),
        Unavailable::Fault(cause) => Notice::error(
            path,
            format!(
                "some students have no results for this problem, because their personal cases could not be made: {cause}"
            ),
        ),
    };
    notice.about(&problem.id)
}

/// Warnings about the problem's tables for single students, `[students."…"]`.
pub fn about_adjustments(problem: &ProblemFolder, enrolment: &Enrolment) -> Vec<Notice> {
    let mut adjusted = HashSet::new();
    let mut notices = Vec::new();
    for table in &problem.settings.adjustments {
        let id = enrolment.meant_by(&table.student);
        let messages = match enrolment.students.get(&id) {
            None if enrolment.dropped.contains_key(&id) => Vec::new(),
            None => vec![format!(
                "this does nothing, as {}",
                enrolment.why_not_found(&table.student)
            )],
            Some(_) if !adjusted.insert(id.clone()) => {
                vec![format!(
                    "this does nothing, as another table is for {id} too; merge the two"
                )]
            }
            Some(enrolled) => {
                let warnings = [
                    too_many_points(problem, table, &id),
                    early_deadline(problem, table, &enrolled.student),
                ];
                warnings.into_iter().flatten().collect()
            }
        };
        let warning = |message| Notice::warning(problem.settings_path.clone(), message);
        notices.extend(
            messages
                .into_iter()
                .map(|message| warning(message).at_line(table.line).about(&problem.id)),
        );
    }
    notices
}

fn too_many_points(
    problem: &ProblemFolder,
    table: &Adjustment,
    student: &StudentId,
) -> Option<String> {
    let worth = problem.problem.points;
    let points = table.points.filter(|points| *points > worth)?;
    Some(format!(
        "{student} is given {points} points, and the problem is worth only {worth}. Unless that is meant as a bonus, lower `points`"
    ))
}

/// Warns if a student's own deadline is earlier than the usual one. This mostly happens when the
/// class's deadline is moved past an extension that was given before.
fn early_deadline(
    problem: &ProblemFolder,
    table: &Adjustment,
    student: &Student,
) -> Option<String> {
    let section = student
        .section
        .as_deref()
        .and_then(|name| problem.settings.written.section(name));
    let own = table.deadline?;
    let usual = problem
        .settings
        .written
        .deadline_for(section)
        .map(|usual| usual.value)
        .filter(|usual| own.at < usual.at)?;
    let whose = if section.is_some_and(|it| it.deadline.is_some()) {
        "their section's"
    } else {
        "the class's"
    };
    Some(format!(
        "{}'s own deadline, {own}, holds although it is earlier than {whose}, {usual}. If they are not meant to have \
         less time, remove `deadline` from this table or move it later",
        student.id
    ))
}

pub fn about_sections(problem: &ProblemFolder, enrolment: &Enrolment) -> Vec<Notice> {
    let notices = problem
        .settings
        .written
        .sections
        .iter()
        .filter_map(|section| {
            let Written {
                value: name,
                source,
            } = &section.name;
            let known = || {
                enrolment
                    .directory
                    .roster()
                    .iter()
                    .filter_map(|row| row.section.as_deref())
            };
            if known().any(|known| label_key(known) == label_key(name)) {
                return None;
            }
            let remedy = text::nearest(name, known())
                .map_or("give the roster a `section` column".into(), |nearest| {
                    format!("did you mean `{nearest}`?")
                });
            let message =
                format!("this does nothing, as nobody is in the section `{name}`; {remedy}");
            Some(about_setting(source.warning(message), source, problem))
        });
    notices.collect()
}

pub fn about_teams(problem: &ProblemFolder, enrolment: &Enrolment) -> Vec<Notice> {
    let Some(Written {
        value: Some(column),
        source,
    }) = &problem.settings.written.teams
    else {
        return Vec::new();
    };
    let path = &*source.path;
    let teams: Vec<_> = enrolment
        .teams
        .iter()
        .filter(|team| team.column == *column)
        .collect();
    if teams.is_empty() {
        let notice = why_no_teams(column, &enrolment.team_columns, path);
        return vec![about_setting(notice.at_line(source.line), source, problem)];
    }
    let notices = teams.into_iter().filter_map(|team| {
        let Team { name, members, .. } = &**team;
        let sections: HashSet<_> = members.iter().filter_map(|member| member.section.as_deref().map(label_key)).collect();
        if !team.is_usable() {
            let message = format!("the team `{name}` has more than {MAX_TEAM_MEMBERS} members, so each member is graded alone; correct the team names in the roster");
            return Some(Notice::error(path.clone(), message));
        }
        let message = format!("the team `{name}` has members in several sections. If each section has its own team of that name, give those teams different names in the roster");
        (sections.len() > 1).then(|| Notice::warning(path.clone(), message))
    });
    notices
        .map(|notice| about_setting(notice, source, problem))
        .collect()
}

/// Ties a notice to the problem, unless it is about a line that several problems share. The same
/// notice from each of those problems then merges into one.
fn about_setting(notice: Notice, source: &Source, problem: &ProblemFolder) -> Notice {
    match source.place {
        Place::Problem => notice.about(&problem.id),
        Place::Set(_) | Place::Defaults => notice,
    }
}

/// Explains why a problem's column of teams has no teams. If the teams just have not been formed
/// yet, this is a warning. If the problem names a column other than `team` that the roster lacks,
/// it is an error, since the name is probably misspelled.
fn why_no_teams(column: &TeamColumn, known: &[TeamColumn], path: &ShownPath) -> Notice {
    let is_known = known.contains(column);
    if is_known || *column == TeamColumn::usual() {
        let remedy = if is_known {
            format!("fill in the roster's `{column}` column")
        } else {
            format!("give the roster a `{column}` column")
        };
        return Notice::warning(
            path.clone(),
            format!("`teams` does nothing, as nobody has a team; {remedy}"),
        );
    }
    let remedy = match text::nearest(column.as_str(), known.iter().map(TeamColumn::as_str)) {
        Some(nearest) => format!("did you mean `{}`?", TeamColumn::new(nearest)),
        None => "add that column to the `roster` that config.toml names".into(),
    };
    let message = format!(
        "the roster has no column `{column}` of teams, so each student is graded alone; {remedy}"
    );
    Notice::error(path.clone(), message)
}
