//! The first half of a launch: the platform says that someone has clicked, and the tool sends the
//! browser back to ask who it is.
//!
//! The tool gives each login a random `state` and `nonce`, which the launch must bring back. They are
//! remembered here and not in a cookie, because browsers refuse cookies in another site's frame.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{LaunchFault, Route};
use crate::config::{BaseUrl, Platform};
use crate::model::{Digest, Secret};
use crate::workspace::new_secret;

/// How long a login waits for its launch. The platform may ask for a password in between.
const LIFE: Duration = Duration::from_secs(600);
/// The most logins that are remembered. Past this, the oldest is forgotten.
const MAX_LOGINS: usize = 100_000;

/// The parameters of a login request that has been checked.
pub struct LoginRequest<'a> {
    platform: &'a Platform,
    login_hint: &'a str,
    message_hint: Option<&'a str>,
}

/// The logins that are waiting for their launch.
#[derive(Default)]
pub struct Logins {
    /// Each login's nonce, by the digest of its state.
    nonces: HashMap<Digest, Secret>,
    oldest_first: VecDeque<(Instant, Digest)>,
}

impl<'a> LoginRequest<'a> {
    pub fn read(
        parameters: &'a HashMap<String, String>,
        platform: &'a Platform,
    ) -> Result<Self, LaunchFault> {
        let get = |name: &str| parameters.get(name).map(String::as_str);
        let required = |name| get(name).ok_or(LaunchFault::Lacks(name));
        let issuer = required("iss")?;
        if !platform.is_issuer(issuer) {
            return Err(LaunchFault::OtherIssuer(issuer.to_owned()));
        }
        if let Some(other) = get("client_id").filter(|id| *id != platform.client_id) {
            return Err(LaunchFault::OtherClient(other.to_owned()));
        }
        Ok(Self {
            platform,
            login_hint: required("login_hint")?,
            message_hint: get("lti_message_hint"),
        })
    }
}

impl Logins {
    /// Starts a login, and returns the platform's address that the browser must go to.
    pub fn start(&mut self, request: &LoginRequest, portal: &BaseUrl) -> Result<String> {
        let state = new_secret()?;
        let nonce = new_secret()?;
        let mut url = request.platform.auth_url.as_url().clone();
        url.query_pairs_mut()
            .extend_pairs([
                ("scope", "openid"),
                ("response_type", "id_token"),
                ("response_mode", "form_post"),
                ("prompt", "none"),
                ("client_id", &request.platform.client_id),
                ("redirect_uri", &Route::Launch.url(portal)),
                ("login_hint", request.login_hint),
                ("state", state.as_str()),
                ("nonce", nonce.as_str()),
            ])
            .extend_pairs(request.message_hint.map(|hint| ("lti_message_hint", hint)));
        self.forget_old();
        let digest = Digest::of(state.as_str().as_bytes());
        self.nonces.insert(digest, nonce);
        self.oldest_first.push_back((Instant::now(), digest));
        Ok(url.into())
    }

    /// Ends the login that has this state, and returns its nonce. Each state works only once.
    pub fn finish(&mut self, state: &str) -> Result<Secret, LaunchFault> {
        self.forget_old();
        let nonce = self.nonces.remove(&Digest::of(state.as_bytes()));
        nonce.ok_or(LaunchFault::UnknownState)
    }

    fn forget_old(&mut self) {
        while let Some((started, digest)) = self.oldest_first.front()
            && (started.elapsed() > LIFE || self.oldest_first.len() >= MAX_LOGINS)
        {
            self.nonces.remove(digest);
            self.oldest_first.pop_front();
        }
    }
}
