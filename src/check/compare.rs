//! Decides whether an output matches the expected answer. Both must already be decoded.

use super::IcpcFlags;
use crate::model::{Digest, Verdict};
use crate::text::{self, Decoded, Line, Region, Spaces};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Comparison {
    /// Lines that are not blank must hold the same tokens, in the same letter case. The right
    /// tokens with the wrong line breaks are a presentation error.
    #[default]
    Lines,
    /// The default output validator of the ICPC package format.
    Icpc(IcpcFlags),
}

impl Comparison {
    pub fn verdict(&self, expected: &[u8], given: &[u8]) -> Verdict {
        let same_lines = || {
            pairwise(self.lines(expected), self.lines(given), |a, b| {
                self.lines_agree(a, b)
            })
        };
        match self {
            _ if !self.all_tokens_agree(expected, given) => Verdict::WrongAnswer,
            Self::Lines if !same_lines() => Verdict::PresentationError,
            Self::Icpc(flags) if flags.space_change_sensitive && !same_spacing(expected, given) => {
                Verdict::WrongAnswer
            }
            _ => Verdict::Accepted,
        }
    }

    /// Whether outputs and answers are left undecoded, both here and for a checker.
    pub fn reads_bytes(&self) -> bool {
        matches!(self, Self::Icpc(flags) if flags.reads_bytes)
    }

    /// Prepares an output or an answer for [`Self::verdict`].
    pub fn decode<'a>(&self, bytes: &'a [u8], region: Region) -> Decoded<'a> {
        if self.reads_bytes() {
            Decoded::verbatim(bytes)
        } else {
            text::decode(bytes, region)
        }
    }

    /// Which characters separate tokens.
    pub(super) fn spaces(&self) -> Spaces {
        match self {
            Self::Lines => Spaces::Unicode,
            Self::Icpc(_) => Spaces::Ascii,
        }
    }

    pub(super) fn is_space_sensitive(&self) -> bool {
        matches!(self, Self::Icpc(flags) if flags.space_change_sensitive)
    }

    pub(super) fn is_case_sensitive(&self) -> bool {
        !matches!(self, Self::Icpc(flags) if !flags.case_sensitive)
    }

    /// The lines that are compared. Blank lines are left out unless spacing matters.
    pub(super) fn lines<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = Line<'a>> + Clone {
        text::lines(text).filter(|line| {
            self.is_space_sensitive() || self.spaces().tokens(line.text).next().is_some()
        })
    }

    pub(super) fn lines_agree(&self, expected: Line, given: Line) -> bool {
        expected.whole == given.whole
            || self.all_tokens_agree(expected.text, given.text)
                && (!self.is_space_sensitive() || same_spacing(expected.whole, given.whole))
    }

    pub(super) fn tokens_agree(&self, expected: &[u8], given: &[u8]) -> bool {
        match self {
            Self::Lines => expected == given,
            Self::Icpc(flags) => flags.tokens_agree(expected, given),
        }
    }

    fn all_tokens_agree(&self, expected: &[u8], given: &[u8]) -> bool {
        pairwise(
            self.spaces().tokens(expected),
            self.spaces().tokens(given),
            |a, b| self.tokens_agree(a, b),
        )
    }

    /// A text that differs whenever two comparisons could judge differently. It is part of stored
    /// keys, so it is written by hand: a derived form would change if a field were renamed.
    pub fn identity(&self) -> String {
        match self {
            Self::Lines => "lines".to_owned(),
            Self::Icpc(flags) if flags.reads_bytes => format!("icpc bytes {flags}"),
            Self::Icpc(flags) => format!("icpc {flags}"),
        }
    }
}

/// A hash of a text with its spacing normalised. Two texts have the same fingerprint exactly when
/// [`Comparison::Lines`] accepts one for the other.
pub fn fingerprint(text: &[u8]) -> Digest {
    let mut plain = Vec::with_capacity(text.len() + 1);
    for line in Comparison::Lines.lines(text) {
        for token in Spaces::Unicode.tokens(line.text) {
            plain.extend_from_slice(token);
            plain.push(b' ');
        }
        plain.pop();
        plain.push(b'\n');
    }
    Digest::of(&plain)
}

/// Whether the two sequences are equally long and agree item by item.
pub(super) fn pairwise<T>(
    mut left: impl Iterator<Item = T>,
    mut right: impl Iterator<Item = T>,
    agree: impl Fn(T, T) -> bool,
) -> bool {
    left.all(|a| right.next().is_some_and(|b| agree(a, b))) && right.next().is_none()
}

fn same_spacing(expected: &[u8], given: &[u8]) -> bool {
    /// The whitespace before each token, and after the last token.
    fn gaps(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        let mut after_token = 0;
        let stops = Spaces::Ascii
            .token_ranges(text)
            .chain(std::iter::once(text.len()..text.len()));
        stops.map(move |token| &text[std::mem::replace(&mut after_token, token.end)..token.start])
    }
    gaps(expected).eq(gaps(given))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_verdicts() {
        let expected = b"AB YES\nC NO\n";
        for (given, verdict) in [
            ("AB YES\nC NO", "AC"),
            ("\r\n AB\tYES \r\r\nC\u{A0}NO\n\u{A0}\n", "AC"),
            ("AB YES C NO\n", "PE"),
            ("AB\nYES\nC NO\n", "PE"),
            ("AB yes\nC NO\n", "WA"),
            ("AB YES\n", "WA"),
            ("AB YES\nC NO\n\0", "WA"),
            ("AB YES\nC NO\u{200B}\n", "WA"),
            ("", "WA"),
        ] {
            assert_eq!(
                Comparison::Lines.verdict(expected, given.as_bytes()).code(),
                verdict,
                "{given:?}"
            );
            assert_eq!(
                fingerprint(expected) == fingerprint(given.as_bytes()),
                verdict == "AC",
                "{given:?}"
            );
        }
    }

    #[test]
    fn invalid_bytes_are_compared_as_bytes() {
        assert_eq!(
            Comparison::Lines.verdict(b"\xFE", b"\xFE"),
            Verdict::Accepted
        );
        assert_eq!(
            Comparison::Lines.verdict(b"\xFE", b"\xFD"),
            Verdict::WrongAnswer
        );
        assert_eq!(
            Comparison::Lines.verdict("\u{FFFD}".as_bytes(), b"\xFD"),
            Verdict::WrongAnswer
        );
    }
}
