//! Works out which student, problem or case a name refers to, allowing for the ways in which people
//! really write names.
//!
//! This file decodes names from disk. `files` classifies a file by its name, `cases` matches a
//! student's file to a case, and `pairs` recognises other judges' names for inputs and answers.
//! `students` matches a folder to a student, and `members` does so for an account on Moodle or
//! Canvas. `labels` and `team_column` normalise the roster's cells and titles. `moves` and
//! `team_moves` recognise problems, cases and teams after a rename. Nothing here reads a file.

mod cases;
mod files;
mod labels;
pub mod members;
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
pub use students::{
    Clue, Directory, RosterRow, RosterStatus, is_usable_id, name_key, sorted_words, trailing_number,
};
pub use team_column::TeamColumn;

use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

use crate::model::Digest;
use crate::text::{self, Region};

/// The longest file name that a file system allows. Students' ids must fit, because they become
/// folders under `results/`.
pub const MAX_NAME_BYTES: usize = 255;

/// Decodes one file name from disk or from a zip, and composes it to NFC.
///
/// Different names must stay different. So bytes that are not text are escaped as `\xFF`, and a
/// name that is too long is cut short and given part of its digest.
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

/// Applies [`decode`] to each part of a relative path.
pub fn decode_path(raw: &[u8], region: Region) -> String {
    match str::from_utf8(raw) {
        // A fast path, because a scan spends much of its time here. ASCII without a backslash needs
        // neither composing nor escaping.
        Ok(path) if path.is_ascii() && !path.contains('\\') => path.to_owned(),
        _ => raw
            .split(|byte| *byte == b'/')
            .map(|name| decode(name, region))
            .collect::<Vec<_>>()
            .join("/"),
    }
}

/// Converts a name to Unicode's composed form, NFC. macOS saves names decomposed, so that the same
/// Hangul name would otherwise have two spellings.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Finds the item called `name`. Failing that, ignores letter case, provided that exactly one item
/// then matches.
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

/// Composes the valid UTF-8 in `raw`, and writes each invalid byte as `\xNN`.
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

/// Escapes the backslash of a literal `\x`, so that a name that really contains the text `\xFF`
/// differs from a name with the byte 0xFF.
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
        let long = vec![0xFF; 255];
        let mut other = long.clone();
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
