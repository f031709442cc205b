//! Makes, revokes and lists grants.
//!
//! These write to the database directly, so they work whether or not a daemon runs. The caller then
//! asks for a pass, which records and publishes the new scores.

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;

use super::Course;
use crate::intake::Enrolled;
use crate::model::{
    Effects, FolderId, Grant, GrantId, Points, Revocation, Scope, SetId, StudentId,
};
use crate::problems::ProblemFolder;
use crate::text;

/// Each grant makes the student's late work be graded once more, so their number is limited.
const MAX_GRANTS_FOR_A_STUDENT: usize = 200;
const MAX_TEXT_LETTERS: usize = 2000;
const MAX_TIME_FACTOR: f64 = 1000.0;
const MAX_MORE_ATTEMPTS: u32 = 1_000_000;
const MAX_MORE_SLIP_DAYS: u32 = 365;
const MAX_POINTS: f64 = 1_000_000.0;

/// A grant as a member of staff asks for it.
pub struct GrantRequest<'a> {
    pub student: &'a Enrolled,
    /// The name of a problem or a set as it was typed, or `None` for the whole term.
    pub scope: Option<&'a str>,
    pub effects: Effects,
    pub by: &'a str,
    pub reason: &'a str,
}

/// Checks and stores a grant. An `Err` says what is wrong with the request, and nothing is stored.
pub fn grant(course: &Course, request: GrantRequest) -> Result<Grant> {
    let GrantRequest {
        student,
        scope,
        effects,
        by,
        reason,
    } = request;
    let mut scope = scope.map_or(Ok(Scope::WholeTerm), |typed| course.find_scope(typed))?;
    // A set of one problem may share that problem's name, and points then mean the problem.
    if let (Some(_), [only]) = (effects.points, &course.problems_in(&scope)[..])
        && scope != Scope::WholeTerm
    {
        scope = Scope::Problem(only.id.clone());
    }
    check(&effects, &scope, reason)?;
    let allowances = course.allowances(student)?;
    ensure!(
        allowances.grants_of(&student.student.id).len() < MAX_GRANTS_FOR_A_STUDENT,
        "a student may have {MAX_GRANTS_FOR_A_STUDENT} grants at most; revoke some, and give one grant for a set or the term"
    );
    let mut grant = Grant {
        id: GrantId(0),
        student: FolderId::from(&student.student.id),
        scope,
        effects,
        by: by.into(),
        at: Timestamp::now(),
        reason: reason.trim().into(),
        revoked: None,
    };
    grant.id = course.store.write(|to| to.add_grant(&grant))?;
    Ok(grant)
}

fn check(effects: &Effects, scope: &Scope, reason: &str) -> Result<()> {
    ensure!(
        *effects != Effects::default(),
        "this grant gives nothing; add what it is to give, such as --extend 2d"
    );
    ensure!(
        effects.extend.is_none() || effects.deadline.is_none(),
        "--extend and --deadline both give more time; use one of them"
    );
    ensure!(
        effects.points.is_none() || !effects.excuse,
        "an excused problem has no points; use --points or --excuse"
    );
    ensure!(
        effects.points.is_none() || matches!(scope, Scope::Problem(_)),
        "--points is the score of one problem; name the problem"
    );
    ensure!(
        *scope != Scope::WholeTerm || effects.deadline.is_none() && !effects.excuse,
        "--deadline and --excuse are for one problem or set; name it"
    );
    ensure!(
        effects
            .time_factor
            .is_none_or(|factor| (1.0..=MAX_TIME_FACTOR).contains(&factor)),
        "--time-factor must be from 1 to {MAX_TIME_FACTOR}, since a grant never shortens anyone's time"
    );
    ensure!(
        effects
            .attempts
            .is_none_or(|more| (1..=MAX_MORE_ATTEMPTS).contains(&more)),
        "--attempts must be from 1 to {MAX_MORE_ATTEMPTS}"
    );
    ensure!(
        effects
            .slip_days
            .is_none_or(|more| (1..=MAX_MORE_SLIP_DAYS).contains(&more)),
        "--slip-days must be from 1 to {MAX_MORE_SLIP_DAYS}"
    );
    let possible_points = Points::default()..=Points::rounded(MAX_POINTS);
    ensure!(
        effects
            .points
            .is_none_or(|points| possible_points.contains(&points)),
        "--points must be from 0 to {MAX_POINTS}"
    );
    let mut texts = effects.comment.as_deref().into_iter().chain([reason]);
    ensure!(
        texts.all(|words| words.chars().count() <= MAX_TEXT_LETTERS),
        "a reason or a comment may have {MAX_TEXT_LETTERS} letters at most; shorten it"
    );
    Ok(())
}

