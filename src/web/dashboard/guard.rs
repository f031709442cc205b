//! Decides who may see the dashboard.
//!
//! Students may have shell accounts on this machine, so being able to reach the port proves
//! nothing. A request must carry the teacher's token or an assistant's, and its `Host` header must name
//! this machine.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::Result;
use axum::http::HeaderMap;

use crate::config::Config;
use crate::model::Secret;
use crate::workspace::{new_secret, write_if_changed};

const TOKEN_FILE: &str = "token";

pub struct Guard {
    pub token: Secret,
    /// The address that the dashboard listens on.
    bound: SocketAddr,
}

/// Where the dashboard listens, or will listen once the daemon starts.
pub struct DashboardAddress(SocketAddr);

impl DashboardAddress {
    /// `None` if the dashboard is off.
    pub fn of(config: &Config) -> Result<Option<Self>> {
        let port = super::port(config);
        port.map(|port| port.address().map(Self)).transpose()
    }

    pub fn with(&self, token: &Secret) -> String {
        let mut address = self.0;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}/?token={}", token.as_str())
    }
}

/// Whether a request was made by another site's page. A script or `curl` sends no `Origin`. A form on
/// our own page sends the origin `null`, because the page hides its address, and the browser then
/// says in `Sec-Fetch-Site` that the form is ours.
pub fn is_from_another_site(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|it| it.to_str().unwrap_or_default());
    match text("origin") {
        None => false,
        Some("null") => text("sec-fetch-site") != Some("same-origin"),
        Some(origin) => origin.split_once("://").map(|(_, host)| host) != text("host"),
    }
}

impl Guard {
    /// Reads the token from the state folder, or makes one and saves it there, so that a bookmark
    /// still works after a restart.
    pub fn new(bound: SocketAddr, state: &Path) -> Result<Self> {
        let file = state.join(TOKEN_FILE);
        let kept = std::fs::read_to_string(&file)
            .ok()
            .and_then(|token| Secret::parse(token.trim()));
        let token = kept.map_or_else(new_secret, Ok)?;
        write_if_changed(&file, format!("{}\n", token.as_str()).as_bytes())?;
        Ok(Self { token, bound })
    }

    /// Returns the URL for the teacher to open, token included.
    pub fn address(&self) -> String {
        DashboardAddress(self.bound).with(&self.token)
    }

    /// Whether a request with this `Host` header may be served.
    ///
    /// Another site's name is refused even if it resolves to this machine, which defeats DNS
    /// rebinding. `localhost` and loopback addresses always pass. If the dashboard listens on more
    /// than loopback, any IP address and this machine's own name pass too. The port is ignored,
    /// because an SSH tunnel may use a different one.
    pub fn accepts_host(&self, header: &str) -> bool {
        let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
        let host = header
            .rsplit_once(':')
            .filter(|(_, port)| is_port(port))
            .map_or(header, |(host, _)| host);
        let is_local = self.bound.ip().is_loopback();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !is_local,
            Err(_) => {
                let is_own_name = || {
                    host.as_bytes()
                        .eq_ignore_ascii_case(rustix::system::uname().nodename().to_bytes())
                };
                host.eq_ignore_ascii_case("localhost") || !is_local && is_own_name()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_hosts_own_names_pass() {
        let guard = |bound: &str| Guard {
            token: new_secret().unwrap(),
            bound: bound.parse().unwrap(),
        };
        let local = guard("127.0.0.1:8941");
        let open = guard("0.0.0.0:8941");
        for (host, passes_local, passes_open) in [
            ("127.0.0.1:8941", true, true),
            ("LOCALHOST:9000", true, true),
            ("[::1]", true, true),
            ("192.0.2.7:8941", false, true),
            ("localhost.example.com", false, false),
            ("127.0.0.1.example.com:8941", false, false),
            ("", false, false),
        ] {
            assert_eq!(
                (local.accepts_host(host), open.accepts_host(host)),
                (passes_local, passes_open),
                "{host}"
            );
        }
    }
}
