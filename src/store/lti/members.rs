//! The people in a platform's course.

use anyhow::Result;
use rusqlite::{Row, params};

use super::PlatformCourseId;
use crate::model::platform::{Member, Role};
use crate::store::{Store, Transaction, stored_as_words};

stored_as_words!(Role {
    Learner => "learner",
    Teacher => "teacher",
    TestStudent => "test-student",
    Other => "other",
});
const SELECT_MEMBERS: &str = "SELECT user, lti_members.name, lti_members.id_number, custom_id, listed_role, launched_role, has_left, students.name \
     FROM lti_members LEFT JOIN students ON students.id = student WHERE course = ? ORDER BY user";

fn read_member(row: &Row) -> rusqlite::Result<Member> {
    Ok(Member {
        user: row.get(0)?,
        name: row.get(1)?,
        id_number: row.get(2)?,
        custom_id: row.get(3)?,
        listed_role: row.get(4)?,
        launched_role: row.get(5)?,
        has_left: row.get(6)?,
        student: row.get(7)?,
    })
}

impl Store {
    pub fn platform_members(&self, course: PlatformCourseId) -> Result<Vec<Member>> {
        self.records("lti_members", SELECT_MEMBERS, [course.0], read_member)
    }
}

impl Transaction<'_> {
    /// Reads the members inside a transaction, so that two launches cannot both claim one student.
    pub fn platform_members(&self, course: PlatformCourseId) -> Result<Vec<Member>> {
        self.rows(SELECT_MEMBERS, [course.0], read_member)
    }

    /// Adds a member, or replaces what is stored about them.
    pub fn put_member(&self, course: PlatformCourseId, member: &Member) -> Result<()> {
        let student = member.student.as_ref().map(|name| self.student_id(name));
        let values = params![
            course.0,
            member.user,
            member.name,
            member.id_number,
            member.custom_id,
            member.listed_role,
            member.launched_role,
            member.has_left,
            student.transpose()?,
        ];
        let sql = "INSERT OR REPLACE INTO lti_members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.execute(sql, values).map(drop)
    }
}
