//! Where the portal listens, and how students reach it.

use std::net::{IpAddr, SocketAddr};

use serde::Deserialize;

use super::values::{Address, Whole};

const DEFAULT_UPLOADS_PER_MINUTE: u64 = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct PortalSettings {
    pub listen: SocketAddr,
    pub url: Option<BaseUrl>,
    pub uploads_per_minute: usize,
}

/// What every link starts with.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl {
    pub is_encrypted: bool,
    /// With its port, if it has one.
    pub host: String,
    /// Empty, or with a slash before it and none after.
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [portal] table")]
pub(super) struct RawPortal {
    listen: Option<Address>,
    url: Option<BaseUrl>,
    uploads_per_minute: Option<Whole<1, 100_000>>,
}

impl RawPortal {
    pub(super) fn settings(self) -> Option<PortalSettings> {
        let uploads_per_minute =
            self.uploads_per_minute
                .map_or(DEFAULT_UPLOADS_PER_MINUTE, Whole::get) as usize;
        Some(PortalSettings {
            listen: self.listen?.0,
            url: self.url,
            uploads_per_minute,
        })
    }
}

impl BaseUrl {
    pub fn is_loopback(&self) -> bool {
        let host = self
            .host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(&*self.host, |it| it.0);
        host.eq_ignore_ascii_case("localhost")
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        let parse = || {
            let (scheme, rest) = url.trim().trim_end_matches('/').split_once("://")?;
            let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let is_plain = |part: &str, signs: &str| {
                part.chars()
                    .all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
            };
            let is_sound = !host.is_empty()
                && is_plain(host, "-._:[]")
                && is_plain(path, "-._~/")
                && path
                    .split('/')
                    .skip(1)
                    .all(|part| !matches!(part, "" | "." | ".."));
            let is_encrypted = ["http", "https"]
                .iter()
                .position(|known| known.eq_ignore_ascii_case(scheme))?
                == 1;
            is_sound.then(|| Self {
                is_encrypted,
                host: host.into(),
                path: path.into(),
            })
        };
        parse().ok_or("expected an address such as \"https://judge.example.edu/algo\", in plain letters, with no ? or #")
    }
}

impl std::fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}://{}{}",
            if self.is_encrypted { "https" } else { "http" },
            self.host,
            self.path
        )
    }
}
