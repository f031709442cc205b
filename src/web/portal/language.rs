//! The language switch. A link with `?lang=ko` chooses a language, and a cookie remembers the
//! choice, so the switch needs no script.

use axum::extract::{Query, Request};
use axum::http::{HeaderMap, HeaderValue, Uri, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::Deserialize;

use crate::locale::Locale;

const COOKIE: &str = "dropjudge-lang=";
const YEAR_IN_SECONDS: u32 = 365 * 86_400;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    lang: String,
    update: bool,
}

impl Parameters {
    fn of(uri: &Uri) -> Self {
        Query::try_from_uri(uri).map_or_else(|_| Self::default(), |query| query.0)
    }
}

/// Returns the language that the address names, or else the one that was chosen last, or else the
/// one that the browser prefers.
pub fn wanted(uri: &Uri, headers: &HeaderMap) -> Option<Locale> {
    let values = |name| {
        let values = headers.get_all(name).into_iter();
        values.map(|value| String::from_utf8_lossy(value.as_bytes()))
    };
    let remembered = |cookies: &str| {
        let mut cookies = cookies.split(';');
        Locale::of_tag(cookies.find_map(|cookie| cookie.trim().strip_prefix(COOKIE))?)
    };
    Locale::of_tag(&Parameters::of(uri).lang)
        .or_else(|| values(header::COOKIE).find_map(|it| remembered(&it)))
        .or_else(|| values(header::ACCEPT_LANGUAGE).find_map(|it| Locale::accepted(&it)))
}

/// Middleware that sets the cookie when a language is chosen. An open page that updates itself makes
/// no choice, or an old tab would undo a later one.
pub async fn remember_choice(request: Request, next: Next) -> Response {
    let parameters = Parameters::of(request.uri());
    let chosen = Locale::of_tag(&parameters.lang).filter(|_| !parameters.update);
    // Inside the frame of Moodle or Canvas, a browser keeps a cookie only if it is partitioned.
    let is_framed = request
        .headers()
        .get("sec-fetch-dest")
        .is_some_and(|it| it == "iframe");
    let reach = if is_framed {
        "SameSite=None; Secure; Partitioned"
    } else {
        "SameSite=Lax"
    };
    let mut response = next.run(request).await;
    if let Some(locale) = chosen {
        let cookie = format!(
            "{COOKIE}{}; Path=/; Max-Age={YEAR_IN_SECONDS}; {reach}; HttpOnly",
            locale.tag()
        );
        if let Ok(cookie) = HeaderValue::from_str(&cookie) {
            response.headers_mut().append(header::SET_COOKIE, cookie);
        }
    }
    response
}
