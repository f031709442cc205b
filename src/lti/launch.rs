//! The second half of a launch: checks the token that the platform has signed, and reads who has
//! clicked on what.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;

use super::{Failure, PROBLEM_PARAMETER, claim, deep_link, json, roles, rs256};
use crate::config::Platform;
use crate::model::platform::{CourseKey, Person, Services};
use crate::model::{Secret, UserId};
use crate::text;

/// How far the platform's clock may be from ours.
const CLOCK_ALLOWANCE_SECONDS: u64 = 5;
const GRADEBOOK_CLAIM: &str = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint";
const MEMBERS_CLAIM: &str = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice";
/// The custom parameter that can stand in for a missing ID number.
const ID_PARAMETER: &str = "user_id";

/// A launch that has passed every check.
pub struct Launch {
    pub course: CourseKey,
    pub services: Services,
    pub person: Person,
    pub purpose: Purpose,
}

pub enum Purpose {
    /// Someone has clicked on an activity.
    Open {
        /// The name of the activity's problem or set.
        written_name: Option<String>,
        /// The activity's column in the gradebook.
        column_url: Option<String>,
    },
    /// A teacher is adding an activity, and wants to choose its problem.
    Choose(deep_link::Request),
}

/// Why a login or a launch is refused. The words are for the teacher.
#[derive(Debug, thiserror::Error)]
pub enum LaunchFault {
    #[error("[lti] names no platform yet. Add the settings that `dropjudge lti setup` prints")]
    NoPlatform,
    #[error(
        "it has no `{0}`. Check that the tool's addresses in the platform are those that `dropjudge lti setup` prints"
    )]
    Lacks(&'static str),
    #[error("the platform did not sign the person in, and said `{}`", shown(.0))]
    PlatformError(String),
    #[error(
        "its `state` was not issued here, is over ten minutes old, or has been used. This happens when someone reloads the page"
    )]
    UnknownState,
    #[error("its `nonce` is not the one that was issued for this login")]
    WrongNonce,
    #[error("its token is not an LTI 1.3 launch that is signed with RS256")]
    Malformed,
    #[error("its token names a key that is not at `keys_url`")]
    UnknownKey,
    #[error("the platform's keys could not be fetched from `keys_url`: {0}")]
    KeysUnavailable(Failure),
    #[error("its signature does not fit the platform's key")]
    WrongSignature,
    #[error(
        "its token has expired, or is not valid yet. If this keeps happening, set the clocks of this machine and of the platform"
    )]
    Expired,
    #[error("it comes from the platform `{}`, which is not the `issuer` under [lti]", shown(.0))]
    OtherIssuer(String),
    #[error("it is meant for the tool `{}`, which is not the `client_id` under [lti]", shown(.0))]
    OtherClient(String),
    /// The token is genuine, but `deployment_id` or `course` under `[lti]` is missing or differs.
    #[error(
        "it comes from the course `{}`, which [lti] does not name. If that is your course, write deployment_id = \"{}\" and course = \"{}\" under [lti]",
        shown(title),
        shown(deployment_id),
        shown(course)
    )]
    OtherCourse {
        deployment_id: String,
        course: String,
        title: String,
    },
}

/// Text from a request, made safe for a line of the log.
fn shown(text: &str) -> String {
    text::visible(&text::clip(text, 200)).into_owned()
}

/// The id of the key that a token says it is signed with.
pub fn key_id(token: &str) -> Result<Option<String>, LaunchFault> {
    let header = jsonwebtoken::decode_header(token).ok();
    let header = header.filter(|header| header.alg == Algorithm::RS256);
    header
        .map(|header| header.kid)
        .ok_or(LaunchFault::Malformed)
}

