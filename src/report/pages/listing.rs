//! A file's text with line numbers, cut short if the file is large.

use crate::text::{self, Region};

const MAX_BYTES: usize = 256 << 10;
const MAX_LINES: usize = 5000;

pub struct Listing {
    /// The lines that are shown, with invisible characters made visible.
    pub(super) lines: Vec<String>,
    size: usize,
    is_cut: bool,
}

impl Listing {
    pub fn of(bytes: &[u8], region: Region) -> Self {
        let mut start = &bytes[..bytes.len().min(MAX_BYTES)];
        let is_cut = start.len() < bytes.len();
        // Half of a UTF-8 character at the cut would make the text look like another encoding.
        if let Err(fault) = str::from_utf8(start)
            && is_cut
            && fault.error_len().is_none()
        {
            start = &start[..fault.valid_up_to()];
        }
        let document = text::decode(start, region).document();
        let mut lines = document.lines();
        Self {
            lines: (lines.by_ref().take(MAX_LINES))
                .map(text::visible_lines)
                .collect(),
            size: bytes.len(),
            is_cut: is_cut || lines.next().is_some(),
        }
    }

    pub fn count_lines(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn size(&self) -> String {
        text::count(self.size, "byte")
    }

    /// Names the limit, if the file is past it.
    pub(super) fn cut_note(&self) -> Option<String> {
        self.is_cut.then(|| {
            format!(
                "The file goes on. Only its first {MAX_LINES} lines or {} KiB are shown.",
                MAX_BYTES >> 10
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_cut_at_a_whole_character_or_line() {
        let listing = |text: String| Listing::of(text.as_bytes(), Region::default());
        let wide = listing("가".repeat(MAX_BYTES));
        assert_eq!(wide.lines, ["가".repeat(MAX_BYTES / 3)]);
        assert!(wide.is_cut);
        assert!(!listing("a\r\n".repeat(MAX_LINES)).is_cut);
        let long = listing("\x1B\n".repeat(MAX_LINES + 1));
        assert!(long.is_cut);
        assert_eq!(long.lines, ["‹ESC›"; MAX_LINES]);
    }
}
