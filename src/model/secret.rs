//! A random token that cannot be guessed: a student's link, the dashboard's token, or a page's
//! nonce.

/// Random bytes, written in hexadecimal. The type has no `Display` and no `Debug`, so that a secret
/// cannot reach a log by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub const BYTES: usize = 16;

    pub fn of(random: [u8; Self::BYTES]) -> Self {
        Self(random.iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn parse(word: &str) -> Option<Self> {
        (word.len() == 2 * Self::BYTES && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then(|| Self(word.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether `offered` is this secret. The two are compared through their BLAKE3 hashes, whose
    /// `==` takes constant time, so the timing tells a guesser nothing.
    pub fn matches(&self, offered: &str) -> bool {
        blake3::hash(offered.as_bytes()) == blake3::hash(self.0.as_bytes())
    }
}

impl From<String> for Secret {
    fn from(stored: String) -> Self {
        Self(stored)
    }
}
