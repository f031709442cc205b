//! The routes by which a platform learns about the tool: its public key, and dynamic registration.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};

use super::{LtiRequest, in_any_frame};
use crate::platform::invitations::{self, Registration};
use crate::report::pages::lti::{self as pages, RegistrationResult};
use crate::text;
use crate::web::replies;

pub async fn keys(request: LtiRequest) -> Response {
    match request.tool_key().await {
        Ok(key) => replies::json(key.key_set().to_string().into()),
        Err(fault) => request.client.fail(&fault),
    }
}

pub async fn register(request: LtiRequest) -> Response {
    let frame = request.client.launch_frame();
    let page = |status, result| {
        in_any_frame((status, Html(pages::registration(frame, result))).into_response())
    };
    let Some(configuration_url) = request.parameter("openid_configuration") else {
        return page(StatusCode::BAD_REQUEST, RegistrationResult::NotFromPlatform);
    };
    let asked = invitations::Request {
        invitation: request
            .parameter(invitations::PARAMETER)
            .unwrap_or_default()
            .to_owned(),
        configuration_url: configuration_url.to_owned(),
        token: request.parameter("registration_token").map(str::to_owned),
    };
    let store = request.course.store.clone();
    let portal = request.site.links.base.clone();
    match request
        .call_platform(move || invitations::register(&store, &asked, &portal))
        .await
    {
        Ok(Registration::Done(settings)) => {
            page(StatusCode::OK, RegistrationResult::Done(&settings))
        }
        Ok(Registration::NotInvited) => {
            tracing::warn!(
                "a registration was refused, because its address is unknown, used or expired. `dropjudge lti setup` prints a new one"
            );
            page(StatusCode::FORBIDDEN, RegistrationResult::NotInvited)
        }
        Ok(Registration::Failed(fault)) => {
            let why = text::visible(&format!("{fault:#}")).into_owned();
            tracing::warn!("a registration failed: {why}");
            page(StatusCode::BAD_REQUEST, RegistrationResult::Failed(&why))
        }
        Err(fault) => in_any_frame(request.client.fail(&fault)),
    }
}
