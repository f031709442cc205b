//! Decides whose page a launch opens, and stores what the launch tells about the course.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};

use crate::judge::Course;
use crate::lti::{Launch, Purpose};
use crate::model::message::LaunchRefusal;
use crate::model::platform::{Activity, Column, Member, Person, Role, Services};
use crate::model::{FolderId, StudentId};
use crate::names::Directory;
use crate::names::members::{self, Match};
use crate::store::{PlatformCourseId, Transaction};
use crate::text;

pub struct Admitted {
    pub admission: Admission,
    /// The problem or set that was clicked on, if the launch names one that exists.
    pub activity: Option<Activity>,
    /// Whether anything new was stored about the person, so that the class list must be read again.
    pub has_changed_member: bool,
}

pub enum Admission {
    Student(StudentId),
    Teacher,
    /// `why` is for the teacher.
    Refused {
        refusal: LaunchRefusal,
        why: String,
    },
}

pub fn admit(course: &Course, launch: &Launch) -> Result<Admitted> {
    ensure!(
        launch.person.role != Role::Learner || !course.enrolment.is_roster_unreadable,
        "a learner's launch cannot be matched, because the roster cannot be read"
    );
    let stored = course.store.platform_course(&launch.course)?;
    let columns = stored
        .as_ref()
        .map(|it| course.store.columns(it.id))
        .transpose()?;
    let services = merged(&launch.services, stored.as_ref().map(|it| &it.services));
    course.store.write(|to| {
        let id = match stored.filter(|it| it.services == services) {
            Some(unchanged) => unchanged.id,
            None => to.set_services(&launch.course, &services)?,
        };
        let activity = record_activity(
            course,
            &launch.purpose,
            &columns.unwrap_or_default(),
            id,
            to,
        )?;
        let mut members = to.platform_members(id)?;
        let position = members
            .iter()
            .position(|member| member.user == launch.person.user);
        let before = position.map(|at| members.swap_remove(at));
        let mut member = after_launch(before.clone().unwrap_or_default(), &launch.person);
        let admission = match launch.purpose {
            _ if launch.person.role == Role::Teacher => Admission::Teacher,
            Purpose::Choose(_) => refused(
                LaunchRefusal::NotATeacher,
                &member,
                "asked to add an activity, and is no teacher",
            ),
            Purpose::Open { .. } => admit_learner(course, &mut member, members),
        };
        let has_changed_member = before.as_ref() != Some(&member);
        if has_changed_member {
            to.put_member(id, &member)?;
        }
        Ok(Admitted {
            admission,
            activity,
            has_changed_member,
        })
    })
}

/// Forgets which accounts came in as this student, so that the next launch is matched afresh. The
/// student's link ends too, because those accounts have seen it. Returns the number of accounts.
pub fn unlink(course: &Course, student: &StudentId) -> Result<usize> {
    let key = course
        .config
        .platform_course()
        .context("[lti] names no course, so no account is linked")?;
    let Some(stored) = course.store.platform_course(&key)? else {
        return Ok(0);
    };
    let is_student =
        |name: &FolderId| course.enrolment.directory.student(name.as_str()) == *student;
    let unlinked = course.store.write(|to| {
        let mut linked = to.platform_members(stored.id)?;
        linked.retain(|member| member.student.as_ref().is_some_and(is_student));
        for member in &mut linked {
            member.student = None;
            to.put_member(stored.id, member)?;
        }
        Ok(linked.len())
    })?;
    if unlinked > 0 {
        course.enrolment.end_links(student, &course.store)?;
    }
    Ok(unlinked)
}

/// A launch may leave out a service that the course has. For example, Moodle's deep-linking request
/// has no member list.
fn merged(new: &Services, old: Option<&Services>) -> Services {
    let old = old.cloned().unwrap_or_default();
    let new = new.clone();
    Services {
        members_url: new.members_url.or(old.members_url),
        columns_url: new.columns_url.or(old.columns_url),
        grade_scopes: if new.grade_scopes.is_empty() {
            old.grade_scopes
        } else {
            new.grade_scopes
        },
    }
}

/// Stores the launch's column if it is new, or if the teacher has changed its custom parameter.
fn record_activity(
    course: &Course,
    purpose: &Purpose,
    columns: &[Column],
    id: PlatformCourseId,
    to: &Transaction,
) -> Result<Option<Activity>> {
    let Purpose::Open {
        written_name,
        column_url,
    } = purpose
    else {
        return Ok(None);
    };
    let known = columns
        .iter()
        .find(|it| Some(&it.url) == column_url.as_ref());
    let Some(name) = written_name else {
        return known
            .map_or(Ok(()), |it| to.remove_column(it.id))
            .map(|()| None);
    };
    let known = known.filter(|column| column.written_name == *name);
    let activity = known
        .and_then(|column| course.activity_of(column))
        .or_else(|| course.activity_named(name));
    // A known column whose problem is gone for now keeps that problem, in case it comes back.
    let is_current = known.is_some_and(|it| activity.is_none() || it.activity == activity);
    if let Some(url) = column_url.as_ref().filter(|_| !is_current) {
        to.put_column(id, url, name, activity.as_ref())?;
    }
    Ok(activity)
}

fn after_launch(member: Member, person: &Person) -> Member {
    Member {
        user: person.user.clone(),
        // The member list's name is preferred, because a launch orders a name by its user's
        // language.
        name: if member.listed_role.is_some() && !member.name.is_empty() {
            member.name
        } else {
            person.name.clone()
        },
        id_number: person.id_number.clone(),
        custom_id: person.custom_id.clone(),
        launched_role: Some(person.role),
        has_left: false,
        ..member
    }
}

/// Matches the member with a student, and notes the match in `member`.
fn admit_learner(course: &Course, member: &mut Member, mut others: Vec<Member>) -> Admission {
    others.push(member.clone());
    let members = others;
    // With no roster, the class list may not have this member's row yet.
    let own_directory = course.config.paths.roster.is_none().then(|| {
        let aliases = &course.config.aliases;
        Directory::new(
            aliases.clone(),
            members::as_roster(&members, aliases),
            HashMap::new(),
        )
    });
    let directory = own_directory
        .as_ref()
        .unwrap_or(&course.enrolment.directory);
    let Some(found) = members::match_all(&members, directory).remove(&member.user) else {
        return refused(
            LaunchRefusal::NotAStudent,
            member,
            "is not a learner in the platform's course",
        );
    };
    let refusal = match &found {
        Match::Student(student) if directory.has_dropped(student) => {
            let why =
                format!("is {student}, who has left the class according to the roster's `status`");
            return refused(LaunchRefusal::Dropped, member, &why);
        }
        Match::Student(student) => {
            // If the stored name leads to this student through an alias, the stored name is kept.
            // Removing the alias then restores the earlier match.
            let is_stored = |name: &FolderId| directory.student(name.as_str()) == *student;
            member.student = member
                .student
                .take()
                .filter(is_stored)
                .or(Some(student.into()));
            return Admission::Student(student.clone());
        }
        Match::Contested(_) => LaunchRefusal::IdInUse,
        Match::NotOnRoster => LaunchRefusal::NotOnRoster,
    };
    Admission::Refused {
        refusal,
        why: course
            .enrolment
            .warning_about_member(member, &found)
            .unwrap_or_default(),
    }
}

fn refused(refusal: LaunchRefusal, member: &Member, what: &str) -> Admission {
    let name = text::clip(&member.name, 100);
    Admission::Refused {
        refusal,
        why: format!("{name} (user {} on the platform) {what}", member.user),
    }
}
