//! Calls the platform's services, with an access token that is fetched when it is needed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use ureq::http::StatusCode;

use super::http::{self, Body, Failure, Reply};
use super::{ToolKey, json};
use crate::config::{Platform, PlatformUrl};
use crate::workspace::new_secret;

const MAX_PAGES: usize = 2000;
/// The most rows in one list, and the most time for all of its pages together.
const MAX_ROWS: usize = 100_000;
const MAX_LIST_TIME: Duration = Duration::from_secs(300);
/// A token is replaced after this share of its lifetime, so that it cannot expire during a request.
const USED_SHARE_OF_LIFE: f64 = 0.9;
const MAX_TOKEN_LIFE_SECONDS: u64 = 3600;

pub struct Connection {
    platform: Platform,
    origins: BTreeSet<String>,
    key: ToolKey,
    /// There is one token for each scope, so that if the platform refuses one scope, the other
    /// services still work.
    tokens: HashMap<&'static str, AccessToken>,
}

/// The type has no `Debug`, so that a token cannot reach a log by accident.
struct AccessToken {
    value: String,
    replace_at: Instant,
}

/// A list that the platform may send in several pages.
pub(super) struct List<'a> {
    pub url: &'a str,
    pub scope: &'static str,
    pub content_type: &'static str,
    /// Where a page has its rows, as a JSON pointer.
    pub rows_at: &'static str,
}

impl Connection {
    pub fn new(platform: Platform, key: ToolKey) -> Self {
        Self {
            origins: platform.origins(),
            platform,
            key,
            tokens: HashMap::new(),
        }
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    /// Returns the rows of all pages, or else fails. Half a list would make people seem to have
    /// left the course.
    pub(super) fn read_list<T>(
        &mut self,
        list: &List,
        read_row: impl Fn(&Value) -> Option<T>,
    ) -> Result<Vec<T>, Failure> {
        let unusable = |why: String| Err(Failure::Unusable(format!("the platform's list {why}")));
        let started = Instant::now();
        let mut rows = Vec::new();
        let mut visited = HashSet::new();
        let mut next = Some(list.url.to_owned());
        while let Some(url) = next {
            if !visited.insert(url.clone()) {
                return unusable("leads back to a page that was already read".into());
            } else if visited.len() > MAX_PAGES || rows.len() > MAX_ROWS {
                return unusable(format!(
                    "has more than {MAX_PAGES} pages or {MAX_ROWS} rows"
                ));
            } else if started.elapsed() > MAX_LIST_TIME {
                return unusable(format!(
                    "took more than {} s to read",
                    MAX_LIST_TIME.as_secs()
                ));
            }
            let reply = self.send(&url, list.scope, list.content_type, None)?;
            match reply
                .json()?
                .pointer(list.rows_at)
                .and_then(Value::as_array)
            {
                Some(page) => rows.extend(page.iter().filter_map(&read_row)),
                None => return unusable("is not in the form that LTI specifies".into()),
            }
            next = reply.next_page();
        }
        Ok(rows)
    }

    /// Sends a request with a token. A token that the platform no longer accepts is replaced once.
    pub(super) fn send(
        &mut self,
        url: &str,
        scope: &'static str,
        accept: &str,
        body: Option<&Body>,
    ) -> Result<Reply, Failure> {
        let url = self.own_address(url)?;
        let had_token = self.tokens.contains_key(scope);
        match http::send(&url, accept, Some(&self.token(scope)?), body) {
            Err(Failure::Rejected {
                status: StatusCode::UNAUTHORIZED,
                ..
            }) if had_token => {
                self.tokens.remove(scope);
                http::send(&url, accept, Some(&self.token(scope)?), body)
            }
            outcome => outcome,
        }
    }

    /// Checks that an address from a launch or from a reply belongs to the platform.
    fn own_address(&self, written: &str) -> Result<PlatformUrl, Failure> {
        let url: PlatformUrl = written.parse().map_err(|why| {
            Failure::Unusable(format!(
                "the platform gave an address that cannot be used: {why}"
            ))
        })?;
        let origin = url.origin();
        if !self.origins.contains(&origin) {
            return Err(Failure::Unusable(format!(
                "the platform gave an address on {origin}, which [lti] does not name, so no request was sent there. \
                 If that is your platform, add other_origins = [\"{origin}\"] under [lti]"
            )));
        }
        Ok(url)
    }

    fn token(&mut self, scope: &'static str) -> Result<String, Failure> {
        if let Some(token) = self
            .tokens
            .get(scope)
            .filter(|it| Instant::now() < it.replace_at)
        {
            return Ok(token.value.clone());
        }
        let token = self.fetch_token(scope).map_err(|failure| match failure {
            Failure::Unavailable { .. } => failure,
            _ => Failure::Unavailable {
                cause: format!(
                    "the platform gives no access token ({failure}). Check `client_id` and `token_url`, and that the tool \
                     is active there. If the platform cannot fetch the portal's /lti/keys, give it the public key that \
                     `dropjudge lti setup` prints"
                ),
                retry_after: None,
            },
        })?;
        let value = token.value.clone();
        self.tokens.insert(scope, token);
        Ok(value)
    }

    fn fetch_token(&self, scope: &str) -> Result<AccessToken, Failure> {
        let Platform {
            client_id,
            token_url,
            ..
        } = &self.platform;
        let sign = || {
            self.key.sign(json!({
                "iss": client_id,
                "sub": client_id,
                "aud": token_url.to_string(),
                "jti": new_secret()?.as_str(),
            }))
        };
        let assertion = sign().map_err(|fault| Failure::Unusable(format!("{fault:#}")))?;
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair(
                "client_assertion_type",
                "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            )
            .append_pair("client_assertion", &assertion)
            .append_pair("scope", scope)
            .finish();
        let body = Body {
            content_type: "application/x-www-form-urlencoded",
            text: form,
        };
        let reply = http::send(token_url, "application/json", None, Some(&body))?.json()?;
        let value = reply["access_token"]
            .as_str()
            .filter(|token| !token.is_empty());
        let seconds = json::text(&reply["expires_in"]).and_then(|seconds| seconds.parse().ok());
        let life = Duration::from_secs(seconds.unwrap_or(u64::MAX).min(MAX_TOKEN_LIFE_SECONDS));
        Ok(AccessToken {
            value: value
                .ok_or(Failure::Unusable("its reply has none".into()))?
                .to_owned(),
            replace_at: Instant::now() + life.mul_f64(USED_SHARE_OF_LIFE),
        })
    }
}
