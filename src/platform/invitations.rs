//! The one-time addresses for dynamic registration. Registering makes the daemon send requests to an
//! address that the visitor names, so only someone whom the teacher has invited may start it.

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};

use crate::config::BaseUrl;
use crate::lti::{Route, registration};
use crate::model::Digest;
use crate::store::{InvitationState, Store};
use crate::workspace::new_secret;

pub const LIFE_DAYS: i64 = 7;
/// The name of the query parameter that holds an invitation's secret.
pub const PARAMETER: &str = "invitation";

/// A platform's request to register the tool.
pub struct Request {
    pub invitation: String,
    pub configuration_url: String,
    pub token: Option<String>,
}

pub enum Registration {
    /// The tool is registered, and this is the `[lti]` table for it.
    Done(String),
    /// The invitation is unknown, has expired, or was used for another registration.
    NotInvited,
    /// The platform failed or refused. The invitation can be used again.
    Failed(anyhow::Error),
}

/// Makes an invitation, and returns the address to give to the platform.
pub fn invite(store: &Store, portal: &BaseUrl) -> Result<String> {
    let secret = new_secret()?;
    let expires = Timestamp::now() + SignedDuration::from_hours(24 * LIFE_DAYS);
    store.write(|to| to.add_invitation(&secret, expires))?;
    Ok(format!(
        "{}?{PARAMETER}={}",
        Route::Register.url(portal),
        secret.as_str()
    ))
}

/// Registers the tool, if the request has an unused invitation. Moodle sometimes loads the address
/// twice, so the very same request gets the same answer again.
pub fn register(store: &Store, request: &Request, portal: &BaseUrl) -> Result<Registration> {
    let digest = Digest::of_value(&(&request.configuration_url, &request.token));
    let used = |settings| InvitationState::Used {
        request: digest,
        settings,
    };
    let found = store.write(|to| {
        let found = to.invitation(&request.invitation, Timestamp::now())?;
        if let Some(InvitationState::Unused) = found {
            to.set_invitation(&request.invitation, &used(None))?;
        }
        Ok(found)
    })?;
    match found {
        Some(InvitationState::Unused) => {}
        Some(InvitationState::Used { request, settings }) if request == digest => match settings {
            Some(settings) => return Ok(Registration::Done(settings)),
            None => {
                bail!("a registration was cut short; `dropjudge lti setup` prints a new address")
            }
        },
        _ => return Ok(Registration::NotInvited),
    }
    let outcome =
        registration::register(&request.configuration_url, request.token.as_deref(), portal);
    let (state, registration) = match outcome {
        Ok(settings) => {
            tracing::info!(
                "a platform has registered this tool. `dropjudge lti setup` prints the settings to add to config.toml"
            );
            (used(Some(settings.clone())), Registration::Done(settings))
        }
        Err(fault) => (InvitationState::Unused, Registration::Failed(fault)),
    };
    store.write(|to| to.set_invitation(&request.invitation, &state))?;
    Ok(registration)
}
