//! Which student, problem and case a name means, as people really write names.

mod cases;
mod files;
mod labels;
pub mod moves;
mod pairs;
mod students;
mod team_column;
pub mod team_moves;

pub use cases::{CaseIndex, CaseMatch, without_copy_number};
pub use files::{
    TeacherFile, extension, is_build_folder, is_build_product, is_input, is_junk, is_source_code,
    is_zip, language_of, without_txt,
};
pub use labels::{label_key, without_zero_decimals};
pub use pairs::{Half, half_of_a_case};
pub use students::{Clue, Directory, RosterRow, closing_number, is_usable_id, name_key};
pub use team_column::TeamColumn;

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use crate::model::Digest;
use crate::text::{self, Region};

/// The most that a file system takes in one name. Students' names become folders under `results/`.
pub const MAX_NAME_BYTES: usize = 255;

/// One name from disk or a zip, in NFC. Bytes that are not text are escaped, so that different names stay different.
pub fn decode(raw: &[u8], region: Region) -> String {
    let name = escaped(text::decode(raw, region).bytes());
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    format!(
        "{}…{}",
        &name[..name.floor_char_boundary(200)],
        &String::from(Digest::of(raw))[..16]
    )
}

/// [`decode`] for each part of a relative path.
pub fn decode_path(raw: &[u8], region: Region) -> String {
    match str::from_utf8(raw) {
        // A scan spends much of its time here, and such a path needs neither composing nor escaping.
        Ok(path) if path.is_ascii() && !path.contains('\\') => path.to_owned(),
        _ => raw
            .split(|byte| *byte == b'/')
            .map(|name| decode(name, region))
            .collect::<Vec<_>>()
            .join("/"),
    }
}

/// NFC, which undoes the way macOS spells Hangul.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// The item called `name`, or else the only one called so in another letter case.
pub fn find_by_name<'a, T>(
    items: &'a [T],
    name: &str,
    name_of: impl Fn(&T) -> &str,
) -> Option<&'a T> {
    items.iter().find(|item| name_of(item) == name).or_else(|| {
        let name = composed(name).to_lowercase();
        let mut alike = items
            .iter()
            .filter(|item| name_of(item).to_lowercase() == name);
        alike.next().filter(|_| alike.next().is_none())
    })
}

fn escaped(raw: &[u8]) -> String {
    let mut name = String::new();
    for chunk in raw.utf8_chunks() {
        name.push_str(&guard_escapes(&composed(chunk.valid())));
        chunk
            .invalid()
            .iter()
            .for_each(|byte| _ = write!(name, "\\x{byte:02X}"));
    }
    name
}

/// Keeps a name that is really spelled `\xFF` apart from the escaped byte.
fn guard_escapes(name: &str) -> String {
    name.replace("\\x", "\\x5Cx")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hangul_is_one_name_however_it_was_saved() {
        let decomposed: String = "김민수".nfd().collect();
        assert_eq!(decode(decomposed.as_bytes(), Region::default()), "김민수");
        assert_eq!(
            decode(b"\xB1\xE8\xB9\xCE\xBC\xF6", Region::default()),
            "김민수"
        );
    }

    #[test]
    fn different_names_stay_different_and_fit_on_disk() {
        let (long, mut other) = (vec![0xFF; 255], vec![0xFF; 255]);
        other[254] = b'a';
        let names = [
            &b"a\xFF"[..],
            b"a\xFE",
            b"a\\xFF",
            "a\u{FFFD}".as_bytes(),
            &long,
            &other,
        ]
        .map(|raw| decode(raw, Region::default()));
        assert_eq!(
            std::collections::HashSet::from(names.clone()).len(),
            names.len()
        );
        assert!(names.iter().all(|name| name.len() <= MAX_NAME_BYTES));
    }

    #[test]
    fn letter_case_is_forgiven_only_where_one_fits() {
        let find = |items: &'static [&str], name| find_by_name(items, name, |item| item).copied();
        assert_eq!(find(&["boggle", "1941"], "BOGGLE"), Some("boggle"));
        assert_eq!(find(&["ab", "AB"], "AB"), Some("AB"));
        assert_eq!(find(&["ab", "AB"], "Ab"), None);
    }
}
