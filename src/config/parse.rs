//! Parses TOML in whatever encoding an editor saved it, and makes errors that give the line and the
//! remedy.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::private_lines;
use crate::model::{Message, Notice, ShownPath};
use crate::text::{self, Guess, Region};

pub const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// The decoded text of a settings file, with its path for use in errors.
pub struct Document {
    path: ShownPath,
    text: String,
    /// The encoding that the file was read in, if that had to be guessed.
    pub guess: Option<Guess>,
}

impl Document {
    pub fn new(path: ShownPath, bytes: &[u8], region: Region) -> Result<Self, Notice> {
        if bytes.len() as u64 > MAX_SETTINGS_BYTES {
            return Err(Notice::error(
                path,
                "a settings file may be 1 MiB at most; is this the right file?",
            ));
        }
        let decoded = text::decode(bytes, region);
        // Settings pasted from a web page bring no-break spaces, which TOML refuses.
        Ok(Self {
            path,
            text: decoded.document().replace('\u{A0}', " "),
            guess: decoded.guess(),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Notice> {
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().map(|span| self.line_at(span.start));
            let source = line
                .and_then(|line| self.text.lines().nth(line - 1))
                .unwrap_or_default();
            if line.is_some_and(|line| private_lines::is_private(&self.text, line)) {
                let faulty = error.span().and_then(|span| self.text.get(span));
                let message =
                    private_lines::explain(error.message(), source, faulty.unwrap_or_default());
                return self.error(message).at_line(line);
            }
            let is_repeated = self
                .text
                .lines()
                .filter(|other| without_comment(other) == without_comment(source))
                .count()
                > 1;
            self.error(explain(error.message(), source.trim(), is_repeated))
                .at_line(line)
        })
    }

    /// Finds the string at a path of keys, such as `["paths", "state"]`, even if other parts of the
    /// document do not parse.
    pub fn salvage(&self, keys: &[&str]) -> Option<String> {
        self.look_up(keys, |value, _| value.as_str().map(str::to_owned))
    }

    /// Returns the value on each line that sets `key`, without its quotes or comment. This only
    /// searches the text, so it works even if the value is not valid TOML.
    pub fn salvage_lines(&self, key: &str) -> impl Iterator<Item = &str> {
        let values = self.text.lines().filter_map(move |line| {
            line.trim_start()
                .strip_prefix(key)?
                .trim_start()
                .strip_prefix('=')
        });
        values.map(|value| without_comment(value).trim_matches(['"', '\'']))
    }

    /// Returns the text with new string values for the given `[table, key]` pairs. Keys that the
    /// document lacks are not added. The values must not need escaping.
    pub fn with_strings(&self, values: &[([&str; 2], &str)]) -> String {
        let mut edits: Vec<_> = values
            .iter()
            .filter_map(|(keys, value)| Some((self.look_up(keys, |_, span| Some(span))?, value)))
            .collect();
        // Edit from the end, so that the earlier spans stay valid.
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = self.text.clone();
        edits
            .into_iter()
            .for_each(|(span, value)| text.replace_range(span, &format!("\"{value}\"")));
        text
    }

    /// Returns the line of the value at a path of keys.
    pub fn line_of(&self, keys: &[&str]) -> Option<usize> {
        self.look_up(keys, |_, span| Some(self.line_at(span.start)))
    }

    pub fn path(&self) -> &ShownPath {
        &self.path
    }

    pub fn error(&self, message: impl Into<Message>) -> Notice {
        Notice::error(self.path.clone(), message)
    }

    pub fn error_at(&self, span: Range<usize>, message: impl Into<Message>) -> Notice {
        self.error(message).at_line(self.line_at(span.start))
    }

    /// Returns the line, counted from 1, that holds a byte offset.
    pub fn line_at(&self, offset: usize) -> usize {
        self.text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1
    }

    fn look_up<T>(
        &self,
        keys: &[&str],
        read: impl Fn(&DeValue, Range<usize>) -> Option<T>,
    ) -> Option<T> {
        let (table, _) = DeTable::parse_recoverable(&self.text);
        let (first, rest) = keys.split_first()?;
        let value = rest
            .iter()
            .try_fold(table.get_ref().get(*first)?, |value, key| {
                value.get_ref().get(*key)
            })?;
        read(value.get_ref(), value.span())
    }
}

/// Words a parse error: the parser's own message, the offending line `source`, and a remedy if the
/// mistake is a common one. `is_repeated` says that the same line occurs more than once in the
/// file.
fn explain(message: &str, source: &str, is_repeated: bool) -> String {
    let is_heading = source.starts_with('[');
    let name = without_comment(source)
        .split('=')
        .next()
        .unwrap_or_default()
        .trim();
    let has_odd_name =
        !name.contains(['"', '\'']) && (!name.is_ascii() || is_heading && name.contains(' '));
    let remedy = if source.contains(['“', '”', '‘', '’']) {
        "; use straight quotes (\"), not curly ones"
    } else if source.contains('\\') {
        "; write paths with / rather than \\"
    } else if is_heading && is_repeated {
        "; move the lines below it to the first such heading"
    } else if has_odd_name && (is_heading || source.contains('=')) {
        "; a name with a space or a letter beyond A to Z needs quotes, as in [students.\"Ann Lee\"]"
    } else {
        ""
    };
    format!(
        "{}, in `{}`{remedy}",
        text::clip(message.trim(), 600),
        text::clip(source, 80)
    )
}

/// Returns a line up to its first `#`, trimmed.
fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}
