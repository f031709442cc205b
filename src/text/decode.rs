//! Turns bytes into text, and guesses the encoding where necessary. The contents and the names of
//! all files go through [`decode`].

use std::borrow::Cow;
use std::fmt;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};

/// A country's top-level domain, such as `kr`. It guides the guess at the encoding of text that is
/// not UTF-8 and has no byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Region([u8; 2]);

/// The text of a file, and how the file was encoded.
pub struct Decoded<'a> {
    /// The text, with U+FFFD in place of any bytes that could not be decoded.
    pub text: Cow<'a, str>,
    pub form: Form,
    saved: &'a [u8],
    is_malformed: bool,
}

/// The encoding in which a file was saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Utf8,
    /// UTF-8 with a byte order mark.
    MarkedUtf8,
    Utf16,
    Guessed(Guess),
}

/// An encoding that had to be guessed, and the region that guided the guess.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Guess {
    pub encoding: String,
    pub region: Region,
}

/// Decodes bytes by their byte order mark if they have one, or else as UTF-8 if they are valid
/// UTF-8. Otherwise the encoding is guessed.
pub fn decode(saved: &[u8], region: Region) -> Decoded<'_> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(saved, true);
    let (text, encoding, is_malformed) = detector
        .guess(Some(&region.0), Utf8Detection::Allow)
        .decode(saved);
    let form = match (encoding == UTF_8, Encoding::for_bom(saved)) {
        (true, None) => Form::Utf8,
        (true, Some(_)) => Form::MarkedUtf8,
        (false, Some(_)) => Form::Utf16,
        (false, None) => Form::Guessed(Guess {
            encoding: encoding.name().to_owned(),
            region,
        }),
    };
    Decoded {
        text,
        form,
        saved,
        is_malformed,
    }
}

impl<'a> Decoded<'a> {
    /// Takes bytes as they are. No encoding is guessed, and a byte order mark is kept.
    pub fn verbatim(saved: &'a [u8]) -> Self {
        Self {
            text: String::from_utf8_lossy(saved),
            form: Form::Utf8,
            saved,
            is_malformed: str::from_utf8(saved).is_err(),
        }
    }

    /// Returns the text as UTF-8, for comparing. A file that could not be fully decoded is returned
    /// as it was saved, because replacing its bad bytes would make different files equal.
    pub fn bytes(&self) -> &[u8] {
        if self.is_malformed {
            self.saved
        } else {
            self.text.as_bytes()
        }
    }

    /// Returns the text with Unix line ends, for reading settings, a roster or source code.
    pub fn document(&self) -> String {
        with_unix_line_ends(&self.text)
    }

    pub fn guess(&self) -> Option<Guess> {
        match &self.form {
            Form::Guessed(guess) => Some(guess.clone()),
            _ => None,
        }
    }
}

pub fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Default for Region {
    fn default() -> Self {
        Self(*b"kr")
    }
}

impl TryFrom<String> for Region {
    type Error = &'static str;

    fn try_from(domain: String) -> Result<Self, Self::Error> {
        let letters = <[u8; 2]>::try_from(
            domain
                .trim_start_matches('.')
                .to_ascii_lowercase()
                .as_bytes(),
        );
        let letters = letters
            .ok()
            .filter(|letters| letters.iter().all(u8::is_ascii_lowercase));
        letters
            .map(Self)
            .ok_or("expected a country's two-letter top-level domain, such as \"kr\" or \"se\"")
    }
}

impl From<Region> for String {
    fn from(region: Region) -> Self {
        region.to_string()
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], region: &str) -> Vec<u8> {
        decode(bytes, region.to_owned().try_into().unwrap())
            .bytes()
            .to_owned()
    }

    #[test]
    fn one_text_is_equal_in_any_encoding() {
        for (region, saved, text) in [
            ("kr", &b"2\n"[..], "2\n"),
            ("kr", b"\xEF\xBB\xBF2\n", "2\n"),
            ("kr", b"\xFF\xFE2\0\n\0", "2\n"),
            ("kr", b"\xFE\xFF\x002\0\n", "2\n"),
            ("kr", b"\xC7\xD5 3", "합 3"),
            ("kr", b"S\xF8ren B\xE6k", "Søren Bæk"),
            ("se", b"\xC5sa", "Åsa"),
            ("se", "합 3".as_bytes(), "합 3"),
            ("jp", b"\x95\x5C", "表"),
        ] {
            assert_eq!(read(saved, region), text.as_bytes(), "{text}");
        }
    }

    #[test]
    fn unmarked_utf16_is_not_guessed() {
        assert_eq!(read(b"2\0", "kr"), b"2\0");
    }

    #[test]
    fn what_is_not_text_stays_distinct() {
        let broken = [
            &b"\xFF\xFE\x00\xD8"[..],
            b"\xFF\xFE\x01\xD8",
            b"\xFF\xFE\n",
            b"\xEF\xBB\xBF\xFF",
            "\u{FFFD}".as_bytes(),
        ];
        let decoded: std::collections::HashSet<_> = broken.map(|bytes| read(bytes, "kr")).into();
        assert_eq!(decoded.len(), broken.len());
    }

    #[test]
    fn a_document_may_have_any_line_ends() {
        assert_eq!(
            decode(b"\xB1\xE8\r\nb\rc", Region::default()).document(),
            "김\nb\nc"
        );
    }
}
