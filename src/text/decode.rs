//! Undoes what editors and shells add to a file. Only a byte-order mark is believed: guessing at UTF-16
//! would read `2` and a NUL byte as the right answer `2`.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Unmarked,
    Utf8Marked,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8Marked,
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ => Self::Unmarked,
        }
    }
}

/// UTF-8 wherever the bytes can be decoded. What cannot be stays invalid, and stays distinct.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::of(bytes) {
        Encoding::Unmarked => bytes.into(),
        Encoding::Utf8Marked => bytes[3..].into(),
        Encoding::Utf16Le => from_utf16(&bytes[2..], u16::from_le_bytes).into(),
        Encoding::Utf16Be => from_utf16(&bytes[2..], u16::from_be_bytes).into(),
    }
}

/// For text that is read rather than compared: settings, rosters, source code.
pub fn decode_document(bytes: &[u8]) -> String {
    let bytes = decode(bytes);
    let bytes = with_unix_line_ends(&bytes);
    match str::from_utf8(&bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => as_cp949(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// The text, if all of the bytes are valid in Korean Windows' encoding.
pub fn as_cp949(bytes: &[u8]) -> Option<String> {
    encoding_rs::EUC_KR.decode_without_bom_handling_and_without_replacement(bytes).map(Cow::into_owned)
}

pub fn with_unix_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') {
        return bytes.into();
    }
    let mut unix = Vec::with_capacity(bytes.len());
    for line in super::lines(bytes) {
        unix.extend_from_slice(line.text);
        if line.whole.len() > line.text.len() {
            unix.push(b'\n');
        }
    }
    unix.into()
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut utf8 = Vec::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(letter) => utf8.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(lone) => {
                // The three bytes that UTF-8 would use, were surrogates allowed in it.
                let lone = lone.unpaired_surrogate();
                utf8.extend([0xED, 0x80 | (lone >> 6 & 0x3F) as u8, 0x80 | (lone & 0x3F) as u8]);
            }
        }
    }
    if let [byte] = odd_byte {
        utf8.extend([0xFF, 0xC0 | byte >> 7, 0xFF, 0x80 | byte]);
    }
    utf8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_decoded() {
        for bytes in [&b"2\n"[..], b"\xEF\xBB\xBF2\n", b"\xFF\xFE2\0\n\0", b"\xFE\xFF\x002\0\n"] {
            assert_eq!(&*decode(bytes), b"2\n");
        }
    }

    #[test]
    fn unmarked_utf16_is_not_guessed() {
        assert_eq!(&*decode(b"2\0"), b"2\0");
    }

    #[test]
    fn what_cannot_be_decoded_stays_distinct() {
        let broken = [&b"\xFF\xFE\x00\xD8"[..], b"\xFF\xFE\x01\xD8", b"\xFF\xFE\n", b"\xFF\xFE\x8A"];
        let decoded: std::collections::HashSet<_> = broken.map(decode).into();
        assert_eq!(decoded.len(), broken.len());
        assert!(decoded.iter().all(|bytes| str::from_utf8(bytes).is_err()));
    }

    #[test]
    fn documents_may_be_cp949_with_any_line_ends() {
        assert_eq!(decode_document(b"\xB1\xE8\r\nb\rc"), "김\nb\nc");
    }
}
