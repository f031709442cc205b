//! The stand-in's side of a launch, of deep linking and of registration.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use serde_json::{Value, json};

use super::{Activity, CLIENT_ID, COURSE_ID, Manner, Request, StandIn, State, tokens};
use crate::support::http;
use crate::support::portal::Reply;

/// The start of the name of each claim in the core specification.
pub const CLAIM: &str = "https://purl.imsglobal.org/spec/lti/claim/";
const DEEP_LINKING: &str = "https://purl.imsglobal.org/spec/lti-dl/claim/";
const TOOL_SETTINGS: &str = "https://purl.imsglobal.org/spec/lti-tool-configuration";
/// In place of an activity's id, this asks for a deep-linking launch.
const CHOOSE: &str = "choose";
const REGISTRATION_TOKEN: &str = "Bearer registration-token";

/// A login that has come back from the tool, and waits for the platform's token.
pub struct Login {
    pub state: String,
    pub claims: Value,
}

impl StandIn {
    /// Clicks on an activity, and returns the tool's reply without following it.
    pub fn launch(&self, user: &str, activity: &str) -> Reply {
        self.finish(&self.log_in(user, activity))
    }

    pub fn launch_chooser(&self, user: &str) -> Reply {
        self.launch(user, CHOOSE)
    }

    /// Does the first half of a launch. A test may change the claims before it finishes the launch.
    pub fn log_in(&self, user: &str, activity: &str) -> Login {
        let fields = self.state().login_fields(user, activity);
        let reply = self.post_to_tool("/lti/login", &fields);
        assert_eq!(reply.status, 302, "{}", reply.text());
        let address = url::Url::parse(reply.headers["location"].to_str().unwrap()).unwrap();
        let state = self.state();
        assert!(
            address
                .as_str()
                .starts_with(&format!("{}/auth?", state.sign_in_url))
        );
        state.sign_in(&address.query_pairs().into_owned().collect())
    }

    pub fn finish(&self, login: &Login) -> Reply {
        let key = self.state().key;
        self.finish_with(
            login,
            &tokens::sign(&tokens::header(key), &login.claims, key),
        )
    }

    pub fn finish_with(&self, login: &Login, token: &str) -> Reply {
        self.post_to_tool(
            "/lti/launch",
            &[("id_token", token.into()), ("state", login.state.clone())],
        )
    }

    pub fn post_to_tool(&self, path: &str, fields: &[(&str, String)]) -> Reply {
        let request = http().post(format!("{}{path}", self.state().tool_url));
        let request = request.config().max_redirects(0).build();
        Reply::of(request.send_form(fields.iter().cloned()).unwrap())
    }

    /// The course's page, which shows the activity in a frame.
    pub fn course_page(&self, user: &str, activity: &str) -> String {
        format!(
            "{}/course?user={user}&activity={activity}",
            self.state().school_url
        )
    }

    pub fn chooser_page(&self, user: &str) -> String {
        self.course_page(user, CHOOSE)
    }

    /// The tool's one-time address, with the parameters that the platform adds to it.
    pub fn registration_address(&self, invitation: &str) -> String {
        let configuration = format!("{}/openid-configuration", self.state().school_url);
        let added = [
            ("openid_configuration", configuration.as_str()),
            ("registration_token", "registration-token"),
        ];
        url::Url::parse_with_params(invitation, added)
            .unwrap()
            .into()
    }
}

impl State {
    pub(super) fn answer_about_launch(&mut self, request: &Request) -> Option<Response> {
        let user = request.parameter("user");
        let activity = request.parameter("activity");
        Some(match request.path.as_str() {
            "/keys" => tokens::key_set(self.key).to_string().into_response(),
            "/course" => {
                let frame = format!(
                    "<iframe src='/click?user={user}&activity={activity}' width=1000 height=600></iframe>"
                );
                Html(frame).into_response()
            }
            "/click" => form_that_posts_itself(
                &format!("{}/lti/login", self.tool_url),
                &self.login_fields(user, activity),
            ),
            "/auth" => {
                let login = self.sign_in(&request.parameters);
                let token = tokens::sign(&tokens::header(self.key), &login.claims, self.key);
                form_that_posts_itself(
                    request.parameter("redirect_uri"),
                    &[("id_token", token), ("state", login.state)],
                )
            }
            "/chosen" => self.add_chosen_activity(request.parameter("JWT")),
            "/openid-configuration" => self.configuration(request),
            "/register" => self.register(request),
            _ => return None,
        })
    }

    fn login_fields(&self, user: &str, activity: &str) -> Vec<(&'static str, String)> {
        let deployment = if self.manner == Manner::Moodle {
            "lti_deployment_id"
        } else {
            "deployment_id"
        };
        vec![
            ("iss", self.issuer()),
            ("client_id", CLIENT_ID.into()),
            (deployment, "1".into()),
            ("login_hint", user.into()),
            (
                "lti_message_hint",
                json!({"activity": activity}).to_string(),
            ),
            ("target_link_uri", format!("{}/lti/launch", self.tool_url)),
        ]
    }

