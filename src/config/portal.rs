//! The `[portal]` table, which says where the portal listens and at which address students reach
//! it.

use std::net::{IpAddr, SocketAddr};

use serde::Deserialize;

use super::values::{Address, WholeNumber};

const DEFAULT_UPLOADS_PER_MINUTE: u64 = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct PortalSettings {
    pub listen: SocketAddr,
    pub url: Option<BaseUrl>,
    pub uploads_per_minute: usize,
}

/// The portal's public address, with which every student's link starts.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl {
    /// True for `https`.
    pub is_encrypted: bool,
    /// The host, with its port if it has one.
    pub host: String,
    /// Either empty, or a path such as `/algo`, with a leading slash and no trailing slash.
    pub path: String,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [portal] table")]
pub(super) struct RawPortal {
    listen: Option<Address>,
    url: Option<BaseUrl>,
    uploads_per_minute: Option<WholeNumber<1, 100_000>>,
}

impl RawPortal {
    /// Returns `None` if `listen` is not set, which leaves the portal off.
    pub(super) fn settings(self) -> Option<PortalSettings> {
        let uploads_per_minute =
            self.uploads_per_minute
                .map_or(DEFAULT_UPLOADS_PER_MINUTE, WholeNumber::get) as usize;
        Some(PortalSettings {
            listen: self.listen?.0,
            url: self.url,
            uploads_per_minute,
        })
    }
}

impl BaseUrl {
    /// Whether the host is `localhost` or a loopback address, which no other machine can reach.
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
