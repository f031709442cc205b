//! Finds where a formula starts and ends. Markdown and LaTeX mark formulas in the same four ways.

use math_core::MathDisplay;

#[derive(Clone, Copy)]
pub struct Formula<'a> {
    /// The formula with its opening and closing signs.
    pub typed: &'a str,
    pub tex: &'a str,
    pub display: MathDisplay,
}

impl<'a> Formula<'a> {
    /// The formula that `text` starts with, if it is closed within its paragraph. Only a formula
    /// whose opening sign ends its line may hold blank lines.
    pub fn at_start_of(text: &'a str) -> Option<Self> {
        let signs = [
            ("$$", "$$", MathDisplay::Block),
            ("$", "$", MathDisplay::Inline),
            ("\\[", "\\]", MathDisplay::Block),
            ("\\(", "\\)", MathDisplay::Inline),
        ];
        let (open, close, display) = signs.into_iter().find(|it| text.starts_with(it.0))?;
        let inside = &text[open.len()..];
        let is_set_apart = display == MathDisplay::Block && starts_with_line_end(inside);
        let mut letters = inside.char_indices();
        while let Some((at, letter)) = letters.next() {
            let rest = &inside[at..];
            if rest.starts_with(close) {
                return Some(Self {
                    typed: &text[..open.len() + at + close.len()],
                    tex: &inside[..at],
                    display,
                })
                .filter(|formula| !formula.tex.trim().is_empty());
            }
            let ends_paragraph = letter == '\n' && starts_with_line_end(&rest[1..]);
            if rest.starts_with(open) || ends_paragraph && !is_set_apart {
                return None;
            }
            if letter == '\\' {
                letters.next();
            }
        }
        None
    }

    /// Whether the signs are more likely to be prices, as in `$5-$20`, or brackets that Markdown
    /// needs escaped, as in `a\[i\]` and `\[1\]`. `before` and `after` are the text around them.
    pub fn is_prose(&self, before: &str, after: &str) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        if self.tex.contains(['\\', '^', '_']) && !after.starts_with(is_digit) {
            let is_padded = self.tex.starts_with(' ') && self.tex.ends_with(' ');
            if is_padded || self.tex.starts_with(['\\', '^', '_']) {
                return false;
            }
        }
        if self.typed.starts_with("\\[") {
            before.ends_with(|letter: char| letter.is_ascii_alphanumeric() || letter == ']')
                || self.tex.chars().all(|it| is_digit(it) || ", ".contains(it))
        } else if self.typed.starts_with('$') && self.display == MathDisplay::Inline {
            let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
            let is_price = self.tex.starts_with(is_digit)
                && !self.tex.contains(['\\', '^', '_', '=', '<', '>'])
                && self.tex.split(' ').any(is_word);
            is_price
                || self.tex.trim() != self.tex
                || before.ends_with(is_digit)
                || after.starts_with(is_digit)
        } else {
            false
        }
    }

    /// The formula for a place that can show only plain text. A lone `$n$` loses its signs.
    pub fn as_plain_text(&self) -> &'a str {
        if self.tex.contains(['\\', '{']) {
            self.typed
        } else {
            self.tex
        }
    }
}

pub fn starts_with_line_end(text: &str) -> bool {
    text.trim_start_matches([' ', '\t']).starts_with('\n')
}
