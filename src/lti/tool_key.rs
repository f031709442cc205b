//! The tool's own key, with which it proves to the platform who it is.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::pkcs8::{DecodePrivateKey, EncodePrivateKey, EncodePublicKey, LineEnding};
use rsa::traits::PublicKeyParts;
use rsa::{Generate, PrivateKey};
use serde_json::{Value, json};

use super::rs256;
use crate::model::Digest;
use crate::workspace::make_private_folder;

/// The file in the state folder that holds the private key.
pub const KEY_FILE: &str = "lti-key.pem";
/// A token is dated this many seconds in the past, because Moodle refuses a token whose time of
/// issue is even slightly in its future.
const BACKDATING_SECONDS: i64 = 60;
const TOKEN_LIFE_SECONDS: i64 = 300;

pub struct ToolKey {
    id: String,
    private: EncodingKey,
    public: rsa::PublicKey,
}

impl ToolKey {
    /// Reads the key from the state folder, and makes it first if there is none.
    pub fn load(state: &Path) -> Result<Self> {
        let file = state.join(KEY_FILE);
        if !file.exists() {
            create(state, &file).with_context(|| {
                format!(
                    "cannot make {}; check the free space, and the folder's permissions",
                    file.display()
                )
            })?;
        }
        let read = || {
            Self::of(&PrivateKey::from_pkcs8_pem(&std::fs::read_to_string(
                &file,
            )?)?)
        };
        read().map_err(|fault| {
            anyhow!(
                "cannot use the key in {} ({fault}). Restore it from a backup. Or delete it to get a new \
                 key, which a platform that was given the old one must then be given too",
                file.display()
            )
        })
    }

    fn of(key: &PrivateKey) -> Result<Self> {
        let public = key.to_public_key();
        Ok(Self {
            id: String::from(Digest::of(&public.n_bytes()))[..16].to_owned(),
            private: EncodingKey::from_rsa_der(key.to_pkcs1_der()?.as_bytes()),
            public,
        })
    }

    /// The public key as a JSON Web Key Set, which is what platforms fetch.
    pub fn key_set(&self) -> Value {
        json!({ "keys": [{
            "kty": "RSA",
            "alg": "RS256",
            "use": "sig",
            "kid": self.id,
            "n": BASE64_URL_SAFE_NO_PAD.encode(self.public.n_bytes()),
            "e": BASE64_URL_SAFE_NO_PAD.encode(self.public.e_bytes()),
        }] })
    }

    /// The public key in the form that is pasted into Moodle.
    pub fn public_pem(&self) -> Result<String> {
        Ok(self.public.to_public_key_pem(LineEnding::LF)?)
    }

    /// Signs `claims`. The time of issue is added, and so is an expiry time if `claims` has none.
    pub(super) fn sign(&self, mut claims: Value) -> Result<String> {
        rs256::install();
        let now = Timestamp::now().as_second();
        claims["iat"] = (now - BACKDATING_SECONDS).into();
        if claims["exp"].is_null() {
            claims["exp"] = (now + TOKEN_LIFE_SECONDS).into();
        }
        let header = Header {
            kid: Some(self.id.clone()),
            ..Header::new(Algorithm::RS256)
        };
        jsonwebtoken::encode(&header, &claims, &self.private)
            .context("cannot sign with the tool's key")
    }
}

/// Writes a new key, which only its owner can read. If another process writes a key first, that
/// process's key is kept.
fn create(state: &Path, file: &Path) -> Result<()> {
    let key = PrivateKey::try_generate().map_err(|fault| anyhow!("{fault}"))?;
    make_private_folder(state)?;
    let mut scratch = tempfile::Builder::new()
        .prefix(".new-")
        .tempfile_in(state)?;
    scratch.write_all(key.to_pkcs8_pem(LineEnding::LF)?.as_bytes())?;
    scratch.as_file().sync_all()?;
    match scratch.persist_noclobber(file) {
        Err(raced) if raced.error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        placed => Ok(placed.map(drop)?),
    }
}
