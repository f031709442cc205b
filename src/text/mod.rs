//! Helpers for text. `decode` turns bytes into text, `split` divides text into lines and tokens,
//! and `visible` makes untrusted text safe to show. This file has small helpers for wording
//! messages and for suggesting a name after a typo.

mod decode;
mod split;
mod visible;

pub use decode::{Decoded, Form, Guess, Region, decode, with_unix_line_ends};
pub use split::{Line, Spaces, is_blank, lines};
pub use visible::{visible, visible_bytes, visible_lines};

use unicode_width::UnicodeWidthStr;

/// Returns how many columns the text takes in a terminal. A Hangul syllable takes two.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Returns the first `max` characters, with an ellipsis if there were more.
pub fn clip(text: &str, max: usize) -> String {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// Writes a number with an English noun, as in "1 case" or "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

/// Lists the first `max` items and counts the rest, as in "a, b and 3 more".
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, max: usize) -> String {
    let mut items = items.into_iter();
    let shown = joined(items.by_ref().take(max), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Returns the candidate that `typed` most resembles.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .max_by(|a, b| likeness(typed, a).total_cmp(&likeness(typed, b)))
}

/// Whether `typed` is close enough to `name` to be a typo for it.
pub fn is_alike(typed: &str, name: &str) -> bool {
    likeness(typed, name) >= 0.5
}

fn likeness(typed: &str, name: &str) -> f64 {
    strsim::jaro_winkler(&clip(typed, 100).to_lowercase(), &name.to_lowercase())
}
