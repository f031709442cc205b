//! The languages that students can read their reports in.
//!
//! Each language is one Fluent file in `messages/`, named by its language tag, such as `ko.ftl`.
//! `build.rs` lists those files, and they are compiled into the binary. A [`Locale`] picks one of
//! them, and [`Locale::say`] makes a [`Phrase`] from one of its messages.

mod phrase;
#[cfg(test)]
mod tests;

pub(crate) use phrase::arguments;
pub use phrase::{Argument, Phrase};

use std::cmp::Reverse;

use serde::Deserialize;

/// Each language's tag and the text of its message file, with English first.
const MESSAGE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/message_files.rs"));

/// A language that has a message file, as an index into `MESSAGE_FILES`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Locale(usize);

impl Locale {
    /// The language that the teacher reads, and that every other language is translated from.
    pub const ENGLISH: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..MESSAGE_FILES.len()).map(Self)
    }

    pub fn tag(self) -> &'static str {
        MESSAGE_FILES[self.0].0
    }

    /// Finds the language for a tag. `ko`, `KO`, `ko-KR` and `ko_KR` all give Korean.
    pub fn of_tag(tag: &str) -> Option<Self> {
        let tag = tag.trim().replace('_', "-");
        let named = |tag: &str| Self::all().find(|locale| locale.tag().eq_ignore_ascii_case(tag));
        named(&tag).or_else(|| named(tag.split_once('-')?.0))
    }

    /// Returns the available language that an `Accept-Language` header ranks highest.
    pub fn accepted(header: &str) -> Option<Self> {
        let known = header.split(',').filter_map(|choice| {
            let (tag, weight) = choice.split_once(';').unwrap_or((choice, "q=1"));
            let weight: f32 = weight.split_once('=')?.1.trim().parse().ok()?;
            Some((Self::of_tag(tag)?, (weight * 1000.0) as u32)).filter(|(_, weight)| *weight > 0)
        });
        known
            .min_by_key(|(_, weight)| Reverse(*weight))
            .map(|(locale, _)| locale)
    }
}

impl TryFrom<String> for Locale {
    type Error = String;

    fn try_from(tag: String) -> Result<Self, String> {
        Self::of_tag(&tag).ok_or_else(|| {
            let tags: Vec<_> = Self::all()
                .map(|locale| format!("\"{}\"", locale.tag()))
                .collect();
            format!(
                "there are no reports in this language; choose {}",
                tags.join(" or ")
            )
        })
    }
}
