//! Sends requests to the platform, within limits on time and size.

use std::sync::LazyLock;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request, StatusCode, header};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::config::PlatformUrl;
use crate::text;

/// The most time for one request, from connecting to the last byte of the reply.
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_REPLY_MIB: u64 = 16;
/// A platform that asks for a longer pause is tried again after this long.
const MAX_REQUESTED_PAUSE: SignedDuration = SignedDuration::from_hours(24);
/// How much of an error reply is quoted to the teacher.
const QUOTED_CHARACTERS: usize = 160;

/// Redirects are not followed, because a redirect could send an access token to another host.
static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    Agent::config_builder()
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("dropjudge/", env!("CARGO_PKG_VERSION")))
        .tls_config(tls_settings())
        .build()
        .new_agent()
});

/// Why a request to the platform did not succeed. The words never hold a token.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The platform is down or busy, or gives the tool no access at all. Any other request would
    /// fail too.
    #[error("{cause}")]
    Unavailable {
        cause: String,
        /// The time that the reply's `Retry-After` gave.
        retry_after: Option<Timestamp>,
    },
    /// The platform answered this request with an error.
    #[error("the platform answered {status}{}", if quote.is_empty() { String::new() } else { format!(": {quote}") })]
    Rejected { status: StatusCode, quote: String },
    /// The reply made no sense or was past a limit, or the request's address does not belong to the
    /// platform.
    #[error("{0}")]
    Unusable(String),
}

/// A request's body, with its content type.
pub struct Body {
    pub content_type: &'static str,
    pub text: String,
}

/// A reply whose status is a success.
pub struct Reply {
    headers: HeaderMap,
    bytes: Vec<u8>,
}

/// Sends a GET request, or a POST request if there is a body.
pub fn send(
    url: &PlatformUrl,
    accept: &str,
    token: Option<&str>,
    body: Option<&Body>,
) -> Result<Reply, Failure> {
    let mut request = Request::builder()
        .uri(url.as_url().as_str())
        .header(header::ACCEPT, accept);
    if let Some(token) = token {
        request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
    }
    let unsendable = |_| Failure::Unusable(format!("no request to {} could be made", url.origin()));
    let sent = match body {
        Some(body) => {
            let request = request
                .method("POST")
                .header(header::CONTENT_TYPE, body.content_type);
            AGENT.run(request.body(&body.text).map_err(unsendable)?)
        }
        None => AGENT.run(request.body(()).map_err(unsendable)?),
    };
    let (head, body) = sent
        .map_err(|error| not_answered(url, &error))?
        .into_parts();
    let bytes = body
        .into_with_config()
        .limit(MAX_REPLY_MIB << 20)
        .read_to_vec();
    if head.status.is_success() {
        return Ok(Reply {
            headers: head.headers,
            bytes: bytes.map_err(|error| not_answered(url, &error))?,
        });
    }
    let retry_after = requested_time(&head.headers, Timestamp::now());
    let quote = quote(&bytes.unwrap_or_default(), token);
    // When a client sends too many requests, Canvas answers 403 with these words.
    let is_busy = matches!(head.status.as_u16(), 408 | 429 | 502..=504)
        || quote.contains("Rate Limit Exceeded");
    Err(if is_busy || retry_after.is_some() {
        Failure::Unavailable {
            cause: format!("{} answered {}", url.origin(), head.status),
            retry_after,
        }
    } else {
        Failure::Rejected {
            status: head.status,
            quote,
        }
    })
}

impl Reply {
    /// The content type is ignored, because Moodle sends its token's JSON as `text/html`.
    pub fn json(&self) -> Result<Value, Failure> {
        serde_json::from_slice(&self.bytes)
            .map_err(|_| Failure::Unusable("the platform's reply is not JSON".into()))
    }

    /// The address of the next page, from the `Link` header.
    pub fn next_page(&self) -> Option<String> {
        let headers = self.headers.get_all(header::LINK).into_iter();
        headers
            .into_iter()
            .find_map(|header| next_link(&String::from_utf8_lossy(header.as_bytes())))
    }
}

/// Moodle's list of columns has curly quotes around `next`, and `&amp;` in the address.
fn next_link(header: &str) -> Option<String> {
    header.split('<').find_map(|link| {
        let (address, parameters) = link.split_once('>')?;
        let (_, relation) = parameters.split_once("rel=")?;
        let relation = relation.split([';', ',']).next()?;
        let mut words = relation.split(|letter: char| !letter.is_ascii_alphabetic());
        words
            .any(|word| word == "next")
            .then(|| address.replace("&amp;", "&"))
    })
}

