//! Recognises slips: common mistakes that show in a single wrong output, whatever the problem.
//! Examples are an empty file, a Word document, and the input handed in as the output.

use super::compare::{Comparison, pairwise};
use super::{AnswerStatus, ExtraText};
use crate::model::message::{FileFormat, Slip};
use crate::text::{self, Spaces};

/// The first slip that explains a wrong answer. `saved` is the file's raw bytes, and `given` is the
/// same file after decoding.
pub fn find(
    comparison: &Comparison,
    input: &[u8],
    expected: &[u8],
    saved: &[u8],
    given: &[u8],
) -> Option<Slip> {
    let tokens = |text| comparison.spaces().tokens(text);
    let has_mark = |text| encoding_rs::Encoding::for_bom(text).is_some();
    Some(if given.is_empty() {
        Slip::Empty
    } else if text::is_blank(given) {
        Slip::OnlySpaces
    } else if let Some(format) = file_format(saved) {
        Slip::NotText(format)
    } else if comparison.reads_bytes() && has_mark(given) && !has_mark(expected) {
        Slip::ByteOrderMark
    } else if without_spacing_or_case(input).eq(without_spacing_or_case(given)) {
        Slip::InputSubmitted
    } else if comparison.is_case_sensitive()
        && pairwise(
            tokens(expected),
            tokens(given),
            <[u8]>::eq_ignore_ascii_case,
        )
    {
        Slip::LetterCase
    } else if is_cut_short(comparison, expected, given) {
        Slip::CutShort
    } else if let Some(slip) = extra_text(comparison, expected, given) {
        slip
    } else if given.contains(&0) && !expected.contains(&0) {
        Slip::NulBytes
    } else {
        return None;
    })
}

/// The file's format, if its first bytes show that it is not plain text.
pub fn file_format(bytes: &[u8]) -> Option<FileFormat> {
    let mentions = |name: &[u8]| {
        bytes
            .windows(name.len())
            .take(1 << 16)
            .any(|window| window == name)
    };
    let signatures: [(&[u8], _); 10] = [
        (b"PK\x03\x04", FileFormat::Zip),
        (b"PK\x05\x06", FileFormat::Zip),
        (b"%PDF-", FileFormat::Pdf),
        (b"{\\rtf", FileFormat::Rtf),
        (b"\xD0\xCF\x11\xE0", FileFormat::OldOffice),
        (b"\x89PNG", FileFormat::Png),
        (b"\xFF\xD8\xFF", FileFormat::Jpeg),
        (b"\x1F\x8B", FileFormat::Gzip),
        (b"\x7FELF", FileFormat::Executable),
        (b"MZ\x90\0", FileFormat::Executable),
    ];
    match signatures
        .iter()
        .find(|(signature, _)| bytes.starts_with(signature))?
        .1
    {
        FileFormat::Zip if mentions(b"word/") => Some(FileFormat::Word),
        FileFormat::Zip if mentions(b"xl/workbook") => Some(FileFormat::Excel),
        format => Some(format),
    }
}

/// The text without whitespace and in capitals. A student's copy of the input may differ from the
/// judge's tidied copy in just those ways.
fn without_spacing_or_case(text: &[u8]) -> impl Iterator<Item = u8> {
    Spaces::Unicode
        .tokens(text)
        .flatten()
        .map(u8::to_ascii_uppercase)
}

/// Whether `given` is right as far as it goes, but stops early.
fn is_cut_short(comparison: &Comparison, expected: &[u8], given: &[u8]) -> bool {
    let mut wanted = comparison.spaces().tokens(expected);
    for token in comparison.spaces().token_ranges(given) {
        match wanted.next() {
            Some(whole) if comparison.tokens_agree(whole, &given[token.clone()]) => {}
            // Part of a word counts as a cut only at the very end of the file. Part of a number
            // never does, since `35` for `3546` is just a wrong number.
            Some(whole) => {
                return token.end == given.len()
                    && whole.starts_with(&given[token])
                    && !whole.iter().any(u8::is_ascii_digit);
            }
            None => return false,
        }
    }
    wanted.next().is_some()
}

/// The slip for an output that holds other text beside an answer that is, or may be, right.
fn extra_text(comparison: &Comparison, expected: &[u8], given: &[u8]) -> Option<Slip> {
    let expected = String::from_utf8_lossy(expected);
    let given = String::from_utf8_lossy(given);
    match ExtraText::find(comparison, None, &expected, &given)?.status {
        AnswerStatus::Right => Some(Slip::ExtraOutput),
        AnswerStatus::Unclear => Some(Slip::ExtraLines),
        AnswerStatus::Wrong => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slip_is_named_and_a_plain_wrong_answer_is_not() {
        let cases: [(&str, &[u8], Option<&str>); 18] = [
            ("A YES\nB NO\n", b"", Some("empty")),
            ("A YES\nB NO\n", b" \n\t\n", Some("empty")),
            ("A YES\nB NO\n", b"A YES\n", Some("cut-short")),
            ("A YES\nB NO\n", b"A YES\nB N", Some("cut-short")),
            ("A YES\nB NO\n", b"A yes\nB no\n", Some("letter-case")),
            (
                "A YES\nB NO\n",
                b"Case 1:\nA YES\nCase 2:\nB NO\n",
                Some("extra-output"),
            ),
            ("A YES\nB NO\n", b"A NO\nB NO\n", None),
            ("2\n", b"2\nelapsed 3 ms\n", Some("extra-output")),
            ("2\n", b"row 0\nrow 1\nrow 2\n0\n", Some("extra-lines")),
            ("2\n", b"2\n0\n", Some("extra-lines")),
            ("A YES\n", b"A NO\nB YES\n", None),
            ("2\n", b"25\n", None),
            ("3546\n", b"35\n", None),
            ("1731\n", b"1", None),
            ("2\n", b"2\0\0", Some("not-text")),
            ("2\n", b"{\\rtf1 2 }", Some("not-text")),
            ("2\n", b"%PDF-1.7", Some("not-text")),
            ("2\n", b"s y\r\nYS", Some("input-submitted")),
        ];
        for (expected, given, code) in cases {
            let slip = find(
                &Comparison::Lines,
                b"SY\nYS\n",
                expected.as_bytes(),
                given,
                given,
            )
            .map(crate::model::Hint::from);
            assert_eq!(
                slip.as_ref().map(|hint| &*hint.code),
                code,
                "{}",
                text::visible_bytes(given)
            );
        }
    }

    #[test]
    fn a_word_file_is_told_from_a_zip() {
        assert_eq!(
            file_format(b"PK\x03\x04....word/document.xml"),
            Some(FileFormat::Word)
        );
        assert_eq!(file_format(b"PK\x03\x04....1.out"), Some(FileFormat::Zip));
    }
}
