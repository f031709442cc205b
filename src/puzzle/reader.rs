//! Reads a puzzle's input line by line.
//!
//! The reader accepts harmless differences, such as blank lines and lower-case letters. When the
//! structure is wrong, its error gives the line, the column and what was expected there.

use super::grid::{AREA, Letters, SIDE};
use super::{Input, Reading};
use crate::text::{self, Line, Spaces};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, found {found}")]
pub struct InputError {
    pub line: usize,
    pub column: usize,
    pub expected: String,
    pub found: String,
}

/// A warning about one line of an input.
#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub line: usize,
    pub message: String,
}

/// A departure from the official format. The judge reads the input correctly in spite of it, but a
/// student's program would not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untidiness {
    ByteOrderMark,
    Utf16,
    NoBreakSpaces,
    LowerCase,
    SpacedLetters,
}

impl Untidiness {
    pub fn description(self) -> &'static str {
        match self {
            Self::ByteOrderMark => "a byte-order mark",
            Self::Utf16 => "UTF-16 encoding",
            Self::NoBreakSpaces => "no-break spaces",
            Self::LowerCase => "lower-case letters",
            Self::SpacedLetters => "spaces between a row's letters",
        }
    }
}

/// The letters that a grid may hold.
pub(super) struct Alphabet {
    /// Completes "expected …" in an error.
    pub name: &'static str,
    /// Whether an upper-case letter is in the alphabet.
    pub holds: fn(u8) -> bool,
    /// Returns text to add to the error for a wrong letter, if that letter has a likely cause.
    pub explain: fn(u8) -> &'static str,
}

pub(super) const A_TO_Z: Alphabet = Alphabet {
    name: "a letter from A to Z",
    holds: |letter| letter.is_ascii_uppercase(),
    explain: |_| "",
};

