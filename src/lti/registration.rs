//! Dynamic registration, by which a platform and the tool exchange their settings without anyone
//! copying addresses.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::http::{self, Body};
use super::{Route, json, scope};
use crate::config::{BaseUrl, PlatformUrl};

const TOOL_SETTINGS: &str = "https://purl.imsglobal.org/spec/lti-tool-configuration";
const PLATFORM_SETTINGS: &str = "https://purl.imsglobal.org/spec/lti-platform-configuration";
const SCOPES: [&str; 5] = [
    scope::SCORES,
    scope::READ_RESULTS,
    scope::READ_COLUMNS,
    // In Moodle, this scope selects "grade sync and column management", which is the setting that
    // has been tried. The tool makes no column itself.
    scope::MANAGE_COLUMNS,
    scope::READ_MEMBERS,
];
/// Every Canvas that Instructure hosts uses one of these issuers, whatever the school's address is.
const HOSTED_CANVAS: [&str; 3] = [
    "https://canvas.instructure.com",
    "https://canvas.beta.instructure.com",
    "https://canvas.test.instructure.com",
];

/// Registers the tool with the platform whose OpenID configuration is at `configuration_url`.
/// Returns the `[lti]` table for `config.toml`.
pub fn register(configuration_url: &str, token: Option<&str>, portal: &BaseUrl) -> Result<String> {
    let source: PlatformUrl = configuration_url.parse().map_err(anyhow::Error::msg)?;
    // Canvas wants the token for this request too. Moodle ignores it.
    let configuration = http::send(&source, "application/json", token, None)
        .and_then(|reply| reply.json())
        .context("cannot read the platform's settings")?;
    let address = |key: &str| -> Result<PlatformUrl> {
        let written = json::text(&configuration[key])
            .with_context(|| format!("the platform's settings have no `{key}`"))?;
        written
            .parse()
            .map_err(|why| anyhow!("the platform's `{key}` cannot be used: {why}"))
    };
    let issuer = address("issuer")?.origin();
    ensure!(
        issuer == source.origin() || HOSTED_CANVAS.contains(&issuer.as_str()),
        "the settings at {} are those of another platform, {issuer}",
        source.origin()
    );
    let urls = [
        ("auth_url", address("authorization_endpoint")?),
        ("token_url", address("token_endpoint")?),
        ("keys_url", address("jwks_uri")?),
    ];
    let mut origins: Vec<_> = urls
        .iter()
        .map(|(_, url)| url.origin())
        .chain([issuer])
        .collect();
    let other_origin = Some(source.origin()).filter(|origin| !origins.contains(origin));
    origins.extend(other_origin.clone());
    let registry = address("registration_endpoint")?;
    ensure!(
        origins.contains(&registry.origin()),
        "the platform wants the tool registered at {}, which is not one of its own addresses",
        registry.origin()
    );

    let body = Body {
        content_type: "application/json",
        text: description(portal, &configuration).to_string(),
    };
    let registered = http::send(&registry, "application/json", token, Some(&body))
        .and_then(|reply| reply.json())
        .context("the platform did not register the tool")?;
    let client_id =
        json::text(&registered["client_id"]).context("the platform's reply has no `client_id`")?;
    let deployment_id = json::text(&registered[TOOL_SETTINGS]["deployment_id"])
        .or(json::text(&registered["deployment_id"]));

    // A JSON string is also a valid TOML string.
    let line = |key: &str, value: Value| format!("{key} = {value}\n");
    let mut table = "[lti]\n".to_owned();
    table += &line("issuer", configuration["issuer"].clone());
    table += &line("client_id", client_id.into());
    table.extend(deployment_id.map(|id| line("deployment_id", id.into())));
    table.extend(
        urls.iter()
            .map(|(key, url)| line(key, url.to_string().into())),
    );
    table.extend(other_origin.map(|origin| line("other_origins", json!([origin]))));
    Ok(table)
}

/// What the tool tells the platform about itself.
fn description(portal: &BaseUrl, configuration: &Value) -> Value {
    let launch = Route::Launch.url(portal);
    let supported = json::texts(&configuration["scopes_supported"]);
    let is_supported =
        |scope: &&str| supported.is_empty() || supported.iter().any(|it| it == scope);
    let mut choosing = json!({
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": launch,
        "label": "dropjudge",
    });
    let family = configuration[PLATFORM_SETTINGS]["product_family_code"].as_str();
    if family.is_some_and(|family| family.contains("canvas")) {
        choosing["placements"] = json!(["assignment_selection", "link_selection"]);
    }
    json!({
        "application_type": "web",
        "client_name": "dropjudge",
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": Route::Login.url(portal),
        "redirect_uris": [launch],
        "jwks_uri": Route::Keys.url(portal),
        "scope": crate::text::joined(SCOPES.into_iter().filter(is_supported), " "),
        TOOL_SETTINGS: {
            "domain": portal.host,
            "description": "Students hand in their work, and their scores come back to the gradebook.",
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            // This is the strictest privacy level at which Canvas still sends ID numbers.
            "https://canvas.instructure.com/lti/privacy_level": "name_only",
            "messages": [choosing],
        },
    })
}
