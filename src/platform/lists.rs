//! Reads the platform's lists of members and of columns, and stores what is new in them.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::outages::requested_outage;
use crate::judge::Course;
use crate::lti::{Connection, Failure, ListedColumn};
use crate::model::UserId;
use crate::model::platform::{Member, Person};
use crate::store::{PlatformCourse, PlatformCourseId, Transaction};

/// The result of reading the platform's lists.
pub struct ListsRead {
    pub has_changed_members: bool,
    pub failure: Option<Failure>,
}

/// Reads both lists. A failure of the platform is stored for the teacher to see, and what was known
/// before stays in use.
pub fn read_lists(
    course: &Course,
    stored: &PlatformCourse,
    connection: &mut Connection,
) -> Result<ListsRead> {
    let members_url = stored.services.members_url.as_ref();
    let people = members_url.map(|url| connection.members(url)).transpose();
    let columns = match &people {
        Err(failure @ Failure::Unavailable { .. }) => Err(failure.clone()),
        _ => connection.columns(&stored.services),
    };
    let failures = [
        ("member list", people.as_ref().err()),
        ("list of columns", columns.as_ref().err()),
    ];
    let failure = failures
        .into_iter()
        .find_map(|(list, failure)| Some((list, failure?)));
    let fault = failure.map(|(list, failure)| {
        format!("the platform's {list} could not be read, because {failure}")
    });
    if let Some(fault) = fault.as_ref().filter(|_| fault != stored.list_fault) {
        tracing::warn!("{fault}");
    }
    let known_urls: HashSet<_> = course
        .store
        .columns(stored.id)?
        .into_iter()
        .map(|it| it.url)
        .collect();
    course.store.write(|to| {
        if fault != stored.list_fault {
            to.set_list_fault(stored.id, fault.as_deref())?;
        }
        if let Some(outage) = failure.and_then(|(_, failure)| requested_outage(failure)) {
            to.set_outage(stored.id, Some(&outage))?;
        }
        for column in columns
            .iter()
            .flatten()
            .flatten()
            .filter(|it| !known_urls.contains(&it.url))
        {
            add_column(course, stored.id, column, to)?;
        }
        Ok(ListsRead {
            has_changed_members: match &people {
                // A course has at least its teacher, so an empty list is a fault of the platform.
                Ok(Some(people)) if !people.is_empty() => update_members(stored.id, people, to)?,
                _ => false,
            },
            failure: failure.map(|(_, failure)| failure.clone()),
        })
    })
}

/// Adds the column of an activity that was made by deep linking, and that nobody has opened yet.
fn add_column(
    course: &Course,
    id: PlatformCourseId,
    column: &ListedColumn,
    to: &Transaction,
) -> Result<()> {
    let Some(name) = &column.resource_id else {
        return Ok(());
    };
    match course.activity_named(name) {
        Some(activity) => to.put_column(id, &column.url, name, Some(&activity)),
        None => Ok(()),
    }
}

/// Returns true if any member changed.
fn update_members(id: PlatformCourseId, people: &[Person], to: &Transaction) -> Result<bool> {
    let mut listed: BTreeMap<&UserId, &Person> = people.iter().map(|it| (&it.user, it)).collect();
    let mut changed = Vec::new();
    for before in to.platform_members(id)? {
        let now = match listed.remove(&before.user) {
            Some(person) => as_listed(before.clone(), person),
            None => Member {
                has_left: true,
                ..before.clone()
            },
        };
        changed.extend((now != before).then_some(now));
    }
    changed.extend(
        listed
            .into_values()
            .map(|person| as_listed(Member::default(), person)),
    );
    changed
        .iter()
        .try_for_each(|member| to.put_member(id, member))?;
    Ok(!changed.is_empty())
}

fn as_listed(member: Member, person: &Person) -> Member {
    let has_new_role = member.listed_role.is_some_and(|old| old != person.role);
    Member {
        user: person.user.clone(),
        name: if person.name.is_empty() {
            member.name
        } else {
            person.name.clone()
        },
        id_number: person.id_number.clone(),
        listed_role: Some(person.role),
        launched_role: member.launched_role.filter(|_| !has_new_role),
        has_left: false,
        ..member
    }
}
