//! Replaces invisible and control characters with visible names, such as `‹ESC›`. A student can
//! then see a stray character, and untrusted text cannot send commands to a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

/// Returns the text as one line, with each control or invisible character replaced by its name.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        match letter {
            '\0' => shown.push_str("‹NUL›"),
            '\t' => shown.push_str("‹TAB›"),
            '\n' => shown.push_str("‹LF›"),
            '\r' => shown.push_str("‹CR›"),
            '\x1B' => shown.push_str("‹ESC›"),
            '\u{A0}' => shown.push_str("‹NBSP›"),
            '\u{FEFF}' => shown.push_str("‹BOM›"),
            _ if is_invisible(letter) => _ = write!(shown, "‹U+{:04X}›", letter as u32),
            _ => shown.push(letter),
        }
    }
    shown.into()
}

/// Like [`visible`], but for bytes. A byte that is not valid UTF-8 is shown in hexadecimal, as in
/// `‹xFF›`.
pub fn visible_bytes(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        shown.push_str(&visible(chunk.valid()));
        for byte in chunk.invalid() {
            _ = write!(shown, "‹x{byte:02X}›");
        }
    }
    shown
}

/// Like [`visible`], but for prose and logs: line ends are kept, and tabs become spaces.
pub fn visible_lines(text: &str) -> String {
    text.lines()
        .map(|line| visible(&line.replace('\t', "    ")).into_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

fn is_invisible(letter: char) -> bool {
    match letter {
        ' '..='~' => false,
        // Fillers, the empty Braille cell, and marks that draw nothing.
        '\u{115F}' | '\u{3164}' | '\u{FFA0}' | '\u{2800}' | '\u{FFF9}'..='\u{FFFC}' => true,
        '\u{34F}' | '\u{17B4}' | '\u{17B5}' | '\u{180B}'..='\u{180F}' => true,
        '\u{FE00}'..='\u{FE0F}' | '\u{E0000}'..='\u{E0FFF}' => true,
        _ if letter.is_control() || letter.is_whitespace() => true,
        _ => letter.width() == Some(0) && !is_combining_mark(letter),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_hidden_letters_are_drawn() {
        assert_eq!(
            visible("\x1B[2J\u{9B}\u{202E}\u{200B}김 e\u{301}"),
            "‹ESC›[2J‹U+009B›‹U+202E›‹U+200B›김 e\u{301}"
        );
        assert_eq!(visible_bytes(b"2\0\xFF"), "2‹NUL›‹xFF›");
    }
}
