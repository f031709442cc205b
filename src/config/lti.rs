//! The `[lti]` table, which names the Moodle or Canvas that students come from and scores go to.

use std::collections::BTreeSet;
use std::fmt;

use serde::Deserialize;
use toml::Value;
use url::{Host, Url};

use super::parse::Document;
use crate::model::Notice;
use crate::model::platform::CourseKey;

#[derive(Clone, Debug, PartialEq)]
pub enum Lti {
    /// There is no `[lti]` table.
    Off,
    /// The table names no platform yet. The portal only offers its public key.
    Unregistered,
    Connected(Box<Platform>),
}

/// A platform, and the ids under which it knows this tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Platform {
    /// The name that the platform signs with. It has no trailing slash.
    pub issuer: String,
    pub client_id: String,
    /// This key and `course` may be left out at first. The first launch is then refused, and its
    /// page shows both values.
    pub deployment_id: Option<String>,
    pub course: Option<String>,
    pub auth_url: PlatformUrl,
    pub token_url: PlatformUrl,
    pub keys_url: PlatformUrl,
    /// More addresses that belong to the platform. A hosted Canvas signs people in on one host, and
    /// serves the course on the school's own host.
    pub other_origins: Vec<PlatformUrl>,
    pub send_grades: SendGrades,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SendGrades {
    /// The daemon sends each score as soon as it is known.
    #[default]
    Live,
    /// Scores wait for `dropjudge lti sync`.
    Manual,
}

/// An address that is safe to send tokens and grades to: it is `https`, or else on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct PlatformUrl(Url);

/// An id that the platform gave. Moodle's ids are numbers, so the quotes may be left out.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Id(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [lti] table")]
pub(super) struct RawLti {
    issuer: Option<Issuer>,
    client_id: Option<Id>,
    deployment_id: Option<Id>,
    course: Option<Id>,
    auth_url: Option<PlatformUrl>,
    token_url: Option<PlatformUrl>,
    keys_url: Option<PlatformUrl>,
    #[serde(default)]
    other_origins: Vec<PlatformUrl>,
    #[serde(default)]
    send_grades: SendGrades,
}

/// An issuer is compared as text, so it is checked as an address but kept as it was written.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Issuer(String);

impl Lti {
    pub(super) fn new(raw: Option<RawLti>, document: &Document) -> Result<Self, Notice> {
        let Some(raw) = raw else {
            return Ok(Self::Off);
        };
        let urls = [&raw.auth_url, &raw.token_url, &raw.keys_url];
        if raw.issuer.is_none() && raw.client_id.is_none() && urls.iter().all(|it| it.is_none()) {
            return Ok(Self::Unregistered);
        }
        let missing = |key: &str| {
            let message = format!(
                "[lti] lacks `{key}`. Copy it from the tool's details in Moodle or Canvas, or run \
                 `dropjudge lti setup` to register the tool"
            );
            document.error(message).at_line(document.line_of(&["lti"]))
        };
        Ok(Self::Connected(Box::new(Platform {
            issuer: raw.issuer.ok_or_else(|| missing("issuer"))?.0,
            client_id: raw.client_id.ok_or_else(|| missing("client_id"))?.0,
            deployment_id: raw.deployment_id.map(|id| id.0),
            course: raw.course.map(|id| id.0),
            auth_url: raw.auth_url.ok_or_else(|| missing("auth_url"))?,
            token_url: raw.token_url.ok_or_else(|| missing("token_url"))?,
            keys_url: raw.keys_url.ok_or_else(|| missing("keys_url"))?,
            other_origins: raw.other_origins,
            send_grades: raw.send_grades,
        })))
    }
}

impl Platform {
    pub fn course_key(&self) -> Option<CourseKey> {
        Some(CourseKey {
            issuer: self.issuer.clone(),
            client_id: self.client_id.clone(),
            context: self.course.clone()?,
        })
    }

    pub fn is_issuer(&self, claimed: &str) -> bool {
        claimed.trim_end_matches('/') == self.issuer
    }

