//! The address of the queue: one or more NATS servers, and the login that goes with them.
//!
//! The login is cut out before the rest is parsed as a URL. A URL parser would take the `/` or `#`
//! in a password for the end of the host, and the password's first half would then be shown as one.

use std::fmt;
use std::str::FromStr;

use async_nats::ServerAddr;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

const NOT_AN_ADDRESS: &str = "expected a NATS server's address, such as nats://host:4222 or \
                              tls://USER:PASSWORD@host:4222";

/// The servers of a queue. Neither `Display` nor `Debug` shows the login, and no error quotes the
/// address.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct QueueUrl {
    /// There is at least one server. These addresses hold no login.
    pub servers: Vec<ServerAddr>,
    /// The logins to try, in order. There are two if the typed one holds something like `%2F`,
    /// which is either an escape or three characters of the password.
    pub logins: Vec<Login>,
}

#[derive(Clone, PartialEq)]
pub enum Login {
    Token(String),
    Password { user: String, password: String },
}

impl QueueUrl {
    /// Whether any of the addresses asks for TLS. It is then required of all the servers.
    pub fn requires_tls(&self) -> bool {
        self.servers.iter().any(ServerAddr::tls_required)
    }

    pub fn is_loopback(&self) -> bool {
        self.servers.iter().map(ServerAddr::host).all(|host| {
            host.eq_ignore_ascii_case("localhost")
                || host
                    .parse::<std::net::IpAddr>()
                    .is_ok_and(|host| host.is_loopback())
        })
    }
}

impl FromStr for QueueUrl {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let mut servers = Vec::new();
        let mut first_login = None;
        for url in split_urls(typed.trim()) {
            let (scheme, rest) = split_scheme(url).unwrap_or(("nats", url));
            match &*scheme.to_ascii_lowercase() {
                "nats" | "tls" => {}
                "ws" | "wss" => {
                    return Err("the queue cannot use WebSockets; give the server's \
                                nats:// or tls:// address");
                }
                _ => return Err(NOT_AN_ADDRESS),
            }
            let (login, hosts) = match rest.rsplit_once('@') {
                Some((login, hosts)) => (Some(login).filter(|login| !login.is_empty()), hosts),
                None => (None, rest),
            };
            if servers.is_empty() {
                first_login = login;
            } else if login.is_some() && login != first_login {
                return Err(
                    "all servers of the queue share one login; give it in the first address",
                );
            }
            for host in hosts.split(',') {
                servers.push(server(scheme, host.trim())?);
            }
        }
        let logins = first_login.map(readings_of_login).transpose()?;
        Ok(Self {
            servers,
            logins: logins.unwrap_or_default(),
        })
    }
}

/// Splits a list at each comma that a scheme follows. Any other comma may be part of a password.
fn split_urls(list: &str) -> Vec<&str> {
    let mut urls = Vec::new();
    let mut start = 0;
    for (comma, _) in list.match_indices(',') {
        if split_scheme(list[comma + 1..].trim_start()).is_some() {
            urls.push(list[start..comma].trim());
            start = comma + 1;
        }
    }
    urls.push(list[start..].trim());
    urls
}

fn split_scheme(url: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = url.split_at(url.find(|it: char| !it.is_ascii_alphabetic())?);
    Some((scheme, rest.strip_prefix("://")?))
}

fn server(scheme: &str, host_and_port: &str) -> Result<ServerAddr, &'static str> {
    let host_and_port = host_and_port.trim_end_matches('/');
    if host_and_port.contains(['/', '?', '#']) {
        return Err(
            "a NATS server's address ends with its host and port, as in \
                    nats://host:4222. A path or an option after them is not supported",
        );
    }
    format!("{scheme}://{host_and_port}")
        .parse()
        .ok()
        .filter(|server: &ServerAddr| !server.host().is_empty())
        .ok_or(NOT_AN_ADDRESS)
}

/// Reads `USER:PASSWORD` or `TOKEN`, first with its escapes decoded and then as it was typed.
fn readings_of_login(typed: &str) -> Result<Vec<Login>, &'static str> {
    let (user, password) = typed.split_once(':').unwrap_or((typed, ""));
    if user.is_empty() {
        return Err(
            "the password needs a user, as in nats://USER:PASSWORD@host:4222. \
                    A token is written as nats://TOKEN@host:4222",
        );
    }
    let login = |user: &str, password: &str| match password {
        "" => Login::Token(user.into()),
        _ => Login::Password {
            user: user.into(),
            password: password.into(),
        },
    };
    let decode = |part| percent_decode_str(part).decode_utf8().ok();
    let decoded = decode(user).zip(decode(password));
    let mut logins = Vec::from_iter(decoded.map(|(user, password)| login(&user, &password)));
    logins.push(login(user, password));
    logins.dedup();
    Ok(logins)
}

impl TryFrom<String> for QueueUrl {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        url.parse()
    }
}

impl fmt::Display for QueueUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, server) in self.servers.iter().enumerate() {
            let comma = if at == 0 { "" } else { "," };
            let (scheme, port) = (server.scheme(), server.port());
            match server.host() {
                ipv6 if ipv6.contains(':') => write!(f, "{comma}{scheme}://[{ipv6}]:{port}")?,
                host => write!(f, "{comma}{scheme}://{host}:{port}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Login(hidden)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(typed: &str) -> QueueUrl {
        typed.parse().unwrap()
    }

    fn judge(password: &str) -> Login {
        Login::Password {
            user: "judge".into(),
            password: password.into(),
        }
    }

    #[test]
    fn a_password_may_hold_any_character_and_is_never_shown() {
        for character in (' '..='~').chain(['é', '한']) {
            let password = format!("4222{character}hush{character}");
            let with_password = url(&format!("nats://judge:{password}@host"));
            assert!(with_password.logins == [judge(&password)], "{password}");
            assert_eq!(with_password.to_string(), "nats://host:4222");
            assert!(!format!("{with_password:?}").contains("hush"));
        }
        assert_eq!(url("a/b=@host").logins, [Login::Token("a/b=".into())]);
    }

    #[test]
    fn an_escape_is_tried_decoded_and_then_as_typed() {
        assert_eq!(
            url("judge:a%2Fb@host").logins,
            [judge("a/b"), judge("a%2Fb")]
        );
        assert_eq!(url("judge:a%ffb@host").logins, [judge("a%ffb")]);
    }

    #[test]
    fn an_address_may_name_several_servers() {
        for (typed, shown) in [
            (" NATS://a:1/ ", "nats://a:1"),
            ("[::1]", "nats://[::1]:4222"),
            ("a:1, b", "nats://a:1,nats://b:4222"),
            ("tls://u:p,q@a:1,b:2", "tls://a:1,tls://b:2"),
            ("tls://u:p@a:1, tls://u:p@b:2", "tls://a:1,tls://b:2"),
        ] {
            assert_eq!(url(typed).to_string(), shown);
        }
    }

    #[test]
    fn what_would_not_be_honoured_is_refused() {
        for (typed, cause) in [
            ("", "expected a NATS"),
            ("nats://judge:hush", "expected a NATS"),
            ("https://host", "expected a NATS"),
            ("wss://host", "WebSockets"),
            ("nats://host?token=hush", "an option"),
            ("nats://:hush@host", "needs a user"),
            ("nats://u:p@a,nats://u:q@b", "one login"),
        ] {
            let fault = typed.parse::<QueueUrl>().unwrap_err();
            assert!(fault.contains(cause), "{typed}: {fault}");
        }
    }
}
