//! The stand-in's access tokens, member list and gradebook.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{CLIENT_ID, Manner, Request, State};

const GRADE_SCOPES: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/";
const PAGE_SIZE: usize = 2;
const COLUMN_MAXIMUM: f64 = 50.0;

impl State {
    /// Moodle's deep-linking request has no member list.
    pub(super) fn add_service_claims(&self, claims: &mut Value, activity: Option<&str>) {
        claims["https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"] = json!({
            "scope": (["score", "result.readonly", "lineitem.readonly"].map(|name| format!("{GRADE_SCOPES}{name}"))),
            "lineitems": format!("{}/columns", self.school_url),
            "lineitem": activity.map(|id| self.column_url(id)),
        });
        if activity.is_some() || self.manner == Manner::Canvas {
            claims["https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"] =
                json!({"context_memberships_url": format!("{}/members", self.school_url)});
        }
    }

    pub(super) fn answer_service(&mut self, request: &Request) -> Option<Response> {
        let parts: Vec<_> = request.path.split('/').skip(1).collect();
        let (scope, media_type) = match parts[..] {
            ["token"] => return Some(self.issue_token(request)),
            ["members"] => (
                "contextmembership.readonly",
                "lti-nrps.v2.membershipcontainer",
            ),
            ["columns"] => ("lineitem.readonly", "lis.v2.lineitemcontainer"),
            ["columns", _, "results"] => ("result.readonly", "lis.v2.resultcontainer"),
            ["columns", _, "scores"] => ("score", "lis.v1.score"),
            _ => return None,
        };
        let token = request.header("authorization").strip_prefix("Bearer ");
        let granted = token.and_then(|token| self.access_tokens.get(token));
        if !granted.is_some_and(|granted| {
            granted
                .split(' ')
                .any(|it| it.ends_with(&format!("/{scope}")))
        }) {
            return Some(StatusCode::UNAUTHORIZED.into_response());
        }
        let named_type = request.header(if request.is_score() {
            "content-type"
        } else {
            "accept"
        });
        let lacks_query = self.manner == Manner::Moodle
            && parts.len() == 3
            && request.parameter("type_id") != "1";
        if named_type != format!("application/vnd.ims.{media_type}+json") || lacks_query {
            return Some((StatusCode::BAD_REQUEST, "No handler found").into_response());
        }
        match parts[..] {
            ["members"] => Some(self.members(request)),
            ["columns"] => Some(self.columns(request)),
            [_, activity, _] if !self.activities.contains_key(activity) => None,
            [_, activity, "results"] => Some(self.results(activity, request)),
            [_, activity, _] => {
                Some(self.take_score(activity, serde_json::from_str(&request.body).unwrap()))
            }
            _ => None,
        }
    }

    fn column_url(&self, activity: &str) -> String {
        let query = if self.manner == Manner::Moodle {
            "?type_id=1"
        } else {
            ""
        };
        format!("{}/columns/{activity}{query}", self.school_url)
    }

    /// The reply is sent as a web page, as Moodle sends it.
    fn issue_token(&mut self, request: &Request) -> Response {
        let claims = self.claims_from_tool(request.parameter("client_assertion"));
        let audience = format!("{}/token", self.sign_in_url);
        if !claims.is_some_and(|it| {
            it["sub"] == CLIENT_ID && it["aud"] == audience && it["jti"].is_string()
        }) {
            return (StatusCode::BAD_REQUEST, r#"{"error":"invalid_client"}"#).into_response();
        }
        let token = format!("access-{}", self.requests.len());
        self.access_tokens
            .insert(token.clone(), request.parameter("scope").into());
        axum::response::Html(json!({"access_token": token, "expires_in": 3600}).to_string())
            .into_response()
    }

    fn members(&self, request: &Request) -> Response {
        let rows = self.accounts.iter().map(|account| {
            let roles = match self.manner {
                Manner::Moodle => vec![account.listed_role.to_owned()],
                Manner::Canvas => self.full_roles(account.listed_role),
            };
            json!({"status": "Active", "user_id": account.user, "name": account.name, "lis_person_sourcedid": account.id_number, "roles": roles})
        });
        self.page(request, rows.collect(), |rows| json!({"members": rows}))
    }

    fn columns(&self, request: &Request) -> Response {
        let rows = self
            .activities
            .iter()
            .map(|(id, it)| json!({"id": self.column_url(id), "resourceId": it.resource_id}));
        self.page(request, rows.collect(), Value::from)
    }

    fn results(&self, activity: &str, request: &Request) -> Response {
        let wanted = request.parameter("user_id");
        let cells = self
            .cells
            .iter()
            .filter(|((id, user), _)| id == activity && (wanted.is_empty() || wanted == user));
        let rows = cells.map(|((_, user), cell)| {
            let points = cell
                .shown()
                .map(|percent| (percent * COLUMN_MAXIMUM).round() / 100.0);
            json!({"userId": user, "resultScore": points, "resultMaximum": COLUMN_MAXIMUM})
        });
        self.page(request, rows.collect(), Value::from)
    }

    /// Moodle's link to the next page has `&amp;` in it, and curly quotes.
    fn page(&self, request: &Request, rows: Vec<Value>, wrap: fn(Vec<Value>) -> Value) -> Response {
        let from = request.parameter("from").parse().unwrap_or(0);
        let next = from + PAGE_SIZE;
        let mut reply = wrap(rows.iter().skip(from).take(PAGE_SIZE).cloned().collect())
            .to_string()
            .into_response();
        if next < rows.len() {
            let address = format!("{}{}", self.school_url, request.path);
            let link = match self.manner {
                Manner::Moodle => format!("<{address}?type_id=1&amp;from={next}>; rel=“next”"),
                Manner::Canvas => {
                    format!("<{address}>; rel=\"first\",<{address}?from={next}>; rel=\"next\"")
                }
            };
            reply
                .headers_mut()
                .insert("link", link.into_bytes().try_into().unwrap());
        }
        reply
    }

    fn take_score(&mut self, activity: &str, score: Value) -> Response {
        let manner = self.manner;
        let user = score["userId"].as_str().unwrap();
        let is_graded = self
            .accounts
            .iter()
            .any(|it| it.user == user && it.role == "Learner");
        let timestamp: Timestamp = score["timestamp"].as_str().unwrap().parse().unwrap();
        let cell = self
            .cells
            .entry((activity.into(), user.into()))
            .or_default();
        let refusal = match manner {
            Manner::Moodle if !is_graded => Some((400, "[]")),
            Manner::Moodle if timestamp.as_second() <= cell.timestamp.as_second() => {
                Some((409, "[]"))
            }
            Manner::Canvas if !is_graded => {
                Some((422, "User not found in course or is not a student"))
            }
            Manner::Canvas if timestamp < cell.timestamp => {
                Some((400, "Provided timestamp is before last updated timestamp"))
            }
            _ => None,
        };
        if let Some((status, words)) = refusal {
            return (StatusCode::from_u16(status).unwrap(), words).into_response();
        }
        let number = |name: &str| score[name].as_f64().unwrap();
        let is_final = score["gradingProgress"] == "FullyGraded";
        cell.percent = is_final
            .then(|| (10_000.0 * number("scoreGiven") / number("scoreMaximum")).round() / 100.0);
        cell.timestamp = timestamp;
        if manner == Manner::Canvas {
            cell.percent_by_hand = None;
            cell.submissions += usize::from(
                score["https://canvas.instructure.com/lti/submission"]["new_submission"] != false,
            );
        }
        cell.last_score = score;
        StatusCode::OK.into_response()
    }
}