    /// The platform's own origins, such as `https://moodle.example.edu`. Only these are sent access
    /// tokens, and only these may show a student's page in a frame.
    pub fn origins(&self) -> BTreeSet<String> {
        let issuer = self.issuer.parse().ok();
        let urls = [&self.auth_url, &self.token_url, &self.keys_url];
        let all = urls.into_iter().chain(&issuer).chain(&self.other_origins);
        all.map(PlatformUrl::origin).collect()
    }
}

impl PlatformUrl {
    pub fn as_url(&self) -> &Url {
        &self.0
    }

    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }
}

impl std::str::FromStr for PlatformUrl {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let not_an_address = "expected an address such as \"https://moodle.example.edu\"";
        let url = Url::parse(written.trim()).map_err(|_| not_an_address)?;
        let is_loopback = match url.host().ok_or(not_an_address)? {
            // A host name goes into a header, where a sign such as `;` would have a meaning.
            Host::Domain(name) if name.contains([';', ',', '*', '\'']) => {
                return Err(not_an_address);
            }
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        };
        match url.scheme() {
            _ if !url.username().is_empty() || url.password().is_some() => Err(not_an_address),
            "https" => Ok(Self(url)),
            "http" if is_loopback => Ok(Self(url)),
            _ => Err(
                "the platform's addresses must start with https://, so that grades are encrypted on their way",
            ),
        }
    }
}

impl TryFrom<String> for PlatformUrl {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        written.parse()
    }
}

impl fmt::Display for PlatformUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for Issuer {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        written.parse::<PlatformUrl>()?;
        Ok(Self(written.trim().trim_end_matches('/').to_owned()))
    }
}

impl TryFrom<Value> for Id {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(id) if !id.trim().is_empty() => Ok(Self(id.trim().to_owned())),
            Value::Integer(id) => Ok(Self(id.to_string())),
            _ => Err(
                "expected the id that the platform gave, in quotes. If you do not know it yet, remove this line",
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    const TABLE: &str = r#"
        [lti]
        issuer = "https://canvas.example.com/"
        client_id = 10000000000001
        auth_url = "https://sso.example.com/authorize"
        token_url = "https://sso.example.com/token"
        keys_url = "https://sso.example.com:8443/keys"
    "#;

    fn load(text: &str) -> Result<Config, Notice> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config.toml");
        std::fs::write(&file, text).unwrap();
        Config::load(&file)
    }

    #[test]
    fn the_table_may_be_absent_or_empty() {
        assert_eq!(load("").unwrap().lti, Lti::Off);
        assert_eq!(load("[lti]").unwrap().lti, Lti::Unregistered);
    }

    #[test]
    fn ids_need_no_quotes_and_the_issuer_may_end_in_a_slash() {
        let config = load(&format!("{TABLE}course = 7")).unwrap();
        let key = config.platform_course().unwrap();
        assert_eq!(key.issuer, "https://canvas.example.com");
        assert_eq!([key.client_id, key.context], ["10000000000001", "7"]);
    }

    #[test]
    fn the_origins_are_those_of_every_address_in_the_table() {
        let extra = "other_origins = ['https://school.example.com/courses/3']";
        let config = load(&format!("{TABLE}{extra}")).unwrap();
        let expected = [
            "https://canvas.example.com",
            "https://school.example.com",
            "https://sso.example.com",
            "https://sso.example.com:8443",
        ];
        assert_eq!(
            Vec::from_iter(config.platform().unwrap().origins()),
            expected
        );
    }

    #[test]
    fn a_missing_key_is_named_with_the_line_of_the_table() {
        let notice = load(&TABLE.replace("token_url", "# token_url")).unwrap_err();
        assert_eq!(notice.line, Some(2));
        assert!(notice.message.to_string().contains("lacks `token_url`"));
    }

    #[test]
    fn only_this_machine_may_be_reached_without_https() {
        for (address, is_allowed) in [
            ("https://moodle.example.edu", true),
            ("http://localhost:8000/x", true),
            ("http://127.0.0.1:8000", true),
            ("http://[::1]", true),
            ("http://moodle.example.edu", false),
            ("http://localhost.example.edu", false),
            ("http://127.0.0.1@example.edu", false),
            ("https://a;script-src", false),
            ("javascript:alert(1)", false),
            ("moodle.example.edu", false),
        ] {
            assert_eq!(
                address.parse::<PlatformUrl>().is_ok(),
                is_allowed,
                "{address}"
            );
        }
    }
}
