//! Signs and checks JSON Web Tokens for the stand-in platform.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::signature::{
    RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, RsaKeyPair, RsaPublicKeyComponents,
};
use rsa::Generate;
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde_json::{Value, json};

/// Two throw-away keys, so that a test can change the platform's key or sign with a wrong one.
static KEYS: LazyLock<[RsaKeyPair; 2]> = LazyLock::new(|| {
    [(); 2].map(|()| {
        RsaKeyPair::from_der(
            rsa::PrivateKey::generate()
                .to_pkcs1_der()
                .unwrap()
                .as_bytes(),
        )
        .unwrap()
    })
});

pub fn header(key: usize) -> Value {
    json!({"alg": "RS256", "typ": "JWT", "kid": format!("key-{key}")})
}

pub fn sign(header: &Value, claims: &Value, key: usize) -> String {
    let text = [header, claims]
        .map(|part| BASE64.encode(part.to_string()))
        .join(".");
    let mut signature = vec![0; KEYS[key].public().modulus_len()];
    let random = ring::rand::SystemRandom::new();
    KEYS[key]
        .sign(&RSA_PKCS1_SHA256, &random, text.as_bytes(), &mut signature)
        .unwrap();
    format!("{text}.{}", BASE64.encode(signature))
}

pub fn key_set(key: usize) -> Value {
    let public = RsaPublicKeyComponents::<Vec<u8>>::from(KEYS[key].public());
    json!({"keys": [
        {"kty": "EC", "kid": "of-another-kind"},
        {"kty": "RSA", "kid": header(key)["kid"], "n": BASE64.encode(public.n), "e": BASE64.encode(public.e)},
    ]})
}

/// The claims of a token if one of `keys` has signed it, and its dates are right.
/// Like Moodle, this makes no allowance for clocks.
pub fn verified(token: &str, keys: &str) -> Option<Value> {
    let (text, signature) = token.rsplit_once('.')?;
    let (header, claims) = text.split_once('.')?;
    let parse = |part| serde_json::from_slice::<Value>(&BASE64.decode(part).ok()?).ok();
    let header = parse(header)?;
    let claims = parse(claims)?;
    let keys: Value = serde_json::from_str(keys).ok()?;
    let key = keys["keys"]
        .as_array()?
        .iter()
        .find(|key| key["kid"] == header["kid"])?;
    let number = |name: &str| BASE64.decode(key[name].as_str()?).ok();
    let public = RsaPublicKeyComponents {
        n: number("n")?,
        e: number("e")?,
    };
    public
        .verify(
            &RSA_PKCS1_2048_8192_SHA256,
            text.as_bytes(),
            &BASE64.decode(signature).ok()?,
        )
        .ok()?;
    let life = claims["iat"].as_i64()?..claims["exp"].as_i64()?;
    life.contains(&jiff::Timestamp::now().as_second())
        .then_some(claims)
}
