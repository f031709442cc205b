//! What a person is told, as values. A message becomes words only when it is shown, in its reader's
//! language.
//!
//! To add a message, add a variant to one of the [`messages!`] enums in this folder, and give its
//! words in each file of `locale/messages/`.
//!
//! Comparisons, searches and runs are stored in the database as JSON, with their messages inside.
//! So the name of a variant or a field is part of the stored format, and must not change once it
//! has been released.

mod define;
mod diffs;
mod files;
mod hints;
mod portal;
mod remarks;
mod terms;
#[cfg(test)]
mod tests;

pub use diffs::{Caption, Character, DiffNote};
pub use files::{FileWarning, ZipFault};
pub use hints::{Diagnosis, FileFormat, Insight, Place, Slip, Support};
pub use portal::{LaunchRefusal, Obstacle, Receipt, UploadRefusal};
pub use remarks::{MemoryFault, Remark, Trouble};
pub use terms::{LateCost, Term};

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CaseId, Moment, Period, Points, ProblemId, ShownPath};
use crate::locale::{Locale, arguments};
use crate::text;
use define::messages;

messages! {
    /// A message of any kind.
    pub enum Message {
        File(warning: FileWarning),
        Remark(remark: Remark),
        Slip(slip: Slip),
        Diagnosis(diagnosis: Diagnosis),
        Insight(insight: Insight),
        Diff(note: DiffNote),
        Caption(caption: Caption),
        Term(term: Term),
        Upload(why: UploadRefusal) => "upload-refused",
        Receipt(receipt: Receipt),
        Obstacle(obstacle: Obstacle),
        Launch(refusal: LaunchRefusal),
        /// Tells the teacher why some work got a judge error.
        NotJudged { cause: String } => |_locale| format!(
            "some work could not be judged (JE). The fault is not the students', so it uses up none of their attempts. The cause: {cause}"
        ),
        /// Text that is not translated, because it comes from outside or because only the teacher
        /// reads it.
        #[serde(untagged)]
        Verbatim(words: Arc<str>) => |_locale| words,
    }
}

impl Message {
    /// Puts the message into words that are safe to show. A message may quote a student's file name
    /// or output, so every invisible character is replaced by a visible one.
    pub fn words(&self, locale: Locale) -> String {
        text::visible(&self.raw_words(locale)).into_owned()
    }
}

/// Displays the message in English, which is the language that the teacher reads.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(Locale::ENGLISH))
    }
}

macro_rules! into_message {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Message {
            fn from(value: $kind) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

into_message!(
    FileWarning => File, Remark => Remark, Slip => Slip, Diagnosis => Diagnosis, DiffNote => Diff, Caption => Caption,
    Term => Term, Insight => Insight, UploadRefusal => Upload,
    Receipt => Receipt, Obstacle => Obstacle, LaunchRefusal => Launch, String => Verbatim, &str => Verbatim
);

/// A size such as "64 KiB" or "1 MiB", in the larger unit if that is exact.
fn size_in_words(kib: u64) -> String {
    if kib.is_multiple_of(1024) {
        format!("{} MiB", kib / 1024)
    } else {
        format!("{kib} KiB")
    }
}

/// The first few names of a list that may hold thousands, and a count of the rest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Names {
    pub shown: Vec<String>,
    pub more: usize,
}

impl Names {
    const MOST_SHOWN: usize = 6;

    pub fn of<T: ToString>(names: impl IntoIterator<Item = T>) -> Self {
        let mut names = names.into_iter();
        let shown = names
            .by_ref()
            .take(Self::MOST_SHOWN)
            .map(|name| name.to_string())
            .collect();
        Self {
            shown,
            more: names.count(),
        }
    }

    pub fn words(&self, locale: Locale) -> String {
        match (self.shown.join(", "), self.more) {
            (names, 0) => names,
            (names, more) => locale
                .say("names-and-more")
                .with("names", names)
                .with("more", more)
                .to_string(),
        }
    }
}

arguments!(|names, locale| names.words(locale), for Names);
arguments!(|value, _locale| value.to_string(), for CaseId, Moment, Points, ProblemId, ShownPath);
arguments!(|period, locale| period_in_words(*period, locale), for Period);

/// A length of time in the largest unit that is exact, such as "90 minutes".
fn period_in_words(period: Period, locale: Locale) -> String {
    let seconds = period.nominal_seconds();
    let units = [
        ("period-days", 86_400),
        ("period-hours", 3600),
        ("period-minutes", 60),
    ];
    let exact = units
        .into_iter()
        .find(|(_, unit)| seconds.is_multiple_of(*unit));
    let (id, unit) = exact.unwrap_or(("period-seconds", 1));
    locale.say(id).with("count", seconds / unit).to_string()
}
