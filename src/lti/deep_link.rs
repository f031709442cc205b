//! Deep linking, by which a teacher chooses an activity's problem from a list.
//!
//! The tool signs one reply for each choice in advance, and the teacher's browser posts the chosen
//! one straight to the platform. So the tool has nothing to remember while the teacher decides.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{LaunchFault, PROBLEM_PARAMETER, Route, ToolKey, claim, json};
use crate::config::{BaseUrl, PlatformUrl};
use crate::model::Points;
use crate::workspace::new_secret;

const CLAIMS: &str = "https://purl.imsglobal.org/spec/lti-dl/claim";
/// How long the teacher has to choose.
const REPLY_LIFE_SECONDS: i64 = 3600;

/// What a deep-linking launch asks for.
#[derive(Clone)]
pub struct Request {
    pub return_url: PlatformUrl,
    /// The launch's `iss`, unchanged. The reply must be addressed to exactly this text.
    issuer: Value,
    deployment_id: String,
    /// A value of the platform's own, which the reply must repeat.
    data: Value,
}

/// An activity that the teacher may add.
pub struct Choice {
    /// The value of the custom parameter that names the problem or the set.
    pub name: String,
    pub title: String,
    pub worth: Points,
}

impl Request {
    pub(super) fn read(claims: &Value, deployment_id: String) -> Result<Self, LaunchFault> {
        let settings = &claims[format!("{CLAIMS}/deep_linking_settings")];
        let return_url =
            json::text(&settings["deep_link_return_url"]).and_then(|url| url.parse().ok());
        Ok(Self {
            return_url: return_url.ok_or(LaunchFault::Lacks("deep_link_return_url"))?,
            issuer: claims["iss"].clone(),
            deployment_id,
            data: settings["data"].clone(),
        })
    }

    /// The signed reply that makes an activity for `choice`.
    ///
    /// The activity gets no dates. Moodle would drop them, and Canvas would go on applying them
    /// after the teacher has moved a deadline or granted an extension here.
    pub fn reply(
        &self,
        choice: &Choice,
        client_id: &str,
        portal: &BaseUrl,
        key: &ToolKey,
    ) -> Result<String> {
        let mut activity = json!({
            "type": "ltiResourceLink",
            "title": choice.title,
            "url": Route::Launch.url(portal),
            "custom": { PROBLEM_PARAMETER: choice.name },
        });
        if choice.worth > Points::default() {
            activity["lineItem"] = json!({
                "scoreMaximum": choice.worth.as_f64(),
                "label": choice.title,
                "resourceId": choice.name,
            });
        }
        let mut claims = json!({
            "iss": client_id,
            "aud": self.issuer,
            "exp": Timestamp::now().as_second() + REPLY_LIFE_SECONDS,
            "nonce": new_secret()?.as_str(),
            claim("deployment_id"): self.deployment_id,
            claim("message_type"): "LtiDeepLinkingResponse",
            claim("version"): "1.3.0",
            format!("{CLAIMS}/content_items"): [activity],
        });
        if !self.data.is_null() {
            claims[format!("{CLAIMS}/data")] = self.data.clone();
        }
        key.sign(claims)
    }
}
