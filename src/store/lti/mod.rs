//! What is stored about a course on Moodle or Canvas. This file has the course's own row. Its
//! people, its columns, its outbox and the invitations to register each have a file.

mod columns;
mod invitations;
mod members;
mod outbox;

pub use invitations::InvitationState;

use anyhow::{Context, Result};
use rusqlite::params;

use super::unreadable::json;
use super::{Store, Transaction};
use crate::model::platform::{CourseKey, Outage, Services};

/// The id of a row of `lti_courses`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlatformCourseId(i64);

/// A course on a platform, from which at least one launch has come.
#[derive(Clone, Debug)]
pub struct PlatformCourse {
    pub id: PlatformCourseId,
    pub services: Services,
    pub outage: Option<Outage>,
    /// Why the member list or the list of columns could not be read, if the last try failed.
    pub list_fault: Option<String>,
}

impl Store {
    pub fn platform_course(&self, key: &CourseKey) -> Result<Option<PlatformCourse>> {
        let sql = "SELECT id, services, outage, list_fault FROM lti_courses \
                   WHERE issuer = ? AND client_id = ? AND context = ?";
        let key = params![key.issuer, key.client_id, key.context];
        let mut found = self.records("lti_courses", sql, key, |row| {
            Ok(PlatformCourse {
                id: PlatformCourseId(row.get(0)?),
                services: json(row, 1)?,
                outage: json(row, 2)?,
                list_fault: row.get(3)?,
            })
        })?;
        Ok(found.pop())
    }
}

impl Transaction<'_> {
    /// Stores a course's services, and adds the course if it is new.
    pub fn set_services(&self, key: &CourseKey, services: &Services) -> Result<PlatformCourseId> {
        let sql = "INSERT INTO lti_courses (issuer, client_id, context, services) VALUES (?, ?, ?, ?) \
                   ON CONFLICT DO UPDATE SET services = excluded.services RETURNING id";
        let services = serde_json::to_string(services)?;
        let ids = self.ids_of(
            sql,
            params![key.issuer, key.client_id, key.context, services],
        )?;
        Ok(PlatformCourseId(
            *ids.first().context("the course was not stored")?,
        ))
    }

    pub fn set_outage(&self, course: PlatformCourseId, outage: Option<&Outage>) -> Result<()> {
        let outage = outage.map(serde_json::to_string).transpose()?;
        let sql = "UPDATE lti_courses SET outage = ? WHERE id = ?";
        self.execute(sql, params![outage, course.0]).map(drop)
    }

    pub fn set_list_fault(&self, course: PlatformCourseId, fault: Option<&str>) -> Result<()> {
        let sql = "UPDATE lti_courses SET list_fault = ? WHERE id = ?";
        self.execute(sql, params![fault, course.0]).map(drop)
    }
}
