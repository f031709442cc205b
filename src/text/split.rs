//! Splits bytes into lines and tokens. The bytes need not be valid UTF-8, and nothing here
//! allocates.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The line's number, counted from 1 as in an editor.
    pub number: usize,
    pub text: &'a [u8],
    /// The text with its line end.
    pub whole: &'a [u8],
}

/// Splits text into lines, which may end in LF, CRLF or CR.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = Line<'_>> + Clone {
    let mut number = 0;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let length = rest
            .iter()
            .position(|byte| matches!(byte, b'\n' | b'\r'))
            .unwrap_or(rest.len());
        let ending = match rest[length..] {
            [b'\r', b'\n', ..] => 2,
            [_, ..] => 1,
            [] => 0,
        };
        let whole;
        (whole, rest) = rest.split_at(length + ending);
        number += 1;
        Some(Line {
            number,
            text: &whole[..length],
            whole,
        })
    })
}

/// Whether decoded text holds nothing but whitespace.
pub fn is_blank(text: &[u8]) -> bool {
    Spaces::Unicode.tokens(text).next().is_none()
}

/// Which characters separate tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spaces {
    /// Space, tab, line feed, vertical tab, form feed and carriage return.
    Ascii,
    /// The ASCII spaces, and all other Unicode whitespace, such as the no-break space.
    Unicode,
}

impl Spaces {
    pub fn tokens(self, text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        self.token_ranges(text).map(|range| &text[range])
    }

    pub fn token_ranges(self, text: &[u8]) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut at = 0;
        std::iter::from_fn(move || {
            while let length @ 1.. = self.leading_space(&text[at..]) {
                at += length;
            }
            let start = at;
            while at < text.len() && self.leading_space(&text[at..]) == 0 {
                at += 1;
            }
            (start < at).then_some(start..at)
        })
    }

    /// Returns the length in bytes of the space that `text` starts with, or 0 if it starts with
    /// something else.
    fn leading_space(self, text: &[u8]) -> usize {
        match text {
            [b' ' | b'\t'..=b'\r', ..] => 1,
            // In UTF-8, every space outside ASCII starts with one of these bytes.
            [0xC2 | 0xE1..=0xE3, ..] if self == Self::Unicode => {
                let first = text[..text.len().min(3)]
                    .utf8_chunks()
                    .next()
                    .and_then(|c| c.valid().chars().next());
                first
                    .filter(|letter| letter.is_whitespace())
                    .map_or(0, char::len_utf8)
            }
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once() {
        let found: Vec<_> = lines(b"a\r\n\rb\nc")
            .map(|line| (line.number, line.text))
            .collect();
        assert_eq!(found, [(1, &b"a"[..]), (2, b""), (3, b"b"), (4, b"c")]);
    }

    #[test]
    fn unicode_spaces_split_only_where_asked() {
        let text = " a\u{A0}b\u{3000}c\u{200B}\t".as_bytes();
        assert_eq!(
            Spaces::Unicode.tokens(text).collect::<Vec<_>>(),
            [b"a", b"b", "c\u{200B}".as_bytes()]
        );
        assert_eq!(Spaces::Ascii.tokens(text).count(), 1);
    }
}
