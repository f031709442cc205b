//! Everyday slips that a wrong file shows by itself, whatever the puzzle.

use super::compare::{Comparison, pairwise};
use crate::model::Hint;
use crate::text::{self, Spaces};

/// The first slip that explains a wrong answer. `given` is `saved`, decoded.
pub fn find(
    comparison: &Comparison,
    input: &[u8],
    expected: &[u8],
    saved: &[u8],
    given: &[u8],
) -> Option<Hint> {
    let tokens = |text| comparison.spaces().tokens(text);
    let (code, message) = if given.is_empty() {
        (
            "empty",
            "The output is empty. Did the program stop before printing, or print somewhere else?".into(),
        )
    } else if text::is_blank(given) {
        ("empty", "The output holds only spaces and blank lines.".into())
    } else if let Some(format) = file_format(saved) {
        (
            "not-text",
            format!(
                "This is {format}, not plain text. Renaming a file does not convert it: save it as text."
            ),
        )
    } else if letters(input).eq(letters(given)) {
        ("input-submitted", "This is the case's input. Hand in what your program prints for it.".into())
    } else if comparison.minds_letter_case()
        && pairwise(tokens(expected), tokens(given), <[u8]>::eq_ignore_ascii_case)
    {
        ("letter-case", "Only the letter case is wrong. Capitals and small letters must match.".into())
    } else if is_cut_short(comparison, expected, given) {
        (
            "cut-short",
            "The output is right as far as it goes, but stops early. Did the program finish?".into(),
        )
    } else if has_extra(comparison, expected, given) {
        (
            "extra-output",
            "The right answer is there, with other text. Remove prompts, timings and debugging lines.".into(),
        )
    } else if given.contains(&0) && !expected.contains(&0) {
        (
            "not-text",
            "The output holds NUL bytes, which plain text never does. Save it as UTF-8 text.".to_owned(),
        )
    } else {
        return None;
    };
    Some(Hint::new(code, message))
}

/// What the file is, if its first bytes show that it is not text.
pub fn file_format(bytes: &[u8]) -> Option<&'static str> {
    let mentions = |name: &[u8]| bytes.windows(name.len()).take(1 << 16).any(|window| window == name);
    let signatures: [(&[u8], &str); 10] = [
        (b"PK\x03\x04", "a zip archive"),
        (b"PK\x05\x06", "an empty zip archive"),
        (b"%PDF-", "a PDF document"),
        (b"{\\rtf", "an RTF (rich text) document"),
        (b"\xD0\xCF\x11\xE0", "a Word, Excel or HWP document"),
        (b"\x89PNG", "a PNG picture"),
        (b"\xFF\xD8\xFF", "a JPEG picture"),
        (b"\x1F\x8B", "a gzip archive"),
        (b"\x7FELF", "a compiled program"),
        (b"MZ\x90\0", "a compiled Windows program"),
    ];
    match signatures.iter().find(|(signature, _)| bytes.starts_with(signature))? {
        ([b'P', b'K', ..], _) if mentions(b"word/") => Some("a Word document"),
        ([b'P', b'K', ..], _) if mentions(b"xl/workbook") => Some("an Excel workbook"),
        (_, format) => Some(format),
    }
}

/// The student may have been given the input before it was tidied.
fn letters(text: &[u8]) -> impl Iterator<Item = u8> {
    Spaces::Unicode.tokens(text).flatten().map(u8::to_ascii_uppercase)
}

fn is_cut_short(comparison: &Comparison, expected: &[u8], given: &[u8]) -> bool {
    let mut wanted = comparison.spaces().tokens(expected);
    for token in comparison.spaces().token_ranges(given) {
        match wanted.next() {
            Some(whole) if comparison.tokens_agree(whole, &given[token.clone()]) => {}
            // Half a token is a cut only at the very end: `35` and a line end is just another number.
            Some(whole) => return token.end == given.len() && whole.starts_with(&given[token]),
            None => return false,
        }
    }
    wanted.next().is_some()
}

fn has_extra(comparison: &Comparison, expected: &[u8], given: &[u8]) -> bool {
    let (mut wanted, mut offered) = (comparison.spaces().tokens(expected), comparison.spaces().tokens(given));
    offered.clone().nth(wanted.clone().count()).is_some()
        && wanted.all(|token| offered.any(|candidate| comparison.tokens_agree(token, candidate)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slip_is_named_and_a_plain_wrong_answer_is_not() {
        let cases: [(&str, &[u8], Option<&str>); 14] = [
            ("A YES\nB NO\n", b"", Some("empty")),
            ("A YES\nB NO\n", b" \n\t\n", Some("empty")),
            ("A YES\nB NO\n", b"A YES\n", Some("cut-short")),
            ("A YES\nB NO\n", b"A YES\nB N", Some("cut-short")),
            ("A YES\nB NO\n", b"A yes\nB no\n", Some("letter-case")),
            ("A YES\nB NO\n", b"Case 1:\nA YES\nCase 2:\nB NO\n", Some("extra-output")),
            ("A YES\nB NO\n", b"A NO\nB NO\n", None),
            ("2\n", b"2\nelapsed 3 ms\n", Some("extra-output")),
            ("2\n", b"25\n", None),
            ("3546\n", b"35\n", None),
            ("2\n", b"2\0\0", Some("not-text")),
            ("2\n", b"{\\rtf1 2 }", Some("not-text")),
            ("2\n", b"%PDF-1.7", Some("not-text")),
            ("2\n", b"s y\r\nYS", Some("input-submitted")),
        ];
        for (expected, given, code) in cases {
            let slip = find(&Comparison::Lines, b"SY\nYS\n", expected.as_bytes(), given, given);
            assert_eq!(slip.as_ref().map(|hint| &*hint.code), code, "{}", text::visible_bytes(given));
        }
    }

    #[test]
    fn a_word_file_is_told_from_a_zip() {
        assert_eq!(file_format(b"PK\x03\x04....word/document.xml"), Some("a Word document"));
        assert_eq!(file_format(b"PK\x03\x04....1.out"), Some("a zip archive"));
    }
}
