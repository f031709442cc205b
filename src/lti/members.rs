//! Reads the course's member list, which LTI calls the Names and Role Provisioning Services.

use serde_json::Value;

use super::connection::List;
use super::{Connection, Failure, json, roles, scope};
use crate::model::UserId;
use crate::model::platform::Person;

impl Connection {
    /// The people who are active in the course. The same person may come twice.
    pub fn members(&mut self, url: &str) -> Result<Vec<Person>, Failure> {
        let list = List {
            url,
            scope: scope::READ_MEMBERS,
            content_type: "application/vnd.ims.lti-nrps.v2.membershipcontainer+json",
            rows_at: "/members",
        };
        self.read_list(&list, active_person)
    }
}

fn active_person(row: &Value) -> Option<Person> {
    if json::text(&row["status"]).is_some_and(|status| status != "Active") {
        return None;
    }
    Some(Person {
        user: UserId::new(json::text(&row["user_id"])?),
        name: json::name_of(row),
        id_number: json::text(&row["lis_person_sourcedid"]),
        custom_id: None,
        role: roles::role(&json::texts(&row["roles"])),
    })
}
