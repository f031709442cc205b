//! The tool's side of LTI 1.3, as 1EdTech specifies it and as Moodle and Canvas really speak it.
//! This module knows messages and requests, and nothing of students or of the database.
//!
//! A click in the platform reaches the tool in two requests. The first starts a login (`login`),
//! and the second brings a signed token, which `launch` checks with the platform's keys
//! (`platform_keys`). `deep_link` answers a teacher who is adding an activity, and `registration`
//! lets a platform set the tool up by itself.
//!
//! `connection` calls the platform's services with an access token: `members` reads the member
//! list, and `gradebook` reads columns and sends scores. Every request goes through `http`, which
//! sets the limits. `tool_key` signs whatever the tool sends, through `rs256`.

mod connection;
pub mod deep_link;
mod gradebook;
mod http;
mod json;
mod launch;
mod login;
mod members;
mod platform_keys;
pub mod registration;
mod roles;
mod rs256;
mod tool_key;

pub use connection::Connection;
pub use gradebook::{ListedColumn, ShownGrade};
pub use http::Failure;
pub use launch::{Launch, LaunchFault, Purpose, key_id};
pub use login::{LoginRequest, Logins};
pub use platform_keys::PlatformKeys;
pub use tool_key::{KEY_FILE, ToolKey};

use crate::config::BaseUrl;

/// The custom parameter that names an activity's problem or set.
pub const PROBLEM_PARAMETER: &str = "problem";

/// The portal's routes for LTI.
#[derive(Clone, Copy)]
pub enum Route {
    Login,
    Launch,
    Keys,
    Register,
}

impl Route {
    pub fn path(self) -> &'static str {
        match self {
            Self::Login => "/lti/login",
            Self::Launch => "/lti/launch",
            Self::Keys => "/lti/keys",
            Self::Register => "/lti/register",
        }
    }

    pub fn url(self, portal: &BaseUrl) -> String {
        format!("{portal}{}", self.path())
    }
}

/// The full name of a claim, from its short name in the core specification.
fn claim(name: &str) -> String {
    format!("https://purl.imsglobal.org/spec/lti/claim/{name}")
}

/// The OAuth scopes that the tool uses.
mod scope {
    pub const SCORES: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
    pub const READ_RESULTS: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly";
    pub const READ_COLUMNS: &str =
        "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly";
    pub const MANAGE_COLUMNS: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem";
    pub const READ_MEMBERS: &str =
        "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly";
}