impl Launch {
    /// Checks a launch's token. `nonce` is the one that was issued at its login.
    pub fn verify(
        token: &str,
        key: &DecodingKey,
        nonce: &Secret,
        platform: &Platform,
    ) -> Result<Self, LaunchFault> {
        let claims = signed_claims(token, key)?;
        check_parties(&claims, platform)?;
        if !nonce.matches(claims["nonce"].as_str().unwrap_or_default()) {
            return Err(LaunchFault::WrongNonce);
        }
        if claims[claim("version")] != "1.3.0" {
            return Err(LaunchFault::Malformed);
        }
        let deployment_id = json::text(&claims[claim("deployment_id")])
            .ok_or(LaunchFault::Lacks("deployment_id"))?;
        let course = own_course(&claims, &deployment_id, platform)?;
        let gradebook = &claims[GRADEBOOK_CLAIM];
        let purpose = match claims[claim("message_type")].as_str() {
            Some("LtiResourceLinkRequest") => Purpose::Open {
                written_name: custom_parameter(&claims, PROBLEM_PARAMETER),
                column_url: json::text(&gradebook["lineitem"]),
            },
            Some("LtiDeepLinkingRequest") => {
                Purpose::Choose(deep_link::Request::read(&claims, deployment_id)?)
            }
            _ => return Err(LaunchFault::Malformed),
        };
        Ok(Self {
            course,
            services: Services {
                members_url: json::text(&claims[MEMBERS_CLAIM]["context_memberships_url"]),
                columns_url: json::text(&gradebook["lineitems"]),
                grade_scopes: json::texts(&gradebook["scope"]).into_iter().collect(),
            },
            person: Person {
                user: UserId::new(json::text(&claims["sub"]).ok_or(LaunchFault::Lacks("sub"))?),
                name: json::name_of(&claims),
                id_number: json::text(&claims[claim("lis")]["person_sourcedid"])
                    .filter(|id| !is_variable(id)),
                custom_id: custom_parameter(&claims, ID_PARAMETER),
                role: roles::role(&json::texts(&claims[claim("roles")])),
            },
            purpose,
        })
    }
}

/// The token's claims, provided that its signature is right and that it has not expired.
fn signed_claims(token: &str, key: &DecodingKey) -> Result<Value, LaunchFault> {
    rs256::install();
    let mut validation = Validation::new(Algorithm::RS256);
    validation.leeway = CLOCK_ALLOWANCE_SECONDS;
    validation.validate_nbf = true;
    // `check_parties` checks the audience, so that its message can name the wrong one.
    validation.validate_aud = false;
    match jsonwebtoken::decode(token, key, &validation) {
        Ok(decoded) => Ok(decoded.claims),
        Err(error) => Err(match error.kind() {
            ErrorKind::InvalidSignature => LaunchFault::WrongSignature,
            ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => LaunchFault::Expired,
            _ => LaunchFault::Malformed,
        }),
    }
}

/// Checks that the token is from our platform and for this tool. A token for several tools must say
/// in `azp` which of them it was issued to.
fn check_parties(claims: &Value, platform: &Platform) -> Result<(), LaunchFault> {
    let issuer = json::text(&claims["iss"]).unwrap_or_default();
    if !platform.is_issuer(&issuer) {
        return Err(LaunchFault::OtherIssuer(issuer));
    }
    let audience = json::texts(&claims["aud"]);
    let issued_to = json::text(&claims["azp"]).unwrap_or_else(|| audience.join(", "));
    if !audience.contains(&platform.client_id) {
        Err(LaunchFault::OtherClient(audience.join(", ")))
    } else if issued_to != platform.client_id {
        Err(LaunchFault::OtherClient(issued_to))
    } else {
        Ok(())
    }
}

fn own_course(
    claims: &Value,
    deployment_id: &str,
    platform: &Platform,
) -> Result<CourseKey, LaunchFault> {
    let context = &claims[claim("context")];
    let course = json::text(&context["id"]).ok_or(LaunchFault::Lacks("context"))?;
    let is_own_deployment = platform.deployment_id.as_deref() == Some(deployment_id);
    let key = platform
        .course_key()
        .filter(|key| is_own_deployment && key.context == course);
    key.ok_or_else(|| LaunchFault::OtherCourse {
        deployment_id: deployment_id.to_owned(),
        title: json::text(&context["title"]).unwrap_or_else(|| course.clone()),
        course,
    })
}

fn custom_parameter(claims: &Value, name: &str) -> Option<String> {
    json::text(&claims[claim("custom")][name]).filter(|value| !is_variable(value))
}

/// A variable that the platform has no value for, such as `$Person.sourcedId`, comes back as it was
/// written. That text is the same for everyone, so it must not be used as an id.
fn is_variable(value: &str) -> bool {
    value.starts_with('$')
}
