//! Bytes to text, text to lines and tokens, and text made safe to show.

mod decode;
mod split;
mod visible;

pub use decode::{Decoded, Form, Guess, Region, decode, with_unix_line_ends};
pub use split::{Line, Spaces, is_blank, lines};
pub use visible::{visible, visible_bytes, visible_lines};

use unicode_width::UnicodeWidthStr;

/// Terminal columns taken; a Hangul syllable takes two.
pub fn width(text: &str) -> usize {
    text.width()
}

/// The first `max` characters, with an ellipsis if there were more.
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

/// "1 case", "2 cases".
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

/// The first `max` items between commas, and how many more there are.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, max: usize) -> String {
    let mut items = items.into_iter();
    let shown = joined(items.by_ref().take(max), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The candidate that `typed` most resembles.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .max_by(|a, b| likeness(typed, a).total_cmp(&likeness(typed, b)))
}

/// Whether `typed` could be a slip for `name`.
pub fn is_alike(typed: &str, name: &str) -> bool {
    likeness(typed, name) >= 0.5
}

fn likeness(typed: &str, name: &str) -> f64 {
    strsim::jaro_winkler(&clip(typed, 100).to_lowercase(), &name.to_lowercase())
}
