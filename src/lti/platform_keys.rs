//! The platform's public keys, which are fetched when a launch needs one that is not known.

use std::time::{Duration, Instant};

use jsonwebtoken::DecodingKey;
use serde_json::Value;

use super::{Failure, LaunchFault, http, json};
use crate::config::PlatformUrl;

/// The shortest time between two fetches. Anyone can send a token with a made-up key id.
const FETCH_SPACING: Duration = Duration::from_secs(5);
/// Keys are fetched again after this long, so that a key which the platform has withdrawn stops
/// working.
const MAX_AGE: Duration = Duration::from_secs(3600);
const MAX_KEYS: usize = 100;

#[derive(Clone, Default)]
pub struct PlatformKeys {
    keys: Vec<(Option<String>, DecodingKey)>,
    last_fetch: Option<Fetch>,
}

#[derive(Clone)]
struct Fetch {
    url: PlatformUrl,
    ended: Instant,
    failure: Option<Failure>,
}

impl PlatformKeys {
    /// Returns the key with this id, if that needs no fetch.
    pub fn current(&self, url: &PlatformUrl, id: Option<&str>) -> Option<DecodingKey> {
        let fetch = self.last_fetch.as_ref()?;
        let is_current = fetch.url == *url && fetch.ended.elapsed() < MAX_AGE;
        self.find(id).filter(|_| is_current).cloned()
    }

    /// Returns the key with this id, and fetches the keys from `url` if that is needed and allowed.
    /// If a fetch fails, the keys from before it stay in use.
    pub fn get(&mut self, url: &PlatformUrl, id: Option<&str>) -> Result<DecodingKey, LaunchFault> {
        if self
            .last_fetch
            .as_ref()
            .is_some_and(|fetch| fetch.url != *url)
        {
            *self = Self::default();
        }
        let may_fetch = self
            .last_fetch
            .as_ref()
            .is_none_or(|fetch| fetch.ended.elapsed() >= FETCH_SPACING);
        if may_fetch && self.current(url, id).is_none() {
            let failure = fetch(url).map(|keys| self.keys = keys).err();
            self.last_fetch = Some(Fetch {
                url: url.clone(),
                ended: Instant::now(),
                failure,
            });
        }
        let failure = self
            .last_fetch
            .as_ref()
            .and_then(|fetch| fetch.failure.clone());
        self.find(id)
            .cloned()
            .ok_or(failure.map_or(LaunchFault::UnknownKey, LaunchFault::KeysUnavailable))
    }

    /// A token need not name its key if the platform has only one.
    fn find(&self, id: Option<&str>) -> Option<&DecodingKey> {
        match &self.keys[..] {
            [(_, only)] if id.is_none() => Some(only),
            keys => keys
                .iter()
                .find(|(known, _)| known.as_deref() == id)
                .map(|(_, key)| key),
        }
    }
}

fn fetch(url: &PlatformUrl) -> Result<Vec<(Option<String>, DecodingKey)>, Failure> {
    let set = http::send(url, "application/json", None, None)?.json()?;
    let read = |key: &Value| {
        let number = |name: &str| Some(key[name].as_str()?.trim_end_matches('='));
        let decoded = DecodingKey::from_rsa_components(number("n")?, number("e")?).ok()?;
        Some((json::text(&key["kid"]), decoded))
    };
    let listed = set["keys"].as_array().into_iter().flatten();
    let keys: Vec<_> = listed.filter_map(read).take(MAX_KEYS).collect();
    if keys.is_empty() {
        return Err(Failure::Unusable("the reply lists no RSA key".into()));
    }
    Ok(keys)
}