/// Finds a grant by its id, with the student whom it is for.
pub fn find_grant(course: &Course, id: GrantId) -> Result<(StudentId, Grant)> {
    let found = list_grants(course, None)?
        .into_iter()
        .find(|(_, grant)| grant.id == id);
    found.with_context(|| format!("there is no grant {id}; `dropjudge grants` lists them"))
}

pub fn revoke(course: &Course, grant: &Grant, by: &str) -> Result<()> {
    if let Some(earlier) = &grant.revoked {
        bail!(
            "grant {} was already revoked by {}",
            grant.id,
            text::visible(&earlier.by)
        );
    }
    let revocation = Revocation {
        by: by.into(),
        at: Timestamp::now(),
    };
    course
        .store
        .write(|to| to.revoke_grant(grant.id, &revocation))
}

/// Lists the grants of one student or of everyone, oldest first, including revoked ones. Students
/// and problems have their current names.
pub fn list_grants(course: &Course, wanted: Option<&StudentId>) -> Result<Vec<(StudentId, Grant)>> {
    let mut listed = Vec::new();
    for name in course.store.students_with_grants()? {
        let student = course.enrolment.directory.student(name.as_str());
        if wanted.is_some_and(|wanted| *wanted != student) {
            continue;
        }
        for mut grant in course.store.grants(&name)? {
            if let Scope::Problem(problem) = &mut grant.scope {
                *problem = course.current_name(problem);
            }
            listed.push((student.clone(), grant));
        }
    }
    listed.sort_by_key(|(_, grant)| grant.id);
    Ok(listed)
}

impl Course {
    /// Finds a set or a problem by a name that the teacher typed. A set that has the name of one of
    /// its own problems is meant before that problem.
    pub fn find_scope(&self, typed: &str) -> Result<Scope> {
        let sets = &self.config.rules.sets;
        let set = self.config.rules.set_named(typed).map(|set| &set.id.value);
        match (set, self.catalog.find(typed)) {
            (Some(set), Ok(problem)) if problem.settings.set.as_ref() != Some(set) => {
                bail!("both a set and a problem are called `{set}`; rename the set")
            }
            (Some(set), _) => Ok(Scope::Set(set.clone())),
            (None, Ok(problem)) => Ok(Scope::Problem(problem.id.clone())),
            (None, Err(unknown)) if sets.is_empty() => Err(unknown),
            (None, Err(unknown)) => {
                let names = text::list(sets.iter().map(|set| &set.id.value), 20);
                Err(anyhow!("{unknown} (The sets are {names}.)"))
            }
        }
    }

    pub fn find_set(&self, typed: &str) -> Result<SetId> {
        let rules = &self.config.rules;
        let set = rules.set_named(typed).with_context(|| {
            let remedy = match &rules.sets[..] {
                [] => "config.toml has no [sets.NAME] table".into(),
                sets => format!(
                    "the sets are {}",
                    text::list(sets.iter().map(|it| &it.id.value), 20)
                ),
            };
            format!("there is no set `{}`; {remedy}", text::visible(typed))
        })?;
        Ok(set.id.value.clone())
    }

    pub fn problems_in(&self, scope: &Scope) -> Vec<&ProblemFolder> {
        let folders = self.catalog.folders.iter();
        folders
            .filter(|it| scope.covers(&it.id, it.settings.set.as_ref()))
            .collect()
    }
}
