//! Who may see the dashboard. Students may have shells on this host, so reaching the port proves nothing.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};

use crate::workspace::write_if_changed;

const TOKEN_FILE: &str = "token";
const RANDOM_BYTES: usize = 16;

pub struct Guard {
    pub token: String,
    bound: SocketAddr,
}

impl Guard {
    /// The token is kept, so that a bookmark outlives a restart.
    pub fn new(bound: SocketAddr, state: &Path) -> Result<Self> {
        let file = state.join(TOKEN_FILE);
        let is_sound = |token: &String| {
            token.len() == 2 * RANDOM_BYTES && token.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let kept = std::fs::read_to_string(&file).ok().map(|token| token.trim().to_owned()).filter(is_sound);
        let token = kept.map_or_else(random_word, Ok)?;
        write_if_changed(&file, format!("{token}\n").as_bytes())?;
        Ok(Self { token, bound })
    }

    pub fn address(&self) -> String {
        let host =
            if self.bound.ip().is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { self.bound.ip() };
        format!("http://{}/?token={}", SocketAddr::new(host, self.bound.port()), self.token)
    }

    /// Hashes are compared in constant time.
    pub fn accepts_token(&self, offered: &str) -> bool {
        blake3::hash(offered.as_bytes()) == blake3::hash(self.token.as_bytes())
    }

    /// Another site's name must not pass, even if it was made to resolve to this host. Any port may, for a tunnel.
    pub fn accepts_host(&self, header: &str) -> bool {
        let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
        let host = header.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(header, |(host, _)| host);
        let is_local = self.bound.ip().is_loopback();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !is_local,
            Err(_) => {
                let is_own_name =
                    || host.as_bytes().eq_ignore_ascii_case(rustix::system::uname().nodename().to_bytes());
                host.eq_ignore_ascii_case("localhost") || !is_local && is_own_name()
            }
        }
    }
}

pub fn random_word() -> Result<String> {
    let mut bytes = [0; RANDOM_BYTES];
    getrandom::fill(&mut bytes).ok().context("the system gives no random numbers")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_hosts_own_names_pass() {
        let guard = |bound: &str| Guard { token: String::new(), bound: bound.parse().unwrap() };
        let (local, open) = (guard("127.0.0.1:8941"), guard("0.0.0.0:8941"));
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