    /// Checks the tool's authentication request, and makes the claims of the launch.
    fn sign_in(&self, asked: &std::collections::HashMap<String, String>) -> Login {
        let fixed = [
            "scope",
            "response_type",
            "response_mode",
            "prompt",
            "client_id",
        ]
        .map(|name| asked[name].as_str());
        assert_eq!(
            fixed,
            ["openid", "id_token", "form_post", "none", CLIENT_ID]
        );
        assert_eq!(
            asked["redirect_uri"],
            format!("{}/lti/launch", self.tool_url)
        );
        let account = self
            .accounts
            .iter()
            .find(|it| it.user == asked["login_hint"])
            .unwrap();
        let hint: Value = serde_json::from_str(&asked["lti_message_hint"]).unwrap();
        let activity = hint["activity"].as_str().unwrap();
        let now = jiff::Timestamp::now().as_second();
        let claim = |name: &str| format!("{CLAIM}{name}");
        let mut claims = json!({
            "iss": self.issuer(), "aud": CLIENT_ID, "sub": account.user, "name": account.name,
            "nonce": asked["nonce"], "iat": now, "exp": now + 60,
            claim("version"): "1.3.0",
            claim("deployment_id"): "1",
            claim("context"): {"id": COURSE_ID, "title": "Algorithms"},
            claim("roles"): self.full_roles(account.role),
            claim("lis"): {"person_sourcedid": account.id_number},
        });
        if self.manner == Manner::Canvas {
            claims["aud"] = json!([CLIENT_ID]);
            claims["azp"] = CLIENT_ID.into();
        }
        if activity == CHOOSE {
            claims[claim("message_type")] = "LtiDeepLinkingRequest".into();
            claims[format!("{DEEP_LINKING}deep_linking_settings")] = json!({
                "deep_link_return_url": format!("{}/chosen?course=7&key=x", self.school_url),
                "accept_types": ["ltiResourceLink"],
                "data": self.deep_linking_data(),
            });
            self.add_service_claims(&mut claims, None);
        } else {
            claims[claim("message_type")] = "LtiResourceLinkRequest".into();
            claims[claim("resource_link")] = json!({"id": activity});
            claims[claim("custom")] =
                json!({"problem": self.activities[activity].problem, "user_id": "$User.unknown"});
            self.add_service_claims(&mut claims, Some(activity));
        }
        Login {
            state: asked["state"].clone(),
            claims,
        }
    }

    /// Canvas adds the person's roles at the school, which say nothing of this course.
    pub(super) fn full_roles(&self, role: &str) -> Vec<String> {
        let vocabulary = "http://purl.imsglobal.org/vocab/lis/v2";
        let mut roles = vec![format!("{vocabulary}/membership#{role}")];
        roles.extend(
            (self.manner == Manner::Canvas)
                .then(|| format!("{vocabulary}/institution/person#Instructor")),
        );
        roles
    }

    fn deep_linking_data(&self) -> Value {
        (self.manner == Manner::Canvas).then_some("opaque").into()
    }

    /// Makes the activity that the tool's reply describes. Its id is `chosen-` and its problem.
    fn add_chosen_activity(&mut self, token: &str) -> Response {
        let claims = self.claims_from_tool(token).unwrap();
        assert_eq!(
            [&claims["iss"], &claims["aud"]],
            [CLIENT_ID, &self.issuer()]
        );
        assert_eq!(
            claims[format!("{CLAIM}message_type")],
            "LtiDeepLinkingResponse"
        );
        assert_eq!(claims[format!("{CLAIM}deployment_id")], "1");
        assert_eq!(
            claims[format!("{DEEP_LINKING}data")],
            self.deep_linking_data()
        );
        let item = &claims[format!("{DEEP_LINKING}content_items")][0];
        assert_eq!(item["url"], format!("{}/lti/launch", self.tool_url));
        let problem = item["custom"]["problem"].as_str().unwrap().to_owned();
        let resource_id = item["lineItem"]["resourceId"].as_str().map(str::to_owned);
        self.activities.insert(
            format!("chosen-{problem}"),
            Activity {
                problem,
                resource_id,
            },
        );
        Html(format!(
            "<p id=added>{} out of {}</p>",
            item["title"].as_str().unwrap(),
            item["lineItem"]["scoreMaximum"]
        ))
        .into_response()
    }

    fn configuration(&self, request: &Request) -> Response {
        if self.manner == Manner::Canvas && request.header("authorization") != REGISTRATION_TOKEN {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let configuration = json!({
            "issuer": self.issuer(),
            "authorization_endpoint": format!("{}/auth", self.sign_in_url),
            "token_endpoint": format!("{}/token", self.sign_in_url),
            "jwks_uri": format!("{}/keys", self.sign_in_url),
            "registration_endpoint": format!("{}/register", self.school_url),
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {
                "product_family_code": format!("{:?}", self.manner).to_lowercase(),
            },
        });
        configuration.to_string().into_response()
    }

    /// Moodle's reply has the deployment's id. In Canvas, the tool is deployed in a later step.
    fn register(&mut self, request: &Request) -> Response {
        if request.header("authorization") != REGISTRATION_TOKEN || !self.registrations.is_empty() {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let mut tool: Value = serde_json::from_str(&request.body).unwrap();
        self.registrations.push(tool.clone());
        self.tool_url = tool["jwks_uri"]
            .as_str()
            .unwrap()
            .strip_suffix("/lti/keys")
            .unwrap()
            .into();
        tool["client_id"] = CLIENT_ID.into();
        if self.manner == Manner::Moodle {
            tool[TOOL_SETTINGS]["deployment_id"] = "1".into();
        }
        tool.to_string().into_response()
    }
}

fn form_that_posts_itself(address: &str, fields: &[(&str, String)]) -> Response {
    let inputs = fields
        .iter()
        .map(|(name, value)| format!("<input type=hidden name={name} value='{value}'>"));
    let inputs: String = inputs.collect();
    Html(format!("<form method=post action='{address}'>{inputs}</form><script>document.forms[0].submit()</script>")).into_response()
}

/// The value of the first hidden field that follows `marker` in a page.
pub fn hidden_field(page: &str, marker: &str) -> String {
    let (_, rest) = page.split_once(marker).unwrap();
    let (_, rest) = rest.split_once("value=\"").unwrap();
    rest.split('"').next().unwrap().to_owned()
}