pub(super) struct Reader<'a> {
    lines: Box<dyn Iterator<Item = Line<'a>> + 'a>,
    current: Line<'a>,
    over_limit: Option<Remark>,
    untidy: Vec<Untidiness>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let lines = Box::new(text::lines(text).filter(|line| !text::is_blank(line.text)));
        Self {
            lines,
            current: Line {
                number: 0,
                text: b"",
                whole: b"",
            },
            over_limit: None,
            untidy: Vec::new(),
        }
    }

    /// Reads a line that holds one number of at least 1. `what` names the number in messages. A
    /// number above `limit` is only noted, and is not an error.
    pub fn count(&mut self, what: &str, limit: usize) -> Result<usize, InputError> {
        let (start, token) = self.lone_token(|| what.to_owned())?;
        let digits = str::from_utf8(token)
            .ok()
            .filter(|token| token.bytes().all(|byte| byte.is_ascii_digit()));
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(count @ 1..) => {
                self.note_if_over_limit(what, count, limit);
                Ok(count)
            }
            _ => Err(self.error(start, format!("{what}, from 1 to {limit}"), quoted(token))),
        }
    }

    /// Reads a line that holds one word, and returns the word in capitals. A word that is longer
    /// than `limit` is only noted.
    pub fn word(&mut self, what: impl Fn() -> String, limit: usize) -> Result<Vec<u8>, InputError> {
        let (start, token) = self.lone_token(&what)?;
        self.note_if_over_limit("the length of this word", token.len(), limit);
        let letters = (start..start + token.len()).map(|at| self.letter(at, &A_TO_Z));
        letters
            .collect::<Result<_, _>>()
            .map_err(|error| InputError {
                expected: format!("{} in {}", error.expected, what()),
                ..error
            })
    }

    /// Reads five lines of five letters.
    pub fn grid(&mut self, what: &str, alphabet: &Alphabet) -> Result<Letters, InputError> {
        let mut letters = [0; AREA];
        for (row, cells) in (1..).zip(letters.chunks_mut(SIDE)) {
            let expected = || format!("{SIDE} letters in row {row} of {what}");
            let line = self.advance(expected)?;
            if Spaces::Unicode.tokens(line).nth(1).is_some() {
                self.note_untidiness(Untidiness::SpacedLetters);
            }
            let mut places = Spaces::Unicode.token_ranges(line).flatten();
            let mut end = 0;
            for (filled, cell) in cells.iter_mut().enumerate() {
                let at = places
                    .next()
                    .ok_or_else(|| self.error(end, expected(), format!("only {filled}")))?;
                *cell = self.letter(at, alphabet)?;
                end = at + 1;
            }
            if let Some(at) = places.next() {
                return Err(self.error(at, expected(), format!("more: {}", quoted(&line[at..]))));
            }
        }
        Ok(letters)
    }

    /// Checks that the file ends here. `after` names the last thing read, for the error message.
    pub fn finish(
        mut self,
        after: &str,
        input: impl Input + 'static,
    ) -> Result<Reading, InputError> {
        if let Ok(line) = self.advance(String::new) {
            let start = Spaces::Unicode
                .token_ranges(line)
                .next()
                .map_or(0, |token| token.start);
            return Err(self.error(
                start,
                format!("the end of the file after {after}"),
                quoted(&line[start..]),
            ));
        }
        Ok(Reading {
            input: Box::new(input),
            over_limit: self.over_limit,
            untidy: self.untidy,
        })
    }

    /// Moves to the next line that is not blank. `expected` is for the error if the file has ended.
    fn advance(&mut self, expected: impl Fn() -> String) -> Result<&'a [u8], InputError> {
        self.current = self.lines.next().ok_or_else(|| InputError {
            line: self.current.number + 1,
            column: 1,
            expected: expected(),
            found: "the end of the file".to_owned(),
        })?;
        Ok(self.current.text)
    }

    /// Reads a line that must hold exactly one token. Returns the token's byte offset and the
    /// token.
    fn lone_token(&mut self, what: impl Fn() -> String) -> Result<(usize, &'a [u8]), InputError> {
        let line = self.advance(&what)?;
        let mut tokens = Spaces::Unicode.token_ranges(line);
        let first = tokens.next().unwrap_or_default();
        match tokens.next() {
            None => Ok((first.start, &line[first])),
            Some(extra) => Err(self.error(
                extra.start,
                format!("{} alone on its line", what()),
                quoted(line),
            )),
        }
    }

    /// The letter at byte `at` of the current line, as a capital.
    fn letter(&mut self, at: usize, alphabet: &Alphabet) -> Result<u8, InputError> {
        let rest = &self.current.text[at..];
        let letter = rest[0].to_ascii_uppercase();
        if !(alphabet.holds)(letter) {
            let first = rest
                .utf8_chunks()
                .next()
                .and_then(|chunk| chunk.valid().chars().next());
            let found =
                quoted(&rest[..first.map_or(1, char::len_utf8)]) + (alphabet.explain)(letter);
            return Err(self.error(at, alphabet.name.to_owned(), found));
        }
        if letter != rest[0] {
            self.note_untidiness(Untidiness::LowerCase);
        }
        Ok(letter)
    }

    /// Notes a value that is above its official limit. Only the first such value is reported.
    fn note_if_over_limit(&mut self, what: &str, value: usize, limit: usize) {
        if value > limit && self.over_limit.is_none() {
            let message = format!("{what} is {value}, above the official limit of {limit}");
            self.over_limit = Some(Remark {
                line: self.current.number,
                message,
            });
        }
    }

    fn note_untidiness(&mut self, form: Untidiness) {
        if !self.untidy.contains(&form) {
            self.untidy.push(form);
        }
    }

    /// An error at byte `at` of the current line. The column is counted in characters.
    fn error(&self, at: usize, expected: String, found: String) -> InputError {
        let column = String::from_utf8_lossy(&self.current.text[..at])
            .chars()
            .count()
            + 1;
        InputError {
            line: self.current.number,
            column,
            expected,
            found,
        }
    }
}

fn quoted(bytes: &[u8]) -> String {
    format!(
        "`{}`",
        text::clip(&text::visible_bytes(&bytes[..bytes.len().min(200)]), 40)
    )
}