fn not_answered(url: &PlatformUrl, error: &ureq::Error) -> Failure {
    let origin = url.origin();
    let cause = match error {
        ureq::Error::BodyExceedsLimit(_) => {
            return Failure::Unusable(format!(
                "the reply from {origin} is larger than {MAX_REPLY_MIB} MiB"
            ));
        }
        // Moodle answers some bad requests with a status line that is not valid.
        ureq::Error::Protocol(_) | ureq::Error::LargeResponseHeader(..) => {
            return Failure::Unusable(format!("the reply from {origin} is not valid HTTP"));
        }
        ureq::Error::Timeout(_) => {
            format!("{origin} did not answer within {} s", TIMEOUT.as_secs())
        }
        other => format!("{origin} cannot be reached ({other})"),
    };
    Failure::Unavailable {
        cause,
        retry_after: None,
    }
}

/// Reads `Retry-After`, which is either a number of seconds or a date.
fn requested_time(headers: &HeaderMap, now: Timestamp) -> Option<Timestamp> {
    let written = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    let pause = match written.parse() {
        Ok(seconds) => SignedDuration::from_secs(seconds),
        Err(_) => jiff::fmt::rfc2822::parse(written)
            .ok()?
            .timestamp()
            .duration_since(now),
    };
    Some(now + pause.clamp(SignedDuration::ZERO, MAX_REQUESTED_PAUSE))
}

/// The start of an error reply, on one line. A web page is not quoted, and neither is anything that
/// could be a token: an error may repeat the request that caused it.
fn quote(bytes: &[u8], token: Option<&str>) -> String {
    const SHORTEST_TOKEN: usize = 30;
    let reply = String::from_utf8_lossy(bytes);
    let reply = token.map_or(reply.to_string(), |token| reply.replace(token, "…"));
    if reply.trim_start().starts_with('<') || reply.trim() == "[]" {
        return String::new();
    }
    let is_token_like = |word: &str| {
        let mut runs = word.split(|it: char| !it.is_ascii_alphanumeric() && !"-_.".contains(it));
        runs.any(|run| run.len() >= SHORTEST_TOKEN)
    };
    let words = reply.split_whitespace().take(QUOTED_CHARACTERS);
    let words = words.map(|word| if is_token_like(word) { "…" } else { word });
    text::visible(&text::clip(&text::joined(words, " "), QUOTED_CHARACTERS)).into_owned()
}

/// Trusts the system's certificates, so that a school's own authority works as it does for `curl`.
#[expect(
    deprecated,
    reason = "the NATS client is built with ring, so no other provider is at hand"
)]
fn tls_settings() -> TlsConfig {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = system
        .iter()
        .map(|it| Certificate::from_der(it).to_owned())
        .collect();
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .root_certs(RootCerts::new_with_certs(&roots))
        .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_is_found_in_each_platforms_header() {
        for (header, next) in [
            (
                r#"<https://p/m?from=6>; rel="next""#,
                Some("https://p/m?from=6"),
            ),
            (
                "<https://p/a>; rel=“first”, <https://p/b?x=1&amp;y=2>; rel=“next”",
                Some("https://p/b?x=1&y=2"),
            ),
            (
                r#"<https://p/1>; rel="current",<https://p/2>; rel=next,<https://p/9>; rel="last""#,
                Some("https://p/2"),
            ),
            (r#"<https://p/next>; rel="differences"; title="next""#, None),
        ] {
            assert_eq!(next_link(header).as_deref(), next, "{header}");
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let now: Timestamp = "2027-03-01T12:00:00Z".parse().unwrap();
        let pause = |written: &str| {
            let headers = HeaderMap::from_iter([(header::RETRY_AFTER, written.parse().unwrap())]);
            requested_time(&headers, now).map(|time| time.duration_since(now).as_secs())
        };
        assert_eq!(pause("90"), Some(90));
        assert_eq!(pause("Mon, 01 Mar 2027 12:02:00 GMT"), Some(120));
        assert_eq!(pause("-5"), Some(0));
        assert_eq!(pause("9223372036854775807"), Some(86_400));
        assert_eq!(pause("soon"), None);
    }

    #[test]
    fn a_quoted_reply_has_no_token_no_page_and_no_control_character() {
        let assertion = format!("bad assertion=eyJ{}.x.y here", "a".repeat(40));
        assert_eq!(quote(assertion.as_bytes(), None), "bad … here");
        assert_eq!(
            quote(b"no such\ntoken: abc", Some("abc")),
            "no such token: …"
        );
        assert_eq!(quote(b" <!DOCTYPE html>", None), "");
        assert!(!quote(b"\x1b[2J", None).contains('\x1b'));
    }
}
